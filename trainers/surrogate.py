"""PPO's clipped objective for sets of acts, and its slope in closed form.

A test holds the gradient to that of RLlib's own loss.
"""

from typing import NamedTuple

import numpy as np
import torch

from ..dialogue.kernel import inlined_kernel, kernel
from .settings import PPOSettings

_ONE = np.float32(1)


class Decisions(NamedTuple):
    # [decision, act]: 1 for each act that could be said, and for each that was.
    masks: np.ndarray
    actions: np.ndarray
    # The probability of the whole set, under the policy that drew it.
    likelihoods: np.ndarray
    advantages: np.ndarray


def draw(
    logits: np.ndarray, masks: np.ndarray, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A set of acts for each row, and its probability."""
    actions, likelihoods = np.empty(logits.shape, np.int8), np.empty(len(logits))
    coins = generator.random(logits.shape, np.float32)
    _draw(_sigmoid(logits), masks, coins, actions, likelihoods)
    return actions, likelihoods


def surrogate(
    logits: np.ndarray, decisions: Decisions, rows: np.ndarray, settings: PPOSettings
) -> tuple[float, np.ndarray, float]:
    """On `rows`: the clipped loss, its slope at each logit with the entropy bonus, and the KL."""
    slopes, ratios = _sigmoid(logits), np.empty(len(rows))
    loss = _surrogate(
        logits, decisions, rows, settings.clip, settings.entropy_bonus, slopes, ratios
    )
    # Estimated from the drawn sets. A ratio is 0 where a chance has been rounded to 1.
    divergence = (ratios - 1 - np.log(ratios + 1e-12)).sum() / len(rows)
    return loss, slopes, float(divergence)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    # Several times as fast as SciPy's or a kernel's.
    return torch.from_numpy(logits).sigmoid().numpy()


@inlined_kernel
def _likelihood(chances: np.ndarray, mask: np.ndarray, action: np.ndarray) -> float:
    product = 1.0
    for act in range(len(chances)):
        product *= abs(np.float32(1 - action[act]) - chances[act] * np.float32(mask[act]))
    return product


@kernel
def _draw(
    chances: np.ndarray,
    masks: np.ndarray,
    coins: np.ndarray,
    actions: np.ndarray,
    likelihoods: np.ndarray,
) -> None:
    for row in range(len(chances)):
        for act in range(chances.shape[1]):
            actions[row, act] = coins[row, act] < chances[row, act] * masks[row, act]
        likelihoods[row] = _likelihood(chances[row], masks[row], actions[row])


@kernel
def _surrogate(
    logits: np.ndarray,
    decisions: Decisions,
    rows: np.ndarray,
    clip: float,
    entropy_bonus: float,
    chances: np.ndarray,
    ratios: np.ndarray,
) -> float:
    """Overwrites `chances` with the slopes."""
    loss, bonus = 0.0, np.float32(entropy_bonus / len(rows))
    for at, row in enumerate(rows):
        mask, action = decisions.masks[row], decisions.actions[row]
        advantage = decisions.advantages[row] / len(rows)
        ratio = ratios[at] = _likelihood(chances[at], mask, action) / decisions.likelihoods[row]
        free, clipped = advantage * ratio, advantage * min(max(ratio, 1 - clip), 1 + clip)
        loss -= min(free, clipped)
        pull = np.float32(free if free <= clipped else 0)
        for act in range(len(mask)):
            chance = chances[at, act]
            entropy_slope = -logits[at, act] * chance * (_ONE - chance)
            gain = pull * (np.float32(action[act]) - chance) + bonus * entropy_slope
            chances[at, act] = -gain * np.float32(mask[act])
    return float(loss)
