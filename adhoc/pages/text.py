"""Bytes to text that is safe to store."""

import re
from collections.abc import Iterator

from resiliparse.parse.encoding import bytes_to_str, detect_encoding, map_encoding_to_html5

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_BREAKS = "\r\v\f\x85\u2028\u2029"
_INVISIBLE = re.compile("[\xad\u200b]")


def decode(body: str | bytes, media_type: str = "", *, html: bool = False) -> str:
    """Valid UTF-8 is taken as that, since pages mislabel it and little else passes for it."""
    if isinstance(body, str):
        return body

    def otherwise() -> Iterator[str]:
        stated = _CHARSET.search(media_type)
        known = stated and map_encoding_to_html5(stated[1], fallback_utf8=False)
        yield known or detect_encoding(body, from_html_meta=html) or "utf-8"

    return bytes_to_str(body, "utf-8", errors="replace", fallback_encodings=otherwise())


def storable(text: str) -> str:
    """Without control characters and lone surrogates, and with every offset unchanged."""
    if not _UNSAFE.search(text):
        return text
    return _UNSAFE.sub(_stand_in, text.replace("\r\n", " \n"))


def _stand_in(match: re.Match[str]) -> str:
    if match[0] in _LINE_BREAKS:
        return "\n"
    return "\ufffd" if "\ud800" <= match[0] <= "\udfff" else " "


def one_line(text: str) -> str:
    return " ".join(storable(text).split())


def tidy_lines(text: str) -> str:
    """Single spaces, no blank lines, and no invisible marks within words."""
    return "\n".join([tidy for line in text.split("\n") if line and (tidy := _tidy(line))])


def _tidy(line: str) -> str:
    if line.isprintable() and "  " not in line:  # as most are
        return line.strip()
    lines = storable(_INVISIBLE.sub("", line)).split("\n")
    return "\n".join([" ".join(words) for each in lines if (words := each.split())])
