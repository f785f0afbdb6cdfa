"""A machine's scratch files for one scan: its setup, and the pages that it has parsed."""

import pickle
import shutil
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from adhoc.model.errors import AdhocError
from adhoc.model.folders import cache_folder


def _folder(scan: str) -> Path:
    return cache_folder() / "scans" / scan


def save(scan: str, name: str, content: object) -> None:
    folder = _folder(scan)
    draft = folder / f"{uuid.uuid4().hex}.part"
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)  # holds the corpus's text
        draft.write_bytes(zlib.compress(pickle.dumps(content), 1))
        draft.replace(folder / name)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise AdhocError(
            f"cannot keep parsed pages in {folder}: {error.strerror}. "
            "ADHOC_CACHE_DIR chooses another folder"
        ) from error


def load(scan: str, name: str) -> Any:
    """None if it is not on this machine, or is damaged."""
    try:
        return pickle.loads(zlib.decompress((_folder(scan) / name).read_bytes()))
    except (OSError, zlib.error):
        return None


def remove(scan: str) -> None:
    shutil.rmtree(_folder(scan), ignore_errors=True)
