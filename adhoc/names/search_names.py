"""The part of a name that a page is sure to hold."""

import re

from adhoc.names.keys import LIST_TAIL, company_parts

_TAG = re.compile(r"(?<=\S) ?[(\[]([^()\[\]]{1,60})[)\]]$")
_REGISTER_TAIL = re.compile(r" ?[/\\][A-Z]{2,3}[/\\]$| [/\\] ?[A-Z]{2,3}$")
_LIST_TAIL = re.compile(LIST_TAIL, re.IGNORECASE)
_LONGEST_ENDING = 10  # words of legal forms


def untagged(name: str) -> tuple[str, str]:
    """'Tarn Tools (UK)' as the name and its tag. The SEC's 'TARN CORP /DE/' has no tag."""
    name = " ".join(name.split())
    name = _REGISTER_TAIL.sub("", _LIST_TAIL.sub("", name)) or name
    tag = _TAG.search(name)
    return (name[: tag.start()], tag[1]) if tag else (name, "")


def bare_name(name: str) -> str:
    """'The Acme Tool Co., Ltd.', 'Acme Tool Company (The)' or 'Acme Tool (US)' as 'Acme Tool'."""
    words = untagged(name)[0].replace(",", ", ").split()
    if len(words) > 1 and words[0].lower() == "the":
        del words[0]
    parts = company_parts(" ".join(words))
    if parts.prefix:
        del words[0]
    # "Group" and "Holdings" stay: they are how pages tell the company from a common word.
    wanted = (*parts.words, *parts.holding_words)
    for count in range(max(1, len(words) - _LONGEST_ENDING), len(words)):
        if (start := company_parts(" ".join(words[:count]))).words + start.holding_words == wanted:
            return " ".join(words[:count]).rstrip(",")
    return " ".join(words).rstrip(",")
