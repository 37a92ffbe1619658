"""Judges a dialogue from its goal, its transcript and the tables, and from nothing else."""

from typing import Annotated

import numpy as np

from ..dialogue.codes import (
    ANY,
    BOOK,
    BYE,
    FIRST_REFERENCE,
    INFORM,
    NO_ROW,
    NOBOOK,
    NONE,
    NOOFFER,
    RECOMMEND,
    REF_SLOT,
    BySlot,
    Utterance,
    has,
    is_reference,
)
from ..dialogue.database import (
    SORTED_ROW,
    Schema,
    cell,
    constrained,
    dispatched_row,
    row_meets,
    shortest_index,
)
from ..dialogue.kernel import Array, Record, kernel
from .goals import MAX_WISHES, CodedGoal, Wish, repeated_wish
from .user import wish_for

CAUSES = ("", "loop", "wrong no-offer", "wrong booking", "unanswered request", "wrong entity")
SUCCESS, LOOP, WRONG_NO_OFFER, WRONG_BOOKING, UNANSWERED, WRONG_ENTITY = range(6)


class Page(Record):
    """What was said in one of the goal's domains."""

    # The last value told for each slot; for a booking's slots, the details booked.
    answers: BySlot
    told: int
    booked_row: int
    bookings: int
    repeated: int


class Ledger(Record):
    turns: int
    said_bye: bool
    ended_on_refusal: bool
    unasked_facts: int
    stray_bookings: int
    pages: Annotated[Array[Page], Page, MAX_WISHES]
    scratch: BySlot


class Outcome(Record):
    cause: int
    complete: bool
    turns: int
    wanted_bookings: int
    right_bookings: int
    requested: int
    answered: int
    unasked: int
    repeated: int


@kernel
def open_ledger(goal: CodedGoal, ledger: Ledger) -> None:
    ledger.turns = ledger.unasked_facts = ledger.stray_bookings = 0
    ledger.said_bye = ledger.ended_on_refusal = False
    for index in range(goal.count):
        page = ledger.pages[index]
        for slot in range(len(page.answers)):
            page.answers[slot] = NONE
        page.told = page.bookings = page.repeated = 0
        page.booked_row = NO_ROW


@kernel
def note_user(schemas: Array[Schema], goal: CodedGoal, ledger: Ledger, said: Utterance) -> None:
    ledger.turns += 1
    for place in range(said.count):
        act = said.acts[place]
        ledger.said_bye |= act.intent == BYE
        index = wish_for(goal, act.domain)
        states = act.intent == INFORM and act.slot >= 0 and act.value > ANY
        # Naming an entity sets aside whatever was offered before.
        if states and index >= 0 and act.slot == schemas[act.domain].entity_slot:
            ledger.pages[index].told &= ~(1 << act.slot)
        if states and index > 0 and not is_reference(act.value):
            is_repeat = repeated_wish(schemas, goal, index, act.slot, act.value) >= 0
            ledger.pages[index].repeated |= is_repeat << act.slot


@kernel
def note_system(schemas: Array[Schema], goal: CodedGoal, ledger: Ledger, reply: Utterance) -> None:
    ledger.turns += 1
    if not ledger.said_bye:
        ledger.ended_on_refusal = False
    booking = changed = 0
    for place in range(reply.count):
        act = reply.acts[place]
        index = wish_for(goal, act.domain)
        ledger.ended_on_refusal |= act.intent in (NOOFFER, NOBOOK)
        if act.intent == BOOK and index < goal.start:
            ledger.stray_bookings += 1
        elif act.intent == BOOK:
            booking |= 1 << index
    for place in range(reply.count):
        act = reply.acts[place]
        if act.intent != INFORM and act.intent != RECOMMEND:
            continue
        index, schema = wish_for(goal, act.domain), schemas[act.domain]
        counts = act.slot >= 0 and has(schema.requestable, act.slot)
        counts &= act.slot != schema.entity_slot
        if index < goal.start:
            ledger.unasked_facts += counts
            continue
        page = ledger.pages[index]
        if act.slot == REF_SLOT and has(booking, index):
            changed |= (page.booked_row != act.value) << index
            page.booked_row = act.value
        elif act.slot >= 0 and has(schema.booking, act.slot) and has(booking, index):
            changed |= (page.answers[act.slot] != act.value) << index
            page.answers[act.slot] = act.value
        elif act.slot >= 0 and has(schema.in_table, act.slot):
            is_new = not has(page.told | goal.wishes[index].requests, act.slot)
            ledger.unasked_facts += counts and is_new
            page.told |= 1 << act.slot
            page.answers[act.slot] = act.value
    for index in range(goal.start, goal.count if booking else 0):
        # Reading the same booking back makes no second one.
        if has(booking, index) and (has(changed, index) or ledger.pages[index].bookings == 0):
            ledger.pages[index].bookings += 1


