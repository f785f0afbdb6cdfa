"""The table and views that stand for one relation in the file."""

from collections import Counter

from adhoc.model.columns import FACT_COLUMNS, column_group, view_columns
from adhoc.model.errors import AdhocError
from adhoc.model.relation import Relation
from adhoc.store.database import HOME, Database, identifier, literal
from adhoc.store.evidence import inverses, swapped_columns

COMPANY_FACTS = {
    "company_employees_number",
    "company_location",
    "company_founded",
    "company_ticker",
}
"""The relations that companies.sql reads."""


def facts_table(relation: str) -> str:
    return f"adhoc_facts_{relation}"


def both_ways_view(relation: str) -> str:
    return f"adhoc_both_ways_{relation}"


def check_columns(relation: Relation) -> None:
    names = [name for column in relation.columns for name in column_group(relation, column)]
    name, count = Counter(name.lower() for name in [*names, *FACT_COLUMNS]).most_common(1)[0]
    if count > 1:
        raise AdhocError(
            f"{relation.name} would have two columns called {name}. Rename yours: every relation"
            f" has {', '.join(FACT_COLUMNS)}, and a date, money or PARTS column brings its own."
        )


def create_views(db: Database, relation: Relation) -> None:
    columns = ", ".join(f"{identifier(n)} {kind}" for n, kind in view_columns(relation).items())
    table = f"CREATE TABLE {HOME}.{identifier(facts_table(relation.name))} ({columns})"
    db.run(";".join([table, *view_definitions(relation)]))


def view_definitions(relation: Relation) -> list[str]:
    """Its own view first. A body names no catalog: stock DuckDB calls the file by its own name."""
    table, columns = identifier(facts_table(relation.name)), view_columns(relation)
    views = [f"CREATE VIEW {HOME}.{identifier(relation.name)} AS SELECT * FROM {table}"]
    if relation.symmetric:
        turned = {name: identifier(other) for name, other in swapped_columns(relation).items()}
        for name, opposite in inverses(relation).items():
            cases = " ".join(f"WHEN {literal(a)} THEN {literal(b)}" for a, b in opposite.items())
            turned[name] = f"CASE {identifier(name)} {cases} ELSE {identifier(name)} END"
        views.append(
            f"CREATE VIEW {HOME}.{identifier(both_ways_view(relation.name))} AS"
            f" SELECT * FROM {table} UNION ALL"
            f" SELECT {', '.join(turned.get(n, identifier(n)) for n in columns)} FROM {table}"
        )
    return views


def drop_views(db: Database, name: str) -> None:
    db.run(
        f"DROP VIEW IF EXISTS {HOME}.{identifier(name)};"
        f"DROP VIEW IF EXISTS {HOME}.{identifier(both_ways_view(name))};"
        f"DROP TABLE IF EXISTS {HOME}.{identifier(facts_table(name))}"
    )
