"""The default learner: PRONTO's loop, with checks that keep it from drifting."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice, zip_longest

from adhoc.engine.query.page_finder import PageFinder
from adhoc.extract.patterns.arguments import TokenizedSentence
from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.extract.patterns.sorts import LISTED, most_words, sorts_for
from adhoc.learn import svm
from adhoc.learn.candidates import Candidates, Pairs
from adhoc.learn.merging import Contexts
from adhoc.learn.occurrences import FindMatches, FindPairs, Occurrence, confidence_of
from adhoc.learn.own_words import FindWordings, fits_beside, own_words, word_patterns, word_queries
from adhoc.learn.page_matches import FindPairsAndRivals, FindScreenedMatches, PageMatches, words_in
from adhoc.learn.pattern_choice import Shape, choose_patterns
from adhoc.learn.searches import LearnerSearches, phrase_query
from adhoc.learn.task import MOST_PATTERNS, IterationResult, LearningTask
from adhoc.learn.type_check import TypeCheck
from adhoc.learn.usage import Usage
from adhoc.model.patterns import Pattern, is_telling
from adhoc.model.relation import ColumnType
from adhoc.names.search_names import bare_name
from adhoc.search.protocol import KeywordQuery

GAP = 8  # "is a small town in the north of"
PAGES = 1500  # in an iteration
FEW_PAGES = 200
"""With fewer, even a search for "is in", or for nothing, is worth its time."""
TRUSTED_FROM = 2  # pages
ENOUGH_PAIRS = 10
"""Until there are so many to learn from, one page will do."""
ANCHORS_SEARCHED = 40
LEADS, LEAD_PAIRS = 2, 4
SELDOM = 50
"""With fewer pages on which a pattern matches a seed, the relation's own words are tried too."""
WORD_PAGES, WORDS_SHARE = 600, 0.4  # of an iteration


