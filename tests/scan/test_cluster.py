import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

import adhoc
from adhoc.engine.scan import cluster
from tests.scan.archive import buyers, release_once_another_reads, scan, take_read, write
from tests.scan.dask import dask_scheduler, dask_worker, wait_for_workers


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with dask_scheduler(tmp_path_factory.mktemp("dask")) as running:
        yield running


@pytest.fixture
def start_workers(address, tmp_path):
    """Each has a cache folder of its own, as on a machine of its own."""

    def start(*environments, threads=1):
        started = []
        for number, own in enumerate(environments):
            own = own | {"ADHOC_CACHE_DIR": f"{tmp_path}/cache{number}"}
            started.append(stack.enter_context(dask_worker(address, tmp_path, threads, **own)))
        wait_for_workers(address, len(started))
        return started

    with ExitStack() as stack:
        yield start
    wait_for_workers(address, 0)


def test_a_worker_that_is_killed_half_way_loses_nothing(address, start_workers, notes):
    workers = {process.pid: process for process in start_workers({}, {})}
    corpus = write(Path("a.jsonl"), range(60))
    (notes / "hold").write_text("Buyer30 ")

    def kill_the_held_one(_):
        held = notes / "held"
        if held.exists() and held.read_text() and (notes / "hold").exists():
            victim = workers.pop(int(held.read_text().split()[0]))
            for process in [victim, *victim.children()]:
                process.kill()
            (notes / "hold").unlink()

    done = scan(corpus, cluster=address, watch=kill_the_held_one)
    assert (done.stop_reason, done.pages, done.skipped_count) == ("exhausted", 60, 0)
    assert buyers() == list(range(60)) and len(set(take_read())) == 540
    [survivor] = workers.values()
    assert not survivor.children()
    assert scan(corpus).tally.passages_read == 0  # this machine goes on where the cluster ended


def test_each_thread_of_a_worker_gets_a_process(address, start_workers, notes):
    start_workers({}, threads=2)
    (notes / "hold").write_text("Buyer0 ")
    scan(write(Path("a.jsonl"), range(60)), cluster=address, watch=release_once_another_reads)
    assert len(set((notes / "readers").read_text().split())) == 2
    assert buyers() == list(range(60))


def test_another_version_of_adhoc_is_named(address, start_workers, tmp_path):
    (record := tmp_path / "old" / "adhoc-0.0.1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: adhoc\nVersion: 0.0.1\n")
    start_workers({"PYTHONPATH": str(record.parent)})
    with pytest.raises(adhoc.AdhocError, match=r"adhoc is 0\.0\.1 on the worker tcp://127"):
        scan(write(Path("a.jsonl"), [1]), cluster=address)


def test_another_version_of_the_extractor_is_named(address, start_workers):
    start_workers({"ADHOC_TEST_VERSION": "2"})
    with pytest.raises(adhoc.AdhocError, match=r"version of the extractor: .*-2, against .*-1 "):
        scan(write(Path("a.jsonl"), [1]), cluster=address)
    assert not take_read()


def test_a_cluster_that_cannot_work_is_named(address, monkeypatch):
    corpus = write(Path("a.jsonl"), [1])
    with pytest.raises(adhoc.AdhocError, match="has no workers"):
        scan(corpus, cluster=address)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(adhoc.AdhocError, match=r"cannot reach the cluster 127\.0\.0\.1"):
            scan(corpus, cluster=f"127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(adhoc.UsageError, match="not a cluster's address"):
        scan(corpus, cluster="nonsense://127.0.0.1:1")


def test_a_scheduler_that_goes_away_is_named(tmp_path, notes):
    corpus = write(Path("a.jsonl"), range(30))
    (notes / "hold").write_text("Buyer20 ")
    with ExitStack() as scheduler:
        address = scheduler.enter_context(dask_scheduler(tmp_path))

        def end_scheduler(_):
            if (notes / "held").exists():
                scheduler.close()

        with dask_worker(address, tmp_path):
            wait_for_workers(address, 1)
            with pytest.raises(adhoc.AdhocError, match=r"lost the connection.*same command"):
                scan(corpus, cluster=address, watch=end_scheduler)
    (notes / "hold").unlink()
    scan(corpus)
    assert buyers() == list(range(30))
