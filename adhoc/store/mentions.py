"""The table of mentions."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from adhoc.store.database import HOME, NUMBERS, Database, Row, json_parameter, json_rows, to_json
from adhoc.store.evidence import Evidence

_NAME = "adhoc_mentions"
TABLE = f"{HOME}.{_NAME}"
_SAMPLE = 20
"""Of mentions that say the same, so many each of the surest, newest and oldest are loaded."""
_ORDERS = (
    "(confidence * 1e6)::BIGINT",
    "coalesce(coalesce(held_on, published) - DATE '0001-01-01', 0)",
    "coalesce(DATE '9999-01-01' - published, 0)",
)
# The content breaks ties. DuckDB ranks by one number several times quicker than by a pair.
_BEST = " || ".join(
    f"arg_max(mention_id, {order} * {2**40} + (content & {2**40 - 1}), {_SAMPLE})"
    for order in _ORDERS
)
_WITH_KEYS = " UNION ALL ".join(
    f"SELECT rowid FROM {TABLE} WHERE {column} IN {NUMBERS}"
    for column in ("own_keys", "fact_keys", "rivals")
)
_SAMPLE_QUERY = f"""
    SELECT min(mention_id), count(*), least(list_unique(list(story)), list_unique(list(wording))),
      list_distinct({_BEST})
    FROM {TABLE} WHERE rowid IN ({_WITH_KEYS})
    GROUP BY own_keys, claim, superseded,
      if(list_contains($2::VARCHAR::BIGINT[], mention_id), mention_id, NULL)"""

_EVIDENCE = {
    "mention_id": "BIGINT", "fields": "VARCHAR", "confidence": "DOUBLE", "quote": "VARCHAR",
    "url": "VARCHAR", "page_url": "VARCHAR", "published": "DATE", "story": "BIGINT",
    "seen": "VARCHAR", "patterns": "VARCHAR[]", "held_on": "DATE",
    **dict.fromkeys(["present", "stated", "added", "superseded"], "BOOLEAN"),
}  # fmt: skip
_PROVENANCE = {
    "stems": "VARCHAR[]", "corpus": "VARCHAR", "run_id": "BIGINT", "found_after": "DOUBLE",
    "sentence": "VARCHAR", "version": "BIGINT", "reader": "BIGINT",
}  # fmt: skip


class Placement(NamedTuple):
    """Where a mention belongs, after the user's corrections."""

    fact_id: int
    fact_keys: int
    rivals: int | None


class Digests(NamedTuple):
    """What mentions are looked up by."""

    own_keys: int
    claim: int
    """Equal for mentions that say the same in the same way, whenever they say it."""
    content: int
    """Equal for one statement that is read again."""
    page: int
    wording: int
    entities: list[int]


class Provenance(NamedTuple):
    """How a mention was found."""

    stems: Sequence[str]
    corpus: str | None
    run_id: int | None
    found_after: float | None
    sentence: str | None
    version: int | None
    reader: int | None


_PLACEMENT = dict.fromkeys(Placement._fields, "BIGINT")
_DIGESTS = dict.fromkeys(Digests._fields, "BIGINT") | {"entities": "BIGINT[]"}


@dataclass(slots=True)
class StoredMention:
    relation: str
    evidence: Evidence
    placement: Placement
    digests: Digests


