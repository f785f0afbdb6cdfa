"""Asks the proposer whether a pattern's arguments are companies, people or places."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from adhoc.extract.neural.proposer import Proposer, open_proposer, proposer_folder
from adhoc.model.errors import AdhocError
from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType

LEAST_CHANCE = 0.2  # low, since the model is unsure of many a rare name
SURELY_A_PERSON = 0.9
LONGEST_PERSON = 4  # words of a title


class TypeClaim(NamedTuple):
    """That a name in a sentence has a type."""

    kind: ColumnType
    sentence: str
    name: str
    full_name: str

    @classmethod
    def of(cls, kind: ColumnType, name: str, passage: Passage) -> "TypeClaim":
        """A page on Ida Voss calls her Voss."""
        title = passage.title.partition(" (")[0]
        is_subject = title.endswith(f" {name}") and len(title.split()) <= LONGEST_PERSON
        return cls(kind, passage.sentence, name, title if is_subject else name)


def prepare_name_types() -> None:
    """Downloads the proposer on first use, and fails with the cause if it cannot be had."""
    try:
        if proposer_folder() is None:
            raise AdhocError("ADHOC_BASE_MODEL holds no copy of its base model")
    except (AdhocError, OSError) as error:
        raise AdhocError(f"the model that checks the types of names is missing: {error}") from error


def have_types(claims: Sequence[TypeClaim]) -> list[bool]:
    chances = _chances([(each.sentence, each.name) for each in claims])
    passed = [own[each.kind] >= LEAST_CHANCE for each, own in zip(claims, chances, strict=True)]
    # In "partnered with Ida Voss" the sentence makes a company of anyone, so a name that may be a
    # person's is also asked about by itself.
    doubtful = {
        each.full_name: None
        for each, has_passed in zip(claims, passed, strict=True)
        if has_passed and each.kind is ColumnType.COMPANY and " " in each.full_name
    }
    alone = zip(doubtful, _chances([(name, name) for name in doubtful]), strict=True)
    people = {name for name, own in alone if own[ColumnType.PERSON] >= SURELY_A_PERSON}
    return [
        has_passed and not (each.kind is ColumnType.COMPANY and each.full_name in people)
        for each, has_passed in zip(claims, passed, strict=True)
    ]


def _chances(names: Sequence[tuple[str, str]]) -> list[dict[ColumnType, float]]:
    """Of each type, for each name with its sentence."""
    spans = [(text, text.find(name), text.find(name) + len(name)) for text, name in names]
    return _proposer().name_types(spans) if spans else []


@cache
def _proposer() -> Proposer:
    prepare_name_types()
    proposer = open_proposer()
    assert proposer
    return proposer
