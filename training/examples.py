"""Turns a labelled passage into the turns of a dialogue, each with its targets."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from adhoc.extract.neural.heads import MAX_SPAN_TOKENS
from adhoc.extract.neural.prompts import (
    SENTENCE,
    Prompt,
    Prompter,
    Span,
    Tokens,
    detail_passes,
    earlier_sentences,
    with_time_and_scope,
)
from adhoc.model.page import Passage
from adhoc.model.relation import Column, ColumnType
from adhoc.names.keys import name_key
from training.labels import CONTEXT_ROUND, REFERENCE, Fact, Labelled, occurrences

NAME_LIKE = re.compile(r"[A-Z][\w&'’.-]*\w(?: (?:of |& |de )?[A-Z][\w&'’.-]*\w)*")
REFERENCES = {
    ColumnType.PERSON: re.compile(r"\b(?:s?he|his|her)\b", re.I),
    ColumnType.COMPANY: re.compile(r"^Its?\b|\b(?i:the (?:company|firm|group)|we|our)\b"),
}
COMPANY_REFERENCES = (
    re.compile(
        r"\b(?:(?:the|its|this) (?:[\w-]+ ){0,2}?(?:company|firm|group|business|corporation|buyer"
        r"|target|parent|start-?up|acquirer|bidder|seller|maker|retailer|chain|bank|airline|unit"
        r"|subsidiary|division|brand|former|latter))\b",
        re.I,
    ),
    re.compile(r"\b(?:it|we|they)\b", re.I),
    re.compile(r"\b(?:its|our|their)\b", re.I),
)
"""The words that stand in for a company that a label names, the surest kind first."""
FOLLOWED_UP = "acquisition"
"""The relation whose labels mark follow-ups."""
WRONG_FOLLOW_UP_SHARE = 0.4
STATUS_REDEFINED = ("acquisition", "person_career")
"""Their older labels give a status to a mention in passing, so they teach none."""
NUMBER_LIKE = re.compile(r"\d[\d,.]*\d")


@dataclass(eq=False)
class KeyTurn:
    dialogue: "Dialogue"
    keys: tuple[Span, ...]
    """Those already found."""
    prompt: Prompt
    answers: list[list[Span]]
    """For each answer, the spans of which one should score high."""
    ignored: list[Span]
    follows: bool | None = None
    any_context: bool = False
    """An answer from the title or the sentence before is not wrong: a later turn checks it."""


@dataclass(eq=False)
class MeantTurn:
    prompt: Prompt
    answers: list[Span]
    """Empty where the name is not in view."""


@dataclass(eq=False)
class DetailTurn:
    prompt: Prompt
    verdict: bool | None
    spans: dict[Column, list[Span]] = field(default_factory=dict)
    """An empty list says that the detail is not stated."""
    choices: dict[str, int | None] = field(default_factory=dict)


Turn = KeyTurn | MeantTurn | DetailTurn


def locate(spellings: Sequence[str], tokens: Tokens) -> list[Span]:
    """Every place where one of the spellings stands, longest first."""
    firsts = {a: i for i, (a, b) in reversed(list(enumerate(tokens.offsets))) if a < b}
    lasts = {b: i for i, (a, b) in enumerate(tokens.offsets) if a < b}
    spans = {
        (firsts[a], lasts[b])
        for spelling in spellings
        for a, b in occurrences(spelling, tokens.text)
        if a in firsts and b in lasts and 0 <= lasts[b] - firsts[a] < MAX_SPAN_TOKENS
    }
    return sorted(spans, key=lambda span: (span[0] - span[1], span))


def _share_a_word(one: str, other: str) -> bool:
    return not set(one.casefold().split()).isdisjoint(other.casefold().split())


def _namings(spellings: Sequence[str], tokens: Tokens) -> list[Span]:
    """Where a company is named, also by a longer or shorter form of the labelled name."""
    forms = [
        name
        for spelling in spellings
        for name in (*NAME_LIKE.findall(tokens.text), tokens.text.partition("\n")[0])
        if spelling.startswith(f"{name} ")
        or (
            name.startswith(spelling) and name_key("company", name) == name_key("company", spelling)
        )
    ]
    return locate([*spellings, *forms], tokens)


def _overlap(a: Span, b: Span) -> bool:
    return a[0] <= b[1] and b[0] <= a[1]


def _preferred(spans: Sequence[Span], tokens: Tokens) -> list[Span]:
    """The fullest spellings in the section nearest to the sentence, so that a name comes once."""
    nearest = max((tokens.sections[first] for first, _ in spans), default=0)
    kept: list[Span] = []
    for span in spans:
        if tokens.sections[span[0]] == nearest and not any(_overlap(span, k) for k in kept):
            kept.append(span)
    return kept


def shouted(labelled: Labelled) -> Labelled:
    """The same passage in capitals."""
    columns = with_time_and_scope(labelled.relation).columns
    enums = {c.name for c in columns if c.type is ColumnType.ENUM}
    facts = [
        Fact(
            {c: v if c in enums else [s.upper() for s in v] for c, v in fact.spellings.items()},
            fact.optional,
            fact.follow_up,
        )
        for fact in labelled.facts
    ]
    own = labelled.passage
    earlier = tuple(map(str.upper, own.earlier))
    passage = Passage(*own.text.upper().split("\n", 2), 0, own.heading.upper(), earlier)
    return replace(labelled, passage=passage, facts=facts)


class Dialogue:
    """The turns for one passage. `rng` picks the wrong answers to be refused."""

    def __init__(self, labelled: Labelled, prompter: Prompter, rng: random.Random) -> None:
        self.labelled, self.relation = labelled, with_time_and_scope(labelled.relation)
        self.is_in_context = labelled.round == CONTEXT_ROUND
        self.prompter, self.rng = prompter, rng
        self.tokens = prompter.tokens(labelled.passage)
        self.facts = [*labelled.facts, *map(self._turned, labelled.facts * self.relation.symmetric)]
        self.places = [[self._places(f, key) for key in self.relation.keys] for f in self.facts]
        self.required = [
            i
            for i, fact in enumerate(self.facts)
            if not fact.optional and not fact.follow_up and all(self.places[i])
        ]
        # Other sources never label "the company", so there it is neither right nor wrong.
        labels_references = labelled.source in ("ours", "invented", "varied")
        references = [] if labels_references else REFERENCE.findall(labelled.passage.sentence)
        self.neutral = [] if self.required else locate(references, self.tokens)

    def _places(self, fact: Fact, key: Column) -> list[Span]:
        """Where a key is named, or else referred to: the model sees only part of the context."""
        named = locate(fact.spellings.get(key.name, ()), self.tokens)
        if self._is_unnamed(fact, key):
            found = (each.findall(self.labelled.passage.sentence) for each in COMPANY_REFERENCES)
            words = next(filter(None, found), [])
            references = [
                span for span in locate(words[:1], self.tokens) if self._in_sentence(span)
            ]
            # With no word for it, any name in view will do as a stand-in.
            stand_ins = NAME_LIKE.findall(self.labelled.passage.title)[:1]
            return references[:1] + named or locate(stand_ins, self.tokens)
        if named or key.type not in REFERENCES:
            return named
        words = REFERENCES[key.type].findall(self.labelled.passage.sentence)
        return locate(words[:1], self.tokens)

    def _in_sentence(self, span: Span) -> bool:
        return self.tokens.sections[span[0]] == SENTENCE

    def _is_unnamed(self, fact: Fact, key: Column) -> bool:
        """Whether the label names a company that the sentence does not."""
        spellings = fact.spellings.get(key.name, ())
        is_named = any(map(self._in_sentence, locate(spellings, self.tokens)))
        return key.type is ColumnType.COMPANY and not is_named and self.labelled.source != "varied"

    def _turned(self, fact: Fact) -> Fact:
        first, second = (key.name for key in self.relation.keys[:2])
        spellings = dict(fact.spellings)
        spellings[first], spellings[second] = spellings.get(second, ()), spellings.get(first, ())
        for column in self.relation.details:
            swaps = {a: b for pair in column.inverse for a, b in (pair, pair[::-1])}
            if swaps and column.name in spellings:
                spellings[column.name] = [swaps.get(v, v) for v in spellings[column.name]]
        return Fact(spellings, fact.optional)

    def turns(self, wrong_share: float) -> Iterator[Turn]:
        yield from self._from(())
        for fact in self.facts:
            if fact.follow_up and not fact.optional:
                yield from self._follow_up_turns(fact)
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
        vague = locate(REFERENCE.findall(self.labelled.passage.sentence), self.tokens)
        return any(key in self.neutral for key in keys) or any(
            all(
                not spans
                or key in vague
                or any(_overlap(key, span) for span in spans)
                or (self._is_unnamed(fact, column) and not self._in_sentence(key))
                for key, spans, column in zip(keys, places, self.relation.keys, strict=False)
            )
            for fact, places in zip(self.facts, self.places, strict=True)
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
            yield from self._meant_turns(keys, self.facts[required[0]])
            return
        key = self.relation.keys[len(keys)]
        answers: list[list[Span]] = []
        for i in required:
            spans = _preferred([s for s in self.places[i][len(keys)] if s not in keys], self.tokens)
            if self._is_unnamed(self.facts[i], key):
                spans = [span for span in self.places[i][len(keys)] if span not in keys]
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
            any_context = any(self._is_unnamed(self.facts[i], key) for i in required)
            follows = None if keys else self._follows()
            yield KeyTurn(self, keys, prompt, answers, ignored + self.neutral, follows, any_context)
        for spans in self.rng.sample(answers, min(len(answers), 2)):
            yield from self._from((*keys, self.rng.choice(spans)))

    def _follows(self) -> bool | None:
        """None where the labels do not tell."""
        if self.relation.name != FOLLOWED_UP or not (self.is_in_context or self.required):
            return None
        follow_ups = [fact for fact in self.facts if fact.follow_up]
        is_doubtful = follow_ups and all(
            f.optional and "acquired" in f.spellings for f in follow_ups
        )
        return None if is_doubtful else bool(follow_ups)

    def _meant_turns(self, keys: Sequence[Span], fact: Fact) -> Iterator[MeantTurn]:
        passage = self.labelled.passage
        for number, key in enumerate(self.relation.keys):
            if self._is_unnamed(fact, key):
                wide = self.prompter.tokens_in_context(passage, earlier_sentences(passage))
                prompt = self.prompter.ask_meant(self.relation, number, self.tokens, keys, wide)
                yield MeantTurn(prompt, _namings(fact.spellings.get(key.name, ()), wide))

    def _follow_up_turns(self, fact: Fact) -> Iterator[DetailTurn]:
        """The true keys, and now and then another name in place of the last."""
        passage = self.labelled.passage
        names = [name for key in self.relation.keys for name in fact.spellings.get(key.name, ())]
        if len(names) < len(self.relation.keys):
            return
        earlier = earlier_sentences(passage)
        sources = [text for text in earlier if names[-1] in text]
        shown = list(dict.fromkeys([*sources[-1:], passage.before]))
        tokens = self.prompter.tokens_in_context(passage, shown)
        prompt = self.prompter.ask_follow_up(self.relation, tokens, names)
        yield self._detail_turn(prompt, True, fact, detail_passes(self.relation)[0])
        others = [
            (text, name)
            for text in earlier
            for name in NAME_LIKE.findall(text[1:])
            if text not in sources and not any(_share_a_word(name, own) for own in names)
        ]
        if others and self.rng.random() < WRONG_FOLLOW_UP_SHARE:
            text, name = self.rng.choice(others)
            shown = list(dict.fromkeys([text, passage.before]))
            tokens = self.prompter.tokens_in_context(passage, shown)
            wrong = [*names[:-1], name]
            yield DetailTurn(self.prompter.ask_follow_up(self.relation, tokens, wrong), False)

    def _detail_turns(self, keys: Sequence[Span], fact: Fact) -> Iterator[DetailTurn]:
        for number, columns in enumerate(detail_passes(self.relation)):
            prompt = self.prompter.ask_details(self.relation, self.tokens, keys, columns)
            yield self._detail_turn(prompt, True if number == 0 else None, fact, columns)

    def _detail_turn(
        self, prompt: Prompt, verdict: bool | None, fact: Fact, columns: Sequence[Column]
    ) -> DetailTurn:
        turn = DetailTurn(prompt, verdict)
        for column in columns:
            stated = fact.spellings.get(column.name, ())
            if not self.is_in_context and (
                column.as_of
                or (column.name == "status" and self.relation.name in STATUS_REDEFINED)
                or (not stated and column.name in self.labelled.unlabelled)
            ):
                continue
            if column.type is not ColumnType.ENUM:
                spans = locate(stated, prompt.tokens)
                turn.spans[column] = [
                    s for i, s in enumerate(spans) if not any(_overlap(s, t) for t in spans[:i])
                ]
            elif stated or self.is_in_context or column.name == "gender":
                turn.choices[column.name] = column.choices.index(stated[0]) if stated else None
        return turn

    def _wrong(self, keys: Sequence[Span]) -> Span | None:
        """A plausible next key that starts no fact: another name, often one from another role."""
        numeric = self.relation.keys[len(keys)].type in (ColumnType.INTEGER, ColumnType.YEAR)
        like = (NUMBER_LIKE if numeric else NAME_LIKE).findall(self.labelled.passage.sentence)
        options = _preferred(locate(like, self.tokens), self.tokens)
        options = [span for span in options if len(self.tokens.spelling(span)) > 3]
        if not numeric:
            for places in self.places:
                options += [s for spans in places for s in _preferred(spans, self.tokens)[:1]] * 2
        right = [*keys, *(s for i in self.matching(keys) for s in self.places[i][len(keys)])]
        options = [span for span in options if not any(_overlap(span, r) for r in right)]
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
