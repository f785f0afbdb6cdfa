"""Turns a question and a passage into the encoder's input. Training uses the same code."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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
MAX_TOKENS = {QUESTION: 150, TITLE: 28, BEFORE: 52, SENTENCE: 276}
MAX_INPUT = 512
_STOPS = (".", "!", "?", '."', ".”", ".)")
EARLIER_TOKENS, EARLIER_SENTENCE_TOKENS = 110, 60
"""For the turns that see the earlier sentences: in all, and of each."""
MEANT = "Who is meant?"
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

    def last(self, name: str) -> Span | None:
        """Where a name last stands, if it is among the tokens."""
        start = self.text.rfind(name)
        end = start + len(name)
        within = [i for i, (a, b) in enumerate(self.offsets) if start <= a < b <= end]
        return (within[0], within[-1]) if within and start >= 0 else None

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


TENSE = Column("tense", ColumnType.ENUM, question="Holds?", choices=("now", "then"))
SCOPE = Column("scope", ColumnType.ENUM, question="Of?", choices=("whole", "part"))


@lru_cache(maxsize=64)
def with_time_and_scope(relation: Relation) -> Relation:
    """With the questions that AS OF and SCOPE columns bring. The built-in weights know them."""
    columns = [replace(c, question="As of when?") if c.as_of else c for c in relation.columns]
    columns += [TENSE] * any(c.as_of for c in columns) + [SCOPE] * any(c.scope for c in columns)
    return replace(relation, columns=tuple(columns))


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
        """The sentence, with only as much context as shows that it is about someone."""
        before = _opening(passage.before) if _looks_back(passage) else ""
        return self._joined(
            (TITLE, _opening(passage.title), MAX_TOKENS[TITLE]),
            (BEFORE, passage.heading if is_item(passage) else before, MAX_TOKENS[BEFORE]),
            (SENTENCE, passage.sentence, MAX_TOKENS[SENTENCE]),
        )

    def tokens_in_context(self, passage: Passage, earlier: Sequence[str]) -> Tokens:
        """The sentence, with its title, its heading and the last of those earlier sentences."""
        shown: list[tuple[int, str, int]] = []
        left = EARLIER_TOKENS
        for text in reversed(earlier):
            most = min(len(self._encode(text)[0]), EARLIER_SENTENCE_TOKENS, left)
            shown.insert(0, (BEFORE, text, most))
            left -= most
        heading = "" if passage.heading in earlier else passage.heading
        return self._joined(
            (TITLE, passage.title, MAX_TOKENS[TITLE]),
            (BEFORE, heading, MAX_TOKENS[TITLE] // 2),
            *shown,
            (SENTENCE, passage.sentence, MAX_TOKENS[SENTENCE]),
        )

    def _joined(self, *parts: tuple[int, str, int]) -> Tokens:
        """Each part is a section, a text, and the most tokens to keep of it."""
        tokens = Tokens("\n".join(text for _, text, _ in parts), [], [], [])
        base = 0
        for section, text, most in parts:
            ids, offsets = self._encode(text)
            if kept := min(len(ids), most):
                tokens.ids.extend([SEPARATOR, *ids[:kept]])
                tokens.sections.extend([section] * (kept + 1))
                tokens.offsets.extend([(0, 0), *((a + base, b + base) for a, b in offsets[:kept])])
            base += len(text) + 1
        return tokens

    def ask_key(self, relation: Relation, tokens: Tokens, keys: Sequence[Span]) -> Prompt:
        """Asks for the key after those already found."""
        question = _worded(relation.keys[len(keys)], relation, [*map(tokens.spelling, keys)])
        return _prompt(self._encode(question)[0], tokens, dict(enumerate(keys)), {})

    def ask_meant(
        self, relation: Relation, key: int, narrow: Tokens, keys: Sequence[Span], wide: Tokens
    ) -> Prompt:
        """Asks for a key that the sentence does not name, with those that it does name marked."""
        shift = len(wide.ids) - len(narrow.ids)  # both end with the sentence
        marks = {
            turn: (first + shift, last + shift)
            for turn, (first, last) in enumerate(keys)
            if turn != key and narrow.sections[first] == SENTENCE
        }
        names = [narrow.spelling(span) if turn in marks else "it" for turn, span in enumerate(keys)]
        question = f"{MEANT} {_worded(relation.keys[key], relation, names)}"
        return _prompt(self._encode(question)[0], wide, marks, {})

    def ask_details(
        self, relation: Relation, tokens: Tokens, keys: Sequence[Span], columns: Sequence[Column]
    ) -> Prompt:
        """Repeats the last question with its answer, for checking, then asks for the details."""
        names = [*map(tokens.spelling, keys)]
        return self._details(relation, tokens, names, dict(enumerate(keys)), columns)

    def ask_follow_up(self, relation: Relation, tokens: Tokens, names: Sequence[str]) -> Prompt:
        """As `ask_details`, for the keys of a fact that an earlier sentence told of."""
        marks = {turn: span for turn, name in enumerate(names) if (span := tokens.last(name))}
        return self._details(relation, tokens, names, marks, detail_passes(relation)[0])

    def _details(
        self,
        relation: Relation,
        tokens: Tokens,
        names: Sequence[str],
        marks: Mapping[int, Span],
        columns: Sequence[Column],
    ) -> Prompt:
        claim = _worded(relation.keys[-1], relation, names)
        ids = list(self._encode(f"{claim} {names[-1]}.")[0])
        choices: dict[str, list[int]] = {}
        for column in columns:
            ids += self._encode(_worded(column, relation, names))[0]
            for choice in column.choices:
                if len(ids) < MAX_TOKENS[QUESTION]:
                    choices.setdefault(column.name, []).append(1 + len(ids))
                ids += self._encode(choice.replace("_", " "))[0]
        return _prompt(ids, tokens, marks, choices)


def _opening(text: str) -> str:
    """Where a text names its subject. The rest costs more than it tells."""
    return match[0] if (match := _OPENING.match(text)) else ""


def is_item(passage: Passage) -> bool:
    """Whether it is a line of a list, which says little without its heading."""
    unfinished = (not text.endswith(_STOPS) for text in (passage.sentence, passage.before))
    return bool(passage.heading) and any(unfinished)


def earlier_sentences(passage: Passage) -> list[str]:
    return [*passage.earlier, passage.before] if passage.before else []


def _looks_back(passage: Passage) -> bool:
    """Whether the sentence refers to something before it, or comes under a heading."""
    return len(passage.before) < HEADING or bool(_REFERENCE.search(passage.sentence, 0, EARLY))


def _worded(column: Column, relation: Relation, names: Sequence[str]) -> str:
    question = column.question
    for key, name in zip(relation.keys, names, strict=False):
        question = question.replace(f"{{{key.name}}}", name)
    return question


def _prompt(
    question: list[int], tokens: Tokens, marks: Mapping[int, Span], choices: dict[str, list[int]]
) -> Prompt:
    """`marks` gives the span of each key that is known, by the key's number."""
    opening = [OPEN, *question[: min(MAX_TOKENS[QUESTION], MAX_INPUT - 1 - len(tokens.ids))]]
    types = list(tokens.sections)
    for turn, (first, last) in marks.items():
        for position in range(first, last + 1):
            types[position] = tokens.sections[position] + SECTIONS * min(turn + 1, MARKS - 1)
    return Prompt(opening + tokens.ids, [QUESTION] * len(opening) + types, tokens, choices)
