"""Turns a question and a passage into the encoder's input. Training uses the same code."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, pre_tokenizers

from adhoc.model.page import Passage
from adhoc.model.relation import Column, ColumnType, Relation

OPEN, SEPARATOR = 0, 2  # RoBERTa's <s> and </s>
QUESTION, TITLE, BEFORE, SENTENCE = range(4)
SECTIONS = 4
MARKS = 3  # unmarked, the first key, a later key
MAX_TOKENS = {QUESTION: 150, TITLE: 28, BEFORE: 52, SENTENCE: 276}  # 512 with the separators
HEADING, EARLY = 40, 60  # characters
_OPENING = re.compile(r"(?:\s*\S+){1,9}(?:\s+(?:of )?[A-Z&]\S*){0,6}")  # never ends within a name
_REFERENCE = re.compile(
    r"^(?:The [a-z]|Its?\b|This\b)|\b(?i:s?he|his|her|they|their|the (?:company|firm|group))\b"
)

Span = tuple[int, int]
"""The first and last token of an answer, counted from the start of the passage."""

# Details of different heads are answered in one pass.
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


@dataclass(frozen=True, slots=True)
class Tokens:
    """A passage's tokens, with their places in `text`."""

    text: str
    ids: list[int]
    sections: list[int]
    offsets: list[tuple[int, int]]

    def spelling(self, span: Span) -> str:
        return self.text[self.offsets[span[0]][0] : self.offsets[span[1]][1]]

    def edges(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which tokens can start and end an answer: none that would cut a word."""
        padded = f"{self.text}\n"  # so that index -1 and the last end are blank
        starts = [a < b and padded[a] != " " and not _in_word(padded, a) for a, b in self.offsets]
        ends = [a < b and padded[b - 1] != " " and not _in_word(padded, b) for a, b in self.offsets]
        return np.array(starts), np.array(ends)


def _in_word(text: str, position: int) -> bool:
    return text[position - 1].isalnum() and text[position].isalnum()


@dataclass(frozen=True, slots=True)
class Prompt:
    ids: list[int]
    types: list[int]
    tokens: Tokens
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
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a page's "</s>" stays text
        # The model's tokens run marks together, as in "Inc.,", where a name ends between them.
        marks = pre_tokenizers.Split(Regex(r"(?<=[^\w\s])[,;:)\"”’']"), "merged_with_next")
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [marks, self._tokenizer.pre_tokenizer]
        )
        self._encode = lru_cache(maxsize=1024)(self._encode_afresh)

    def _encode_afresh(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        if not text:
            return [], []
        encoding = self._tokenizer.encode(f" {text}", add_special_tokens=False)
        return encoding.ids, [(max(a - 1, 0), b - 1) for a, b in encoding.offsets]

    def tokens(self, passage: Passage) -> Tokens:
        tokens = Tokens(passage.text, [], [], [])
        base = 0
        parts = (
            (TITLE, passage.title, _opening(passage.title)),
            (BEFORE, passage.before, _opening(passage.before) if _looks_back(passage) else ""),
            (SENTENCE, passage.sentence, passage.sentence),
        )
        for section, whole, shown in parts:
            ids, offsets = self._encode(shown)
            if kept := min(len(ids), MAX_TOKENS[section]):
                tokens.ids.extend([SEPARATOR, *ids[:kept]])
                tokens.sections.extend([section] * (kept + 1))
                tokens.offsets.extend([(0, 0), *((a + base, b + base) for a, b in offsets[:kept])])
            base += len(whole) + 1
        return tokens

    def ask_key(self, relation: Relation, tokens: Tokens, keys: Sequence[Span]) -> Prompt:
        """Asks for the key after those already found."""
        question = _worded(relation.keys[len(keys)], relation, tokens, keys)
        return _prompt(self._encode(question)[0], tokens, keys, {})

    def ask_details(
        self, relation: Relation, tokens: Tokens, keys: Sequence[Span], columns: Sequence[Column]
    ) -> Prompt:
        """Repeats the last question with its answer, for checking, then asks for the details."""
        claim = _worded(relation.keys[-1], relation, tokens, keys)
        ids = list(self._encode(f"{claim} {tokens.spelling(keys[-1])}.")[0])
        choices: dict[str, list[int]] = {}
        for column in columns:
            ids += self._encode(_worded(column, relation, tokens, keys))[0]
            for choice in column.choices:
                if len(ids) < MAX_TOKENS[QUESTION]:
                    choices.setdefault(column.name, []).append(1 + len(ids))
                ids += self._encode(choice.replace("_", " "))[0]
        return _prompt(ids, tokens, keys, choices)


def _opening(text: str) -> str:
    """Where a text names its subject. The rest costs more than it tells."""
    return match[0] if (match := _OPENING.match(text)) else ""


def _looks_back(passage: Passage) -> bool:
    """Whether the sentence refers to something before it, or comes under a heading."""
    return len(passage.before) < HEADING or bool(_REFERENCE.search(passage.sentence, 0, EARLY))


def _worded(column: Column, relation: Relation, tokens: Tokens, keys: Sequence[Span]) -> str:
    question = column.question
    for key, span in zip(relation.keys, keys, strict=False):
        question = question.replace(f"{{{key.name}}}", tokens.spelling(span))
    return question


def _prompt(
    question: list[int], tokens: Tokens, keys: Sequence[Span], choices: dict[str, list[int]]
) -> Prompt:
    opening = [OPEN, *question[: MAX_TOKENS[QUESTION]]]
    types = list(tokens.sections)
    for turn, (first, last) in enumerate(keys):
        for position in range(first, last + 1):
            types[position] = tokens.sections[position] + SECTIONS * min(turn + 1, MARKS - 1)
    return Prompt(opening + tokens.ids, [QUESTION] * len(opening) + types, tokens, choices)
