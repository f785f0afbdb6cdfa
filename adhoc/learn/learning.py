"""One LEARN RELATION: iterates while there is time, then stores all that it has at once."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from adhoc.engine.query.page_finder import PageFinder
from adhoc.engine.report import Run
from adhoc.engine.writer import Writer
from adhoc.extract.patterns.name_types import prepare_name_types
from adhoc.extract.patterns.screen import Pair
from adhoc.learn.default_learner import DefaultLearner
from adhoc.learn.merging import LEAST_PAIRS
from adhoc.learn.occurrences import MakeMentions, Occurrence
from adhoc.learn.pronto import Pronto
from adhoc.learn.pronto_filters import PatternFilter
from adhoc.learn.schedule import Schedule
from adhoc.learn.searches import LearnerSearches
from adhoc.learn.task import IterationResult, LearningTask
from adhoc.learn.type_check import TypeCheck
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Finding, Mention
from adhoc.model.page import Passage
from adhoc.model.patterns import Pattern, read_pattern
from adhoc.model.relation import Relation
from adhoc.model.run import Stop
from adhoc.store.patterns import LearnedPattern

MOST_QUOTES = 5  # of a pair
MOST_KEYWORDS = 30
SEEDS_NAMED = 5
COMMIT_SECONDS, SECONDS_A_MENTION = 0.2, 0.002
"""The time kept back for storing the result."""

Place = tuple[str, int, Pair]


class Learning:
    """`relation` has the seeds, and the user's own patterns."""

    def __init__(self, relation: Relation, filter_name: str | None, iterations: int) -> None:
        self._task = LearningTask(relation)
        self._filter_name, self._iterations = filter_name, iterations
        self._checks_types = not filter_name and any(kind.is_entity for kind in self._task.types)
        self._why_unchecked = ""
        self._mentions: dict[Place, list[Mention]] = {}
        self._learned_in: dict[Pattern, int] = {}
        self._latest: tuple[IterationResult, list[Occurrence]] | None = None
        self._found: set[Pair] = set()
        self._iterations_done = 0
        self._was_cut_short = False
        self._stored: tuple[int, int, int] | None = None
        """How many pairs, patterns and seeds."""

    def set_up(self) -> None:
        """The work that is outside the statement's clock."""
        try:
            if self._checks_types:
                prepare_name_types()
        except AdhocError as error:  # a machine with no network can still learn
            self._checks_types, self._why_unchecked = False, str(error)

    async def run(self, finder: PageFinder) -> None:
        schedule = Schedule(finder.clock, self._iterations, COMMIT_SECONDS)
        searches = LearnerSearches(self._task, finder, schedule)
        finder.tally.stage = "looking for the seeds"
        try:
            await self._iterate(finder, schedule, searches)
        except TimeoutError:
            self._was_cut_short = True
        finally:
            self._was_cut_short |= finder.was_cut_short
            self._found.update(keys for keys, own in searches.occurrences.items() if own)
            if self._latest and self._latest[1]:  # after Ctrl-C too
                self._found.update(self._latest[0].pairs)
                finder.writer.write(self._store, finder.writer, finder.clock.seconds, *self._latest)

    def _learner(
        self, finder: PageFinder, schedule: Schedule, searches: LearnerSearches
    ) -> DefaultLearner | Pronto:
        task, name = self._task, self._filter_name
        if name:
            return Pronto(task, searches, PatternFilter(name, task, searches, finder, schedule))
        checked = [side for side in (0, 1) if self._checks_types and task.types[side].is_entity]
        return DefaultLearner(
            task, searches, finder, TypeCheck(task.types, checked, finder.parsers)
        )

    async def _iterate(
        self, finder: PageFinder, schedule: Schedule, searches: LearnerSearches
    ) -> None:
        learner, clock = self._learner(finder, schedule, searches), finder.clock
        for iteration in range(1, self._iterations + 1):
            schedule.iterations_left = self._iterations - iteration + 1
            before = clock.seconds - finder.seconds_searching
            async with asyncio.timeout(schedule.seconds_left):
                result = await learner.iterate()
                if not result.patterns:
                    if searches.unsearched(self._task.seeds):
                        continue
                    return
                quoted = await self._quote(finder, searches, result)
            self._latest, self._iterations_done = (result, quoted), iteration
            schedule.seconds_computing = clock.seconds - finder.seconds_searching - before
            schedule.seconds_reserved = COMMIT_SECONDS + SECONDS_A_MENTION * len(quoted)
            for pattern in result.patterns:
                self._learned_in.setdefault(pattern, iteration)
            done = f"iteration {iteration} of {self._iterations}"
            finder.tally.stage = f"{len(result.pairs):,} pairs after {done}"

    async def _quote(
        self, finder: PageFinder, searches: LearnerSearches, result: IterationResult
    ) -> list[Occurrence]:
        """The occurrences that are to be evidence, once their mentions are made."""
        task = self._task
        seeds = {keys: own for keys, own in searches.occurrences.items() if keys in task.seeds}
        chosen = [
            each
            for own in (seeds | dict(result.pairs)).values()
            for each in list({each.url: each for each in reversed(own)}.values())[-MOST_QUOTES:]
        ]
        new: defaultdict[str, list[Occurrence]] = defaultdict(list)
        for each in chosen:
            if _place(each) not in self._mentions:
                new[each.url].append(each)
        jobs = {url: MakeMentions(task.relation, self._findings(own)) for url, own in new.items()}
        for url, mentions in (await finder.revisit(jobs, quoted=True)).items():
            self._mentions.update(zip(map(_place, new[url]), mentions, strict=True))
        return [each for each in chosen if self._mentions.get(_place(each))]

    def _findings(self, occurrences: Sequence[Occurrence]) -> list[tuple[Passage, Finding]]:
        return [
            (each.passage, Finding(dict(zip(self._task.columns, each.spellings, strict=True)), 1.0))
            for each in occurrences
        ]

    def _store(
        self, writer: Writer, seconds: float, result: IterationResult, occurrences: list[Occurrence]
    ) -> None:
        task = self._task
        own_texts = {read_pattern(text, task.columns): text for text, _ in task.relation.patterns}
        texts = {p: own_texts.get(p) or p.text(task.columns) for p in result.patterns}
        mentions, seeds = [], dict.fromkeys(task.relation.seeds)
        for each in occurrences:
            [mention] = self._mentions[_place(each)]
            confidence = result.confidences.get(each.keys, 1.0)
            found_by = tuple(texts[pattern] for pattern in each.patterns)
            if each.keys in task.seeds:  # the page may give one of its names in full
                first, second = (str(mention.values[column]) for column in self._task.columns)
                seeds[first, second], confidence, found_by = None, 1.0, ()
            mentions.append(replace(mention, confidence=round(confidence, 3), patterns=found_by))
        matched = Counter(
            pattern
            for own in result.pairs.values()
            for pattern in {pattern for each in own for pattern in each.patterns}
        )
        patterns = [
            LearnedPattern(texts[p], round(score, 3), matched[p], self._learned_in[p])
            for p, score in result.patterns.items()
            if p not in task.given
        ]
        if task.relation.symmetric:
            seeds |= dict.fromkeys((second, first) for first, second in seeds)
        keywords = dict.fromkeys([*task.relation.keywords, *result.keywords[:MOST_KEYWORDS]])
        relation = replace(
            task.relation,
            seeds=tuple(seeds),
            screen=result.screen.to_json(),
            keywords=tuple(keywords),
        )
        store = writer.store
        facts = store.create_learned(relation, patterns, writer.run_id, seconds, mentions)
        writer.announce(facts)
        seeds_found = {each.keys for each in occurrences} & task.seeds.keys()
        self._stored = len(facts), len(texts), len(seeds_found)

    def failure(self, run: Run) -> str | None:
        """Why nothing was made. None when something was, or Ctrl-C came first."""
        if self._stored or run.stop_reason is Stop.INTERRUPTED:
            return None
        name, seeds = self._task.relation.name, len(self._task.seeds)
        found = seeds - len(self._missed())
        if self._was_cut_short or run.stop_reason is Stop.DEADLINE:
            cause = (
                "the time was up before an iteration had found anything. Give it a longer WITHIN"
            )
        elif not seeds:
            cause = "its patterns and words match nowhere. Give it seeds with FROM"
        elif found < LEAST_PAIRS:
            cause = (
                f"{found or 'none'} of the {seeds} seeds is in "
                f"the pages found, and it takes {LEAST_PAIRS}. A seed counts where a sentence has "
                "its two values close together, spelt as in the seeds"
            )
        else:
            cause = (
                f"the {found} seeds that were found have no telling wording in common. "
                "Give more seeds, better known ones, or KEYWORDS"
            )
        return f"{name} was not made: {cause}."

    def notes(self) -> Iterator[str]:
        name = self._task.relation.name
        if not self._stored:
            yield f"{name} was not made, since its first iteration had not ended."
            return
        pairs, patterns, seeds = self._stored
        yield (
            f"Learned {name} in {self._iterations_done} of {self._iterations} iterations. "
            f"New pairs: {max(pairs - seeds, 0):,}; seeds found: {seeds:,}; patterns: {patterns:,}."
        )
        if missed := self._missed():
            more = f" and {len(missed) - SEEDS_NAMED:,} more" if len(missed) > SEEDS_NAMED else ""
            named = "; ".join(", ".join(seed) for seed in missed[:SEEDS_NAMED])
            yield f"Seeds that no page gave, and that are therefore no rows: {named}{more}."
        if self._was_cut_short:
            yield "Some searches were cut short for time: a longer WITHIN may learn more."
        if self._why_unchecked:
            yield f"Names were checked by their words alone, since {self._why_unchecked}."

    def _missed(self) -> list[Pair]:
        return [seed for keys, seed in self._task.seeds.items() if keys not in self._found]


def _place(occurrence: Occurrence) -> Place:
    return occurrence.url, occurrence.passage.start, occurrence.spellings
