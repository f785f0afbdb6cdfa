"""`adhoc query`."""

from typing import Annotated

import typer

from adhoc.cli.exit_status import Status
from adhoc.cli.options import SETTING_OPTIONS, OnlyNew, OutputFile, Parameters, Title, command
from adhoc.model.errors import UsageError
from adhoc.model.settings import Settings


@command(*SETTING_OPTIONS)
def query(
    settings: Settings,
    sql: Annotated[str, typer.Argument(metavar="SQL", help="The statement, in quotes.")],
    param: Parameters = None,
    new: OnlyNew = False,
    output: OutputFile = None,
    title: Title = None,
) -> Status:
    """Gather facts for a statement, and print its answer."""
    from adhoc.cli.runner import run_steps
    from adhoc.cli.scripts import steps_of

    if not (steps := steps_of(sql)):
        raise UsageError("the query holds no statement")
    return run_steps(steps, settings, param or (), new, output, title)
