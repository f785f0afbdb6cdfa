"""Hints for a misspelt word."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to add to a message, or nothing when no choice is close."""
    by_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word[:100].lower(), by_case, n=1)
    return f" Did you mean {by_case[close[0]]!r}?" if close else ""
