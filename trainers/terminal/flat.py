"""The baseline without a hierarchy: semi-Markov Q-learning over every state and facility."""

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
    span,
)
from .choices import best_of, best_step, choice_of

ROWS, SUBTASKS = STATES, 0


@borrowing
@kernel
def behave(
    routes: Routes,
    day: Day,
    rng: np.random.Generator,
    taste: np.ndarray,
    values: np.ndarray,
    _completions: np.ndarray,
    epsilon: float,
) -> None:
    while True:
        number = next_decision(routes, day, rng)
        if number == NOBODY:
            return
        passenger = day.passengers[number]
        state = observe(routes, day, number)
        kinds = open_services(routes, passenger)
        explores = rng.random() < epsilon

        place, most = best_step(routes, passenger, taste, values, state)
        options = 1
        if explores and place != NOBODY:
            first, end = span(routes, passenger, CHECKPOINTS)
            place, options = pick(routes, passenger, CHECKPOINTS, rng), end - first
        for kind in range(SERVICE_KINDS):
            if kinds >> kind & 1:
                group = service_group(passenger, kind)
                best, value = best_of(routes, passenger, group, taste, values, state)
                if explores:
                    first, end = span(routes, passenger, group)
                    options += end - first
                    if rng.random() * options < end - first:
                        place = pick(routes, passenger, group, rng)
                elif value > most:
                    place = best
                most = max(most, value)
        if place == NOBODY:
            place = quickest_step(routes, day, number)
        send(routes, day, number, place, state, most)


@kernel
def lessons(
    trajectories: Trajectories,
    kinds: np.ndarray,
    rewards: np.ndarray,
    missed_cost: float,
    decay_per_second: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Entries of Q and their targets. There are no completion values."""
    passengers, visits = trajectories
    entries = np.full(len(visits), NOBODY, np.int64)
    for index, visit in enumerate(visits):
        if visit["previous"] == NOBODY:
            continue
        passenger = passengers[visit["passenger"]]
        row = passenger["agent"] * STATES + visit["state"]
        entries[index] = row * (len(kinds) + 2) + choice_of(kinds, visit["place"])
        if passenger["visit"] == index and passenger["outcome"] == MISSED:
            rewards[index] -= missed_cost
        before = visits[visit["previous"]]
        seconds = before["walk"] + before["wait"] + before["stay"]
        rewards[visit["previous"]] += np.exp(-decay_per_second * seconds) * visit["value"]
    return entries, rewards, np.zeros(0, np.int64), np.zeros(0, np.float32)
