"""The options that commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from adhoc.cli.exit_status import Status, failure
from adhoc.model.settings import Settings, using
from adhoc.session.settings import FORMATS, load_settings, stray_variables


def _option(kind: Any, flag: str, metavar: str | None, help: str) -> Any:
    return Annotated[kind | None, typer.Option(flag, metavar=metavar, help=help)]


SETTING_OPTIONS = {
    "db": _option(str, "--db", "FILE", "The database. Default: ./adhoc.duckdb."),
    "corpus": _option(list[str], "--corpus", "PATH", "A file or folder to search. Repeatable."),
    "search": _option(
        list[str],
        "--search",
        "NAME[=URL]",
        "A search backend. Repeatable. Default, without --corpus: wikipedia, tavily and, "
        "with an email address as your contact, edgar.",
    ),
    "within": _option(str, "--within", "TIME", "The time for gathering. Default: 30s."),
    "strategy": _option(
        str, "--strategy", "NAME", "The order of reading: passages (default), pages or search."
    ),
    "extractor": _option(
        str, "--extractor", "NAME", "neural (default), patterns, llm or module:attr."
    ),
    "allow_private": _option(
        bool, "--allow-private", None, "Fetch result pages from private addresses too."
    ),
    "max_paid": _option(
        str, "--max-paid", "N", f"The most paid searches of a run. Default: {Settings.max_paid}."
    ),
    "format": _option(str, "--format", "NAME", f"{', '.join(FORMATS)}. Default: table."),
}

CorpusPath = Annotated[Path, typer.Argument(metavar="PATH", help="A file or folder of documents.")]
RelationName = Annotated[
    str, typer.Option("--relation", metavar="NAME", help="A relation, built in or your own.")
]
OutputFile = Annotated[
    Path | None,
    typer.Option(
        "--output",
        metavar="FILE",
        help="Write to a .csv, .json, .jsonl, .md, .parquet, .xlsx or .html file.",
    ),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="The value of $NAME. Repeatable."),
]
Title = Annotated[
    str | None,
    typer.Option(
        "--title", metavar="TEXT", help="The heading of a report, workbook or Markdown file."
    ),
]
OnlyNew = Annotated[
    bool, typer.Option("--new", help="Only rows that the statement has not returned before.")
]

Command = Callable[..., Status | None]


def command(*settings: str) -> Callable[[Command], Callable[..., None]]:
    """Gives a command the options of these settings, which reach it in its first argument.

    What it returns or raises becomes the exit status.
    """

    def decorate(function: Command) -> Callable[..., None]:
        @wraps(function)
        def invoke(context: typer.Context, **arguments: Any) -> None:
            if name := context.invoked_subcommand:  # the shell's turn comes before any command's
                if any(arguments.values()):
                    context.fail(f"Options go after the command: adhoc {name} ... --OPTION")
                return
            try:
                loaded = load_settings({name: arguments.pop(name) for name in settings})
                _name_strays()
                with using(loaded):
                    status = function(loaded, **arguments)
            except Exception as error:
                status = failure(error)
            if status:
                raise typer.Exit(status)

        _, *own = inspect.signature(function).parameters.values()
        kind = inspect.Parameter.KEYWORD_ONLY
        shared = [inspect.Parameter("context", kind, annotation=typer.Context)]
        shared += [
            inspect.Parameter(name, kind, default=None, annotation=SETTING_OPTIONS[name])
            for name in settings
        ]
        vars(invoke)["__signature__"] = inspect.Signature([*own, *shared])
        invoke.__annotations__ = {each.name: each.annotation for each in (*own, *shared)}
        return invoke

    return decorate


def _name_strays() -> None:
    if strays := stray_variables():
        from adhoc.cli.terminal import tell

        tell(f"Ignored, since adhoc has no such setting: {', '.join(strays)}", "yellow")
