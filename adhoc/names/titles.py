"""Job titles: their spellings, the words that they are made of, and the posts in a compound one."""

import re

from adhoc.model.relation import ColumnType
from adhoc.names.keys import name_key, word_set

OFFICES = word_set(
    """ceo cfo chair chairman chairwoman chief cio cmo co-founder cofounder coo counsel cto director
    evp founder member officer owner partner president secretary svp treasurer vp"""
)
"""Words that name a post in a company."""
TITLE_WORDS = (OFFICES - {"member"}) | word_set(
    """actor actress admiral adviser advisor ambassador analyst archbishop attorney author captain
    capt chancellor coach col colonel commander commissioner congressman congresswoman constable
    councillor democrat deputy detective doctor dr editor executive former gen general gov governor
    inspector judge justice leader lieutenant lt manager mayor minister mp pastor premier
    president-elect prof professor prosecutor rabbi rep representative republican rev reverend sen
    senator sergeant sgt sheriff singer speaker spokesman spokesperson spokeswoman vice"""
)
"""Words that can stand before a person's name and are no part of it."""

_BETWEEN_POSTS = re.compile(r",? and |,|&|/", re.IGNORECASE)
_OF_THE_BOARD = re.compile(r" of (?:the |its )?board(?: of directors)?$")
_SHARED = re.compile(r"(?:co|joint)\b", re.IGNORECASE)
_INTERIM = re.compile(r"(?:interim|acting)\b", re.IGNORECASE)


def split_posts(title: str) -> list[str]:
    """The posts in "Chairman, President and CEO", as written.

    "CEO, Europe and Africa" and "VP of Sales and Marketing" are one post each. So is "President and
    CEO of Retail", where both may be the division's.
    """
    parts = [part.strip() for part in _BETWEEN_POSTS.split(title) if part.strip()]
    keys = [name_key(ColumnType.TEXT, part) for part in parts]
    last_words = (_OF_THE_BOARD.sub("", key).rpartition(" ")[2] for key in keys)
    return parts if len(parts) > 1 and OFFICES.issuperset(last_words) else [title]


def posts(title: str) -> set[str]:
    """The text key of each post in a title."""
    return {name_key(ColumnType.TEXT, post) for post in split_posts(title)}


def is_shared(post: str) -> bool:
    """Whether two people hold it at once, as they do "co-CEO"."""
    return _SHARED.match(post) is not None


def is_interim(post: str) -> bool:
    """Whether it is held only until a successor is found."""
    return _INTERIM.match(post) is not None
