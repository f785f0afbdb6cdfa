"""What pages give to the store. A query, a scan and `adhoc extract` all get it from here.

Every worker imports this module, so the slow imports wait until a method needs them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from adhoc.engine import tasks
from adhoc.extract.patterns.extractor import require_patterns, version_with
from adhoc.extract.registry import PATTERNS, extractor_for
from adhoc.model.mention import Finding, Mention, PageRead
from adhoc.model.name_link import NameLink
from adhoc.model.page import Page
from adhoc.model.relation import Relation

if TYPE_CHECKING:
    from adhoc.store.readings import Reading

Findings = Mapping[str, Mapping[int, Sequence[Finding]]]
"""By the relation's name, and then by the passage's digest."""


@dataclass(slots=True)
class NewEvidence:
    """Things to be committed together."""

    readings: list["Reading"] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    links: list[NameLink] = field(default_factory=list)
    reads: list[PageRead] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.readings or self.mentions or self.links or self.reads)

    def add(self, other: "NewEvidence") -> None:
        self.readings += other.readings
        self.mentions += other.mentions
        self.links += other.links
        self.reads += other.reads


@dataclass(frozen=True, slots=True)
class Extraction:
    """The relations that a run reads, and the extractor that it reads them with."""

    extractor: str
    relations: Mapping[str, Relation]
    versions: Mapping[str, str] = field(default_factory=dict)
    """By relation, the version that its readings are cached by. Empty until it is `loaded`."""

    def loaded(self) -> "Extraction":
        """Loads the extractor, so it is for a worker to call."""
        versions = {}
        for name, relation in self.relations.items():
            if extractor_for(relation, self.extractor) == PATTERNS:
                require_patterns(relation)
                versions[name] = version_with(relation)
            else:
                versions[name] = tasks.extractor_version(self.extractor)
        return replace(self, versions=versions)

    def cache_key(self, relation: str) -> tuple[str, str]:
        """What the store keeps a relation's readings under."""
        return self.relations[relation].fingerprint, self.versions[relation]

    def stated_on(self, page: Page) -> NewEvidence:
        """What a clean page gives with no extractor: its labelled fields and its name links."""
        from adhoc.extract.mentions import stated_mentions
        from adhoc.extract.name_links import links_on

        relations = self.relations.values() if page.records else ()
        mentions = [mention for each in relations for mention in stated_mentions(page, each)]
        return NewEvidence(mentions=mentions, links=links_on(page))

    def seen(self, split: tasks.SplitPage) -> NewEvidence:
        """The record of a page's version, which supersedes the mentions of its other versions."""
        return NewEvidence(reads=[self._read(split, name, ()) for name in self.relations])

    def _read(self, split: tasks.SplitPage, relation: str, sentences: Sequence[str]) -> PageRead:
        page, version = split.page, self.versions[relation]
        return PageRead(page.url, split.version, relation, version, sentences, page.text)

    def found_on(
        self, split: tasks.SplitPage, rows: Iterable[int], findings: Findings
    ) -> NewEvidence:
        """What those of a page's passages give that have findings."""
        from adhoc.extract.mentions import mentions_on

        evidence = NewEvidence()
        passages = [(row, int(split.digests[row]), split.sentence(row)) for row in rows]
        for name, known in findings.items():
            answered = [each for each in passages if each[1] in known]
            if found := [(split.passage(row), known[d]) for row, d, _ in answered if known[d]]:
                evidence.mentions += mentions_on(split.page, self.relations[name], found)
            if sentences := [sentence for _, _, sentence in answered]:
                evidence.reads.append(self._read(split, name, sentences))
        return evidence

    def readings(self, findings: Findings) -> NewEvidence:
        """The extractor's raw answers, to be cached."""
        from adhoc.store.readings import Reading

        return NewEvidence(
            readings=[
                Reading(digest, *self.cache_key(name), found)
                for name, own in findings.items()
                for digest, found in own.items()
            ]
        )
