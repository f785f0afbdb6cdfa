"""Extractors by name."""

import importlib
import importlib.util
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from adhoc.extract.protocol import Extractor
from adhoc.model.errors import AdhocError, UsageError
from adhoc.model.relation import Relation
from adhoc.model.settings import current_settings

PATTERNS = "patterns"


def extractor_for(relation: Relation, chosen: str) -> str:
    """A learned relation has no questions for the chosen extractor to answer."""
    return PATTERNS if relation.learned else chosen


def check_extractor(name: str) -> None:
    """Does the set-up, and fails for what can be known without running anyone's code."""
    if name == "neural":
        from adhoc.extract.neural.proposer import proposer_folder
        from adhoc.extract.neural.weights import GENERAL, READER, ROBERTA, prepare

        prepare(READER, ROBERTA)
        proposer_folder()
        prepare(GENERAL, ROBERTA)
    elif name == "llm":
        from adhoc.extract.chat import ChatSettings

        ChatSettings.of(current_settings())
    elif name != PATTERNS:
        _locate(name)


def open_extractor(name: str) -> Extractor:
    if name == "neural":
        from adhoc.extract.neural.extractor import NeuralExtractor

        return NeuralExtractor()
    if name == "llm":
        from adhoc.extract.chat import ChatSettings
        from adhoc.extract.llm import LlmExtractor

        return LlmExtractor(ChatSettings.of(current_settings()))
    if name == PATTERNS:
        from adhoc.extract.patterns.extractor import PatternExtractor

        return PatternExtractor()
    return _users_own(name)


def _locate(name: str) -> tuple[str, list[str]]:
    """The module and the path of attributes in `module:attr`, once the module is seen to exist."""
    module, _, attribute = name.partition(":")
    packages, attributes = module.split("."), attribute.split(".")
    if not all(part.isidentifier() for part in (*packages, *attributes)):
        raise UsageError(f"unknown extractor {name!r}: use neural, patterns, llm or module:attr")
    top = packages[0]
    if top == "__main__":
        raise UsageError(
            f"extractor {name}: worker processes cannot import the running script or notebook, "
            "so put the extractor in a module of its own"
        )
    spec = importlib.util.find_spec(top) or PathFinder.find_spec(top, [str(Path.cwd())])
    for part in packages[1:]:  # find_spec on a dotted name would run the packages above it
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    if spec is None:
        raise UsageError(f"extractor {name}: no module {module} is installed or in this folder")
    return module, attributes


def _users_own(name: str) -> Extractor:
    module, attributes = _locate(name)
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.append(folder)  # last, so that a stray file cannot stand in for a library
    try:
        found: object = importlib.import_module(module)
        for attribute in attributes:
            found = getattr(found, attribute)
        if callable(found) and (isinstance(found, type) or not hasattr(found, "extract")):
            found = found()
    except (Exception, SystemExit) as error:
        raise AdhocError(
            f"extractor {name} could not be loaded: {type(error).__name__}: {error}"
        ) from error
    if not (isinstance(found, Extractor) and isinstance(found.version, str) and found.version):
        raise UsageError(
            f"{name} is not an extractor: it needs a `version` string "
            "and a method extract(relation, passages)"
        )
    return _Named(name, found)


class _Named:
    """Adds its name to a user's version, so that two extractors at "1" share no readings."""

    def __init__(self, name: str, extractor: Extractor) -> None:
        self.version = f"{name}-{extractor.version}"
        self.extract = extractor.extract
