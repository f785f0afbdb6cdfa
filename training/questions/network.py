"""The model that answers questions, in torch."""

import torch

from adhoc.extract.neural.layout import SPAN_HEADS
from adhoc.extract.neural.questions.heads import OUTPUTS, PAIR
from adhoc.extract.neural.questions.prompts import MARKS
from adhoc.extract.neural.tokens import SECTIONS
from adhoc.extract.neural.weights import ROBERTA, base_weights
from training.network import Network

RANK = 40


def dialogue_network() -> Network:
    """Its span heads start from the base model's own, which answers questions."""
    network = Network(ROBERTA, RANK, SECTIONS * MARKS, OUTPUTS)
    with torch.no_grad():
        network.head.bias.zero_()
        network.head.weight[:PAIR].zero_()
        network.head.weight[PAIR:] *= 0.3
        answer = torch.tensor(base_weights(ROBERTA)["answer"]) * 0.6  # it is overconfident
        network.head.weight[: 2 * SPAN_HEADS] = answer.repeat(SPAN_HEADS, 1)
        marks = torch.randn(MARKS - 1, network.words.shape[1]) * 0.03
        network.types[SECTIONS:] += marks.repeat_interleave(SECTIONS, 0)
    return network
