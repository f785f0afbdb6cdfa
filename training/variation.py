"""Changes to an example that leave its facts as they are."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType, Relation
from training.examples import Example

RENAMED_SHARE, SHOUTED_SHARE, UNTITLED_SHARE, ALONE_SHARE = 0.4, 0.02, 0.06, 0.04
COMMON = 25  # names; a word that is in more, such as "Group", is kept
_CAPITALISED = re.compile(r"\b[A-Z]\w+")


class Variation:
    def __init__(self, relations: Sequence[Relation], examples: Sequence[Example]) -> None:
        self._relations = relations
        names = {name for example in examples for name in self._names(example)}
        counts = Counter(
            (kind, word) for kind, name in names for word in _CAPITALISED.findall(name)
        )
        self._common = {word for (_, word), count in counts.items() if count > COMMON}
        self._rare = {
            kind: sorted(word for own, word in counts if own is kind and word not in self._common)
            for kind in (ColumnType.COMPANY, ColumnType.PERSON)
        }

    def __call__(self, example: Example, rng: random.Random) -> Example:
        if example.facts and rng.random() < RENAMED_SHARE:
            example = self._renamed(example, rng)
        if rng.random() < SHOUTED_SHARE:
            example = self._rewritten(example, str.upper)
        if rng.random() < UNTITLED_SHARE:
            return replace(example, passage=replace(example.passage, title=""))
        if rng.random() < ALONE_SHARE:
            return replace(example, passage=Passage("", "", example.passage.sentence))
        return example

    def _names(self, example: Example) -> Iterator[tuple[ColumnType, str]]:
        for number, facts in example.facts.items():
            for key in self._relations[number].keys:
                if key.type in (ColumnType.COMPANY, ColumnType.PERSON):
                    for fact in facts:
                        yield from ((key.type, name) for name in fact.spellings.get(key.name, ()))

    def _renamed(self, example: Example, rng: random.Random) -> Example:
        """So that a model learns the wording, and not who bought whom."""
        others = {
            word: rng.choice(self._rare[kind])
            for kind, name in self._names(example)
            for word in _CAPITALISED.findall(name)
            if word not in self._common
        }
        return self._rewritten(
            example, lambda text: _CAPITALISED.sub(lambda word: others.get(word[0], word[0]), text)
        )

    def _rewritten(self, example: Example, change: Callable[[str], str]) -> Example:
        own = example.passage
        title, before, sentence = map(change, (own.title, own.before, own.sentence))
        passage = Passage(
            title, before, sentence, 0, change(own.heading), (*map(change, own.earlier),)
        )
        facts = {}
        for number, stated in example.facts.items():
            enums = {column.name for column in self._relations[number].columns if column.choices}
            facts[number] = [
                replace(
                    fact,
                    spellings={
                        column: values if column in enums else [*map(change, values)]
                        for column, values in fact.spellings.items()
                    },
                )
                for fact in stated
            ]
        return replace(example, passage=passage, facts=facts)
