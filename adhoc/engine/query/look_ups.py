"""Goes straight to the wanted names' own pages, where a backend is a register of them."""

from collections.abc import Callable

from adhoc.engine.query.fetch_queue import FetchQueue
from adhoc.engine.query.goals import WantedName
from adhoc.engine.query.queues import BestFirst
from adhoc.engine.query.requests import TRIES, PacedBackend
from adhoc.model.relation import ColumnType
from adhoc.search.protocol import SearchError

KINDS = (ColumnType.COMPANY, ColumnType.PERSON)

Spelling = tuple[WantedName, str]


class LookUps:
    """One register's. `on_answer` is told of each name that was answered, or has failed."""

    def __init__(
        self,
        backend: PacedBackend,
        at_once: int,
        pages: FetchQueue,
        on_answer: Callable[[WantedName], None],
    ) -> None:
        self._backend, self.at_once = backend, at_once
        self._pages, self._on_answer = pages, on_answer
        self._queue: BestFirst[Spelling] = BestFirst(
            lambda each: max(goal.weight for goal in each[0].goals)
        )
        self._open: dict[WantedName, set[str]] = {}
        """By name, its spellings that have no answer yet."""
        self._tries: dict[Spelling, int] = {}
        self.found: set[WantedName] = set()

    def __len__(self) -> int:
        return len(self._queue)

    @property
    def is_busy(self) -> bool:
        return bool(self._open)

    def is_pending(self, name: WantedName) -> bool:
        return name in self._open

    def add(self, name: WantedName, spelling: str) -> None:
        if name.kind in KINDS and name not in self.found and (name, spelling) not in self._tries:
            self._tries[name, spelling] = 0
            self._open.setdefault(name, set()).add(spelling)
            self._queue.push((name, spelling))

    @property
    def best_priority(self) -> float:
        return self._queue.priority(best) if (best := self._queue.best()) else 0.0

    def take(self) -> list[Spelling]:
        """The names for the next request, which are all of one type."""
        best = self._queue.top(self.at_once)
        batch = [each for each in best if each[0].kind is best[0][0].kind]
        for each in batch:
            self._queue.discard(each)
        return batch

    async def send(self, batch: list[Spelling]) -> None:
        first, texts = batch[0][0], list(dict.fromkeys(text for _, text in batch))
        try:
            found = await self._backend.look_up(first.goals[0].relation.name, texts, first.kind)
        except SearchError as error:
            found = {}
            for each in batch if error.retry_after is not None else ():
                self._tries[each] += 1
                if self._tries[each] < TRIES:
                    self._queue.push(each)
        finally:
            self._backend.end_turn()
        for name, text in (each for each in batch if each not in self._queue):
            if hits := found.get(text, ()):
                self.found.add(name)
                name.searched.add(text)
                name.own_urls.update(hit.url for hit in hits)
            for goal in list(name.goals):
                await self._pages.offer(goal, hits)
            self._open[name].discard(text)
            if not self._open[name]:
                del self._open[name]
            self._on_answer(name)
