"""A page in memory, with what each of its unread passages is worth to each goal."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adhoc.engine.query.goals import Goal, WantedName, key_of
from adhoc.engine.query.parsing import ParsedPage
from adhoc.engine.query.policies import Policy
from adhoc.model.page import Document
from adhoc.names.search_names import untagged
from relpredict.features import Features, Flags, Floats
from relpredict.tokens import keyword_finder, name_finder

OFF_TARGET = 0.02  # the worth of a passage without the name, topic or date asked for
# On a name's own page, facts come in sentences that name nobody, which the predictor underrates.
OWN_PAGE, LEAST_ON_OWN_PAGE = 3.0, 0.02
NAMED_IN_TITLE, LEAST_UNDER_TITLE = 2.0, 0.005  # so it is with its filings and press releases
OPENING, LEAST_IN_OPENING = 5, 0.2  # sentences
FOLLOW_UP = 0.5  # the chance that is given to a passage which may tell an outcome
LEAST_VALUE = 1e-12  # since 0 means that it was read
WORTH_ITS_COST = 0.5  # of the best relation's priority, for one that needs a reading of its own


@dataclass(slots=True)
class _Suitability:
    """How a page's passages suit a goal, whatever the predictor says."""

    on_target: Flags
    factor: Floats
    floor: Floats


def _with_accents(text: str, phrase: str) -> str:
    """The text's own spelling of a phrase, from which it may differ in accents. Empty if none."""
    if text.isascii() and phrase.isascii():
        return ""
    plain = {ord(c): unicodedata.normalize("NFD", c.lower())[0] for c in set(text + phrase)}
    start = text.translate(plain).find(phrase.translate(plain))
    return text[start : start + len(phrase)] if start >= 0 else ""


