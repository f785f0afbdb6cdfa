"""Trains the extractor's updates: python -m training.extractor DATA"""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
import typer

from adhoc.extract.neural.prompts import Prompter
from adhoc.extract.neural.weights import base_file, base_weights
from training import labels
from training.examples import Dialogue, Turn
from training.fit import fit, save
from training.labels import Labelled, Part
from training.network import Network

SEED = 0
CHECKPOINTS = Path("build")


def first_turns(passages: Sequence[Labelled], prompter: Prompter, rng: random.Random) -> list[Turn]:
    """A short pass over part of the first round's labels."""
    return [
        turn
        for each in passages
        if each.round == 1 and rng.random() < (0.8 if each.facts else 0.45)
        for turn in Dialogue(each, prompter, rng).turns(wrong_share=0.2)
    ]


def main(data: Path) -> None:
    torch.manual_seed(SEED)
    rng = random.Random(SEED)
    prompter = Prompter(base_file("tokenizer.json"))
    passages = [each for each in labels.load(data) if each.part is Part.TRAIN]
    network = Network(base_weights())
    CHECKPOINTS.mkdir(exist_ok=True)
    turns = first_turns(passages, prompter, rng)
    print(len(turns), sum(len(t.prompt.ids) for t in turns), flush=True)
    fit(network, [turns], 1.5e-3, rng)
    save(network, CHECKPOINTS / "first.safetensors")


if __name__ == "__main__":
    typer.run(main)
