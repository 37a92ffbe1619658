"""Complete a MultiWOZ goal from its dialogue: the order of its domains, and where a ride goes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..acts import DONTCARE
from .records import DomainGoal, Goal, Turn
from .spelling import Spelling


def domain_goal(
    spelling: Spelling,
    name: str,
    wanted: Mapping[str, str],
    tried_first: Mapping[str, str],
    requests: Iterable[str],
) -> DomainGoal:
    """Sort translated values into constraints and booking details, in the spec's slot order."""
    slots = spelling.domains[name].slots
    asked = {spelling.slot(name, request) for request in requests}

    def pick(values: Mapping[str, str], booking: bool) -> dict[str, str]:
        return {
            slot.name: values[slot.name]
            for slot in slots
            if (slot.booking if booking else slot.searchable)
            and values.get(slot.name, DONTCARE) != DONTCARE
        }

    constraints, booking = pick(wanted, False), pick(wanted, True)
    first = pick({**wanted, **tried_first}, False)
    return DomainGoal(
        name,
        constraints,
        tuple(slot.name for slot in slots if slot.requestable and slot.name in asked),
        booking,
        first_constraints=first if first != constraints else {},
        first_booking={
            slot: value
            for slot, value in pick(tried_first, True).items()
            if booking.get(slot, value) != value
        },
    )


def complete_goal(
    spelling: Spelling,
    parts: Iterable[DomainGoal],
    turns: Sequence[Turn],
    final_state: Mapping[str, Mapping[str, str]],
) -> Goal:
    first_turn: dict[str, int] = {}
    for index in range(0, len(turns), 2):
        for act in turns[index].acts:
            first_turn.setdefault(act.domain, index)
    ordered = sorted(parts, key=lambda part: (first_turn.get(part.domain, len(turns)), part.domain))
    ordered = [_with_places(spelling, part, ordered, final_state) for part in ordered]
    # A ride between two places waits until both are known.
    for part in [part for part in ordered if part.places]:
        needed = max(i for i, other in enumerate(ordered) if other.domain in part.places.values())
        if (position := ordered.index(part)) < needed:
            ordered.insert(needed, ordered.pop(position))
    return tuple(ordered)


def _with_places(
    spelling: Spelling,
    part: DomainGoal,
    goal: Sequence[DomainGoal],
    final_state: Mapping[str, Mapping[str, str]],
) -> DomainGoal:
    """A goal that says "between the two places" leaves open which is which."""
    open_slots = [
        slot
        for slot in spelling.domains[part.domain].slots
        if slot.values_from and slot.name not in part.constraints
    ]
    if not open_slots:
        return part
    sources = {domain for slot in open_slots for domain, _ in slot.values_from}
    unused = [other for other in goal if other.domain in sources]
    said = final_state.get(part.domain, {})
    places: dict[str, str] = {}
    for slot in open_slots:
        name = said.get(slot.name)
        for other in unused:
            state = final_state.get(other.domain, {})
            if name and (name in spelling.names(other.domain) or name in state.values()):
                places[slot.name] = other.domain
                unused.remove(other)
                break
    # Where the dialogue does not tell, the ride ends at the place booked for its time of arrival,
    # or else runs in the order in which the places came up.
    unused.sort(
        key=lambda other: not set(other.booking.values()).isdisjoint(part.constraints.values())
    )
    constraints = dict(part.constraints)
    for slot in open_slots:
        if slot.name not in places and unused:
            places[slot.name] = unused.pop(0).domain
        elif slot.name not in places and slot.name in said:
            constraints[slot.name] = said[slot.name]
    ordered = {slot.name: places[slot.name] for slot in open_slots if slot.name in places}
    return replace(part, constraints=constraints, places=ordered)
