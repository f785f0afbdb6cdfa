"""The one writer of a scan. It stores a shard's progress only after what was found in it."""

import asyncio
import time
from collections import defaultdict
from dataclasses import astuple
from typing import Any

from adhoc.engine.report import Tally
from adhoc.engine.scan.shards import Shard
from adhoc.engine.scan.work import Read
from adhoc.engine.writer import Findings
from adhoc.model.mention import Mention
from adhoc.model.page import Skipped
from adhoc.model.relation import Relation
from adhoc.store.readings import Reading
from adhoc.store.store import Store

COMMIT_SECONDS = 1.0


class Journal:
    def __init__(self, store: Store, corpus: str, run_id: int, started: float) -> None:
        self._store, self._corpus, self._run_id, self._started = store, corpus, run_id, started
        self.tally = Tally()
        self._readings: list[Reading] = []
        self._mentions: list[Mention] = []
        self._states: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self._unreadable: dict[int, list[Skipped]] = {}
        self._questions: dict[Relation, tuple[list[int], asyncio.Future[Findings]]] = {}
        self._committed = started

    def note_shard(self, shard: Shard, skipped: list[Skipped] | None = None) -> None:
        self._states[""][shard.key] = shard.state()
        if skipped is not None:
            self._unreadable[shard.key] = skipped

    def note_standing(self, shard: Shard, relation: str) -> None:
        self._states[relation][shard.key] = astuple(shard.standings[relation])

    def note_read(self, relation: Relation, version: str, read: Read) -> None:
        self._readings += (
            Reading(digest, relation.fingerprint, version, found)
            for digest, found in read.findings.items()
        )
        self._mentions += read.mentions
        self.tally.passages_read += len(read.findings)
        self.tally.passages_failed += read.failed
        self.tally.answers_dropped += read.dropped
        self.tally.extractor_seconds += read.seconds

    async def known(self, relation: Relation, version: str, digests: list[int]) -> Findings:
        """What any run has read of these. A look-up scans a table, so jobs that meet share one."""
        if relation in self._questions:
            asked, answer = self._questions[relation]
            asked += digests
            found = await asyncio.shield(answer)
        else:
            asked, answer = [*digests], asyncio.get_running_loop().create_future()
            self._questions[relation] = asked, answer
            await asyncio.sleep(0)
            del self._questions[relation]
            found = self._store.readings.lookup(relation.fingerprint, version, asked)
            answer.set_result(found)
        return {digest: found[digest] for digest in digests if digest in found}

    def commit_if_due(self) -> None:
        if time.monotonic() >= self._committed + COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        if self._readings or self._mentions:
            seconds = time.monotonic() - self._started
            new = self._store.commit(self._run_id, seconds, self._readings, self._mentions)
            self.tally.new_facts += len(new)
            self._readings, self._mentions = [], []
        if self._states:
            self._store.scans.save(self._corpus, self._states, self._unreadable)
            self._states, self._unreadable = defaultdict(dict), {}
        self._committed = time.monotonic()
