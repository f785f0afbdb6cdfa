"""Splits a script, and tells our own statements and suffixes from DuckDB's SQL."""

from dataclasses import dataclass, replace
from itertools import groupby

from adhoc.model.errors import AdhocError
from adhoc.model.relation import Relation
from adhoc.model.suggestions import did_you_mean
from adhoc.sql.definitions import read_learned_clause, read_learned_relation, read_relation
from adhoc.sql.durations import parse_duration
from adhoc.sql.token_reader import TokenReader
from adhoc.sql.tokens import Token, depths, tokenize

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 40
MAX_ITERATIONS = 50
FILTERS = ("precision", "pmi1", "pmi2", "pmi3", "random")

_DUCKDB_EXPLAIN = ("ANALYZE", "ANALYSE", "( ANALYZE", "( FORMAT")
_BEFORE_A_NAME = frozenset({"AS", ".", ",", "$", "=", "BY", "SELECT", "FROM", "WHERE", "TABLE"})


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    line: int


@dataclass(frozen=True, slots=True)
class Query:
    """Any statement of DuckDB's, without its WITHIN."""

    sql: str
    within: float | None = None


@dataclass(frozen=True, slots=True)
class Explain:
    query: Query


@dataclass(frozen=True, slots=True)
class Continue:
    within: float | None = None


@dataclass(frozen=True, slots=True)
class CreateRelation:
    relation: Relation
    replace: bool = False


@dataclass(frozen=True, slots=True)
class DropRelation:
    name: str
    if_exists: bool = False


@dataclass(frozen=True, slots=True)
class LearnRelation:
    relation: Relation
    seeds: str | None = None
    """What follows FROM, as SQL."""
    filter: str | None = None
    """One of FILTERS; None for our own way."""
    iterations: int = 5
    within: float | None = None


Parsed = Query | Explain | Continue | CreateRelation | DropRelation | LearnRelation


def split_script(text: str) -> list[Statement]:
    """The statements, without their semicolons or the comments between them."""
    statements = []
    line, counted = 1, 0
    for tokens in _split(tokenize(text)):
        line += text.count("\n", counted, tokens[0].start)
        counted = tokens[0].start
        statements.append(Statement(_source(text, tokens), line))
    return statements


def is_complete(text: str) -> bool:
    """Whether typed text ends with a semicolon that is in no string or comment."""
    try:
        tokens = tokenize(text)
    except AdhocError:
        return False
    return bool(tokens) and tokens[-1].text == ";"


def parse(text: str) -> Parsed:
    """One statement, with or without its semicolon."""
    if len(text) > MAX_CHARACTERS:
        raise AdhocError(
            f"the statement has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}: "
            "put long lists in a file or table"
        )
    statements = _split(tokenize(text))
    if len(statements) != 1:
        raise AdhocError(f"expected one statement, but got {len(statements) or 'none'}")
    tokens = statements[0]
    if max(depths(tokens)) > MAX_NESTING:
        raise AdhocError(f"the statement nests brackets more than {MAX_NESTING} deep")

    reader = TokenReader(tokens)
    if reader.accept("CREATE RELATION"):
        return CreateRelation(read_relation(reader))
    if reader.accept("CREATE OR REPLACE RELATION"):
        return CreateRelation(read_relation(reader), replace=True)
    if reader.accept("DROP RELATION"):
        if_exists = reader.accept("IF EXISTS")
        name = reader.name("the relation's name")
        reader.finish()
        return DropRelation(name, if_exists)

    tokens, within = _cut_within(text, tokens)
    reader = TokenReader(tokens)
    if reader.accept("CONTINUE"):
        reader.finish()
        return Continue(within)
    if reader.accept("LEARN"):
        reader.expect("RELATION")
        return _read_learning(text, reader, within)
    if reader.at("EXPLAIN LEARN"):
        raise AdhocError("EXPLAIN takes a query, not LEARN RELATION")
    if reader.accept("EXPLAIN") and not any(map(reader.at, _DUCKDB_EXPLAIN)):
        if len(tokens) == 1:
            raise reader.expected("a query after EXPLAIN")
        return Explain(Query(_source(text, tokens[1:]), within))
    return Query(_source(text, tokens), within)


def _read_learning(text: str, reader: TokenReader, within: float | None) -> LearnRelation:
    statement = LearnRelation(read_learned_relation(reader), within=within)
    while True:
        if statement.seeds is None and reader.accept("FROM"):
            statement = replace(statement, seeds=_source(text, reader.table()))
        elif reader.accept("USING"):
            name = reader.name("a filter's name")
            if name not in FILTERS:
                raise AdhocError(
                    f"USING takes one of {', '.join(FILTERS)}, not {name[:40]!r}."
                    + did_you_mean(name, FILTERS)
                )
            statement = replace(statement, filter=name)
        elif reader.at("KEYWORDS") or reader.at("SYMMETRIC"):
            statement = replace(statement, relation=read_learned_clause(reader, statement.relation))
        elif reader.accept("ITERATIONS"):
            count = reader.integer("a whole number")
            if not 1 <= count <= MAX_ITERATIONS:
                raise AdhocError(f"ITERATIONS is from 1 to {MAX_ITERATIONS}")
            statement = replace(statement, iterations=count)
        else:
            reader.finish()
            return statement


def _split(tokens: list[Token]) -> list[list[Token]]:
    return [list(run) for end, run in groupby(tokens, lambda token: token.text == ";") if not end]


def _source(text: str, tokens: list[Token]) -> str:
    return text[tokens[0].start : tokens[-1].end]


def _cut_within(text: str, tokens: list[Token]) -> tuple[list[Token], float | None]:
    for index, token in enumerate(tokens):
        if token.word != "WITHIN" or index == 0:
            continue
        rest = tokens[index + 1 :]
        # WITHIN is also a legal name, and starts WITHIN GROUP; neither comes before a number.
        before_number = bool(rest) and rest[0].kind == "numeric_const"
        ends_statement = (
            len(rest) <= 3
            and tokens[index - 1].word not in _BEFORE_A_NAME
            and not any(later.word in ("GROUP", "FROM", ")", ",") for later in rest)
        )
        if before_number and len(rest) > 2 and rest[1].word in ("MS", "S", "M", "H"):
            raise AdhocError(
                f"WITHIN {_source(text, rest[:2])} must come last in the statement, "
                f"but {rest[2].text[:40]!r} follows it"
            )
        if before_number or ends_statement:
            if not rest:
                raise AdhocError("WITHIN needs a duration, like WITHIN 30s")
            return tokens[:index], parse_duration(_source(text, rest))
    return tokens, None
