"""Playing many dialogues with a policy, and the figures that sum them up."""

from dataclasses import dataclass

import numpy as np

from ..dialogue.policies import Policy
from .scorer import CAUSES, SUCCESS
from .simulator import Channel, Scenario, Simulator
from .transcript import Transcript

_BATCH = 1000


@dataclass(frozen=True)
class Evaluation:
    outcomes: np.ndarray
    returns: np.ndarray
    transcripts: list[Transcript]


def play(
    scenario: Scenario,
    policy: Policy,
    dialogues: int,
    seed: int,
    transcripts: int = 0,
    channel: Channel | None = None,
) -> Evaluation:
    """Dialogue n has the same goal for every policy, and whatever the number of dialogues."""
    simulator = Simulator(scenario, min(dialogues, _BATCH), restarts=False, channel=channel)
    codec = simulator.codec
    sessions = simulator.sessions
    outcomes, returns, written = [], [], []
    for first in range(0, dialogues, len(sessions)):
        simulator.start(seed, first + np.arange(len(sessions)))
        followed = [Transcript.begin(codec, one) for one in sessions[: max(0, transcripts - first)]]
        total = np.zeros(len(sessions))
        actions = simulator.blank_actions()
        while len(going := np.flatnonzero(~sessions["is_over"])):
            actions[going] = policy(simulator.domains[going], simulator.observations[going])
            simulator.step(actions)
            total += simulator.rewards
            for index in going[going < len(followed)]:
                followed[index].follow(codec, sessions[index])
        outcomes.append(sessions["outcome"].copy())
        returns.append(total)
        written += followed
    return Evaluation(
        np.concatenate(outcomes)[:dialogues],
        np.concatenate(returns)[:dialogues],
        written[:dialogues],
    )


def summarise(outcomes: np.ndarray) -> dict[str, float]:
    """Rates run from 0 to 1. Slots and bookings are pooled over the dialogues."""

    def ratio(part: float, whole: float, if_none: float = 0.0) -> float:
        return float(part / whole) if whole else if_none

    won = outcomes["cause"] == SUCCESS
    answered = outcomes["answered"].sum()
    precision = ratio(answered, answered + outcomes["unasked"].sum())
    recall = ratio(answered, outcomes["requested"].sum(), 1.0)
    return {
        "dialogues": len(outcomes),
        "success": float(won.mean()),
        "complete": float(outcomes["complete"].mean()),
        "book": ratio(outcomes["right_bookings"].sum(), outcomes["wanted_bookings"].sum(), 1.0),
        "precision": precision,
        "recall": recall,
        "f1": ratio(2 * precision * recall, precision + recall),
        "turns_all": float(outcomes["turns"].mean()),
        "turns_success": ratio(outcomes["turns"][won].sum(), won.sum()),
        "repeated_slots": float(outcomes["repeated"].mean()),
    }


def count_failures(outcomes: np.ndarray) -> dict[str, int]:
    counts = np.bincount(outcomes["cause"], minlength=len(CAUSES))
    return {cause: int(count) for cause, count in zip(CAUSES, counts, strict=True) if cause}
