"""Text from pages, made safe to show."""

import re

CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f" + "\u202a-\u202e\u2066-\u2069]"
"""All but tab and newline, and the marks that reorder text. DuckDB reads this pattern too."""
ESCAPES = r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b\]|\x9d)[^\x07\x1b\x9c\x9d]*(?:\x07|\x1b\\|\x9c)"
UNSAFE = f"{ESCAPES}|{CONTROLS}"

_UNSAFE = re.compile(UNSAFE)


def plain(text: str) -> str:
    """Without terminal escapes and control characters. Tabs and newlines stay."""
    return _UNSAFE.sub("", text)
