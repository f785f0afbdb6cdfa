"""What the text ahead of a sentence says about the values in it."""

from dataclasses import dataclass

from adhoc.model.page import Page


@dataclass(frozen=True, slots=True)
class TextContext:
    year: int | None = None
    """The year that the text is telling of, from a heading or an earlier sentence."""


def context_at(page: Page, position: int) -> TextContext:
    return TextContext()
