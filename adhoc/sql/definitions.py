"""The grammar of CREATE RELATION, and the columns of LEARN RELATION."""

import re
from collections.abc import Callable
from dataclasses import replace

from adhoc.model.errors import AdhocError
from adhoc.model.relation import Column, ColumnType, Relation, Role, Summary
from adhoc.model.reserved import RESERVED_TABLES
from adhoc.model.suggestions import did_you_mean
from adhoc.names.keys import NAME_TYPES
from adhoc.sql.definition_checks import check_column, check_relation
from adhoc.sql.token_reader import TokenReader

LEARNED_TYPES = (*NAME_TYPES, ColumnType.YEAR, ColumnType.INTEGER)

_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")


def read_relation(reader: TokenReader) -> Relation:
    """Reads what follows CREATE RELATION."""
    relation = Relation(_relation_name(reader), reader.bracketed(lambda: _read_column(reader)))
    while not reader.at_end:
        relation = _read_relation_clause(reader, relation)
    check_relation(relation)
    return relation


def _read_relation_clause(reader: TokenReader, relation: Relation) -> Relation:
    def names() -> tuple[str, ...]:
        return reader.bracketed(lambda: reader.name("a column's name"))

    def keywords() -> tuple[str, ...]:
        return reader.bracketed(lambda: reader.string("a keyword"))

    if not relation.symmetric and reader.accept("SYMMETRIC"):
        return replace(relation, symmetric=True)
    if not relation.require_any and reader.accept("REQUIRE ANY"):
        return replace(relation, require_any=names())
    if not relation.keywords and reader.accept("KEYWORDS"):
        return replace(relation, keywords=keywords())
    if not relation.recheck and reader.accept("RECHECK"):
        return replace(relation, recheck=keywords())
    if not relation.about and reader.accept("ABOUT"):
        return replace(relation, about=names())
    if not relation.identifies and reader.accept("IDENTIFIES"):
        return replace(relation, identifies=names())
    if not relation.summary and reader.accept("SUMMARY IN"):
        return replace(relation, summary=_read_summary(reader))
    raise reader.expected(
        "KEYWORDS, RECHECK, SYMMETRIC, REQUIRE ANY, ABOUT, IDENTIFIES, SUMMARY IN (each once) "
        "or the end of the statement"
    )


def _read_summary(reader: TokenReader) -> Summary:
    def pair(value: Callable[[str], str]) -> tuple[str, str]:
        name = _plain_name(reader, "a column's name")
        reader.expect("=")
        return name, value(f"the value of {name}")

    view = _plain_name(reader, "the summary's name")
    columns = reader.bracketed(lambda: pair(reader.name))
    conditions = reader.bracketed(lambda: pair(reader.string)) if reader.accept("WHEN") else ()
    return Summary(view, columns, conditions)


def read_learned_relation(reader: TokenReader) -> Relation:
    """Reads the name and columns that follow LEARN RELATION."""
    name = _relation_name(reader)
    columns = reader.bracketed(lambda: _read_argument(reader))
    if len(columns) != 2:
        raise AdhocError(
            f"LEARN RELATION learns pairs, so {name} needs two columns, not {len(columns)}"
        )
    relation = Relation(name, columns, learned=True)
    check_relation(relation)
    return relation


def read_learned_clause(reader: TokenReader, relation: Relation) -> Relation:
    """Reads KEYWORDS or SYMMETRIC, which LEARN RELATION shares with CREATE RELATION."""
    relation = _read_relation_clause(reader, relation)
    check_relation(relation)
    return relation


def _read_argument(reader: TokenReader) -> Column:
    column = _read_name_and_type(reader)
    if column.type not in LEARNED_TYPES:
        raise AdhocError(
            f"column {column.name} is {column.type}, but the columns of a learned relation are "
            f"{', '.join(LEARNED_TYPES)}"
        )
    reader.accept("KEY")
    return replace(column, role=Role.KEY)


def _relation_name(reader: TokenReader) -> str:
    name = _plain_name(reader, "the relation's name")
    if name in RESERVED_TABLES or name.startswith("adhoc_"):
        raise AdhocError(f"the name {name} is reserved for one of adhoc's own tables")
    return name


def _plain_name(reader: TokenReader, what: str) -> str:
    name = reader.name(what)
    if not _NAME.fullmatch(name):
        raise AdhocError(
            f"{name[:70]!r} cannot be {what}: start with a letter, "
            "and use at most 63 of a-z, 0-9 and _"
        )
    return name


def _read_name_and_type(reader: TokenReader) -> Column:
    name = _plain_name(reader, "a column's name")
    type_name = reader.name(f"the type of {name}")
    types = [str(known) for known in ColumnType]
    if type_name not in types:
        raise AdhocError(
            f"column {name} has the unknown type {type_name!r}. "
            f"The types are {', '.join(types)}.{did_you_mean(type_name, types)}"
        )
    return Column(name, ColumnType(type_name))


def _read_column(reader: TokenReader) -> Column:
    column = _read_name_and_type(reader)
    if column.type is ColumnType.ENUM:
        column = replace(column, choices=reader.bracketed(lambda: reader.string("an ENUM value")))
    while not (reader.at(",") or reader.at(")")):
        column = _read_clause(reader, column)
    check_column(column)
    return column


def _read_clause(reader: TokenReader, column: Column) -> Column:
    if column.role is Role.DETAIL and reader.accept("KEY"):
        return replace(column, role=Role.NULLABLE_KEY if reader.accept("NULL") else Role.KEY)
    if not column.question and reader.accept("ASK"):
        return replace(column, question=reader.string("a question"))
    if not column.stages and reader.accept("STAGES"):
        return replace(column, stages=_read_stages(reader))
    if not column.present and reader.accept("PRESENT"):
        return replace(column, present=reader.string("an ENUM value"))
    if not column.sole and reader.accept("SOLE"):
        return replace(column, sole=reader.bracketed(lambda: reader.string("a value")))
    if reader.accept("INVERSE"):
        pair = reader.bracketed(lambda: reader.string("an ENUM value"))
        if len(pair) != 2:
            raise AdhocError(f"INVERSE on {column.name} takes two values; repeat it for more pairs")
        return replace(column, inverse=(*column.inverse, (pair[0], pair[1])))
    if reader.accept("PARTS"):
        return replace(column, parts=True)
    if reader.accept("AS OF"):
        return replace(column, as_of=True)
    if reader.accept("SCOPE"):
        return replace(column, scope=True)
    if reader.accept("SYMBOL"):
        return replace(column, symbol=True)
    if not column.labels and reader.accept("LABELS"):
        return replace(column, labels=reader.bracketed(lambda: reader.string("a label")))
    if not column.stated and reader.accept("STATED"):
        return replace(column, stated=reader.string("an ENUM value"))
    if not column.first and reader.accept("FIRST"):
        stage = reader.string("an ENUM value")
        reader.expect("AS")
        return replace(column, first=(stage, _plain_name(reader, "a column's name")))
    raise reader.expected(
        "KEY, ASK, STAGES, PRESENT, SOLE, INVERSE, PARTS, AS OF, SCOPE, SYMBOL, LABELS, STATED, "
        "FIRST, ',' or ')'"
    )


def _read_stages(reader: TokenReader) -> tuple[tuple[str, ...], ...]:
    reader.expect("(")
    stages = [[reader.string("an ENUM value")]]
    while not reader.accept(")"):
        if reader.accept("<"):
            stages.append([])
        elif not reader.accept("="):
            raise reader.expected("'<', '=' or ')'")
        stages[-1].append(reader.string("an ENUM value"))
    return tuple(tuple(stage) for stage in stages)
