"""The reader in torch: the encoder, with the decoder on top of it."""

from functools import partial

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from adhoc.extract.neural import decoder, layout
from adhoc.extract.neural.questions.heads import PAIR
from adhoc.extract.neural.tokens import BEFORE, SECTIONS, SENTENCE, TITLE
from adhoc.extract.neural.views import TOKEN_TYPES
from adhoc.extract.neural.weights import GENERAL, ROBERTA
from training.network import PRECISION, Network, attend, numbers

RANK, WIDTH = 80, 192  # of the updates, and of the decoder
UNLIKELY = -4.0  # the first bias of a start or end score, since nearly all spans are wrong


def reader_network() -> Network:
    network = Network(ROBERTA, RANK, TOKEN_TYPES, layout.STATES + WIDTH)
    for name, (shape, size) in _decoder_shapes().items():
        network.decoder[name] = nn.Parameter(torch.randn(shape) * size)
    network.decoder["bias"].data[: layout.VERDICT] = UNLIKELY
    return network


def start_from_questions(network: Network) -> None:
    """The weights that answer questions already know names, and where they start and end."""
    network.restore(GENERAL, without=("types", "head", "decoder"))
    general = load_file(GENERAL)
    sections = [BEFORE, TITLE, BEFORE, SENTENCE] * (TOKEN_TYPES // SECTIONS)
    network.types.data[:] = general["types"][sections]
    weight, bias = network.head.weight.data, network.head.bias.data
    weight[: layout.LAST_KEYS] = general["head.weight"][PAIR:] * 0.5
    weight[layout.LAST_KEYS : layout.STATES] *= 0.3
    weight[layout.STATES :] *= 2
    bias[layout.LAST_KEYS : layout.STATES] = UNLIKELY


def _decoder_shapes() -> dict[str, tuple[tuple[int, ...], float]]:
    """Each array's shape, and the size of its first, random values."""
    shapes = {
        "questions": ((layout.QUESTIONS, WIDTH), 0.4),
        "marked": ((decoder.MARKED_KEYS * WIDTH, WIDTH), 0.3 * WIDTH**-0.5),
        "distances": ((decoder.MARKED_KEYS * decoder.DISTANCES, WIDTH), 0.15),
        "answers": ((WIDTH, layout.ANSWERS), 0.02),
        "own_answers": ((layout.QUESTIONS, WIDTH, layout.ANSWERS), 0),
        "bias": ((layout.ANSWERS,), 0),
    }
    for n in range(decoder.LAYERS):
        shapes[f"qkv{n}"] = (WIDTH, 3 * WIDTH), 0.7 * WIDTH**-0.5
        shapes[f"mix{n}"] = (WIDTH, WIDTH), 0.3 * WIDTH**-0.5
        shapes[f"widen{n}"] = (WIDTH, 2 * WIDTH), WIDTH**-0.5
        shapes[f"shift{n}"] = (2 * WIDTH,), 0
        shapes[f"narrow{n}"] = (2 * WIDTH, WIDTH), 0.3 * WIDTH**-0.5
    return shapes


def decode(
    network: Network, states: Tensor, questions: Tensor, distances: Tensor, seen: Tensor
) -> Tensor:
    marks = (distances[..., None] == numbers(decoder.DISTANCES, distances)).to(PRECISION)
    weights = {name: each.to(PRECISION) for name, each in network.decoder.items()}
    attend_seen = partial(attend, seen=seen)
    return decoder.decode(weights, states.to(PRECISION), questions, marks, attend_seen).float()
