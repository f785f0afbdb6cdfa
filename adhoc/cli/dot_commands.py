"""Dot commands. One decorated function gives a command, its help and its completion."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from adhoc.cli.exit_status import Quit
from adhoc.cli.output import print_table
from adhoc.cli.reporting import save
from adhoc.cli.terminal import say
from adhoc.export.edit_marks import EditMarks
from adhoc.export.markup import source_of, stated_by
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.folders import expanded
from adhoc.model.plurals import counted
from adhoc.model.relation import Column, Role
from adhoc.model.suggestions import did_you_mean
from adhoc.session.evidence import Quote
from adhoc.session.result import Result
from adhoc.session.session import Session
from adhoc.session.settings import READERS, listed_settings, read_setting
from adhoc.session.text import plain_line
from adhoc.sql.tokens import quote_name

CHANGEABLE = ("within", "strategy", "format")
MOST_QUOTES = 5  # of one fact


class DotRunner(Protocol):
    """What a command needs of whatever runs it."""

    session: Session
    last: Result | None

    def run_file(self, file: Path) -> None: ...


Action = Callable[[DotRunner, str], None]


@dataclass(frozen=True)
class DotCommand:
    name: str
    argument: str
    """As the help shows it; the completer knows TABLE, FORMAT, SETTING and FILE."""
    action: Action

    @property
    def usage(self) -> str:
        return f"{self.name} {self.argument}".rstrip()


DOT_COMMANDS: dict[str, DotCommand] = {}


def dot(name: str, argument: str = "") -> Callable[[Action], Action]:
    """An argument in brackets is optional. The function's docstring is the help."""

    def register(action: Action) -> Action:
        DOT_COMMANDS[name] = DotCommand(name, argument, action)
        return action

    return register


def prepare(line: str) -> Callable[[DotRunner], None]:
    """Fails for an unknown command or a missing argument, without running anything."""
    name, _, argument = line.rstrip("; \t\r\n").replace("\t", " ").partition(" ")
    argument = argument.strip()
    if argument[:1] in ("'", '"') and argument[1:].endswith(argument[0]):
        argument = argument[1:-1]
    if not (command := DOT_COMMANDS.get(name.lower())):
        hint = did_you_mean(name, DOT_COMMANDS) or " .help lists them."
        raise UsageError(f"there is no command {name}.{hint}")
    if bool(argument) != bool(command.argument) and not command.argument.startswith("["):
        raise UsageError(f"write {command.usage}")
    return lambda runner: command.action(runner, argument)


@dot(".help")
def show_help(runner: DotRunner, _: str) -> None:
    """Show this help."""
    print_table(("command", "does"), [(c.usage, c.action.__doc__) for c in DOT_COMMANDS.values()])
    say(
        "\nA statement ends with a semicolon. Tab completes, Ctrl-R searches the history.\n"
        "  FROM acquisition WHERE acquirer = 'Siemens' WITHIN 20s;\n"
        "  CONTINUE WITHIN 1m;\n"
        "Ctrl-C stops the gathering and answers from what was found."
    )


@dot(".relations")
def list_relations(runner: DotRunner, _: str) -> None:
    """List the relations, and how many facts each has."""
    session = runner.session
    with session.attached():
        rows = [
            (
                name,
                *session.sql(f"SELECT count(*) FROM {quote_name(name)} WITHIN 0s").fetchall()[0],
                ", ".join(column.name for column in relation.columns),
            )
            for name, relation in sorted(session.relations().items())
        ]
    print_table(("relation", "facts", "columns"), rows, numeric=[1])


@dot(".tables")
def list_tables(runner: DotRunner, _: str) -> None:
    """List the other tables and views, yours included."""
    relations = runner.session.relations()
    rows = [
        (name, ", ".join(columns))
        for name, columns in sorted(tables_of(runner.session).items())
        if name not in relations
    ]
    print_table(("table", "columns"), rows)


def tables_of(session: Session) -> dict[str, list[str]]:
    """Each table and view that is meant for the user, with its columns."""
    with session.attached():
        rows = session.store.connection.execute(
            "SELECT lower(table_name), list(column_name ORDER BY column_index) "
            "FROM duckdb_columns() WHERE NOT internal AND NOT starts_with(table_name, 'adhoc_') "
            "GROUP BY ALL"
        ).fetchall()
    return dict(rows)


