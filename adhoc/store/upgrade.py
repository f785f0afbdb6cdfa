"""Brings a file of format 1 to format 2, so that it answers as it did."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from adhoc.model.columns import first_columns, view_columns
from adhoc.model.mention import Value
from adhoc.model.relation import SUMMARY_KEY, Relation, Summary
from adhoc.model.reserved import FIRST_SUMMARY_COLUMNS
from adhoc.names.keys import NAME_TYPES
from adhoc.store.database import (
    HOME,
    Database,
    digest,
    identifier,
    json_parameter,
    json_rows,
    literal,
)
from adhoc.store.entity_keys import EntityKeys
from adhoc.store.fact_tables import RANK, SUMMARY_URL, FactTable
from adhoc.store.facts import Facts
from adhoc.store.history import History
from adhoc.store.macros import create_macros
from adhoc.store.mentions import TABLE
from adhoc.store.schema import catalog_entries, definitions
from adhoc.store.summaries import RIVAL
from adhoc.store.views import is_ours, turned_columns

_SUMMARY = "companies"
_SHOWN = "temp.main.adhoc_old_summary"
_OLD_FACTS = "temp.main.adhoc_old_facts"
_OLD_MENTIONS = "temp.main.adhoc_old_mentions"


class _OldMention(NamedTuple):
    relation: str
    values: dict[str, Value]
    quote: str
    page_url: str
    corpus: str | None


def upgrade_tables(db: Database) -> None:
    """The first half: after it, the relations and the edits can be loaded."""
    tables, entries = definitions("schema.sql"), catalog_entries(db)
    has_summary = _SUMMARY in entries and is_ours(_SUMMARY, entries[_SUMMARY])
    empty = ", ".join(f"NULL AS {name}" for name in (SUMMARY_KEY, *FIRST_SUMMARY_COLUMNS))
    shown = f"FROM {HOME}.{_SUMMARY}" if has_summary else f"SELECT {empty}"
    db.run(
        f"""CREATE TEMP TABLE {_SHOWN} AS {shown};
            CREATE TEMP TABLE {_OLD_MENTIONS} AS FROM {TABLE};
            DROP TABLE {TABLE}; DROP TABLE {HOME}.adhoc_names;
            {tables["adhoc_mentions"]}; {tables["adhoc_respellings"]};
            {";".join(definitions("entities.sql").values())};
            ALTER TABLE IF EXISTS {HOME}.coverage ADD COLUMN IF NOT EXISTS matched VARCHAR;
            ALTER TABLE IF EXISTS {HOME}.coverage ADD COLUMN IF NOT EXISTS candidates VARCHAR[];
            ALTER TABLE IF EXISTS {HOME}.pages ADD COLUMN IF NOT EXISTS structure VARCHAR"""
    )
    if "pages" in entries:
        # A stored page lacks its infobox and tables, so it must not be reused after a 304.
        db.run(f"UPDATE {HOME}.pages SET etag = NULL, last_modified = NULL")
    stories = [(s, digest(s)) for (s,) in db.run(f"SELECT DISTINCT story FROM {_OLD_MENTIONS}")]
    db.run(
        f"""INSERT INTO {TABLE} BY NAME SELECT m.* REPLACE (s.number AS story)
            FROM {_OLD_MENTIONS} m
            JOIN ({json_rows({"story": "VARCHAR", "number": "BIGINT"})}) s USING (story)
            ORDER BY mention_id""",
        json_parameter(stories),
    )
    db.run(f"DROP TABLE {_OLD_MENTIONS}")
    create_macros(db, EntityKeys())


def upgrade_facts(facts: Facts) -> None:
    """The second half, once the relations have their new definitions and tables."""
    db = facts.db
    facts.entities.add(facts.relations, _old_mentions(db))
    for relation in facts.relations.values():
        if not (ids := facts.mentions.ids_of_relation(relation.name)):
            continue
        table = FactTable(db, relation).sql_name
        db.run(f"CREATE TEMP TABLE {_OLD_FACTS} AS FROM {table}")
        summary = relation.summary if _was_summarised(relation) else None
        _mark_present(db, relation)
        if summary:
            _mark_shown(db, relation, summary)
        facts.derive(facts.reindex(ids))
        if relation.symmetric:
            _keep_directions(db, relation, table)
        _keep_values(db, relation, table)
        if summary:
            db.run(
                f"UPDATE {table} f SET {RANK} = '0', {SUMMARY_URL} = s.url"
                f" FROM ({_shown_facts(relation, summary)}) s"
                f" WHERE f.fact_id = s.fact_id AND coalesce({RANK}, '{RIVAL}') = '{RIVAL}'"
            )
        db.run(f"DROP TABLE {_OLD_FACTS}")
    db.run(f"DROP TABLE {_SHOWN}")
    _note_new_columns(facts)


def _was_summarised(relation: Relation) -> bool:
    return relation.summary is not None and relation.summary.name in FIRST_SUMMARY_COLUMNS


def _old_mentions(db: Database) -> Iterator[_OldMention]:
    rows = db.run(f"SELECT relation, fields, quote, page_url, corpus FROM {TABLE}")
    return (_OldMention(row[0], json.loads(row[1]), *row[2:]) for row in rows)


def _as_of(relation: Relation) -> str:
    dates = [f"fields ->> {literal(c.name)}" for c in relation.columns if c.as_of]
    return f"try_cast({dates[0] if dates else 'NULL'} AS DATE)"


def _mark_present(db: Database, relation: Relation) -> None:
    """Format 1 judged tense by the quotes. What it showed as current was told in the present."""
    for column in (column for column in relation.columns if column.present):
        db.run(
            f"""UPDATE {TABLE} m SET present = true, held_on = m.published FROM {_OLD_FACTS} f
                WHERE (m.fact_id, m.url, m.quote) = (f.fact_id, f.url, f.quote)
                  AND f.{identifier(column.name)} = ?""",
            column.present,
        )


def _shown_facts(relation: Relation, summary: Summary) -> str:
    key, (name, own) = identifier(relation.summary_key.name), summary.columns[0]
    return (
        f"SELECT f.fact_id, s.{identifier(name + '_url')} AS url FROM {_OLD_FACTS} f"
        f" JOIN {_SHOWN} s ON f.{key} = s.{SUMMARY_KEY}"
        f" AND f.{identifier(own)} = s.{identifier(name)}"
    )


def _mark_shown(db: Database, relation: Relation, summary: Summary) -> None:
    """Only the mentions that the summary showed get a time, so that it goes on showing them."""
    is_timeless = not any(column.as_of for column in relation.columns)
    db.run(
        f"""UPDATE {TABLE} m
            SET held_on = {_as_of(relation)}, present = {_as_of(relation)} IS NULL, stated = ?
            FROM ({_shown_facts(relation, summary)}) s
            WHERE (m.fact_id, m.url) = (s.fact_id, s.url)""",
        is_timeless,
    )


def _keep_directions(db: Database, relation: Relation, table: str) -> None:
    """Format 1 showed a symmetric fact as its oldest mention has it."""
    first = relation.keys[0]
    sides = [f"{side}.{identifier(first.name)}" for side in ("f", "old")]
    if first.type in NAME_TYPES:
        sides = [f"{HOME}.entity_key('{first.type}', {side})" for side in sides]
    changes = (f"{identifier(name)} = {sql}" for name, sql in turned_columns(relation).items())
    db.run(
        f"UPDATE {table} SET {', '.join(changes)} WHERE fact_id IN (SELECT fact_id"
        f" FROM {table} f JOIN {_OLD_FACTS} old USING (fact_id) WHERE {' <> '.join(sides)})"
    )


def _keep_values(db: Database, relation: Relation, table: str) -> None:
    """A fact that has the same sources keeps its row, but for its names, until it is read again."""
    names = {column.name for column in relation.columns if column.type.is_entity}
    for name in map(identifier, names):
        renamed = db.run(
            f"SELECT DISTINCT f.{name}, old.{name} FROM {table} f JOIN {_OLD_FACTS} old"
            f" USING (fact_id) WHERE f.{name} <> old.{name}"
        )
        History(db).note_respellings(renamed)
    kept = view_columns(relation).keys() - names - first_columns(relation).keys() - {"fact_id"}
    changes = ", ".join(f"{name} = old.{name}" for name in map(identifier, kept))
    db.run(
        f"UPDATE {table} f SET {changes} FROM {_OLD_FACTS} old"
        " WHERE f.fact_id = old.fact_id AND f.sources = old.sources"
    )


def _note_new_columns(facts: Facts) -> None:
    columns: set[str] = set()
    for relation in facts.relations.values():
        columns.update(first_columns(relation))
        columns.update(relation.summary.view_columns if relation.summary else ())
    History(facts.db).note_new_columns(columns - set(FIRST_SUMMARY_COLUMNS))
