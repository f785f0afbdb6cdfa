"""Turns a labelled passage into the turns of a dialogue, each with its targets."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from adhoc.extract.neural.questions.prompts import Prompt, Prompter, detail_passes
from adhoc.extract.neural.tokens import PassageTokens, Span
from adhoc.model.page import Passage
from adhoc.model.relation import Column, ColumnType
from training.labels import REFERENCE, Fact, Labelled, turned
from training.places import NAME_LIKE, NUMBER_LIKE, Places, fullest, overlap


@dataclass(eq=False)
class KeyTurn:
    dialogue: "Dialogue"
    keys: tuple[Span, ...]
    """Those already found."""
    prompt: Prompt
    answers: list[list[Span]]
    """For each answer, the spans of which one should score high."""
    ignored: list[Span]


@dataclass(eq=False)
class DetailTurn:
    prompt: Prompt
    verdict: bool | None
    spans: dict[Column, list[Span]] = field(default_factory=dict)
    """An empty list says that the detail is not stated."""
    choices: dict[str, int | None] = field(default_factory=dict)


Turn = KeyTurn | DetailTurn


def _preferred(spans: Sequence[Span], tokens: PassageTokens) -> list[Span]:
    """The fullest spellings in the section nearest to the sentence, so that a name comes once."""
    nearest = max((tokens.sections[first] for first, _ in spans), default=0)
    return fullest(span for span in spans if tokens.sections[span[0]] == nearest)


def shouted(labelled: Labelled) -> Labelled:
    """The same passage in capitals."""
    enums = {c.name for c in labelled.relation.columns if c.type is ColumnType.ENUM}
    facts = [
        Fact(
            {c: v if c in enums else [s.upper() for s in v] for c, v in fact.spellings.items()},
            fact.optional,
        )
        for fact in labelled.facts
    ]
    passage = Passage(*labelled.passage.text.upper().split("\n", 2))
    return replace(labelled, passage=passage, facts=facts)


class Dialogue:
    """The turns for one passage. `rng` picks the wrong answers to be refused."""

    def __init__(self, labelled: Labelled, prompter: Prompter, rng: random.Random) -> None:
        self.labelled, self.relation = labelled, labelled.relation
        self.prompter, self.rng = prompter, rng
        self.tokens = prompter.tokens(labelled.passage)
        self.located = Places(self.tokens, labelled.passage.sentence)
        both_ways = labelled.facts if self.relation.symmetric else []
        others = [replace(f, spellings=turned(self.relation, f.spellings)) for f in both_ways]
        self.facts = [*labelled.facts, *others]
        self.places = [[self._places(f, key) for key in self.relation.keys] for f in self.facts]
        self.required = [
            i for i, fact in enumerate(self.facts) if not fact.optional and all(self.places[i])
        ]
        # Other sources never label "the company", so there it is neither right nor wrong.
        labels_references = labelled.source in ("ours", "invented", "varied")
        references = [] if labels_references else REFERENCE.findall(labelled.passage.sentence)
        self.neutral = [] if self.required else self.located.of(references)

    def _places(self, fact: Fact, key: Column) -> list[Span]:
        """Where a key is named, or else referred to: the model sees only part of the context."""
        spellings = fact.spellings.get(key.name, ())
        return self.located.of(spellings) or self.located.of_key(key, spellings)

    def turns(self, wrong_share: float) -> Iterator[Turn]:
        yield from self._from(())
        if self.rng.random() > wrong_share * (2 if self.required else 1):
            return
        if len(self.relation.keys) > 1 and (wrong := self._wrong(())):
            yield from self.refusal((wrong,))
        if keys := self._wrong_keys():
            yield from self.refusal(tuple(keys))

    def refusal(self, keys: tuple[Span, ...]) -> Iterator[Turn]:
        """The turn that follows wrong keys. None where the labels cannot tell that they are."""
        if self.labelled.only or self._may_be_right(keys):
            return
        if len(keys) < len(self.relation.keys):
            prompt = self.prompter.ask_key(self.relation, self.tokens, keys)
            yield KeyTurn(self, keys, prompt, [], [])
        else:
            columns = detail_passes(self.relation)[0]
            prompt = self.prompter.ask_details(self.relation, self.tokens, keys, columns)
            yield DetailTurn(prompt, False)

    def _may_be_right(self, keys: Sequence[Span]) -> bool:
        """Whether each key is a fact's, but for its edges or for being a reference to it."""
        vague = self.located.of(REFERENCE.findall(self.labelled.passage.sentence))
        return any(key in self.neutral for key in keys) or any(
            all(
                not spans or key in vague or any(overlap(key, span) for span in spans)
                for key, spans in zip(keys, places, strict=False)
            )
            for places in self.places
        )

    def matching(self, keys: Sequence[Span]) -> list[int]:
        """The facts that start with these keys."""
        return [
            i
            for i, places in enumerate(self.places)
            if all(span in spans for span, spans in zip(keys, places, strict=False))
        ]

    def _from(self, keys: tuple[Span, ...]) -> Iterator[Turn]:
        matching = self.matching(keys)
        required = [i for i in matching if i in self.required]
        if len(keys) == len(self.relation.keys):
            yield from self._detail_turns(keys, self.facts[required[0]])
            return
        answers: list[list[Span]] = []
        for i in required:
            spans = _preferred([s for s in self.places[i][len(keys)] if s not in keys], self.tokens)
            if spans and not any(set(spans) & set(known) for known in answers):
                answers.append(spans)
        targets = {self.tokens.spelling(span) for spans in answers for span in spans}
        ignored = [
            span
            for i in matching
            for span in self.places[i][len(keys)]
            if i not in required or self.tokens.spelling(span) in targets
        ]
        if answers or not self.labelled.only:
            prompt = self.prompter.ask_key(self.relation, self.tokens, keys)
            yield KeyTurn(self, keys, prompt, answers, ignored + self.neutral)
        for spans in self.rng.sample(answers, min(len(answers), 2)):
            yield from self._from((*keys, self.rng.choice(spans)))

    def _detail_turns(self, keys: Sequence[Span], fact: Fact) -> Iterator[DetailTurn]:
        for number, columns in enumerate(detail_passes(self.relation)):
            prompt = self.prompter.ask_details(self.relation, self.tokens, keys, columns)
            turn = DetailTurn(prompt, True if number == 0 else None)
            for column in columns:
                stated = fact.spellings.get(column.name, ())
                if not stated and column.name in self.labelled.unlabelled:
                    continue
                if column.type is not ColumnType.ENUM:
                    turn.spans[column] = fullest(self.located.of(stated))
                elif stated or column.name == "gender":
                    turn.choices[column.name] = column.choices.index(stated[0]) if stated else None
            yield turn

    def _wrong(self, keys: Sequence[Span]) -> Span | None:
        """A plausible next key that starts no fact: another name, often one from another role."""
        numeric = self.relation.keys[len(keys)].type in (ColumnType.INTEGER, ColumnType.YEAR)
        like = (NUMBER_LIKE if numeric else NAME_LIKE).findall(self.labelled.passage.sentence)
        options = _preferred(self.located.of(like), self.tokens)
        options = [span for span in options if len(self.tokens.spelling(span)) > 3]
        if not numeric:
            for places in self.places:
                options += [s for spans in places for s in _preferred(spans, self.tokens)[:1]] * 2
        right = [*keys, *(s for i in self.matching(keys) for s in self.places[i][len(keys)])]
        options = [span for span in options if not any(overlap(span, r) for r in right)]
        return self.rng.choice(options) if options else None

    def _wrong_keys(self) -> list[Span]:
        """All the keys of a non-fact: the first are often those of a true one."""
        keys: list[Span] = []
        for turn in range(len(self.relation.keys)):
            if turn == 0 and len(self.relation.keys) > 1 and self.required:
                spans = self.places[self.rng.choice(self.required)][self.rng.random() < 0.25]
                keys.append(_preferred(spans, self.tokens)[0])
            elif wrong := self._wrong(keys):
                keys.append(wrong)
            else:
                return []
        return keys
