"""The user's agenda: a stack of things to say, in which a pushed item moves to the top."""

from typing import Annotated

from ..dialogue.codes import has
from ..dialogue.domain import MAX_SLOTS
from ..dialogue.kernel import Array, Record, kernel
from .chance import Chance, below

# Each item stands at most once, and a turn concerns few domains.
_MOST_ITEMS = 4 * MAX_SLOTS


class Item(Record):
    """An act without its value, which is looked up when it is said."""

    intent: int
    wish: int
    slot: int


class Agenda(Record):
    depth: int
    items: Annotated[Array[Item], Item, _MOST_ITEMS]


@kernel
def remove(agenda: Agenda, intent: int, wish: int, slot: int) -> None:
    kept = 0
    for index in range(agenda.depth):
        item = agenda.items[index]
        if item.intent != intent or item.wish != wish or item.slot != slot:
            agenda.items[kept] = item
            kept += 1
    agenda.depth = kept


@kernel
def push(agenda: Agenda, intent: int, wish: int, slot: int) -> None:
    remove(agenda, intent, wish, slot)
    if agenda.depth < _MOST_ITEMS:
        item = agenda.items[agenda.depth]
        item.intent, item.wish, item.slot = intent, wish, slot
        agenda.depth += 1


@kernel
def shuffle_top(agenda: Agenda, count: int, chance: Chance) -> None:
    bottom = max(0, agenda.depth - count)
    for index in range(bottom + 1, agenda.depth):
        one, other = agenda.items[index], agenda.items[bottom + below(chance, index - bottom + 1)]
        one.intent, other.intent = other.intent, one.intent
        one.wish, other.wish = other.wish, one.wish
        one.slot, other.slot = other.slot, one.slot


@kernel
def push_all(agenda: Agenda, intent: int, wish: int, slots: int, chance: Chance) -> int:
    """Push an item for each slot, in a random order. Returns how many."""
    count = slot = 0
    while slots >> slot:
        if has(slots, slot):
            push(agenda, intent, wish, slot)
            count += 1
        slot += 1
    shuffle_top(agenda, count, chance)
    return count
