"""The strategies: what a passage is worth, and when more pages are worth more than reading."""

from typing import NamedTuple

import numpy as np

from adhoc.engine.query.goals import PROMISING
from adhoc.model.settings import Strategy
from relpredict.features import Floats

NEARBY = 1.5  # a page of results has better passages than its mean
LOOK_AHEAD = 4.0  # the network is slow and costs no CPU, so ask before a page is the best bet
PAGES_RANKED_FIRST = 1000  # the thesis ranks the top 1,000 results
RANKING_SHARE = 1 / 3  # of the time, at most
PAGES_AHEAD = 50


class Stock(NamedTuple):
    """The pages that a run has to choose from."""

    ranked: int
    loading: int
    best: float
    """The priority of the best passage that waits."""
    is_full: bool
    """They take nearly all the memory that they may."""


class Policy:
    """The default, `passages`: the best passage of any page is read first."""

    by_passage = True
    """Whether it values single passages, and so can explore, follow up and take a second look."""

    def values(self, chances: Floats, steered: Floats, order: int) -> Floats:
        """For each passage of a page. `steered` weighs the predictor's `chances` for a goal."""
        return steered

    def wants_pages(self, priority: float, at_hand: bool, stock: Stock) -> bool:
        """Whether a search or a page of this priority goes before the passages that wait."""
        if stock.is_full:  # else what was put aside comes right back
            return priority > stock.best
        return priority * (NEARBY if at_hand else LOOK_AHEAD) >= stock.best

    def least_value(self, time_gone: float, ranked: int, coming: bool, soon: bool) -> float:
        """Passages that are worth less have to wait, while pages are `coming`, or coming `soon`."""
        return PROMISING if soon else 0.0


class SearchOrder(Policy):
    """`search`: whole pages, in the order of the results."""

    by_passage = False

    def values(self, chances: Floats, steered: Floats, order: int) -> Floats:
        return np.full(len(chances), 1 / (1 + order))

    def wants_pages(self, priority: float, at_hand: bool, stock: Stock) -> bool:
        return stock.ranked < PAGES_AHEAD

    def least_value(self, time_gone: float, ranked: int, coming: bool, soon: bool) -> float:
        return 0.0


class BestPages(Policy):
    """`pages`, the thesis's: rank the pages by their best sentence, then read whole ones."""

    by_passage = False

    def __init__(self) -> None:
        self._is_ranking = True

    def values(self, chances: Floats, steered: Floats, order: int) -> Floats:
        return np.full(len(chances), chances.max())

    def wants_pages(self, priority: float, at_hand: bool, stock: Stock) -> bool:
        return stock.ranked + stock.loading < PAGES_RANKED_FIRST and not stock.is_full

    def least_value(self, time_gone: float, ranked: int, coming: bool, soon: bool) -> float:
        self._is_ranking &= (coming or not ranked) and time_gone < RANKING_SHARE
        return float("inf") if self._is_ranking else 0.0


def policy_for(strategy: Strategy) -> Policy:
    policies = {Strategy.PASSAGES: Policy, Strategy.PAGES: BestPages, Strategy.SEARCH: SearchOrder}
    return policies[strategy]()
