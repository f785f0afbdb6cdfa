"""The thesis's 19 tags (its figure 3.1), and the tag of a single word."""

import re
from enum import IntEnum, auto


class Tag(IntEnum):
    START = 0
    END = auto()
    # Shallow text
    LOWER = auto()
    UPPER = auto()
    NUMBER = auto()
    DATE = auto()
    PUNCTUATION = auto()
    # Syntactic
    ARTICLE = auto()
    DETERMINER = auto()
    COMMA = auto()
    DASH = auto()
    SEMICOLON = auto()
    CONJUNCTION = auto()
    PREPOSITION = auto()
    POSSESSIVE = auto()
    COLON = auto()
    PERSON_PRONOUN = auto()
    OBJECT_PRONOUN = auto()
    PRONOUN = auto()
    # Semantic
    KEYWORD = auto()
    ENTITY = auto()


_DATE = r"\d{1,2}[/.]\d{1,2}[/.]\d{2,4}\b|\d{4}-\d\d-\d\d\b"
WORD = re.compile(rf"{_DATE}|\d+(?:[.,]\d+)*\w*|(?:[A-Z]\.){{2,}}|['’]s\b|\w+|\S")
_is_date = re.compile(_DATE).fullmatch

_CLOSED_CLASSES = {
    Tag.ARTICLE: "a an the",
    Tag.DETERMINER: "all another any both each either enough every few fewer less least many more"
    " most much neither no other several some such these this those",
    Tag.COMMA: ",",
    Tag.DASH: "- ‐ ‑ – —",
    Tag.SEMICOLON: ";",
    Tag.CONJUNCTION: "and or nor but &",
    Tag.PREPOSITION: "about above across after against along alongside amid among around as at"
    " before behind below beneath beside between beyond by despite down during except for from in"
    " inside into near of off on onto out outside over per since than through throughout till to"
    " toward towards under unlike until up upon versus via with within without",
    Tag.POSSESSIVE: "'s ’s",
    Tag.COLON: ":",
    Tag.PERSON_PRONOUN: "i you he she we they",
    Tag.OBJECT_PRONOUN: "it which that who whom what me him us them",
    Tag.PRONOUN: "my mine your yours his her hers its our ours their theirs whose myself yourself"
    " himself herself itself ourselves themselves",
}
CLOSED_WORDS = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}
COMPOUND_PREPOSITIONS = (
    "according to", "ahead of", "because of", "due to", "in front of", "in spite of",
    "instead of", "next to", "on behalf of", "out of", "prior to",
)  # fmt: skip


def tag_of(word: str) -> Tag:
    """A closed class outranks the word's shape, but not in an acronym such as "US" or "IT"."""
    closed = CLOSED_WORDS.get(word.lower())
    if closed is not None and not (len(word) > 1 and word.isupper()):
        return closed
    first = word[0]
    if first.isalpha():
        return Tag.UPPER if first.isupper() else Tag.LOWER
    if first.isdigit():
        return Tag.DATE if _is_date(word) else Tag.NUMBER
    return Tag.PUNCTUATION
