"""A priority queue whose priorities drift."""

import heapq
from collections.abc import Callable, Iterator
from itertools import count
from typing import Generic, TypeVar

T = TypeVar("T")


class BestFirst(Generic[T]):
    """A fall in an item's priority is noticed by itself; after a rise, `push` the item again."""

    def __init__(self, priority: Callable[[T], float]) -> None:
        self.priority = priority
        self._heap: list[tuple[float, int]] = []
        self._items: dict[int, T] = {}
        self._tickets: dict[T, int] = {}
        self._counter = count()

    def __len__(self) -> int:
        return len(self._tickets)

    def __iter__(self) -> Iterator[T]:
        return iter(self._tickets)

    def __contains__(self, item: T) -> bool:
        return item in self._tickets

    def push(self, item: T) -> None:
        self.discard(item)
        self._tickets[item] = ticket = next(self._counter)
        self._items[ticket] = item
        heapq.heappush(self._heap, (-self.priority(item), ticket))
        if len(self._heap) > 2 * len(self._tickets) + 100:
            self._heap = [entry for entry in self._heap if entry[1] in self._items]
            heapq.heapify(self._heap)

    def discard(self, item: T) -> None:
        if item in self._tickets:
            del self._items[self._tickets.pop(item)]

    def best(self) -> T | None:
        while self._heap:
            negated, ticket = self._heap[0]
            if ticket not in self._items:
                heapq.heappop(self._heap)
            elif (priority := self.priority(self._items[ticket])) < -negated:
                heapq.heapreplace(self._heap, (-priority, ticket))
            else:
                return self._items[ticket]
        return None

    def top(self, count: int) -> list[T]:
        """The best items, in order. They stay in the queue."""
        taken: list[tuple[float, int]] = []
        while len(taken) < count and self.best() is not None:
            taken.append(heapq.heappop(self._heap))
        for entry in taken:
            heapq.heappush(self._heap, entry)
        return [self._items[ticket] for _, ticket in taken]
