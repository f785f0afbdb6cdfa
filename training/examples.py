"""A passage with the facts that it states, of all the relations that it was labelled for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adhoc.extract.references import refers
from adhoc.model.page import Passage
from adhoc.model.relation import Relation
from training.labels import CONTEXT_ROUND


@dataclass(frozen=True, slots=True)
class Fact:
    spellings: Mapping[str, Sequence[str]]
    optional: bool = False
    """It counts neither way."""
    untaught: frozenset[str] = frozenset()
    """The details that its labels say nothing about."""


@dataclass(frozen=True, slots=True)
class Example:
    """Relations are given by their numbers."""

    passage: Passage
    facts: Mapping[int, Sequence[Fact]]
    trust: Sequence[float]
    """For each relation, how sure it is that there are no other facts."""
    round: int
    """The latest in which it was labelled."""

    @property
    def is_exact(self) -> bool:
        """Whether its labels follow today's conventions: follow-ups, time and scope."""
        return self.round >= CONTEXT_ROUND

    @property
    def stated(self) -> list[int]:
        """The relations of which it surely states a fact."""
        return [n for n, facts in self.facts.items() if not all(fact.optional for fact in facts)]

    @property
    def states_a_fact(self) -> bool:
        return bool(self.stated)


def needs_context(example: Example, relations: Sequence[Relation]) -> bool:
    """Whether a fact has a key that its sentence does not name."""
    passage = example.passage
    return not all(
        any(
            name in passage.sentence and not (key.type.is_entity and refers(name, passage))
            for name in fact.spellings.get(key.name, ())
        )
        for number, facts in example.facts.items()
        for fact in facts
        for key in relations[number].keys
        if not fact.optional
    )
