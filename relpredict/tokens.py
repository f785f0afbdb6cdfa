"""Passages as arrays of tags and hashed words. One tokenising serves any number of relations."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple, Protocol
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from relpredict.tags import WORD, Tag, tag_of

Ids = NDArray[np.uint32]
Positions = NDArray[np.intp]

MOST_CACHED = 200_000
LONGEST_CACHED = 40
_pack = struct.Struct("=III").pack
_BREAK = " "  # never a result of str.split, so no text can pass for one
_START, _END = _pack(Tag.START, Tag.START, Tag.START), _pack(Tag.END, Tag.END, Tag.END)
_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_ZEROS = str.maketrans("123456789", "000000000")


class PassageLike(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def before(self) -> str: ...
    @property
    def sentence(self) -> str: ...
    @property
    def start(self) -> int: ...


class Passage(NamedTuple):
    """A sentence with its page's title, the sentence before it, and its offset in the page."""

    title: str
    before: str
    sentence: str
    start: int = 0


def as_passages(page: Sequence[str | PassageLike]) -> list[PassageLike]:
    """Gives each plain sentence of a page the context that its place implies."""
    passages: list[PassageLike] = []
    before, start = "", 0
    for item in page:
        passages.append(Passage("", before, item, start) if isinstance(item, str) else item)
        before = passages[-1].sentence
        start += len(before) + 1
    return passages


def light_stem(word: str) -> str:
    """Drops an inflection from a lower-case word. nltk's stemmer takes a second to import."""
    if len(word) > 5 and word.endswith("ing"):
        return word[:-3]
    if len(word) > 4 and word.endswith(("ed", "es")):
        return word[:-2]
    if len(word) > 3 and word[-1] in "es":
        return word[:-1]
    return word


def _encode(word: str) -> bytes:
    tag, lower = tag_of(word), word.lower()
    stem = crc32(light_stem(lower).encode(errors="replace"))
    if lower[0].isdigit():  # a number says more by its shape than by its value
        lower = "<year>" if _YEAR.fullmatch(lower) else lower.translate(_ZEROS)
    return _pack(tag, crc32(lower.encode(errors="replace")), stem)


class _Codes(dict[str, bytes]):
    """The packed tokens of each run of non-blank characters, so that most cost one look-up."""

    def __missing__(self, chunk: str) -> bytes:
        if chunk == _BREAK:
            codes = _END + _START
        elif chunk.isalpha() or (words := WORD.findall(chunk)) == [chunk]:
            codes = _encode(chunk)
        else:
            codes = b"".join(map(self.__getitem__, words))
        if len(self) >= MOST_CACHED:
            self.clear()
        if len(chunk) <= LONGEST_CACHED:
            self[chunk] = codes
        return codes


_codes = _Codes()


@dataclass(frozen=True, slots=True)
class Stream:
    """Texts end to end, each between a START and an END token."""

    tags: Ids
    words: Ids
    stems: Ids
    bounds: Positions
    """Where each text starts, and then where the last ends."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Stream":
        chunks: list[str] = []
        for text in texts:
            chunks += text.removesuffix(".").split()
            chunks.append(_BREAK)
        packed = _START + b"".join(map(_codes.__getitem__, chunks))
        tags, words, stems = np.frombuffer(packed, np.uint32).reshape(-1, 3).T.copy()
        return cls(tags[:-1], words[:-1], stems[:-1], (tags == Tag.START.value).nonzero()[0])

    def keys(self, exact: bool) -> Ids:
        return self.words * np.uint32(31) + self.stems if exact else self.stems

    def texts_with(self, positions: Positions) -> NDArray[np.bool_]:
        found = np.zeros(len(self.bounds) - 1, np.bool_)
        found[self.bounds.searchsorted(positions, "right") - 1] = True
        return found


@dataclass(frozen=True, slots=True)
class Tokens:
    """Text number i of the stream is passage i's sentence; other context follows the sentences."""

    stream: Stream
    before: Positions
    title: Positions
    start: Positions

    def __len__(self) -> int:
        return len(self.start)

    def having(self, phrases: "Phrases", context: bool = False) -> NDArray[np.bool_]:
        """Whether each sentence holds one of the phrases, or with `context` each passage."""
        texts = self.stream.texts_with(phrases.find(self.stream)[0])
        own = texts[: len(self)]
        return own | texts[self.before] | texts[self.title] if context else own


def tokenize(passages: Sequence[PassageLike]) -> Tokens:
    texts = [p.sentence for p in passages]
    numbers = {text: number for number, text in enumerate(texts)}
    context = [p.before for p in passages] + [p.title for p in passages]
    for text in context:
        if text not in numbers:
            numbers[text] = len(texts)
            texts.append(text)
    before, title = np.array([numbers[text] for text in context], np.intp).reshape(2, -1)
    return Tokens(Stream.of(texts), before, title, np.array([p.start for p in passages], np.intp))


class Phrases:
    """Finds phrases in a stream, whatever their case and, unless `exact`, their inflection."""

    _SLOTS = 0xFFFF

    def __init__(self, phrases: tuple[str, ...], exact: bool) -> None:
        stream = Stream.of(phrases)
        keys, bounds = stream.keys(exact).tolist(), stream.bounds.tolist()
        spans = pairwise(bounds)
        self._phrases = {tuple(keys[a + 1 : b - 1]) for a, b in spans} - {()}
        self._lengths = sorted({len(phrase) for phrase in self._phrases}, reverse=True)
        self._exact = exact
        self._may_open = np.zeros(self._SLOTS + 1, np.bool_)
        self._may_open[[phrase[0] & self._SLOTS for phrase in self._phrases]] = True

    def find(self, stream: Stream) -> tuple[Positions, Positions]:
        """The first tokens of the leftmost longest matches, and their other tokens."""
        firsts: list[int] = []
        others: list[int] = []
        if self._phrases:
            keys, end = stream.keys(self._exact), 0
            for at in self._may_open.take(keys & self._SLOTS).nonzero()[0].tolist():
                ahead = tuple(keys[at : at + self._lengths[0]].tolist())
                for length in self._lengths:
                    if at >= end and ahead[:length] in self._phrases:
                        end = at + min(length, len(ahead))
                        firsts.append(at)
                        others += range(at + 1, end)
        return np.array(firsts, np.intp), np.array(others, np.intp)


keyword_finder = lru_cache(maxsize=128)(partial(Phrases, exact=False))
# Few, because a join can ask for thousands of names, and for more as it goes.
name_finder = lru_cache(maxsize=8)(partial(Phrases, exact=True))
