"""Trains the extractor's updates: python -m training.extractor DATA"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
import typer

from adhoc.extract.neural.dialogue import Candidate
from adhoc.extract.neural.prompts import Prompter
from adhoc.extract.neural.weights import UPDATES, base_file, base_weights
from adhoc.session.session import builtin_relations
from training import labels
from training.answers import answers, facts_matched
from training.examples import Dialogue, KeyTurn, Turn, shouted
from training.fit import fit, restore, save
from training.labels import Labelled, Part
from training.network import Network

CHECKPOINTS = Path("build")
SHOUTED_SHARE = 0.02
ERRORS_A_PASSAGE = 2


class Curriculum:
    def __init__(self, data: Path, seed: int) -> None:
        self.passages = [each for each in labels.load(data) if each.part is Part.TRAIN]
        self.prompter = Prompter(base_file("tokenizer.json"))
        self.rng = random.Random(seed)

    def turns(
        self, passages: Sequence[Labelled], facts: float, empty: float, wrong: float
    ) -> list[Turn]:
        """From those shares of the passages with facts and without, and with wrong answers."""
        rng = self.rng
        return [
            turn
            for each in passages
            if rng.random() < (facts if each.facts else empty)
            for told in [shouted(each) if rng.random() < SHOUTED_SHARE else each]
            for turn in Dialogue(told, self.prompter, rng).turns(wrong)
        ]

    def own_errors(self, passages: Sequence[Labelled], checkpoint: Path) -> list[Turn]:
        """Turns that refuse the wrong answers which the checkpoint gives."""
        asked = [(each.relation, each.passage) for each in passages]
        found = answers(checkpoint, asked, keys_only=True)
        return [t for pair in zip(passages, found, strict=True) for t in self._refusals(*pair)]

    def _refusals(self, labelled: Labelled, found: Sequence[Candidate]) -> Iterator[Turn]:
        dialogue = Dialogue(labelled, self.prompter, self.rng)
        wrong = [each for each in found if not facts_matched(labelled, each)]
        for candidate in wrong[:ERRORS_A_PASSAGE]:
            yield dialogue.refusal(candidate.keys)
        firsts = [
            each.keys[:1]
            for each in wrong
            if len(each.keys) > 1 and not facts_matched(labelled, each, keys=1)
        ]
        for keys in firsts[:1]:
            yield KeyTurn(self.prompter.ask_key(labelled.relation, dialogue.tokens, keys), [], [])

    def epochs(self, stage: int) -> list[list[Turn]]:
        easy = [each for each in self.passages if each.round == 1]
        hard = [each for each in self.passages if each.round > 1 and each.source == "ours"]
        invented = [each for each in self.passages if each.source == "invented"]
        if stage == 1:
            return [self.turns(easy, 0.8, 0.45, 0.2)]
        if stage == 2:
            builtins = builtin_relations()
            builtin = [each for each in invented if each.relation.name in builtins]
            return [self.turns(easy, 1, 0.45, 0.15) + self.turns(builtin, 1, 1, 0.3)]
        errors = self.own_errors(hard, checkpoint_of(2))
        public = [each for each in easy if each.source != "ours"]
        return [
            self.turns(hard, 1, 1, 0) + errors + self.turns(invented, 0.6, 0.6, 0.3),
            self.turns(hard, 0.5, 0.4, 0)
            + self.rng.sample(errors, len(errors) // 3)
            + self.turns(invented, 0.4, 0.4, 0.3)
            + self.turns(public, 0.8, 0.3, 0.15),
        ]


def checkpoint_of(stage: int) -> Path:
    return CHECKPOINTS / f"stage{stage}.safetensors"


def main(data: Path, first: int = 1, last: int = 3, seed: int = 0) -> None:
    """Runs the stages from `first` to `last`, each going on from the one before."""
    torch.manual_seed(seed)
    network = Network(base_weights())
    CHECKPOINTS.mkdir(exist_ok=True)
    for stage in range(first, last + 1):
        if stage > 1:
            restore(network, checkpoint_of(stage - 1))
        curriculum = Curriculum(data, seed + stage)
        epochs = curriculum.epochs(stage)
        print(f"stage {stage}: {[len(turns) for turns in epochs]} turns", flush=True)
        fit(network, epochs, 1.5e-3 if stage == 1 else 1.1e-3, curriculum.rng)
        save(network, checkpoint_of(stage))
    if last == 3:
        save(network, UPDATES)


if __name__ == "__main__":
    typer.run(main)
