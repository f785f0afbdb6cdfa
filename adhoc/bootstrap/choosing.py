"""Chooses patterns by how often they give a known value its known partner, and finds the shape."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from adhoc.bootstrap.merging import LEAST_PAIRS, Contexts
from adhoc.bootstrap.sightings import Sighting
from adhoc.bootstrap.study import MOST_PATTERNS
from adhoc.extract.patterns.screen import Pair
from adhoc.model.patterns import ANY, Pattern

MOST_CANDIDATES = 2000
AS_GOOD = 0.6
"""Of the usual pattern's agreement, on each side."""
KEEPS_TO_ONE = 0.6
"""The agreement from which a side's values are taken to have one partner each."""
LEAST_SHARE = 0.03
"""Of the known pairs, for a pattern without a telling word: chance alone gives it a few."""


class Shape(NamedTuple):
    anchor: int = 1
    """The side whose values have more partners."""
    single: tuple[bool, bool] = (False, False)
    """Whether each side's values have one partner."""


@dataclass(frozen=True)
class _Trial:
    pattern: Pattern
    pairs: int
    right: int
    """Pages, counted for each pair."""
    wrong: tuple[int, int]
    """Those that give a known value of each side another partner."""

    def agreement(self, side: int) -> float:
        return self.right / (self.right + self.wrong[side])


def choose_patterns(
    occurrences: Sequence[Sighting],
    others: Sequence[Sighting],
    seeds: Collection[Pair],
    strict: bool,
) -> tuple[dict[Pattern, float], Shape]:
    """With their scores, best first. Without `strict`, agreement turns none away."""
    contexts, rivals = Contexts(occurrences), Contexts(others)
    known = {each.keys for each in occurrences}
    values = [{keys[side] for keys in known} for side in (0, 1)]
    trials = []
    for pattern, found in _candidates(contexts, max(LEAST_PAIRS, LEAST_SHARE * len(known))):
        wrong = _on_pages(rivals.matched_by(pattern))
        first, second = (sum(keys[side] in values[side] for keys, _ in wrong) for side in (0, 1))
        pairs = len({keys for keys, _ in found})
        trials.append(_Trial(pattern, pairs, len(found), (first, second)))
    if not trials:
        return {}, Shape()
    usual = [_usual(trials, side) for side in (0, 1)]
    shape = _shape(usual, seeds)
    good = [
        t for t in trials if not strict or all(t.agreement(s) >= AS_GOOD * usual[s] for s in (0, 1))
    ]
    side = 1 - shape.anchor
    scores = {
        each.pattern: (each.right + 1) / (each.right + each.wrong[side] + 2)
        for each in sorted(_most_general(good), key=lambda each: -each.pairs)[:MOST_PATTERNS]
    }
    return dict(sorted(scores.items(), key=lambda item: -item[1])), shape


def _on_pages(sightings: Iterable[Sighting]) -> set[tuple[Pair, str]]:
    return {(each.keys, each.url) for each in sightings}


def _candidates(contexts: Contexts, least: float) -> list[tuple[Pattern, set[tuple[Pair, str]]]]:
    """The mergers, and their middles alone, with the pages that they match."""
    merged = [each for each in contexts.merged() if 2 * each.middle.count(ANY) <= len(each.middle)]
    candidates = []
    for pattern in dict.fromkeys([*(each._replace(left=(), right=()) for each in merged), *merged]):
        found = _on_pages(contexts.matched_by(pattern))
        if not pattern.is_telling:
            turned = _on_pages(contexts.matched_by(pattern._replace(turned=not pattern.turned)))
            # "{a} and {b}" is as often "{b} and {a}".
            if len({keys for keys, _ in found}) < least or 2 * len(turned) >= len(found):
                continue
        candidates.append((pattern, found))
    return sorted(candidates, key=lambda each: -len(each[1]))[:MOST_CANDIDATES]


def _usual(trials: Sequence[_Trial], side: int) -> float:
    """The agreement of the pattern that stands at the middle of all the matches."""
    middles = [each for each in trials if not (each.pattern.left or each.pattern.right)] or trials
    left = sum(each.right for each in middles) / 2
    for each in sorted(middles, key=lambda each: -each.agreement(side)):
        if (left := left - each.right) <= 0:
            break
    return each.agreement(side)


def _shape(usual: Sequence[float], seeds: Collection[Pair]) -> Shape:
    """Ten seeds seldom show a value twice, so the text has a say too."""
    repeats = [len(seeds) - len({keys[side] for keys in seeds}) for side in (0, 1)]
    # One repeat may be a wrong seed's.
    first, second = (usual[side] >= KEEPS_TO_ONE and repeats[side] < 2 for side in (0, 1))
    is_second = (first, usual[0]) >= (second, usual[1])
    return Shape(int(is_second), (first, second))


def _most_general(trials: Iterable[_Trial]) -> list[_Trial]:
    """Without those that match only where another does."""
    kept: list[_Trial] = []
    for each in sorted(trials, key=lambda each: len(each.pattern.literals)):
        pattern = each.pattern
        if not any(
            other.pattern.covers(pattern) and other.pattern.is_telling == pattern.is_telling
            for other in kept
        ):
            kept.append(each)
    return kept
