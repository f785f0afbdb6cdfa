"""Seeded random queries that stock DuckDB can also run, over the relations about companies.

They use only columns that do not depend on the order in which pages were read. With names
spelt as the views show them, adhoc's rows and headers must be stock DuckDB's, in any order.
"""

import random
from dataclasses import dataclass, field

# For each relation, its columns that hold a company, and one other key.
RELATIONS = {
    "acquisition": (("acquirer", "acquired"), "acquired"),
    "company_product": (("company",), "product"),
    "company_employees_number": (("company",), "employees"),
}
JOINS = (
    "JOIN",
    "JOIN",
    "LEFT JOIN",
    "LEFT JOIN",
    "RIGHT JOIN",
    "FULL JOIN",
    "SEMI JOIN",
    "ANTI JOIN",
)


@dataclass(frozen=True)
class RandomQuery:
    sql: str
    unlimited: str | None = None
    """Set when LIMIT has no order: any of its rows are right, if as many as `sql` gives."""


def random_queries(names, count, seed=0, relations=RELATIONS):
    """`names` are the companies to ask for."""
    return [
        _Maker(random.Random(f"{seed}/{n}"), list(names), relations).query() for n in range(count)
    ]


@dataclass
class _Table:
    sql: str
    alias: str
    entities: tuple[str, ...]
    other: str


