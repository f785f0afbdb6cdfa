"""When two spellings are one name.

The rules are data, so that name_key and the stored entity_key macro are made from the same ones.
Each pattern must mean the same to Python's `re` (in ASCII mode) and to DuckDB's RE2.
"""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

from anyascii import anyascii

from adhoc.model.relation import ColumnType
from adhoc.names.legal_forms import LEGAL_FORMS as LEGAL_FORMS
from adhoc.names.legal_forms import PREFIX_FORMS, SUFFIX_FORMS, countries_of

Rule = tuple[str, str]
"""A pattern, and what replaces each of its matches."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SILENT = "'’‘`´ʼ®™℠©\u00ad\u200b\ufeff"
_GAPS = '\t\n\r\f ,;:!?"“”„«»()\\[\\]{}<>/\\\\|_*\u00a0\u2002\u2003\u2009\u202f\u3000'
_DASHES = "\\-‐‑‒–—"

LIST_TAIL = r"(?: ?\((?:the|class [a-z])\)|, ?(?:the|class [a-z])){1,2} ?$"
"""Lists of companies move the article to the end, and add the kind of share."""

PLAIN_LETTERS = {letter: anyascii(letter) for letter in "ßæœþðøđħıłŋŧ"}
"""The Latin letters that are not a plain letter with an accent."""
COMMON_WORDS = word_set(
    """advanced allied american atlantic bank capital central city commercial consolidated
    continental digital eastern energy federal financial first general global industrial
    international investment media national new northern pacific power premier royal southern
    standard technology union united universal us western"""
)
"""These name nobody, so "Capital Group" and "Capital Corp" are two companies."""

_HOLDING_WORDS = ("group", "holdings", "holding")
_SUFFIX = f" (?:{'|'.join((*SUFFIX_FORMS, *_HOLDING_WORDS))})"
_ENDING, _EACH_SUFFIX = re.compile(f"(?:{_SUFFIX})+$"), re.compile(f"{_SUFFIX}(?= |$)")
_PREFIX = f"^({'|'.join(PREFIX_FORMS)}) "
_COMMON_WORD = f"(?:{'|'.join(sorted(COMMON_WORDS))})"
_OFFICERS = {
    "ceo": "chief executive(?: officer)?",
    "cfo": "chief financial officer|finance chief",
    "coo": "chief operating officer|chief operations officer",
    "cto": "chief technology officer|chief technical officer",
    "vp": "vice president",
    "evp": "executive vp",
    "svp": "senior vp|sr vp",
    "chair": "chair(?:man|woman|person)?(?: of the board(?: of directors)?)?",
    "cofounder": "co founder",
    "spokesperson": "spokes(?:wo)?man",
}
_SAME_POST = "acting|board|co|current|group|interim|joint|new"
_NO_STOPS = (f"[.{_SILENT}]", "")
_PLAIN_WORDS = (("&", " and "), (f"[{_GAPS}{_DASHES}]+", " "))
_NO_ARTICLE = ("^ ?the |^ | $", "")

SPELLING_RULES: dict[ColumnType, tuple[Rule, ...]] = {
    ColumnType.COMPANY: (_NO_STOPS, (LIST_TAIL, ""), *_PLAIN_WORDS, _NO_ARTICLE),
    ColumnType.PERSON: (
        (f"[{_SILENT}]", ""),
        (f"[{_DASHES}]", "-"),
        (f"[.{_GAPS}]+", " "),
        ("^ ?(?:(?:mr|ms|dr|prof|professor|sir|dame) )+|^ | $", ""),
    ),
    ColumnType.PLACE: (_NO_STOPS, *_PLAIN_WORDS, _NO_ARTICLE),
    ColumnType.TEXT: (
        (f"[{_SILENT}]", ""),
        (r"\.([^0-9]|$)", r"\1"),  # 1.5 is not 15
        *_PLAIN_WORDS,
        ("^ ?(?:the|an?) |^ | $", ""),
    ),
}
"""Remove what no reader would call another spelling: case, accents, punctuation, an article."""

ENTITY_RULES: dict[ColumnType, tuple[Rule, ...]] = {
    ColumnType.COMPANY: (
        (f"^({_COMMON_WORD}) ", r"\1"),
        (_ENDING.pattern, ""),
        (_PREFIX, ""),
        (" ", ""),  # Wal-Mart, Exxon Mobil
    ),
    ColumnType.PERSON: (),
    ColumnType.PLACE: (
        (r"\b(?:usa?|united states of america)$", "united states"),
        (r"\buk$|^(?:great )?britain$", "united kingdom"),
        (r"\buae$", "united arab emirates"),
        ("^nyc$", "new york city"),
        (r"\bsaint\b", "st"),
    ),
    ColumnType.TEXT: (
        *((rf"\b(?:{long})\b", short) for short, long in _OFFICERS.items()),
        (f"^(?:(?:{_SAME_POST}) )+(c[efot]o|chair|president|general counsel)$", r"\1"),
    ),
}
"""Then make the spellings of one entity equal."""

ONE_WORD_PERSON = (
    "(?:(?:mrs|miss|lady|lord|president|senator|sen|judge|gov|governor|gen|rev) )?"
    "[^ \u3040-\u9fff\uac00-\ud7a3]*(?: (?:jr|sr|ii|iii))?"
)
"""Matches all of a key that can't tell a person from others. CJK names are whole without spaces."""

