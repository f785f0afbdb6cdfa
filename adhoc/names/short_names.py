"""How the names of companies and people are shortened."""

import re
from functools import lru_cache

from anyascii import anyascii

from adhoc.model.relation import ColumnType
from adhoc.names.keys import COMMON_WORDS, company_parts, name_key, word_set

DESCRIPTORS = word_set(
    """group holdings holding technologies systems networks industries enterprises international
    pharmaceuticals therapeutics biosciences laboratories solutions brands companies partners
    resources communications software"""
)
"""A company's short name leaves these out, and they seldom mark one of its divisions."""
GENERAL_WORDS = DESCRIPTORS | word_set(
    """ai airlines airways and associates bancorp bancshares biopharma biopharmaceuticals bioscience
    biotechnology biotherapeutics com computer design global io labs lines air manufacturing
    motor motors pharma pharmaceutical platforms sciences scientific sons stores system technology
    worldwide"""
)
TRADES = word_set(
    """aerospace automotive aviation bank beauty biotech brewing broadcasting capital chemical
    chemicals commerce construction data defense devices diagnostics digital electric electronics
    energy engineering entertainment financial food foods games gas gold health healthcare hotels
    instruments insurance interactive life logistics marine market markets materials media medical
    metals minerals mining mobile music oil packaging petroleum pictures power products properties
    realty research retail robotics security semiconductor semiconductors services shipping steel
    studios telecom tools ventures wireless"""
)
"""A short name leaves these out too, but they as often tell a division from its parent."""
_DIVISIONS = word_set(
    """bank books capital digital energy entertainment films financial health healthcare insurance
    investments life media mobile music parks pictures power properties realty records research
    securities services sports studios ventures wireless"""
)
"""Lines of business that a group often names a part after."""
GENERATIONS = frozenset(("jr", "sr", "ii", "iii", "iv"))

_LAST_WORD = re.compile(rf"(?<=..)(?:{'|'.join(sorted(GENERAL_WORDS | TRADES))})$")
_LONGEST_WORD = max(map(len, GENERAL_WORDS | TRADES))
_PLURAL = re.compile("[a-z]{3,}[^aiosu]s")
_DOMAIN = re.compile(r"\.(com|ai|io)\b", re.IGNORECASE)
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü"}
_MAYBE_UMLAUT = re.compile(r"(?i:(?<=[b-df-hj-np-tv-z])(?<!q))([aou])e(?=[b-df-hj-np-tv-z]\w)")
_COMMON_LENGTH = 4
_LAST_ALPHABET = "\u052f"


@lru_cache(maxsize=1 << 16)
def words(company: str) -> tuple[str, ...]:
    """In lower case, without its article and legal form."""
    return company_parts(_DOMAIN.sub(r" \1", company)).words


@lru_cache(maxsize=1 << 14)
def remainder(short: str, long: str) -> tuple[str, ...] | None:
    """The words that one company's name adds to another. None unless it starts with it."""
    wanted, start = "".join(words(short)), ""
    for count, word in enumerate(words(long), 1):
        start += word
        if start == wanted:
            return words(long)[count:]
    return None


def adds_little(short: str, long: str) -> bool:
    """Whether the long name only adds words such as "Technologies" or "& Associates"."""
    rest = remainder(short, long)
    return bool(rest) and GENERAL_WORDS.issuperset(rest or ())


def adds_trade(short: str, long: str) -> bool:
    """Whether it adds such words, or words for a line of business such as "Energy"."""
    rest = remainder(short, long)
    return bool(rest) and all(word in GENERAL_WORDS or word in TRADES for word in rest or ())


def adds_division(short: str, long: str) -> bool:
    return not _DIVISIONS.isdisjoint(remainder(short, long) or ())


def is_generic(company: str) -> bool:
    """Whether many companies have had this name, as they have had "First National Bank"."""
    return (COMMON_WORDS | GENERAL_WORDS | TRADES).issuperset(words(company))


def is_distinctive(company: str) -> bool:
    """A name of four letters or fewer belongs to many."""
    return len("".join(words(company))) > _COMMON_LENGTH


def without_wares(company: str) -> str | None:
    """What is left of a name that ends in a plural, as Tarn Pumps (International) does."""
    *start, last = words(company) or ("",)
    if last in GENERAL_WORDS and len(start) > 1 and _PLURAL.fullmatch(start[-1]):
        *start, last = start
    return " ".join(start) if start and _PLURAL.fullmatch(last) else None


def initials(company: str) -> str:
    return "".join(w[0] for w in words(company) if w not in ("and", "of", "for", "the")).upper()


def is_acronym(letters: str, company: str) -> bool:
    """As "HM" and "HMC" are for Harbor Motors Company, and "H&R" is for Hale & Rook."""
    short, own = letters.replace("&", ""), initials(company)
    with_form = own + "".join(each[0] for each in company_parts(company).suffixes).upper()
    return len(short) > 1 and short.startswith(own) and with_form.startswith(short)


def is_short_for_person(short: str, long: str) -> bool:
    """As "Tim Brandt" and "T. W. Brandt" are for "Timothy W. Brandt"."""
    few, many = (name_key(ColumnType.PERSON, name).split() for name in (short, long))
    if few == many or not 2 <= len(few) <= len(many):
        return False
    kept = 2 if GENERATIONS.intersection((few[-1], many[-1])) else 1
    given, full = few[:-kept], many[:-kept]
    if not given or few[-kept:] != many[-kept:]:
        return False
    return all(_abbreviates(a, b) for a, b in zip(given, full, strict=False))


def _abbreviates(short: str, long: str) -> bool:
    """Dan may be Daniel, but Daniel is not Daniela."""
    return short == long or (
        long.startswith(short) and (len(short) == 1 or len(long) > len(short) + 2)
    )


def ascii_forms(name: str) -> set[str]:
    """The spellings without accents that have another key: "ue" for "ü", Latin for Cyrillic."""
    if name.isascii() or any(c > _LAST_ALPHABET and c.isalpha() for c in name):
        return set()
    return {anyascii(name), anyascii(name.translate(_DIGRAPHS))}


def umlaut_forms(name: str) -> tuple[str, ...]:
    """The other way to write a name that has "ü", or an "ue" that may stand for it."""
    other = name.translate(_DIGRAPHS)
    if other == name:
        other = _MAYBE_UMLAUT.sub(lambda found: _UMLAUTS[found[1]], name)
    return (other,) if other != name else ()


@lru_cache(maxsize=1 << 16)
def stem(kind: ColumnType, name: str) -> str:
    """Equal for all the names that their spelling alone could make one, or make rivals.

    It only groups names, so it may be equal for many others too.
    """
    key = name_key(kind, name)
    if kind is ColumnType.PERSON:
        parts = [word for word in key.split() if word not in GENERATIONS] or [""]
        key = f"{parts[0][:1]} {parts[-1]}"
    elif kind is ColumnType.COMPANY:
        while found := _LAST_WORD.search(key, max(0, len(key) - _LONGEST_WORD)):
            key = key[: found.start()]
    return re.sub("(?<=[aou])e+|(?<=a)a+", "", anyascii(key))
