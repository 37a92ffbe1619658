"""What the user says next."""

from ..dialogue.codes import (
    AFFIRM,
    ANY,
    BOOK,
    BYE,
    FIRST_REFERENCE,
    INFORM,
    NO_DOMAIN,
    NO_SLOT,
    NOBOOK,
    NONE,
    REQUEST,
    SAME,
    Utterance,
    has,
    is_reference,
    say,
)
from ..dialogue.database import Schema
from ..dialogue.kernel import Array, kernel
from . import user as habits
from .agenda import push, push_all, shuffle_top
from .chance import any_of, below, happens
from .goals import CodedGoal, repeated_wish
from .user import User, current_choice, needs_name, wanted, wish_for


@kernel
def _open_domain(schema: Schema, goal: CodedGoal, user: User, index: int) -> None:
    progress, agenda, chance = user.progress[index], user.agenda, user.chance
    progress.started = True
    requests = progress.open_requests
    has_more_to_do = requests & (requests - 1) != 0 or goal.wishes[index].wants_booking
    if requests and has_more_to_do and happens(chance, habits.COMES_BACK):
        progress.deferred = 1 << any_of(chance, requests)
    requests &= ~progress.deferred
    required = progress.unsaid & schema.required & ~progress.first_choices
    askable = schema.searchable & ~goal.wishes[index].requests
    can_ask_two = askable & (askable - 1) != 0
    if required and requests and can_ask_two and happens(chance, habits.HOLDS_BACK):
        progress.held_back = 1 << any_of(chance, required)
        progress.unsaid &= ~progress.held_back
    count = push_all(agenda, INFORM, index, progress.unsaid & schema.searchable, chance)
    if count and requests and happens(chance, habits.ASKS_EARLY):
        push(agenda, REQUEST, index, any_of(chance, requests))
        shuffle_top(agenda, count + 1, chance)
    if happens(chance, habits.OPENS_WITHOUT_SLOT) or (count == 0 and requests == 0):
        push(agenda, INFORM, index, NO_SLOT)


@kernel
def _raise_booking(schema: Schema, user: User, index: int) -> None:
    progress, chance = user.progress[index], user.chance
    details = progress.unsaid & schema.booking
    untouched = progress.said_before & schema.booking == 0
    # With nothing new to add, some users ask again and some repeat their details.
    if details == 0 and not untouched and happens(chance, 0.5):
        details = schema.booking
    if user.waits_to_be_asked:
        details = 0
    push_all(user.agenda, INFORM, index, details, chance)
    if details == 0 or (untouched and happens(chance, habits.ASKS_TO_BOOK_FIRST)):
        push(user.agenda, BOOK, index, NO_SLOT)


@kernel
def _raise_topic(schemas: Array[Schema], goal: CodedGoal, user: User, is_speaking: bool) -> None:
    """Put the next unfinished business on the empty agenda, if there is any."""
    for index in range(goal.start, goal.count):
        wish, progress = goal.wishes[index], user.progress[index]
        schema = schemas[wish.domain]
        requests = progress.open_requests & ~progress.awaited & ~progress.deferred
        must_book = wish.wants_booking and not progress.booked and not progress.awaits_booking
        if not progress.started:
            if is_speaking and not happens(user.chance, habits.MOVES_ON_AT_ONCE):
                return
            _open_domain(schema, goal, user, index)
            requests &= ~progress.deferred
        if user.agenda.depth:
            return
        if progress.unsaid & schema.searchable:
            push_all(user.agenda, INFORM, index, progress.unsaid & schema.searchable, user.chance)
        elif must_book and (progress.books_first or not requests):
            _raise_booking(schema, user, index)
        elif requests:
            push_all(user.agenda, REQUEST, index, requests, user.chance)
        elif needs_name(schema, progress) and not is_speaking:
            push(user.agenda, REQUEST, index, schema.entity_slot)
        # Nobody moves on without knowing what was found.
        in_doubt = needs_name(schema, progress) or progress.may_change_entity
        if user.agenda.depth or (is_speaking and (in_doubt or progress.first_choices != 0)):
            return
    for index in range(goal.start, 0 if is_speaking else goal.count):
        progress = user.progress[index]
        if push_all(user.agenda, REQUEST, index, progress.open_requests, user.chance):
            return


@kernel
def _wording(schemas: Array[Schema], goal: CodedGoal, user: User, index: int, slot: int) -> int:
    """The value for a slot, or the first time perhaps a reference back to it."""
    wish, progress, chance = goal.wishes[index], user.progress[index], user.chance
    value = wanted(goal, user, index, slot)
    if value == NONE:
        return ANY
    if index == 0 or has(progress.said_before, slot):
        return value
    choice = current_choice(wish, progress, slot)
    if is_reference(choice):
        is_named = user.progress[wish_for(goal, choice - FIRST_REFERENCE)].name != NONE
        return choice if not is_named or happens(chance, habits.REFERS_TO_PLACE) else value
    earlier = repeated_wish(schemas, goal, index, slot, value)
    if earlier < 0 or not happens(chance, habits.REFERS_TO_VALUE):
        return value
    if earlier == index - 1 and happens(chance, 0.5):
        return SAME
    return FIRST_REFERENCE + goal.wishes[earlier].domain


@kernel
def _say_top(schemas: Array[Schema], goal: CodedGoal, user: User, said: Utterance) -> None:
    user.agenda.depth -= 1
    item = user.agenda.items[user.agenda.depth]
    progress, domain = user.progress[item.wish], goal.wishes[item.wish].domain
    schema, bit, value = schemas[domain], 1 << max(item.slot, 0), NONE
    if item.intent == INFORM and item.slot >= 0:
        value = _wording(schemas, goal, user, item.wish, item.slot)
        progress.unsaid &= ~bit
        progress.held_back &= ~bit
        progress.said_before |= bit
        progress.may_change_entity |= bit & schema.searchable != 0
        progress.awaits_booking |= bit & schema.booking != 0
    elif item.intent == REQUEST:
        progress.asked_for |= bit
        progress.awaited |= bit
    elif item.intent == BOOK:
        progress.awaits_booking = True
    if item.intent == NOBOOK and not user.objections and happens(user.chance, 0.5):
        say(said, INFORM, domain, any_of(user.chance, schema.booking), ANY)
    else:
        say(said, item.intent, domain, item.slot, value)


@kernel
def speak(schemas: Array[Schema], goal: CodedGoal, user: User, most: int, said: Utterance) -> None:
    """Say between one and `most` acts, or goodbye."""
    said.count = 0
    count = 1 + below(user.chance, most)
    if user.replies:
        count = user.replies if user.terse else max(count, user.replies)
    elif user.agenda.depth == 0:
        _raise_topic(schemas, goal, user, False)
        if user.agenda.depth and user.thorough:
            top = user.agenda.items[user.agenda.depth - 1]
            if user.progress[top.wish].said_before or top.intent == REQUEST:
                count = max(count, user.agenda.depth)
    if user.hung_up or user.agenda.depth == 0:
        say(said, BYE, NO_DOMAIN, NO_SLOT, NONE)
        return
    for _ in range(min(count, most)):
        if user.agenda.depth == 0 and user.eager:
            _raise_topic(schemas, goal, user, True)
        if user.agenda.depth:
            _say_top(schemas, goal, user, said)
    if user.agrees_in >= 0 and said.count < most:
        say(said, AFFIRM, goal.wishes[user.agrees_in].domain, NO_SLOT, NONE)