class MentionTable:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _ids(self, condition: str, *parameters: object) -> list[int]:
        rows = self._db.run(f"SELECT mention_id FROM {TABLE} WHERE {condition}", *parameters)
        return [mention_id for (mention_id,) in rows]

    def ids_of_relation(self, name: str) -> list[int]:
        return self._ids("relation = ?", name)

    def ids_found_by(self, relation: str, patterns: Collection[str]) -> list[int]:
        condition = "relation = ? AND list_has_any(patterns, ?::JSON::VARCHAR[])"
        return self._ids(condition, relation, to_json(list(patterns)))

    def ids_of_fact(self, fact_id: int) -> list[int]:
        return self._ids("fact_id = ?", fact_id)

    def ids_added(self) -> list[int]:
        return self._ids("added AND NOT superseded")

    def ids_naming(self, entities: Collection[int]) -> list[int]:
        rows = self._db.run_for(
            entities,
            f"SELECT DISTINCT mention_id FROM (SELECT mention_id, unnest(entities) AS entity"
            f" FROM {TABLE}) WHERE entity IN {NUMBERS}",
        )
        return [mention_id for (mention_id,) in rows]

    def private_entities(self, entities: Collection[int], allowed: Collection[str]) -> set[int]:
        rows = self._db.run_for(
            entities,
            f"SELECT entity FROM (SELECT corpus, unnest(entities) AS entity FROM {TABLE})"
            f" WHERE entity IN {NUMBERS} GROUP BY entity"
            " HAVING NOT bool_or(corpus IS NULL OR list_contains($2::JSON::VARCHAR[], corpus))",
            to_json(list(allowed)),
        )
        return {entity for (entity,) in rows}

    def sample(self, keys: Collection[int], edited: Collection[int]) -> dict[int, float]:
        """The id and weight of the mentions that stand for all those with these keys or rivals.

        The oldest of a claim gives a fact its id, and has the weight 0 if that is all it is for.
        """
        rows = self._db.run_for(keys, _SAMPLE_QUERY, to_json([*edited]))
        weights = {}
        for oldest, count, sources, ids in rows:
            weights[oldest] = 0.0
            weights |= dict.fromkeys(ids, max(1, sources / len(ids)) if count > len(ids) else 1.0)
        return weights

    def load(self, ids: Collection[int]) -> list[StoredMention]:
        """Oldest first."""
        read_as = {"seen": "seen::VARCHAR", "patterns": "coalesce(patterns, [])"}
        columns = ", ".join(read_as.get(c, c) for c in (*_PLACEMENT, *_DIGESTS, *_EVIDENCE))
        mentions = []
        for relation, *row in self.select(f"relation, {columns}", "mention_id", ids):
            placement, digests, said = row[:3], row[3:9], row[9:]
            said[1] = json.loads(said[1])
            evidence = Evidence(*said)
            mentions.append(
                StoredMention(relation, evidence, Placement(*placement), Digests(*digests))
            )
        return sorted(mentions, key=lambda mention: mention.evidence.id)

    def select(self, columns: str, by: str, numbers: Collection[int]) -> list[Row]:
        """Of the rows that have one of these numbers in a column."""
        return self._db.select(_NAME, [columns], by, numbers)

    def insert(self, mentions: Iterable[tuple[StoredMention, Provenance]]) -> None:
        rows = []
        for stored, provenance in mentions:
            e = stored.evidence
            said = (e.id, to_json(e.values), e.confidence, e.quote, e.url, e.page_url, e.published)
            flags = (e.present, e.stated, e.added, e.superseded)
            rest = (e.story, e.seen, e.patterns or None, e.held_on, *flags)
            rows.append(
                (stored.relation, *stored.placement, *stored.digests, *said, *rest, *provenance)
            )
        columns = {"relation": "VARCHAR"} | _PLACEMENT | _DIGESTS | _EVIDENCE | _PROVENANCE
        self._db.insert(_NAME, columns, rows)

    def delete(self, ids: Collection[int]) -> None:
        self._db.delete(_NAME, "mention_id", ids)

    def supersede(self, ids: Collection[int]) -> None:
        self._db.run_for(ids, f"UPDATE {TABLE} SET superseded = true WHERE mention_id IN {NUMBERS}")

    def place(self, placements: Mapping[int, Placement]) -> None:
        self._update(["mention_id"], _PLACEMENT, [(i, *place) for i, place in placements.items()])

    def place_claims(
        self, placements: Mapping[tuple[int, int], Placement], edited: Collection[int]
    ) -> None:
        """Moves all the mentions that have an `own_keys` and a `claim`, loaded or not."""
        rows = [(*claim, *place) for claim, place in placements.items()]
        unedited = f"AND NOT list_contains('{[*edited]}'::BIGINT[], m.mention_id)"
        elsewhere = " OR ".join(f"m.{name} IS DISTINCT FROM u.{name}" for name in _PLACEMENT)
        self._update(["own_keys", "claim"], _PLACEMENT, rows, f"{unedited} AND ({elsewhere})")

    def set_digests(self, mentions: Iterable[StoredMention]) -> None:
        self._update(["mention_id"], _DIGESTS, [(m.evidence.id, *m.digests) for m in mentions])

    def _update(
        self, by: list[str], columns: dict[str, str], rows: Sequence[Row], also: str = ""
    ) -> None:
        given = dict.fromkeys(by, "BIGINT") | columns
        if rows:
            self._db.run(
                f"UPDATE {TABLE} m SET {', '.join(f'{name} = u.{name}' for name in columns)}"
                f" FROM ({json_rows(given)}) u"
                f" WHERE {' AND '.join(f'm.{name} = u.{name}' for name in by)} {also}",
                json_parameter(rows),
            )

    def delete_relation(self, name: str) -> None:
        self._db.run(f"DELETE FROM {TABLE} WHERE relation = ?", name)

    def rename_relation(self, name: str, new_name: str) -> None:
        self._db.run(f"UPDATE {TABLE} SET relation = ? WHERE relation = ?", new_name, name)
