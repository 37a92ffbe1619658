"""Adam and RMSprop on a network's flat weights.

`torch.optim` would do the same, but its first use imports torch's compiler, which takes each
worker as long as training an agent, and its bookkeeping outweighs so small a step.
"""

import math

import numpy as np
import torch

from .network import Network
from .settings import OptimiserName

_EPSILON = 1e-8


class Optimiser:
    def __init__(self, name: OptimiserName, network: Network, rate: float) -> None:
        self.rate, self._is_adam = rate, name == "adam"
        self._weights, self._gradient = network.flat
        self._moments = torch.zeros(2, len(self._weights))
        self._steps = 0

    def descend(self, largest_norm: float = math.inf) -> None:
        """Clip the gradient, step, and clear the gradient."""
        gradient, (mean, square) = self._gradient, self._moments
        norm = float(gradient.norm())
        if not math.isfinite(norm):
            raise FloatingPointError("the gradient is not finite; try a lower learning rate")
        if norm > largest_norm:
            gradient.mul_(largest_norm / norm)
        self._steps += 1
        mean.lerp_(gradient, 0.1 if self._is_adam else 1.0)
        square.lerp_(gradient.square(), 0.001 if self._is_adam else 0.01)
        # Adam makes up for its averages having started at zero.
        mean_part = 1 - 0.9**self._steps if self._is_adam else 1.0
        square_part = 1 - 0.999**self._steps if self._is_adam else 1.0
        scale = (square / square_part).sqrt_().add_(_EPSILON)
        self._weights.addcdiv_(mean, scale, value=-self.rate / mean_part)
        gradient.zero_()

    def state(self) -> dict[str, np.ndarray]:
        return {"moments": self._moments.numpy().copy(), "steps": np.array([self._steps])}

    def load(self, state: dict[str, np.ndarray]) -> None:
        self._moments, self._steps = torch.tensor(state["moments"]), int(state["steps"][0])
