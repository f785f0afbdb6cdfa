"""Turns an example into the questions that the reader is asked, each with its right answers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from adhoc.extract.neural import layout
from adhoc.extract.neural.tokens import PassageTokens, Span
from adhoc.model.relation import Relation
from training.examples import Example, Fact
from training.places import Places, overlap

MOST_ANSWERS = 4  # of a question that are followed to the next
WRONG_SHARE = 0.6  # of labelled passages that also get wrong keys to refuse
DETAIL_WEIGHT = 0.5
FOLLOWED_UP = "acquisition"
"""The relation whose exact labels hold follow-ups."""


@dataclass(slots=True)
class Spans:
    """What one head should answer."""

    weight: float = 1
    answers: list[list[Span]] = field(default_factory=list)
    """For each answer, the spans of which one should score high."""
    ignored: list[Span] = field(default_factory=list)
    sentence_only: bool = False


@dataclass(slots=True)
class Turn:
    question: int
    keys: tuple[Span, ...]
    heads: dict[int, Spans] = field(default_factory=dict)
    verdict: float | None = None
    choices: list[tuple[range, int | None]] = field(default_factory=list)
    """The outputs of each ENUM, and which of them is right."""


@dataclass(slots=True)
class Targets:
    tokens: PassageTokens
    trust: Sequence[float]
    last_keys: dict[int, Spans]
    turns: list[Turn]


def targets_of(
    example: Example, tokens: PassageTokens, relations: Sequence[Relation], rng: random.Random
) -> Targets:
    targets = Targets(tokens, example.trust, {}, [])
    places = Places(tokens, example.passage.sentence)
    for number, facts in example.facts.items():
        questions = _Questions(relations[number], number, facts, tokens, places, rng)
        spans = targets.last_keys[number] = questions.ask((), targets.turns)
        spans.weight = example.trust[number]
        spans.sentence_only = not example.is_exact and relations[number].name == FOLLOWED_UP
        share = WRONG_SHARE if facts else WRONG_SHARE / len(example.facts)
        if spans.weight == 1 and rng.random() < share:
            targets.turns += questions.refusals()
    return targets


class _Questions:
    """Those of one relation. Keys are asked for from the last to the first."""

    def __init__(
        self,
        relation: Relation,
        number: int,
        facts: Sequence[Fact],
        tokens: PassageTokens,
        places: Places,
        rng: random.Random,
    ) -> None:
        self.relation, self.number, self.keys = relation, number, relation.keys[::-1]
        self.tokens, self.places, self.rng = tokens, places, rng
        self.facts = [
            (fact, [places.of_key(key, fact.spellings.get(key.name, ())) for key in self.keys])
            for fact in sorted(facts, key=lambda each: each.optional)
        ]

    def ask(self, known: tuple[Span, ...], turns: list[Turn]) -> Spans:
        """The answers for the next key. Adds the turns that follow from them."""
        depth, spans = len(known), Spans()
        for fact, places in self.facts:
            if not all(span in own for span, own in zip(known, places, strict=False)):
                continue
            own = [span for span in places[depth] if span not in known]
            if fact.optional or not all(places):
                spans.ignored += own + self.places.of(fact.spellings.get(self.keys[depth].name, ()))
            elif own and not any(set(own) & set(other) for other in spans.answers):
                spans.answers.append(own)
                spans.ignored += self.places.of({self.tokens.spelling(span) for span in own})
        for own in self.rng.sample(spans.answers, min(len(spans.answers), MOST_ANSWERS)):
            keys = (*known, self.rng.choice(own))
            turns.append(
                self._details(keys) if len(keys) == len(self.keys) else self._key(keys, turns)
            )
        return spans

    def _key(self, known: tuple[Span, ...], turns: list[Turn]) -> Turn:
        heads = {layout.KEY_HEAD: self.ask(known, turns)}
        return Turn(layout.question_of(self.number, is_last=False), known, heads)

    def _details(self, keys: tuple[Span, ...]) -> Turn:
        fact = next(
            fact
            for fact, places in self.facts
            if all(span in own for span, own in zip(keys, places, strict=True))
        )
        turn = Turn(layout.question_of(self.number, is_last=True), keys, verdict=1)
        choices = layout.choice_outputs(self.relation.details)
        for column in self.relation.details:
            stated = fact.spellings.get(column.name, ())
            if column.name in fact.untaught:
                continue
            if column.choices:
                right = column.choices.index(stated[0]) if stated else None
                turn.choices.append((choices[column.name], right))
            else:
                own = self.places.in_sentence(stated)
                head = Spans(DETAIL_WEIGHT, [own] if own else [], sentence_only=True)
                turn.heads[layout.DETAIL_HEADS[column.type]] = head
        return turn

    def refusals(self) -> list[Turn]:
        """Turns on keys that are no fact's: other names, and those of other roles and facts."""
        stated = [own[0] for _, places in self.facts for own in places if own]
        options = [
            self.places.look_alikes(key) + stated * 2 * key.type.is_entity for key in self.keys
        ]
        options[0] = [*filter(self.tokens.in_sentence, options[0])]
        if not all(options):
            return []
        tried = [tuple(self.rng.choice(own) for own in options)]
        if whole := [places for _, places in self.facts if len(places) > 1 and all(places)]:
            last, first = (own[0] for own in self.rng.choice(whole))
            tried += [(last, self.rng.choice(options[1])), (self.rng.choice(options[0]), first)]
            tried += [(first, last)] * (self.keys[0].type is self.keys[1].type)
        last_question = layout.question_of(self.number, is_last=True)
        turns = [
            Turn(last_question, keys, verdict=0)
            for keys in self.rng.sample(tried, min(len(tried), 2))
            if len(set(keys)) == len(keys) and not self._may_be_right(keys)
        ]
        if len(self.keys) > 1 and not self._may_be_right(wrong := tried[0][:1]):
            question = layout.question_of(self.number, is_last=False)
            turns.append(Turn(question, wrong, {layout.KEY_HEAD: Spans(0.5)}))
        return turns

    def _may_be_right(self, keys: Sequence[Span]) -> bool:
        """Whether each key is a fact's, but for its edges or its spelling."""
        return any(
            all(
                not own or any(overlap(key, span) or self._share_a_word(key, span) for span in own)
                for key, own in zip(keys, places, strict=False)
            )
            for _, places in self.facts
        )

    def _share_a_word(self, one: Span, other: Span) -> bool:
        words = (self.tokens.spelling(span).casefold().split() for span in (one, other))
        return not set(next(words)).isdisjoint(next(words))
