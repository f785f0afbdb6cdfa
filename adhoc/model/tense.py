"""Whether a sentence speaks of the time at which its page was written."""

import re
from collections.abc import Sequence

_SPEECH = re.compile(r'(?<!\S)["“][^"“”]{30,}(?:["”]|$)|^[^"“”]*,["”]')  # not a nickname
_VERB = re.compile(
    r"\b(?:(?:is|are)(?! to | (?!employed|led|headed|chaired|managed)[\w-]+ed\b)"
    r"|remains?|serves?|works|leads|heads|runs|chairs|sits|holds"
    r"|continues|oversees|manages|brings|drives|directs|currently|now"
    r"|(?:has|have) (?:been|served|led|worked|run|headed|held|remained|over|more than|\d+))\b"
)
_SINCE = re.compile(r"\bsince (?:\w+,? ){0,2}\d{4}\b", re.IGNORECASE)
_NEWS = re.compile(
    r"\b(?:said|says|adds|told|announced|stated|reported|commented|[Yy]esterday"
    r"|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b"
)
_PLAIN_WORD = re.compile(r"\b(?!(?:of|and|the|at|for|our|an?)\b)[a-z]+\b|\b\d{4}\b")
_PAST = re.compile(r"[a-z]+ed|was|were|had|left|said|as|\d+")
_LEAVES = re.compile(r"\0[^A-Z;]{0,60}\b(?:step\w* down|retire|retiring|resign|leave|leaving)\b")
_FORMER = re.compile(r"\b(?:[Ff]ormer(?:ly)?|ex-)(?:(?!\b(?:now|current|and|as)\b)[^;\0]){0,45}\0")
_NEAR = 7  # words from a verb to what it tells of
_MOST_IN_A_LABEL = 1  # other words, as in "Key people: Ida Brandt (CEO)"


def without_speech(sentence: str) -> str:
    """The writer's own words: what someone is quoted as saying has its own time."""
    return _SPEECH.sub(" ", sentence)


def is_news(sentence: str) -> bool:
    """Whether it reports a day's event, and so soon gets old."""
    return bool(_NEWS.search(without_speech(sentence)))


def is_present(sentence: str, about: Sequence[str]) -> bool:
    """True of "Ida Brandt is CEO" and of a list's "Ida Brandt, CEO", not of "said CEO Ida Brandt".

    `about` holds the names and other words that it is asked for.
    """
    text = without_speech(sentence)
    if "as of" in text.lower():
        return False
    text = _masked(text, about)
    for verb in _VERB.finditer(text):
        near = [*text[: verb.start()].split()[-1:], *text[verb.end() :].split()[:_NEAR]]
        if any("\0" in word for word in near):
            return True
    others = _PLAIN_WORD.findall(_SINCE.sub(" ", text))
    return len(others) <= _MOST_IN_A_LABEL and not any(map(_PAST.fullmatch, others))


def foretells_leaving(sentence: str, name: str, about: Sequence[str]) -> bool:
    """True of Ida Brandt, and not of Tom Orr, in "Tom Orr follows Ida Brandt, who will retire"."""
    text = _masked(_masked(sentence, [name]), about, "")
    return bool(_LEAVES.search(text))


def is_called_former(sentence: str, name: str, post: str) -> bool:
    """As the CFO is in "Ida Brandt, CEO of Tarn and former Group CFO of Vantor"."""
    return bool(_FORMER.search(_masked(_masked(sentence, [name], ";"), [post])))


def _masked(text: str, names: Sequence[str], mask: str = "\0") -> str:
    for words in sorted(names, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", mask, text)
    return text
