"""A scan's progress in the store. A shard's is saved only after what was found in it."""

import asyncio
from collections import defaultdict
from dataclasses import astuple
from typing import Any

from adhoc.engine.evidence import Extraction, Findings
from adhoc.engine.scan.shards import Shard
from adhoc.engine.writer import Writer
from adhoc.model.mention import Finding
from adhoc.model.page import Skipped

COMMIT_SECONDS = 1.0


class SavedProgress:
    def __init__(self, writer: Writer, corpus: str) -> None:
        self.writer, self._corpus = writer, corpus
        self._states: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self._unreadable: dict[int, list[Skipped]] = {}
        self._look_ups: dict[str, tuple[list[int], asyncio.Task[dict[int, list[Finding]]]]] = {}

    def note_shard(self, shard: Shard, skipped: list[Skipped] | None = None) -> None:
        self._states[""][shard.key] = shard.state()
        if skipped is not None:
            self._unreadable[shard.key] = skipped

    def note_depth(self, shard: Shard, relation: str) -> None:
        self._states[relation][shard.key] = astuple(shard.depths[relation])

    async def known(self, extraction: Extraction, digests: dict[str, list[int]]) -> Findings:
        """What any run has read of these. A look-up scans a table, so jobs that meet share one."""
        answers = {}
        for name, own in digests.items():
            if name not in self._look_ups:
                self._look_ups[name] = [], asyncio.create_task(self._look_up(extraction, name))
            asked, answers[name] = self._look_ups[name]
            asked += own
        found = {name: await asyncio.shield(answer) for name, answer in answers.items()}
        return {
            name: {digest: found[name][digest] for digest in own if digest in found[name]}
            for name, own in digests.items()
        }

    async def _look_up(self, extraction: Extraction, name: str) -> dict[int, list[Finding]]:
        await self.writer.catch_up()  # more jobs can join while the store is busy
        digests, _ = self._look_ups.pop(name)
        lookup = self.writer.store.readings.lookup
        return await self.writer.ask(lookup, *extraction.cache_key(name), digests)

    def commit_if_due(self) -> None:
        if self.writer.error:
            raise self.writer.error
        if self.writer.is_due(COMMIT_SECONDS):
            self.commit()

    def commit(self) -> None:
        writer = self.writer
        writer.commit()
        if self._states:
            writer.write(writer.store.scans.save, self._corpus, self._states, self._unreadable)
            self._states, self._unreadable = defaultdict(dict), {}

    async def flush(self) -> None:
        self.commit()
        await self.writer.catch_up()
        if self.writer.error:
            raise self.writer.error
