"""Reads a script and its parameters, and finds what is wrong with them before anything runs."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

import duckdb

from adhoc.lists.cells import decoded
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.suggestions import did_you_mean
from adhoc.sql.statements import Continue, Explain, Query, is_complete, parse, split_script
from adhoc.sql.tokens import tokenize

MAX_BYTES = 20_000_000
_DOT_LINE = re.compile(r"^[ \t]*(\.[A-Za-z].*)$", re.MULTILINE)
_GIVE_ROWS = {"SELECT", "EXPLAIN", "CALL", "PRAGMA", "MULTI"}


@dataclass(frozen=True)
class ScriptStep:
    """A statement or a dot command."""

    text: str
    place: str | None = None
    """File and line."""

    @property
    def is_dot_command(self) -> bool:
        return self.text.startswith(".")


@contextmanager
def located(place: str | None) -> Iterator[None]:
    """An error's message will start with the place."""
    try:
        yield
    except Exception as error:
        if place and not hasattr(error, "__notes__"):
            error.add_note(place)
        raise


def read_script(file: Path | None) -> list[ScriptStep]:
    """None reads stdin."""
    name = str(file or "stdin")
    try:
        with file.open("rb") if file else nullcontext(sys.stdin.buffer) as stream:
            raw = stream.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise AdhocError(f"{name} is over {MAX_BYTES:,} bytes: put long lists in a CSV file")
    except OSError as error:
        raise AdhocError(f"cannot read {name}: {error.strerror}") from None
    text = decoded(raw, name)
    with located(name):
        return steps_of(text, name)


def steps_of(text: str, name: str | None = None) -> list[ScriptStep]:
    """A line that starts with a dot is a dot command, unless a statement is under way."""
    text = text.replace("\r\n", "\n")
    steps: list[ScriptStep] = []
    start, line = 0, 1

    def add(piece: str, line: int) -> None:
        steps.append(ScriptStep(piece, name and f"{name}:{line}"))

    for match in (*_DOT_LINE.finditer(text), None):
        sql = text[start : match.start() if match else None]
        if match and not is_complete(f";{sql}"):
            continue
        for statement in split_script(sql):
            add(statement.text, line + statement.line - 1)
        if match:
            start, line = match.end(), line + sql.count("\n")
            add(match[1].strip(), line)
    return steps


def check(
    step: ScriptStep, params: Mapping[str, object], connection: duckdb.DuckDBPyConnection
) -> bool:
    """Fails for a statement's syntax or a missing parameter. Tells whether it may give rows."""
    parsed = parse(step.text)
    query = parsed.query if isinstance(parsed, Explain) else parsed
    if not isinstance(query, Query):
        return isinstance(query, Continue)
    try:
        statements = connection.extract_statements(query.sql)
    except duckdb.Error as error:
        raise AdhocError(str(error)) from error
    tokens = tokenize(query.sql)
    for sign, token in pairwise(tokens) if tokens[0].word != "PREPARE" else ():
        if sign.text == "$" and (name := token.unquoted).lower() not in params:
            hint = did_you_mean(name, params)
            raise UsageError(f"${name} has no value: add --param {name}=VALUE.{hint}")
    return query is not parsed or any(each.type.name in _GIVE_ROWS for each in statements)


def check_commits(steps: Sequence[ScriptStep]) -> None:
    """Refuses a script whose last BEGIN nothing can end, before it does any work that it loses."""
    for step in reversed(steps):
        word = step.text.split()[0].upper() if step.is_dot_command else tokenize(step.text)[0].word
        if word in ("COMMIT", "END", "ROLLBACK", "ABORT", ".READ"):
            return
        if word in ("BEGIN", "START"):
            with located(step.place):
                raise AdhocError(
                    "BEGIN has no COMMIT, so its changes would be lost. Nothing was run: "
                    "add COMMIT, or ROLLBACK"
                )


def read_parameters(assignments: Sequence[str]) -> dict[str, object]:
    params: dict[str, object] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        name = name.strip().removeprefix("$").lower()
        if not (equals and re.fullmatch(r"\w+", name)):
            raise UsageError(f"--param takes NAME=VALUE, not {assignment!r}")
        if name in params:
            raise UsageError(f"--param gives {name} twice")
        params[name] = _typed(text)
    return params


def _typed(text: str) -> object:
    """A number or date only where `$name::VARCHAR` gives the same text back: 007 stays text."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,18}", text):
        return int(text)
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,18})\.[0-9]{1,18}", text):
        return Decimal(text)
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    return text
