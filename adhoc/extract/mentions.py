"""Findings become the typed mentions of one page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import combinations

from adhoc.extract.naming.runs import prose_of
from adhoc.extract.references import References
from adhoc.extract.stories import story_of
from adhoc.extract.structure import stated_findings
from adhoc.extract.topics import REACH, paragraph_at, stems_about
from adhoc.model.mention import Finding, Mention, Value
from adhoc.model.page import Page, Passage, Record
from adhoc.model.relation import Relation, Role
from adhoc.names.keys import name_key
from adhoc.values.context import TextContext, context_at
from adhoc.values.narrative import Weight
from adhoc.values.typed import typed_values
from adhoc.values.words import stems


def mentions_on(
    page: Page, relation: Relation, readings: Iterable[tuple[Passage, Sequence[Finding]]]
) -> list[Mention]:
    """A passage's mentions depend on the page alone, never on the other passages given."""
    source = _source_of(page)
    mentions: list[Mention] = []
    for passage, findings in readings:
        if findings and not _is_left_to_labels(page, relation, passage):
            found = (
                source.from_prose(relation, passage, each, len(findings) == 1) for each in findings
            )
            mentions += _distinct(relation, found)
    return mentions


def stated_mentions(page: Page, relation: Relation) -> list[Mention]:
    """The mentions in a page's labelled fields, which need no extractor."""
    if not page.records:
        return []
    source = _source_of(page)
    return [
        mention
        for record, findings in stated_findings(page, relation).items()
        for mention in _distinct(
            relation, (source.from_record(relation, record, finding) for finding in findings)
        )
    ]


def _is_left_to_labels(page: Page, relation: Relation, passage: Passage) -> bool:
    """An extractor of prose takes any figure in a table's row for the one that it is asked for."""
    has_labels = any(column.labels for column in relation.columns)
    return has_labels and any(each.start <= passage.start < each.end for each in page.records)


def _distinct(relation: Relation, mentions: Iterable[Mention | None]) -> Iterator[Mention]:
    """The most confident mention of each fact."""
    best: dict[tuple[object, ...], Mention] = {}
    for mention in sorted(filter(None, mentions), key=lambda each: -each.confidence):
        if not _names_one_twice(relation, mention.values):
            best.setdefault(_identity(relation, mention.values), mention)
    return iter(best.values())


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
    """Makes the mentions of one page. What they share is worked out when first needed."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._prose = prose_of(page)
        self.references = References(self._prose, page.subject)

    def from_prose(
        self, relation: Relation, passage: Passage, finding: Finding, is_alone: bool
    ) -> Mention | None:
        """The only fact of a sentence may take that sentence's year for its own."""
        naming = self._followed(passage, finding.follows) if finding.follows else passage
        spans = self.references.resolved(relation, naming, finding.spans)
        if not spans:
            return None
        context, published = context_at(self._page, passage.start), self._page.published
        values = typed_values(relation, spans, passage.sentence, published, context)
        if not values:
            return None
        mention = self._mention(relation, passage, finding, values)
        if finding.present is not None:
            own_year = mention.held_on if is_alone and mention.held_on != published else None
            past = None if _is_over(relation, values) else own_year or _year_told(context)
            day = published if finding.present else past
            mention = _dated(relation, mention, spans, day)
        if finding.follows:
            gap = " " if finding.follows == passage.before else " … "
            quote = finding.follows + gap + passage.sentence
            return replace(mention, quote=quote, sentence=passage.sentence)
        return mention

    def from_record(self, relation: Relation, record: Record, finding: Finding) -> Mention | None:
        passage = Passage("", "", self._page.text[record.start : record.end], record.start)
        day = date.fromisoformat(record.held_on) if record.held_on else self._page.published
        values = typed_values(relation, finding.spans, "", day)
        if not values:
            return None
        mention = replace(self._mention(relation, passage, finding, values), stated=True)
        return _dated(relation, mention, finding.spans, None if record.past else day)

    def _followed(self, passage: Passage, sentence: str) -> Passage:
        start = max(0, self._page.text.rfind(sentence, 0, passage.start))
        return Passage(passage.title, "", sentence, start)

    def _mention(
        self, relation: Relation, passage: Passage, finding: Finding, values: Mapping[str, Value]
    ) -> Mention:
        page, end = self._page, passage.start + len(passage.sentence)
        held_on = next((values[c.name] for c in relation.columns if c.as_of), page.published)
        names = {key.name: str(values[key.name]) for key in relation.keys}
        topical = [names.pop(name) for name in relation.about]
        return Mention(
            relation=relation.name,
            values=values,
            confidence=finding.confidence,
            quote=passage.sentence,
            url=page.address(passage.start),
            page_url=page.url,
            published=page.published,
            context=self._opening_stems.union(stems(paragraph_at(page.text, passage.start, end))),
            story=self._story,
            corpus=page.corpus,
            patterns=finding.patterns,
            held_on=held_on if isinstance(held_on, date) else None,
            # Where the extractor does not say, a statement with no date of its own is present.
            present=held_on == page.published if finding.present is None else finding.present,
            key_context=stems_about(page, passage, topical, [*names.values()]) if topical else None,
        )

    @cached_property
    def _story(self) -> int:
        return story_of(self._page, self._prose.opening)

    @cached_property
    def _opening_stems(self) -> frozenset[str]:
        first = (self._prose.opening or [paragraph_at(self._page.text, 0, 0)])[0]
        return frozenset(stems(f"{self._page.title}\n{first[:REACH]}"))


def _is_over(relation: Relation, values: Mapping[str, Value]) -> bool:
    """Such a statement holds from its end, which only its own clause can date."""
    return any(c.present and values[c.name] not in (c.present, None) for c in relation.columns)


def _year_told(context: TextContext) -> date | None:
    told = context.told
    return date(told.year, 1, 1) if told and told.weight >= Weight.SCENE else None


def _dated(
    relation: Relation, mention: Mention, spans: Mapping[str, str], default: date | None
) -> Mention:
    """With the date that its own clause gives for the AS OF column, or else the default."""
    name = next((column.name for column in relation.columns if column.as_of), None)
    if name is None or name in spans:
        return mention
    return replace(mention, values={**mention.values, name: default}, held_on=default)


_source_of = lru_cache(maxsize=32)(_Source)  # a page's passages come a few at a time
