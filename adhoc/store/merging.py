"""Which mentions state the same fact."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from adhoc.model.columns import column_group
from adhoc.model.mention import Value
from adhoc.model.relation import Column, ColumnType, Relation, Role
from adhoc.names.keys import NAME_TYPES, name_key
from adhoc.store.aliases import Aliases
from adhoc.store.database import digest
from adhoc.store.evidence import Evidence
from adhoc.values.typed import typed_values

Signature = tuple[str | None, ...]
"""What a mention says in the KEY NULL columns."""
_SHORTEST_BRAND = 3  # letters; the G of "G 100" is not short for Gull


def corrected_values(mentions: Iterable[Evidence]) -> dict[str, Value]:
    corrections = sorted((c for m in mentions for c in m.corrections), key=lambda c: c.order)
    return {name: value for c in corrections for name, value in c.values.items()}


class Merger:
    def __init__(self, relation: Relation, aliases: Aliases) -> None:
        self.relation = relation
        self.aliases = aliases
        self._nullable = [c for c in relation.columns if c.role is Role.NULLABLE_KEY]

    def comparable(self, column: Column, values: Mapping[str, Value]) -> str | None:
        """Equal where two mentions say the same in a column."""
        value = values.get(column.name)
        if value is None:
            return None
        if column.type in NAME_TYPES:
            return self.aliases.key(column.type, str(value))
        if column.type is ColumnType.MONEY:
            currency = values.get(column_group(self.relation, column)[1])
            return f"{float(str(value))} {currency}"
        return str(value)

    def keys(self, mention: Evidence) -> int:
        """Equal for mentions that agree in the keys that are never NULL."""
        values = self._unbranded(mention.values)
        keys = [self.comparable(column, values) or "" for column in self.relation.keys]
        on_one_page = any(
            self.aliases.is_ambiguous(column.type, key)
            for column, key in zip(self.relation.keys, keys, strict=True)
        )
        if self.relation.symmetric:
            keys[:2] = sorted(keys[:2])
        return digest(self.relation.name, keys, mention.page_url if on_one_page else None)

    def _unbranded(self, values: Mapping[str, Value]) -> Mapping[str, Value]:
        """Among the things of Tarn Tools, the "Tarn Gull" is the "Gull"."""
        if [key.type for key in self.relation.keys] != [ColumnType.COMPANY, ColumnType.TEXT]:
            return values
        owner, thing = self.relation.keys
        brand, words = self.comparable(owner, values) or "", str(values.get(thing.name)).split()
        for count in range(len(words) - 1, 0, -1):
            start = name_key(owner.type, " ".join(words[:count]))
            if start == brand or (len(start) >= _SHORTEST_BRAND and brand.startswith(start)):
                return {**values, thing.name: " ".join(words[count:])}
        return values

    def is_fact(self, values: Mapping[str, Value]) -> bool:
        """False when a key is missing, or when the names of two parties turn out to be one."""
        keys = [(column.type, self.comparable(column, values)) for column in self.relation.keys]
        parties = [key for key in keys if key[0] in (ColumnType.COMPANY, ColumnType.PERSON)]
        return all(key is not None for _, key in keys) and len(set(parties)) == len(parties)

    def is_seed(self, values: Mapping[str, Value]) -> bool:
        return self._pair(values) in self._seeds

    @cached_property
    def _seeds(self) -> set[tuple[str | None, ...]]:
        names = [key.name for key in self.relation.keys]
        spans = (dict(zip(names, seed, strict=True)) for seed in self.relation.seeds)
        return {self._pair(typed_values(self.relation, each, "", None) or {}) for each in spans}

    def _pair(self, values: Mapping[str, Value]) -> tuple[str | None, ...]:
        return tuple(self.comparable(key, values) for key in self.relation.keys)

    def merge(self, mentions: Iterable[Evidence]) -> list[list[Evidence]]:
        """The mentions of each fact, oldest first, and all in the direction of the oldest."""
        facts = self._cluster(mentions)
        if not any(mention.corrections for fact in facts for mention in fact):
            return facts
        # A corrected key can make a fact the same as another.
        return self._cluster(mention for fact in facts for mention in self._rekey(fact))

    def _rekey(self, fact: list[Evidence]) -> list[Evidence]:
        corrected = corrected_values(fact)
        keys = {
            name: corrected[name]
            for column in (*self.relation.keys, *self._nullable)
            for name in column_group(self.relation, column)
            if name in corrected
        }
        return [replace(mention, values={**mention.values, **keys}) for mention in fact]

    def _cluster(self, mentions: Iterable[Evidence]) -> list[list[Evidence]]:
        groups: dict[int, list[Evidence]] = defaultdict(list)
        for mention in sorted(mentions, key=lambda mention: mention.id):
            groups[self.keys(mention)].append(mention)
        return [self._align(fact) for group in groups.values() for fact in self._split(group)]

    def _split(self, group: list[Evidence]) -> Iterable[list[Evidence]]:
        """A mention that leaves a KEY NULL out joins the fact that states it, if just one does."""
        signatures = [self._signature(mention) for mention in group]
        distinct = set(signatures)
        fullest = [s for s in distinct if not any(_says_more(other, s) for other in distinct)]
        facts: dict[Signature, list[Evidence]] = defaultdict(list)
        for mention, signature in zip(group, signatures, strict=True):
            fuller = [other for other in fullest if _says_more(other, signature)]
            facts[fuller[0] if len(fuller) == 1 else signature].append(mention)
        return facts.values()

    def _signature(self, mention: Evidence) -> Signature:
        stated = ((column, self.comparable(column, mention.values)) for column in self._nullable)
        return tuple(
            value[:4] if value and column.type is ColumnType.DATE else value
            for column, value in stated
        )

    def _align(self, fact: list[Evidence]) -> list[Evidence]:
        if not self.relation.symmetric:
            return fact
        column = self.relation.keys[0]
        first = self.comparable(column, fact[0].values)
        return [
            m if self.comparable(column, m.values) == first else m.turned(self.relation)
            for m in fact
        ]


def _says_more(one: Signature, other: Signature) -> bool:
    return one != other and all(b in (None, a) for a, b in zip(one, other, strict=True))
