"""Checks the types of matched names while learning, in the workers, and remembers the answers."""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean

from adhoc.engine.workers import Pool
from adhoc.extract.patterns.name_types import TypeClaim, have_types
from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.learn.candidates import Pairs
from adhoc.learn.merging import LEAST_PAIRS
from adhoc.learn.occurrences import Occurrence, Types
from adhoc.model.patterns import Pattern

BATCH = 64  # names
OF_A_PAIR, OF_A_PATTERN = 3, 20  # sentences
MATCHES_PASSED = 0.5
"""Of a pattern's matches must pass, or its wording is about other things."""
SEEDS_TAKEN = 0.7
"""Of the seeds' names must pass, for a column to be checked."""
LEAST_SEEDS = 4
"""Fewer say nothing of how well the model knows a column's names."""


class TypeCheck:
    def __init__(self, types: Types, sides: Sequence[int], workers: Pool) -> None:
        self._types, self._sides, self._workers = types, sides, workers
        self._answers: dict[TypeClaim, bool] = {}

    async def sides(self, seeds: Iterable[Sequence[Occurrence]]) -> list[int]:
        """Those to check: a `company` column may hold clubs, say, which the model would refuse."""
        found = [own[:OF_A_PAIR] for own in seeds if own]
        sides = []
        for side in self._sides:
            kind = self._types[side]
            claims = [
                [TypeClaim.of(kind, e.spellings[side], e.passage) for e in own] for own in found
            ]
            await self._ask(claim for own in claims for claim in own)
            shares = [fmean(self._answers[claim] for claim in own) for own in claims]
            if len(found) < LEAST_SEEDS or fmean(shares) >= SEEDS_TAKEN:
                sides.append(side)
        return sides

    async def scores(
        self, screen: Screen, patterns: Mapping[Pattern, Sequence[Occurrence]]
    ) -> dict[Pattern, float]:
        """The patterns whose matches mostly pass, with that share, best first."""
        samples = {pattern: own[:OF_A_PATTERN] for pattern, own in patterns.items()}
        passed = await self._passing(screen, [each for own in samples.values() for each in own])
        counts = {p: (len(passed.intersection(own)), len(own)) for p, own in samples.items()}
        scores = {
            pattern: (good + 1) / (count + 2)
            for pattern, (good, count) in counts.items()
            if good >= max(LEAST_PAIRS, MATCHES_PASSED * count)
        }
        return dict(sorted(scores.items(), key=lambda item: -item[1]))

    async def passing_pairs(self, screen: Screen, pairs: Pairs, seeds: Collection[Pair]) -> Pairs:
        """A new pair passes if half of its first sentences do, and loses those that do not."""
        firsts = {keys: own[:OF_A_PAIR] for keys, own in pairs.items() if keys not in seeds}
        tried = [each for own in firsts.values() for each in own]
        failed = set(tried) - await self._passing(screen, tried)
        return {
            keys: [each for each in own if each not in failed]
            for keys, own in pairs.items()
            if keys in seeds or 2 * len(failed.intersection(firsts[keys])) <= len(firsts[keys])
        }

    async def _passing(self, screen: Screen, matches: Sequence[Occurrence]) -> set[Occurrence]:
        claims = [screen.claims(self._types, each.spellings, each.passage) for each in matches]
        await self._ask(claim for own in claims for claim in own)
        answered = zip(matches, claims, strict=True)
        return {each for each, own in answered if all(self._answers[claim] for claim in own)}

    async def _ask(self, claims: Iterable[TypeClaim]) -> None:
        async def ask(some: Sequence[TypeClaim]) -> None:
            self._answers.update(zip(some, await self._workers.run(have_types, some), strict=True))

        new = list(dict.fromkeys(claim for claim in claims if claim not in self._answers))
        await asyncio.gather(*(ask(new[n : n + BATCH]) for n in range(0, len(new), BATCH)))
