"""Findings become the typed mentions of one page."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import combinations

from adhoc.extract.naming.entries import Entry
from adhoc.extract.naming.runs import Prose
from adhoc.extract.references import References
from adhoc.extract.stories import story_of
from adhoc.model.mention import Finding, Mention, Value
from adhoc.model.page import PAGE_BREAK, Page, Passage
from adhoc.model.relation import Relation, Role
from adhoc.names.keys import name_key
from adhoc.values.typed import typed_values
from adhoc.values.words import stems

_REACH = 2000
"""Characters of a paragraph that count on each side of a quote: some pages are one long line."""
_BREAK = re.compile(r"[\n\f]")


def mentions_on(
    page: Page, relation: Relation, readings: Iterable[tuple[Passage, Sequence[Finding]]]
) -> list[Mention]:
    """A passage's mentions depend on the page alone, never on the other passages given."""
    source = _source_of(page)
    mentions = []
    for passage, findings in readings:
        best: dict[tuple[object, ...], tuple[Finding, dict[str, Value]]] = {}
        for finding in sorted(findings, key=lambda each: -each.confidence):
            spans = source.references.resolved(relation, passage, finding.spans)
            values = spans and typed_values(relation, spans, passage.sentence, page.published)
            if values and not _names_one_twice(relation, values):
                best.setdefault(_identity(relation, values), (finding, values))
        if not best:
            continue
        url, context = source.url(passage), source.context(passage)
        mentions += [
            Mention(
                relation=relation.name,
                values=values,
                confidence=finding.confidence,
                quote=passage.sentence,
                url=url,
                page_url=page.url,
                published=page.published,
                context=context,
                story=source.story,
                corpus=page.corpus,
                patterns=finding.patterns,
            )
            for finding, values in best.values()
        ]
    return mentions


def entry_on(page: Page) -> Entry:
    return _source_of(page).references.entry


def _names_one_twice(relation: Relation, values: Mapping[str, Value]) -> bool:
    names = [
        (key.type, name_key(key.type, str(values[key.name])))
        for key in relation.keys
        if key.type.is_entity
    ]
    return any(one == other for one, other in combinations(names, 2))


def _identity(relation: Relation, values: Mapping[str, Value]) -> tuple[object, ...]:
    """Equal for findings that state the same fact."""
    parts = [
        name_key(column.type if column.type.is_entity else "text", value)
        if isinstance(value := values.get(column.name), str)
        else value
        for column in (
            *relation.keys,
            *(c for c in relation.details if c.role is Role.NULLABLE_KEY),
        )
    ]
    return (frozenset(parts[:2]), *parts[2:]) if relation.symmetric else tuple(parts)


class _Source:
    """What the mentions of a page share, each worked out when first needed."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._prose = Prose(page)
        self.references = References(self._prose)

    @cached_property
    def story(self) -> int:
        return story_of(self._page, self._prose.opening)

    def url(self, passage: Passage) -> str:
        if not self._page_breaks:
            return self._page.url
        return f"{self._page.url}#page={bisect_right(self._page_breaks, passage.start) + 1}"

    def context(self, passage: Passage) -> frozenset[str]:
        text, start = self._page.text, passage.start
        end = start + len(passage.sentence)
        left = _BREAK.split(text[max(0, start - _REACH) : start])[-1]
        right = _BREAK.split(text[end : end + _REACH], maxsplit=1)[0]
        return self._heading.union(stems(left + passage.sentence + right))

    @cached_property
    def _heading(self) -> frozenset[str]:
        first = (self._prose.opening or _BREAK.split(self._page.text, maxsplit=1))[0]
        return frozenset(stems(f"{self._page.title}\n{first[:_REACH]}"))

    @cached_property
    def _page_breaks(self) -> list[int]:
        return [match.start() for match in re.finditer(PAGE_BREAK, self._page.text)]


_source_of = lru_cache(maxsize=32)(_Source)  # a page's passages come a few at a time
