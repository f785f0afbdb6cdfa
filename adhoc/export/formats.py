"""The formats that can go to a stream."""

import csv
import json
from typing import TextIO

from adhoc.export.text import plain
from adhoc.model.errors import UsageError
from adhoc.session.result import Result

FORMATS = ("csv", "json", "jsonl", "markdown")


def render(result: Result, format: str, stream: TextIO) -> None:
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}: use {', '.join(FORMATS)}")
    if result.relation is None:
        return
    texts = [[plain(text or "") for text in row] for row in result.texts()]
    objects = [dict(zip(result.columns, row, strict=True)) for row in result.fetchall()]
    if format == "csv":
        csv.writer(stream, lineterminator="\n").writerows([result.columns, *texts])
    elif format == "markdown":
        for row in (result.columns, ["---"] * len(result.columns), *texts):
            stream.write(f"| {' | '.join(row)} |\n")
    else:
        for item in [objects] if format == "json" else objects:
            stream.write(json.dumps(item, default=str) + "\n")
