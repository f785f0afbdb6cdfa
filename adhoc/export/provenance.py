"""What someone who is handed an answer should be told of how it was gathered."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime

from adhoc.model.demand import Demand
from adhoc.model.name_link import NameMatch
from adhoc.model.plurals import counted
from adhoc.model.relation import ColumnType
from adhoc.model.run import Coverage, Reach, Stop
from adhoc.session.frames import visible
from adhoc.session.readable import day_in_words
from adhoc.session.result import Question, Result
from adhoc.sql.join_names import fetch_names
from adhoc.sql.tokens import parameters_in
from adhoc.store.database import HOME, integers
from adhoc.store.store import Store

PARTIAL = (
    "This list is partial: it holds the facts found in the pages that were read, so a missing "
    "row does not show that there is no such fact. Facts were extracted automatically; check "
    "the sources before relying on one."
)
REACH = {
    Reach.FOUND: "found",
    Reach.NOT_FOUND: "searched, nothing found",
    Reach.NOT_REACHED: "not fully searched",
    Reach.AMBIGUOUS: "fits several companies",
    Reach.FAILED: "the search failed",
}
_STOPS = {
    Stop.DEADLINE: "the time was up",
    Stop.EXHAUSTED: "nothing was left to read",
    Stop.LIMIT: "the query had enough rows",
    Stop.INTERRUPTED: "it was interrupted",
    Stop.FAILED: "it failed",
}


@dataclass(frozen=True)
class AnswerProvenance:
    gathered: str
    """The first and last day. Empty if the rows rest on no gathered fact."""
    details: list[tuple[str, str]]
    """Labels, with their texts."""
    coverage: list[Coverage]
    """Of this statement's names only: what else was looked into is not the reader's business."""


def provenance_of(result: Result, facts: set[int], store: Store) -> AnswerProvenance:
    """`facts` are those behind the rows. The store must be attached."""
    run, question = result.run, result.question
    days = _days_gathered(facts, store) + ([run.started.astimezone().date()] if run else [])
    ends = sorted({min(days), max(days)}) if days else []
    gathered = " to ".join(map(day_in_words, ends))
    details = [("Gathered", " to ".join(map(str, ends)))] if ends else []
    details.append(("Exported", f"{datetime.now(UTC).astimezone():%Y-%m-%d %H:%M %Z}"))
    if run:
        read = f"{run.pages_read:,} of {counted(run.pages_seen, 'page')} read"
        found = f"{counted(run.new_facts, 'new fact')} in {run.seconds:,.1f} s"
        details.append(("Last run", f"{read}, {found}; it stopped as {_STOPS[run.stop_reason]}."))
        failures = {"page": run.tally.failed_pages, "search request": run.tally.failed_searches}
        if failed := [counted(each.total(), noun) for noun, each in failures.items() if each]:
            details.append(("Failed", " and ".join(failed)))
    if question:
        used = parameters_in(question.sql, question.params)
        details += [(f"${name}", str(value)) for name, value in used.items()]
    if run:
        return AnswerProvenance(gathered, details, list(run.coverage))
    return AnswerProvenance(
        gathered, details, _stored_coverage(question, store) if question else []
    )


def taken_for(coverage: Coverage) -> str:
    """The entity that a name stands for if it is called otherwise, or those that it may."""
    if coverage.candidates:
        return " or ".join(coverage.candidates)
    return coverage.matched if coverage.matched and coverage.matched != coverage.name else ""


def _days_gathered(facts: set[int], store: Store) -> list[date]:
    runs = store.connection.execute(
        f"""SELECT started FROM {HOME}.runs WHERE run_id IN (
              SELECT run_id FROM {HOME}.evidence
              WHERE fact_id IN {integers(facts)})"""
    ).fetchall()
    return [started.astimezone().date() for (started,) in runs]


def _stored_coverage(question: Question, store: Store) -> list[Coverage]:
    coverage: dict[tuple[str, str], Coverage] = {}
    for demand in question.plan.demands:
        wanted: dict[str, list[str]] = defaultdict(list)
        for name in demand.names:
            wanted[name.column].append(name.text)
        with visible(question.frames, store.connection):
            for query in demand.name_queries:
                wanted[query.column] += fetch_names(store.connection, question.plan, query)
        for column, names in wanted.items():
            for key, each in _coverage_of(demand, column, names, store):
                coverage.setdefault((each.relation, key), each)
    return list(coverage.values())


def _coverage_of(
    demand: Demand, column: str, names: list[str], store: Store
) -> Iterator[tuple[str, Coverage]]:
    """By key. A name without facts is as far as the latest run that wanted it got."""
    relation, kind = demand.relation, demand.relation.column(column).type
    matches = store.match_names(names) if kind is ColumnType.COMPANY else {}
    earlier = store.connection.execute(
        f"SELECT name, status FROM {HOME}.coverage WHERE relation = ? ORDER BY run_id",
        [relation.name],
    ).fetchall()
    # That an earlier run found something says nothing of a key figure, or of what is left now.
    reach = {
        store.entity_key(kind, name): Reach(status)
        for name, status in earlier
        if status not in (Reach.FOUND, Reach.AMBIGUOUS)
    }
    if demand.detail and column == relation.summary_key.name:
        found = store.companies_with(demand.detail)
    else:
        found = store.keys_with_facts(relation.name, column)
    reach |= dict.fromkeys(found, Reach.FOUND)
    for name in names:
        key, match = store.entity_key(kind, name), matches.get(name, NameMatch())
        status = Reach.AMBIGUOUS if match.candidates else reach.get(key, Reach.NOT_REACHED)
        yield key, Coverage(relation.name, name, status, match.entity, match.candidates)
