"""A first guess at a predictor, from a relation's keywords, questions and column types."""

import re

import numpy as np

from adhoc.model.relation import ColumnType, Relation
from relpredict.features import (
    CAPITALS,
    CONTEXT,
    LENGTH,
    LEVELS,
    NUMBERS,
    WIDTH,
    Featurizer,
    level_of,
    stem_columns,
    tag_pair_column,
    trait_column,
)
from relpredict.model import LinearModel
from relpredict.tags import CLOSED_WORDS, Tag

# All in log odds.
BIAS = -5.5
KEYWORD = 3.0
KEYWORD_WORD = 1.0
QUESTION_WORD = 0.5
CONTEXT_KEYWORD = 0.3
KEY_MISSING = -1.5
DETAIL_PRESENT = 0.3
FRAGMENT = -1.0

_NUMERIC = (ColumnType.INTEGER, ColumnType.YEAR, ColumnType.DATE, ColumnType.MONEY)
_ASKING = "when where how why is are was were be been do does did has have had named stated only"
_IGNORED = {*CLOSED_WORDS, *_ASKING.split(), *ColumnType}


def cold_model(relation: Relation, thesis: bool) -> LinearModel:
    weights = np.zeros(WIDTH, np.float32)
    if thesis:
        weights[[tag_pair_column(tag, Tag.KEYWORD) for tag in Tag]] = KEYWORD
        return LinearModel(Featurizer("bigrams", relation.keywords), weights, BIAS)
    asked = [relation.name, *(f"{c.name} {c.question}" for c in relation.columns)]
    weights[stem_columns(_content_words(" ".join(asked)))] = QUESTION_WORD
    weights[stem_columns(_content_words(" ".join(relation.keywords)))] = KEYWORD_WORD
    for keyword in (False, True):
        for trait, values in _trait_weights(relation, keyword).items():
            first = trait_column(trait, 0, keyword)
            weights[first : first + len(values)] = values
    return LinearModel(Featurizer("words", relation.keywords), weights, BIAS)


def _content_words(text: str) -> str:
    return " ".join(w for w in re.findall(r"[^\W_]+", text.lower()) if w not in _IGNORED)


def _trait_weights(relation: Relation, keyword: bool) -> dict[int, list[float]]:
    """A fact needs a capital for each name among its keys, and a digit for a number."""
    names = sum(column.type.is_entity for column in relation.keys)
    needs_number = any(column.type in _NUMERIC for column in relation.keys)
    has_number = any(column.type in _NUMERIC for column in relation.details)
    # One capital opens the sentence, and may or may not be a name.
    enough = int(level_of(names + 1))
    return {
        LENGTH: [FRAGMENT] * int(level_of(6)),
        CAPITALS: [KEY_MISSING * (enough - level) / enough for level in range(enough)],
        NUMBERS: [KEY_MISSING * needs_number] + [DETAIL_PRESENT * has_number] * (LEVELS - 1),
        CONTEXT: [KEYWORD * keyword + CONTEXT_KEYWORD * found for found in (0, 1, 1, 2)],
    }
