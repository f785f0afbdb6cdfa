"""The formats that can go to a stream."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from adhoc.model.errors import UsageError
from adhoc.session.links import is_link
from adhoc.session.readable import Content
from adhoc.session.result import Result
from adhoc.session.text import CONTROLS, inert_columns, plain_line
from adhoc.sql.tokens import quote_name

_BLOCK = 1 << 16
_PRINTABLE_ASCII = b"\t\n" + bytes(range(0x20, 0x7F))
_NOT_A_NUMBER = re.compile(r'("(?:[^"\\]++|\\.)*+")|NaN|-?Infinity')
# The last three would be made links of: a scheme, www., and an e-mail address.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=[wW]{3})\.|@")


def save_csv(result: Result, path: Path) -> None:
    """Control characters are rare, and far quicker to look for in the file than in each cell."""
    with result.rows() as rows:
        for controls in (False, True):
            cells = rows.project(inert_columns(rows, controls=controls))
            cells.write_csv(str(path), header=True, compression="none", use_tmp_file=False)
            if controls or not _has_controls(path):
                return


def _has_controls(path: Path) -> bool:
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_BLOCK), b"")
        rest = b"".join(block.translate(None, _PRINTABLE_ASCII) for block in blocks)
    return re.search(CONTROLS, rest.decode()) is not None


def _csv(result: Result, stream: TextIO) -> None:
    with TemporaryDirectory() as folder:
        save_csv(result, path := Path(folder, "rows.csv"))
        with path.open(encoding="utf-8", newline="") as file:
            shutil.copyfileobj(file, stream)


def _objects(result: Result) -> Iterator[str]:
    with result.rows() as rows:
        members = (f"{quote_name(name)}: #{i}" for i, name in enumerate(rows.columns, 1))
        texts = rows.project(f"to_json({{{', '.join(members)}}})::VARCHAR").fetchall()
    for (text,) in texts:
        if "NaN" in text or "Infinity" in text:  # JSON has no such numbers
            text = _NOT_A_NUMBER.sub(lambda match: match[1] or "null", text)
        if not text.isprintable():
            text = re.sub(CONTROLS, lambda match: f"\\u{ord(match[0]):04x}", text)
        yield text


def _json(result: Result, stream: TextIO) -> None:
    before = "["
    for text in _objects(result):
        stream.write(f"{before}\n  {text}")
        before = ","
    stream.write("[]\n" if before == "[" else "\n]\n")


def _jsonl(result: Result, stream: TextIO) -> None:
    for text in _objects(result):
        stream.write(f"{text}\n")


def _markdown(result: Result, stream: TextIO) -> None:
    def write(cells: Iterator[str]) -> None:
        stream.write(f"| {' | '.join(cells)} |\n")

    write(map(markdown_text, result.columns))
    write("---" if content is Content.OTHER else "--:" for content in result.contents)
    for row in result.readable():
        write(map(markdown_text, row))


def markdown_text(text: str | None) -> str:
    text = plain_line(text or "")
    if is_link(text):
        return f"<{text.replace('|', '%7C')}>"
    return _MARKUP.sub(r"\\\g<0>", text)


_WRITERS = {"csv": _csv, "json": _json, "jsonl": _jsonl, "markdown": _markdown}
FORMATS = tuple(_WRITERS)


def render(result: Result, format: str, stream: TextIO) -> None:
    """Writes nothing for a statement that gives no rows."""
    if format not in _WRITERS:
        raise UsageError(f"unknown format {format!r}: use {', '.join(FORMATS)}")
    if result.relation is not None:
        _WRITERS[format](result, stream)
