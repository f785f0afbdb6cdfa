"""Patterns from occurrences: the tokens that several share are kept, the others become `*`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from adhoc.extract.patterns.matching import WINDOW
from adhoc.learn.occurrences import Occurrence
from adhoc.model.patterns import ANY, Pattern

LEAST_PAIRS = 2

Layout = tuple[bool, int]
"""The order of the arguments, and how many tokens part them."""


def _layout(pattern: Pattern) -> Layout:
    return pattern.turned, len(pattern.middle)


def _positions(pattern: Pattern) -> tuple[str, ...]:
    """Its tokens in the places that they have in every pattern of its layout."""
    left, right = pattern.left[-WINDOW:], pattern.right[:WINDOW]
    ahead, behind = (ANY,) * (WINDOW - len(left)), (ANY,) * (WINDOW - len(right))
    return *ahead, *left, *pattern.middle, *right, *behind


def _pattern(positions: Sequence[str], turned: bool) -> Pattern:
    left, right = list(positions[:WINDOW]), list(positions[-WINDOW:])
    while left[:1] == [ANY]:
        del left[0]
    while right[-1:] == [ANY]:
        del right[-1]
    return Pattern(tuple(left), tuple(positions[WINDOW:-WINDOW]), tuple(right), turned)


class Contexts:
    """Occurrences, indexed by the tokens around them."""

    def __init__(self, occurrences: Iterable[Occurrence]) -> None:
        self._occurrences = list(occurrences)
        self._positions = [_positions(each.context) for each in self._occurrences]
        self._of_layout: defaultdict[Layout, list[int]] = defaultdict(list)
        self._with: defaultdict[tuple[Layout, int, str], set[int]] = defaultdict(set)
        for number, each in enumerate(self._occurrences):
            self._of_layout[layout := _layout(each.context)].append(number)
            for place, token in enumerate(self._positions[number]):
                self._with[layout, place, token].add(number)

    def matched_by(self, pattern: Pattern) -> list[Occurrence]:
        layout = _layout(pattern)
        places = ((place, token) for place, token in enumerate(_positions(pattern)) if token != ANY)
        sets = sorted((self._with.get((layout, *each), set()) for each in places), key=len)
        numbers = sorted(sets[0].intersection(*sets[1:])) if sets else self._of_layout[layout]
        return [self._occurrences[number] for number in numbers]

    def merged(self) -> list[Pattern]:
        """Every merger of occurrences of at least LEAST_PAIRS different pairs."""
        return [
            _pattern(positions, turned)
            for (turned, _), numbers in list(self._of_layout.items())
            for positions in self._mergers(numbers, ())
        ]

    def _mergers(self, numbers: list[int], start: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        """Those that begin with `start`, which is what these occurrences match."""
        if len({self._occurrences[number].keys for number in numbers}) < LEAST_PAIRS:
            return
        rows = [self._positions[number] for number in numbers]
        # A token that all of them share is no wildcard in their merger; another branch has it.
        for place, token in enumerate(start):
            if token == ANY and rows[0][place] != ANY and len({row[place] for row in rows}) == 1:
                return
        if len(start) == len(rows[0]):
            yield start
            return
        by_token = defaultdict(list)
        for number, row in zip(numbers, rows, strict=True):
            by_token[row[len(start)]].append(number)
        for token, some in by_token.items():
            if token != ANY and len(some) > 1:
                yield from self._mergers(some, (*start, token))
        yield from self._mergers(numbers, (*start, ANY))
