"""Job titles: their spellings, the words that they are made of, and the posts in a compound one."""

import re

from adhoc.model.relation import ColumnType
from adhoc.names.keys import name_key

OFFICES = frozenset(
    """ceo cfo chair chairman chairwoman chief cio cmo co-founder cofounder coo counsel cto director
    evp founder member officer owner partner president secretary svp treasurer vp""".split()
)
"""Words that name a post in a company."""
TITLE_WORDS = (OFFICES - {"member"}) | frozenset(
    """actor actress admiral adviser advisor ambassador analyst archbishop attorney author captain
    capt chancellor coach col colonel commander commissioner congressman congresswoman constable
    councillor democrat deputy detective doctor dr editor executive former gen general gov governor
    inspector judge justice leader lieutenant lt manager mayor minister mp pastor premier
    president-elect prof professor prosecutor rabbi rep representative republican rev reverend sen
    senator sergeant sgt sheriff singer speaker spokesman spokesperson spokeswoman vice""".split()
)
"""Words that can stand before a person's name and are no part of it."""

_AND = re.compile(r" and |&|/", re.IGNORECASE)
_QUALIFIERS = re.compile(r"^(?:(?:and|interim|acting|board|group|new|current) )+| of the board.*")


def posts(title: str) -> set[str]:
    """The text keys of the posts in "chairman, president and CEO".

    "CEO, Europe and Africa" gives none, because it is not the company's post.
    """
    first, *others = (
        [name_key(ColumnType.TEXT, post) for post in _AND.split(part) if post.strip()]
        for part in title.split(",")
    )
    if not all(keys and OFFICES.intersection(keys[0].split()) for keys in others):
        return set()
    return {_QUALIFIERS.sub("", key) for keys in (first, *others) for key in keys}
