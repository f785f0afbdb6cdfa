"""The part of a name that a page is sure to hold."""

import re

_LEGAL_FORM = re.compile(
    "ab|ag|asa|bv|co|company|corp|corporation|gmbh|inc|incorporated|kg|kgaa|limited|llc|llp|lp|ltd"
    "|nv|oy|oyj|plc|pte|pty|sa|sarl|sas|se|spa|srl"
)


def bare_name(name: str) -> str:
    """'The Acme Tool Co., Ltd.' as 'Acme Tool'."""
    words = name.replace(",", ", ").split()
    while len(words) > 1 and _LEGAL_FORM.fullmatch(re.sub(r"[.,]", "", words[-1]).lower()):
        words.pop()
        if len(words) > 1 and words[-1].lower() in ("&", "and"):
            words.pop()
    if len(words) > 1 and words[0].lower() == "the":
        del words[0]
    return " ".join(words).rstrip(",")
