"""A profile as text to read, or as rows for the other formats."""

import json
from collections.abc import Sequence
from dataclasses import replace

from adhoc.cli.terminal import one_line, say
from adhoc.engine.report import Run
from adhoc.model.columns import column_group
from adhoc.model.plurals import counted
from adhoc.session.profile import Fact, Section, Standing
from adhoc.session.result import Result
from adhoc.session.session import Session

GAPS = {
    Standing.NOT_FOUND: "Searched, and nothing found in these sources",
    Standing.NOT_REACHED: "Unknown, since the search stopped before it was done",
    Standing.FAILED: "Unknown, since searches or pages failed",
    Standing.NOT_SEARCHED: "Unknown, since it was not searched",
}
COLUMNS = {
    "relation": "VARCHAR",
    "status": "VARCHAR",
    "fact": "VARCHAR",
    "confidence": "DOUBLE",
    "sources": "INTEGER",
    "url": "VARCHAR",
    "quote": "VARCHAR",
    "fact_id": "BIGINT",
}


def print_facts(sections: Sequence[Section]) -> None:
    for section in sections:
        if not section.facts:
            continue
        count = counted(len(section.facts), "fact")
        say(f"{section.relation.name}: {count}, {section.standing}", "bold")
        for fact in section.facts:
            others = f" (and {counted(fact.sources - 1, 'other source')})" * (fact.sources > 1)
            say(f"  {one_line(_in_words(section, fact))}")
            say(f"    “{one_line(fact.quote)}”\n    {one_line(fact.url)}{others}", "dim")
        say()


def print_gaps(sections: Sequence[Section]) -> None:
    for standing, words in GAPS.items():
        if names := [section.relation.name for section in sections if section.standing is standing]:
            say(f"{words}:", "bold")
            say(f"  {', '.join(names)}")


def _in_words(section: Section, fact: Fact) -> str:
    """Dates and prices as the page wrote them, since a bare year is stored as 1 January."""
    parts = []
    for column in section.relation.columns:
        written = f"{column.name}_text"
        is_written = written in column_group(section.relation, column)
        if (value := fact.values[written if is_written else column.name]) is not None:
            parts.append(f"{column.name}: {value}")
    return "; ".join(parts)


def as_result(session: Session, name: str, sections: Sequence[Section], run: Run | None) -> Result:
    """One row a fact, and one for each relation without any, whose status says why."""
    rows: list[dict[str, object]] = []
    for section in sections:
        head = {"relation": section.relation.name, "status": section.standing}
        facts = [{"fact": _in_words(section, fact), **vars(fact)} for fact in section.facts]
        rows += [head | fact for fact in facts or [{}]]
    result = session.sql(
        "SELECT unnest(from_json($rows, $shape), recursive := true)",
        {"rows": json.dumps(rows, default=str), "shape": json.dumps([COLUMNS])},
    )
    return replace(result, run=run, statement=f"adhoc profile {name}")
