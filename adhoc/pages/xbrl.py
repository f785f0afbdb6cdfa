"""The facts that a filing tags in inline XBRL, as far as they are about the whole company."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from lxml.html import HtmlElement

from adhoc.model.page import Record
from adhoc.pages.content import Cells, Line, stated
from adhoc.pages.dates import read_date
from adhoc.pages.html_lines import lines_of

_SCALES = {"": "", "0": "", "3": " thousand", "6": " million", "9": " billion"}
_SCALE_WORD = re.compile(r"\W{0,3}(?:thousand|million|billion|trillion|[mbk]n?\b)", re.IGNORECASE)
_NUMBER = re.compile(r"\d{1,3}(?:,?\d{3})*(?:\.\d+)?")
_NOT_SHARES = re.compile(r"\b(?:notes?|bonds?|debentures?|warrants?|preferred|units?)\b|%", re.I)
_SHARES = re.compile(r"(?:class \w+ |series \w+ )?(?:common|ordinary|capital)", re.IGNORECASE)
_NAMES = {
    "dei:EntityRegistrantName": "Registrant",
    "dei:EntityInformationFormerLegalOrRegisteredName": "Former name",
}
_DAYS_IN_QUARTER = 91.3


class TaggedFacts:
    """Reads the tags while the hidden ones are still in the tree."""

    def __init__(self, root: HtmlElement) -> None:
        self._texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for tag in root.iter("ix:nonnumeric"):
            if tag.get("name", "").startswith("dei:"):
                text = " ".join(lines_of(tag)).strip(" ,")
                self._texts[tag.get("name")].append((tag.get("contextref", ""), text))
        self._periods = {
            context.get("id"): (_day(context, "startdate"), end)
            for context in root.iter("xbrli:context")
            if _inner(context, "segment") is None
            and (end := _day(context, "enddate") or _day(context, "instant"))
        }
        self._currencies = {
            unit.get("id"): found[1]
            for unit in root.iter("xbrli:unit")
            if (found := re.fullmatch(r"\s*iso4217:([A-Z]{3})\s*", unit.text_content()))
        }
        self.period_end = read_date(self.text("DocumentPeriodEndDate"))
        self._numbers: dict[str, dict[str, str]] = defaultdict(dict)
        for tag in root.iter("ix:nonfraction"):
            if tag.get("contextref") in self._periods and (amount := self._amount(tag)):
                self._numbers[tag.get("name", "")].setdefault(tag.get("contextref"), amount)

    def text(self, name: str) -> str:
        """The first value of one of the cover's tags."""
        return next((text for _, text in self._texts.get(f"dei:{name}", ())), "")

    @property
    def has_several_filers(self) -> bool:
        return len({text.lower() for _, text in self._texts["dei:EntityRegistrantName"]}) > 1

    @property
    def town(self) -> str:
        city, *rest = (self.text(f"EntityAddress{p}") for p in ("CityOrTown", "StateOrProvince"))
        region = rest[0] or self.text("EntityAddressCountry")
        return f"{city}, {region}" if city and region else city

    def lines(self, filer: str, held_on: str) -> Iterator[Line]:
        for name, label in _NAMES.items():
            for _, text in self._texts[name][:1]:
                yield stated(f"{label}: {text}", ((name, text),), filer, held_on)
        for symbol, exchange in self._listed_shares().items():
            cells: Cells = (("dei:TradingSymbol", symbol), ("dei:SecurityExchangeName", exchange))
            text = f"Trading symbol: {symbol}" + f"; Exchange: {exchange}" * bool(exchange)
            yield stated(text, cells, filer, held_on)
        for name, amounts in self._numbers.items():
            texts = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.rpartition(":")[2]).capitalize()]
            records = []
            for context, amount in amounts.items():
                start, end = self._periods[context]
                texts.append(f"{start} to {end}: {amount}" if start else f"{end}: {amount}")
                cells = ((name, amount), *self._period_cells(start, end))
                records.append(Record(0, 0, cells, held_on=end.isoformat(), about=filer))
            yield Line("; ".join(texts), tuple(records))

    def _listed_shares(self) -> dict[str, str]:
        """Each symbol, with its exchange. The cover lists bonds and warrants too."""
        titles = dict(self._texts["dei:Security12bTitle"])
        exchanges = dict(self._texts["dei:SecurityExchangeName"])
        shares: dict[str, str] = {}
        for context, symbol in self._texts["dei:TradingSymbol"]:
            title = titles.get(context, "")
            is_share = _SHARES.match(title) or not _NOT_SHARES.search(title)
            if is_share and symbol.lower() not in ("none", "n/a", ""):
                # A second exchange is often a hidden tag with only a code.
                shares[symbol] = max(shares.get(symbol, ""), exchanges.get(context, ""), key=len)
        return shares

    def _amount(self, tag: HtmlElement) -> str:
        number, scale = tag.text_content().strip(), _SCALES.get(tag.get("scale", ""))
        if scale is None or not _NUMBER.fullmatch(number) or "comma" in tag.get("format", ""):
            return ""
        currency = self._currencies.get(tag.get("unitref"), "")
        return f"{currency} {tag.get('sign', '')}{number}{scale}".strip()

    def _period_cells(self, start: date | None, end: date) -> Cells:
        if start is None:
            return ()
        quarters = round((end - start).days / _DAYS_IN_QUARTER)
        years_back = ((self.period_end or end) - end).days / 365.25
        focus = self.text("DocumentFiscalYearFocus")
        is_same_season = abs(years_back - round(years_back)) < 0.1
        if focus.isdecimal() and is_same_season:
            year = int(focus) - round(years_back)
        else:
            year = (end - timedelta(days=7)).year  # A year of 53 weeks may end in early January.
        quarter = self.text("DocumentFiscalPeriodFocus").lower() if is_same_season else ""
        parts = {
            (1, quarter): quarter.replace("fy", "q4"),
            (2, "q2"): "h1",
            (3, "q3"): "nine months",
        }
        period = "year" if quarters == 4 else parts.get((quarters, quarter))
        return ("Year", str(year)), ("Period", period or "not stated")


def write_out_scales(root: HtmlElement) -> None:
    """Prose may leave to a note pages away that its "$95,200" is in thousands. The tag knows."""
    for tag in root.iter("ix:nonfraction"):
        scale = _SCALES.get(tag.get("scale", ""))
        if scale and next(tag.iterancestors("td", "ix:nonfraction"), None) is None:
            after = _text_after(tag)
            is_range = re.match(r"\s*(?:to|and|[-–])\s*\W?\d*\s*$", tag.tail or "")
            if after.strip() and not _SCALE_WORD.match(after) and not is_range:
                tag.tail = scale + (tag.tail or "")


def _text_after(tag: HtmlElement) -> str:
    """The next few words of its paragraph, which may lie in the next span."""
    text = ""
    for element in (tag, *tag.iterancestors("span", "font", "ix:nonfraction")):
        text += element.tail or ""
        for sibling in islice(element.itersiblings(), 2):
            text += sibling.text_content() + (sibling.tail or "")
    return text


def _inner(context: HtmlElement, name: str) -> HtmlElement | None:
    return next(context.iter(f"xbrli:{name}"), None)


def _day(context: HtmlElement, name: str) -> date | None:
    element = _inner(context, name)
    return None if element is None else read_date(element.text or "")
