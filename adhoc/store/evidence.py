"""A stored mention, as facts are derived from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from adhoc.model.columns import column_group
from adhoc.model.mention import Value
from adhoc.model.relation import Relation


@dataclass(frozen=True, slots=True)
class Correction:
    order: int
    """Of two corrections to one column, the later counts."""
    values: Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class Evidence:
    id: int
    values: Mapping[str, Value]
    """Without the NULLs; a date is ISO text, as in the stored JSON."""
    confidence: float
    quote: str
    url: str
    page_url: str
    published: date | None
    story: int
    seen: str
    patterns: Sequence[str] = ()
    held_on: date | None = None
    present: bool = False
    stated: bool = False
    added: bool = False
    """It is a row of `additions`."""
    superseded: bool = False
    weight: float = 1.0
    """How many sources it stands for, when only a sample of many like it is loaded."""
    corrections: tuple[Correction, ...] = ()

    @property
    def read_on(self) -> date:
        return date.fromisoformat(self.seen[:10])

    @property
    def merit(self) -> tuple[bool, float, str, str]:
        """Orders mentions for quoting, whatever the order in which they arrived."""
        return self.added, self.confidence, self.url, self.quote

    def turned(self, relation: Relation) -> "Evidence":
        """A symmetric statement in the other direction."""
        corrections = tuple(
            Correction(c.order, turned_values(relation, c.values)) for c in self.corrections
        )
        return replace(self, values=turned_values(relation, self.values), corrections=corrections)


def corrected_values(mentions: Iterable[Evidence]) -> dict[str, Value]:
    corrections = sorted((c for m in mentions for c in m.corrections), key=lambda c: c.order)
    return {name: value for c in corrections for name, value in c.values.items()}


def swapped_columns(relation: Relation) -> dict[str, str]:
    first, second = (column_group(relation, key) for key in relation.keys[:2])
    return dict(zip(first + second, second + first, strict=True))


def inverses(relation: Relation) -> dict[str, dict[str, str]]:
    """By column, what each value becomes when the fact is turned round."""
    return {
        column.name: dict(column.inverse) | {b: a for a, b in column.inverse}
        for column in relation.columns
        if column.inverse
    }


def turned_values(relation: Relation, values: Mapping[str, Value]) -> dict[str, Value]:
    swapped, opposite = swapped_columns(relation), inverses(relation)
    return {
        swapped.get(name, name): opposite.get(name, {}).get(str(value), value)
        for name, value in values.items()
    }
