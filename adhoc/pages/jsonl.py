"""One document a line: `text`, and optionally `id`, `url`, `title` and `date`."""

import json
from codecs import BOM_UTF8
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from io import BufferedIOBase

from adhoc.model.page import Document, Skipped, address_within
from adhoc.pages.dates import is_ambiguous, read_date
from adhoc.pages.limits import MAX_CORPUS_BYTES, MEGABYTE, too_large
from adhoc.pages.text import decode, one_line, storable

_AMBIGUOUS = ("lines with an ambiguous date, read as undated (write YYYY-MM-DD)",)


class Addresses:
    """Tells which lines repeat the `url` of an earlier line of their file."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def repeats(self, record: object) -> bool:
        url = one_line(_field(record, "url")) if isinstance(record, dict) else ""
        is_repeat = bool(url) and hash(url) in self._seen
        self._seen.add(hash(url))
        return is_repeat


def lines_in(stream: BufferedIOBase) -> Iterator[bytes | None]:
    """None for a line that is too long."""
    while line := stream.readline(MAX_CORPUS_BYTES + 1):
        is_too_long = len(line) > MAX_CORPUS_BYTES
        while is_too_long and line and not line.endswith(b"\n"):
            line = stream.readline(MEGABYTE)
        yield None if is_too_long else line


def loaded(line: bytes) -> object:
    """None if it is not JSON."""
    try:
        return json.loads(decode(line), strict=False)
    except (ValueError, RecursionError):
        return None


def read_jsonl(
    lines: Iterable[tuple[int, bytes | None]],
    file_url: str,
    name: str,
    repeats: Container[int] = (),
) -> Iterator[Document | Skipped]:
    """`repeats` has the numbers of the lines whose `url` stands before these lines too."""
    addresses = Addresses()
    for number, line in lines:
        place = address_within(file_url, f"line={number}")
        if line is None:
            yield Skipped(place, too_large(MAX_CORPUS_BYTES))
        elif line.removeprefix(BOM_UTF8).strip():
            item = _document(record := loaded(line), place, f"{name}:{number}")
            if (addresses.repeats(record) or number in repeats) and isinstance(item, Document):
                # An address stands for one page, so the later line needs its own.
                item = replace(item, url=address_within(item.url, f"line={number}"))
            yield item


def _document(record: object, place: str, default_id: str) -> Document | Skipped:
    if record is None:
        return Skipped(place, "the line is not valid JSON (JSONL is one object a line, in UTF-8)")
    if not isinstance(record, dict):
        return Skipped(place, "the line is not a JSON object")
    if not isinstance(record.get("text"), str):
        return Skipped(place, 'the line has no "text" string')
    written = _field(record, "date")
    return Document(
        url=one_line(_field(record, "url")) or place,
        body=storable(record["text"]),
        title=one_line(_field(record, "title")),
        published=read_date(written),
        id=storable(_field(record, "id")) or default_id,
        gaps=_AMBIGUOUS if is_ambiguous(written) else (),
    )


def _field(record: dict[str, object], name: str) -> str:
    value = record.get(name)
    return str(value) if isinstance(value, str | int | float) else ""
