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
from adhoc.engine import corpora, tasks
from adhoc.engine.batches import BatchSize
from adhoc.engine.options import Options
from adhoc.engine.query.context import Context
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.query.rows import new_rows
from adhoc.engine.query.steering import Steering
from adhoc.engine.workers import Pool, WorkerLostError
from adhoc.model.page import Document, Page, Skipped
from adhoc.pages.passages import split
from adhoc.sql.plan import Plan
from relpredict.features import Featurizer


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
    first, lost, last = corpora._over_documents(pool, crash_on_poison, True, documents)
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


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("Ab é.!\n\f7", max_size=80))
def test_a_sheet_gives_back_the_passages_of_its_page(text):
    page = Page("https://a.example/", "Title", text)
    [sheet] = tasks.sheets([page], tasks.Wanted(Featurizer(), (), frozenset({"ab"})), False)
    assert [sheet.passage(row) for row in range(len(sheet.costs))] == split(page)


def test_a_topic_holds_in_its_paragraph_and_not_elsewhere_on_the_page():
    text = "Quiet start. " * 60 + "\nArvo makes heat pumps. It bought Belk.\nIt also bought Corl."
    wanted = tasks.Wanted(Featurizer(), (), frozenset({"heat", "pump"}))
    [sheet] = tasks.sheets([Page("u", "News", text)], wanted, False)
    assert sheet.wanted.tolist() == [False] * 60 + [True, True, False]


def test_a_row_that_changed_in_a_detail_is_not_new():
    before = [("Arvo", "Belk", "announced"), ("Corl", "Dunn", "completed")]
    now = [("Arvo", "Eske", "announced"), ("Arvo", "Belk", "completed"), before[1], before[1]]
    assert new_rows(before, now) == [("Arvo", "Eske", "announced"), before[1]]


def test_a_batch_follows_the_extractors_speed_within_its_bounds():
    size, sizes = BatchSize(seconds=1.0, largest=64), []
    for passages, seconds in [(4, 0.1), (22, 0.0), (64, 100.0), (32, 100.0), *[(4, 100.0)] * 3]:
        size.note(passages, seconds)
        sizes.append(size.passages)
    assert sizes == [22, 64, 32, 16, 8, 4, 4]


def test_cutting_off_the_steering_sql_never_hits_the_commit_after_it():
    in_sql, may_end, committing, hit = threading.Event(), threading.Event(), threading.Event(), []

    def late_interrupt():
        may_end.set()
        hit.append(committing.wait(0.2))

    store = SimpleNamespace(entity_key=None, connection=SimpleNamespace(interrupt=late_interrupt))

    async def run():
        with closing(Context(store, SimpleNamespace(options=Options()), 1, 0, 1, print)) as context:
            steering = Steering(context, Plan(""), print, stream=False)
            sql = asyncio.create_task(steering._sql(lambda: (in_sql.set(), may_end.wait())))
            await asyncio.to_thread(in_sql.wait)
            context.write(committing.set)
            steering.interrupt()
            await sql
            await context.cancel()

    asyncio.run(run())
    assert hit == [False] and committing.is_set()
