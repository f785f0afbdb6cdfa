"""The turns that see the earlier sentences: who a reference means, and what a follow-up adds."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from adhoc.extract.neural.dialogue import Candidate, Dialogue, fill_in, key_answers
from adhoc.extract.neural.encoder import Outputs
from adhoc.extract.neural.heads import VERDICT
from adhoc.extract.neural.prompts import SENTENCE, Prompt, Span, detail_passes, earlier_sentences
from adhoc.extract.references import refers
from adhoc.model.mention import Finding
from adhoc.model.page import Passage
from adhoc.model.relation import ColumnType
from adhoc.names.keys import name_key

HOPELESS_VERDICT = -2.0
NAME_FLOOR = -4.0  # a logit; weaker names change no chance that matters
SURE_FOLLOW_UP = 0.5
OWN_SECTION = "About "
"""Starts a press release's section on one company, which is read as a page of its own."""

Read = Callable[[Sequence[Passage]], list[list[Finding]]]


def with_names(
    dialogue: Dialogue, passages: Sequence[Passage], found: Sequence[Candidate]
) -> list[Candidate]:
    """Asks who is meant by each company that its sentence does not name."""
    kept = [each for each in found if each.verdict > HOPELESS_VERDICT]
    for number, key in enumerate(dialogue.relation.keys):
        if key.type is not ColumnType.COMPANY:
            continue
        unnamed = [each for each in kept if not _is_named(each, number, passages[each.passage])]
        groups = _by_reference(unnamed, number)
        prompts = [
            _ask_meant(dialogue, each, number, passages[each.passage]) for each, *_ in groups
        ]
        for group, prompt, outputs in zip(groups, prompts, dialogue.encode(prompts), strict=True):
            name, chance = _likeliest_name(prompt, outputs)
            for each in group:
                each.naming += math.log(chance)
                if name:
                    each.spans[key.name] = name
                elif each.tokens.sections[each.keys[number][0]] != SENTENCE:
                    del each.spans[key.name]  # a reference stays, since the page may tell
        kept = [each for each in kept if key.name in each.spans]
    return kept


def _by_reference(candidates: Sequence[Candidate], key: int) -> list[list[Candidate]]:
    """Those that rest on the same words, which need to be asked about only once."""
    groups: dict[tuple[int, Span], list[Candidate]] = defaultdict(list)
    for each in candidates:
        groups[each.passage, each.keys[key]].append(each)
    return list(groups.values())


def _is_named(candidate: Candidate, key: int, passage: Passage) -> bool:
    span, tokens = candidate.keys[key], candidate.tokens
    return tokens.sections[span[0]] == SENTENCE and not refers(tokens.spelling(span), passage)


def _ask_meant(dialogue: Dialogue, candidate: Candidate, key: int, passage: Passage) -> Prompt:
    prompter, relation = dialogue.prompter, dialogue.relation
    earlier = earlier_sentences(passage)
    if passage.heading.startswith(OWN_SECTION) and passage.heading in earlier:
        earlier = earlier[earlier.index(passage.heading) + 1 :]
        passage = replace(passage, title=passage.heading.removeprefix(OWN_SECTION), heading="")
    wide = prompter.tokens_in_context(passage, earlier)
    return prompter.ask_meant(relation, key, candidate.tokens, candidate.keys, wide)


def _likeliest_name(prompt: Prompt, outputs: Outputs) -> tuple[str, float]:
    """With its chance, to which its longer and shorter forms add. Empty if none is in view."""
    answers = key_answers(prompt, outputs, (), NAME_FLOOR)
    names = [prompt.tokens.spelling(span) for span, _ in answers]
    odds = np.exp([logit for _, logit in answers])
    if odds.max(initial=0) < 1:
        return "", 1 / (1 + odds.sum())
    best = names[int(odds.argmax())]
    own, keys = name_key("company", best), (name_key("company", name) for name in names)
    alike = [key.startswith(own) or own.startswith(key) for key in keys]
    return best, odds[alike].sum() / (1 + odds.sum())


def follow_up(dialogue: Dialogue, passage: Passage, logit: float, read: Read) -> list[Finding]:
    """What a sentence such as "The deal closed in May" adds to the fact last told of.

    Nothing if that sentence tells of several, and this one could be about more than one.
    """
    told = ((earlier.sentence, read([earlier])[0]) for earlier in _nearest_first(passage))
    sentence, facts = next((pair for pair in told if pair[1]), ("", []))
    shown = [text for text in dict.fromkeys([sentence, passage.before]) if text != passage.title]
    relation, tokens = dialogue.relation, dialogue.prompter.tokens_in_context(passage, shown)
    keys = [{key.name: fact.spans[key.name] for key in relation.keys} for fact in facts]
    prompts = [dialogue.prompter.ask_follow_up(relation, tokens, [*own.values()]) for own in keys]
    findings = []
    for fact, own, prompt, outputs in zip(
        facts, keys, prompts, dialogue.encode(prompts), strict=True
    ):
        candidate = Candidate(0, tokens, spans=dict(own))
        fill_in(candidate, detail_passes(relation)[0], prompt, outputs, familiar=True)
        chance = sigmoid(logit) * sigmoid(float(outputs[0, VERDICT]))
        if chance >= SURE_FOLLOW_UP and len(candidate.spans) > len(own):
            confidence = round(min(chance, fact.confidence), 3)
            findings.append(Finding(candidate.spans, confidence, follows=sentence))
    # Several buyers of one company are one deal.
    targets = {finding.spans[relation.keys[-1].name] for finding in findings}
    return findings if len(targets) == 1 else []


def _nearest_first(passage: Passage) -> Iterator[Passage]:
    """The earlier sentences as passages of their own, and last the title."""
    earlier = earlier_sentences(passage)
    while earlier:
        sentence = earlier.pop()
        before, further = "".join(earlier[-1:]), tuple(earlier[:-1])
        yield replace(passage, before=before, sentence=sentence, earlier=further)
    yield Passage("", "", passage.title)


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
