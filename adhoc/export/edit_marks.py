"""What the user has corrected or added, for marking it in what they hand over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from adhoc.model.columns import column_group
from adhoc.model.relation import Relation
from adhoc.session.evidence import Quote, quotes_of
from adhoc.store.database import HOME
from adhoc.store.store import Store


@dataclass(frozen=True)
class EditMarks:
    """The edits to the facts behind one row."""

    corrected: tuple[str, ...] = ()
    """Declared columns."""
    added: bool = False

    @classmethod
    def of(cls, quotes: Sequence[Quote]) -> "EditMarks":
        corrected = dict.fromkeys(column for quote in quotes for column in quote.corrected)
        return cls(tuple(corrected), any(quote.added for quote in quotes))

    @property
    def labels(self) -> list[str]:
        corrected = [f"{', '.join(self.corrected)} corrected"] if self.corrected else []
        return ["added"] * self.added + corrected

    def places(self, columns: Sequence[str], relations: Iterable[Relation]) -> list[int]:
        """Which of an answer's columns show a corrected value, as far as their names tell."""
        if not self.corrected:
            return []
        names = set(self.corrected)
        for relation in relations:
            corrected = (column for column in relation.columns if column.name in self.corrected)
            own = {name for column in corrected for name in column_group(relation, column)}
            summary = relation.summary.columns if relation.summary else ()
            names |= own | {name for name, source in summary if source in own}
        return [place for place, name in enumerate(columns) if name.lower() in names]


def edited_rows(rows: Sequence[Sequence[int]], store: Store) -> dict[int, EditMarks]:
    """By place, the marks of the rows of fact ids that have any. The store must be attached."""
    found = store.connection.execute(
        f"""SELECT fact_id FROM {HOME}.adhoc_mentions
            WHERE added OR mention_id IN (SELECT fact_id FROM {HOME}.corrections)"""
    ).fetchall()
    edited = {fact_id for (fact_id,) in found}
    own = {place: ids for place, row in enumerate(rows) if (ids := [f for f in row if f in edited])}
    marks = map(EditMarks.of, quotes_of(list(own.values()), store))
    return {place: each for place, each in zip(own, marks, strict=True) if each.labels}
