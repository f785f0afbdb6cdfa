"""Text on its way to a terminal. None of it is ever read as markup or as an escape."""

import os
import shutil
import sys
import textwrap
from typing import TextIO

from adhoc.session.text import plain

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}


def width_of(stream: TextIO) -> int | None:
    """None for a file or pipe, unless COLUMNS says how wide to be."""
    if os.environ.get("COLUMNS", "").isdecimal():
        return max(shutil.get_terminal_size().columns, 20)
    return max(os.get_terminal_size(stream.fileno()).columns or 80, 20) if stream.isatty() else None


def has_escapes(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str | None, stream: TextIO) -> str:
    if style and has_escapes(stream) and not os.environ.get("NO_COLOR"):
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    return text


def say(text: str = "", style: str | None = None, *, wrap: bool = True) -> None:
    """For data: on stdout."""
    _write(sys.stdout, text, style, wrap)


def tell(text: str = "", style: str | None = None, *, wrap: bool = True) -> None:
    """For progress, summaries and errors: on stderr."""
    _write(sys.stderr, text, style, wrap)


def _write(stream: TextIO, text: str, style: str | None, wrap: bool) -> None:
    width = width_of(stream) if wrap else None
    for line in map(plain, text.split("\n")):
        if width and len(line) > width:
            indent = " " * (len(line) - len(line.lstrip()))
            # An address stays in one piece, so that it can be clicked or copied.
            line = textwrap.fill(
                line.lstrip(),
                width,
                initial_indent=indent,
                subsequent_indent=indent or "  ",
                break_long_words=False,
                break_on_hyphens=False,
            )
        stream.write(styled(line, style, stream) + "\n")
    stream.flush()
