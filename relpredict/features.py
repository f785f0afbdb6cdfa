"""Binary features of passages, with numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from relpredict.errors import DataError
from relpredict.tags import COMPOUND_PREPOSITIONS, Tag
from relpredict.tokens import (
    Ids,
    PassageLike,
    Phrases,
    Positions,
    Stream,
    Tokens,
    keyword_finder,
    name_finder,
    tokenize,
)

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Kind = Literal["words", "bigrams", "trigrams", "trigram_counts"]

BITS = 18
WIDTH = 1 << BITS
TAG_BITS = 5
_BATCH = 500
# Columns below 2**15 are the tag n-grams and the traits, which never collide; words hash above.
TRAITS = len(Tag) << (2 * TAG_BITS)
_HASHED = 1 << (3 * TAG_BITS)
_MIX = np.uint32(0x9E3779B1)
_TAG_PAIRS = Tag.END << (2 * TAG_BITS)  # free, as no trigram starts with END

# A trait is one small number for a passage, counted apart for sentences with and without a keyword.
LENGTH, POSITION, CAPITALS, NUMBERS, CONTEXT = range(5)
LEVELS = 16
_LEVEL_EDGES = np.array([1, 2, 3, 4, 6, 8, 11, 15, 20, 26, 34, 45, 60, 80, 120])
_CHARACTERS_A_STEP = 150
_COMPOUNDS = Phrases(COMPOUND_PREPOSITIONS, exact=True)
_IS_OPEN_CLASS = np.isin(np.arange(len(Tag)), [Tag.UPPER, Tag.NUMBER, Tag.DATE])


@dataclass(frozen=True, slots=True)
class Features:
    """A sparse matrix of ones with a row for each passage. No row is empty."""

    columns: Ids
    bounds: Positions
    named: Flags
    """Whether the passage, context included, holds one of the names that were asked for."""

    def __len__(self) -> int:
        return len(self.named)

    def row(self, number: int) -> Ids:
        return self.columns[self.bounds[number] : self.bounds[number + 1]]

    def dot(self, weights: NDArray[np.float32]) -> Floats:
        return np.add.reduceat(weights.take(self.columns), self.bounds[:-1]).astype(np.float64)

    def take(self, rows: ArrayLike) -> "Features":
        rows = np.asarray(rows, np.intp)
        sizes = np.diff(self.bounds)[rows]
        bounds = _bounds(sizes)
        at = np.repeat(self.bounds[:-1][rows] - bounds[:-1], sizes) + np.arange(bounds[-1])
        return Features(self.columns[at], bounds, self.named[rows])

    @classmethod
    def concatenate(cls, parts: Sequence["Features"]) -> "Features":
        parts = [_NO_FEATURES, *parts]
        return cls(
            np.concatenate([part.columns for part in parts]),
            _bounds(np.concatenate([np.diff(part.bounds) for part in parts])),
            np.concatenate([part.named for part in parts]),
        )


_NO_FEATURES = Features(np.zeros(0, np.uint32), np.zeros(1, np.intp), np.zeros(0, np.bool_))


@dataclass(frozen=True, slots=True)
class Featurizer:
    """`bigrams` and `trigrams` are the thesis's tag n-grams; `words` adds words and context."""

    kind: Kind = "words"
    keywords: tuple[str, ...] = ()
    entities: bool = False
    """Whether names become <entity>. A model that never saw that tag would only lose by it."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise DataError(f"features must be one of {get_args(Kind)}, not {self.kind!r}")

    def transform(
        self, passages: Sequence[PassageLike] | Tokens, names: Sequence[str] = ()
    ) -> Features:
        tokens = passages if isinstance(passages, Tokens) else tokenize(passages)
        count = len(tokens)
        if not count:
            return _NO_FEATURES
        stream = tokens.stream
        keywords = keyword_finder(self.keywords).find(stream)
        entities = name_finder(tuple(names)).find(stream)
        named = stream.texts_with(entities[0])
        named = named[:count] | named[tokens.before] | named[tokens.title]
        tags = self._tags(stream, keywords, entities, count)
        rows = _rows(tags, count)
        following = np.concatenate((tags[1:], tags[:2]))
        pairs = tags << TAG_BITS | following[:-1]
        bigrams, trigrams = (rows, pairs + _TAG_PAIRS), (rows, pairs << TAG_BITS | following[1:])
        if self.kind != "words":
            ngrams = bigrams if self.kind == "bigrams" else trigrams
            return _gather([ngrams], named, repeats=self.kind == "trigram_counts")
        traits = _traits(tokens, stream.texts_with(keywords[0]))
        end = stream.bounds[count]
        words = _rows(stream.tags[:end], count), _word_columns(stream, end)
        return _gather([bigrams, trigrams, words, (np.arange(count), traits)], named)

    def transform_pages(
        self, pages: Sequence[Sequence[PassageLike]], names: Sequence[Sequence[str]]
    ) -> Features:
        """The rows of all pages, each of which has its own names."""
        parts = []
        for shared, run in groupby(zip(pages, names, strict=True), lambda pair: tuple(pair[1])):
            passages = [passage for page, _ in run for passage in page]
            for first in range(0, len(passages), _BATCH):
                parts.append(self.transform(passages[first : first + _BATCH], shared))
        return Features.concatenate(parts)

    def tag(self, passages: Sequence[PassageLike], names: Sequence[str] = ()) -> list[list[Tag]]:
        """Each sentence as the thesis writes it, from START to END."""
        stream = Stream.of([passage.sentence for passage in passages])
        keywords = keyword_finder(self.keywords).find(stream)
        entities = name_finder(tuple(names)).find(stream)
        tags = self._tags(stream, keywords, entities, len(passages))
        sentences = np.split(tags, np.flatnonzero(tags == Tag.START))[1:]
        return [[Tag(tag) for tag in sentence.tolist()] for sentence in sentences]

    def _tags(
        self,
        stream: Stream,
        keywords: tuple[Positions, Positions],
        entities: tuple[Positions, Positions],
        count: int,
    ) -> Ids:
        """The first `count` texts' tags. A phrase is one tag, and a later layer outranks."""
        layers = [(Tag.KEYWORD, keywords)]
        if self.kind != "words":  # which sees "prior to" as a pair of words
            compounds = _COMPOUNDS.find(stream)
            layers.insert(0, (Tag.PREPOSITION, compounds))
        if self.entities:
            layers.append((Tag.ENTITY, entities))
        tags, dropped = stream.tags.copy(), len(Tag)
        for tag, (firsts, others) in layers:
            tags[others] = dropped
            tags[firsts] = tag.value
        tags = tags[: stream.bounds[count]]
        return tags.compress(tags != dropped)


