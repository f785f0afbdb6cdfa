"""`adhoc profile`."""

from dataclasses import replace
from enum import StrEnum, auto
from typing import Annotated

import typer

from adhoc.cli.options import SETTING_OPTIONS, OutputFile, command
from adhoc.session.settings import Settings


class Kind(StrEnum):
    COMPANY = auto()
    PERSON = auto()


@command(*SETTING_OPTIONS)
def profile(
    settings: Settings,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A company or person.")],
    kind: Annotated[
        Kind | None,
        typer.Option("--as", help="Default: what the stored facts say, else both."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Search also for relations that have facts already.")
    ] = False,
    output: OutputFile = None,
) -> None:
    """Show what is known of a company or person, and search the gaps."""
    from adhoc.cli.output import show
    from adhoc.cli.profiles import as_result, print_facts, print_gaps
    from adhoc.cli.runner import conclude, gathering, save
    from adhoc.export.files import check_destination
    from adhoc.model.relation import ColumnType
    from adhoc.session.profile import search, stored
    from adhoc.session.session import Session

    if output:
        check_destination(output, settings.db)
    as_text = settings.format == "table" and not output
    with Session(settings.db, settings.options) as session:
        sections = stored(session, name, ColumnType(kind) if kind else None)
        kept = [section for section in sections if section.facts and not everything]
        gaps = [section for section in sections if section not in kept]
        if as_text:
            print_facts(kept)
        with gathering(session) as watch:
            searched, run = search(session, name, gaps, watch)
        if as_text:
            print_facts(searched)
            print_gaps(searched)
        elif output:
            save(as_result(session, name, [*kept, *searched], run), output, session)
        else:
            show(as_result(session, name, [*kept, *searched], run), settings.format)
        people = any(section.facts and section.is_personal for section in sections + searched)
        notes = ["A person is known by name alone, so a namesake can match: check the quotes."]
        conclude(session, run and replace(run, coverage=()), notes if people else ())
