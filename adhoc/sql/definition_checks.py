"""The rules that a relation's definition must meet, beyond its grammar."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from adhoc.model.columns import FACT_COLUMNS, SEED, column_group, own_columns
from adhoc.model.errors import AdhocError
from adhoc.model.relation import SUMMARY_KEY, Column, ColumnType, Relation, Role, Summary
from adhoc.model.suggestions import did_you_mean
from adhoc.names.keys import NAME_TYPES

MAX_COLUMNS = 30
MAX_QUESTION = 300

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def check_relation(relation: Relation) -> None:
    _check_names(relation)
    _check_questions(relation)
    _check_clauses(relation)
    _check_named_columns(relation)
    if relation.summary:
        _check_summary(relation, relation.summary)


def check_column(column: Column) -> None:
    name = column.name
    for clause, used, needed in (
        ("STAGES", column.stages, ColumnType.ENUM),
        ("PRESENT", column.present, ColumnType.ENUM),
        ("SOLE", column.sole, ColumnType.TEXT),
        ("INVERSE", column.inverse, ColumnType.ENUM),
        ("PARTS", column.parts, ColumnType.PLACE),
        ("AS OF", column.as_of, ColumnType.DATE),
        ("SYMBOL", column.symbol, ColumnType.TEXT),
        ("STATED", column.stated, ColumnType.ENUM),
        ("FIRST", column.first, ColumnType.DATE),
    ):
        if used and column.type is not needed:
            raise AdhocError(f"{clause} needs a column of type {needed}; {name} is {column.type}")
    is_asked = column.question or column.role is not Role.DETAIL or column.scope or column.first
    if column.as_of and is_asked:
        raise AdhocError(
            f"{name} is AS OF, which comes from the page, so it takes no ASK, KEY, SCOPE or FIRST"
        )
    if column.scope and column.role is Role.KEY:
        raise AdhocError(f"SCOPE needs a column that is NULL for the whole, but {name} is a KEY")
    if column.symbol and column.role is not Role.KEY:
        raise AdhocError(f"SYMBOL needs a KEY, and {name} is none")
    if not column.as_of and not column.question:
        raise AdhocError(f"column {name} needs a question, like ASK 'Which company is hiring?'")
    if len(column.question) > MAX_QUESTION:
        raise AdhocError(f"the question of {name} is longer than {MAX_QUESTION} characters")
    _refuse_repeats((choice.lower() for choice in column.choices), f"the ENUM of {name}")
    _refuse_repeats((label.lower() for label in column.labels), f"LABELS of {name}")
    for clause, values in (
        ("STAGES", [value for stage in column.stages for value in stage]),
        ("INVERSE", [value for pair in column.inverse for value in pair]),
        ("PRESENT", [column.present] if column.present else []),
        ("STATED", [column.stated] if column.stated else []),
    ):
        _require_among(clause, values, column.choices, f"no value of {name}")
    staged = {value for stage in column.stages for value in stage}
    if staged and (left_out := [choice for choice in column.choices if choice not in staged]):
        raise AdhocError(f"STAGES of {name} leaves out {left_out[0]!r}")


def _check_names(relation: Relation) -> None:
    if len(relation.columns) > MAX_COLUMNS:
        raise AdhocError(f"{relation.name} has more than {MAX_COLUMNS} columns")
    if not relation.keys:
        raise AdhocError(f"{relation.name} needs a key: write KEY after the type of a column")
    names = [column.name for column in relation.columns]
    names += [column.first[1] for column in relation.columns if column.first]
    _refuse_repeats(names, relation.name)
    for column in relation.columns:
        brought = set(column_group(relation, column)[1:]) - set(column.first[1:])
        for name in brought.intersection(names):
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
    if any(column.symbol for column in keys) and keys[0].type is not ColumnType.COMPANY:
        raise AdhocError("SYMBOL needs a company as the first key")
    if any(c.stated for c in relation.columns) and not any(c.labels for c in relation.columns):
        raise AdhocError("STATED is for facts from labelled fields, so a column needs LABELS")


def _check_named_columns(relation: Relation) -> None:
    name, keys = relation.name, [key.name for key in relation.keys]
    details = [column.name for column in relation.details]
    companies = [key.name for key in relation.keys if key.type is ColumnType.COMPANY]
    stages = [value for column in relation.columns for stage in column.stages for value in stage]
    _require_among("REQUIRE ANY", relation.require_any, details, f"not a detail of {name}")
    _require_among("ABOUT", relation.about, keys, f"no KEY of {name}")
    _require_among("IDENTIFIES", relation.identifies, companies, f"no company KEY of {name}")
    for column in relation.columns:
        _require_among("FIRST", column.first[:1], stages, f"in no STAGES of {name}")


def _check_summary(relation: Relation, summary: Summary) -> None:
    clause = f"SUMMARY IN {summary.view}"
    if summary.view == relation.name or summary.view.startswith("adhoc_"):
        raise AdhocError(f"{clause} needs another name: that one is reserved")
    if not any(key.type is ColumnType.COMPANY for key in relation.keys):
        raise AdhocError(f"{clause} has a row for each company, so it needs a company KEY")
    _refuse_repeats([SUMMARY_KEY, *summary.view_columns], clause)
    given = [own for _, own in summary.columns]
    _require_among(clause, given, own_columns(relation), f"no column of {relation.name}")
    asked = [c.name for c in relation.columns if c.question and c is not relation.summary_key]
    if given[0] not in asked:
        raise AdhocError(
            f"{clause} starts with the value that is wanted, which is one of "
            f"{', '.join(asked) or 'the other columns'}, not {given[0]}"
        )
    testable = [c.name for c in relation.columns if c.type in (ColumnType.ENUM, ColumnType.TEXT)]
    tested = [name for name, _ in summary.conditions]
    _require_among("WHEN", tested, testable, f"no ENUM or text column of {relation.name}")
    for name, value in summary.conditions:
        if choices := relation.column(name).choices:
            _require_among("WHEN", [value], choices, f"no value of {name}")


def _require_among(clause: str, values: Collection[str], known: Collection[str], what: str) -> None:
    _refuse_repeats(values, clause)
    for value in values:
        if value not in known:
            hint = did_you_mean(value, known)
            raise AdhocError(f"{clause} names {value[:70]!r}, which is {what}.{hint}")


def _refuse_repeats(values: Iterable[str], where: str) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise AdhocError(f"{where} has {value!r} more than once")
