"""The controller: it holds every domain's belief, and hands a turn to the agents it concerns."""

from typing import Annotated

import numpy as np

from .actions import express
from .codes import INFORM, NO_DOMAIN, SAME, Utterance, is_reference
from .database import Schema
from .kernel import Array, Record, kernel
from .sharing import FULL, MAX_HISTORY, OFF, History, Link, carry, confirm_guesses, resolve
from .tracker import Belief, find_entity, track


class Floor(Record):
    """One conversation's routing. The beliefs lie beside it, one for each domain."""

    mode: int
    history: History
    # The domains that the user's last turn touched, and the guesses to confirm in each.
    waiting: Annotated[np.ndarray, int, MAX_HISTORY]
    new_guesses: Annotated[np.ndarray, int, MAX_HISTORY]
    waiting_count: int
    answered: int


@kernel
def remember(history: History, domain: int) -> None:
    kept = 0
    for index in range(history.count):
        if history.domains[index] != domain and (index or history.count < MAX_HISTORY):
            history.domains[kept] = history.domains[index]
            kept += 1
    history.domains[kept] = domain
    history.count = kept + 1


@kernel
def _queue_domains(floor: Floor, heard: Utterance) -> None:
    floor.waiting_count = floor.answered = 0
    for index in range(heard.count):
        domain = heard.acts[index].domain
        is_new = domain != NO_DOMAIN and floor.waiting_count < MAX_HISTORY
        for place in range(floor.waiting_count):
            is_new &= floor.waiting[place] != domain
        if is_new:
            floor.waiting[floor.waiting_count] = domain
            floor.waiting_count += 1
    # A turn that names no domain belongs to the one being talked about.
    if floor.waiting_count == 0 and floor.history.count:
        floor.waiting[0] = floor.history.domains[floor.history.count - 1]
        floor.waiting_count = 1


@kernel
def route(
    schemas: Array[Schema],
    table: np.ndarray,
    links: Array[Link],
    floor: Floor,
    beliefs: Array[Belief],
    heard: Utterance,
) -> None:
    """Track a user's turn and queue the domains that must answer. Resolves `heard` in place."""
    _queue_domains(floor, heard)
    history = floor.history
    for place in range(floor.waiting_count):
        domain = floor.waiting[place]
        schema, belief = schemas[domain], beliefs[domain]
        for index in range(heard.count):
            act = heard.acts[index]
            refers = act.intent == INFORM and act.slot >= 0 and is_reference(act.value)
            if refers and act.domain == domain:
                act.value = (
                    SAME
                    if floor.mode == OFF
                    else resolve(
                        schemas, table, links, beliefs, history, domain, act.slot, act.value
                    )
                )
        track(schema, belief, heard)
        remember(history, domain)
        floor.new_guesses[place] = 0
        if floor.mode == FULL and history.count > 1:
            floor.new_guesses[place] = carry(schemas, table, links, beliefs, history, domain)
        find_entity(schema, table, belief)


@kernel
def answer(
    schemas: Array[Schema],
    table: np.ndarray,
    floor: Floor,
    beliefs: Array[Belief],
    action: np.ndarray,
    available: bool,
    reply: Utterance,
) -> int:
    """Add the next waiting domain's confirmations and acts. Returns how many the agent said."""
    domain = floor.waiting[floor.answered]
    confirm_guesses(schemas[domain], beliefs[domain], floor.new_guesses[floor.answered], reply)
    confirmations = reply.count
    express(schemas[domain], table, beliefs[domain], action, available, reply)
    floor.answered += 1
    return reply.count - confirmations
