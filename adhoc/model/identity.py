"""How adhoc introduces itself to the servers that it asks."""

import re
from functools import cache
from importlib.metadata import version
from urllib.parse import quote

PRODUCT = "adhoc"


def has_email(contact: str) -> bool:
    return re.search(r"(?:^|[\s<:])[^\s@/<]+@[^\s@/.]+\.\w", contact) is not None


@cache
def _release() -> str:
    return f"{PRODUCT}/{version(PRODUCT)}"


def user_agent(contact: str = "", form: str = "{} ({})") -> str:
    """The contact is the user's email address or URL. `form` joins it to our name."""
    fit = quote(" ".join(contact.split()), safe=" @:/.+-_~?=&,;%#<>'", errors="replace")
    return form.format(_release(), fit) if fit else _release()