@dataclass
class _Maker:
    rng: random.Random
    names: list[str]
    relations: dict
    ctes: list[str] = field(default_factory=list)
    aliases: int = 0

    def chance(self, probability):
        return self.rng.random() < probability

    def name(self):
        return "'" + self.rng.choice(self.names).replace("'", "''") + "'"

    def some_names(self, form="{}"):
        return ", ".join(form.format(self.name()) for _ in range(self.rng.choice((1, 2, 3, 7))))

    def entity(self, tables):
        table = self.rng.choice(tables)
        return f"{table.alias}.{self.rng.choice(table.entities)}"

    def relation(self):
        self.aliases += 1
        name = self.rng.choice(sorted(self.relations))
        return _Table(f"{name} t{self.aliases}", f"t{self.aliases}", *self.relations[name])

    def table(self):
        """A relation, a list of names, or a subquery or CTE with the columns `company` and `n`."""
        if self.chance(0.6):
            return self.relation()
        body = f"VALUES {self.some_names('({}, 1)')}" if self.chance(0.2) else self.derived()
        self.aliases += 1
        alias = f"t{self.aliases}"
        if self.chance(0.6):
            return _Table(f"({body}) {alias}(company, n)", alias, ("company",), "n")
        self.ctes.append(f"c{alias}(company, n) AS ({body})")
        return _Table(f"c{alias} {alias}", alias, ("company",), "n")

    def derived(self, nested=False):
        table = self.relation()
        entity = self.entity([table])
        rows = f"FROM {table.sql}{self.where([table], 0.3, depth=1)}"
        forms = [
            f"SELECT {entity}, 1 {rows}",
            f"SELECT DISTINCT {entity}, 1 {rows}",
            f"SELECT {entity}, count(*) {rows} GROUP BY 1",
            f"SELECT {entity}, count(*) OVER (PARTITION BY {self.entity([table])}) {rows}",
            f"SELECT {entity}, count(*) OVER () {rows}",
            f"SELECT {entity}, 1 {rows} ORDER BY 1 LIMIT 3",
        ]
        body = self.rng.choice(forms)
        if nested or self.chance(0.75):
            return body
        operation = self.rng.choice(("UNION", "UNION ALL", "EXCEPT", "INTERSECT"))
        return f"({body}) {operation} ({self.derived(nested=True)})"

    def condition(self, tables, depth=0):
        entity = self.entity(tables)
        kind = self.rng.randrange(8 if depth else 13)
        if kind < 8:
            return (
                f"{entity} = {self.name()}",
                f"{self.name()} = {entity}",
                f"{entity} IN ({self.some_names()})",
                f"{entity} NOT IN ({self.some_names()})",
                f"{self.name()} IN ({entity}, {self.entity(tables)})",
                f"{entity} {self.rng.choice(('<>', 'IS DISTINCT FROM', '>'))} {self.name()}",
                f"{entity} IS {self.rng.choice(('', 'NOT '))}NULL",
                f"{entity} = {self.entity(tables)}",
            )[kind]
        if kind == 8:
            return f"({self.condition(tables)} OR {self.condition(tables)})"
        inner = self.relation()
        negation = self.rng.choice(("", "NOT "))
        if kind == 9:
            rows = f"{inner.sql}{self.where([inner], 0.5, depth=1)}"
            return f"{entity} {negation}IN (SELECT {self.entity([inner])} FROM {rows})"
        more = f" AND {self.condition([inner], 1)}" if self.chance(0.4) else ""
        rows = f"FROM {inner.sql} WHERE {self.entity([inner])} = {entity}{more}"
        if kind == 10:
            return f"(SELECT count(*) {rows}) {self.rng.choice('=>')} {self.rng.randrange(2)}"
        return f"{negation}EXISTS (SELECT 1 {rows})"

    def where(self, tables, probability, depth=0):
        if not self.chance(probability):
            return ""
        count = self.rng.choice((1, 1, 1, 2))
        return " WHERE " + " AND ".join(self.condition(tables, depth) for _ in range(count))

    def joined(self):
        tables = [self.table()]
        sql = tables[0].sql
        for _ in range(self.rng.choice((0, 1, 1, 1, 2))):
            table, join = self.table(), self.rng.choice(JOINS)
            on = f"{self.entity([table])} = {self.entity(tables)}"
            if self.chance(0.15):
                on += f" OR {self.entity([table])} = {self.entity(tables)}"
            elif self.chance(0.25):
                on += f" AND {self.condition([self.rng.choice([*tables, table])], 1)}"
            sql += f" {join} {table.sql} ON {on}"
            tables += [] if join.startswith(("SEMI", "ANTI")) else [table]
        return sql, tables

    def merged(self):
        """USING and NATURAL, with a star."""
        tables, sql = [], ""
        for number in range(self.rng.choice((2, 2, 3))):
            tables.append(_Table("", f"m{number}", ("company",), f"n{number}"))
            table = f"({self.derived()}) m{number}(company, n{number})"
            join = self.rng.choice(JOINS[:6])
            forms = (f" NATURAL {join} {table}", f" {join} {table} USING (company)")
            sql += self.rng.choice(forms) if sql else table
        where = self.rng.choice(
            (self.where(tables, 0.5), f" WHERE company IN ({self.some_names()})")
        )
        columns = self.rng.choice(
            ("*", "* EXCLUDE (n0)", "company, n1", f"company = {self.name()}, *")
        )
        return f"SELECT {columns} FROM {sql}{where}"

    def select(self):
        source, tables = self.joined()
        rows = f"FROM {source}{self.where(tables, 0.7)}"
        entity, last = self.entity(tables), tables[-1]
        other, name = f"{last.alias}.{last.other}", self.name()
        return self.rng.choice(
            (
                f"SELECT {entity}, {other} {rows}",
                f"SELECT {entity}, {other} {rows}",
                f"SELECT DISTINCT {entity} {rows}",
                f"SELECT {entity} = {name}, CASE {entity} WHEN {name} THEN 1 END {rows}",
                f"SELECT {entity}, count(*), max({other}) {rows} GROUP BY ALL",
                f"SELECT {entity} AS who, count(*) {rows} GROUP BY 1 HAVING who = {self.name()}",
                f"SELECT count(*), count(DISTINCT {other}) {rows}",
                f"SELECT {entity}, rank() OVER (PARTITION BY {entity} ORDER BY {other}) {rows}",
            )
        )

    def query(self):
        sql = self.merged() if self.chance(0.15) else self.select()
        if self.ctes:
            sql = f"WITH {', '.join(self.ctes)} {sql}"
        limit = f"LIMIT {self.rng.randint(1, 4)}"
        if self.chance(0.15):
            return RandomQuery(f"{sql} {limit}", sql)
        return RandomQuery(f"{sql} ORDER BY ALL {limit}" if self.chance(0.15) else sql)
