"""Which cells become links."""

import re

_LINK = re.compile(r"""(?i)https?://[^\s/?#<>"\\]+(?:[/?#][^\s<>"\\]*)?""")


def is_link(text: str) -> bool:
    """Only a web address becomes a link: other schemes can run code or open local files."""
    return bool(_LINK.fullmatch(text)) and text.isprintable()
