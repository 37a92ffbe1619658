"""MAXQ over three stages: Q(task, s, a) = V(a, s) + C(task, s, a).

    stage ── step ───── check in or a counter | a checkpoint | wait at the gate
        └─── service ── catering | shopping | toilet | water ── a facility

A visit's reward does not depend on the state, so a leaf's V is one number, shared by all stages.
A subtask that ends with its only child needs no C of its own beyond its pseudo-reward, which is
the cost of going on to miss the flight. As in Dietterich's algorithm, a pseudo-reward guides the
choice inside its subtask and is kept out of the value that the parent sees.
"""

import numpy as np

from ...dialogue.kernel import kernel
from ...envs.terminal.borrowing import borrowing
from ...envs.terminal.floor import Routes
from ...envs.terminal.layout import SERVICE_KINDS
from ...envs.terminal.simulation import (
    NOBODY,
    STATES,
    Day,
    next_decision,
    observe,
    open_services,
    pick,
    quickest_step,
    send,
    service_group,
    step_group,
)
from .choices import Targets, best_of, best_step, suggest

# Completion values: the service subtask's for each kind come first, then the stage's two.
SERVICE, STEP = SERVICE_KINDS, SERVICE_KINDS + 1
ROWS, SUBTASKS = 1, STEP + 1


@borrowing
@kernel
def behave(
    routes: Routes,
    day: Day,
    rng: np.random.Generator,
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

        place, q_step = best_step(routes, passenger, values, 0)
        q_step += completions[agent, state, STEP]
        explores_kind = rng.random() < epsilon
        service, group, q_kind, q_service, options = NOBODY, NOBODY, -np.inf, -np.inf, 0
        for kind in range(SERVICE_KINDS):
            if kinds >> kind & 1:
                options += 1
                members = service_group(passenger, kind)
                best, value = best_of(routes, passenger, members, values, 0)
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
            group = step_group(passenger)
        if place == NOBODY:
            place = quickest_step(routes, day, number)
        elif rng.random() < epsilon:
            place = pick(routes, passenger, group, rng)
        send(routes, day, number, place, state, max(q_step, q_service))


@borrowing
@kernel
def study(
    visits: np.ndarray,
    kinds: np.ndarray,
    columns: np.ndarray,
    rewards: np.ndarray,
    next_values: np.ndarray,
    missed_costs: np.ndarray,
    values: Targets,
    completions: Targets,
) -> None:
    for index in range(len(visits)):
        visit = visits[index]
        if visit["previous"] == NOBODY:
            continue
        kind = kinds[visit["place"]]
        suggest(values, visit["agent"] * (len(kinds) + 2) + columns[visit["place"]], rewards[index])
        first = (visit["agent"] * STATES + visit["state"]) * SUBTASKS
        pseudo_reward = -missed_costs[visit["passenger"]]
        if kind < SERVICE_KINDS:
            suggest(completions, first + kind, pseudo_reward)
            suggest(completions, first + SERVICE, next_values[index])
        else:
            suggest(completions, first + STEP, pseudo_reward)
