"""MAXQ over three stages: Q(task, s, a) = V(a, s) + C(task, s, a).

    stage ── step ───── check in | a checkpoint | wait at the gate
        └─── service ── catering | shopping | toilet | water ── a facility

A visit's reward does not depend on the state, so a leaf's V is one number, shared by all stages.
A subtask that ends with its only child needs no C of its own beyond its pseudo-reward, which is
the cost of going on to miss the flight. As in Dietterich's algorithm, a pseudo-reward guides the
choice inside its subtask and is kept out of the value that the parent sees.
"""

import numpy as np

from ...dialogue.kernel import kernel
from ...envs.terminal.borrowing import borrowing
from ...envs.terminal.floor import CHECKPOINTS, Routes
from ...envs.terminal.layout import SERVICE_KINDS
from ...envs.terminal.simulation import (
    MISSED,
    NOBODY,
    STATES,
    Day,
    Trajectories,
    next_decision,
    observe,
    open_services,
    pick,
    quickest_step,
    send,
    service_group,
)
from .choices import best_of, best_step, choice_of

# Completion values: the service subtask's for each kind come first, then the stage's two.
SERVICE, STEP = SERVICE_KINDS, SERVICE_KINDS + 1
ROWS, SUBTASKS = 1, STEP + 1


@borrowing
@kernel
def behave(
    routes: Routes,
    day: Day,
    rng: np.random.Generator,
    taste: np.ndarray,
    values: np.ndarray,
    completions: np.ndarray,
    epsilon: float,
) -> None:
    """Descend the hierarchy at each decision, epsilon-greedily at every level."""
    while True:
        number = next_decision(routes, day, rng)
        if number == NOBODY:
            return
        passenger = day.passengers[number]
        agent, state = passenger["agent"], observe(routes, day, number)
        kinds = open_services(routes, passenger)

        place, q_step = best_step(routes, passenger, taste, values, 0)
        q_step += completions[agent, state, STEP]
        explores_kind = rng.random() < epsilon
        service, group, q_kind, q_service, options = NOBODY, NOBODY, -np.inf, -np.inf, 0
        for kind in range(SERVICE_KINDS):
            if kinds >> kind & 1:
                options += 1
                members = service_group(passenger, kind)
                best, value = best_of(routes, passenger, members, taste, values, 0)
                is_best = value + completions[agent, state, kind] > q_kind
                if is_best:
                    q_kind = value + completions[agent, state, kind]
                    q_service = value + completions[agent, state, SERVICE]
                if rng.random() * options < 1 if explores_kind else is_best:
                    service, group = best, members

        wants_service = rng.random() < 0.5 if rng.random() < epsilon else q_service > q_step
        if kinds and wants_service:
            place = service
        else:
            group = CHECKPOINTS
        if place == NOBODY:
            place = quickest_step(routes, day, number)
        elif rng.random() < epsilon:
            place = pick(routes, passenger, group, rng)
        send(routes, day, number, place, state, max(q_step, q_service))


@kernel
def lessons(
    trajectories: Trajectories,
    kinds: np.ndarray,
    rewards: np.ndarray,
    missed_cost: float,
    decay_per_second: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Entries of V and their targets, then entries of C and theirs."""
    passengers, visits = trajectories
    leaves = np.full(len(visits), NOBODY, np.int64)
    subtasks = np.full(2 * len(visits), NOBODY, np.int64)
    completed = np.zeros(2 * len(visits), np.float32)
    for index, visit in enumerate(visits):
        if visit["previous"] == NOBODY:
            continue
        passenger, kind = passengers[visit["passenger"]], kinds[visit["place"]]
        leaves[index] = passenger["agent"] * (len(kinds) + 2) + choice_of(kinds, visit["place"])
        first = (passenger["agent"] * STATES + visit["state"]) * SUBTASKS
        # A step ends the stage, and any other visit ends the service subtask.
        subtasks[2 * index] = first + (kind if kind < SERVICE_KINDS else STEP)
        completed[2 * index] = -missed_cost * (passenger["outcome"] == MISSED)

        before = visits[visit["previous"]]
        if kinds[before["place"]] < SERVICE_KINDS:
            seconds = before["walk"] + before["wait"] + before["stay"]
            entry = (passenger["agent"] * STATES + before["state"]) * SUBTASKS + SERVICE
            subtasks[2 * index + 1] = entry
            completed[2 * index + 1] = np.exp(-decay_per_second * seconds) * visit["value"]
    return leaves, rewards, subtasks, completed
