"""`adhoc` with no command."""

import sys
from typing import Annotated

import typer

from adhoc.cli.exit_status import Status
from adhoc.cli.options import SETTING_OPTIONS, OnlyNew, OutputFile, Parameters, Title, command
from adhoc.model.errors import UsageError
from adhoc.model.settings import Settings


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"adhoc {version('adhoc')}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
]


@command(*SETTING_OPTIONS)
def shell(
    settings: Settings,
    param: Parameters = None,
    new: OnlyNew = False,
    output: OutputFile = None,
    title: Title = None,
    version: Version = False,
) -> Status:
    """SQL over facts that are still buried in pages.

    With no command, opens the shell, or runs piped input as a script. Options go after the command.

    \b
    adhoc query "FROM acquisition WHERE acquirer = 'Siemens' WITHIN 20s"
    """
    if not sys.stdin.isatty():
        from adhoc.cli.runner import run_steps
        from adhoc.cli.scripts import read_script

        return run_steps(read_script(None), settings, param or (), new, output, title)
    if output or new or title:
        raise UsageError(
            "--output, --title and --new are for a query or script; the shell has .save FILE"
        )
    from adhoc.cli.shell.prompt import interact

    return interact(settings, param or ())
