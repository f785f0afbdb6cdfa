"""A database shaped like the store, whose facts a test sets directly."""

from functools import cache
from importlib.resources import files

import duckdb

from adhoc.sql.catalog import Catalog
from adhoc.sql.planner import plan
from adhoc.sql.statements import parse, split_script
from adhoc.values.words import stems

_TYPES = {"integer": "INTEGER", "year": "INTEGER", "date": "DATE", "money": "DOUBLE"}
_SCHEMA = r"""
CREATE MACRO entity_key(type, name) AS regexp_replace(lower(trim(name)), ',? (inc\.?|ag)$', '');
CREATE MACRO adhoc_match_key(type, name) AS entity_key(type, name);
CREATE TABLE adhoc_about (fact_id INTEGER, stems VARCHAR[]);
CREATE TABLE adhoc_unread (fact_id INTEGER);
CREATE TABLE adhoc_relations (name VARCHAR, builtin BOOLEAN);
CREATE TABLE aliases (alias VARCHAR, name VARCHAR);
CREATE TABLE targets (name VARCHAR, sector VARCHAR);
"""
_COMPANIES = """
CREATE VIEW companies AS
SELECT company, max(employees) AS employees, min(url) AS employees_url,
       min(location) AS headquarters, min(year) AS founded, min(ticker) AS ticker,
       NULL::VARCHAR AS ceo, NULL::INTEGER AS revenue_year
FROM (FROM company_employees_number UNION ALL BY NAME FROM company_location
      UNION ALL BY NAME FROM company_founded UNION ALL BY NAME FROM company_ticker)
GROUP BY company
"""


@cache
def builtin_relations():
    script = files("adhoc").joinpath("builtin.sql").read_text()
    relations = [parse(statement.text).relation for statement in split_script(script)]
    return {relation.name: relation for relation in relations}


class Database:
    def __init__(self):
        self.connection = duckdb.connect(config={"threads": 1})
        self.relations = builtin_relations()
        self._facts = 0
        self.connection.execute(
            _SCHEMA + "".join(map(_tables, self.relations.values())) + _COMPANIES
        )

    def add(self, relation, about="", **values):
        self._facts += 1
        values = {"fact_id": self._facts, "sources": 1, **values}
        columns = ", ".join(f'${name} AS "{name}"' for name in values)
        self.connection.execute(f"INSERT INTO adhoc_{relation} BY NAME SELECT {columns}", values)
        if about:
            self.connection.execute(
                "INSERT INTO adhoc_about VALUES (?, ?)", [self._facts, stems(about)]
            )

    def plan(self, sql, **params):
        return plan(sql, Catalog(self.connection, self.relations), params)

    def execute(self, planned, sql=None):
        sql = sql or planned.sql
        return self.connection.execute(sql, planned.params_for(sql))

    def rows(self, sql, **params):
        return sorted(self.execute(self.plan(sql, **params)).fetchall(), key=repr)


def _tables(relation):
    columns = []
    for column in relation.columns:
        columns.append(f'"{column.name}" {_TYPES.get(column.type, "VARCHAR")}')
        columns += {"price": ["currency VARCHAR"], "date": ["date_precision VARCHAR"]}.get(
            column.name, []
        )
    name = relation.name
    sql = f"""
    CREATE TABLE adhoc_{name} ({", ".join(columns)}, confidence DOUBLE, sources INTEGER,
                               url VARCHAR, published DATE, fact_id INTEGER);
    CREATE VIEW {name} AS FROM adhoc_{name} ANTI JOIN adhoc_unread USING (fact_id);
    """
    if relation.symmetric:
        a, b = (key.name for key in relation.keys)
        sql += f"""CREATE VIEW adhoc_both_ways_{name} AS FROM {name}
                   UNION ALL SELECT * REPLACE ("{a}" AS "{b}", "{b}" AS "{a}") FROM {name};"""
    return sql
