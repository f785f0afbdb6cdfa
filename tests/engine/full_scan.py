"""Compares runs from an empty database with stock DuckDB over a full scan of the fixtures."""

from collections import Counter

import duckdb

import adhoc
from adhoc.engine import corpora
from adhoc.names.keys import name_key
from tests.engine.conftest import WEB
from tests.sql.random_queries import RELATIONS, random_queries

EXTRACTOR = "tests.lookup:Lookup"


def comparable(rows):
    """Which spelling of a name is shown depends on which page was read first."""
    return Counter(
        tuple(name_key("company", v) if isinstance(v, str) else repr(v) for v in row)
        for row in rows
    )


class Comparison:
    def __enter__(self):
        self.scanned = adhoc.connect(":memory:", corpus=WEB, extractor=EXTRACTOR)
        self.stock = duckdb.connect()
        resources, store = self.scanned.resources, self.scanned.store
        with self.scanned.attached():
            run_id = store.runs.start("full scan")
            for name in RELATIONS:
                relation, documents = store.relations()[name], corpora.documents(WEB)
                pools = resources.parsers, resources.readers
                for page in corpora.extract(*pools, EXTRACTOR, [relation], documents):
                    mentions = [m for own in (page.stated.mentions, *page.mentions) for m in own]
                    store.commit(run_id, 0, [], mentions, page.stated.links)
                self.stock.register(name, store.connection.table(name).to_arrow_table())
        return self

    def __exit__(self, *_):
        self.scanned.close()

    def queries(self, count):
        shown = "SELECT acquirer FROM acquisition UNION SELECT acquired FROM acquisition ORDER BY 1"
        names = [name for (name,) in self.stock.sql(shown).fetchall()]
        return random_queries([*names, "Nobody Holdings"], count)

    def agrees(self, query):
        session = adhoc.connect(":memory:", corpus=WEB, extractor=EXTRACTOR)
        session.resources = self.scanned.resources  # warm workers; the database starts empty
        result = session.sql(f"{query.sql} WITHIN 1m")
        got, expected = comparable(result.fetchall()), self.stock.execute(query.sql)
        session.store.close()
        headers = tuple(column[0] for column in expected.description)
        rows = comparable(expected.fetchall())
        if query.unlimited:
            allowed = comparable(self.stock.execute(query.unlimited).fetchall())
            return result.columns == headers and got <= allowed and got.total() == rows.total()
        return result.columns == headers and got == rows
