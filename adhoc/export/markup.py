"""The pieces of HTML that the report and the profile share. A page's text stays text in them."""

import html
import re
from collections.abc import Iterable
from importlib.resources import files
from urllib.parse import unquote

from adhoc.session.evidence import Quote
from adhoc.session.links import is_link
from adhoc.session.readable import day_in_words, in_words
from adhoc.session.text import plain

_LONGEST_ADDRESS = 48


def escaped(text: str) -> str:
    return html.escape(plain(text))


def page_start(title: str, subtitle: str) -> str:
    head = files("adhoc.export").joinpath("head.html").read_text(encoding="utf-8")
    return (
        f"{head}<title>{escaped(title)}</title>\n"
        f"<header><h1>{escaped(title)}</h1><p>{escaped(subtitle)}</p></header>\n"
    )


def linked(text: str) -> str:
    """A web address is a link, shown without its scheme. A file shows its folder and name."""
    if text.startswith("file:///") and " " not in text:
        name = unquote("/".join(text.split("/")[-2:]))
        return f'<span class="address" title="{escaped(text)}">{escaped(name)}</span>'
    if not is_link(text):
        return escaped(text)
    shown = text.partition("://")[2].removeprefix("www.")
    shown = shown if len(shown) <= _LONGEST_ADDRESS else f"{shown[: _LONGEST_ADDRESS - 1]}…"
    return f'<a href="{escaped(text)}" rel="noreferrer">{escaped(shown)}</a>'


def badges(labels: Iterable[str]) -> str:
    return "".join(f' <span class="edit">{escaped(label)}</span>' for label in labels)


def note_paragraphs(notes: Iterable[str]) -> str:
    return "".join(f'<p class="note">{escaped(note)}</p>\n' for note in notes)


def quote_figure(quote: Quote) -> str:
    text, marked, done = quote.quote, [], 0
    for start, end, column in quote.spans():
        mark = f'<mark title="{escaped(column)}">{escaped(text[start:end])}</mark>'
        marked += [escaped(text[done:start]), mark]
        done = end
    source = [
        f"<b>{escaped(source_of(quote))}</b>" if quote.gives else "",
        linked(quote.url),
        day_in_words(quote.published) if quote.published else "",
        badges(["added"]) if quote.added else f"confidence {quote.confidence:.2f}",
    ]
    return (
        f"<figure><blockquote>{''.join(marked)}{escaped(text[done:])}</blockquote><figcaption>"
        f"{' · '.join(filter(None, source))}<br>{escaped(stated_by(quote))}"
        "</figcaption></figure>"
    )


def stated_by(quote: Quote) -> str:
    """The values that were read from it."""
    return "; ".join(f"{in_words(column.name)}: {value}" for column, value in quote.stated())


def source_of(quote: Quote) -> str:
    """Which of a row's details come from this quote."""
    dates = {column.name for column in quote.declared if column.as_of}
    names = ("date" if name in dates else re.sub("_on$", "_date", name) for name in quote.gives)
    *first, last = dict.fromkeys(map(in_words, names))
    return f"Source of the {' and '.join(filter(None, [', '.join(first), last]))}"
