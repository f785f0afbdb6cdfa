"""Text from pages, made safe to show."""

import re

from adhoc.session.text import plain

__all__ = ["is_link", "plain"]

_LINK = re.compile(r"""(?i)https?://[^\s/?#<>"\\]+(?:[/?#][^\s<>"\\]*)?""")


def is_link(text: str) -> bool:
    """Only a web address becomes a link: other schemes can run code or open local files."""
    return bool(_LINK.fullmatch(text)) and text.isprintable()
