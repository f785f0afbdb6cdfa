"""The value of a literal or a parameter among a statement's tokens."""

from collections.abc import Mapping
from itertools import pairwise

from adhoc.sql.tokens import Token


def value_at(
    tokens: list[Token], place: int, params: Mapping[str, object]
) -> tuple[str, int] | None:
    """The value as text, and the place after it. None for anything else."""
    token, following = [*tokens[place : place + 2], None, None][:2]
    if token is None:
        return None
    if token.text.startswith("'") or token.word in ("TRUE", "FALSE"):
        return token.unquoted, place + 1
    if token.text == "?":
        name, end = str(_numbered_before(tokens, place) + 1), place + 1
    elif token.text == "$" and following:
        name, end = following.unquoted.lower(), place + 2
    else:
        return None
    return next(((str(value), end) for key, value in params.items() if key.lower() == name), None)


def _numbered_before(tokens: list[Token], place: int) -> int:
    """The planner writes `$1` for a `?` in the query, and leaves those outside it."""
    count = 0
    for token, following in pairwise(tokens[: place + 1]):
        if token.text == "$" and following.text.isdecimal():
            count = max(count, int(following.text))
        count += token.text == "?"
    return count
