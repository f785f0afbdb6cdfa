"""Where adhoc keeps files for the user."""

import os
from pathlib import Path

from adhoc.model.settings import current_settings


def cache_folder() -> Path:
    """For what can be made again: corpus indexes and converted models."""
    return current_settings().cache_dir


def data_folder() -> Path:
    """For what cannot: trained predictors and the shell's history."""
    return current_settings().data_dir


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` for the home folder. A name such as `~old.csv` stays, where Path would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
