"""Takes search hits to ranked pages: fetched, parsed and put on the frontier."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from adhoc.engine import tasks
from adhoc.engine.batches import read_together
from adhoc.engine.evidence import Extraction
from adhoc.engine.query.background import Background
from adhoc.engine.query.frontier import Frontier
from adhoc.engine.query.goals import PROMISING, Goal, Goals
from adhoc.engine.query.page_loader import CHUNK, MOST_LOADING, MOST_PARSING, PageLoader
from adhoc.engine.query.parsing import ToParse, parse_for_ranking
from adhoc.engine.query.policies import Policy
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.query.ranked_page import RankedPage
from adhoc.engine.workers import Lost, Pool
from adhoc.model.page import Document, Page, Passage, Skipped
from adhoc.search.protocol import Hit

UNSEEN_TEXT = 0.15  # what a page is worth beyond what its snippet shows
MOST_CLEANING = 4


@dataclass(eq=False, slots=True)
class WaitingPage:
    """A page that is known to be there, and is not on the frontier."""

    hit: Hit
    order: int
    at_hand: bool
    """It is in a corpus or the store, and need not be fetched again."""
    values: dict[Goal, float] = field(default_factory=dict)
    ranked: asyncio.Event | None = None
    """While it is with a parser: set when that is over."""

    @property
    def priority(self) -> float:
        return max(goal.weight * value for goal, value in self.values.items())

    @property
    def is_own_page(self) -> bool:
        return any(goal.name and self.hit.url in goal.name.own_urls for goal in self.values)

    @property
    def is_for_asked_name(self) -> bool:
        return any(goal.name and goal.name.asked for goal in self.values)


def _queue() -> BestFirst[WaitingPage]:
    return BestFirst(lambda page: page.priority)


class FetchQueue:
    """`take_known` gets pages before the frontier does. `saved` is an earlier run's `state()`."""

    def __init__(
        self,
        extraction: Extraction,
        goals: Goals,
        frontier: Frontier,
        policy: Policy,
        loader: PageLoader,
        parsers: Pool,
        background: Background,
        take_known: Callable[[Sequence[RankedPage]], Awaitable[None]],
        saved: Mapping[str, Any],
    ) -> None:
        self._extraction, self._together = extraction, read_together(extraction)
        self._goals, self._frontier, self._policy = goals, frontier, policy
        self._loader, self._parsers, self._background = loader, parsers, background
        self._take_known, self._saved = take_known, dict(saved)
        self._pages: dict[str, WaitingPage] = {}
        """By address, also those that are being loaded or parsed."""
        self._waiting = _queue()
        self._parked: defaultdict[str, BestFirst[WaitingPage]] = defaultdict(_queue)
        """By host, for those that had no room."""
        self._of_goal: defaultdict[Goal, set[WaitingPage]] = defaultdict(set)
        self._own_pages: set[WaitingPage] = set()
        self._order = count()
        self.loading = self.parsing = self._cleaning = 0

    def __len__(self) -> int:
        return len(self._waiting) + sum(map(len, self._parked.values()))

    @property
    def awaits_own_pages(self) -> bool:
        """Whether any page that a register gave is yet to be ranked."""
        return bool(self._own_pages)

    def promote(self, goal: Goal) -> None:
        """To be called for a new goal, and when a goal's weight has risen."""
        for url, value, at_hand in self._saved.pop(goal.identity, ()):
            goal.seen.add(url)
            if value is not None and (page := self._want(goal, Hit(url), value, at_hand)):
                self._waiting.push(page)
        for page in self._of_goal.get(goal, ()):
            if page in self._waiting:
                self._waiting.push(page)

    def _want(self, goal: Goal, hit: Hit, value: float, at_hand: bool) -> WaitingPage | None:
        """Tells a page that a goal wants it. Gives the page if it is new, and has to be loaded."""
        if ranked := self._frontier.get(hit.url):
            self._frontier.add_goals(ranked, self._goals.sharing_pages(goal))
        if ranked or self._frontier.has_finished(hit.url, goal.relation.name):
            return None
        if is_new := hit.url not in self._pages:
            self._pages[hit.url] = WaitingPage(hit, next(self._order), at_hand)
        page = self._pages[hit.url]
        page.values[goal] = value
        self._of_goal[goal].add(page)
        if page.is_own_page:
            self._own_pages.add(page)
        if page in self._waiting:
            self._waiting.push(page)
        return page if is_new else None

    async def offer(self, goal: Goal, hits: Iterable[Hit]) -> tuple[list[float], int]:
        """Takes in a search's hits. Gives the values of their passages, and how many are new."""
        fresh = list({hit.url: hit for hit in hits if hit.url not in goal.seen}.values())
        goal.seen.update(hit.url for hit in fresh)
        remote = [hit for hit in fresh if hit.document is None]
        values = []
        for hit, chance in zip(remote, _snippet_chances(goal, remote), strict=True):
            value = UNSEEN_TEXT + (1 - UNSEEN_TEXT) * chance
            if page := self._want(goal, hit, value, at_hand=False):
                self._waiting.push(page)
            # A name's later results seldom hold more than their snippets show.
            values.append(chance if goal.name else value)
        given = [(hit, hit.document) for hit in fresh if hit.document]
        new = [(page, text) for hit, text in given if (page := self._want(goal, hit, 1.0, True))]
        parsing = asyncio.Event()
        for page, _ in new:
            page.ranked = parsing
        try:
            for first in range(0, len(new), CHUNK):
                await self._rank(new[first : first + CHUNK])
        finally:
            parsing.set()
        for hit, _ in given:
            if (waiting := self._pages.get(hit.url)) and waiting.ranked:
                await waiting.ranked.wait()
            if (ranked := self._frontier.get(hit.url)) and goal in ranked.goals:
                expected = ranked.expected_facts(goal)
                values += expected[expected >= PROMISING].tolist()
        return values, len(fresh)

    async def dispatch(self, is_worth: Callable[[float, bool], bool]) -> None:
        """Starts loading the pages that `is_worth(priority, at_hand)` accepts."""
        for ranked in self._frontier.overflow():
            self._waiting.push(self._put_back(ranked))
        for host, parked in list(self._parked.items()):
            if (page := parked.best()) is None:
                del self._parked[host]
            elif self._loader.has_room(page.hit.url):
                parked.discard(page)
                self._waiting.push(page)
        while (
            self.loading < MOST_LOADING
            and self.parsing < MOST_PARSING
            and (page := self._waiting.best())
            and (page in self._own_pages or is_worth(page.priority, page.at_hand))
        ):
            self._waiting.discard(page)
            if self._loader.has_room(page.hit.url):
                self.loading += 1
                self._background.spawn(self._load(page))
                await asyncio.sleep(0)  # lets it take its host's slot
            else:
                self._parked[page.hit.url.partition("//")[2].partition("/")[0]].push(page)

    def _put_back(self, ranked: RankedPage) -> WaitingPage:
        values = {goal: float(ranked.values(goal).max()) for goal in ranked.goals}
        page = WaitingPage(Hit(ranked.url), ranked.order, ranked.is_at_hand, values)
        self._pages[ranked.url] = page
        for goal in values:
            self._of_goal[goal].add(page)
        return page

    def _forget(self, page: WaitingPage) -> None:
        del self._pages[page.hit.url]
        self._own_pages.discard(page)
        for goal in page.values:
            self._of_goal[goal].discard(page)

    async def _load(self, page: WaitingPage) -> None:
        try:
            source = await self._loader.load(page.hit, stored_will_do=page.at_hand)
        finally:
            self.loading -= 1
        if isinstance(source, Skipped):
            self._lose(page, source.reason)
        else:
            await self._rank([(page, source)])

    def clean(self, pages: Iterable[RankedPage]) -> None:
        """Has rough pages parsed properly, as far as parsers are free for them."""
        for ranked in pages:
            if self._cleaning < MOST_CLEANING and ranked.document:
                self._frontier.remove(ranked)
                self._cleaning += 1
                self._background.spawn(self._clean(self._put_back(ranked), ranked.document))

    async def _clean(self, page: WaitingPage, document: Document) -> None:
        try:
            await self._rank([(page, document)], rough=False)
        finally:
            self._cleaning -= 1

    def _goals_of(self, page: WaitingPage) -> list[Goal]:
        return list(dict.fromkeys(g for own in page.values for g in self._goals.sharing_pages(own)))

    async def _rank(
        self, batch: Sequence[tuple[WaitingPage, Document | Page]], rough: bool = True
    ) -> None:
        goals = {goal for page, _ in batch for goal in self._goals_of(page)}
        featurizers = {goal.relation.name: goal.ranker.featurizer for goal in goals}
        topics = list({goal.topic_stems for goal in goals if goal.topics})
        jobs = [
            ToParse(source, rough and not page.is_own_page, page.is_for_asked_name)
            for page, source in batch
        ]
        self.parsing += 1
        try:
            limit = tasks.parse_limit(source for _, source in batch)
            arguments = jobs, self._extraction, featurizers, topics
            results = await self._parsers.map(parse_for_ranking, *arguments, limit=limit)
            ranked = {}
            for (page, source), parsed in zip(batch, results, strict=True):
                url = page.hit.url
                if isinstance(parsed, Lost | Skipped):
                    self._lose(page, tasks.unparsed(url, parsed).reason)
                elif self._loader.note(url, parsed.split.page, has_text=bool(len(parsed.split))):
                    document = source if parsed.split.page.rough else None
                    assert not isinstance(document, Page)
                    settings = self._policy, self._together, page.order, document
                    ranked[page] = RankedPage(url, parsed, *settings)
                    ranked[page].add_goals(self._goals_of(page))
                else:
                    self._forget(page)
            await self._take_known(list(ranked.values()))
        finally:
            self.parsing -= 1
        for page, own in ranked.items():
            own.add_goals(self._goals_of(page))  # some may have come meanwhile
            self._forget(page)
            self._frontier.add(own)

    def _lose(self, page: WaitingPage, reason: str) -> None:
        for goal, value in page.values.items():
            goal.lost[page.hit.url] = value
        self._forget(page)
        self._loader.note_failure(Skipped(page.hit.url, reason))

    def has_promising(self, goal: Goal) -> bool:
        return any(page.values[goal] >= PROMISING for page in self._of_goal.get(goal, ()))

    def addresses(self) -> Iterable[str]:
        return self._pages

    def state(self, being_read: Mapping[tuple[Goal, str], float]) -> dict[str, Any]:
        """For each goal, the pages it has met: address, value if any is left, and `at_hand`."""
        left: defaultdict[Goal, dict[str, tuple[float | None, bool]]] = defaultdict(dict)
        for goal in (each for each in self._goals if each.seen or each.lost):
            left[goal] = dict.fromkeys(goal.seen, (None, True))
            left[goal] |= {url: (value, True) for url, value in goal.lost.items()}
        for url, page in self._pages.items():
            for goal, value in page.values.items():
                left[goal.parent or goal][url] = value, page.at_hand
        for ranked in self._frontier:
            for goal in ranked.goals:
                if value := float(ranked.values(goal).max()):
                    left[goal.parent or goal][ranked.url] = value, ranked.is_at_hand
        for (goal, url), value in being_read.items():
            left[goal.parent or goal][url] = value, True
        return self._saved | {
            goal.identity: [[url, *rest] for url, rest in own.items()] for goal, own in left.items()
        }


def _snippet_chances(goal: Goal, hits: Sequence[Hit]) -> list[float]:
    if not hits:
        return []
    snippets = [Passage(hit.title, "", f"{hit.title}. {hit.snippet[:1000]}") for hit in hits]
    chances = goal.ranker.chances(goal.ranker.featurizer.transform(snippets)).tolist()
    own = goal.name.own_urls if goal.name else ()
    return [1.0 if hit.url in own else chance for hit, chance in zip(hits, chances, strict=True)]