class DefaultLearner:
    def __init__(
        self, task: LearningTask, searches: LearnerSearches, finder: PageFinder, check: TypeCheck
    ) -> None:
        self._task, self._searches, self._finder, self._check = task, searches, finder, check
        self._trusted = dict(task.seeds)
        """The pairs to learn from, best first."""
        self._pairs: Pairs = {}
        self._rivals: list[Occurrence] = []
        self._pages: dict[str, PageMatches] = {}
        self._screen = Screen(searches.forms())
        self._shape: Shape | None = None
        self._wordings: list[Occurrence] = []
        self._from_words: dict[Pattern, float] = {}
        self._is_first_iteration = True

    async def iterate(self) -> IterationResult:
        searches, relation = self._searches, self._task.relation
        urls = await self._find_pairs()
        learned, shape = await asyncio.to_thread(self._choose)
        is_first, self._is_first_iteration = self._is_first_iteration, False
        if self._from_words or (
            is_first and (relation.keywords or self._are_seeds_seldom(learned))
        ):
            urls += await self._learn_from_words()
        if self._from_words and self._are_alike():
            learned = {p: learned[p] for p in learned if fits_beside(self._from_words, p, relation)}
            shape = Shape()
        if self._shape is None and learned:  # later pairs are chosen to fit it
            self._take_shape(shape, learned)
        patterns = learned | self._from_words | self._task.given
        if not patterns:
            return IterationResult(self._screen, {}, {}, {})
        matches = FindMatches(self._task.types, self._screen.forms, [*patterns], self._known())
        job = FindScreenedMatches(matches, self._screen, self._cues(patterns))
        self._pages |= await self._finder.revisit(dict.fromkeys(urls, job))
        self._pages |= await searches.for_patterns(
            dict.fromkeys(self._queries(patterns), job), PAGES
        )
        if len(self._pages) < FEW_PAGES and not all(each.is_telling for each in patterns):
            poor = (phrase_query(each.phrases()) for each in patterns if not each.is_telling)
            self._pages |= await searches.for_patterns(dict.fromkeys(poor, job), FEW_PAGES)
        return await self._decide(patterns)

    def _known(self) -> frozenset[str]:
        """The names of several words that can start a run of capitals."""
        names = {bare_name(name) for pair in self._task.seeds.values() for name in pair}
        return frozenset(
            " ".join(TokenizedSentence(name).plain[1:-1]) for name in names if " " in name
        )

    async def _find_pairs(self) -> list[str]:
        """Gives the addresses of the pages that hold one."""
        pairs = self._searches.unsearched(self._trusted)
        finding = FindPairs(self._task.types, pairs, GAP)
        job = FindPairsAndRivals(finding, self._screen.forms, self._known())
        found = await self._searches.for_pairs(pairs, job)
        self._searches.note(each for own in found.values() for each in own.occurrences)
        if self._shape is None:
            self._screen = await self._first_screen()
        rivals = (each for own in found.values() for each in own.rivals)
        self._rivals += (each for each in rivals if self._screen.has_types(each.spellings))
        return [url for url, own in found.items() if own.occurrences]

    async def _first_screen(self) -> Screen:
        types, seeds = self._task.types, self._task.seeds
        found = {keys: self._searches.occurrences_of([keys]) for keys in seeds}
        written = [own[0].spellings if own else seeds[keys] for keys, own in found.items()]
        first, second = (sorts_for(types[s], (pair[s] for pair in written)) for s in (0, 1))
        one, other = (most_words(types[s], (pair[s] for pair in written)) for s in (0, 1))
        sorts = first, second
        # A country beside a place vouches for it better than the model, which misses small towns.
        is_vouched = not set(sorts).isdisjoint(LISTED)
        checked = [
            side
            for side in await self._check.sides(found.values())
            if sorts[side] not in LISTED and not (is_vouched and types[side] is ColumnType.PLACE)
        ]
        return Screen(
            self._searches.forms(),
            sorts,
            (one, other),
            known=tuple(sorted(self._known())),
            checked=tuple(checked),
            given=tuple(dict.fromkeys(keys[side] for keys in seeds for side in checked)),
        )

    def _are_alike(self) -> bool:
        """Whether both columns take the same names."""
        (first, second), (ones, others) = self._task.types, self._screen.sorts
        return first is second and not (ones and others and set(ones).isdisjoint(others))

    def _choose(self) -> tuple[dict[Pattern, float], Shape]:
        occurrences = self._searches.occurrences_of(self._trusted)
        return choose_patterns(occurrences, self._rivals, self._task.seeds, self._are_alike())

    def _take_shape(self, shape: Shape, patterns: Iterable[Pattern]) -> None:
        self._shape, side, anchors = shape, shape.anchor, None
        if self._screen.sorts[side] not in LISTED:
            anchors = tuple(keys[side] for keys in self._sound_seeds(patterns))
        self._screen = replace(self._screen, anchor=side, anchors=anchors)

    def _seed_matches(self, patterns: Iterable[Pattern]) -> list[Occurrence]:
        contexts = Contexts(self._searches.occurrences_of(self._task.seeds))
        return [each for pattern in patterns for each in contexts.matched_by(pattern)]

    def _sound_seeds(self, patterns: Iterable[Pattern]) -> list[Pair]:
        """The seeds that the patterns bear out. A wrong one vouches for nothing."""
        return list(dict.fromkeys(each.keys for each in self._seed_matches(patterns)))

    def _are_seeds_seldom(self, patterns: Iterable[Pattern]) -> bool:
        return len({each.url for each in self._seed_matches(patterns)}) < SELDOM

    async def _learn_from_words(self) -> list[str]:
        """Gives the addresses of the new pages on which one of the words joins two values."""
        task, screen = self._task, self._screen
        job = FindWordings(task.types, screen.forms, frozenset(own_words(task.relation)))
        jobs = dict.fromkeys(word_queries(task.relation, self._from_words), job)
        found = await self._searches.for_patterns(jobs, WORD_PAGES, WORDS_SHARE)
        self._wordings += (
            each
            for own in found.values()
            for each in own
            if screen.has_types(each.spellings)
            and screen.is_delimited(each.spellings, each.context, each.passage)
        )
        types_show_order = not self._are_alike() and screen.tells_sides_apart
        patterns = word_patterns(self._wordings, task.relation, task.seeds, types_show_order)
        opposed = {each._replace(turned=not each.turned) for each in task.given}
        commonest = {p: patterns[p] for p in islice(patterns, MOST_PATTERNS) if p not in opposed}
        self._from_words = await self._check.scores(screen, commonest)
        return [url for url, own in found.items() if own]

    def _anchor_names(self) -> list[str]:
        """Those with most partners first."""
        side = self._screen.anchor
        pairs = [own[0].spellings for own in self._pairs.values()]
        seeds, found = self._task.seeds, self._searches.occurrences
        pairs = pairs or [seeds[keys] for keys, own in found.items() if own and keys in seeds]
        return [name for name, _ in Counter(pair[side] for pair in pairs).most_common()]

    def _cues(self, patterns: dict[Pattern, float]) -> frozenset[str]:
        """A sentence without any of these words cannot give a pair with what is known now."""
        told = (
            max(filter(is_telling, each.middle), key=len) for each in patterns if each.is_telling
        )
        given = (token for each in self._task.given for token in each.literals)
        names = (bare_name(name) for name in self._anchor_names())
        return frozenset(word for text in (*told, *given, *names) for word in words_in(text)[-1:])

    def _leads(self) -> list[str]:
        """The words that most often come before a pair, such as "born in"."""
        known = self._searches.occurrences_of(self._trusted)
        matched = (each for own in self._pairs.values() for each in own)
        uses = {(each.context.left, each.keys): 0 for each in (*known, *matched)}
        counts = Counter(left for left, _ in uses if any(map(is_telling, left)))
        common = (left for left, count in counts.most_common(LEADS) if count >= LEAD_PAIRS)
        return [" ".join(filter(str.isalnum, left)) for left in common]

    def _queries(self, patterns: dict[Pattern, float]) -> list[KeywordQuery]:
        """A pattern with no word to search for is found through the names that anchor it."""
        phrases = [each.phrases() for each in patterns if any(map(is_telling, each.literals))]
        is_vague = not all(each.is_telling for each in patterns)
        names = self._anchor_names()[:ANCHORS_SEARCHED] if is_vague else []
        leads = [*((phrase,) for phrase in self._leads()), ()] if names else []
        anchored = (KeywordQuery(name, keywords=lead) for name in names for lead in leads)
        turns = zip_longest(map(phrase_query, phrases), anchored)
        return [query for turn in turns for query in turn if query]

    def _usage(self, side: int, pairs: Iterable[Pair]) -> Usage:
        return Usage([*self._pages.values()], side, {keys[side] for keys in pairs})

    def _barred(self, candidates: Candidates) -> tuple[str, ...]:
        misused = candidates.misused(self._usage(1 - self._screen.anchor, self._trusted))
        return tuple(dict.fromkeys([*candidates.barred(), *misused]))

    async def _with_svm(
        self, screen: Screen, candidates: Candidates, patterns: Mapping[Pattern, float]
    ) -> Screen:
        known = self._searches.occurrences_of(self._trusted)
        stated = (each for each in known if any(p.covers(each.context) for p in patterns))
        right, wrong = await asyncio.to_thread(candidates.examples, screen, self._trusted, stated)
        if min(len(right), len(wrong)) < svm.LEAST_OF_A_CLASS:
            return screen
        return await self._finder.parsers.run(svm.fitted, screen, right, wrong)

    def _with_anchors(
        self, screen: Screen, candidates: Candidates, patterns: Mapping[Pattern, float]
    ) -> Screen:
        if screen.sorts[screen.anchor] in LISTED or candidates.is_mostly_about(self._task.seeds):
            return replace(screen, anchors=None)
        seeds = self._sound_seeds(patterns)
        usage = self._usage(screen.anchor, seeds)
        return replace(screen, anchors=candidates.anchors(screen, seeds, usage))

    async def _decide(self, patterns: dict[Pattern, float]) -> IterationResult:
        """Which matches on all the pages so far to believe, and the screen that says so."""
        task, pages, shape = self._task, [*self._pages.values()], self._shape or Shape()
        vague = [each for each in patterns if not each.is_telling and each not in task.given]
        candidates = await asyncio.to_thread(Candidates, pages, patterns, set(vague), shape)
        screen = replace(
            self._screen,
            vague=tuple(each.text(task.columns) for each in vague),
            barred=await asyncio.to_thread(self._barred, candidates),
        )
        if vague:
            screen = await self._with_svm(screen, candidates, patterns)
        screen = await asyncio.to_thread(self._with_anchors, screen, candidates, patterns)
        pairs = await asyncio.to_thread(candidates.believed, screen, task.seeds)
        pairs = await self._check.passing_pairs(screen, pairs, task.seeds)
        self._screen, self._pairs = screen, pairs
        self._trusted = task.seeds | self._to_learn_from(vague)
        confidences = {keys: confidence_of(own, patterns) for keys, own in pairs.items()}
        used = {pattern for own in pairs.values() for each in own for pattern in each.patterns}
        patterns = {p: score for p, score in patterns.items() if p in used or p in task.given}
        # Later queries send the keywords anywhere, so names from a corpus alone are left out.
        is_public = vague and self._finder.uses_network
        keywords = self._anchor_names() if is_public else ()
        return IterationResult(screen, patterns, pairs, confidences, keywords)

    def _to_learn_from(self, vague: list[Pattern]) -> dict[Pair, Pair]:
        task, screen, pairs = self._task, self._screen, self._pairs
        pages = {keys: len({each.url for each in own}) for keys, own in pairs.items()}
        # A new anchor is not learned from, so that one mistake does not lead to the next.
        given = {keys[screen.anchor] for keys in task.seeds}
        sound = (
            keys
            for keys, own in pairs.items()
            if screen.anchors is None
            or keys[screen.anchor] in given
            or any(pattern not in vague for each in own for pattern in each.patterns)
        )
        ranked = sorted(sound, key=lambda keys: -pages[keys])
        lacking = ENOUGH_PAIRS - len(task.seeds)
        best = [k for place, k in enumerate(ranked) if place < lacking or pages[k] >= TRUSTED_FROM]
        return {keys: pairs[keys][0].spellings for keys in best}
