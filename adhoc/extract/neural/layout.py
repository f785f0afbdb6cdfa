"""Where each answer stands among the outputs of the reader's encoder and decoder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from adhoc.model.relation import Column, ColumnType, Relation

# The encoder gives each token two vectors whose product says that a start and an end belong
# together, a start and an end score for each relation's last key, and the decoder's input.
PAIR_SIZE = 24
RELATIONS = 24  # the most that there is room for
LAST_KEYS = 2 * PAIR_SIZE
STATES = LAST_KEYS + 2 * RELATIONS

# The decoder gives each token a start and an end score for each head, then the scores of choices.
KEY_HEAD = 0
DETAIL_HEADS = {
    ColumnType.TEXT: 1,
    ColumnType.COMPANY: 2,
    ColumnType.PERSON: 2,
    ColumnType.PLACE: 3,
    ColumnType.INTEGER: 4,
    ColumnType.YEAR: 5,
    ColumnType.DATE: 5,
    ColumnType.MONEY: 6,
}
SPAN_HEADS = 1 + max(DETAIL_HEADS.values())
VERDICT = 2 * SPAN_HEADS
OWN_CHOICES = 8
ANSWERS = VERDICT + 5 + OWN_CHOICES
QUESTIONS = 2 * RELATIONS

TENSE = Column("tense", ColumnType.ENUM, question="Holds?", choices=("now", "then"))
SCOPE = Column("scope", ColumnType.ENUM, question="Of?", choices=("whole", "part"))


def question_of(number: int, is_last: bool) -> int:
    """A relation has a question for its first key, and a last one for the verdict and details."""
    return 2 * number + is_last


@lru_cache(maxsize=64)
def with_time_and_scope(relation: Relation) -> Relation:
    """With the details that AS OF and SCOPE columns bring."""
    columns = [replace(c, question="As of when?") if c.as_of else c for c in relation.columns]
    more = [TENSE] * any(c.as_of for c in columns) + [SCOPE] * any(c.scope for c in columns)
    return replace(relation, columns=(*columns, *more))


def choice_outputs(details: Sequence[Column]) -> dict[str, range]:
    """For each ENUM column, the outputs that score its values."""
    shared, free = {TENSE: VERDICT + 1, SCOPE: VERDICT + 3}, VERDICT + 5
    outputs = {}
    for column in details:
        if column.choices:
            first = shared.get(column, free)
            outputs[column.name] = range(first, first + len(column.choices))
            free += len(column.choices) * (column not in shared)
    return outputs
