"""What an extractor is."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.relation import Relation

Asked = Sequence[tuple[Relation, Sequence[Passage]]]
"""Relations, each with the passages to read for it."""


@runtime_checkable
class Extractor(Protocol):
    """A black box that reads all it is given."""

    version: str
    """Changes whenever its answers could, since they are cached by it."""

    def extract(
        self, relation: Relation, passages: Sequence[Passage]
    ) -> list[list[Finding] | None]:
        """For each passage, the facts that its sentence completes, or None if reading it failed."""
        ...


@runtime_checkable
class SharesWork(Protocol):
    """An extractor that is quicker when it knows all that it is about to be asked."""

    def expect(self, asked: Asked) -> None: ...
