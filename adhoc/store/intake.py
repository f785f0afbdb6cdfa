"""Stores arriving mentions, and supersedes those that a new reading of their page replaces."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from adhoc.model.columns import own_columns
from adhoc.model.errors import AdhocError
from adhoc.model.mention import Mention, PageRead
from adhoc.model.name_link import NameLink
from adhoc.names.titles import posts, split_posts
from adhoc.store.database import digest, storable, to_json
from adhoc.store.evidence import Evidence
from adhoc.store.facts import Facts, NewFact
from adhoc.store.mentions import Provenance, StoredMention
from adhoc.store.readings import reader_of


class Intake:
    """One batch, inside the caller's transaction. Without a run, it is the user's additions."""

    def __init__(
        self, facts: Facts, run_id: int | None = None, seconds: float | None = None
    ) -> None:
        self._facts, self._mentions = facts, facts.mentions
        self._run_id, self._seconds = run_id, seconds
        self._fresh_ids: list[int] = []

    def add(
        self,
        mentions: Iterable[Mention],
        links: Iterable[NameLink] = (),
        reads: Sequence[PageRead] = (),
        current: Collection[tuple[str, int]] = (),
    ) -> list[NewFact]:
        """`current` has the addresses and versions that this run has seen, which are not old."""
        facts = self._facts
        arrivals = list(self._one_for_each_post(mentions))
        renamed = facts.entities.add(facts.relations, arrivals, links)
        touched = {m.evidence.id: m for m in facts.reindex(facts.naming(renamed))}
        outdated = list(self._outdated(reads, current))
        self._mentions.supersede(outdated)
        written = self._store(arrivals, reads)
        touched |= {m.evidence.id: m for m in self._mentions.load(outdated)}
        touched |= {stored.evidence.id: stored for stored, _ in written}
        new = facts.derive(touched.values(), self._fresh_ids)
        found: dict[int, NewFact] = {}
        for stored, mention in written:
            if (fact_id := new.get(stored.evidence.id)) is not None:
                found.setdefault(fact_id, NewFact(mention.relation, fact_id, mention.values))
        return list(found.values())

    def replace_additions(self, mentions: Iterable[Mention]) -> None:
        """One that is withdrawn is superseded, so that it has its id again if it comes back."""
        earlier = self._mentions.ids_added()
        self._mentions.supersede(earlier)
        self.add(mentions)
        self._facts.derive(self._mentions.load(earlier))

    def _one_for_each_post(self, mentions: Iterable[Mention]) -> Iterator[Mention]:
        """A "chairman and CEO" holds two posts, and can leave one and keep the other."""
        for mention in mentions:
            if (relation := self._facts.relations.get(mention.relation)) is None:
                raise AdhocError(f"There is no relation {mention.relation} to store a fact in.")
            name = next((column.name for column in relation.columns if column.sole), "")
            title = mention.values.get(name)
            held = split_posts(str(title)) if title else ()
            if len(held) < 2 or self._is_edited_whole(mention, name):
                yield mention
            else:
                yield from (replace(mention, values={**mention.values, name: p}) for p in held)

    def _is_edited_whole(self, mention: Mention, column: str) -> bool:
        """An edit of a fact that has the compound title, as older files do, must go on applying."""
        if not self._edited:
            return False
        keys, held = self._indexed(mention).digests.own_keys, posts(str(mention.values[column]))
        return any(
            each.digests.own_keys == keys and posts(str(each.evidence.values.get(column))) == held
            for each in self._edited
        )

    @cached_property
    def _edited(self) -> list[StoredMention]:
        return self._mentions.load(self._facts.edits.pins.keys())

    def _is_learned(self, relation: str) -> bool:
        """Its mentions stand or fall with their patterns, and no pattern need find a seed."""
        return self._facts.relations[relation].learned

    def _reader(self, read: PageRead) -> int:
        return reader_of(self._facts.relations[read.relation].fingerprint, read.extractor)

    def _outdated(
        self, reads: Sequence[PageRead], current: Collection[tuple[str, int]]
    ) -> Iterator[int]:
        by_page: dict[int, list[PageRead]] = defaultdict(list)
        for read in reads:
            by_page[digest(read.page_url)].append(read)
        columns = "mention_id, page, relation, version, reader, coalesce(sentence, quote)"
        rows = self._mentions.select(f"{columns}, superseded OR added", "page", by_page)
        for mention_id, page, relation, version, reader, sentence, is_exempt in rows:
            for read in () if is_exempt else by_page[page]:
                is_old = (read.page_url, version) not in current and version != read.version
                is_reread = read.relation == relation and sentence in read.sentences
                is_reread = is_reread and not self._is_learned(relation)
                is_replaced = is_reread and (is_old or reader != self._reader(read))
                if is_replaced or (is_old and _is_gone(sentence, version, read)):
                    yield mention_id
                    break

    def _indexed(self, mention: Mention) -> StoredMention:
        names = own_columns(self._facts.relations[mention.relation])
        given = {name: value for name in names if (value := mention.values.get(name)) is not None}
        quote, url, page_url = map(storable, (mention.quote, mention.url, mention.page_url))
        evidence = Evidence(
            0, json.loads(to_json(given)), float(mention.confidence), quote, url, page_url,
            mention.published, digest(str(mention.story)), self._facts.now, tuple(mention.patterns),
            mention.held_on, mention.present, mention.stated, added=self._run_id is None,
        )  # fmt: skip
        return self._facts.indexed(mention.relation, evidence)

    def _store(
        self, mentions: list[Mention], reads: Sequence[PageRead]
    ) -> list[tuple[StoredMention, Mention]]:
        """Writes those that are new, or that replace an earlier reading of the same statement."""
        arrivals: dict[int, tuple[StoredMention, Mention]] = {}
        for mention in mentions:
            stored = self._indexed(mention)
            other = arrivals.get(stored.digests.content)
            if other is None or other[1].confidence < mention.confidence:
                arrivals[stored.digests.content] = stored, mention
        marks = {(r.page_url, r.relation): (r.version, self._reader(r)) for r in reads}
        columns = "content, mention_id, run_id, found_after, version, reader"
        known = {row[0]: row[1:] for row in self._mentions.select(columns, "content", arrivals)}
        earlier = {
            m.evidence.id: m for m in self._mentions.load([row[0] for row in known.values()])
        }
        self._fresh_ids = self._facts.db.next_ids("adhoc_mention_ids", len(arrivals) - len(known))
        ids = iter(self._fresh_ids)
        rows, written = [], []
        for content, (stored, mention) in arrivals.items():
            mark = marks.get((mention.page_url, mention.relation))
            run_id, seconds = self._run_id, self._seconds
            if content in known:
                mention_id, run_id, seconds, *old_mark = known[content]
                old = earlier[mention_id]
                is_reread = mark is not None and list(mark) != old_mark
                if (not is_reread or self._is_learned(old.relation)) and self._stands(old, mention):
                    continue
                stored.evidence = replace(stored.evidence, id=mention_id, seen=old.evidence.seen)
                stored.placement = old.placement
            else:
                stored.evidence = replace(stored.evidence, id=next(ids))
                stored.placement = stored.placement._replace(fact_id=stored.evidence.id)
            stems = mention.context if mention.key_context is None else mention.key_context
            sentence = mention.sentence if mention.sentence not in ("", mention.quote) else None
            found = (sorted(stems), mention.corpus, run_id, seconds, sentence)
            rows.append((stored, Provenance(*found, *(mark or (None, None)))))
            written.append((stored, mention))
        self._mentions.delete(earlier.keys() & {stored.evidence.id for stored, _ in rows})
        self._mentions.insert(rows)
        return written

    def _stands(self, old: StoredMention, mention: Mention) -> bool:
        said = old.evidence
        is_counted = not said.superseded and self._facts.edits.upholds(old.relation, said)
        return is_counted and said.confidence >= mention.confidence


def _is_gone(sentence: str, version: int | None, read: PageRead) -> bool:
    """Without the text, any change counts, unless the mention's version is not known."""
    if not read.text:
        return version is not None
    return sentence not in read.text and _squeezed(sentence) not in _squeezed(read.text)


@lru_cache(maxsize=4)
def _squeezed(text: str) -> str:
    return "".join(text.split())
