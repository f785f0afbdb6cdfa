"""Where predictors are kept: the user's by relation and extractor, the shipped ones by relation."""

import hashlib
from pathlib import Path

from adhoc.model.errors import AdhocError
from adhoc.model.folders import data_folder
from adhoc.model.relation import Relation
from relpredict.errors import ModelFileError
from relpredict.model import LinearModel

SHIPPED = Path(__file__).parent / "predictors"


def _suffix(thesis: bool) -> str:
    return ".thesis.npz" if thesis else ".npz"


def _user_file(folder: str, relation: Relation, extractor: str, thesis: bool) -> Path:
    # Hashed, because an extractor's name is the user's text and may not suit a file system.
    digest = hashlib.sha256(extractor.encode(errors="replace")).hexdigest()[:12]
    return data_folder() / folder / f"{relation.fingerprint}-{digest}{_suffix(thesis)}"


def trained_file(relation: Relation, extractor: str, thesis: bool) -> Path:
    return _user_file("predictors", relation, extractor, thesis)


def learned_file(relation: Relation, extractor: str, thesis: bool) -> Path:
    """What earlier runs taught a relation that has no predictor."""
    return _user_file("learned", relation, extractor, thesis)


def shipped_file(relation: Relation, thesis: bool) -> Path:
    """Named by the fingerprint too, so that a relation that is redefined does not get it."""
    name = "".join(letter for letter in relation.name[:60] if letter.isalnum() or letter == "_")
    return SHIPPED / f"{name}-{relation.fingerprint}{_suffix(thesis)}"


def read_model(path: Path) -> LinearModel | None:
    try:
        return LinearModel.load(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ModelFileError as error:
        raise AdhocError(f"{error}. Delete it, or replace it with `adhoc train`.") from error
    except OSError as error:
        raise AdhocError(f"Cannot read the predictor {path}: {error.strerror}") from error


def write_model(model: LinearModel, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        model.save(path)
    except OSError as error:
        raise AdhocError(f"Cannot save the predictor {path}: {error.strerror}") from error
