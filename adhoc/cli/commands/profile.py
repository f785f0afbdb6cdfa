"""`adhoc profile`."""

from dataclasses import replace
from enum import StrEnum, auto
from typing import Annotated

import typer

from adhoc.cli.options import SETTING_OPTIONS, OutputFile, Title, command
from adhoc.model.settings import Settings


class ProfileKind(StrEnum):
    COMPANY = auto()
    PERSON = auto()


@command(*SETTING_OPTIONS)
def profile(
    settings: Settings,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A company or person.")],
    kind: Annotated[
        ProfileKind | None,
        typer.Option("--as", help="Default: what the stored facts say, else both."),
    ] = None,
    search_all: Annotated[
        bool, typer.Option("--all", help="Search also for relations that have facts already.")
    ] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Print every fact, with its quote and address.")
    ] = False,
    title: Title = None,
    output: OutputFile = None,
) -> None:
    """Search for what is missing about a company or person, and show it all on one page."""
    from adhoc.cli.contact import with_contact
    from adhoc.cli.output import show
    from adhoc.cli.profiles import as_result, print_facts, print_page
    from adhoc.cli.reporting import conclude, gathering, save
    from adhoc.cli.terminal import tell
    from adhoc.export.files import check_destination
    from adhoc.export.profile_outline import notes
    from adhoc.export.profile_page import profile_page
    from adhoc.model.relation import ColumnType
    from adhoc.session.destinations import replacing
    from adhoc.session.profile import gather_profile
    from adhoc.session.session import Session

    if output:
        check_destination(output, settings.db)
    key_type = ColumnType(kind) if kind else None
    with Session(settings.db, settings, with_contact) as session:
        with gathering(session) as watch:
            found = gather_profile(session, name, key_type, search_all, watch)
        if output and output.suffix.lower() == ".html":
            with replacing(output) as draft:
                draft.write_text("".join(profile_page(found, title)), encoding="utf-8")
            tell(f"Wrote the profile to {output}", "dim")
        elif output:
            save(as_result(found, session), output, session, title)
        elif settings.format != "table":
            show(as_result(found, session), settings.format)
        elif full:
            print_facts(found)
        else:
            print_page(found, title)
        conclude(session, found.run and replace(found.run, coverage=()), notes(found))