NAME_TYPES = tuple(SPELLING_RULES)


@cache
def _compiled(rules: tuple[Rule, ...]) -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern, re.ASCII), replacement) for pattern, replacement in rules]


def _apply(rules: tuple[Rule, ...], text: str) -> str:
    for pattern, replacement in _compiled(rules):
        text = pattern.sub(replacement, text)
    return text


def _fold(text: str) -> str:
    """DuckDB's lower(strip_accents(text)), which knows no final sigma, with PLAIN_LETTERS."""
    text = text.replace("\0", "")
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFD", text)
    bare = "".join(c for c in parts if not unicodedata.category(c).startswith("M"))
    letters = (c.lower() for c in unicodedata.normalize("NFC", bare))
    return "".join(PLAIN_LETTERS.get(letter, letter) for letter in letters)


@lru_cache(maxsize=1 << 16)
def spelling_key(kind: str, spelling: str) -> str:
    """Equal for one spelling however it is typed: "Merck KGaA", "MERCK KGAA", but not "Merck"."""
    return _apply(SPELLING_RULES[ColumnType(kind)], _fold(spelling))


@lru_cache(maxsize=1 << 16)
def name_key(kind: str, spelling: str) -> str:
    """Equal for the spellings of one company, person, place or text. It knows no aliases."""
    return _apply(ENTITY_RULES[ColumnType(kind)], spelling_key(kind, spelling))


class CompanyParts(NamedTuple):
    """A company's spelling key, taken apart."""

    prefix: str
    words: tuple[str, ...]
    suffixes: tuple[str, ...]

    @property
    def holding_words(self) -> tuple[str, ...]:
        return tuple(each for each in self.suffixes if each in _HOLDING_WORDS)

    @property
    def added_words(self) -> tuple[str, ...]:
        """All that its name key leaves out."""
        return (self.prefix, *self.suffixes) if self.prefix else self.suffixes

    @property
    def forms(self) -> tuple[str, ...]:
        return tuple(each for each in self.added_words if each not in _HOLDING_WORDS)

    @property
    def countries(self) -> frozenset[str]:
        return countries_of(self.forms)


@lru_cache(maxsize=1 << 16)
def company_parts(company: str) -> CompanyParts:
    text = spelling_key(ColumnType.COMPANY, company)
    tail = _ENDING.search(text)
    suffixes = _EACH_SUFFIX.findall(tail[0]) if tail else []
    words = text[: tail.start() if tail else None].split()
    prefix = words.pop(0) if len(words) > 1 and words[0] in PREFIX_FORMS else ""
    return CompanyParts(prefix, tuple(words), tuple(each.strip() for each in suffixes))


def has_legal_form(company: str) -> bool:
    kind = ColumnType.COMPANY
    return spelling_key(kind, company).replace(" ", "") != name_key(kind, company)


def differ_in_form(one: str, other: str) -> bool:
    """As "Tarn Inc." and "Tarn Corporation" do. "Tarn Corp." is only the latter abbreviated."""
    first, second = company_parts(one), company_parts(other)
    pairs = [sorted(pair, key=len) for pair in product(first.forms, second.forms)]
    shared = (re.search(".*".join(short), long) for short, long in pairs)
    return first.words == second.words and bool(pairs) and not any(shared)


def is_one_word_person(key: str) -> bool:
    return re.fullmatch(ONE_WORD_PERSON, key) is not None
