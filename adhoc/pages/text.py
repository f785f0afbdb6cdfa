"""Bytes to text that is safe to store."""

import re

from resiliparse.parse.encoding import bytes_to_str, detect_encoding, map_encoding_to_html5

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_BREAKS = "\r\v\f\x85\u2028\u2029"
_SPACES = re.compile("[\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\xad\u200b\u2060]")
_FOOTNOTE_MARK = re.compile(
    r"\[(?<=\S\[)\^?\d{1,3}\]"
    r"|[⁽⁰¹²³⁴-⁹](?<=\S.)(?<!\bm.)(?<![ck]m.|ft.)(?<![×x]10.)(?<![×x] 10.)[⁰¹²³⁴-⁹⁾]*"  # not km²
)


def decode(body: str | bytes, media_type: str = "", *, html: bool = False) -> str:
    """Valid UTF-8 is taken as that, since pages mislabel it and little else passes for it."""
    if isinstance(body, str):
        return body
    stated = [map_encoding_to_html5(name, False) for name in _CHARSET.findall(media_type)]
    # A generator, so that detection costs nothing where the body is UTF-8.
    others = (name or detect_encoding(body, from_html_meta=html) for name in stated or [None])
    return bytes_to_str(body, "utf-8", errors="replace", fallback_encodings=filter(None, others))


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


def without_marks(text: str) -> str:
    """With plain spaces, and without footnote marks or invisible marks within words."""
    if text.isascii() and "[" not in text:
        return text
    return _FOOTNOTE_MARK.sub("", _SPACES.sub(" ", _INVISIBLE.sub("", text)))


def tidy_lines(text: str) -> str:
    """Without marks or blank lines, and with single spaces."""
    text = without_marks(text)
    return "\n".join([tidy for line in text.split("\n") if line and (tidy := _tidy(line))])


def _tidy(line: str) -> str:
    if line.isprintable() and "  " not in line:  # as most are
        return line.strip()
    lines = storable(line).split("\n")
    return "\n".join([" ".join(words) for each in lines if (words := each.split())])
