"""Takes search hits to ranked pages: fetched, parsed and put on the frontier."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

from adhoc.engine import tasks
from adhoc.engine.query.context import Context
from adhoc.engine.query.frontier import Lead, facts_per_cost
from adhoc.engine.query.goals import PROMISING, Goal
from adhoc.engine.query.page_loader import Library
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.query.reading import Reader
from adhoc.engine.workers import Pool, WorkerLostError
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.search.protocol import Hit

T = TypeVar("T")

UNSEEN_TEXT = 0.15  # what a page is worth beyond what its snippet shows
CHUNK = 15  # documents sent to a parser at once
MOST_LOADING = 200
MOST_PARSING = 12
MOST_CLEANING = 4


@dataclass(eq=False, slots=True)
class Prospect:
    """A page that is known to be there, and is not in memory."""

    goal: Goal
    hit: Hit
    value: float
    order: int
    at_hand: bool = False
    """It is in a corpus or the store, and need not be fetched again."""

    @property
    def priority(self) -> float:
        return self.goal.weight * self.value


def _queue() -> BestFirst[Prospect]:
    return BestFirst(lambda prospect: prospect.priority)


async def parse_apart(
    parsers: Pool,
    function: Callable[..., list[T | Skipped]],
    sources: Sequence[Document | Page | tasks.Visit[Any]],
    *arguments: object,
) -> list[T | Skipped]:
    """A document that crashes or stalls its parser costs that document alone."""
    try:
        return await parsers.run(function, sources, *arguments, limit=tasks.PARSE_SECONDS)
    except WorkerLostError as error:
        if len(sources) == 1:
            return [Skipped(sources[0].url, f"parsing {error}")]
        return [(await parse_apart(parsers, function, [one], *arguments))[0] for one in sources]


class Supply:
    """`saved` is an earlier run's `state()`, to go on from."""

    def __init__(
        self, context: Context, library: Library, reader: Reader, saved: Mapping[str, Any]
    ) -> None:
        self._context, self._reader, self._saved = context, reader, dict(saved)
        self._library = library
        self._waiting = _queue()
        self._parked: defaultdict[str, BestFirst[Prospect]] = defaultdict(_queue)
        """By host, for those that had no room."""
        self._of_goal: defaultdict[Goal, set[Prospect]] = defaultdict(set)
        self._order = count()
        self.loading = self.parsing = self._cleaning = 0

    def __len__(self) -> int:
        return len(self._waiting) + sum(map(len, self._parked.values()))

    def promote(self, goal: Goal) -> None:
        """To be called for a new goal, and when a goal's weight has risen."""
        for url, value, at_hand in self._saved.pop(goal.identity, ()):
            goal.seen.add(url)
            if value is not None:
                self._wait(Prospect(goal, Hit(url), value, next(self._order), at_hand))
        for prospect in self._of_goal.get(goal, ()):
            if prospect in self._waiting:
                self._waiting.push(prospect)

    def _wait(self, prospect: Prospect) -> None:
        self._of_goal[prospect.goal].add(prospect)
        self._waiting.push(prospect)

    async def offer(self, goal: Goal, hits: Sequence[Hit]) -> tuple[list[float], int]:
        """Takes in a search's hits. Gives the values of their passages, and how many are new."""
        fresh = {hit.url: hit for hit in hits if hit.url not in goal.seen}
        goal.seen.update(fresh)
        prospects = [
            Prospect(goal, hit, 1.0, next(self._order), hit.document is not None)
            for hit in fresh.values()
        ]
        self._of_goal[goal].update(prospects)
        elsewhere = [prospect for prospect in prospects if prospect.hit.document is None]
        values = self._snippet_chances(goal, [prospect.hit for prospect in elsewhere])
        for prospect, value in zip(elsewhere, values, strict=True):
            prospect.value = UNSEEN_TEXT + (1 - UNSEEN_TEXT) * value
            self._wait(prospect)
        if goal.name is None:  # a name's later results seldom hold more than their snippets show
            values = [prospect.value for prospect in elsewhere]
        at_hand = [(p, p.hit.document) for p in prospects if p.hit.document]
        for first in range(0, len(at_hand), CHUNK):
            values += await self._rank(at_hand[first : first + CHUNK])
        return values, len(prospects)

    def _snippet_chances(self, goal: Goal, hits: Sequence[Hit]) -> list[float]:
        snippets = [Passage(hit.title, "", f"{hit.title}. {hit.snippet[:1000]}") for hit in hits]
        features = goal.wanted.featurizer.transform(snippets, goal.wanted.names)
        return goal.ranker.chances(features).tolist() if hits else []

    async def dispatch(self, is_worth: Callable[[float, bool], bool]) -> None:
        """Starts loading the pages that `is_worth(priority, local)` accepts."""
        for lead in self._context.frontier.overflow():
            self._wait(Prospect(lead.goal, Hit(lead.url), lead.best, lead.order, lead.is_at_hand))
        for host, parked in list(self._parked.items()):
            if (prospect := parked.best()) is None:
                del self._parked[host]
            elif self._library.has_room(prospect.hit.url):
                parked.discard(prospect)
                self._waiting.push(prospect)
        while (
            self.loading < MOST_LOADING
            and self.parsing < MOST_PARSING
            and (prospect := self._waiting.best())
            and is_worth(prospect.priority, prospect.at_hand)
        ):
            self._waiting.discard(prospect)
            if self._library.has_room(prospect.hit.url):
                self.loading += 1
                self._context.spawn(self._load(prospect))
                await asyncio.sleep(0)  # lets it take its host's slot
            else:
                self._parked[prospect.hit.url.partition("//")[2].partition("/")[0]].push(prospect)

    async def _load(self, prospect: Prospect) -> None:
        try:
            source = await self._library.load(prospect.hit, stored_will_do=prospect.at_hand)
        finally:
            self.loading -= 1
        if isinstance(source, Skipped):
            self._of_goal[prospect.goal].discard(prospect)
            self._lose(prospect, source)
        else:
            await self._rank([(prospect, source)])

    def clean(self, lead: Lead) -> bool:
        """Has a rough page parsed properly, if a parser is free for it."""
        if self._cleaning >= MOST_CLEANING or lead.document is None:
            return False
        self._context.frontier.remove(lead)
        prospect = Prospect(lead.goal, Hit(lead.url), lead.best, lead.order, lead.is_at_hand)
        self._of_goal[lead.goal].add(prospect)
        self._cleaning += 1
        self._context.spawn(self._clean(prospect, lead.document))
        return True

    async def _clean(self, prospect: Prospect, document: Document) -> None:
        try:
            await self._rank([(prospect, document)], rough=False)
        finally:
            self._cleaning -= 1

    async def _rank(
        self, batch: Sequence[tuple[Prospect, Document | Page]], rough: bool = True
    ) -> list[float]:
        goal, leads = batch[0][0].goal, []
        self.parsing += 1
        try:
            parsers, sources = self._context.resources.parsers, [source for _, source in batch]
            sheets = await parse_apart(parsers, tasks.sheets, sources, goal.wanted, rough)
            for (prospect, source), sheet in zip(batch, sheets, strict=True):
                if isinstance(sheet, Skipped):
                    self._lose(prospect, sheet)
                    continue
                url, page = prospect.hit.url, sheet.page
                self._library.note(url, page, has_text=bool(len(sheet.costs)))
                if len(sheet.costs):
                    document = source if page.rough and isinstance(source, Document) else None
                    leads.append(Lead(goal, url, sheet, prospect.order, document))
            await self._reader.admit(leads)
        finally:
            self.parsing -= 1
        for prospect, _ in batch:
            self._of_goal[goal].discard(prospect)
        return [
            value
            for lead in leads
            for values in [facts_per_cost(lead.sheet, goal)]
            for value in values[values >= PROMISING].tolist()
        ]

    def _lose(self, prospect: Prospect, skipped: Skipped) -> None:
        prospect.goal.lost[prospect.hit.url] = prospect.value
        self._library.note_failure(Skipped(prospect.hit.url, skipped.reason))

    def has_promising(self, goal: Goal) -> bool:
        return any(prospect.value >= PROMISING for prospect in self._of_goal.get(goal, ()))

    def addresses(self) -> set[str]:
        return {prospect.hit.url for own in self._of_goal.values() for prospect in own}

    def state(self) -> dict[str, Any]:
        """For each goal, the pages it has met: address, value if any is left, and `at_hand`."""
        left: dict[tuple[Goal, str], tuple[float, bool]] = {
            (p.goal, p.hit.url): (p.value, p.at_hand) for own in self._of_goal.values() for p in own
        }
        for goal in self._context.goals:
            left |= {(goal, url): (value, True) for url, value in goal.lost.items()}
        for lead in self._context.frontier:
            left[lead.goal, lead.url] = lead.best, lead.is_at_hand
        for lead, value in self._reader.unfinished():
            left[lead.goal, lead.url] = value, True
        return self._saved | {
            goal.identity: [[url, *left.get((goal, url), (None, True))] for url in goal.seen]
            for goal in self._context.goals
            if goal.seen
        }
