"""How a document is laid out in the corpus index, and how a keyword query finds it there."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import date

import tantivy
from tantivy import FieldType, Occur, Query

from adhoc.model.demand import DateRange
from adhoc.model.page import Document, Page
from adhoc.names.other_spellings import initials_forms
from adhoc.names.search_names import bare_name
from adhoc.search.protocol import Hit, KeywordQuery
from adhoc.values.words import stems

FORMAT = 2
"""Raise it when the layout, the stems or the parsers' text changes: indexes are then made anew."""

TOKENIZER = "adhoc"
_TITLE_BOOST = 2.0
_OWN_PAGE_SCORE = 1000.0  # more than BM25 gives any page
_UNDATED = 0
_TITLE_TAIL = re.compile(r" \(| [-–—|] ")  # "Acme (company)", "Acme - Wikipedia"

SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("title", tokenizer_name=TOKENIZER)
    .add_text_field("text", tokenizer_name=TOKENIZER)
    .add_text_field("tag", tokenizer_name="raw", index_option="basic")
    .add_integer_field("day", indexed=True, fast=True)
    .add_bytes_field("head", stored=True)
    .add_bytes_field("body", stored=True)
    .build()
)


def tag(kind: str, value: str = "") -> str:
    """A term for exact look-ups, such as by file or by address, of any length."""
    return kind + hashlib.blake2b(_encode(value), digest_size=16).hexdigest()


def tagged(kind: str, value: str = "") -> Query:
    return Query.term_query(SCHEMA, "tag", tag(kind, value), index_option="basic")


def to_entry(document: Document, page: Page, file: str) -> tantivy.Document:
    entry = tantivy.Document()
    entry.add_text("title", _valid(page.title))
    entry.add_text("text", _valid(page.text))
    entry.add_text("tag", tag("file", file))
    entry.add_text("tag", tag("url", document.url))
    entry.add_text("tag", tag("subject", _subject(_TITLE_TAIL.split(page.title, maxsplit=1)[0])))
    if page.subject:
        entry.add_text("tag", tag("subject", _subject(page.subject)))
    entry.add_integer("day", _day(page.published))
    body = document.body
    head = {
        "url": document.url,
        "media_type": document.media_type,
        "title": document.title,
        "day": _day(document.published),
        "id": document.id,
        "corpus": document.corpus,
        "gaps": document.gaps,
        "is_text": isinstance(body, str),
        "page_title": page.title,
        "page_day": _day(page.published),
    }
    entry.add_bytes("head", json.dumps(head).encode())
    entry.add_bytes("body", _encode(body) if isinstance(body, str) else body)
    return entry


def to_hit(entry: tantivy.Document) -> Hit:
    head, body = json.loads(entry["head"][0]), entry["body"][0]
    document = Document(
        url=head["url"],
        body=body.decode(errors="surrogatepass") if head["is_text"] else body,
        media_type=head["media_type"],
        title=head["title"],
        published=_date(head["day"]),
        id=head["id"],
        corpus=head["corpus"],
        gaps=tuple(head["gaps"]),
    )
    return Hit(document.url, head["page_title"], "", _date(head["page_day"]), document)


def to_query(query: KeywordQuery) -> Query:
    clauses = [(Occur.Must, _phrase([word])) for word in stems(_valid(" ".join(query.topics)))]
    if query.name:
        bare = bare_name(query.name)
        # The tokenizer drops "&" and keeps "and", and pages write either.
        joined = (bare.replace("&", " and "), re.sub(r"(?i)\band\b", "&", bare), bare)
        spellings = [form for each in joined for form in initials_forms(each)]
        subjects = [(Occur.Should, tagged("subject", _subject(f))) for f in initials_forms(bare)]
        own_page = Query.const_score_query(Query.boolean_query(subjects), _OWN_PAGE_SCORE)
        clauses += [(Occur.Must, _any_phrase(spellings)), (Occur.Should, own_page)]
        if bare != query.name:
            clauses.append((Occur.Should, _any_phrase([query.name])))
    if query.keywords:
        clauses.append((Occur.Must, _any_phrase(query.keywords)))
    if not clauses:
        clauses.append((Occur.Must, _days(_UNDATED, _day(date.max))))
    if query.dates.needs_date:
        dated = _days(_UNDATED + 1, _day(date.max))
        clauses.append((Occur.Should, Query.const_score_query(dated, 2 * _OWN_PAGE_SCORE)))
    return Query.boolean_query(clauses + [(Occur.MustNot, days) for days in _outside(query.dates)])


def _any_phrase(texts: Iterable[str]) -> Query:
    phrases = dict.fromkeys(tuple(stems(_valid(text))) for text in texts)
    return Query.boolean_query([(Occur.Should, _phrase(words)) for words in phrases if words])


def _phrase(words: Iterable[str]) -> Query:
    first, *rest = words

    def within(field: str) -> Query:
        if rest:
            return Query.phrase_query(SCHEMA, field, [first, *rest])
        return Query.term_query(SCHEMA, field, first, index_option="freq")

    title = Query.boost_query(within("title"), _TITLE_BOOST)
    return Query.boolean_query([(Occur.Should, title), (Occur.Should, within("text"))])


def _outside(dates: DateRange) -> list[Query]:
    """The dated pages that the bounds rule out."""
    before = [_days(_UNDATED + 1, _day(dates.first) - 1)] if dates.first else []
    after = [_days(_day(dates.last) + 1, _day(date.max))] if dates.last else []
    return before + after


def _days(first: int, last: int) -> Query:
    return Query.range_query(SCHEMA, "day", FieldType.Integer, first, last)


def _subject(name: str) -> str:
    return " ".join(word for word in stems(_valid(bare_name(name))) if word != "and")


def _day(day: date | None) -> int:
    return day.toordinal() if day else _UNDATED


def _date(day: int) -> date | None:
    return None if day == _UNDATED else date.fromordinal(day)


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _valid(text: str) -> str:
    """Without lone surrogates, which JSON and file names can hold and tantivy cannot."""
    return text.encode(errors="replace").decode()
