"""Which mentions state the same fact."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

from adhoc.model.columns import column_group
from adhoc.model.mention import Value
from adhoc.model.relation import Column, ColumnType, Relation, Role
from adhoc.names.keys import NAME_TYPES, name_key
from adhoc.names.products import without_maker
from adhoc.names.titles import posts
from adhoc.store.database import digest
from adhoc.store.entities import Entities
from adhoc.store.evidence import Evidence, corrected_values
from adhoc.values.typed import typed_values

Signature = tuple[str | None, ...]
"""What a mention says in the KEY NULL columns."""
_LEAST_DIGITS = 2  # "$6 billion" may be a rounding of too many figures
_TIMES = (ColumnType.YEAR, ColumnType.ENUM)


def significant_digits(amount: Value) -> int:
    return len(f"{abs(float(str(amount))):.2f}".replace(".", "").strip("0"))


class Merger:
    def __init__(self, relation: Relation, entities: Entities) -> None:
        self.relation = relation
        self.entities = entities
        self.as_of_columns = {column.name for column in relation.columns if column.as_of}
        self._nullable = [c for c in relation.columns if c.role is Role.NULLABLE_KEY]
        self._sole = next((column for column in relation.columns if column.sole), None)
        self._figure = next((c for c in relation.keys[1:] if c.type is ColumnType.MONEY), None)
        self._grouped_by = [key for key in relation.keys if key is not self._figure]

    def comparable(self, column: Column, values: Mapping[str, Value]) -> str | None:
        """Equal where two mentions say the same in a column."""
        value = values.get(column.name)
        if value is None:
            return None
        if column.type in NAME_TYPES:
            return self.entities.key(column.type, str(value))
        if column.type is ColumnType.MONEY:
            currency = values.get(column_group(self.relation, column)[1])
            return f"{float(str(value))} {currency}"
        return str(value)

    def keys(self, mention: Evidence) -> int:
        """Equal for mentions that may state one fact: they agree in the keys that are never NULL.

        A sum of money is left out, since one page may round it.
        """
        keys = self._key_values(mention.values)
        on_one_page = any(
            self.entities.is_ambiguous(column.type, key)
            for column, key in zip(self._grouped_by, keys, strict=True)
        )
        if self.relation.symmetric:
            keys[:2] = sorted(keys[:2])
        return digest(self.relation.name, keys, mention.page_url if on_one_page else None)

    def _key_values(self, values: Mapping[str, Value]) -> list[str]:
        if [key.type for key in self.relation.keys] == [ColumnType.COMPANY, ColumnType.TEXT]:
            owner, thing = self.relation.keys
            maker = self.entities.aliases.name_for(owner.type, str(values.get(owner.name)))
            values = {**values, thing.name: without_maker(str(values.get(thing.name)), maker)}
        return [self.comparable(column, values) or "" for column in self._grouped_by]

    def meanings(self, values: Mapping[str, Value]) -> dict[str, str | None]:
        """By declared column, what stays the same when a value is only spelt in another way."""
        meant = {column.name: self.comparable(column, values) for column in self.relation.columns}
        keys = zip(self._grouped_by, self._key_values(values), strict=True)
        return meant | {column.name: key for column, key in keys}

    def sole_posts(self, values: Mapping[str, Value]) -> set[str]:
        """The keys of the SOLE values that a title holds."""
        if self._sole is None or (title := values.get(self._sole.name)) is None:
            return set()
        return posts(str(title)) & {name_key(ColumnType.TEXT, post) for post in self._sole.sole}

    def rivals(self, values: Mapping[str, Value]) -> int | None:
        """Equal for the holders of SOLE posts at one company, and None for anyone else."""
        if not self.sole_posts(values):
            return None
        return digest(self.relation.name, self._key_values(values)[1:], "rivals")

    def keys_and_rivals(self, fact: list[Evidence]) -> set[int | None]:
        rivals = {self.rivals(mention.values) for mention in fact} if self._sole else ()
        return {self.keys(fact[0]), *rivals}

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
        """The mentions of each fact, oldest first, and all in one direction."""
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
        return [
            self._align(fact)
            for group in groups.values()
            for alike in self._by_figure(group)
            for fact in self._split(alike)
        ]

    def _by_figure(self, group: list[Evidence]) -> Iterable[list[Evidence]]:
        """A rounded figure joins the exact one for the same year and period, if just one fits."""
        if (column := self._figure) is None:
            return [group]
        figures: dict[str | None, list[Evidence]] = defaultdict(list)
        for mention in group:
            figures[self.comparable(column, mention.values)].append(mention)
        facts: dict[str | None, list[Evidence]] = defaultdict(list)
        finer = {
            figure: [other for other in figures if self._is_rounding(column, own, figures[other])]
            for figure, own in figures.items()
        }
        for mention in group:
            figure = self.comparable(column, mention.values)
            exact = [other for other in finer[figure] if not finer[other]]
            facts[exact[0] if len(exact) == 1 else figure].append(mention)
        return facts.values()

    def _is_rounding(self, column: Column, rough: list[Evidence], exact: list[Evidence]) -> bool:
        one, other = (float(str(each[0].values[column.name])) for each in (rough, exact))
        digits = significant_digits(one)
        if one == other or digits < _LEAST_DIGITS or float(f"{other:.{digits}g}") != one:
            return False
        names = [c.name for c in self.relation.details if c.type in _TIMES]
        names.append(column_group(self.relation, column)[1])
        first, second = ({tuple(map(m.values.get, names)) for m in each} for each in (rough, exact))
        return any(None not in shared for shared in first & second)

    def _split(self, group: list[Evidence]) -> Iterable[list[Evidence]]:
        """A mention that leaves a KEY NULL out joins the fact that states it, if just one does."""
        if not self._nullable:
            return [group]
        signatures = [self._signature(mention) for mention in group]
        live = {s for mention, s in zip(group, signatures, strict=True) if not mention.superseded}
        distinct = live or set(signatures)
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
        # The direction must not depend on the order of arrival, nor change under a correction.
        corrected = [mention for mention in fact if mention.corrections]
        live = [mention for mention in fact if not mention.superseded]
        leader = min(corrected or live or fact, key=lambda mention: self._first_key(mention.values))
        return [
            m.turned(self.relation) if self.is_reversed(m.values, leader.values) else m
            for m in fact
        ]

    def is_reversed(self, one: Mapping[str, Value], other: Mapping[str, Value]) -> bool:
        """Whether two statements of a symmetric fact name its sides in opposite orders."""
        if not self.relation.symmetric:
            return False
        second = self.comparable(self.relation.keys[1], other)
        return self._first_key(one) == second != self._first_key(other)

    def _first_key(self, values: Mapping[str, Value]) -> str:
        return self.comparable(self.relation.keys[0], values) or ""


def _says_more(one: Signature, other: Signature) -> bool:
    return one != other and all(b in (None, a) for a, b in zip(one, other, strict=True))