class RankedPage:
    """`together` has the relations that cost one reading between them."""

    def __init__(
        self,
        url: str,
        parsed: ParsedPage,
        policy: Policy,
        together: Collection[str] = (),
        order: int = 0,
        document: Document | None = None,
    ) -> None:
        self.url, self.parsed, self.split = url, parsed, parsed.split
        self.order = order
        """Its place among all search results."""
        self.document = document
        """Kept while the page is rough, to be cleaned before it is read."""
        self.size = parsed.size + (len(document.body) if document else 0)
        self.goals: list[Goal] = []
        self._policy, self._together = policy, together
        self._fits: list[_Suitability] = []
        self._read: dict[str, Flags] = {}
        self._values = np.zeros((0, len(self.split)))
        """A row for each goal. What was read for a goal's relation is worth 0."""
        self._groups = np.zeros((0, 0))
        """A row for each reading that a passage can need, with ones for the goals it serves."""
        self._weights: list[float] = []
        """The goals' weights when the priorities were worked out. Empty if values have changed."""
        self._priorities: Floats = np.zeros(0)
        self._priority = 0.0

    @property
    def is_clean(self) -> bool:
        return self.document is None

    @property
    def is_at_hand(self) -> bool:
        """Whether the page can be had again without the network."""
        return self.document is None or self.document.corpus is not None

    @property
    def is_read(self) -> bool:
        return not self._values.any()

    @property
    def relations(self) -> set[str]:
        return {goal.relation.name for goal in self.goals}

    def features(self, goal: Goal) -> Features:
        features, name = self.parsed.features, goal.relation.name
        if name not in features:
            features[name] = goal.ranker.featurizer.transform(self.parsed.tokens)
        return features[name]

    def add_goals(self, goals: Iterable[Goal]) -> None:
        if new := [goal for goal in goals if goal not in self.goals]:
            named: dict[WantedName, Flags] = {}
            self.goals += new
            self._fits += (self._fit(goal, named) for goal in new)
            self._values = np.vstack([self._values, np.zeros((len(new), len(self.split)))])
            readings = [
                "" if g.relation.name in self._together else g.relation.name for g in self.goals
            ]
            self._groups = np.array(
                [[own == each for own in readings] for each in set(readings)], float
            )
            self.rescore(new)

    def refit(self, name: WantedName) -> None:
        """To be called when more is known about a name."""
        named: dict[WantedName, Flags] = {}
        for goal in (goals := [each for each in self.goals if each.name is name]):
            self._fits[self.goals.index(goal)] = self._fit(goal, named)
        self.rescore(goals)

    @cached_property
    def _subjects(self) -> list[str]:
        page = self.split.page
        return [untagged(name)[0] for name in (page.title, page.subject) if name]

    def is_own_page(self, name: WantedName) -> bool:
        keys = (key_of(name.kind, subject) for subject in self._subjects)
        return name.kind.is_entity and (self.url in name.own_urls or not name.keys.isdisjoint(keys))

    def _naming(self, name: WantedName) -> Flags:
        """The passages that have the name, in their sentence or its context."""
        tokens, page = self.parsed.tokens, self.split.page
        named = tokens.having(name_finder(name.phrases), context=True)
        text = "" if named.any() else f"{page.title}\n{page.text}"
        if spellings := tuple(filter(None, (_with_accents(text, each) for each in name.phrases))):
            return tokens.having(name_finder(spellings), context=True)
        return named

    def _fit(self, goal: Goal, named: dict[WantedName, Flags]) -> _Suitability:
        count, tokens = len(self.split), self.parsed.tokens
        on_target = np.full(count, goal.dates.admits(self.split.page.published))
        if goal.topics:
            on_target &= self.parsed.on_topic.get(goal.topic_stems, True)
        factor, floor = 1.0, np.zeros(count)
        if (name := goal.name) and not goal.parent and self.is_own_page(name):
            factor, floor[:] = OWN_PAGE, LEAST_ON_OWN_PAGE
            floor[:OPENING] = LEAST_IN_OPENING
        elif name:
            if name not in named:
                named[name] = self._naming(name)
            on_target &= named[name]
            if named[name].all():
                factor, floor[:] = NAMED_IN_TITLE, LEAST_UNDER_TITLE
        if goal.parent and goal.relation.recheck:
            floor[tokens.having(keyword_finder(goal.relation.recheck))] = FOLLOW_UP
        return _Suitability(on_target, np.where(on_target, factor, OFF_TARGET), floor * on_target)

    def follow_up(self, goal: Goal, rows: slice) -> None:
        """Raises passages that may tell the outcome of a fact, though they name nobody."""
        if goal in self.goals:
            self._fits[self.goals.index(goal)].floor[rows] = FOLLOW_UP
            self.rescore([goal])

    def expected_facts(self, goal: Goal) -> Floats:
        """For each usual passage's cost, by the predictor alone, and whether read or not."""
        on_target = self._fits[self.goals.index(goal)].on_target
        chances = goal.ranker.chances(self.features(goal))
        return chances * np.where(on_target, 1, OFF_TARGET) / self.parsed.costs

    def rescore(self, goals: Sequence[Goal]) -> None:
        for goal in goals:
            fit, name = self._fits[number := self.goals.index(goal)], goal.relation.name
            chances = goal.ranker.chances(self.features(goal))
            steered = np.maximum(chances * fit.factor, fit.floor) / self.parsed.costs
            self._values[number] = self._policy.values(chances, steered, self.order) + LEAST_VALUE
            if name in self._read:
                self._values[number, self._read[name]] = 0
        self._weights = []

    def mark_read(self, relations: Collection[str], rows: Sequence[int]) -> None:
        for name in relations:
            if name not in self._read:
                self._read[name] = np.zeros(len(self.split), np.bool_)
            self._read[name][rows] = True
        for number, goal in enumerate(self.goals):
            if goal.relation.name in relations:
                self._values[number, rows] = 0
        self._weights = []

    def values(self, goal: Goal | None = None) -> Floats:
        """For each passage, what reading it is worth to one goal, or to the one it suits best."""
        values: Floats = self._values[self.goals.index(goal)] if goal else self._values.max(axis=0)
        return values

    def value(self, row: int) -> float:
        return float(self._values[:, row].max())

    def priorities(self) -> Floats:
        """For each passage, what its best reading is worth to all the goals that it serves."""
        if (weights := [goal.weight for goal in self.goals]) != self._weights:
            self._weights = weights
            self._priorities = (self._groups * weights @ self._values).max(axis=0)
            self._priority = float(self._priorities.max())
        return self._priorities

    @property
    def priority(self) -> float:
        self.priorities()
        return self._priority

    def worth_reading(self, row: int) -> tuple[list[str], list[str]]:
        """The relations for which a passage is worth reading, and all to read it for with them."""
        worth: dict[str, float] = {}
        for goal, value in zip(self.goals, self._values[:, row].tolist(), strict=True):
            worth[goal.relation.name] = worth.get(goal.relation.name, 0.0) + goal.weight * value
        least = WORTH_ITS_COST * max(worth.values())
        chosen = [name for name, own in worth.items() if own >= least]
        cheap = self._together if any(map(worth.get, self._together)) else ()
        unread = (name for name in cheap if not (name in self._read and self._read[name][row]))
        return chosen, list(dict.fromkeys((*chosen, *unread)))

    def served(self, row: int, relations: Collection[str]) -> list[Goal]:
        """The goals for which a passage is read: those that it suits, or else all."""
        pairs = zip(self.goals, self._fits, strict=True)
        own = [(goal, fit.on_target[row]) for goal, fit in pairs if goal.relation.name in relations]
        return [goal for goal, suits in own if suits] or [goal for goal, _ in own]
