"""`adhoc run`."""

from pathlib import Path
from typing import Annotated

import typer

from adhoc.cli.exit_status import Status
from adhoc.cli.options import SETTING_OPTIONS, OnlyNew, OutputFile, Parameters, Title, command
from adhoc.model.settings import Settings


@command(*SETTING_OPTIONS)
def run_script(
    settings: Settings,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The script, or - for stdin.")],
    param: Parameters = None,
    new: OnlyNew = False,
    output: OutputFile = None,
    title: Title = None,
) -> Status:
    """Run a script, and print the answers of its SELECTs."""
    from adhoc.cli.runner import run_steps
    from adhoc.cli.scripts import read_script

    steps = read_script(None if file == "-" else Path(file))
    return run_steps(steps, settings, param or (), new, output, title)
