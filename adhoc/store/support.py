"""How strongly mentions support a claim: its sources, its confidence and its votes."""

from collections.abc import Iterable, Sequence

from adhoc.store.database import digest
from adhoc.store.evidence import Evidence

SURE = 0.8
"""A claim with less confidence is doubtful."""
_COPIED_QUOTE = 100
"""Two writers do not come to the same sentence of this many characters by themselves."""
_INDEPENDENCE = 0.5
"""What a further source adds: an extractor that misreads one page tends to misread its like."""


def wording(mention: Evidence) -> int:
    """Equal for mentions that copy one long quote, and for short quotes of one story."""
    if len(mention.quote) < _COPIED_QUOTE:
        return mention.story
    return digest("".join(filter(str.isalnum, mention.quote.lower())))


def sources(mentions: Sequence[Evidence]) -> list[tuple[float, float]]:
    """The confidence and weight of each source, best first.

    A page, the copies of its story and the pages that copy its quote are one source.
    """
    if len(mentions) == 1:
        return [(mentions[0].confidence, mentions[0].weight)]
    parent = list(range(len(mentions)))

    def root(member: int) -> int:
        while parent[member] != member:
            parent[member] = member = parent[parent[member]]
        return member

    first: dict[object, int] = {}
    for place, mention in enumerate(mentions):
        for mark in (mention.page_url, mention.story, wording(mention)):
            parent[root(place)] = root(first.setdefault(mark, place))
    found: dict[int, tuple[float, float]] = {}
    for place, mention in enumerate(mentions):
        best, weight = found.get(root(place), (0.0, 0.0))
        found[root(place)] = max(best, mention.confidence), max(weight, mention.weight)
    return sorted(found.values(), reverse=True)


def source_count(mentions: Sequence[Evidence]) -> int:
    return round(sum(weight for _, weight in sources(mentions)))


def confidence(mentions: Sequence[Evidence]) -> float:
    """The best mention's, raised by each further source."""
    (best, _), *others = sources(mentions)
    doubt = 1 - best
    for each, _ in others:
        doubt *= 1 - each * _INDEPENDENCE
    return max(best, round(1 - doubt, 4)) if others else best


def votes(mentions: Sequence[Evidence]) -> float:
    """Confidence is squared, so that two doubtful sources weigh less than a sure one."""
    return round(sum(each**2 * weight for each, weight in sources(mentions)), 6) if mentions else 0


def is_sure(mentions: Sequence[Evidence]) -> bool:
    return confidence(mentions) >= SURE


def is_outvoted(mentions: Sequence[Evidence], others: Iterable[Evidence]) -> bool:
    """Whether a doubtful claim stands against several sure mentions."""
    return not is_sure(mentions) and sum(other.confidence >= SURE for other in others) > 1
