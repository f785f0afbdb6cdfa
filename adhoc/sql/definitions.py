"""The grammar and rules of CREATE RELATION, and the columns of LEARN RELATION."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from adhoc.model.columns import FACT_COLUMNS, SEED, column_group
from adhoc.model.errors import AdhocError
from adhoc.model.relation import Column, ColumnType, Relation, Role, Summary
from adhoc.names.keys import NAME_TYPES
from adhoc.sql.suggestions import did_you_mean
from adhoc.sql.token_reader import Reader

MAX_COLUMNS = 30
MAX_QUESTION = 300
LEARNED_TYPES = (*NAME_TYPES, ColumnType.YEAR, ColumnType.INTEGER)

_NAME = re.compile(r"[a-z][a-z0-9_]{0,62}")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_OUR_TABLES = frozenset(
    {"companies", "evidence", "runs", "pages", "searches", "coverage", "patterns"}
    | {"aliases", "rejected", "corrections", "unreadable"}
)


def read_relation(reader: Reader) -> Relation:
    """Reads what follows CREATE RELATION."""
    relation = Relation(_relation_name(reader), reader.bracketed(lambda: _read_column(reader)))
    while True:
        if not relation.symmetric and reader.accept("SYMMETRIC"):
            relation = replace(relation, symmetric=True)
        elif not relation.require_any and reader.accept("REQUIRE ANY"):
            required = reader.bracketed(lambda: reader.name("a column's name"))
            relation = replace(relation, require_any=required)
        elif not relation.keywords and reader.accept("KEYWORDS"):
            keywords = reader.bracketed(lambda: reader.string("a keyword"))
            relation = replace(relation, keywords=keywords)
        elif not relation.recheck and reader.accept("RECHECK"):
            recheck = reader.bracketed(lambda: reader.string("a keyword"))
            relation = replace(relation, recheck=recheck)
        elif not relation.about and reader.accept("ABOUT"):
            relation = replace(
                relation, about=reader.bracketed(lambda: reader.name("a key's name"))
            )
        elif not relation.summary and reader.accept("SUMMARY IN"):
            relation = replace(relation, summary=_read_summary(reader))
        else:
            break
    reader.finish()
    _check_names(relation)
    _check_questions(relation)
    _check_clauses(relation)
    return relation


def _read_summary(reader: Reader) -> Summary:
    def pair(value: Callable[[str], str]) -> tuple[str, str]:
        name = _plain_name(reader, "a column's name")
        reader.expect("=")
        return name, value(f"the value of {name}")

    view = _plain_name(reader, "the summary's name")
    columns = reader.bracketed(lambda: pair(reader.name))
    conditions = reader.bracketed(lambda: pair(reader.string)) if reader.accept("WHEN") else ()
    return Summary(view, columns, conditions)


def read_learned_relation(reader: Reader) -> Relation:
    """Reads the name and columns that follow LEARN RELATION."""
    name = _relation_name(reader)
    columns = reader.bracketed(lambda: _read_argument(reader))
    if len(columns) != 2:
        raise AdhocError(
            f"LEARN RELATION learns pairs, so {name} needs two columns, not {len(columns)}"
        )
    relation = Relation(name, columns, learned=True)
    _check_names(relation)
    return relation


def _read_argument(reader: Reader) -> Column:
    column = _read_name_and_type(reader)
    if column.type not in LEARNED_TYPES:
        raise AdhocError(
            f"column {column.name} is {column.type}, but the columns of a learned relation are "
            f"{', '.join(LEARNED_TYPES)}"
        )
    reader.accept("KEY")
    return replace(column, role=Role.KEY)


def _relation_name(reader: Reader) -> str:
    name = _plain_name(reader, "the relation's name")
    if name in _OUR_TABLES or name.startswith("adhoc_"):
        raise AdhocError(f"the name {name} is reserved for one of adhoc's own tables")
    return name


def _plain_name(reader: Reader, what: str) -> str:
    name = reader.name(what)
    if not _NAME.fullmatch(name):
        raise AdhocError(
            f"{name[:70]!r} cannot be {what}: start with a letter, "
            "and use at most 63 of a-z, 0-9 and _"
        )
    return name


def _read_name_and_type(reader: Reader) -> Column:
    name = _plain_name(reader, "a column's name")
    type_name = reader.name(f"the type of {name}")
    types = [str(known) for known in ColumnType]
    if type_name not in types:
        raise AdhocError(
            f"column {name} has the unknown type {type_name!r}. "
            f"The types are {', '.join(types)}.{did_you_mean(type_name, types)}"
        )
    return Column(name, ColumnType(type_name))


def _read_column(reader: Reader) -> Column:
    column = _read_name_and_type(reader)
    if column.type is ColumnType.ENUM:
        column = replace(column, choices=reader.bracketed(lambda: reader.string("an ENUM value")))
    while not (reader.at(",") or reader.at(")")):
        column = _read_clause(reader, column)
    _check_column(column)
    return column


def _read_clause(reader: Reader, column: Column) -> Column:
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
    if not column.labels and reader.accept("LABELS"):
        return replace(column, labels=reader.bracketed(lambda: reader.string("a label")))
    if not column.stated and reader.accept("STATED"):
        return replace(column, stated=reader.string("an ENUM value"))
    if not column.first and reader.accept("FIRST"):
        stage = reader.string("an ENUM value")
        reader.expect("AS")
        return replace(column, first=(stage, _plain_name(reader, "a column's name")))
    raise reader.expected(
        "KEY, ASK, STAGES, PRESENT, SOLE, INVERSE, PARTS, AS OF, SCOPE, LABELS, STATED, FIRST, "
        "',' or ')'"
    )


def _read_stages(reader: Reader) -> tuple[tuple[str, ...], ...]:
    reader.expect("(")
    stages = [[reader.string("an ENUM value")]]
    while not reader.accept(")"):
        if reader.accept("<"):
            stages.append([])
        elif not reader.accept("="):
            raise reader.expected("'<', '=' or ')'")
        stages[-1].append(reader.string("an ENUM value"))
    return tuple(tuple(stage) for stage in stages)


def _check_column(column: Column) -> None:
    name = column.name
    for clause, used, needed in (
        ("STAGES", column.stages, ColumnType.ENUM),
        ("PRESENT", column.present, ColumnType.ENUM),
        ("SOLE", column.sole, ColumnType.TEXT),
        ("INVERSE", column.inverse, ColumnType.ENUM),
        ("PARTS", column.parts, ColumnType.PLACE),
        ("AS OF", column.as_of, ColumnType.DATE),
    ):
        if used and column.type is not needed:
            raise AdhocError(f"{clause} needs a column of type {needed}; {name} is {column.type}")
    if column.as_of and (column.question or column.role is not Role.DETAIL):
        raise AdhocError(f"{name} is AS OF, which comes from the page, so it takes no ASK or KEY")
    if not column.as_of and not column.question:
        raise AdhocError(f"column {name} needs a question, like ASK 'Which company is hiring?'")
    if len(column.question) > MAX_QUESTION:
        raise AdhocError(f"the question of {name} is longer than {MAX_QUESTION} characters")
    _refuse_repeats((choice.lower() for choice in column.choices), f"the ENUM of {name}")
    present = [[column.present]] if column.present else []
    listed = {"STAGES": column.stages, "INVERSE": column.inverse, "PRESENT": present}
    for clause, groups in listed.items():
        values = [value for group in groups for value in group]
        _refuse_repeats(values, f"{clause} of {name}")
        for value in values:
            if value not in column.choices:
                hint = did_you_mean(value, column.choices)
                raise AdhocError(f"{clause} names {value!r}, which is no value of {name}.{hint}")
    staged = {value for stage in column.stages for value in stage}
    if staged and (left_out := [choice for choice in column.choices if choice not in staged]):
        raise AdhocError(f"STAGES of {name} leaves out {left_out[0]!r}")


def _check_names(relation: Relation) -> None:
    if len(relation.columns) > MAX_COLUMNS:
        raise AdhocError(f"{relation.name} has more than {MAX_COLUMNS} columns")
    if not relation.keys:
        raise AdhocError(f"{relation.name} needs a key: write KEY after the type of a column")
    names = [column.name for column in relation.columns]
    _refuse_repeats(names, relation.name)
    for column in relation.columns:
        for name in set(column_group(relation, column)[1:]).intersection(names):
            raise AdhocError(f"the column name {name} is reserved: {column.name} comes with it")
    for name in names:
        if name in FACT_COLUMNS or name.startswith("adhoc_") or (relation.learned and name == SEED):
            raise AdhocError(f"the column name {name} is reserved for one of adhoc's own columns")


def _check_questions(relation: Relation) -> None:
    keys: list[str] = []
    for column in relation.columns:
        start = f"the question of {column.name}"
        if set(_PLACEHOLDER.sub("", column.question)) & set("{}"):
            raise AdhocError(f"{start} has a brace that is not part of a {{column}}")
        for named in _PLACEHOLDER.findall(column.question):
            if named in keys:
                continue
            if named not in (known.name for known in relation.columns):
                hint = did_you_mean(named, keys)
                raise AdhocError(f"{start} names {{{named}}}, which is not a column.{hint}")
            raise AdhocError(
                f"{start} names {{{named}}}, but may name only a KEY that is before it"
            )
        if column.role is Role.KEY:
            keys.append(column.name)


def _check_clauses(relation: Relation) -> None:
    keys = relation.keys
    if relation.symmetric and (len(keys) < 2 or keys[0].type is not keys[1].type):
        raise AdhocError("SYMMETRIC needs the first two keys to be of one type")
    if not relation.symmetric and any(column.inverse for column in relation.columns):
        raise AdhocError("INVERSE needs a SYMMETRIC relation")
    present = [column for column in relation.columns if column.present]
    if len(present) > 1 or any(column.role is not Role.DETAIL for column in present):
        raise AdhocError("PRESENT can stand on only one column, which is no KEY")
    sole = [column.role for column in relation.columns if column.sole]
    if sole and not (sole == [Role.NULLABLE_KEY] and present and len(keys) > 1):
        raise AdhocError("SOLE stands on one KEY NULL column, and needs two keys and PRESENT")
    if sole and (relation.symmetric or keys[1].type not in NAME_TYPES):
        raise AdhocError("SOLE needs a name as the second key, in a relation that is not SYMMETRIC")
    details = [column.name for column in relation.details]
    for name in relation.require_any:
        if name not in details:
            raise AdhocError(
                f"REQUIRE ANY names {name}, which is not a detail that {relation.name} asks for."
                + did_you_mean(name, details)
            )


def _refuse_repeats(values: Iterable[str], where: str) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise AdhocError(f"{where} has {value!r} more than once")
