"""What both learners share: reading a table of choices, and moving it towards targets."""

from typing import Any

import numpy as np

from ...dialogue.kernel import kernel
from ...envs.terminal.borrowing import borrowing
from ...envs.terminal.floor import CHECKPOINTS, Routes
from ...envs.terminal.layout import Kind
from ...envs.terminal.simulation import BEFORE_CHECK_IN, BEFORE_SECURITY, NOBODY, span
from .agents import CHECK_IN, WAIT_AT_GATE


@borrowing
@kernel
def best_of(
    routes: Routes, passenger: Any, group: int, taste: np.ndarray, values: np.ndarray, row: int
) -> tuple[int, float]:
    """The facility of a group that the passenger's agent values most, and that value."""
    agent = passenger["agent"]
    best, most = NOBODY, -np.inf
    for member in range(*span(routes, passenger, group)):
        place = routes.members[member]
        value = taste[agent, place] + values[agent, row, place]
        if value > most:
            best, most = place, value
    return best, most


@borrowing
@kernel
def best_step(
    routes: Routes, passenger: Any, taste: np.ndarray, values: np.ndarray, row: int
) -> tuple[int, float]:
    """Agents choose their checkpoint. For the other steps the facility is NOBODY."""
    if passenger["stage"] == BEFORE_SECURITY:
        return best_of(routes, passenger, CHECKPOINTS, taste, values, row)
    choice = CHECK_IN if passenger["stage"] == BEFORE_CHECK_IN else WAIT_AT_GATE
    return NOBODY, float(values[passenger["agent"], row, choice])


@borrowing
@kernel
def choice_of(kinds: np.ndarray, place: int) -> int:
    """The column of the tables that a visit to a facility belongs to."""
    if kinds[place] == Kind.COUNTER:
        return len(kinds) + 2 + CHECK_IN
    return len(kinds) + 2 + WAIT_AT_GATE if kinds[place] == Kind.GATE else place


@kernel
def nudge(table: np.ndarray, entries: np.ndarray, targets: np.ndarray, rate: float) -> None:
    """Move each entry of a flat table towards the mean of its targets, which are used up.

    One step a round for each entry keeps the pace of learning the same however many passengers
    an agent plays.
    """
    samples = np.zeros(len(table), np.int32)
    for index, entry in enumerate(entries):
        if entry != NOBODY:
            samples[entry] += 1
            targets[index] -= table[entry]
    for index, entry in enumerate(entries):
        if entry != NOBODY:
            table[entry] += rate * targets[index] / samples[entry]
