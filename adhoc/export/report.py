"""A report in one HTML file, which runs no script and loads nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from adhoc.export.chart import chart, currencies_of
from adhoc.export.edit_marks import EditMarks, edited_rows
from adhoc.export.markup import badges, escaped, linked, note_paragraphs, page_start, quote_figure
from adhoc.export.progress_plot import progress_plot
from adhoc.export.provenance import PARTIAL, REACH, AnswerProvenance, provenance_of, taken_for
from adhoc.model.errors import AdhocError
from adhoc.model.plurals import counted
from adhoc.model.run import Coverage, Reach
from adhoc.session.evidence import Quote, quotes_of
from adhoc.session.readable import Content, in_words
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.session.tracing import facts_behind

MOST_ROWS = 100_000
MOST_QUOTES = 50  # of a row
_UNFOLDED_NAMES = 20
_PHONE_COLUMNS = 2  # with more, a phone shows each row as a card


def report(result: Result, session: Session, title: str | None) -> Iterator[str]:
    """The answer comes first, and how it was gathered last."""
    if (count := result.row_count) > MOST_ROWS:
        raise AdhocError(f"a report holds at most {MOST_ROWS:,} rows: use .csv or .parquet")
    with session.attached():
        behind = facts_behind(result, session.store)
        facts = set().union(*behind)
        quotes = quotes_of(behind, session.store, MOST_QUOTES)
        edited = edited_rows(behind, session.store)
        provenance = provenance_of(result, facts, session.store)
        currencies = currencies_of(result, facts, session.store)
        figure = progress_plot(facts, session.store)
    subtitle = counted(count, "row") + f" · gathered {provenance.gathered}" * bool(
        provenance.gathered
    )
    yield page_start(title or _subject(result), subtitle)
    yield chart(result, currencies)
    yield from _table(result, quotes, edited)
    yield note_paragraphs([*result.notes, PARTIAL])
    yield from _coverage(provenance.coverage)
    yield _method(result, provenance, figure)


def _subject(result: Result) -> str:
    """The relations that the statement reads, or the summary that it reads them through."""
    words = set(re.findall(r"\w+", result.statement.lower()))
    names = (
        r.summary.view if r.summary and r.summary.view in words and r.name not in words else r.name
        for r in result.relations
    )
    return in_words(", ".join(dict.fromkeys(names)) or "answer").capitalize()


def _table(
    result: Result, quotes: Sequence[Sequence[Quote]], edited: Mapping[int, EditMarks]
) -> Iterator[str]:
    styles = ["" if content is Content.OTHER else ' class="number"' for content in result.contents]
    names = [escaped(name) for name in result.columns]
    layout = "cards" if len(names) > _PHONE_COLUMNS else "rows"
    head = "".join(f"<th{style}>{name}</th>" for style, name in zip(styles, names, strict=True))
    yield f'<div class="scroll"><table id="answer" class="{layout}">\n'
    yield f"<thead><tr>{head}<th></th></tr></thead>\n"
    for number, (row, own) in enumerate(zip(result.readable(), quotes, strict=True)):
        marks = edited.get(number, EditMarks())
        cells = [linked(text or "") for text in row]
        for place in marks.places(result.columns, result.relations):
            cells[place] = f'<ins title="corrected">{cells[place] or "–"}</ins>'
        more = len(own) == MOST_QUOTES
        label = f"{MOST_QUOTES}+ quotes" if more else counted(len(own), "quote")
        opener = f"<details><summary>{label}</summary></details>" if own else ""
        yield "<tbody><tr>"
        for style, name, cell in zip(styles, names, cells, strict=True):
            yield f'<td{style} data-name="{name}">{cell}</td>'
        yield f'<td class="opener">{opener}{badges(marks.labels)}</td></tr>'
        if own:
            yield f'<tr class="quotes"><td colspan="{len(row) + 1}">'
            yield from map(quote_figure, own)
            yield f"<p>A row shows at most {MOST_QUOTES} quotes.</p>" * more + "</td></tr>"
        yield "</tbody>\n"
    yield "</table></div>\n"


def _coverage(coverage: Sequence[Coverage]) -> Iterator[str]:
    yield '<section id="coverage"><h2>Coverage</h2>\n'
    if not coverage:
        yield "<p>The query asks for no particular names, so how much it missed is not known.</p>"
    by_status: dict[Reach, list[Coverage]] = defaultdict(list)
    for each in coverage:
        by_status[each.status].append(each)
    for status in (status for status in Reach if status in by_status):
        names: dict[tuple[str, str], list[str]] = defaultdict(list)
        for each in by_status[status]:
            names[each.name, taken_for(each)].append(each.relation)
        is_open = " open" * (status is not Reach.FOUND and len(names) <= _UNFOLDED_NAMES)
        yield f"<details{is_open}><summary>{REACH[status].capitalize()}: {len(names):,}"
        yield "</summary><ul>"
        for (name, entity), relations in names.items():
            shown = f"{name} → {entity}" if entity else name
            yield f"<li>{escaped(shown)} <small>{escaped(', '.join(relations))}</small></li>"
        yield "</ul></details>\n"
    yield "</section>\n"


def _method(result: Result, provenance: AnswerProvenance, figure: str) -> str:
    details = (f"<dt>{escaped(label)}</dt><dd>{escaped(t)}</dd>" for label, t in provenance.details)
    return (
        '<footer><h2>How it was gathered</h2><div class="columns">'
        f"<div><pre>{escaped(result.statement)}</pre><dl>{''.join(details)}</dl></div>"
        f"<div>{figure}</div></div></footer>\n"
    )
