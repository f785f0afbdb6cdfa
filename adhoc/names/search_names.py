"""The part of a name that a page is sure to hold."""

import re

from adhoc.names.keys import LEGAL_FORMS, LIST_TAIL


def bare_name(name: str) -> str:
    """'The Acme Tool Co., Ltd.' or 'Acme Tool Company (The)' as 'Acme Tool'."""
    name = " ".join(name.split())
    words = (re.sub(LIST_TAIL, "", name, flags=re.I) or name).replace(",", ", ").split()
    while len(words) > 1 and re.sub(r"[.,]", "", words[-1]).lower() in LEGAL_FORMS:
        words.pop()
        if len(words) > 1 and words[-1].lower() in ("&", "and"):
            words.pop()
    if len(words) > 1 and words[0].lower() == "the":
        del words[0]
    return " ".join(words).rstrip(",")
