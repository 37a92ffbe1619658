"""Coded goals, and drawing new ones in the shape of the corpus's."""

from typing import Annotated, NamedTuple

import numpy as np

from ..dialogue.codes import ANY, DAY_MINUTES, FIRST_TIME, NONE, UNLISTED, BySlot, has, is_reference
from ..dialogue.database import KEY, Schema, constrained, row_meets, search
from ..dialogue.kernel import Array, Record, kernel
from .chance import Chance, below, scramble

MAX_WISHES = 7

# One wish in four, by a hash of what it asks, is kept out of training.
TRAINING, HELD_OUT, AS_WRITTEN = range(3)
_HELD_OUT_ONE_IN = 4
_TRIES = 200
_TIME_STEP = 15


class Wish(Record):
    """One domain's part of a goal. A place is a reference to the entity of an earlier domain."""

    domain: int
    requests: int
    wants_booking: bool
    final: BySlot
    # What the user tries first. Where it differs, nothing matches or the booking is refused.
    first: BySlot


class CodedGoal(Record):
    # Wishes before `start` count as already met: they are what a lone agent's values come from.
    start: int
    count: int
    wishes: Annotated[Array[Wish], Wish, MAX_WISHES]


class Pattern(Record):
    """A wish from the corpus, with each value that repeats an earlier wish's tied to it."""

    wish: Wish
    tied: int
    tied_wish: BySlot
    tied_slot: BySlot


class Bank(NamedTuple):
    """Goals to draw from. A row of `entries` is (first pattern, wish to start at, wish count)."""

    patterns: Array[Pattern]
    entries: np.ndarray
    # [domain, slot] holds how many values a slot without a column may take, then the values.
    choices: np.ndarray


@kernel
def repeated_wish(
    schemas: Array[Schema], goal: CodedGoal, index: int, slot: int, value: int
) -> int:
    """The latest earlier wish that has `value` in a slot of the same family, or -1."""
    family = schemas[goal.wishes[index].domain].family[slot]
    for earlier in range(index - 1, -1, -1):
        wish = goal.wishes[earlier]
        schema = schemas[wish.domain]
        for other in range(schema.slots):
            if wish.final[other] == value and schema.family[other] == family:
                return earlier
    return -1


@kernel
def any_value(
    schema: Schema, table: np.ndarray, choices: np.ndarray, slot: int, chance: Chance
) -> int:
    if has(schema.in_table, slot):
        return _bound(schema, table, below(chance, schema.rows), slot, chance)
    return choices[schema.domain, slot, 1 + below(chance, choices[schema.domain, slot, 0])]


