"""The table of mentions."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from adhoc.model.mention import Mention
from adhoc.store.database import HOME, Database, Row, integers, json_parameter, json_rows, to_json
from adhoc.store.evidence import Evidence

_TABLE = f"{HOME}.adhoc_mentions"
_PLACE = {"fact_id": "BIGINT", "own_keys": "BIGINT", "fact_keys": "BIGINT"}
_COLUMNS = {
    "mention_id": "BIGINT",
    "relation": "VARCHAR",
    "fields": "VARCHAR",
    "confidence": "DOUBLE",
    "quote": "VARCHAR",
    "url": "VARCHAR",
    "page_url": "VARCHAR",
    "published": "DATE",
    "story": "VARCHAR",
    "seen": "TIMESTAMPTZ",
    **_PLACE,
    "entities": "BIGINT[]",
    "stems": "VARCHAR[]",
    "corpus": "VARCHAR",
    "run_id": "BIGINT",
    "found_after": "DOUBLE",
    "patterns": "VARCHAR[]",
}


@dataclass(slots=True)
class Stored:
    """A mention, and where the table says that it belongs."""

    relation: str
    evidence: Evidence
    fact_id: int
    own_keys: int
    fact_keys: int
    entities: list[int]


class Mentions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _ids(self, condition: str, *parameters: object) -> list[int]:
        rows = self._db.run(f"SELECT mention_id FROM {_TABLE} WHERE {condition}", *parameters)
        return [mention_id for (mention_id,) in rows]

    def ids_with_keys(self, keys: Collection[int]) -> list[int]:
        return self._ids(f"own_keys IN {integers(keys)} OR fact_keys IN {integers(keys)}")

    def ids_of_relation(self, name: str) -> list[int]:
        return self._ids("relation = ?", name)

    def ids_found_by(self, relation: str, patterns: Collection[str]) -> list[int]:
        condition = "relation = ? AND list_has_any(patterns, ?::JSON::VARCHAR[])"
        return self._ids(condition, relation, to_json(list(patterns)))

    def ids_of_fact(self, fact_id: int) -> list[int]:
        return self._ids("fact_id = ?", fact_id)

    def texts_naming(self, relation: str, column: str, entities: Collection[int]) -> list[Row]:
        """The keys, and the text in one column, of a relation's mentions of these entities."""
        return self._db.run(
            f"SELECT DISTINCT own_keys, fields ->> ? FROM {_TABLE}"
            " WHERE relation = ? AND list_has_any(entities, ?::JSON::BIGINT[])",
            column,
            relation,
            to_json(list(entities)),
        )

    def ids_naming(self, entities: Collection[int]) -> list[int]:
        rows = self._db.run(
            f"SELECT DISTINCT mention_id FROM (SELECT mention_id, unnest(entities) AS entity"
            f" FROM {_TABLE}) WHERE entity IN (SELECT unnest(?::JSON::BIGINT[]))",
            to_json(list(entities)),
        )
        return [mention_id for (mention_id,) in rows]

    def private_entities(self, entities: Collection[int], allowed: Collection[str]) -> set[int]:
        rows = self._db.run(
            f"SELECT entity FROM (SELECT corpus, unnest(entities) AS entity FROM {_TABLE})"
            " WHERE entity IN (SELECT unnest(?::JSON::BIGINT[])) GROUP BY entity"
            " HAVING NOT bool_or(corpus IS NULL OR list_contains(?::JSON::VARCHAR[], corpus))",
            to_json(list(entities)),
            to_json(list(allowed)),
        )
        return {entity for (entity,) in rows}

    def load(self, ids: Collection[int]) -> list[Stored]:
        """Oldest first."""
        if not ids:
            return []
        rows = self._db.run(
            "SELECT relation, fact_id, own_keys, fact_keys, entities, mention_id, fields,"
            " confidence, quote, url, page_url, published, story, seen::VARCHAR,"
            " coalesce(patterns, [])"
            f" FROM {_TABLE} WHERE mention_id IN {integers(ids)} ORDER BY mention_id ASC"
        )
        return [
            Stored(row[0], Evidence(row[5], json.loads(row[6]), *row[7:]), *row[1:5])
            for row in rows
        ]

    def insert(
        self, mentions: Iterable[tuple[Stored, Mention]], run_id: int, found_after: float
    ) -> None:
        rows = []
        for stored, mention in mentions:
            e = stored.evidence
            said = (to_json(e.values), e.confidence, e.quote, e.url, e.page_url, e.published)
            place = (stored.fact_id, stored.own_keys, stored.fact_keys, stored.entities)
            origin = (
                sorted(mention.context),
                mention.corpus,
                run_id,
                found_after,
                e.patterns or None,
            )
            rows.append((e.id, stored.relation, *said, e.story, e.seen, *place, *origin))
        self._db.insert("adhoc_mentions", _COLUMNS, rows)

    def move(self, mentions: Sequence[Stored]) -> None:
        rows = [(m.evidence.id, m.fact_id, m.own_keys, m.fact_keys) for m in mentions]
        self._update(_PLACE, rows)

    def rename(self, mentions: Sequence[Stored]) -> None:
        self._update({"entities": "BIGINT[]"}, [(m.evidence.id, m.entities) for m in mentions])

    def _update(self, columns: dict[str, str], rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self._db.run(
                f"UPDATE {_TABLE} m SET {', '.join(f'{name} = u.{name}' for name in columns)}"
                f" FROM ({json_rows({'mention_id': 'BIGINT'} | columns)}) u"
                " WHERE m.mention_id = u.mention_id",
                json_parameter(rows),
            )

    def delete_relation(self, name: str) -> None:
        self._db.run(f"DELETE FROM {_TABLE} WHERE relation = ?", name)
        # A name that nothing mentions any more must not be shown for another spelling.
        self._db.run(
            f"DELETE FROM {HOME}.adhoc_names"
            f" WHERE entity NOT IN (SELECT unnest(entities) FROM {_TABLE})"
        )
