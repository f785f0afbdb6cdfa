"""Who signed a filing, in which position, and when."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise, takewhile

from lxml.html import HtmlElement

from adhoc.names.titles import OFFICES
from adhoc.pages.dates import WRITTEN_DATE, read_date
from adhoc.pages.html_lines import CELLS, lines_of

_SIGNED = re.compile(r"/s/ ?", re.IGNORECASE)
# A "general partner" or a "sole member" that signs is a company.
_OFFICES = "|".join(sorted(OFFICES - {"partner", "member", "owner"}))
_POSITION = re.compile(rf"\b(?:{_OFFICES}|chair\w+|controller)\b", re.IGNORECASE)
_DATE = re.compile(rf"{WRITTEN_DATE}|\d\d?\w\w day of [A-Z][a-z]+,? \d{{4}}")
_NO_POSITION = re.compile(rf"\([^()]*\)|{WRITTEN_DATE}|\b(?:Dated?|By|Name|Title|Its)\b:?")
_SWORN = re.compile(r"duly caused this")
_ROW = "self::tr or ((self::div or self::p) and not(ancestor::tr or .//div or .//p or .//tr))"
_MOST_ROWS = 500
_ROWS_WITH_DATE = 15
_MOST_LINES = 8
_LONGEST_LINE = 200


def signature_rows(root: HtmlElement) -> list[list[str]]:
    """The lines of each paragraph and table row, from the filer's undertaking to sign on."""
    mentions = root.xpath("//*[text()[contains(., 'duly')]]")
    start = next((each for each in mentions if _SWORN.search(" ".join(lines_of(each)))), None)
    if start is None:
        return []
    blocks = start.xpath(f"following::*[{_ROW}]")[:_MOST_ROWS]
    return [lines for block in (start, *blocks) if (lines := _lines(block))]


def _lines(block: HtmlElement) -> list[str]:
    parts = block.iterchildren(*CELLS) if block.tag == "tr" else [block]
    return [line for part in parts for line in lines_of(part)]


def signed_on(rows: Sequence[list[str]]) -> date | None:
    text = " ".join(line for row in rows[:_ROWS_WITH_DATE] for line in row)
    found = _DATE.search(text)
    return read_date(found[0].replace("day of", "")) if found else None


def signers(rows: Sequence[list[str]], filer: str, text: str) -> dict[str, str]:
    """Each one's position. `text` may have the full name of someone who signs with initials."""
    counts = [len(_SIGNED.findall(" ".join(row))) for row in rows]
    starts = [index for index, count in enumerate(counts) if count]
    found = {}
    for start, end in pairwise([*starts, len(rows)]):
        lines = (line for row in rows[start:end] for line in row)
        block = list(takewhile(lambda line: len(line) < _LONGEST_LINE, lines))
        if counts[start] == 1 and (signer := _signer(block, filer)):  # Not two side by side.
            found[_in_full(signer[0], text)] = signer[1]
    return found


def _in_full(name: str, text: str) -> str:
    short = re.fullmatch(r"([A-Z])\. (?:[A-Z]\. )*(\w+)", name)
    pattern = short and rf"^{short[1]}[a-z]+ (?:[A-Z]\. )?{short[2]}\b"
    names = set(re.findall(pattern, text, re.MULTILINE)) if pattern else set()
    return names.pop() if len(names) == 1 else name


def _signer(block: list[str], filer: str) -> tuple[str, str] | None:
    """A name and its position."""
    first = next((index for index, line in enumerate(block) if _SIGNED.search(line)), None)
    if first is None:
        return None
    name = _NO_POSITION.sub("", _SIGNED.split(block[first])[1]).strip(" ,*")
    words: list[str] = []
    for line in block[first + 1 : first + _MOST_LINES]:
        line = _NO_POSITION.sub("", line).strip()
        if name and line.lower().startswith(name.lower()):  # typed below the signature
            name, line = min(name, line[: len(name)], key=str.isupper), line[len(name) :]
            line = line.lstrip(" ,.")
        if (line.isupper() and line.endswith(":")) or line.lower() == filer.lower():
            break
        if _POSITION.search(line) or (words and re.search(r"(?:,|\band|\bof)$", words[-1])):
            words.append(line)
    position = " ".join(
        re.sub(r"(?<=Board|ident) (?=Chief)", ", ", " ".join(dict.fromkeys(words))).split()
    )
    position = re.sub(r"\([^()]*\)?", "", position).strip(" ,")
    is_whole = len(name.split()) > 1 and not _POSITION.search(name)
    return (name.title() if name.isupper() else name, position) if position and is_whole else None
