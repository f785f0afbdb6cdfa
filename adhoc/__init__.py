"""SQL over facts that are still buried in pages."""

import os
from collections.abc import Iterable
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
    from pathlib import Path

    from adhoc.engine.options import Options, Strategy
    from adhoc.session.session import Session
    from adhoc.sql.durations import parse_duration

    if strategy not in tuple(Strategy):
        raise UsageError(f"unknown strategy {strategy!r}: use {', '.join(Strategy)}")
    corpora = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    options = Options(
        tuple(Path(path).expanduser().absolute() for path in corpora),
        (search,) if isinstance(search, str) else tuple(search),
        parse_duration(within if isinstance(within, str) else f"{within:f}s"),
        Strategy(strategy),
        extractor,
        allow_private,
    )
    return Session(Path(db), options)
