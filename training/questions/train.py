"""Trains the updates for users' own relations: python -m training.questions.train DATA"""

import random
import shutil
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import torch
import typer

from adhoc.extract.neural.questions.prompts import Prompter
from adhoc.extract.neural.weights import GENERAL, ROBERTA, base_file
from training import labels
from training.labels import Labelled, Part
from training.network import Network
from training.questions.examples import Dialogue, KeyTurn, Turn, shouted
from training.questions.fit import Trainer
from training.questions.losses import mistake_in
from training.questions.network import dialogue_network
from training.questions.pruning import prune

BUILD = Path("build")
RATE = 4.5e-4
PASSAGES_A_ROUND = 500
SHOUTED_SHARE = 0.02
MADE_UP_SHARE = 0.08  # of passages that get a wrong answer to refuse, beside the model's own
WIDTHS = (2304, 1856, 1536)  # of the 3,072 neurons of a feed-forward layer
PASSAGES_A_PRUNING = 400
REPEATED_SHARE = 0.5
EASIEST = 0.15  # added to a passage's loss, so that some of the easy ones are repeated too


class Course:
    def __init__(self, data: Path, seed: int) -> None:
        self.data = data
        self.passages = [each for each in labels.load(data) if each.part is Part.TRAIN]
        self.prompter = Prompter(base_file("tokenizer.json", ROBERTA))
        self.rng = random.Random(seed)
        self.started = time.monotonic()

    def turns(self, labelled: Labelled) -> list[Turn]:
        told = shouted(labelled) if self.rng.random() < SHOUTED_SHARE else labelled
        return [*Dialogue(told, self.prompter, self.rng).turns(MADE_UP_SHARE)]

    def narrow(self, network: Network) -> None:
        for width in WIDTHS:
            sample = self.rng.sample(self.passages, PASSAGES_A_PRUNING)
            prune(network, [turn for each in sample for turn in self.turns(each)], width, self.rng)

    def teach(self, network: Network, passages: Sequence[Labelled], rate: float) -> None:
        """Goes over all the passages, then over the harder half, at a rate that falls to zero."""
        trainer, share = Trainer(network, self.rng), REPEATED_SHARE / (1 + REPEATED_SHARE)
        losses = self._epoch(trainer, passages, rate, 1, share)
        # The smaller sources set the conventions, so they count as harder than they are.
        order = sorted(
            zip(passages, losses, strict=True),
            key=lambda pair: self.rng.expovariate(
                min(pair[1], 1) + EASIEST + 0.3 * (pair[0].source != "ours")
            ),
        )
        harder = [each for each, _ in order[: int(len(order) * REPEATED_SHARE)]]
        self._epoch(trainer, harder, rate, share, 0)

    def _epoch(
        self,
        trainer: Trainer,
        passages: Sequence[Labelled],
        peak: float,
        left: float,
        left_after: float,
    ) -> list[float]:
        """Each passage's loss. Wrong answers that a round gives are refused in the next.

        `left` and `left_after` are the shares of the stage that remain at its start and its end.
        """
        order = self.rng.sample(range(len(passages)), len(passages))
        losses: dict[int, float] = defaultdict(float)
        refusals: list[Turn] = []
        for first in range(0, len(order), PASSAGES_A_ROUND):
            numbers = order[first : first + PASSAGES_A_ROUND]
            owners = {turn: number for number in numbers for turn in self.turns(passages[number])}
            turns, refusals = [*owners, *refusals], []
            rate = peak * min(1, 1.25 * (left + (left_after - left) * first / len(order)))
            for turn, outputs, loss in trainer.learn(turns, rate):
                if turn in owners:
                    losses[owners[turn]] += loss
                if isinstance(turn, KeyTurn) and (wrong := mistake_in(turn, outputs)):
                    refusals += turn.dialogue.refusal((*turn.keys, wrong))
            print(
                f"{first + len(numbers)}/{len(order)}  {len(turns)} turns  "
                f"loss {mean(losses[number] for number in numbers):.3f} a passage  "
                f"{time.monotonic() - self.started:.0f} s",
                flush=True,
            )
            trainer.network.save(BUILD / "latest.safetensors")
        return [losses[number] for number in range(len(passages))]


def checkpoint_of(stage: int) -> Path:
    return BUILD / f"stage{stage}.safetensors"


def main(data: Path, first: int = 1, seed: int = 0) -> None:
    """Runs the three stages from `first`."""
    torch.manual_seed(seed)
    course = Course(data, seed)
    varied = [each for each in course.passages if each.source == "varied"]
    usual = [p for p in course.passages if p.source != "varied" and p.round < labels.DOUBTFUL_ROUND]
    BUILD.mkdir(exist_ok=True)
    for stage in range(first, 4):
        network = dialogue_network()
        if stage > 1:
            network.restore(checkpoint_of(stage - 1))
        if stage == 1:
            course.teach(network, [each for each in usual if each.round <= 2], RATE)
            course.narrow(network)
        elif stage == 2:
            course.teach(network, usual, RATE)
        else:  # long training on few questions makes it deaf to new ones
            course.teach(network, varied + course.rng.sample(usual, len(varied)), RATE / 2)
        network.save(checkpoint_of(stage))
    shutil.copy(checkpoint_of(3), GENERAL)


if __name__ == "__main__":
    typer.run(main)