@dot(".columns", "TABLE")
def list_columns(runner: DotRunner, name: str) -> None:
    """List the columns of a relation, table or view."""
    relation = runner.session.relations().get(name.lower())
    declared = {column.name: column for column in relation.columns} if relation else {}
    rows = [
        (column, _kind(declared[column]), declared[column].question)
        if column in declared
        else (column, kind.lower(), "")
        for column, kind, *_ in runner.session.sql(f"DESCRIBE {quote_name(name)}").fetchall()
    ]
    shown = 3 if relation else 2
    print_table(("column", "type", "question")[:shown], [row[:shown] for row in rows])


def _kind(column: Column) -> str:
    role = {Role.KEY: " KEY", Role.NULLABLE_KEY: " KEY NULL", Role.DETAIL: ""}[column.role]
    return (", ".join(map(repr, column.choices)) or column.type) + role


@dot(".why", "ROW")
def explain_row(runner: DotRunner, argument: str) -> None:
    """Show a row of the last answer in full, and the quotes behind it."""
    result = _last_answer(runner)
    number = int(argument) if argument.isdecimal() and len(argument) < 19 else 0
    if not 1 <= number <= result.row_count:
        raise UsageError(
            f"there is no row {argument}: the last answer has {counted(result.row_count, 'row')}"
        )
    for column, text in zip(result.columns, result.readable(number)[-1], strict=True):
        if text is not None:
            say(f"{plain_line(column)}: {plain_line(text)}")
    by_fact: dict[tuple[str, int], list[Quote]] = {}
    for each in runner.session.evidence(result, number - 1):
        by_fact.setdefault((each.relation, each.fact_id), []).append(each)
    for (relation, fact_id), quotes in by_fact.items():
        remarks = ", ".join([counted(len(quotes), "mention"), *EditMarks.of(quotes).labels])
        say(f"\n{relation}, fact {fact_id}: {remarks}", "bold")
        for quote in quotes[:MOST_QUOTES]:
            _show_quote(quote)
        if len(quotes) > MOST_QUOTES:
            say(f"  For all of them: FROM evidence WHERE fact_id = {fact_id};", "dim")
    if not by_fact:
        say("\nNo stored fact can be traced from this row.", "dim")


def _show_quote(quote: Quote) -> None:
    origin = "added by you" if quote.added else f"confidence {quote.confidence:.2f}"
    published = f", published {quote.published}" if quote.published else ""
    if quote.gives:
        say(f"  {source_of(quote)}:")
    say(f"  “{plain_line(quote.quote)}”")
    for line in (stated_by(quote), quote.url, origin + published):
        say(f"    {plain_line(line)}", "dim")


@dot(".save", "FILE")
def save_answer(runner: DotRunner, file: str) -> None:
    """Write the last answer to a file, in the format of its suffix."""
    save(_last_answer(runner), expanded(file), runner.session)


def _last_answer(runner: DotRunner) -> Result:
    if runner.last is None:
        raise AdhocError("there is no answer yet: run a SELECT first")
    return runner.last


@dot(".read", "FILE")
def run_file(runner: DotRunner, name: str) -> None:
    """Run a script."""
    runner.run_file(expanded(name))


@dot(".settings")
def list_settings(runner: DotRunner, _: str) -> None:
    """Show the settings, and where each came from."""
    print_table(("setting", "value", "from"), listed_settings(runner.session.settings))


@dot(".set", "SETTING VALUE")
def change_setting(runner: DotRunner, argument: str) -> None:
    """Change within, strategy or format."""
    name, _, text = " ".join(argument.replace("=", " ").split()).partition(" ")
    if name in READERS and name not in CHANGEABLE:
        raise UsageError(f"{name} is fixed once adhoc runs; .set changes {', '.join(CHANGEABLE)}")
    runner.session.change_setting(name, read_setting(name, text, ".set"), ".set")


@dot(".format", "FORMAT")
def change_format(runner: DotRunner, format: str) -> None:
    """Print answers as table, csv, json, jsonl or markdown."""
    change_setting(runner, f"format {format}")


@dot(".quit")
def leave(runner: DotRunner, _: str) -> None:
    """Leave, as Ctrl-D does."""
    raise Quit
