"""Our way of learning: PRONTO's loop, held back from drifting by the Ideas."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from adhoc.extract.patterns.arguments import Sentence
from adhoc.extract.patterns.screen import Pair, Screen
from adhoc.extract.patterns.types import Sort, most_words, sorts_for
from adhoc.learn import svm
from adhoc.learn.choosing import Shape, choose_patterns
from adhoc.learn.ideas import ALL_IDEAS, Ideas
from adhoc.learn.judging import Case, Pairs
from adhoc.learn.merging import Contexts
from adhoc.learn.scouting import Catch, Catching, Neighbours, words_in
from adhoc.learn.sightings import Matches, Occurrences, Sighting
from adhoc.learn.study import Harvest, Study, phrase_query
from adhoc.learn.usage import Usage
from adhoc.model.patterns import Pattern, is_telling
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
_LISTED = ((Sort.COUNTRY,), (Sort.STATE,))


class Careful:
    def __init__(self, study: Study, ideas: Ideas = ALL_IDEAS) -> None:
        self._study, self._ideas = study, ideas
        self._trusted = dict(study.seeds)
        """The pairs to learn from, best first."""
        self._pairs: Pairs = {}
        self._others: list[Sighting] = []
        self._catches: dict[str, Catch] = {}
        self._screen = Screen(study.forms())
        self._shape: Shape | None = None

    async def iterate(self) -> Harvest:
        study = self._study
        urls = await self._match_tuples()
        patterns = study.given | await asyncio.to_thread(self._choose)
        if not patterns:
            return Harvest(self._screen, {}, {}, {})
        matches = Matches(study.types, self._screen.forms, [*patterns], self._known())
        job = Catching(matches, self._screen, self._cues(patterns))
        self._catches |= await study.finder.revisit(dict.fromkeys(urls, job))
        jobs = dict.fromkeys(self._queries(patterns), job)
        self._catches |= await study.search_patterns(jobs, PAGES)
        if len(self._catches) < FEW_PAGES and not all(each.is_telling for each in patterns):
            poor = (phrase_query(each.phrases()) for each in patterns if not each.is_telling)
            self._catches |= await study.search_patterns(dict.fromkeys(poor, job), FEW_PAGES)
        return await self._judge(patterns)

    def _known(self) -> frozenset[str]:
        """The names of several words that can start a run of capitals."""
        names = {bare_name(name) for pair in self._study.seeds.values() for name in pair}
        return frozenset(" ".join(Sentence(name).plain[1:-1]) for name in names if " " in name)

    async def _match_tuples(self) -> list[str]:
        """Gives the addresses of the pages that hold one."""
        study = self._study
        pairs = study.unsearched(self._trusted)
        job = Neighbours(Occurrences(study.types, pairs, GAP), self._screen.forms, self._known())
        found = await study.search_pairs(pairs, job)
        study.note_occurrences(each for own in found.values() for each in own.occurrences)
        if self._shape is None:
            self._screen = self._first_screen()
        others = (each for own in found.values() for each in own.others)
        self._others += (each for each in others if self._screen.has_types(each.spellings))
        return [url for url, own in found.items() if own.occurrences]

    def _first_screen(self) -> Screen:
        study = self._study
        screen = Screen(study.forms(), known=tuple(sorted(self._known())))
        if Ideas.TYPES not in self._ideas:
            return screen
        written = [
            own[0].spellings if (own := study.occurrences.get(k)) else seed
            for k, seed in study.seeds.items()
        ]
        first, second = (sorts_for(study.types[s], (pair[s] for pair in written)) for s in (0, 1))
        one, other = (most_words(study.types[s], (pair[s] for pair in written)) for s in (0, 1))
        return replace(screen, sorts=(first, second), most_words=(one, other))

    def _occurrences(self) -> list[Sighting]:
        return [each for keys in self._trusted for each in self._study.occurrences.get(keys, ())]

    def _choose(self) -> dict[Pattern, float]:
        strict = Ideas.AGREEMENT in self._ideas
        (first, second), sorts = self._study.types, self._screen.sorts
        alike = first is second and not set(sorts[0]).isdisjoint(sorts[1])
        patterns, shape = choose_patterns(
            self._occurrences(), self._others, self._study.seeds, alike, strict
        )
        if self._shape is None and patterns:  # later pairs were chosen to fit it
            self._shape = shape
            side, anchors = shape.anchor, None
            if self._needs_anchors(side):
                anchors = tuple(keys[side] for keys in self._sound_seeds(patterns))
            self._screen = replace(self._screen, anchor=side, anchors=anchors)
        return patterns

    def _needs_anchors(self, side: int) -> bool:
        return Ideas.ANCHORS in self._ideas and self._screen.sorts[side] not in _LISTED

    def _sound_seeds(self, patterns: dict[Pattern, float]) -> list[Pair]:
        """The seeds that the patterns bear out. A wrong one vouches for nothing."""
        study = self._study
        contexts = Contexts(
            each for keys in study.seeds for each in study.occurrences.get(keys, ())
        )
        return [*{each.keys: 0 for pattern in patterns for each in contexts.matched_by(pattern)}]

    def _anchor_names(self) -> list[str]:
        """Those with most partners first."""
        side = self._screen.anchor
        pairs = [own[0].spellings for own in self._pairs.values()]
        seeds = self._study.seeds
        pairs = pairs or [
            seeds[k] for k, own in self._study.occurrences.items() if own and k in seeds
        ]
        return [name for name, _ in Counter(pair[side] for pair in pairs).most_common()]

    def _cues(self, patterns: dict[Pattern, float]) -> frozenset[str]:
        """A sentence without any of these words cannot give a pair with what is known now."""
        told = (
            max(filter(is_telling, each.middle), key=len) for each in patterns if each.is_telling
        )
        given = (token for each in self._study.given for token in each.literals)
        names = (bare_name(name) for name in self._anchor_names())
        return frozenset(word for text in (*told, *given, *names) for word in words_in(text)[-1:])

    def _leads(self) -> list[str]:
        """The words that most often come before a pair, such as "born in"."""
        sightings = (*self._occurrences(), *(e for own in self._pairs.values() for e in own))
        uses = {(each.context.left, each.keys): 0 for each in sightings}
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

    def _usage(self, side: int, pairs: Iterable[Pair]) -> Usage | None:
        if Ideas.USAGE not in self._ideas:
            return None
        return Usage([*self._catches.values()], side, {keys[side] for keys in pairs})

    def _barred(self, case: Case) -> tuple[str, ...]:
        barred = case.barred() if Ideas.SHAPE in self._ideas else []
        usage = self._usage(1 - self._screen.anchor, self._trusted)
        return tuple(dict.fromkeys([*barred, *(case.misused(usage) if usage else ())]))

    async def _judge(self, patterns: dict[Pattern, float]) -> Harvest:
        study, ideas, screen = self._study, self._ideas, self._screen
        vague = [each for each in patterns if not each.is_telling and each not in study.given]
        shape = self._shape or Shape()
        case = await asyncio.to_thread(Case, [*self._catches.values()], patterns, set(vague), shape)
        columns = [key.name for key in study.relation.keys]
        screen = replace(screen, vague=tuple(each.text(columns) for each in vague))
        screen = replace(screen, barred=await asyncio.to_thread(self._barred, case))
        if Ideas.SVM in ideas and vague:
            stated = (
                each
                for each in self._occurrences()
                if any(p.covers(each.context) for p in patterns)
            )
            right, wrong = await asyncio.to_thread(case.examples, screen, self._trusted, stated)
            if min(len(right), len(wrong)) >= svm.LEAST_OF_A_CLASS:
                parsers = study.finder.parsers
                screen = await parsers.run(svm.fitted, screen, right, wrong)
        if case.is_mostly_about(study.seeds):
            screen = replace(screen, anchors=None)
        elif self._needs_anchors(screen.anchor):
            seeds = self._sound_seeds(patterns)
            usage = await asyncio.to_thread(self._usage, screen.anchor, seeds)
            screen = replace(
                screen, anchors=await asyncio.to_thread(case.anchors, screen, seeds, usage)
            )
        pairs = await asyncio.to_thread(case.believed, screen, study.seeds, Ideas.SHAPE in ideas)
        self._screen, self._pairs = screen, pairs
        self._trusted = study.seeds | self._to_learn_from(vague)
        confidences = {keys: case.confidence(own) for keys, own in pairs.items()}
        used = {pattern for own in pairs.values() for each in own for pattern in each.patterns}
        patterns = {p: score for p, score in patterns.items() if p in used or p in study.given}
        # Later queries send the keywords anywhere, so names from a corpus alone are left out.
        is_public = vague and study.finder.uses_network
        keywords = self._anchor_names() if is_public else ()
        return Harvest(screen, patterns, pairs, confidences, keywords)

    def _to_learn_from(self, vague: list[Pattern]) -> dict[Pair, Pair]:
        study, screen, pairs = self._study, self._screen, self._pairs
        pages = {keys: len({each.url for each in own}) for keys, own in pairs.items()}
        # A new anchor is not learned from, so that one mistake does not lead to the next.
        given = {keys[screen.anchor] for keys in study.seeds}
        sound = (
            keys
            for keys, own in pairs.items()
            if screen.anchors is None
            or keys[screen.anchor] in given
            or any(pattern not in vague for each in own for pattern in each.patterns)
        )
        ranked = sorted(sound, key=lambda keys: -pages[keys])
        lacking = ENOUGH_PAIRS - len(study.seeds)
        best = [k for place, k in enumerate(ranked) if place < lacking or pages[k] >= TRUSTED_FROM]
        return {keys: pairs[keys][0].spellings for keys in best}
