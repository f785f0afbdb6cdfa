"""Where sentences end: sentencex, mended where real text shows it wrong."""

import re

from sentencex import segment

_MAY_END = re.compile(r"[.!?。！？].*?\w")
_GOES_ON = re.compile(r"[a-z,;:)]|\([A-Z][\w ]{1,20}:")


def sentence_ends(line: str) -> list[int]:
    """Offsets in one line; the last is its length."""
    ends = []
    if _MAY_END.search(line):
        end = 0
        for sentence in segment("en", line)[:-1]:
            end += len(sentence)
            if line[end - 1].isspace() and not _GOES_ON.match(line, end):
                ends.append(end)
    return [*ends, len(line)]
