"""Turns a question and a passage into the encoder's input. Training uses the same code."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from adhoc.extract.neural.layout import DETAIL_HEADS
from adhoc.extract.neural.tokens import (
    BEFORE,
    SECTIONS,
    SENTENCE,
    TITLE,
    PassageTokens,
    Span,
    Splitter,
    TextPart,
)
from adhoc.extract.neural.views import heading_if_item
from adhoc.model.page import Passage
from adhoc.model.relation import Column, ColumnType, Relation

QUESTION = 0
MARKS = 3  # unmarked, the first key, a later key
MAX_TOKENS = {QUESTION: 150, TITLE: 28, BEFORE: 52, SENTENCE: 276}
MAX_INPUT = 512
HEADING, EARLY = 40, 60  # characters
_OPENING = re.compile(r"(?:\s*\S+){1,9}(?:\s+(?:of )?[A-Z&]\S*){0,6}")  # never ends within a name
_REFERENCE = re.compile(
    r"^(?:The [a-z]|Its?\b|This\b)|\b(?i:s?he|his|her|they|their|the (?:company|firm|group))\b"
)


@dataclass(frozen=True, slots=True)
class Prompt:
    ids: list[int]
    types: list[int]
    tokens: PassageTokens
    choices: Mapping[str, list[int]] = field(default_factory=dict)
    """For each ENUM column asked, where its values stand in `ids`."""

    @property
    def shift(self) -> int:
        """Where the passage starts in `ids`."""
        return len(self.ids) - len(self.tokens.ids)


def detail_passes(relation: Relation) -> list[list[Column]]:
    """The details, in as few groups as give each column a head of its own."""
    passes: list[list[Column]] = [[]]
    for column in relation.details:
        head = DETAIL_HEADS.get(column.type)
        for group in passes:
            if head is None or all(DETAIL_HEADS.get(other.type) != head for other in group):
                group.append(column)
                break
        else:
            passes.append([column])
    return passes


def text_apart(relation: Relation) -> list[list[Column]]:
    """With a pass for each text detail, whose head cannot tell which new question is its own."""
    texts = [column for column in relation.details if column.type is ColumnType.TEXT]
    others = ([column for column in own if column not in texts] for own in detail_passes(relation))
    return [*filter(None, others), *([column] for column in texts)] or [[]]


class Prompter:
    def __init__(self, tokenizer_file: Path) -> None:
        self._splitter = Splitter(tokenizer_file)

    def tokens(self, passage: Passage) -> PassageTokens:
        """The sentence, with only as much context as shows that it is about someone."""
        before = _opening(passage.before) if _looks_back(passage) else ""
        texts = {
            TITLE: _opening(passage.title),
            BEFORE: heading_if_item(passage) or before,
            SENTENCE: passage.sentence,
        }
        return self._splitter.joined(
            [TextPart(n, text, MAX_TOKENS[n]) for n, text in texts.items()]
        )

    def ask_key(self, relation: Relation, tokens: PassageTokens, keys: Sequence[Span]) -> Prompt:
        """Asks for the key after those already found."""
        question = _worded(relation.keys[len(keys)], relation, [*map(tokens.spelling, keys)])
        return self._prompt(self._ids(question), tokens, keys, {})

    def ask_details(
        self,
        relation: Relation,
        tokens: PassageTokens,
        keys: Sequence[Span],
        columns: Sequence[Column],
    ) -> Prompt:
        """Repeats the last question with its answer, for checking, then asks for the details."""
        names = [*map(tokens.spelling, keys)]
        ids = self._ids(f"{_worded(relation.keys[-1], relation, names)} {names[-1]}.")
        choices: dict[str, list[int]] = {}
        for column in columns:
            ids += self._ids(_worded(column, relation, names))
            for choice in column.choices:
                if len(ids) < MAX_TOKENS[QUESTION]:
                    choices.setdefault(column.name, []).append(1 + len(ids))
                ids += self._ids(choice.replace("_", " "))
        return self._prompt(ids, tokens, keys, choices)

    def _ids(self, text: str) -> list[int]:
        return list(self._splitter.split(text)[0])

    def _prompt(
        self,
        question: list[int],
        tokens: PassageTokens,
        keys: Sequence[Span],
        choices: dict[str, list[int]],
    ) -> Prompt:
        most = min(MAX_TOKENS[QUESTION], MAX_INPUT - 1 - len(tokens.ids))
        opening, types = [self._splitter.opening, *question[:most]], list(tokens.sections)
        for turn, (first, last) in enumerate(keys):
            for position in range(first, last + 1):
                types[position] = tokens.sections[position] + SECTIONS * min(turn + 1, MARKS - 1)
        return Prompt(opening + tokens.ids, [QUESTION] * len(opening) + types, tokens, choices)


def _opening(text: str) -> str:
    """Where a text names its subject. The rest costs more than it tells."""
    return match[0] if (match := _OPENING.match(text)) else ""


def _looks_back(passage: Passage) -> bool:
    """Whether the sentence refers to something before it, or comes under a heading."""
    return len(passage.before) < HEADING or bool(_REFERENCE.search(passage.sentence, 0, EARLY))


def _worded(column: Column, relation: Relation, names: Sequence[str]) -> str:
    question = column.question
    for key, name in zip(relation.keys, names, strict=False):
        question = question.replace(f"{{{key.name}}}", name)
    return question