@kernel
def _answers_fit(schema: Schema, table: np.ndarray, row: int, page: Page, slots: int) -> bool:
    for slot in range(schema.slots):
        if has(slots, slot) and page.answers[slot] != cell(schema, table, row, slot):
            return False
    return True


@kernel
def _one_entity_fits(
    schema: Schema, table: np.ndarray, wish: Wish, page: Page, values: BySlot
) -> bool:
    """Whether one row meets the constraints in `values` and makes every last answer true."""
    claims = wish.requests
    # The name offered is an answer too.
    if schema.entity_slot >= 0:
        claims |= 1 << schema.entity_slot
    claims &= page.told
    if schema.dispatched:
        return _answers_fit(schema, table, dispatched_row(schema, values), page, claims)
    slots = constrained(schema, values) & schema.searchable
    if 0 <= page.booked_row < schema.rows and wish.wants_booking:
        fits = row_meets(schema, table, page.booked_row, values, slots)
        return fits and _answers_fit(schema, table, page.booked_row, page, claims)
    exact_claims = claims & ~(slots | schema.earliest | schema.latest)
    for slot in range(schema.slots):
        if has(exact_claims, slot):
            values[slot] = page.answers[slot]
    index, start, end = shortest_index(schema, table, values, slots | exact_claims)
    for place in range(start, end):
        row = table[SORTED_ROW, index, place]
        fits = row_meets(schema, table, row, values, slots)
        if fits and _answers_fit(schema, table, row, page, claims):
            return True
    return False


@kernel
def _booking_is_right(schema: Schema, table: np.ndarray, page: Page, values: BySlot) -> bool:
    if page.bookings != 1 or not 0 <= page.booked_row < schema.rows:
        return False
    for slot in range(schema.slots):
        if has(schema.booking, slot) and page.answers[slot] != values[slot]:
            return False
    if schema.dispatched:
        return page.booked_row == dispatched_row(schema, values)
    slots = constrained(schema, values) & schema.searchable
    return row_meets(schema, table, page.booked_row, values, slots)


@kernel
def _name_found(schemas: Array[Schema], goal: CodedGoal, ledger: Ledger, domain: int) -> int:
    index, slot = wish_for(goal, domain), schemas[domain].entity_slot
    asked_by_name = goal.wishes[index].final[slot]
    return asked_by_name if asked_by_name != NONE else ledger.pages[index].answers[slot]


@kernel
def judge(
    schemas: Array[Schema], table: np.ndarray, goal: CodedGoal, ledger: Ledger, outcome: Outcome
) -> None:
    outcome.turns, outcome.unasked = ledger.turns, ledger.unasked_facts
    outcome.wanted_bookings = outcome.right_bookings = 0
    outcome.requested = outcome.answered = outcome.repeated = 0
    wrong_booking, wrong_entity, unanswered = ledger.stray_bookings > 0, False, False
    values = ledger.scratch
    for index in range(goal.start, goal.count):
        wish, page = goal.wishes[index], ledger.pages[index]
        schema = schemas[wish.domain]
        for slot in range(schema.slots):
            values[slot] = wish.final[slot]
            if is_reference(values[slot]):
                values[slot] = _name_found(schemas, goal, ledger, values[slot] - FIRST_REFERENCE)
            outcome.requested += has(wish.requests, slot)
            outcome.answered += has(wish.requests & page.told, slot)
            outcome.repeated += has(page.repeated, slot)
        is_right = wish.wants_booking and _booking_is_right(schema, table, page, values)
        outcome.wanted_bookings += wish.wants_booking
        outcome.right_bookings += is_right
        wrong_booking |= (wish.wants_booking or page.bookings > 0) and not is_right
        wrong_entity |= not _one_entity_fits(schema, table, wish, page, values)
        # A user who wants only to be pointed to something must at least be told its name.
        only_looks = wish.requests == 0 and not wish.wants_booking and schema.entity_slot >= 0
        unanswered |= only_looks and _name_found(schemas, goal, ledger, wish.domain) == NONE
    unanswered |= outcome.answered < outcome.requested
    outcome.complete = ledger.said_bye and not ledger.ended_on_refusal
    if ledger.said_bye and ledger.ended_on_refusal:
        outcome.cause = WRONG_NO_OFFER
    elif not (wrong_booking or unanswered or wrong_entity):
        outcome.cause = SUCCESS
    elif not outcome.complete:
        outcome.cause = LOOP
    elif wrong_booking:
        outcome.cause = WRONG_BOOKING
    else:
        outcome.cause = UNANSWERED if unanswered else WRONG_ENTITY
