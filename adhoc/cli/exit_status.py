"""Exit statuses, and the one message that stands in for a traceback."""

import traceback
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

from adhoc.model.errors import AdhocError, UsageError


class Status(IntEnum):
    DONE = 0
    ERROR = 1
    USAGE = 2
    INTERRUPTED = 130
    CLOSED_PIPE = 141


class Quit(Exception):
    """The user wrote `.quit`."""


def failure(error: BaseException) -> Status:
    """Tells the user what went wrong, unless they ended the command themselves."""
    from adhoc.cli.terminal import tell

    if _is_from(error, KeyboardInterrupt):
        return Status.INTERRUPTED
    if _is_from(error, BrokenPipeError):
        return Status.CLOSED_PIPE
    place = "".join(f"{note}: " for note in getattr(error, "__notes__", ()))
    message = f"Error: {place}{_message(error)}"
    with suppress(OSError):
        tell(message, "red", wrap="^" not in message)  # DuckDB's caret points into the line above
    return Status.USAGE if isinstance(error, UsageError) else Status.ERROR


def _is_from(error: BaseException | None, kind: type[BaseException]) -> bool:
    """DuckDB answers Ctrl-C with an error of its own, and the library wraps the system's."""
    return error is not None and (
        isinstance(error, kind) or _is_from(error.__cause__ or error.__context__, kind)
    )


def _message(error: BaseException) -> str:
    if isinstance(error, AdhocError | OSError) or type(error).__module__.endswith("duckdb"):
        return str(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{type(error).__name__}: {error} "
        f"(a fault in adhoc, met at {Path(frame.filename).name}:{frame.lineno})"
    )
