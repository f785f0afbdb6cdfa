"""What the user wrote in `aliases`, `rejected`, `corrections`, `additions` and `patterns`."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from adhoc.model.columns import column_group, first_columns, own_columns
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Mention, Value
from adhoc.model.relation import ColumnType, Relation, Role
from adhoc.model.suggestions import did_you_mean
from adhoc.names.keys import NAME_TYPES, name_key
from adhoc.store.aliases import Aliases
from adhoc.store.database import Database, digest, to_json
from adhoc.store.evidence import Correction, Evidence
from adhoc.values.dates import Dated, parse_date
from adhoc.values.money import parse_money
from adhoc.values.numbers import parse_integer
from adhoc.values.places import place_parts
from adhoc.values.words import stems


@dataclass
class Edits:
    """The edits that the facts reflect. They are stored, so that a change to them can be told."""

    aliases: Aliases = field(default_factory=lambda: Aliases(()))
    rejected: set[int] = field(default_factory=set)
    corrections: dict[int, list[Correction]] = field(default_factory=dict)
    pins: dict[int, dict[str, Value]] = field(default_factory=dict)
    """For a mention that an edit names, the KEY NULL values of its fact at that time.

    A mention that states none would leave the fact once a second one is stated, with the edit.
    If a symmetric fact was shown the other way round, this also turns the mention.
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
    types = {
        own.lower(): (own, kind)
        for own, kind in (own_columns(relation) | first_columns(relation)).items()
    }
    if name.lower() not in types:
        hint = did_you_mean(name, types) or f" It has {', '.join(types)}."
        raise AdhocError(f"{relation.name} has no column {name} that can be corrected.{hint}")
    name, kind = types[name.lower()]
    if name in first_columns(relation):
        return {name: text and _date(db, name, text).first_day.isoformat()}
    column = next(c for c in relation.columns if name in column_group(relation, c))
    if name != column.name:
        return {name: text}
    group = column_group(relation, column)
    if text is None:
        if column.role is Role.KEY:
            raise AdhocError(f"{name} is a key and cannot be NULL; reject the fact instead")
        return dict.fromkeys(group)
    if column.type is ColumnType.DATE:
        dated = _date(db, name, text)
        return dict(zip(group, (dated.first_day.isoformat(), text, dated.precision), strict=False))

    [(value,)] = db.run(f"SELECT try_cast(? AS {kind})", text)
    if value is None and column.type is ColumnType.MONEY and (sum_ := parse_money(text)).currency:
        if sum_.amount is not None:
            return dict(zip(group, (sum_.amount, sum_.currency, text), strict=True))
    elif value is None and column.type is ColumnType.INTEGER:
        value = parse_integer(text)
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
    return values


def _date(db: Database, name: str, text: str) -> Dated:
    if dated := parse_date(text, "", None):
        return dated
    [(day,)] = db.run("SELECT try_cast(? AS DATE)", text)
    if not isinstance(day, date):
        raise AdhocError(f"{name} takes a date like 2009, March 2009 or 2009-03-31, not {text!r}")
    return Dated(day, "day")


def added_mention(
    db: Database,
    relations: Mapping[str, Relation],
    name: str | None,
    fields: str | None,
    url: str | None,
    quote: str | None,
) -> Mention:
    """The mention that a row of `additions` stands for."""
    if (relation := relations.get((name or "").strip().lower())) is None:
        raise AdhocError(f"there is no relation {name}")
    given = json.loads(fields or "null")
    if not isinstance(given, dict):
        raise AdhocError(f"fields is written like {{{relation.keys[0].name}: '...'}}")
    if not (url := (url or "").strip()):
        raise AdhocError("a fact needs its source: give an address or a file's name as its url")
    values: dict[str, Value] = {}
    for column, value in given.items():
        if value is not None:
            own = corrected(db, relation, column, str(value))
            values = own | values | {key: own[key] for key in own if key.lower() == column.lower()}
    if missing := [key.name for key in relation.keys if key.name not in values]:
        raise AdhocError(f"a fact of {relation.name} needs {' and '.join(missing)}")
    if derived := values.keys() & first_columns(relation).keys():
        raise AdhocError(f"{derived.pop()} is derived; add the fact, then correct that column")
    days = [values[c.name] for c in relation.columns if c.as_of and c.name in values]
    # A source that is not on the web may be confidential, and so may its names.
    corpus = None if url.startswith(("http://", "https://")) else "additions"
    return Mention(
        relation.name, values, 1.0, quote or "", url, url, None, frozenset(stems(quote or "")),
        digest(url), corpus, held_on=date.fromisoformat(str(days[0])) if days else None,
        present=not days, stated=True,
    )  # fmt: skip
