"""The table that holds one relation's facts."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from adhoc.model.columns import FACT_COLUMNS, column_group, first_columns, own_columns, view_columns
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Value
from adhoc.model.relation import Relation
from adhoc.store.database import HOME, Database, identifier, to_json

GIVERS, RANK, SUMMARY_URL = _HIDDEN = ("adhoc_givers", "adhoc_rank", "adhoc_summary_url")
"""The columns that views leave out. The first is JSON: by column, the id of the mention that gave
the value, or null where the user corrected it. For the others, see summaries.py."""


def facts_table(relation: str) -> str:
    return f"adhoc_facts_{relation}"


def check_columns(relation: Relation) -> None:
    names = [name for column in relation.columns for name in column_group(relation, column)]
    names += [*first_columns(relation), *FACT_COLUMNS]
    name, count = Counter(name.lower() for name in names).most_common(1)[0]
    if count > 1:
        raise AdhocError(
            f"{relation.name} would have two columns called {name}. Rename yours: every relation"
            f" has {', '.join(FACT_COLUMNS)}, and a date, money or PARTS column brings its own."
        )


class FactTable:
    def __init__(self, db: Database, relation: Relation) -> None:
        self._db, self._relation = db, relation
        self._name = facts_table(relation.name)
        self.sql_name = f"{HOME}.{identifier(self._name)}"
        self._columns = view_columns(relation) | dict.fromkeys(_HIDDEN, "VARCHAR")

    def create(self) -> None:
        columns = ", ".join(f"{identifier(name)} {kind}" for name, kind in self._columns.items())
        self._db.run(f"CREATE TABLE {self.sql_name} ({columns})")

    def drop(self) -> None:
        self._db.run(f"DROP TABLE IF EXISTS {self.sql_name}")

    def reshape(self) -> None:
        """Give the table the relation's present columns. The rows keep those that stay."""
        old = {name: kind for name, kind, *_ in self._db.run(f"DESCRIBE {self.sql_name}")}
        items = ", ".join(
            f"try_cast({identifier(name) if name in old else 'NULL'} AS {kind}) {identifier(name)}"
            for name, kind in self._columns.items()
        )
        self._db.run(
            f"CREATE OR REPLACE TABLE {self.sql_name} AS SELECT {items} FROM {self.sql_name}"
        )

    def count(self) -> int:
        return int(self._db.run(f"SELECT count(*) FROM {self.sql_name}")[0][0])

    def load(self, fact_ids: Collection[int]) -> dict[int, dict[str, Value]]:
        """Their own columns as a mention has them, with `last_changed`."""
        names = [*own_columns(self._relation), *first_columns(self._relation)]
        columns = ["fact_id", *map(identifier, names), "last_changed::VARCHAR"]
        rows = self._db.select(self._name, columns, "fact_id", fact_ids)
        return {
            row[0]: dict(zip([*names, "last_changed"], row[1:], strict=True))
            for row in json.loads(to_json(rows))
        }

    def givers(self, fact_ids: Collection[int]) -> dict[int, dict[str, int | None]]:
        rows = self._db.select(self._name, ["fact_id", GIVERS], "fact_id", fact_ids)
        return {fact_id: json.loads(text) for fact_id, text in rows}

    def replace(self, fact_ids: Collection[int], rows: Sequence[Mapping[str, Value]]) -> None:
        self._db.delete(self._name, "fact_id", fact_ids)
        cells = [[row.get(name) for name in self._columns] for row in rows]
        self._db.insert(self._name, self._columns, cells)
