"""A temporary folder that only the user can read, and that goes when the process ends."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


def scratch_folder() -> Path:
    path = Path(_folder().name)
    path.mkdir(0o700, exist_ok=True)  # the system may have cleared it under a long session
    return path


def remove_scratch_folder() -> None:
    """For a process that ends without Python's own clean-up."""
    if _folder.cache_info().currsize:
        _folder().cleanup()


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="adhoc-", ignore_cleanup_errors=True)
