"""How adhoc introduces itself to the servers that it asks."""

import os
from functools import cache
from importlib.metadata import version
from urllib.parse import quote

PRODUCT = "adhoc"


def read_contact() -> str:
    """The operator's email address or URL, if any, fit for a comment in a header."""
    contact = " ".join(os.environ.get("ADHOC_CONTACT", "").split())
    return quote(contact, safe=" @:/.+-_~?=&,;%#<>'", errors="replace")


@cache
def _release() -> str:
    return f"{PRODUCT}/{version(PRODUCT)}"


def user_agent(contact: str = "") -> str:
    return f"{_release()} ({contact})" if contact else _release()
