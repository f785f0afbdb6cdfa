"""Commits readings and mentions in groups, and only then tells of the new facts."""

from collections.abc import Iterable, Mapping, Sequence

from adhoc.engine.query.context import Context
from adhoc.engine.report import FactFound
from adhoc.model.mention import Finding, Mention
from adhoc.model.relation import Relation
from adhoc.store.facts import NewFact
from adhoc.store.readings import Reading

# A commit with mentions costs as much as reading a passage or two, however many it holds.
MENTIONS_EVERY, READINGS_EVERY = 0.4, 1.0

Findings = Mapping[int, Sequence[Finding]]
"""By the passage's digest."""


def announce(context: Context, facts: Iterable[NewFact]) -> None:
    for fact in facts:
        context.tally.new_facts += 1
        context.emit(FactFound(fact.relation, fact.fact_id, fact.values))


class Ledger:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._readings: dict[tuple[str, int], Reading] = {}
        self._mentions: list[tuple[Relation, Mention]] = []
        self._committed = -MENTIONS_EVERY

    def __bool__(self) -> bool:
        """Whether anything waits to be committed."""
        return bool(self._readings or self._mentions)

    def add(
        self, relation: Relation, readings: Iterable[Reading], mentions: Iterable[Mention]
    ) -> None:
        self._readings.update(((each.fingerprint, each.digest), each) for each in readings)
        self._mentions += ((relation, mention) for mention in mentions)

    async def known(self, relation: Relation, version: str, digests: Sequence[int]) -> Findings:
        """The findings of those passages that were read before, in this run or another."""
        context, fingerprint = self._context, relation.fingerprint
        waiting = {
            digest: reading.findings
            for digest in digests
            if (reading := self._readings.get((fingerprint, digest)))
        }
        lookup = context.store.readings.lookup
        return waiting | await context.in_store(lookup, fingerprint, version, digests)

    def commit_if_due(self, idle: bool) -> None:
        pause = MENTIONS_EVERY if self._mentions else READINGS_EVERY
        if idle or self._context.seconds >= self._committed + pause:
            self.commit()

    def commit(self) -> None:
        if self:
            self._committed = self._context.seconds
            self._context.write(self._store, [*self._readings.values()], self._mentions)
            self._readings, self._mentions = {}, []

    def _store(self, readings: list[Reading], mentions: list[tuple[Relation, Mention]]) -> None:
        context = self._context
        own = [mention for _, mention in mentions]
        announce(context, context.store.commit(context.run_id, context.seconds, readings, own))
        for relation, mention in mentions:
            context.goals.note(relation, mention)
        context.mentions += len(mentions)
