"""Muon for the matrices that learn far faster with it, and AdamW for the rest."""

import re

import torch

from training.network import Network

PACES = {
    r"\.up$": (torch.optim.Muon, 1),
    r"\.down$": (torch.optim.Muon, 1 / 3),
    r"^decoder\.(marked|qkv|mix|widen|narrow)": (torch.optim.Muon, 2),
    r"^(decoder\.(questions|distances|shift|bias))": (torch.optim.AdamW, 5),
    r"^(decoder|head)\.": (torch.optim.AdamW, 1.2),
    "": (torch.optim.AdamW, 1 / 3),
}
"""By a pattern in a parameter's name: its optimizer, and its multiple of the learning rate."""
SETTINGS = {
    torch.optim.Muon: {"momentum": 0.9, "adjust_lr_fn": "match_rms_adamw", "weight_decay": 0.05},
    torch.optim.AdamW: {"betas": (0.9, 0.98), "fused": True, "weight_decay": 0},
}


class Optimizer:
    def __init__(self, network: Network) -> None:
        self._network, self._optimizers = network, []
        left = dict(network.named_parameters())
        for pattern, (kind, pace) in PACES.items():
            if own := [left.pop(name) for name in list(left) if re.search(pattern, name)]:
                self._optimizers.append((kind(own, **SETTINGS[kind]), pace))

    def step(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 2.0)
        for optimizer, pace in self._optimizers:
            optimizer.param_groups[0]["lr"] = rate * pace
            optimizer.step()
            optimizer.zero_grad()
