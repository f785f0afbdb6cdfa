"""How pages may spell a company that a register or a list spells its own way."""

import re

from adhoc.names.keys import COMMON_WORDS
from adhoc.names.matching import readings
from adhoc.names.search_names import bare_name
from adhoc.names.short_names import GENERAL_WORDS

_APART = re.compile(r"(?<!\S)(?:[A-Za-z](?:\. ?| ))+[A-Za-z]\.?(?!\S)")
_TOGETHER = re.compile(r"(?<!\S)[A-Z]{2,3}(?!\S)")
_OPENING = re.compile(r"(?i)^(?:[a-z]{2}|[b-df-hj-np-tv-xz]{3})(?= \w)")
_SHORTEST = 3  # letters


def initials_forms(name: str) -> tuple[str, ...]:
    """The name, then with its initials written the other way: "C.H. Rook" and "CH Rook"."""
    other = _APART.sub(lambda found: re.sub("[. ]", "", found[0]), name)
    if other == name and " " in name:
        # In a name that is all in one case, capitals do not tell initials from a short word.
        initials = _OPENING if name.isupper() or name.islower() else _TOGETHER
        other = initials.sub(lambda found: ".".join(found[0]) + ".", name)
    return tuple(dict.fromkeys((name, other)))


def looser_spellings(company: str) -> list[str]:
    """What to search for when the name finds nothing, the closest first.

    Only words such as "Worldwide" are dropped. Without any other, it may be another company's name.
    """
    whole = bare_name(company)
    words = bare_name(readings(company)[-1]).split()
    spellings = [whole, " ".join(words)]
    while len(words) > 1 and words[-1].strip(".,").lower().replace("&", "and") in GENERAL_WORDS:
        words.pop()
        short = " ".join(words).rstrip(",")
        is_cut_off = words[-1].lower() in ("&", "and", "of")
        if len(short) >= _SHORTEST and short.lower() not in COMMON_WORDS and not is_cut_off:
            spellings.append(short)
    forms = {form.lower(): form for each in spellings for form in initials_forms(each)}
    return list(forms.values())[1:]
