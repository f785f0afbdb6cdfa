"""One LEARN RELATION: iterates while there is time, then stores all that it has at once."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from adhoc.engine.query.page_finder import PageFinder
from adhoc.engine.report import Run
from adhoc.extract.patterns.arguments import keys_of
from adhoc.extract.patterns.screen import Pair
from adhoc.learn.default_learner import Careful
from adhoc.learn.merging import LEAST_PAIRS
from adhoc.learn.pronto import Pronto
from adhoc.learn.sightings import Quoting, Sighting
from adhoc.learn.study import Harvest, Study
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
COMMIT_SECONDS, SECONDS_A_MENTION = 0.2, 0.0002
"""The time kept back for storing the result."""

Place = tuple[str, int, Pair]


class Learning:
    """`relation` has the seeds, and the user's own patterns."""

    def __init__(self, relation: Relation, filter_name: str | None, iterations: int) -> None:
        self._columns = tuple(key.name for key in relation.keys)
        self._texts = {read_pattern(text, self._columns): text for text, _ in relation.patterns}
        self._relation = replace(relation, seeds=_distinct_seeds(relation))
        self._filter_name, self._iterations = filter_name, iterations
        self._mentions: dict[Place, list[Mention]] = {}
        self._learned_in: dict[Pattern, int] = {}
        self._best: tuple[Harvest, list[Sighting]] | None = None
        self._study: Study | None = None
        self._done = 0
        self._stored: tuple[int, int, int] | None = None

    async def run(self, finder: PageFinder) -> None:
        clock = finder.clock
        study = self._study = Study(self._relation, finder, self._iterations, clock.budget)
        method = Pronto(study, self._filter_name) if self._filter_name else Careful(study)
        finder.tally.stage = "looking for the seeds"
        try:
            for study.iteration in range(1, self._iterations + 1):
                quoted = len(self._best[1]) if self._best else 0
                reserve = COMMIT_SECONDS + SECONDS_A_MENTION * quoted
                study.ends = clock.budget - min(reserve, clock.budget / 3)
                before = clock.seconds - finder.seconds_searching
                async with asyncio.timeout(study.ends - clock.seconds):
                    harvest = await method.iterate()
                    if not harvest.patterns:
                        if study.unsearched(study.seeds):
                            continue
                        break
                    self._best = harvest, await self._quote(study, harvest)
                self._done = study.iteration
                study.deliberation = clock.seconds - finder.seconds_searching - before
                for pattern in harvest.patterns:
                    self._learned_in.setdefault(pattern, study.iteration)
                done = f"iteration {self._done} of {self._iterations}"
                finder.tally.stage = f"{len(harvest.pairs):,} pairs after {done}"
        except TimeoutError:
            finder.was_cut_short = True
        finally:
            if self._best and self._best[1]:  # after Ctrl-C too
                finder.writer.write(self._store, study, *self._best)

    async def _quote(self, study: Study, harvest: Harvest) -> list[Sighting]:
        """The sightings that are to be evidence, once their mentions are made."""
        pairs = {keys: own for keys, own in study.occurrences.items() if keys in study.seeds}
        chosen = [
            each
            for own in (pairs | dict(harvest.pairs)).values()
            for each in list({each.url: each for each in reversed(own)}.values())[-MOST_QUOTES:]
        ]
        new: defaultdict[str, list[Sighting]] = defaultdict(list)
        for each in chosen:
            if _place(each) not in self._mentions:
                new[each.url].append(each)
        jobs = {url: Quoting(self._relation, self._findings(own)) for url, own in new.items()}
        for url, mentions in (await study.finder.revisit(jobs, quoted=True)).items():
            self._mentions.update(zip(map(_place, new[url]), mentions, strict=True))
        return [each for each in chosen if self._mentions.get(_place(each))]

    def _findings(self, sightings: Sequence[Sighting]) -> list[tuple[Passage, Finding]]:
        return [
            (each.passage, Finding(dict(zip(self._columns, each.spellings, strict=True)), 1.0))
            for each in sightings
        ]

    def _store(self, study: Study, harvest: Harvest, sightings: list[Sighting]) -> None:
        writer, seconds = study.finder.writer, study.finder.clock.seconds
        texts = {p: self._texts.get(p) or p.text(self._columns) for p in harvest.patterns}
        mentions, seeds = [], dict.fromkeys(self._relation.seeds)
        for each in sightings:
            [mention] = self._mentions[_place(each)]
            confidence = harvest.confidences.get(each.keys, 1.0)
            found_by = tuple(texts[pattern] for pattern in each.patterns)
            if each.keys in study.seeds:  # the page may give one of its names in full
                first, second = (str(mention.values[column]) for column in self._columns)
                seeds[first, second], confidence, found_by = None, 1.0, ()
            mentions.append(replace(mention, confidence=round(confidence, 3), patterns=found_by))
        matched = Counter(
            pattern
            for own in harvest.pairs.values()
            for pattern in {pattern for each in own for pattern in each.patterns}
        )
        patterns = [
            LearnedPattern(texts[p], round(score, 3), matched[p], self._learned_in[p])
            for p, score in harvest.patterns.items()
            if p not in study.given
        ]
        relation = replace(
            self._relation,
            seeds=tuple(seeds),
            screen=harvest.screen.to_json(),
            keywords=tuple(harvest.keywords[:MOST_KEYWORDS]),
        )
        store = writer.store
        facts = store.create_learned(relation, patterns, writer.run_id, seconds, mentions)
        writer.announce(facts)
        self._stored = len(facts), len(texts), len({s.keys for s in sightings} & study.seeds.keys())

    def failure(self, run: Run) -> str | None:
        """Why nothing was made. None when something was, or Ctrl-C came first."""
        study, name = self._study, self._relation.name
        if self._stored or run.stop_reason is Stop.INTERRUPTED:
            return None
        found = len(study.seeds) - len(self._missed()) if study else 0
        if study is None or study.finder.was_cut_short or run.stop_reason is Stop.DEADLINE:
            cause = (
                "the time was up before an iteration had found anything. Give it a longer WITHIN"
            )
        elif not study.seeds:
            cause = "its patterns match nowhere. Give it seeds with FROM, or other patterns"
        elif found < LEAST_PAIRS:
            cause = (
                f"{found or 'none'} of the {len(study.seeds)} seeds is in "
                f"the pages found, and it takes {LEAST_PAIRS}. A seed counts where a sentence has "
                "its two values close together, spelt as in the seeds"
            )
        else:
            cause = (
                f"the {found} seeds that were found have no telling wording in common. "
                "Give more seeds, or better known ones"
            )
        return f"{name} was not made: {cause}."

    def notes(self) -> Iterator[str]:
        name = self._relation.name
        if not (self._stored and self._study):
            yield f"{name} was not made, since its first iteration had not ended."
            return
        pairs, patterns, seeds = self._stored
        yield (
            f"Learned {name} in {self._done} of {self._iterations} iterations. "
            f"New pairs: {max(pairs - seeds, 0):,}; seeds found: {seeds:,}; patterns: {patterns:,}."
        )
        if missed := self._missed():
            more = f" and {len(missed) - SEEDS_NAMED:,} more" if len(missed) > SEEDS_NAMED else ""
            named = "; ".join(", ".join(seed) for seed in missed[:SEEDS_NAMED])
            yield f"Seeds that no page gave, and that are therefore no rows: {named}{more}."
        if self._study.finder.was_cut_short:
            yield "Some searches were cut short for time: a longer WITHIN may learn more."

    def _missed(self) -> list[Pair]:
        assert self._study
        found = {keys for keys, own in self._study.occurrences.items() if own}
        found.update(self._best[0].pairs if self._best else ())
        return [seed for keys, seed in self._study.seeds.items() if keys not in found]


def _place(sighting: Sighting) -> Place:
    return sighting.url, sighting.passage.start, sighting.spellings


def _distinct_seeds(relation: Relation) -> tuple[Pair, ...]:
    """Fails for too few, and for one that is not of its column's type."""
    first, second = relation.keys
    seeds: dict[Pair, Pair] = {}
    for seed in relation.seeds:
        keys = keys_of((first.type, second.type), seed)
        for column, key, text in zip(relation.keys, keys, seed, strict=True):
            if not any(map(str.isalnum, key)):
                raise AdhocError(f"{text!r} in the seeds is no {column.type}, as {column.name} is")
        seeds.setdefault(keys, seed)
    if len(seeds) < LEAST_PAIRS and not relation.patterns:
        raise AdhocError(
            f"{relation.name} needs at least {LEAST_PAIRS} different seeds, and has {len(seeds)}. "
            "About ten work well: name their file or table after FROM, or first insert a pattern "
            "into the table patterns"
        )
    return tuple(seeds.values())
