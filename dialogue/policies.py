"""Policies: each maps a batch of observations, and the domain of each, to actions."""

from collections.abc import Callable, Mapping

import numpy as np

from .actions import DOMAIN_ACTIONS, SLOT_ACTIONS, action_count
from .features import DOMAIN_FEATURES, SLOT_FEATURES, feature_count
from .world import World

# (domain numbers, observations laid out for the world's widest domain) -> one bit for each act
Policy = Callable[[np.ndarray, np.ndarray], np.ndarray]
Weights = Mapping[str, np.ndarray]


def section(tensors: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    """The tensors named `prefix/...`, without the prefix."""
    start = f"{prefix}/"
    return {name.removeprefix(start): tensors[name] for name in tensors if name.startswith(start)}


def logits(weights: Weights, features: np.ndarray) -> np.ndarray:
    """A trained network without torch, which takes seconds to import."""
    layers = len(weights) // 2
    for layer in range(layers):
        features = features @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]
        if layer < layers - 1:
            np.maximum(features, 0, out=features)
    return features


def likeliest_acts(weights: Weights, features: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The likeliest set of acts that is not empty: all above even odds, and always the best one."""
    odds = np.where(masks > 0, logits(weights, features), -np.inf)
    return ((odds > 0) | (odds == odds.max(axis=1, keepdims=True))).view(np.int8)


class LonePolicy:
    """One agent, on observations laid out for its own domain."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._features = weights["0.weight"].shape[1]

    def __call__(self, domains: np.ndarray, observations: np.ndarray) -> np.ndarray:
        end = self._features
        return likeliest_acts(self._weights, observations[:, :end], observations[:, end:])


class AgentsPolicy:
    """Hands each observation to its domain's agent."""

    def __init__(self, world: World, agents: Mapping[str, Weights]) -> None:
        self._slots = world.most_slots
        self._agents = [(len(domain.slots), agents[domain.name]) for domain in world.domains]

    def __call__(self, domains: np.ndarray, observations: np.ndarray) -> np.ndarray:
        actions = np.zeros((len(domains), action_count(self._slots)), np.int8)
        masks = observations[:, feature_count(self._slots) :]
        for domain in set(domains.tolist()):
            (slots, weights), rows = self._agents[domain], np.flatnonzero(domains == domain)
            features, acts = observations[rows, : feature_count(slots)], action_count(slots)
            actions[rows, :acts] = likeliest_acts(weights, features, masks[rows, :acts])
        return actions


class CentralPolicy:
    """One network for all domains, which is told the domain before the features."""

    def __init__(self, world: World, weights: Weights) -> None:
        self._one_hot = np.eye(len(world.domains), dtype=np.float32)
        self._agent = LonePolicy(weights)

    def __call__(self, domains: np.ndarray, observations: np.ndarray) -> np.ndarray:
        return self._agent(domains, np.hstack([self._one_hot[domains], observations]))


class RandomPolicy:
    """Says each act that the mask allows with even odds."""

    def __init__(self, world: World, seed: int) -> None:
        self._actions = action_count(world.most_slots)
        self._generator = np.random.default_rng(seed)

    def __call__(self, domains: np.ndarray, observations: np.ndarray) -> np.ndarray:
        return self._generator.integers(2, size=(len(domains), self._actions), dtype=np.int8)


class RulePolicy:
    """Asks for what it must know, offers an entity, answers what was asked and books on request.

    If it is `wary`, it has every value confirmed before it refuses or books.
    """

    def __init__(self, world: World, slots: int | None = None, wary: bool = False) -> None:
        self._wary = wary
        self._slots = slots or world.most_slots
        bits = 1 << np.arange(self._slots)
        schemas = world.schemas
        self._required = schemas["required"][:, None] & bits != 0
        self._searchable = schemas["searchable"][:, None] & bits != 0
        self._booking = schemas["booking"][:, None] & bits != 0
        self._categories = (schemas["searchable"] & ~schemas["text"])[:, None] & bits != 0

    def __call__(self, domains: np.ndarray, observations: np.ndarray) -> np.ndarray:
        seen = observations > 0.5
        end, count = feature_count(self._slots), len(domains)
        state = dict(zip(DOMAIN_FEATURES, seen.T, strict=False))
        by_slot = seen[:, len(DOMAIN_FEATURES) : end].reshape(count, self._slots, -1)
        slot = dict(zip(SLOT_FEATURES, by_slot.transpose(2, 0, 1), strict=True))

        empty = ~(slot["stated"] | slot["dontcare"] | slot["guess"])
        needed = self._required[domains] | self._booking[domains] & state["wants booking"][:, None]
        request = (needed & empty | slot["unclear"]) & ~state["no match"][:, None]
        ready = ~state["required slot missing"] & ~slot["unclear"].any(axis=1)
        begun = ~empty.all(axis=1) | state["answer owed"] | state["wants booking"]
        unasked = self._categories[domains] & empty & ~slot["questioned"]
        first_unasked = unasked & (unasked.cumsum(axis=1) == 1)
        request |= first_unasked & (ready & ~begun)[:, None]

        # A question that was brushed aside is put again in company.
        ignored = (self._required[domains] & request & slot["questioned"]).any(axis=1)
        request |= self._searchable[domains] & ~slot["owed"] & ignored[:, None]
        doubts = ~state["all confirmed"] & self._wary
        slot["owed"] = slot["owed"] & ready[:, None]

        whole = {
            "recommend": ready & begun & ~state["entity named"],
            "nooffer": state["no match"] & ~doubts,
            "book": ready & ~doubts & state["wants booking"] & ~state["booked"] & ~state["refused"],
            "reqmore": np.zeros(count, bool),
            "confirm": doubts,
        }
        each = {"request": request, "inform": slot["owed"]}
        actions = np.hstack(
            [
                np.stack([whole[name] for name in DOMAIN_ACTIONS], axis=1),
                np.stack([each[name] for name in SLOT_ACTIONS], axis=2).reshape(count, -1),
            ]
        )
        actions &= seen[:, end:]
        actions[:, DOMAIN_ACTIONS.index("reqmore")] = ~actions.any(axis=1)
        return actions.astype(np.int8)
