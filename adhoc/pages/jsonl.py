"""One document a line: `text`, and optionally `id`, `url`, `title` and `date`."""

import json
from collections.abc import Iterator
from io import BufferedIOBase
from itertools import count, islice

from adhoc.model.page import Document, Skipped
from adhoc.pages.dates import is_ambiguous, read_date
from adhoc.pages.limits import MAX_CORPUS_BYTES, MEGABYTE, too_large
from adhoc.pages.parts import Part
from adhoc.pages.text import decode, one_line, storable


def read_jsonl(
    stream: BufferedIOBase, file_url: str, name: str, part: Part
) -> Iterator[Document | Skipped]:
    for number in islice(count(part.first_line), part.length):
        line = stream.readline(MAX_CORPUS_BYTES + 1)
        if not line:
            return
        place = f"{file_url}#line={number}"
        if len(line) > MAX_CORPUS_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(MEGABYTE)
            yield Skipped(place, too_large(MAX_CORPUS_BYTES))
        elif text := decode(line).strip():
            yield _document(text, place, f"{name}:{number}")


def _document(line: str, place: str, default_id: str) -> Document | Skipped:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return Skipped(place, "the line is not valid JSON (JSONL is one object a line, in UTF-8)")
    if not isinstance(record, dict):
        return Skipped(place, "the line is not a JSON object")
    if not isinstance(record.get("text"), str):
        return Skipped(place, 'the line has no "text" string')
    if is_ambiguous(written := _field(record, "date")):
        return Skipped(place, f"the date {written[:30]!a} is ambiguous: write it as YYYY-MM-DD")
    return Document(
        url=one_line(_field(record, "url")) or place,
        body=storable(record["text"]),
        title=one_line(_field(record, "title")),
        published=read_date(written),
        id=storable(_field(record, "id")) or default_id,
    )


def _field(record: dict[str, object], name: str) -> str:
    value = record.get(name)
    return str(value) if isinstance(value, str | int | float) else ""
