"""What the user wrote in `aliases`, `rejected`, `corrections` and `patterns`."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

from adhoc.model.columns import column_group, own_columns
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Value
from adhoc.model.relation import ColumnType, Relation, Role
from adhoc.names.keys import NAME_TYPES, name_key
from adhoc.store.aliases import Aliases
from adhoc.store.database import Database, to_json
from adhoc.store.evidence import Correction, Evidence
from adhoc.values.places import place_parts


@dataclass
class Edits:
    """The edits that the facts reflect. They are stored, so that a change to them can be told."""

    aliases: Aliases = field(default_factory=lambda: Aliases(()))
    rejected: set[int] = field(default_factory=set)
    corrections: dict[int, list[Correction]] = field(default_factory=dict)
    pins: dict[int, dict[str, Value]] = field(default_factory=dict)
    """For a mention that an edit names, the KEY NULL values of its fact at that time.

    A mention that states none would leave the fact once a second one is stated, with the edit.
    """
    patterns: dict[str, dict[str, float]] = field(default_factory=dict)
    """By relation, each pattern's score."""

    def upholds(self, relation: str, mention: Evidence) -> bool:
        """False once all the patterns that found a mention are deleted."""
        kept = self.patterns.get(relation, {})
        return not mention.patterns or any(pattern in kept for pattern in mention.patterns)

    def applied_to(self, mention: Evidence) -> Evidence:
        if mention.id not in self.pins:
            return mention
        return replace(
            mention,
            values={**mention.values, **self.pins[mention.id]},
            corrections=tuple(self.corrections.get(mention.id, ())),
        )

    def to_data(self) -> dict[str, Any]:
        return {
            "aliases": self.aliases.rows,
            "rejected": sorted(self.rejected),
            "corrections": [
                (mention_id, correction.order, correction.values)
                for mention_id, corrections in self.corrections.items()
                for correction in corrections
            ],
            "pins": list(self.pins.items()),
            "patterns": self.patterns,
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Edits":
        corrections = defaultdict(list)
        for mention_id, order, values in data["corrections"]:
            corrections[mention_id].append(Correction(order, values))
        aliases = Aliases(map(tuple, data["aliases"]))
        pins = dict(data["pins"])
        return cls(aliases, set(data["rejected"]), dict(corrections), pins, data["patterns"])


def corrected(db: Database, relation: Relation, name: str, text: str | None) -> dict[str, Value]:
    """The columns that one correction sets: a new price must not keep the old one's text."""
    types = {own.lower(): (own, kind) for own, kind in own_columns(relation).items()}
    if name.lower() not in types:
        close = get_close_matches(name.lower(), types, n=1)
        hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(types)}"
        raise AdhocError(f"{relation.name} has no column {name} that can be corrected; {hint}")
    name, kind = types[name.lower()]
    column = next(c for c in relation.columns if name in column_group(relation, c))
    if name != column.name:
        return {name: text}
    group = column_group(relation, column)
    if text is None:
        if column.role is Role.KEY:
            raise AdhocError(f"{name} is a key and cannot be NULL; reject the fact instead")
        return dict.fromkeys(group)

    [(value,)] = db.run(f"SELECT try_cast(? AS {kind})", text)
    if column.choices and value not in column.choices:
        raise AdhocError(f"{name} is one of {', '.join(column.choices)}, not {text!r}")
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        raise AdhocError(f"{name} takes a {kind}, which {text!r} is not")
    if column.type in NAME_TYPES and not name_key(column.type, text):
        raise AdhocError(f"{text!r} is no name")
    values: dict[str, Value] = {name: json.loads(to_json(value))}
    if column.parts:
        values |= zip(group[1:], place_parts(text), strict=True)
    elif column.type is ColumnType.MONEY:
        values[group[2]] = f"{value:,.2f}".removesuffix(".00")
    elif column.type is ColumnType.DATE:
        values |= zip(group[1:], (text, "day"), strict=False)
    return values
