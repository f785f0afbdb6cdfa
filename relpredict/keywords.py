"""Search phrases, learned from the sentences that an extractor accepted.

A phrase is one to three stems. With `a` and `r` the numbers of accepted and rejected sentences
that hold it:

    clarity       the share of those sentences that were accepted, by weight, times n / (n + 5)
                  for n = a + r, since a phrase that was seen little may have been lucky
    significance  Dunning's log-likelihood ratio for the phrase and acceptance
    score         clarity * significance

Clarity is what a search pays for each sentence that it matches; significance adds that the phrase
is common enough to fill a list of results. Uses with the same three words on each side count
once, or boilerplate would win.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import NamedTuple

from nltk.collocations import BigramAssocMeasures
from nltk.stem.snowball import EnglishStemmer

from relpredict.errors import DataError
from relpredict.tags import CLOSED_WORDS

LONGEST = 3
LEAST_PAGES = 3
LEAST_SIGNIFICANCE = 10.83  # p < 0.001
CAUTION = 5
AROUND = 3
_TOKEN = re.compile(r"\w+(?:['’.]\w+)*|[^\w\s-]")
_AUXILIARIES = "am is are was were be been being has have had do does did will would also not then"
_FUNCTION_WORDS = {*CLOSED_WORDS, *_AUXILIARIES.split()}

Stems = tuple[str, ...]


class Phrase(NamedTuple):
    text: str
    clarity: float
    significance: float

    @property
    def score(self) -> float:
        return self.clarity * self.significance


def rank_phrases(
    sentences: Sequence[str],
    facts: Sequence[float],
    count: int = 12,
    *,
    weights: Sequence[float] | None = None,
    pages: Sequence[Hashable] | None = None,
    known: Sequence[str] = (),
) -> list[Phrase]:
    """The best phrases but the `known` ones, none part of another, each from three `pages` or more.

    Only words written in lower case count, which keeps out names.
    """
    weights = [1.0] * len(sentences) if weights is None else weights
    pages = sentences if pages is None else pages
    if not len(sentences) == len(facts) == len(weights) == len(pages):
        raise DataError("Each sentence needs one label, one weight and one page")
    stem = cache(EnglishStemmer().stem)
    words = [_TOKEN.findall(sentence) for sentence in sentences]
    common = {word for sentence in words for word in sentence if word.islower() and word.isalpha()}

    spellings: defaultdict[Stems, Counter[str]] = defaultdict(Counter)
    sources: defaultdict[Stems, set[Hashable]] = defaultdict(set)
    for sentence, found, page in zip(words, facts, pages, strict=True):
        if found > 0:
            for stems, (written, _) in _ngrams(sentence, common, stem).items():
                spellings[stems][" ".join(written)] += 1
                sources[stems].add(page)
    seen = {stems: [0, 0] for stems in spellings if len(sources[stems]) >= LEAST_PAGES}
    mass = {stems: [0.0, 0.0] for stems in seen}
    counted: set[tuple[Stems, Stems, bool]] = set()
    for sentence, found, weight in zip(words, facts, weights, strict=True):
        holds = bool(found > 0)
        for stems, (_, end) in _ngrams(sentence, common, stem).items():
            if stems in seen:
                use = (
                    stems,
                    tuple(sentence[max(end - len(stems) - AROUND, 0) : end + AROUND]),
                    holds,
                )
                if use not in counted:
                    counted.add(use)
                    seen[stems][holds] += 1
                    mass[stems][holds] += weight

    accepted = sum(1 for found in facts if found > 0)
    ranked = []
    for stems, (misses, hits) in seen.items():
        text, total = spellings[stems].most_common(1)[0][0], hits + misses
        telling = hits >= LEAST_PAGES and hits * len(sentences) > accepted * total
        if telling and _is_whole(text.split()):
            ratio = BigramAssocMeasures.likelihood_ratio(hits, (total, accepted), len(sentences))
            clarity = mass[stems][True] / sum(mass[stems]) * total / (total + CAUTION)
            if ratio >= LEAST_SIGNIFICANCE:
                ranked.append((Phrase(text, clarity, ratio), stems))
    ranked.sort(key=lambda entry: -entry[0].score)
    return _distinct(ranked, {tuple(map(stem, _TOKEN.findall(k.lower()))) for k in known}, count)


def _ngrams(
    sentence: list[str], common: set[str], stem: Callable[[str], str]
) -> dict[Stems, tuple[list[str], int]]:
    """The words of each phrase, and where it ends."""
    found = {}
    run: list[str] = []
    stems: list[str] = []
    for place, written in enumerate(sentence):
        word = written if place else written.lower()
        if word not in common:
            run, stems = [], []
            continue
        run.append(word)
        stems.append(stem(word))
        for length in range(1, min(len(run), LONGEST) + 1):
            found[tuple(stems[-length:])] = run[-length:], place + 1
    return found


def _is_whole(words: list[str]) -> bool:
    """Whether it reads as a phrase: not "of the", nor "acquired the"."""
    edges = {words[0], words[-1]}
    return not (_FUNCTION_WORDS.issuperset(words) or edges & {"a", "an", "the", "and", "or"})


def _distinct(ranked: list[tuple[Phrase, Stems]], known: set[Stems], count: int) -> list[Phrase]:
    chosen: dict[str, Phrase] = {}
    for phrase, stems in ranked:
        key = f" {' '.join(stems)} "
        overlaps = any(key in other or other in key for other in chosen)
        if len(chosen) < count and stems not in known and not overlaps:
            chosen[key] = phrase
    return list(chosen.values())
