"""Trains the proposer: python -m training.proposer DATA"""

import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import typer
from torch import Tensor
from torch.nn.functional import cross_entropy, softplus

from adhoc.extract.neural.proposer import NAME_TYPES, TOKEN_TYPES, Glance, Glancer, tokens_within
from adhoc.extract.neural.weights import MINILM, PROPOSER, base_file, base_weights
from adhoc.model.page import Passage
from adhoc.model.relation import Relation
from adhoc.rank import files
from adhoc.session.session import builtin_relations
from adhoc.values.words import stems
from relpredict.features import Floats
from relpredict.tokens import tokenize
from training import labels
from training.fit import Trainer, restore, save
from training.labels import Labelled, Part
from training.network import Network

STAGES = ((3000, 1.5e-3), (900, 8e-4))
"""The most older labels of a relation, and the learning rate."""
PASSAGES_A_ROUND = 2000
FACT_WEIGHT = 3.0  # a fact that the proposer misses is lost, and a false alarm only costs time
UNLIKELY, UNLIKELY_WEIGHT = 0.04, 0.15
"""A passage counts weakly against the other relations whose predictors give it less than this."""
TYPE_WEIGHT = 0.3


@dataclass(frozen=True)
class Example:
    prompt: Glance
    fact_weights: Floats
    blank_weights: Floats
    names: list[tuple[list[int], int]]
    """The tokens of each labelled name, and its type."""


def loss_of(example: Example, outputs: Tensor) -> Tensor:
    logits = outputs[:, len(NAME_TYPES) :].amax(0)
    loss = softplus(-logits) @ torch.from_numpy(example.fact_weights)
    loss = loss + softplus(logits) @ torch.from_numpy(example.blank_weights)
    for tokens, kind in example.names:
        scores = outputs[tokens, : len(NAME_TYPES)].mean(0)
        loss = loss + TYPE_WEIGHT * cross_entropy(scores, torch.tensor(kind))
    return loss


def _unlikely(relations: Sequence[Relation], passages: Sequence[Passage]) -> Floats:
    """For each passage and relation, whether it is safe to take it for no fact."""
    tokens, words = tokenize(passages), [set(stems(each.sentence)) for each in passages]
    columns = []
    for relation in relations:
        keywords = [set(stems(keyword)) for keyword in relation.keywords]
        unlikely = np.array([not any(map(own.issuperset, keywords)) for own in words])
        if model := files.read_model(files.shipped_file(relation, thesis=False)):
            unlikely &= model.chances(model.featurizer.transform(tokens)) < UNLIKELY
        columns.append(unlikely)
    return np.array(columns, np.float32).T


def _examples(
    relations: Sequence[Relation], passages: Sequence[Labelled], glancer: Glancer
) -> Iterator[Example]:
    unlikely = _unlikely(relations, [each.passage for each in passages])
    for labelled, blanks in zip(passages, unlikely * UNLIKELY_WEIGHT, strict=True):
        glance, facts = glancer(labelled.passage), np.zeros_like(blanks)
        own = relations.index(labelled.relation)
        facts[own] = FACT_WEIGHT * any(not fact.optional for fact in labelled.facts)
        blanks[own] = not labelled.facts and not labelled.only
        names = [
            (tokens_within(glance, *place), NAME_TYPES.index(key.type))
            for fact in labelled.facts[:2]
            for key in labelled.relation.keys
            if key.type in NAME_TYPES and not labels.is_unnamed(fact)
            for spelling in fact.spellings.get(key.name, ())[:1]
            for place in labels.occurrences(spelling, labelled.passage.sentence)[:1]
        ]
        yield Example(glance, facts, blanks, names)


def _chosen(
    training: Sequence[Labelled], relations: Sequence[Relation], most: int, rng: random.Random
) -> list[Labelled]:
    """All of the newest labels, and at most so many of each relation's older ones."""
    chosen = []
    for relation in relations:
        own = [each for each in training if each.relation == relation]
        older = [each for each in own if each.round < labels.CONTEXT_ROUND]
        newest = [each for each in own if each.round == labels.CONTEXT_ROUND]
        chosen += newest + rng.sample(older, min(len(older), most))
    return rng.sample(chosen, len(chosen))


def main(data: Path, first: int = 1, seed: int = 0) -> None:
    """Runs the stages from `first`, each from the weights that the one before it saved."""
    torch.manual_seed(seed)
    rng, started = random.Random(seed), time.monotonic()
    relations = list(builtin_relations().values())
    training = [each for each in labels.load(data) if each.part is Part.TRAIN]
    network = Network(base_weights(MINILM), TOKEN_TYPES, len(NAME_TYPES) + len(relations))
    network.head.bias.data[len(NAME_TYPES) :] = -2
    if first > 1:
        restore(network, PROPOSER)
    trainer = Trainer(network, loss_of, rng)
    glancer = Glancer(base_file("tokenizer.json", MINILM))
    for most, peak in STAGES[first - 1 :]:
        passages = _chosen(training, relations, most, rng)
        for start in range(0, len(passages), PASSAGES_A_ROUND):
            examples = [*_examples(relations, passages[start : start + PASSAGES_A_ROUND], glancer)]
            rate = peak * min(1, 2 * (1 - start / len(passages)))
            loss = np.mean([loss for _, _, loss in trainer.learn(examples, rate)])
            seconds = time.monotonic() - started
            print(f"{start}/{len(passages)}  loss {loss:.3f}  {seconds:.0f} s", flush=True)
        save(network, PROPOSER)


if __name__ == "__main__":
    typer.run(main)
