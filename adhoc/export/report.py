"""A report in one HTML file, which runs no script and loads nothing."""

import html
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files

from adhoc.export.account import PARTIAL, REACH, account_of
from adhoc.export.plot import plot
from adhoc.model.errors import AdhocError
from adhoc.model.plurals import counted
from adhoc.model.run import Coverage, Reach
from adhoc.session.evidence import Quote, quotes_of
from adhoc.session.links import is_link
from adhoc.session.readable import Content
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.session.text import plain
from adhoc.session.tracing import facts_behind

MOST_ROWS = 100_000
MOST_QUOTES = 50  # a row


def report(result: Result, session: Session, title: str | None) -> Iterator[str]:
    if (count := result.row_count) > MOST_ROWS:
        raise AdhocError(f"a report holds at most {MOST_ROWS:,} rows: use .csv or .parquet")
    with session.attached():
        behind = facts_behind(result, session.store)
        facts = set().union(*behind)
        quotes = quotes_of(behind, session.store, MOST_QUOTES)
        account = account_of(result, facts, session.store)
        figure = plot(facts, session.store)
    demands = result.question.plan.demands if result.question else ()
    subject = ", ".join(dict.fromkeys(demand.relation.name for demand in demands))
    title = _text(title or f"{subject or 'Answer'}: {counted(count, 'row')}")
    yield files("adhoc.export").joinpath("head.html").read_text(encoding="utf-8")
    yield f"<title>{title}</title>\n<h1>{title}</h1>\n<pre>{_text(result.statement)}</pre>\n<dl>"
    yield from (f"<dt>{_text(label)}</dt><dd>{_text(text)}</dd>" for label, text in account.details)
    yield "</dl>\n"
    yield from (f'<p class="note">{_text(note)}</p>\n' for note in (PARTIAL, *result.notes))
    yield from _table(result, quotes)
    yield '<div class="after">\n'
    yield from _coverage(account.coverage)
    if figure:
        yield f"<section><h2>Facts against time</h2>{figure}</section>\n"
    yield "</div>\n"


def _text(text: str) -> str:
    return html.escape(plain(text))


def _linked(text: str) -> str:
    shown = _text(text)
    return f'<a href="{shown}" rel="noreferrer">{shown}</a>' if is_link(text) else shown


def _table(result: Result, quotes: Sequence[Sequence[Quote]]) -> Iterator[str]:
    styles = [' class="number"' if c is not Content.OTHER else "" for c in result.contents]
    yield '<div class="scroll"><table id="answer">\n<thead><tr><th></th>'
    yield from (
        f"<th{s}>{_text(name)}</th>" for s, name in zip(styles, result.columns, strict=True)
    )
    yield "</tr></thead>\n"
    for row, own in zip(result.texts(), quotes, strict=True):
        more = len(own) == MOST_QUOTES
        label = f"{MOST_QUOTES}+ quotes" if more else counted(len(own), "quote")
        opener = f"<details><summary>{label}</summary></details>" if own else ""
        cells = (f"<td{s}>{_linked(text or '')}</td>" for s, text in zip(styles, row, strict=True))
        yield f"<tbody><tr><td>{opener}</td>{''.join(cells)}</tr>"
        if own:
            yield f'<tr class="quotes"><td></td><td colspan="{len(row)}">'
            yield from map(_quote, own)
            yield f"<p>A row shows at most {MOST_QUOTES} quotes.</p>" * more + "</td></tr>"
        yield "</tbody>\n"
    yield "</table></div>\n"


def _quote(quote: Quote) -> str:
    text, marked, done = quote.quote, [], 0
    for start, end, column in quote.spans():
        mark = f'<mark title="{_text(column)}">{_text(text[start:end])}</mark>'
        marked += [_text(text[done:start]), mark]
        done = end
    values = ", ".join(f"{column.name}: {value}" for column, value in quote.stated())
    source = [_linked(quote.url), quote.published, f"confidence {quote.confidence:.2f}"]
    return (
        f"<figure><blockquote>{''.join(marked)}{_text(text[done:])}</blockquote><figcaption>"
        f"{_text(f'{quote.relation} ({values})')}<br>{' · '.join(map(str, filter(None, source)))}"
        "</figcaption></figure>"
    )


def _coverage(coverage: Sequence[Coverage]) -> Iterator[str]:
    yield '<section id="coverage"><h2>Coverage</h2>\n'
    if not coverage:
        yield "<p>The query asks for no particular names, so how much it missed is not known.</p>"
    counts = Counter(each.status for each in coverage)
    for status in (status for status in Reach if counts[status]):
        names = (each for each in coverage if each.status is status)
        is_open = " open" * (status is not Reach.FOUND and counts[status] <= 20)
        yield f"<details{is_open}><summary>{REACH[status].capitalize()}: {counts[status]:,}"
        yield "</summary><ul>"
        yield from (f"<li>{_text(n.name)} <small>{_text(n.relation)}</small></li>" for n in names)
        yield "</ul></details>\n"
    yield "</section>\n"
