"""The list of commands, and the way from an ending to an exit status."""

import io
import sys
from contextlib import suppress

import typer

from adhoc.cli.commands.doctor import doctor
from adhoc.cli.commands.evaluate import evaluate
from adhoc.cli.commands.extract import extract
from adhoc.cli.commands.index import index
from adhoc.cli.commands.profile import profile
from adhoc.cli.commands.query import query
from adhoc.cli.commands.rank import rank
from adhoc.cli.commands.run import run_script
from adhoc.cli.commands.scan import scan
from adhoc.cli.commands.shell import shell
from adhoc.cli.commands.train import train
from adhoc.cli.exit_status import Status, failure

COMMANDS = {
    "query": query,
    "run": run_script,
    "profile": profile,
    "index": index,
    "scan": scan,
    "extract": extract,
    "rank": rank,
    "train": train,
    "evaluate": evaluate,
    "doctor": doctor,
}

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,  # rich's help alone takes longer to import than all the rest
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(shell)
for name, function in COMMANDS.items():
    app.command(name)(function)


def run() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    status: int = Status.DONE
    try:
        typer.main.get_command(app).main(prog_name="adhoc")
    except SystemExit as ending:
        status = int(ending.code or 0)
    except Exception as error:
        status = failure(error)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # told already, by the command that wrote
            stream.flush()
    return status
