"""Tells a column's usual heading from a name."""

import re

_WORDS = """account acquired acquirer address alias amount brand buyer category cik city client code
    comment company competitor country currency customer date day deal description domain email
    employee entity exchange firm id industry isin issuer key keyword label location name note
    number organisation organization owner parent partner peer people person price product prospect
    region revenue sector segment seller staff state status supplier symbol target ticker title type
    url value vendor website year
    azienda bedrijf branche empresa entreprise firma firmenname företag kunde land naam namn navn
    nom nombre nome ort pays país société unternehmen"""
_HEADINGS = frozenset(_WORDS.split())
_QUALIFIER = re.compile(
    "and|business|first|full|last|legal|list|my|of|our|portfolio|short|the|watch"
)


def heading_words(heading: str) -> list[str]:
    """In lower case, from "Deal date", "deal_date" or "DealDate" alike."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def is_heading(cell: object) -> bool:
    """True for "Name", "Target companies" or "Revenue (EUR m)", but not "The Borun Company"."""
    if not isinstance(cell, str) or len(cell) > 60:
        return False
    words = [w for w in heading_words(cell.partition("(")[0]) if not _QUALIFIER.fullmatch(w)]
    if words[-1:] in (["name"], ["names"], ["id"]):
        return True
    return bool(words) and all(
        not _HEADINGS.isdisjoint((word, word.removesuffix("s"), re.sub("ies$", "y", word)))
        for word in words
    )
