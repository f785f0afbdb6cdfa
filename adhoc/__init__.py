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
    db: PathLike = "adhoc.duckdb",
    *,
    corpus: PathLike | Iterable[PathLike] = (),
    search: str | Iterable[str] = (),
    within: str | float = "30s",
    strategy: str = "passages",
    extractor: str = "neural",
    allow_private: bool = False,
) -> "Session":
    """Opens a session. The arguments are the command line's options."""
    from adhoc.engine.options import Options, Strategy
    from adhoc.model.folders import expanded
    from adhoc.session.session import Session
    from adhoc.sql.durations import parse_duration

    if strategy not in tuple(Strategy):
        raise UsageError(f"unknown strategy {strategy!r}: use {', '.join(Strategy)}")
    corpora = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    options = Options(
        tuple(expanded(path).absolute() for path in corpora),
        (search,) if isinstance(search, str) else tuple(search),
        parse_duration(within if isinstance(within, str) else f"{within:f}s"),
        Strategy(strategy),
        extractor,
        allow_private,
    )
    path = expanded(db)
    session = Session(path, options)
    if not _can_wait(path):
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
