"""The names that the completer offers."""

from pathlib import Path

from adhoc.cli.dot_commands import DOT_COMMANDS, tables_of
from adhoc.cli.shell.completion import Vocabulary
from adhoc.model.settings import Settings, Strategy
from adhoc.session.session import Session
from adhoc.session.settings import FORMATS
from adhoc.store.database import MEMORY


def vocabulary_of(session: Session, settings: Settings) -> Vocabulary:
    """Makes no database file: until a statement has, the names are those of an empty one."""
    if settings.db.exists() or str(settings.db) == MEMORY:
        return _read(session)
    with Session(Path(MEMORY), settings) as empty:
        return _read(empty)


def _read(session: Session) -> Vocabulary:
    with session.attached():
        tables = tables_of(session)
        relations = session.relations().values()
    return Vocabulary(
        tables,
        {(each.name, column.name): column.choices for each in relations for column in each.columns},
        {name: command.argument for name, command in DOT_COMMANDS.items()},
        {"within": ("10s", "30s", "2m"), "strategy": tuple(Strategy), "format": FORMATS},
    )