def tag_pair_column(first: Tag, second: Tag) -> int:
    return _TAG_PAIRS + (first << TAG_BITS | second)


def tag_triple(column: int) -> tuple[Tag, ...]:
    return tuple(Tag(column >> (place * TAG_BITS) & ((1 << TAG_BITS) - 1)) for place in (2, 1, 0))


def trait_column(trait: int, level: int, keyword: bool) -> int:
    return TRAITS + (trait * 2 + keyword) * LEVELS + level


def level_of(counts: ArrayLike) -> Positions:
    return _LEVEL_EDGES.searchsorted(np.asarray(counts), "right")


def stem_columns(text: str) -> Ids:
    return _hashed(Stream.of([text]).stems[1:-1])


def _rows(tags: Ids, count: int) -> Positions:
    """Each token's row. What starts at an END would span two sentences, so gets a spare row."""
    ends = tags == Tag.END.value
    return np.where(ends, count, ends.cumsum())


def _hashed(ids: Ids) -> Ids:
    return ((ids * _MIX) >> 8) % (WIDTH - _HASHED) + _HASHED


def _word_columns(stream: Stream, end: int) -> Ids:
    """Stems, and pairs of words in which a name or number is its tag: "acquired <upper>"."""
    tags, words = stream.tags[:end], stream.words[:end]
    shapes = np.where(_IS_OPEN_CLASS.take(tags), tags, words)
    ids = np.empty((2, end), np.uint32)
    ids[0] = stream.stems[:end]
    ids[1] = shapes * _MIX
    ids[1, :-1] += shapes[1:]
    return _hashed(ids)


def _traits(tokens: Tokens, has_keyword: Flags) -> Positions:
    count, stream = len(tokens), tokens.stream
    starts = stream.bounds[:count]
    tags = stream.tags[: stream.bounds[count]]
    levels = np.empty((CONTEXT + 1, count), np.intp)
    levels[LENGTH] = stream.bounds[1 : count + 1] - starts - 2
    levels[POSITION] = tokens.start // _CHARACTERS_A_STEP
    levels[CAPITALS] = np.add.reduceat(tags == Tag.UPPER.value, starts)
    levels[NUMBERS] = np.add.reduceat(tags == Tag.NUMBER.value, starts)
    levels = level_of(levels)
    levels[CONTEXT] = has_keyword[tokens.before] + 2 * has_keyword[tokens.title]
    traits = np.arange(CONTEXT + 1)[:, None]
    columns: Positions = TRAITS + (traits * 2 + has_keyword[:count]) * LEVELS + levels
    return columns


def _gather(
    blocks: list[tuple[Positions, NDArray[np.integer]]], named: Flags, repeats: bool = False
) -> Features:
    """Sorts (row, column) pairs into rows."""
    count = len(named)
    kind = np.min_scalar_type((count + 1) << BITS)  # 32-bit keys sort twice as fast
    keys = np.concatenate(
        [(rows.astype(kind) << BITS | columns.astype(kind)).ravel() for rows, columns in blocks]
    )
    keys.sort()
    if not repeats:
        keys = keys[np.concatenate(([True], keys[1:] != keys[:-1]))]
    bounds = keys.searchsorted(np.arange(count + 1, dtype=kind) << BITS)
    return Features((keys[: bounds[-1]] & (WIDTH - 1)).astype(np.uint32), bounds, named)


def _bounds(sizes: Positions) -> Positions:
    return np.concatenate(([0], sizes.cumsum()))
