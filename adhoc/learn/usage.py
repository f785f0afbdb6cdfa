"""Whether a name is used as the seeds' values are: "in Oslo" and "by Volvo" tell the two apart."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

from adhoc.extract.patterns.sorts import AREAS
from adhoc.learn.page_matches import PageMatches, Use

LEAST_USES = 3
LEAST_TRUSTED = 4
MOST_USES = 25  # of one trusted value, so that a famous one does not speak for all
PRIOR = 60.0  # uses like any name's
LOWEST_SHARE = 0.05
"""Of the trusted values may fall below the bar."""
AREA_SHARE = 0.1

Trait = tuple[int, str]


def _traits(uses: Iterable[Use]) -> list[Trait]:
    return [trait for use in uses for trait in enumerate(use)]


def _area_share(uses: Sequence[Use]) -> float:
    """Of uses such as "the island of Crete" and "Kent County"."""
    return fmean(before.removesuffix(" of") in AREAS or after in AREAS for before, after in uses)


class Usage:
    """Naive Bayes on the token before and the token after, against those of any name."""

    def __init__(self, pages: Sequence[PageMatches], side: int, trusted: Collection[str]) -> None:
        self._uses: defaultdict[str, list[Use]] = defaultdict(list)
        for page in pages:
            for own_side, key, use in page.uses:
                if own_side == side:
                    self._uses[key].append(use)
        self._any = Counter(_traits(use for page in pages for use in page.any_uses))
        self._any_count = self._any.total() / 2
        known = [own for key in trusted if len(own := self._uses[key]) >= LEAST_USES]
        shares = [Counter(_traits(own[:: -(-len(own) // MOST_USES)])) for own in known]
        self._theirs: Counter[Trait] = Counter()
        for share in shares:
            self._theirs.update(share)
        self._their_count = self._theirs.total() / 2
        # Each is judged by the others, as a new name will be.
        scores = sorted(map(self._likeness, known, shares))
        self._bar = (
            scores[int(LOWEST_SHARE * len(scores))] if len(scores) >= LEAST_TRUSTED else None
        )
        self._takes_areas = not known or fmean(map(_area_share, known)) >= AREA_SHARE / 2

    def is_like(self, key: str) -> bool | None:
        """None where the pages say too little."""
        uses = self._uses.get(key)
        if uses and not self._takes_areas and _area_share(uses) >= AREA_SHARE:
            return False
        if self._bar is None or not uses or len(uses) < LEAST_USES:
            return None
        return self._likeness(uses, Counter()) >= self._bar

    def _likeness(self, uses: Sequence[Use], left_out: Counter[Trait]) -> float:
        count = self._their_count - left_out.total() / 2

        def odds(trait: Trait) -> float:
            usual = (self._any[trait] + 1) / (self._any_count + 1)
            theirs = self._theirs[trait] - left_out[trait]
            return math.log((theirs / usual + PRIOR) / (count + PRIOR))

        return fmean(map(odds, _traits(uses)))
