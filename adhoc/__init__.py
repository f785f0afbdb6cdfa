"""SQL over facts that are still buried in pages."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from adhoc.model.errors import AdhocError, UsageError

if TYPE_CHECKING:
    from adhoc.session.session import Session

__all__ = ["AdhocError", "UsageError", "connect"]

PathLike = str | os.PathLike[str]


def connect(
    db: PathLike | None = None,
    *,
    corpus: PathLike | Iterable[PathLike] = (),
    search: str | Iterable[str] = (),
    within: str | float | None = None,
    strategy: str | None = None,
    extractor: str | None = None,
    allow_private: bool | None = None,
    contact: str | None = None,
    max_paid: int | None = None,
) -> "Session":
    """Opens a session. The arguments are the command line's options.

    One that is left out comes from its ADHOC_* variable or an adhoc.toml, as it does there.
    """
    from dataclasses import replace

    from adhoc.session.session import Session
    from adhoc.session.settings import load_settings

    given = {
        "db": db,
        "corpus": ([corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)) or None,
        "search": ([search] if isinstance(search, str) else list(search)) or None,
        "within": within if isinstance(within, str | None) else f"{within:f}s",
        "strategy": strategy,
        "extractor": extractor,
        "allow_private": allow_private,
        "contact": contact,
        "max_paid": max_paid,
    }
    loaded = load_settings(given, spell=str)
    # The program may change its folder before the first statement.
    settings = replace(loaded, corpora=tuple(path.absolute() for path in loaded.corpora))
    session = Session(settings.db, settings)
    if not _can_wait(settings.db):
        try:
            session.relations()
        except AdhocError:
            session.close()
            raise
    return session


def _can_wait(db: Path) -> bool:
    """A database, or a place for one, is left alone until a statement needs it: it may be busy."""
    try:
        with db.open("rb") as file:
            return file.read(12).endswith(b"DUCK")
    except FileNotFoundError:
        return db.parent.is_dir()
    except OSError:
        return False
