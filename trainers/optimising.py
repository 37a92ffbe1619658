"""Optimisers over a network's flat weights."""

import math
from typing import Any

import torch

from .network import Network
from .settings import OptimiserName


def make_optimiser(name: OptimiserName, network: Network, rate: float) -> Any:
    if name == "adam":
        return torch.optim.Adam([network.flat], rate, fused=True)
    return torch.optim.RMSprop([network.flat], rate)


def descend(optimiser: Any, largest_norm: float = math.inf) -> None:
    """Clip the gradient, step, and clear it in place, since the layers hold views of it."""
    gradient = optimiser.param_groups[0]["params"][0].grad
    norm = float(gradient.norm())
    if not math.isfinite(norm):
        raise FloatingPointError("the gradient is not finite; try a lower learning rate")
    if norm > largest_norm:
        gradient.mul_(largest_norm / norm)
    optimiser.step()
    gradient.zero_()
