"""What a fact tells about the names in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from adhoc.model.mention import Value
from adhoc.model.name_link import LinkKind
from adhoc.model.relation import Column, ColumnType, Relation
from adhoc.names.keys import NAME_TYPES, is_one_word_person, name_key
from adhoc.names.short_names import (
    adds_division,
    adds_little,
    adds_trade,
    is_short_for_person,
    remainder,
    stem,
    without_wares,
    words,
)


@dataclass(frozen=True, slots=True)
class NameUse:
    """One name in one fact."""

    type: ColumnType
    spelling: str
    trait: tuple[str, ...] = ()
    """Equal for names that start alike and stand in otherwise equal facts. Empty for none."""
    identifies: bool = False
    """Its column is one that the relation IDENTIFIES."""
    is_event: bool = False
    """The relation IDENTIFIES one of its columns, so that two equal facts are one event."""
    party: str | None = None
    """The other company among the fact's keys, which cannot be the same one."""
    seat: str | None = None
    symbol: str | None = None


def uses_in(relation: Relation, values: Mapping[str, Value]) -> Iterator[NameUse]:
    for column in relation.columns:
        if not column.type.is_entity or (value := values.get(column.name)) is None:
            continue
        spelling = str(value)
        key = name_key(column.type, spelling)
        if not key or (column.type is ColumnType.PERSON and is_one_word_person(key)):
            continue
        others = {
            other: str(values[other.name])
            for other in relation.keys
            if other is not column and values.get(other.name) is not None
        }
        if column not in relation.keys or column.type is ColumnType.PLACE or not others:
            yield NameUse(column.type, spelling)
        elif column.type is ColumnType.PERSON:
            firms = [stem(c.type, text) for c, text in others.items() if c.type == "company"]
            yield NameUse(
                column.type, spelling, (*firms, stem(column.type, spelling)) * bool(firms)
            )
        else:
            yield _company_use(relation, column, values, others)


def _company_use(
    relation: Relation, column: Column, values: Mapping[str, Value], others: dict[Column, str]
) -> NameUse:
    spelling = str(values[column.name])
    rest = (stem(c.type, text) if c.type in NAME_TYPES else text for c, text in others.items())
    summary = relation.summary
    is_summarised = summary and all(values.get(name) == v for name, v in summary.conditions)
    return NameUse(
        column.type,
        spelling,
        (relation.name, "" if relation.symmetric else column.name, *words(spelling)[:1], *rest),
        identifies=column.name in relation.identifies,
        is_event=bool(relation.identifies),
        party=next((text for c, text in others.items() if c.type is column.type), None),
        seat=next((text for c, text in others.items() if c.parts and is_summarised), None),
        symbol=next((text for c, text in others.items() if c.symbol), None),
    )


def agreement(use: NameUse, short: str, long: str) -> LinkKind | None:
    """The link between two spellings that have this use's trait."""
    if use.type is ColumnType.PERSON:
        return LinkKind.SAME_FACT if is_short_for_person(short, long) else None
    rest = remainder(short, long)
    # No group calls a part of itself "Hale & Rook".
    if rest and (use.identifies or rest[0] == "and"):
        return LinkKind.SAME_EVENT
    is_own_trade = adds_trade(short, long) or without_wares(long) == " ".join(words(short))
    is_same_party = use.is_event and is_own_trade and not adds_division(short, long)
    return LinkKind.SAME_FACT if is_same_party or adds_little(short, long) else None
