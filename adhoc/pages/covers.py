"""What the cover of an SEC filing says in words: the filer, the form, the address and the date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from adhoc.pages.content import Line, PageContent, stated
from adhoc.pages.dates import WRITTEN_DATE, read_date

COVER_LINES = 120
NAMES_FILER = re.compile(r"\((?i:exact\s+name\s+of\s+(?:the\s+)?(?:registrant|issuer))")
_ADDRESS = re.compile(r"\(address.{0,80}principal executive", re.IGNORECASE)
_TOWN = re.compile(r"([A-Z][A-Za-z.' -]+), ([A-Z][A-Za-z ]*[A-Za-z]),?(?:[; ]+\d{5}(?:-\d{4})?)?$")
_STREET = re.compile(r".*\b(?:Street|Road|Avenue|Drive|Boulevard|Parkway|Way|Plaza|Floor)\b\.?,? ?")
_FORM = re.compile(r"\bFORM (\d{1,2}-[A-Z]{1,2}(?:/A)?|[SF]-\d{1,2})\b", re.IGNORECASE)
_REPORTED = re.compile(rf"date of report.{{0,60}}?({WRITTEN_DATE})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Cover:
    filer: str = ""
    form: str = ""
    town: str = ""
    reported: date | None = None

    @property
    def title(self) -> str:
        """Starts with the filer, since that is where the extractor looks for who "we" are."""
        return f"{self.filer} Form {self.form}" if self.form else self.filer


def read_cover(lines: Sequence[str]) -> Cover:
    """Each value stands on the line above its caption, or just before it."""
    lines = lines[:COVER_LINES]
    text = " ".join(line[:300] for line in lines)
    filer = next(iter(_above(lines, NAMES_FILER)), "")
    towns = (_TOWN.search(line[-100:]) for line in _above(lines, _ADDRESS))
    town = next((f"{_STREET.sub('', t[1]).strip()}, {t[2]}" for t in towns if t), "")
    form, reported = _FORM.search(text), _REPORTED.search(text)
    return Cover(
        filer if len(filer) < 120 else "",
        form[1].upper() if form else "",
        "" if town.startswith(",") else town,
        read_date(reported[1]) if reported else None,
    )


def _above(lines: Sequence[str], caption: re.Pattern[str]) -> list[str]:
    """The few lines before a caption, nearest first."""
    for index, line in enumerate(lines):
        if found := caption.search(line):
            before = (*lines[max(0, index - 3) : index], line[: found.start()])
            return [text.strip(" ;_") for text in reversed(before) if re.search(r"[^\W_]", text)]
    return []


def usual_case(name: str, text: str) -> str:
    """A name in capitals, as the text writes it elsewhere."""
    if not name.isupper():
        return name
    spellings = re.findall(
        re.escape(name.rstrip(".")) + r"(?:oration|mpany)?\b", text, re.IGNORECASE
    )
    usual = next((each for each in spellings if each[0].isupper() and not each.isupper()), None)
    return usual + "." * name.endswith(".") if usual else name


def cover_lines(cover: Cover, held_on: str) -> list[Line]:
    label = "Principal executive offices"
    line = stated(f"{label}: {cover.town}", ((label, cover.town),), cover.filer, held_on)
    return [line] if cover.town else []


def with_filer(content: PageContent) -> PageContent:
    """For a filing that was printed or saved in another format. Other content stays as it is."""
    cover = read_cover([line.text for line in content.lines[:COVER_LINES]])
    if not cover.filer:
        return content
    filer = usual_case(cover.filer, "\n".join(line.text for line in content.lines))
    published = content.published or cover.reported
    title = replace(cover, filer=filer).title
    return replace(content, title=title, subject=filer, published=published)
