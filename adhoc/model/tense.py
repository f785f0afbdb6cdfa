"""Whether a sentence speaks of the time at which its page was written."""

import re
from collections.abc import Sequence

_SPEECH = re.compile(r'["“][^"“”]{30,}["”]|^[^"“”]*,["”]')  # not a nickname
_VERB = re.compile(
    r"\b(?:is|are|remains?|serves?|works|leads|heads|runs|chairs|sits|holds|continues|oversees"
    r"|manages|currently|now|(?:has|have) (?:been|served|led|worked|run|headed|held|remained))\b"
)
_SINCE = re.compile(r"\bsince (?:\w+,? ){0,2}\d{4}\b", re.IGNORECASE)
_STORY = re.compile(
    r"\b(?:said|told|announced|stated|reported|commented|as of|yesterday"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"\b(?!(?:of|and|the|at|for|our|an?)\b)[a-z]+\b|\b\d{4}\b")
_PAST = re.compile(r"[a-z]+ed|was|were|had|left|\d+")
_NEAR = 7  # words from a verb to what it tells of
_MOST_IN_A_LABEL = 1  # other words, as in "Key people: Ida Brandt (CEO)"


def without_speech(sentence: str) -> str:
    """The writer's own words: what someone is quoted as saying has its own time."""
    return _SPEECH.sub(" ", sentence)


def is_present(sentence: str, about: Sequence[str]) -> bool:
    """True of "Ida Brandt is CEO" and of a list's "Ida Brandt, CEO", not of "said CEO Ida Brandt".

    `about` holds the names and other words that it is asked for.
    """
    text = without_speech(sentence)
    if _STORY.search(text):
        return False
    for words in sorted(about, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", "\0", text)
    following = (text[verb.end() :].split()[:_NEAR] for verb in _VERB.finditer(text))
    if any("\0" in word for words in following for word in words):
        return True
    others = _PLAIN_WORD.findall(_SINCE.sub(" ", text))
    return len(others) <= _MOST_IN_A_LABEL and not any(map(_PAST.fullmatch, others))