@kernel
def _bound(schema: Schema, table: np.ndarray, row: int, slot: int, chance: Chance) -> int:
    """A constraint that `row` meets: its value, or a round time a little beyond it."""
    key = table[KEY, slot, schema.first_row + row]
    if not has(schema.earliest | schema.latest, slot):
        return key
    if not FIRST_TIME <= key < FIRST_TIME + DAY_MINUTES:
        return UNLISTED
    steps, slack = (key - FIRST_TIME) // _TIME_STEP, below(chance, 4)
    steps = steps - slack if has(schema.earliest, slot) else steps + 1 + slack
    return FIRST_TIME + _TIME_STEP * max(0, min(steps, DAY_MINUTES // _TIME_STEP - 1))


@kernel
def is_held_out(schema: Schema, wish: Wish) -> bool:
    digest = scramble(wish.requests)
    for slot in range(schema.slots):
        if wish.final[slot] != NONE:
            digest = scramble(digest + 64 * int(wish.final[slot]) + slot)
    return digest % _HELD_OUT_ONE_IN == 0 and constrained(schema, wish.final) != 0


@kernel
def belongs_to(schemas: Array[Schema], goal: CodedGoal, part: int) -> bool:
    """A goal with no values at all has too few forms to divide, and belongs to every part."""
    held_out = has_values = False
    for index in range(goal.start, goal.count):
        wish = goal.wishes[index]
        held_out |= is_held_out(schemas[wish.domain], wish)
        has_values |= constrained(schemas[wish.domain], wish.final) != 0
    return part == AS_WRITTEN or not has_values or held_out == (part == HELD_OUT)


@kernel
def _redraw(
    schemas: Array[Schema],
    table: np.ndarray,
    choices: np.ndarray,
    pattern: Pattern,
    goal: CodedGoal,
    index: int,
    part: int,
    chance: Chance,
) -> bool:
    """Give a wish new values that a row meets, and that repeat just where the pattern's did."""
    wish = goal.wishes[index]
    schema = schemas[wish.domain]
    wanted = constrained(schema, wish.final)
    free = 0
    for slot in range(schema.slots):
        if has(pattern.tied, slot):
            wish.final[slot] = goal.wishes[pattern.tied_wish[slot]].final[pattern.tied_slot[slot]]
        elif has(wanted, slot) and not is_reference(wish.final[slot]):
            free |= 1 << slot
    for attempt in range(_TRIES):
        row = below(chance, schema.rows)
        if not row_meets(schema, table, row, wish.final, pattern.tied & schema.in_table):
            continue
        fits = True
        for slot in range(schema.slots):
            if has(free, slot):
                value = (
                    _bound(schema, table, row, slot, chance)
                    if has(schema.in_table, slot)
                    else any_value(schema, table, choices, slot, chance)
                )
                wish.final[slot] = value
                fits &= value != UNLISTED and repeated_wish(schemas, goal, index, slot, value) < 0
        fits = fits and row_meets(schema, table, row, wish.final, free & schema.in_table)
        # A wish with few possible values may have none on the wanted side.
        must_divide = index >= goal.start and free != 0 and attempt < _TRIES // 2
        if fits and (not must_divide or is_held_out(schema, wish) == (part == HELD_OUT)):
            return True
    return False


@kernel
def _choose_first(
    schema: Schema,
    table: np.ndarray,
    choices: np.ndarray,
    model: Wish,
    wish: Wish,
    tries: int,
    chance: Chance,
) -> None:
    """Where the model has a first choice that fails, find one that fails for this wish."""
    changed = 0
    for slot in range(schema.slots):
        wish.first[slot] = wish.final[slot]
        if model.first[slot] != model.final[slot]:
            changed |= 1 << slot
            wish.first[slot] = model.first[slot]
    changed &= schema.searchable
    for _ in range(tries if changed and not schema.dispatched else 0):
        if search(schema, table, wish.first, 0)[1] == 0:
            return
        for slot in range(schema.slots):
            if has(changed, slot) and wish.first[slot] > ANY:
                value = any_value(schema, table, choices, slot, chance)
                wish.first[slot] = wish.final[slot] if value == UNLISTED else value
    for slot in range(schema.slots):
        if has(changed, slot):
            wish.first[slot] = wish.final[slot]


@kernel
def draw_goal(
    schemas: Array[Schema],
    table: np.ndarray,
    bank: Bank,
    entry: int,
    part: int,
    goal: CodedGoal,
    chance: Chance,
) -> None:
    patterns, choices = bank.patterns, bank.choices
    first = bank.entries[entry, 0]
    goal.start, goal.count = bank.entries[entry, 1], bank.entries[entry, 2]
    redrawn = False
    for _ in range(0 if part == AS_WRITTEN else 8):
        redrawn = True
        for index in range(goal.count):
            pattern = patterns[first + index]
            goal.wishes[index] = pattern.wish
            redrawn = redrawn and _redraw(
                schemas, table, choices, pattern, goal, index, part, chance
            )
        if redrawn:
            break
    for index in range(goal.count):
        model = patterns[first + index].wish
        if not redrawn:
            goal.wishes[index] = model
        if index >= goal.start:
            schema, tries = schemas[model.domain], 8 if redrawn else 1
            wish, name = goal.wishes[index], schema.entity_slot
            _choose_first(schema, table, choices, model, wish, tries, chance)
            # Every name in a table matches, but agents must learn to refuse one that is in none.
            tries_other_name = name >= 0 and NONE != model.first[name] != model.final[name]
            if part == TRAINING and tries_other_name and wish.final[name] != NONE:
                wish.first[name] = UNLISTED
                if search(schema, table, wish.first, 0)[1]:
                    wish.first[name] = wish.final[name]
