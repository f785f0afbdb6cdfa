"""The links between names that a page states."""

from adhoc.model.name_link import NameLink
from adhoc.model.page import Page


def links_on(page: Page) -> list[NameLink]:
    return []
