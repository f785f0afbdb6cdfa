"""Chooses patterns by how often they give a known value its known partner, and finds the shape."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from adhoc.extract.patterns.screen import Pair
from adhoc.learn.merging import LEAST_PAIRS, Contexts
from adhoc.learn.occurrences import Occurrence
from adhoc.learn.task import MOST_PATTERNS
from adhoc.model.patterns import ANY, Pattern, is_telling

MOST_CANDIDATES = 2000
AS_GOOD = 0.6
"""Of the usual pattern's agreement, on each side."""
KEEPS_TO_ONE = 0.6
"""The agreement from which a side's values are taken to have one partner each."""
VAGUE_SCORE = 0.5
TELLING_SHARE, VAGUE_SHARE, REWORDED_SHARE = 0.03, 0.25, 0.2
"""Of the known pairs, that a pattern must match: chance alone gives it a few."""
LONGEST_REWORDED = 5

_OF_LISTS = frozenset({",", ";", "/", "&", "and", "or", "the", ANY})


class Shape(NamedTuple):
    anchor: int = 1
    """The side whose values have more partners."""
    single: tuple[bool, bool] = (False, False)
    """Whether each side's values have one partner."""


Seen = set[tuple[Pair, str]]
"""Pairs, each with a page that has it."""


@dataclass(frozen=True)
class _ScoredPattern:
    pattern: Pattern
    right: Seen
    wrong: tuple[Seen, Seen]
    """Where it gives a known value of each side another partner."""

    @cached_property
    def pairs(self) -> int:
        return _count_pairs(self.right)

    def agreement(self, side: int) -> float:
        return len(self.right) / (len(self.right) + len(self.wrong[side]))

    def score(self, side: int) -> float:
        return (len(self.right) + 1) / (len(self.right) + len(self.wrong[side]) + 2)


def choose_patterns(
    occurrences: Sequence[Occurrence],
    rivals: Sequence[Occurrence],
    seeds: Collection[Pair],
    alike: bool,
) -> tuple[dict[Pattern, float], Shape]:
    """With their scores, best first. `alike` says that both columns take the same names."""
    rival_contexts = Contexts(rivals)
    values = [{each.keys[side] for each in occurrences} for side in (0, 1)]
    scored = []
    for pattern, right in _candidates(occurrences, values[0] | values[1], alike):
        wrong = _seen(rival_contexts.matched_by(pattern))
        first, second = ({each for each in wrong if each[0][s] in values[s]} for s in (0, 1))
        scored.append(_ScoredPattern(pattern, right, (first, second)))
    if not scored:
        return {}, Shape()
    usual = [_usual(scored, side) for side in (0, 1)]

    def is_good(each: _ScoredPattern) -> bool:
        if each.pattern.is_telling:  # one side may well have many partners
            return max(map(each.agreement, (0, 1))) >= AS_GOOD * max(usual)
        is_usual = all(each.agreement(side) >= AS_GOOD * usual[side] for side in (0, 1))
        return is_usual and max(map(each.score, (0, 1))) >= VAGUE_SCORE

    kept = _most_general(filter(is_good, scored))
    kept = sorted(kept, key=lambda each: -each.pairs)[:MOST_PATTERNS]
    shape = _shape(kept, seeds) if kept else Shape()
    scores = {each.pattern: each.score(1 - shape.anchor) for each in kept}
    return dict(sorted(scores.items(), key=lambda item: -item[1])), shape


def _seen(occurrences: Iterable[Occurrence]) -> Seen:
    return {(each.keys, each.url) for each in occurrences}


def _count_pairs(seen: Seen) -> int:
    return len({keys for keys, _ in seen})


