"""A profile as text to read, or as rows for the other formats."""

import json
import sys
import textwrap
from dataclasses import replace

from rich.cells import cell_len

from adhoc.cli.terminal import say, width_of
from adhoc.export.profile_outline import PagePart, ProfileLine, gaps, in_full, outline
from adhoc.model.plurals import counted
from adhoc.session.profile import Profile
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.session.text import plain_line

WIDEST_LABEL = 24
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


def print_page(profile: Profile, title: str | None) -> None:
    say(plain_line(title or profile.name), "bold")
    groups = outline(profile)
    tables = {
        group.heading: [(line.label, _worded(line)) for line in group.lines]
        + [("", f"and {group.left_out:,} more")] * bool(group.left_out)
        for group in groups
        if group.part is not PagePart.LIST
    }
    tables[""] = [
        (
            group.heading,
            "; ".join(map(_worded, group.lines))
            + f"; and {group.left_out:,} more" * bool(group.left_out),
        )
        for group in groups
        if group.part is PagePart.LIST
    ]
    labels = [cell_len(plain_line(label)) for rows in tables.values() for label, _ in rows]
    width = min(max(labels, default=0), WIDEST_LABEL)
    for heading, rows in tables.items():
        if rows:
            say(f"\n{heading}" if heading else "", "bold" if heading else None)
        for label, text in rows:
            _print_row(plain_line(label), plain_line(text), width)
    _print_gaps(profile)
    if count := sum(len(section.facts) for section in profile.sections):
        say(f"\n--full shows the quotes and addresses of {counted(count, 'fact')}.", "dim")


def _worded(line: ProfileLine) -> str:
    remarks = ", ".join(filter(None, [line.note, *line.marks]))
    return f"{line.text} ({remarks})" if remarks else line.text


def _print_row(label: str, text: str, label_width: int) -> None:
    """The text wraps within its own column."""
    start = f"  {label}{' ' * (label_width - cell_len(label))}  "
    lines = textwrap.wrap(
        text,
        width_of(sys.stdout) or sys.maxsize,
        initial_indent=start,
        subsequent_indent=" " * (label_width + 4),
        break_long_words=False,
        break_on_hyphens=False,
    )
    say("\n".join(lines) or start.rstrip(), wrap=False)


def print_facts(profile: Profile) -> None:
    for section in (section for section in profile.sections if section.facts):
        count = counted(len(section.facts), "fact")
        say(f"\n{section.relation.name}: {count}, {section.status}", "bold")
        for fact in section.facts:
            others = f" (and {counted(fact.sources - 1, 'other source')})" * (fact.sources > 1)
            say(f"  {plain_line(_worded(ProfileLine('', in_full(fact), '', [fact])))}")
            say(f"    “{plain_line(fact.quote)}”\n    {plain_line(fact.url)}{others}", "dim")
    _print_gaps(profile)


def _print_gaps(profile: Profile) -> None:
    for why, names in gaps(profile):
        say(f"\n{why}:", "bold")
        say(f"  {', '.join(names)}")


def as_result(profile: Profile, session: Session) -> Result:
    """One row a fact, and one for each relation without any, whose status says why."""
    rows: list[dict[str, object]] = []
    for section in profile.sections:
        head = {"relation": section.relation.name, "status": section.status}
        facts = [
            {"fact": in_full(fact)} | {name: getattr(fact, name) for name in list(COLUMNS)[3:]}
            for fact in section.facts
        ]
        rows += [head | fact for fact in facts or [{}]]
    result = session.sql(
        "SELECT unnest(from_json($rows, $shape), recursive := true)",
        {"rows": json.dumps(rows), "shape": json.dumps([COLUMNS])},
    )
    statement = f"adhoc profile {profile.name}"
    return replace(result, run=profile.run, statement=statement, question=None)
