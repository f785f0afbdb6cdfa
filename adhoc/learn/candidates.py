"""Decides, from all the pages so far, which matches to believe."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from statistics import fmean

from adhoc.extract.patterns.screen import Pair, Screen, traits_of
from adhoc.learn.occurrences import Occurrence
from adhoc.learn.page_matches import PageMatches
from adhoc.learn.pattern_choice import Shape
from adhoc.learn.usage import Usage
from adhoc.model.patterns import Pattern

MANY_PARTNERS = 4
OWN_SHARE = 0.4
"""Of a value's pages, with its commonest partner."""
RIVAL_SHARE = 0.5
"""Of the pages that a value's best partner has, for another to stand beside it; half if told."""
PARTNERS_OF_AN_ANCHOR = 5
ANCHORS_SHARE = 0.8
"""Of the trusted anchors' share of sentences that the SVM takes, for a new one."""
SEEDS_SHARE = 0.1
PART_OF_A_NAME = 0.3
MOST_EXAMPLES = 3000

Pairs = dict[Pair, list[Occurrence]]


def traits(occurrence: Occurrence) -> set[str]:
    return traits_of(occurrence.spellings, occurrence.context, occurrence.passage)


def _start(key: str) -> str:
    return key.partition(" ")[0]


class Candidates:
    """The matches of the patterns that are kept now. `vague` ones need more to be believed."""

    def __init__(
        self,
        pages: Iterable[PageMatches],
        patterns: Mapping[Pattern, float],
        vague: Collection[Pattern],
        shape: Shape,
    ) -> None:
        self._shape = shape
        self._pages: Counter[Pair] = Counter()
        self._chained: Counter[Pair] = Counter()
        self._refused: list[Occurrence] = []
        self._told: list[Occurrence] = []
        self._vague: list[Occurrence] = []
        self._taken: dict[int, bool] = {}
        covering: dict[Pattern, list[Pattern]] = {}
        for page in pages:
            self._pages.update(page.pairs)
            self._chained.update(page.chained)
            self._refused += page.refused
            for each in page.matches:
                if not all(pattern in patterns for pattern in each.patterns):  # an older page
                    context = each.context
                    if context not in covering:
                        covering[context] = [p for p in patterns if p.covers(context)]
                    kept = [*filter(patterns.__contains__, each.patterns), *covering[context]]
                    each = each._replace(patterns=tuple(dict.fromkeys(kept)))
                if each.patterns:
                    is_vague = all(pattern in vague for pattern in each.patterns)
                    (self._vague if is_vague else self._told).append(each)

    def is_mostly_about(self, seeds: Collection[Pair]) -> bool:
        """Whether so many of the vague matches are seeds that these pages mean just one thing."""
        pairs = {each.keys for each in self._vague}
        are_apart = all(each.context.middle for each in self._vague)
        return are_apart and len(pairs.intersection(seeds)) > SEEDS_SHARE * len(self._pages)

    def barred(self) -> list[str]:
        """Names that go with anything, belong on the other side, or are another's plural."""
        side = 1 - self._shape.anchor
        if not self._shape.single[side]:
            return []
        partners: defaultdict[str, list[int]] = defaultdict(list)
        opposite: Counter[str] = Counter()
        for keys, pages in self._pages.items():
            partners[keys[side]].append(pages)
            opposite[keys[1 - side]] += pages
        told = {each.keys[side] for each in self._told}
        chained = {keys[side] for keys, n in self._chained.items() if 2 * n >= self._pages[keys]}
        return [
            key
            for key in self._values(side)
            for own in [partners[key]]
            if (len(own) >= MANY_PARTNERS and max(own) < OWN_SHARE * sum(own))
            or (key not in told and (opposite[key] > 2 * sum(own) or key in chained))
            or (key.endswith("s") and key[:-1] in partners and sum(own) <= sum(partners[key[:-1]]))
        ]

    def _values(self, side: int) -> list[str]:
        return list(dict.fromkeys(each.keys[side] for each in (*self._told, *self._vague)))

    def misused(self, usage: Usage) -> list[str]:
        """The names opposite the anchor that the pages use for something else."""
        values = self._values(1 - self._shape.anchor)
        return [key for key in values if usage.is_like(key) is False]

    def examples(
        self, screen: Screen, trusted: Collection[Pair], occurrences: Iterable[Occurrence]
    ) -> tuple[list[set[str]], list[set[str]]]:
        """For the SVM: sentences with trusted pairs, and matches that something else refuses."""
        right = {(e.url, e.passage.start): e for e in occurrences}
        right |= {(e.url, e.passage.start): e for e in self._vague if e.keys in trusted}
        times: Counter[Pair] = Counter()
        varied = []
        for each in right.values():
            times[each.keys] += 1
            varied += [each] * (times[each.keys] <= 15)
        barred = (e for e in self._vague if screen.is_barred(e.keys) and e.keys not in trusted)
        draw = random.Random(0)
        first, second = (
            [traits(each) for each in draw.sample(some, min(len(some), MOST_EXAMPLES))]
            for some in (varied, [*self._refused, *barred])
        )
        return first, second

    def _is_taken(self, screen: Screen, occurrence: Occurrence) -> bool:
        if (place := id(occurrence)) not in self._taken:
            self._taken[place] = not screen.weights or screen.margin(traits(occurrence)) >= 0
        return self._taken[place]

    def anchors(self, screen: Screen, seeds: Iterable[Pair], usage: Usage) -> tuple[str, ...]:
        """Those of the seeds and of telling patterns, and values whose matches look like theirs."""
        side = screen.anchor

        def is_like(value: str) -> bool:
            return usage.is_like(value) is not False

        given = dict.fromkeys(keys[side] for keys in seeds)
        told = Counter(k[side] for k in {e.keys: 0 for e in self._told} if not screen.is_barred(k))
        anchors = given | {value: None for value in told if told[value] > 1 and is_like(value)}
        if not screen.weights:
            return tuple(anchors)
        of_value: defaultdict[str, list[Occurrence]] = defaultdict(list)
        for each in self._vague:
            if not screen.is_barred(each.keys):
                of_value[each.keys[side]].append(each)
        # "Type" in "Type 57" also starts names on the other side, and "Alfa" is half of one.
        starts = Counter(_start(keys[1 - side]) for keys in {each.keys for each in self._vague})
        taken = {}
        for value, own in of_value.items():
            partners = {each.keys for each in own}
            follower = max(Counter(_start(keys[1 - side]) for keys in partners).values())
            is_whole = max(follower, starts[value]) < PART_OF_A_NAME * len(partners)
            if len(partners) >= PARTNERS_OF_AN_ANCHOR and (is_whole or value in given):
                good = {each.keys for each in own if self._is_taken(screen, each)}
                taken[value] = len(good), len(good) / len(partners)
        usual = fmean([share for value, (_, share) in taken.items() if value in given] or [1.0])
        alike = (
            value
            for value, (count, share) in taken.items()
            if count >= PARTNERS_OF_AN_ANCHOR and share >= ANCHORS_SHARE * usual and is_like(value)
        )
        return tuple(dict.fromkeys([*anchors, *alike]))

    def believed(self, screen: Screen, seeds: Collection[Pair]) -> Pairs:
        pairs: Pairs = defaultdict(list)
        vague = (
            each
            for each in self._vague
            if each.keys in seeds
            or (screen.is_anchored(each.keys) and self._is_taken(screen, each))
        )
        for each in (*self._told, *vague):
            if each.keys in seeds or not screen.is_barred(each.keys):
                pairs[each.keys].append(each)
        for side in (side for side in (0, 1) if self._shape.single[side]):
            pairs = self._by_vote(pairs, side, seeds)
        return dict(pairs)

    def _by_vote(self, pairs: Pairs, side: int, seeds: Collection[Pair]) -> Pairs:
        told = {each.keys for each in self._told}
        most: Counter[str] = Counter()
        for keys in pairs:
            most[keys[side]] = max(most[keys[side]], self._pages[keys])
        return {
            keys: own
            for keys, own in pairs.items()
            for share in [RIVAL_SHARE / 2 if keys in told else RIVAL_SHARE]
            if keys in seeds or self._pages[keys] > share * most[keys[side]]
        }