def _candidates(
    occurrences: Sequence[Occurrence], names: set[str], alike: bool
) -> list[tuple[Pattern, Seen]]:
    """Mergers, their middles alone, and rewordings, with where they match. None holds a name."""
    contexts, known = Contexts(occurrences), len({each.keys for each in occurrences})
    merged = contexts.merged()
    reworded = _reworded(occurrences, max(LEAST_PAIRS, REWORDED_SHARE * known))
    middles = (each._replace(left=(), right=()) for each in merged)
    candidates = []
    for pattern in dict.fromkeys([*middles, *merged, *reworded]):
        if not (_is_firm(pattern) and names.isdisjoint(pattern.literals)):
            continue
        found = _seen(contexts.matched_by(pattern))
        share = TELLING_SHARE if pattern.is_telling else VAGUE_SHARE
        # A list repeats its wording on one page.
        support = min(_count_pairs(found), len({url for _, url in found}))
        if support < max(LEAST_PAIRS, share * known) and pattern not in reworded:
            continue
        if not pattern.is_telling:
            turned = _seen(contexts.matched_by(pattern._replace(turned=not pattern.turned)))
            is_list = (
                alike
                and pattern.middle not in ((), (",",))
                and _OF_LISTS.issuperset(pattern.middle)
            )
            if is_list or 2 * len(turned) >= len(found):  # "{a} with {b}" is also "{b} with {a}"
                continue
        candidates.append((pattern, found))
    return sorted(candidates, key=lambda each: -len(each[1]))[:MOST_CANDIDATES]


def _reworded(occurrences: Sequence[Occurrence], least: float) -> dict[Pattern, None]:
    """Short middles with a word that several pairs share, though not in the same place."""
    pairs_with: defaultdict[str, set[Pair]] = defaultdict(set)
    for each in occurrences:
        for token in filter(is_telling, each.context.middle):
            pairs_with[token].add(each.keys)
    shared = {token for token, pairs in pairs_with.items() if len(pairs) >= least}
    return {
        Pattern((), middle, (), turned): None
        for _, middle, _, turned in (each.context for each in occurrences)
        if len(middle) <= LONGEST_REWORDED and not shared.isdisjoint(middle)
    }


def _is_firm(pattern: Pattern) -> bool:
    """Without a telling word, at least the tokens next to the arguments must be fixed."""
    middle = pattern.middle
    is_bounded = pattern.is_telling or ANY not in (*middle[:1], *middle[-1:])
    return is_bounded and 2 * middle.count(ANY) <= len(middle)


def _usual(scored: Sequence[_ScoredPattern], side: int) -> float:
    """The agreement of the pattern that stands at the middle of all the matches."""
    middles = [each for each in scored if not (each.pattern.left or each.pattern.right)] or scored
    left = sum(len(each.right) for each in middles) / 2
    for each in sorted(middles, key=lambda each: -each.agreement(side)):
        if (left := left - len(each.right)) <= 0:
            break
    return each.agreement(side)


def _shape(scored: Sequence[_ScoredPattern], seeds: Collection[Pair]) -> Shape:
    """Ten seeds seldom show a value twice, so the text has a say too."""
    right = set().union(*(each.right for each in scored))
    wrong = [set().union(*(each.wrong[side] for each in scored)) for side in (0, 1)]
    sound = {keys for keys, _ in right if keys in seeds}  # a wrong seed is seldom among them
    repeats = [len(sound) - len({keys[side] for keys in sound}) for side in (0, 1)]
    single = [
        len(right) >= KEEPS_TO_ONE * (len(right) + len(wrong[side])) and not repeats[side]
        for side in (0, 1)
    ]
    rivals = [_count_pairs(wrong[side]) + repeats[side] for side in (0, 1)]
    anchor = int((single[0], -rivals[0]) >= (single[1], -rivals[1]))
    # The pages were found by their pairs, so a famous one outnumbers all its anchor's rivals.
    single[anchor] &= 2 * rivals[anchor] < _count_pairs(right)
    return Shape(anchor, (single[0], single[1]))


def _most_general(scored: Iterable[_ScoredPattern]) -> list[_ScoredPattern]:
    """Without those that match only where another does."""
    kept: list[_ScoredPattern] = []
    for each in sorted(scored, key=lambda each: len(each.pattern.literals)):
        pattern = each.pattern
        if not any(
            other.pattern.covers(pattern) and other.pattern.is_telling == pattern.is_telling
            for other in kept
        ):
            kept.append(each)
    return kept
