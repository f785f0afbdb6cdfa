"""The sentences that support facts."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from adhoc.model.relation import Column, ColumnType
from adhoc.store.database import HOME, integers
from adhoc.store.store import Store
from adhoc.values.numbers import parse_integer

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*(?: (?:thousand|million))?")


@dataclass(frozen=True, slots=True)
class Quote:
    """One mention of a fact."""

    relation: str
    fact_id: int
    quote: str
    url: str
    fields: Mapping[str, Any]
    """The values that this page gives, which another page may contradict."""
    published: date | None
    confidence: float
    declared: tuple[Column, ...] = field(default=(), repr=False)
    held_on: date | None = None
    gives: tuple[str, ...] = ()
    """The fact's columns whose value came from this quote."""
    added: bool = False
    """The user added it, with this source."""
    corrected: tuple[str, ...] = ()
    """The fact's columns that the user corrected."""

    def stated(self) -> list[tuple[Column, object]]:
        """The columns that it fills, with a date or a sum of money in the page's own words."""
        fields = self.fields
        pairs = ((c, fields.get(f"{c.name}_text", fields.get(c.name))) for c in self.declared)
        return [(column, value) for column, value in pairs if value is not None]

    def spans(self) -> list[tuple[int, int, str]]:
        """Where in the quote its values stand: start, end and column, in order and apart."""
        stated = [(c, v) for c, v in self.stated() if c.type is not ColumnType.ENUM and not c.as_of]
        spans: list[tuple[int, int, str]] = []
        # The longest first, so that Halbrecht does not take a part of Halbrecht Polska.
        for column, value in sorted(stated, key=lambda pair: -len(str(pair[1]))):
            for start, end in _places(column, value, self.quote):
                if all(end <= first or last <= start for first, last, _ in spans):
                    spans.append((start, end, column.name))
                    break
        return sorted(spans)


def _places(column: Column, value: object, quote: str) -> Iterator[tuple[int, int]]:
    if isinstance(value, int):
        yield from (m.span() for m in _NUMBER.finditer(quote) if parse_integer(m[0]) == value)
        return
    words = str(value).split()
    forms = [words]
    # A name may have been completed from elsewhere on the page.
    if column.type is ColumnType.PERSON:
        forms.append(words[-1:])
    elif column.type.is_entity:
        forms += (words[:count] for count in range(len(words) - 1, 0, -1))
    for form in forms:
        pattern = r"\s+".join(map(re.escape, form))
        yield from (m.span() for m in re.finditer(rf"(?<!\w){pattern}(?!\w)", quote))


def quotes_of(
    rows: Sequence[Sequence[int]], store: Store, most: int | None = None
) -> list[list[Quote]]:
    """For each row of fact ids, at most `most` quotes, fact by fact.

    Those that gave a value come first, then the most confident. The store must be attached.
    """
    found = store.connection.execute(
        f"""SELECT mention_id, relation, fact_id, quote, url, fields, published, confidence,
              held_on, added
            FROM {HOME}.adhoc_mentions WHERE fact_id IN {integers(set().union(*rows))}
            QUALIFY NOT superseded OR bool_and(superseded) OVER (PARTITION BY fact_id)
            ORDER BY confidence DESC, published DESC NULLS LAST, url, quote"""
    ).fetchall()
    relations = store.relations()
    givers: dict[int, dict[str, int | None]] = {}
    for name in relations.keys() & {row[1] for row in found}:
        givers |= store.givers(name, {row[2] for row in found if row[1] == name})
    by_fact: dict[int, list[Quote]] = defaultdict(list)
    for mention_id, relation, fact_id, quote, url, fields, *said, held_on, added in found:
        own = givers.get(fact_id, {})
        values = {name: value for name, value in json.loads(fields).items() if value is not None}
        declared = relations[relation].columns if relation in relations else ()
        gives, corrected = (tuple(c for c in own if own[c] == by) for by in (mention_id, None))
        published, confidence = said
        by_fact[fact_id].append(
            Quote(
                relation, fact_id, quote, url, values, published, confidence, declared,
                held_on, gives, added, corrected,
            )
        )  # fmt: skip
    for quotes in by_fact.values():
        quotes.sort(key=lambda quote: not quote.gives)
    return [_chosen([by_fact[fact_id] for fact_id in row], most) for row in rows]


def _chosen(facts: list[list[Quote]], most: int | None) -> list[Quote]:
    """Every fact's best quote is taken before any fact's second."""
    places = sorted((rank, fact) for fact, own in enumerate(facts) for rank in range(len(own)))
    return [facts[fact][rank] for rank, fact in sorted(places[:most], key=lambda place: place[1])]
