"""Invented articles in which every sentence is labelled for the relations of business news.

An article has lines for its title (T), its date (D), a heading (H), a sentence that starts a
paragraph (P) and any other sentence (S). A line F gives a fact of the sentence above it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from training.blocks import blocks_in, lines_of, named_values

RELATIONS = (
    "acquisition", "company_employees_number", "company_founded", "company_location",
    "company_revenue", "company_ticker", "funding_round", "layoff", "partnership", "person_career",
)  # fmt: skip
_NAMES = ("acquirer", "acquired", "company", "partner")
_GAPS = {"H": "\n", "P": "\n", "S": " "}

Values = dict[str, str]
"""By column. The flag `optional` is a column without a value."""


@dataclass(frozen=True)
class Sentence:
    start: int
    text: str
    facts: list[tuple[str, Values]] = field(default_factory=list)
    """Each after its relation's name."""


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    sentences: list[Sentence]

    def spellings(self, sentence: Sentence, fact: Values, column: str) -> list[str]:
        """A company that the sentence does not name may be given by any of its names."""
        name = fact[column]
        if column not in _NAMES or name in sentence.text:
            return [name]
        facts = (values for each in self.sentences for _, values in each.facts)
        names = {values[key] for values in facts for key in _NAMES if key in values}
        others = names - {fact.get(key) for key in _NAMES}
        own = [name, *sorted(n for n in others if _starts(n, name) or _starts(name, n))]
        return [*own, *map(str.upper, own)]


def _starts(name: str, longer: str) -> bool:
    return longer.replace(",", " ").startswith(f"{name} ")


def articles_in(file: Path) -> Iterator[Article]:
    for block in blocks_in(file):
        (_, title), _, *lines = lines_of(block)
        text, sentences = "", list[Sentence]()
        for kind, line in lines:
            if kind == "F":
                relation, *cells = line.split("|")
                sentences[-1].facts.append((relation, named_values(cells)))
            else:
                text += _GAPS[kind] if text else ""
                sentences.append(Sentence(len(text), line))
                text += line
        yield Article(title, text, sentences)
