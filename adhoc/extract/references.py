"""The names that a finding's words stand for on its page."""

from collections.abc import Mapping

from adhoc.model.page import Page, Passage
from adhoc.model.relation import Relation


class References:
    def __init__(self, page: Page) -> None:
        self._page = page

    def resolved(
        self, relation: Relation, passage: Passage, spans: Mapping[str, str]
    ) -> dict[str, str] | None:
        return dict(spans)
