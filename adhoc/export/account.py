"""What someone who is handed an answer should be told of how it was gathered."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from adhoc.model.plurals import counted
from adhoc.model.run import Coverage, Reach, Stop
from adhoc.session.frames import visible
from adhoc.session.result import Question, Result
from adhoc.sql.join_names import fetch_names
from adhoc.sql.tokens import parameters_in
from adhoc.store.database import HOME, to_json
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
class Account:
    details: list[tuple[str, str]]
    """Labels, with their texts."""
    coverage: list[Coverage]
    """Of this statement's names only: what else was looked into is not the reader's business."""


def account_of(result: Result, facts: set[int], store: Store) -> Account:
    """`facts` are those behind the rows. The store must be attached."""
    run, question = result.run, result.question
    days = _days_gathered(facts, store) + ([run.started.astimezone().date()] if run else [])
    details = []
    if days:
        details.append(("Gathered", " to ".join(map(str, sorted({min(days), max(days)})))))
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
        return Account(details, list(run.coverage))
    return Account(details, _stored_coverage(question, store) if question else [])


def _days_gathered(facts: set[int], store: Store) -> list[date]:
    runs = store.connection.execute(
        f"""SELECT started FROM {HOME}.runs WHERE run_id IN (
              SELECT run_id FROM {HOME}.evidence
              WHERE fact_id IN (SELECT unnest(?::JSON::BIGINT[])))""",
        [to_json(list(facts))],
    ).fetchall()
    return [started.astimezone().date() for (started,) in runs]


def _stored_coverage(question: Question, store: Store) -> list[Coverage]:
    """With no run of its own, each name is as far as the latest run that wanted it got."""
    stored = store.connection.execute(
        f"SELECT relation, name, status FROM {HOME}.coverage ORDER BY run_id"
    ).fetchall()
    coverage: dict[tuple[str, str], Coverage] = {}
    for demand in question.plan.demands:
        relation = demand.relation
        wanted = [(name.column, name.text) for name in demand.names]
        with visible(question.frames, store.connection):
            for query in demand.name_queries:
                names = fetch_names(store.connection, question.plan, query)
                wanted += [(query.column, name) for name in names]
        for column in dict.fromkeys(column for column, _ in wanted):
            kind = relation.column(column).type
            reach = {
                store.entity_key(kind, n): Reach(s) for r, n, s in stored if r == relation.name
            }
            found = (
                store.companies_with(demand.detail)
                if demand.detail and column == "company"
                else store.keys_with_facts(relation.name, column)
            )
            reach |= dict.fromkeys(found, Reach.FOUND)
            for name in (name for own, name in wanted if own == column):
                key = store.entity_key(kind, name)
                status = reach.get(key, Reach.NOT_REACHED)
                coverage.setdefault((relation.name, key), Coverage(relation.name, name, status))
    return list(coverage.values())
