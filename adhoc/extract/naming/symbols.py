"""The stock symbols that a page's prose gives to companies, which users may give as names."""

import re
from collections.abc import Iterator

from adhoc.extract.naming.issuers import NEWS_TICKER
from adhoc.extract.naming.page_company import REFERENCE_AT_END, PageCompany
from adhoc.extract.naming.shortening import StatedName
from adhoc.extract.naming.whole_names import is_fragment, is_organisation, name_before_bracket
from adhoc.model.name_link import LinkKind

SYMBOL = re.compile(
    r"\b(?:NYSE|N(?i:asdaq)|OTC|TSX|CSE|CBOE|NEO|LSE|ASX|AIM|AMEX|FWB|FSE|FRA|ETR|SIX|TYO|SEHK|HKEX"
    r"|KRX|NSE|BSE|SGX|JSE|BME|BIT|OSE|NZX|TASE|Euronext|X(?i:etra))[\w .-]{0,20}: ?\$?"
    r"([A-Z][A-Z\d]{0,9}(?:[.-][A-Z]{1,2})?)\b(?! [A-Z])"
)
_UNDER_SYMBOL = re.compile(
    r"(?:under the (?:ticker|symbol)|(?:ticker|trading|stock) symbol)(?:[,:]| is| to)? [\"“]?"
    r"(?:[A-Z]\w+: )?([A-Z]{1,5}(?:\.[A-Z])?)\b"
)
_LISTED = re.compile(r"\b(?:listed|traded|trades|quoted) (?:as|on|under) (?:the )?$")
_NOT_NOW = re.compile(
    r"\b(?:formerly|previous\w*|until|was|were|will|would|expect\w*|warrants?|notes|preferred|units"
    r"|delist\w*|subsidiar\w*|spun|spin)\b"
)
_SHARES_OF = re.compile(r"(?i:(?:the )?(?:common |ordinary )?(?:shares|stock)) (?:of|in) ")
_OWN_STOCK = re.compile(r"(?i:(it)s?|(our)|(?:the )(company|firm|group))\b")


def symbols_on(page: PageCompany) -> Iterator[StatedName]:
    text = page.prose.text
    for found in (*SYMBOL.finditer(text), *_UNDER_SYMBOL.finditer(text)):
        ahead = text[max(0, found.start() - 80) : found.start()]
        _, bracket, inside = ahead.rpartition("(")
        if bracket and ")" not in inside:
            if inside and not SYMBOL.match(inside):
                continue
            start = found.start() - len(inside) - 1
            word = REFERENCE_AT_END.search(text, max(0, start - 20), start - 1)
            holder = (
                page.behind(word)
                if word and word[1] == "company"
                else name_before_bracket(page.prose, start)
            )
        elif found.re is _UNDER_SYMBOL or _LISTED.search(ahead):
            holder = _listed(page, found.start())
        else:
            continue
        if holder and not is_fragment(holder):
            yield StatedName(holder, found[1], LinkKind.TICKER, found.start())
    for found in NEWS_TICKER.finditer(text):
        if (holder := name_before_bracket(page.prose, found.start() + 1)) and not is_fragment(
            holder
        ):
            symbol = found[found.lastindex or 0]
            yield StatedName(holder, symbol, LinkKind.TICKER, found.start())


def _listed(page: PageCompany, position: int) -> str | None:
    """The subject of the sentence that tells of a listing, if it names no other company."""
    sentence = page.prose.sentences_before(position)[0]
    subject = sentence.subject
    if shares := _SHARES_OF.match(sentence.clause):
        start = position - len(sentence.clause) + shares.end()
        subject = next((run for run in sentence.runs if run.start == start), None)
    others = [run.text for run in sentence.runs if run != subject]
    if _NOT_NOW.search(sentence.text) or any(
        is_organisation(name) and not re.search("Exchange|Market|N(?i:asdaq)", name)
        for name in others
    ):
        return None
    if word := _OWN_STOCK.match(sentence.clause):
        # An entry may just have named a company that it bought, but that one has no listing.
        own = page.name if word[3] and page.entry.exists else None
        return page.behind(word, position - len(sentence.clause)) or own
    is_company = subject and (
        shares or is_organisation(subject.text) or page.is_named(subject.text)
    )
    return subject.text if subject and is_company and page.prose.is_whole(subject) else None
