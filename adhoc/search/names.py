"""The part of a name that a page is sure to hold."""

import re

from adhoc.model.names import LEGAL_FORMS

# Lists of companies move the article to the end, and add the kind of share.
_LIST_TAIL = re.compile(r"(?i)(?: ?\((?:the|class [a-z])\)|, ?(?:the|class [a-z])){1,2}$")


def bare_name(name: str) -> str:
    """'The Acme Tool Co., Ltd.' or 'Acme Tool Company (The)' as 'Acme Tool'."""
    name = " ".join(name.split())
    words = (_LIST_TAIL.sub("", name) or name).replace(",", ", ").split()
    while len(words) > 1 and re.sub(r"[.,]", "", words[-1]).lower() in LEGAL_FORMS:
        words.pop()
        if len(words) > 1 and words[-1].lower() in ("&", "and"):
            words.pop()
    if len(words) > 1 and words[0].lower() == "the":
        del words[0]
    return " ".join(words).rstrip(",")
