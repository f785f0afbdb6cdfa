"""PRONTO, as Blohm and Cimiano describe it in "Learning Patterns from the Web"."""

import asyncio
from collections import defaultdict

from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.learn.merging import Contexts
from adhoc.learn.occurrences import FindMatches, FindPairs, Occurrence, confidence_of
from adhoc.learn.pronto_filters import Matched, PatternFilter
from adhoc.learn.searches import LearnerSearches, phrase_query
from adhoc.learn.task import MOST_PATTERNS, IterationResult, LearningTask
from adhoc.model.patterns import Pattern
from adhoc.search.protocol import KeywordQuery

GAP = 4
PAGES = 10 * MOST_PATTERNS
"""In an iteration: the search engine gave ten results a query."""


class Pronto:
    def __init__(
        self, task: LearningTask, searches: LearnerSearches, pattern_filter: PatternFilter
    ) -> None:
        self._task, self._searches, self._filter = task, searches, pattern_filter
        self._accepted = dict(task.seeds)
        """S in the paper, best first."""
        self._patterns: dict[Pattern, float] = {}
        self._extracted: list[Occurrence] = []

    async def iterate(self) -> IterationResult:
        await self._match_tuples()
        scores = await self._filter.scores(await asyncio.to_thread(self._learn), self._accepted)
        # Of patterns that score alike, the one with more words says more.
        best = sorted(scores, key=lambda pattern: (-scores[pattern], -len(pattern.literals)))
        kept = [pattern for pattern in best if scores[pattern] and pattern not in self._task.given]
        self._patterns = self._task.given | {each: scores[each] for each in kept[:MOST_PATTERNS]}
        await self._match_patterns()
        return await asyncio.to_thread(self._keep_best_half)

    async def _match_tuples(self) -> None:
        pairs = self._searches.unsearched(self._accepted)
        found = await self._searches.for_pairs(pairs, FindPairs(self._task.types, pairs, GAP))
        self._searches.note(each for own in found.values() for each in own)

    def _learn(self) -> Matched:
        contexts = Contexts(self._searches.occurrences_of(self._accepted))
        merged = contexts.merged()
        # A search engine ignores punctuation, so a pattern without a word makes no query.
        searchable = [each for each in merged if each.phrases()] or merged
        return {each: contexts.matched_by(each) for each in [*self._patterns, *searchable]}

    async def _match_patterns(self) -> None:
        by_query: defaultdict[KeywordQuery, list[Pattern]] = defaultdict(list)
        for pattern in self._patterns:
            by_query[phrase_query(pattern.phrases())].append(pattern)
        forms = self._searches.forms()
        jobs = {
            q: FindMatches(self._task.types, forms, own, snippet=True)
            for q, own in by_query.items()
        }
        for own in (await self._searches.for_patterns(jobs, PAGES)).values():
            self._extracted += own

    def _keep_best_half(self) -> IterationResult:
        seeds, contexts = self._task.seeds, Contexts(self._extracted)
        found_by: defaultdict[Occurrence, list[Pattern]] = defaultdict(list)
        for pattern in self._patterns:
            for each in contexts.matched_by(pattern):
                if pattern in each.patterns or pattern.covers(each.context):  # a user's is wider
                    found_by[each].append(pattern)
        pairs: defaultdict[Pair, list[Occurrence]] = defaultdict(list)
        for each, patterns in found_by.items():
            pairs[each.keys].append(each._replace(patterns=tuple(patterns)))
        confidences = {keys: confidence_of(own, self._patterns) for keys, own in pairs.items()}
        new = sorted((keys for keys in pairs if keys not in seeds), key=lambda k: -confidences[k])
        half = new[: (len(new) + 1) // 2]
        self._accepted = seeds | {keys: pairs[keys][0].spellings for keys in half}
        self._extracted = [each for each in self._extracted if each.keys in self._accepted]
        kept = {keys: pairs[keys] for keys in self._accepted if keys in pairs}
        return IterationResult(Screen(self._searches.forms()), self._patterns, kept, confidences)
