import asyncio
import os
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adhoc import AdhocError
from adhoc.engine import corpora
from adhoc.engine.batch_meter import BatchMeter
from adhoc.engine.batches import Answers
from adhoc.engine.query.plan_sql import PlanSql
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.query.rows import new_rows
from adhoc.engine.report import Tally
from adhoc.engine.tasks import split_page
from adhoc.engine.workers import Pool, WorkerLostError
from adhoc.engine.writer import Clock, Writer
from adhoc.model.page import Document, Page, Skipped
from adhoc.sql.plan import Plan


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(1)) as pool:
        yield pool


def test_a_worker_stays_warm_until_it_overruns(pool):
    first = pool.submit(os.getpid).result()
    assert pool.submit(os.getpid).result() == first != os.getpid()
    with pytest.raises(WorkerLostError, match=r"took over 0\.1 s"):
        pool.submit(time.sleep, 60, limit=0.1).result()
    assert pool.submit(os.getpid).result() != first


def test_an_error_in_a_worker_becomes_a_message(pool):
    with pytest.raises(AdhocError, match="ValueError"):
        pool.submit(int, "many").result()


def crash_on_poison(page):
    return os._exit(1) if page.text == "poison" else page.text


def test_a_document_that_kills_its_parser_costs_that_document_alone(pool):
    documents = [Document(text, text) for text in ("first", "poison", "last")]
    first, lost, last = corpora.over_documents(pool, crash_on_poison, True, documents)
    assert (first[1], last[1]) == ("first", "last")
    assert lost == Skipped("poison", "parsing crashed its worker")


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from("pfd"), st.integers(0, 20))))
def test_the_queue_always_gives_the_highest_priority(steps):
    priorities = {}
    queue = BestFirst(lambda item: priorities[item])
    for item, action, value in steps:
        if action == "p":
            priorities[item] = value
            queue.push(item)
        elif action == "f" and item in priorities:
            priorities[item] = min(value, priorities[item])
        elif action == "d":
            queue.discard(item)
            priorities.pop(item, None)
        assert priorities.get(queue.best()) == max(priorities.values(), default=None)
        assert [priorities[each] for each in queue.top(3)] == sorted(priorities.values())[:-4:-1]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("Ab é.!\n\f7", max_size=80))
def test_a_split_page_gives_back_its_passages(text):
    split, passages = split_page(Page("https://a.example/", "Title", text))
    assert [split.passage(row) for row in range(len(split))] == passages


def test_a_row_that_changed_in_a_detail_is_not_new():
    before = [("Arvo", "Belk", "announced"), ("Corl", "Dunn", "completed")]
    now = [("Arvo", "Eske", "announced"), ("Arvo", "Belk", "completed"), before[1], before[1]]
    assert new_rows(before, now) == [("Arvo", "Eske", "announced"), before[1]]


def test_a_batch_follows_the_extractors_speed_within_its_bounds():
    meter, sizes = BatchMeter("any", Tally(), seconds=1.0, largest=64), []
    for passages, seconds in [(4, 0.1), (22, 0.0), (64, 100.0), (32, 100.0), *[(4, 100.0)] * 3]:
        meter.note(Answers({"deal": {n: [] for n in range(passages)}}, seconds=seconds))
        sizes.append(meter.size)
    assert sizes == [22, 64, 32, 16, 8, 4, 4]


def test_cutting_off_the_steering_sql_never_hits_the_commit_after_it():
    in_sql, may_end, committing, hit = threading.Event(), threading.Event(), threading.Event(), []

    def late_interrupt():
        may_end.set()
        hit.append(committing.wait(0.2))

    store = SimpleNamespace(connection=SimpleNamespace(interrupt=late_interrupt))

    async def run():
        with closing(Writer(store, 1, Clock(0), Tally())) as writer:
            sql = PlanSql(Plan(""), writer, None)
            reading = asyncio.create_task(sql.read(lambda: (in_sql.set(), may_end.wait())))
            await asyncio.to_thread(in_sql.wait)
            writer.write(committing.set)
            sql.interrupt()
            await reading

    asyncio.run(run())
    assert hit == [False] and committing.is_set()
