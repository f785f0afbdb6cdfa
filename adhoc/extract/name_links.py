"""The links between names that a page states, in its prose or its labelled fields."""

import re
from collections.abc import Iterator

from adhoc.extract.naming.runs import SENTENCE_BREAK, prose_of
from adhoc.extract.naming.shortening import StatedName
from adhoc.extract.naming.stated_names import StatedNames
from adhoc.extract.naming.symbols import SYMBOL
from adhoc.model.name_link import LinkKind, NameLink
from adhoc.model.page import Page, Record
from adhoc.names.keys import has_legal_form

_LABELS = {
    "name": LinkKind.LEGAL,
    "legal name": LinkKind.LEGAL,
    "native name": LinkKind.LEGAL,
    "romanized name": LinkKind.LEGAL,
    "formerly": LinkKind.FORMER,
    "formerly called": LinkKind.FORMER,
    "former name": LinkKind.FORMER,
    "former names": LinkKind.FORMER,
    "trade name": LinkKind.TRADING,
    "trading name": LinkKind.TRADING,
    "traded as": LinkKind.TICKER,
    "trading symbol": LinkKind.TICKER,
}
_BRACKET = re.compile(r" ?\([^()]*\)")
_PLAIN_SYMBOL = re.compile(r"([A-Z]{1,5}(?:[.-][A-Z])?)$")
_NO_NAME = re.compile(r"(?i:n/?a|none|not applicable|no change|(?:see )?list\b.*|[\d\W]*)")
_PAST_YEAR = re.compile(r"\b(?:In|On|As of|Since) (?:[\w,]+ ){0,2}((?:19|20)\d\d)\b")
_LONGEST_NAME = 100
_QUOTE_REACH = 300


def links_on(page: Page) -> list[NameLink]:
    """Each link once, with the first sentence or row that states it."""
    stated = [name for record in page.records for name in _names_in(record)]
    stated += StatedNames(prose_of(page), page.subject)
    first = {(each.name, each.other, each.kind): each.position for each in reversed(stated)}
    return [
        NameLink(
            name, other, kind, _quote(page.text, position), page.url, page.corpus,
            year=_latest_year(page) if kind is LinkKind.USUAL else None,
        )
        for (name, other, kind), position in reversed(first.items())
        if name != other or kind is LinkKind.USUAL
    ]  # fmt: skip


def _latest_year(page: Page) -> int | None:
    if page.published:
        return page.published.year
    return max(map(int, _PAST_YEAR.findall(page.text)), default=None)


def _names_in(record: Record) -> Iterator[StatedName]:
    for label, value in record.cells if record.about else ():
        if (kind := _LABELS.get(label.casefold())) is None:
            continue
        for item in value.splitlines():
            name = _BRACKET.sub("", item).strip(" ,;")
            if kind is LinkKind.TICKER:
                found = SYMBOL.match(name) or _PLAIN_SYMBOL.match(name)
                is_former = re.search(r"\d{4}\W*\)|until|former", item)
                name = found[1] if found and not is_former else ""
            if len(name) <= _LONGEST_NAME and not _NO_NAME.fullmatch(name):
                # A caption without a legal form may be a brand's.
                is_brand = kind is LinkKind.LEGAL and not has_legal_form(name)
                yield StatedName(
                    record.about, name, LinkKind.TRADING if is_brand else kind, record.start
                )


def _quote(text: str, position: int) -> str:
    ahead = text[max(0, position - _QUOTE_REACH) : position + 1]
    after = text[position + 1 : position + _QUOTE_REACH]
    return (SENTENCE_BREAK.split(ahead)[-1] + SENTENCE_BREAK.split(after, maxsplit=1)[0]).strip()
