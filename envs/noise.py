"""A recogniser's mistakes, between what the user says and what the system hears."""

import numpy as np

from ..dialogue.codes import ANY, INFORM, REQUEST, UNLISTED, Utterance, say
from ..dialogue.database import Schema
from ..dialogue.kernel import Array, kernel
from .chance import Chance, any_of, happens
from .goals import any_value

# Of corrupted values and requests, the share heard as another. All other corrupted acts are lost.
_SUBSTITUTED = 0.7


@kernel
def mishear(
    schemas: Array[Schema],
    table: np.ndarray,
    choices: np.ndarray,
    noise: float,
    chance: Chance,
    said: Utterance,
    heard: Utterance,
) -> None:
    heard.count = 0
    for index in range(said.count):
        act = said.acts[index]
        slot, value = act.slot, act.value
        if noise > 0 and happens(chance, noise):
            schema = schemas[act.domain]
            if slot < 0 or not happens(chance, _SUBSTITUTED):
                continue
            if act.intent == INFORM:
                value = any_value(schema, table, choices, slot, chance)
                value = ANY if value == UNLISTED else value
            elif act.intent == REQUEST and schema.requestable:
                slot = any_of(chance, schema.requestable)
        say(heard, act.intent, act.domain, slot, value)
