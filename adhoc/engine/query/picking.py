"""Chooses the passages for the next batch. Nothing here changes a page or a goal."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from adhoc.engine.query.goals import PROMISING, Goal
from adhoc.engine.query.ranked_page import RankedPage

TOO_POOR_TO_JOIN = 0.1  # of the batch's first passage


class Pick(NamedTuple):
    page: RankedPage
    row: int
    chosen_for: Sequence[str]
    relations: Sequence[str]
    """Those it was chosen for, and those that cost little besides."""
    value: float
    goals: Sequence[Goal]
    """Those it was chosen for."""

    @property
    def digest(self) -> int:
        return int(self.page.split.digests[self.row])


def pick_batch(
    pages: Sequence[RankedPage], size: int, least_value: float, by_passage: bool = True
) -> tuple[list[Pick], list[RankedPage]]:
    """The best passages of `pages`, which come best first, and the pages to clean for later ones.

    A passage worth less than `least_value` waits for better ones, unless its predictor is a guess:
    one that its first answers have discouraged recovers only by reading on.
    """
    picks: list[Pick] = []
    rough: list[RankedPage] = []
    floor = 0.0
    best = heapq.merge(*(_best_of(page, size) for page in pages), key=lambda each: -each[0])
    for priority, page, row in best:
        value = page.value(row)
        is_guess = by_passage and not rough and any(goal.ranker.is_guess for goal in page.goals)
        if len(picks) == size or priority < floor or (value < least_value and not is_guess):
            break
        if page.is_clean:
            floor = floor or TOO_POOR_TO_JOIN * priority
            picks.append(_pick(page, row, value))
        else:
            rough.append(page)
            least_value = PROMISING if by_passage else float("inf")
    return picks, rough


def _pick(page: RankedPage, row: int, value: float) -> Pick:
    chosen_for, relations = page.worth_reading(row)
    return Pick(page, row, chosen_for, relations, value, page.served(row, chosen_for))


def _best_of(page: RankedPage, size: int) -> Iterator[tuple[float, RankedPage, int]]:
    priorities = page.priorities()
    first = int(priorities.argmax())
    yield float(priorities[first]), page, first
    if page.is_clean:  # most pages are never asked for a second passage
        rows = np.argsort(-priorities, kind="stable")[1:size].tolist()
        needs_one = any(goal.needs_one_fact for goal in page.goals)
        for ahead, row in enumerate((row for row in rows if priorities[row]), 1):
            yield float(priorities[row]) / (1 + ahead * needs_one), page, row


def doubted(page: RankedPage, relations: Sequence[str]) -> Pick | None:
    """A passage of the page that the predictor of one of these relations may be wrong about."""
    for goal in page.goals:
        if goal.relation.name in relations and len(rows := np.flatnonzero(page.values(goal))):
            row = int(rows[goal.ranker.doubted(goal.ranker.chances(page.features(goal))[rows])])
            return _pick(page, row, float(page.values(goal)[row]))
    return None
