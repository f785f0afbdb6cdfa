"""Where adhoc keeps files for the user."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder() -> Path:
    """For what can be made again: corpus indexes and converted models."""
    return Path(os.environ.get("ADHOC_CACHE_DIR") or user_cache_path("adhoc"))


def data_folder() -> Path:
    """For what cannot: trained predictors and the shell's history."""
    return Path(os.environ.get("ADHOC_DATA_DIR") or user_data_path("adhoc"))


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` for the home folder. A name such as `~old.csv` stays, where Path would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
