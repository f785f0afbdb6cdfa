"""A passage as a model's tokens, and the best spans among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, pre_tokenizers

from adhoc.extract.naming.runs import SHORTENED_ENDINGS
from adhoc.extract.neural.encoder import Outputs

TITLE, BEFORE, SENTENCE = 1, 2, 3
SECTIONS = 4  # the first is a question's or a heading's
MAX_SPAN_TOKENS = 20
KEY_FLOOR = -0.3  # a logit; weaker answers all but never end above a threshold
SHARED_ODDS = 1.5  # how far below the floor a span can be and still add to another
RUN_ON_MARGIN = 4.0
_SHORTENED = tuple(f" {ending}" for ending in SHORTENED_ENDINGS.split("|"))
_SECOND_MARK = r"(?<=[^\w\s])[,;:)\"”’']|(?<=\w\.)\.(?!\.)"

Span = tuple[int, int]
"""The first and last token of an answer."""
Indexes = NDArray[np.intp]


@dataclass(frozen=True)
class PassageTokens:
    """A passage's tokens, with their places in `text`."""

    text: str
    ids: list[int]
    sections: list[int]
    offsets: list[tuple[int, int]]

    def spelling(self, span: Span) -> str:
        start, end = self.offsets[span[0]][0], self.offsets[span[1]][1]
        text = self.text[start:end]
        if text.endswith(_SHORTENED) and self.text.startswith(".", end):
            return f"{text}."  # newswire has "Ltd" with no stop, so the models may leave it out
        return text[:-1] if text.endswith("..") else text  # the second stop is the sentence's

    def in_sentence(self, span: Span) -> bool:
        return self.sections[span[0]] == SENTENCE

    @cached_property
    def types(self) -> list[int]:
        """Each token's section and letter case, which an uncased model would not see."""
        text = self.text
        return [
            section + SECTIONS * (1 + text[a:b].isupper()) if text[a:b][:1].isupper() else section
            for section, (a, b) in zip(self.sections, self.offsets, strict=True)
        ]

    @cached_property
    def possible_spans(self) -> NDArray[np.bool_]:
        """Which (first, last) pairs are whole words within one part of the passage."""
        text = f"{self.text}\n"  # so that index -1 and the last end are blank
        starts = [a < b and text[a] != " " and not _in_word(text, a) for a, b in self.offsets]
        ends = [a < b and text[b - 1] != " " and not _in_word(text, b) for a, b in self.offsets]
        parts = np.cumsum([b == 0 for _, b in self.offsets])
        possible: NDArray[np.bool_] = np.outer(starts, ends) & (parts[:, None] == parts)
        return possible & _short_spans(len(parts))


@lru_cache(maxsize=512)
def _short_spans(length: int) -> NDArray[np.bool_]:
    return np.triu(np.tri(length, k=MAX_SPAN_TOKENS - 1, dtype=np.bool_))


def _in_word(text: str, position: int) -> bool:
    return text[position - 1].isalnum() and text[position].isalnum()


class TextPart(NamedTuple):
    section: int
    text: str
    most_tokens: int


class Splitter:
    """Splits text into a model's tokens."""

    def __init__(self, tokenizer_file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.opening, self.separator = self._tokenizer.encode("").ids
        self._tokenizer.encode_special_tokens = True  # a page's "</s>" stays text
        # RoBERTa's tokens run marks together, as in "Inc.,", where a name ends inside.
        marks = pre_tokenizers.Split(Regex(_SECOND_MARK), "merged_with_next")
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [marks, self._tokenizer.pre_tokenizer]
        )
        self.split = lru_cache(maxsize=1024)(self._split)

    def _split(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        if not text:
            return [], []
        encoding = self._tokenizer.encode(f" {text}", add_special_tokens=False)
        return encoding.ids, [(max(a - 1, 0), b - 1) for a, b in encoding.offsets]

    def joined(self, parts: Sequence[TextPart]) -> PassageTokens:
        """Each part that has any text, after a separator."""
        tokens = PassageTokens("\n".join(part.text for part in parts), [], [], [])
        base = 0
        for section, text, most in parts:
            ids, offsets = self.split(text)
            if kept := min(len(ids), most):
                tokens.ids.extend([self.separator, *ids[:kept]])
                tokens.sections.extend([section] * (kept + 1))
                tokens.offsets.extend([(0, 0), *[(a + base, b + base) for a, b in offsets[:kept]]])
            base += len(text) + 1
        return tokens


def best_spans(
    tokens: PassageTokens, logits: Outputs, taken: Sequence[Span], floor: float
) -> list[tuple[Span, float]]:
    """Best first, each with the logit of all the spans that overlap it or repeat it."""
    if logits.max() < floor - SHARED_ODDS:
        return []
    firsts, lasts = np.nonzero((logits >= floor - SHARED_ODDS) & tokens.possible_spans)
    scores, answers = logits[firsts, lasts], dict[str, tuple[Span, float]]()
    left = np.array(
        [(int(a), int(b)) not in taken for a, b in zip(firsts, lasts, strict=True)], np.bool_
    )
    while left.any():
        best = np.where(left, scores, -np.inf).argmax()
        span = int(firsts[best]), int(lasts[best])
        if _runs_on(best, firsts, lasts, scores):
            left[best] = False
            continue
        alike = left & (firsts <= span[1]) & (lasts >= span[0])
        left &= ~alike
        spelling = tokens.spelling(span).casefold()
        span, so_far = answers.get(spelling, (span, -np.inf))
        answers[spelling] = span, float(np.logaddexp.reduce([so_far, *scores[alike]]))
    return [(span, logit) for span, logit in answers.values() if logit >= floor]


def _runs_on(span: np.intp, firsts: Indexes, lasts: Indexes, scores: Outputs) -> bool:
    """Whether a span only stretches from one good answer to another, as in a list."""
    good = scores >= scores[span] - RUN_ON_MARGIN
    head_ends = lasts[good & (firsts == firsts[span])]
    tail_starts = firsts[good & (lasts == lasts[span])]
    return bool(head_ends.min() + 1 < tail_starts.max())
