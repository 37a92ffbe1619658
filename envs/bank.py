"""From a corpus's goals to the banks that simulated users draw theirs from."""

import random
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..configs.errors import InputError
from ..dialogue import codes
from ..dialogue.codec import Codec
from ..dialogue.corpus.records import DomainGoal, Goal
from ..dialogue.database import Schema, search
from ..dialogue.domain import Domain
from ..dialogue.kernel import Array, kernel
from ..dialogue.world import World
from .goals import MAX_WISHES, Bank, CodedGoal, Pattern, Wish
from .invention import invent_goal

GoalSet = Literal["random", "shared", "test"]

# A domain that the corpus lacks is about as common as MultiWOZ's rarest ones.
_UNSEEN_DOMAIN_SHARE = 0.04
_INVENTED_AT_LEAST = 200
# Training adds this many invented goals for each of the corpus's, to cover other kinds of user.
_VARIED_SHARE = 0.6


class Goals:
    """The goals of a corpus in coded form. Those that no row of the tables meets are left out."""

    def __init__(self, world: World, learnt: Sequence[Goal], test: Sequence[Goal] = ()) -> None:
        self.world = world
        self.codec = Codec(world)
        self._learnt, self._test = learnt, test
        self._choices = _choices(world)

    def bank(self, which: GoalSet) -> Bank:
        """Goals to score on."""
        if which == "test":
            return self._bank(self._test, "the data has no test dialogues to take goals from")
        bank = self._bank([*self._learnt, *self._stand_ins()], "no goal can be met by the tables")
        if which == "random":
            return bank
        tied = np.concatenate([[0], np.cumsum(bank.patterns["tied"] != 0)])
        first, _, count = bank.entries.T
        entries = bank.entries[tied[first + count] > tied[first]]
        if not len(entries):
            raise InputError("no goal shares a value between domains")
        return bank._replace(entries=entries)

    def training_bank(self, domain: str | None) -> Bank:
        """Goals for one domain's agent, or with None for an agent that plays whole dialogues."""
        domains = self.world.domains
        goals = [
            goal for goal in self._learnt if domain is None or domain in (w.domain for w in goal)
        ]
        generator = random.Random(f"varied {domain}")
        focus = [spec for spec in domains if domain in (None, spec.name)]
        for index in range(max(3 * _INVENTED_AT_LEAST, int(_VARIED_SHARE * len(goals)))):
            goals.append(self._invent(focus[index % len(focus)], generator))
        return self._bank(goals, f"no goal in {domain} can be met by its table", domain)

    def _stand_ins(self) -> list[Goal]:
        seen = {wish.domain for goal in self._learnt for wish in goal}
        count = (
            max(1, round(_UNSEEN_DOMAIN_SHARE * len(self._learnt))) if seen else _INVENTED_AT_LEAST
        )
        goals = []
        for domain in self.world.domains:
            if domain.name not in seen:
                generator = random.Random(f"stand-in {domain.name}")
                goals += [self._invent(domain, generator) for _ in range(count)]
        return goals

    def _invent(self, last: Domain, generator: random.Random) -> Goal:
        others = [domain for domain in self.world.domains if domain is not last]
        partners = {name for slot in last.slots for name, _ in slot.shares}
        count = min(len(others), generator.choice([0, 0, 1, 1, 1, 2]))
        earlier = generator.sample(others, count)
        if earlier and partners.isdisjoint(domain.name for domain in earlier) and partners:
            earlier[-1] = generator.choice([domain for domain in others if domain.name in partners])
        return invent_goal([*earlier, last], generator)

    def _bank(self, goals: Sequence[Goal], if_empty: str, domain: str | None = None) -> Bank:
        goals = [goal for goal in goals if 0 < len(goal) <= MAX_WISHES]
        patterns = Pattern.zeros(sum(map(len, goals)))
        wishes, entries, first = patterns["wish"], [], 0
        for goal in goals:
            for index, wish in enumerate(goal):
                encode_wish(self.codec, wish, wishes[first + index])
            if domain is None:
                entries.append((first, 0, len(goal)))
            else:
                start = [wish.domain for wish in goal].index(domain)
                entries.append((first, start, start + 1))
            first += len(goal)
        table = np.array(entries, np.int64).reshape(-1, 3)
        can_be_met = np.zeros(len(table), bool)
        _check_and_tie(self.world.schemas, self.world.table, patterns, table, can_be_met)
        if not can_be_met.any():
            raise InputError(if_empty)
        return Bank(patterns, table[can_be_met], self._choices)


def encode_wish(codec: Codec, goal: DomainGoal, wish: Wish) -> None:
    world = codec.world
    wish.domain = number = world.domain_numbers[goal.domain]
    slots = world.slot_numbers[number]
    wish.requests = sum(1 << slots[name] for name in set(goal.requests))
    wish.wants_booking = bool(goal.booking)
    first = (goal.first_constraints or goal.constraints) | goal.booking | goal.first_booking
    for values, out in ((goal.constraints | goal.booking, wish.final), (first, wish.first)):
        for name, value in values.items():
            code = world.code(value, codec.strangers)
            out[slots[name]] = codes.NONE if code == codes.ANY else code
        for name, other in goal.places.items():
            out[slots[name]] = codes.FIRST_REFERENCE + world.domain_numbers[other]


def decode_goal(codec: Codec, goal: CodedGoal) -> Goal:
    return tuple(_decode_wish(codec, wish) for wish in goal.wishes[goal.start : goal.count])


def _decode_wish(codec: Codec, wish: Wish) -> DomainGoal:
    world = codec.world
    domain, requests = world.domains[wish.domain], int(wish.requests)
    constraints, booking, first_constraints, first_booking, places = {}, {}, {}, {}, {}
    for slot, final, first in zip(
        domain.slots, wish.final.tolist(), wish.first.tolist(), strict=False
    ):
        if codes.FIRST_REFERENCE <= final < codes.FIRST_TIME:
            places[slot.name] = world.domains[final - codes.FIRST_REFERENCE].name
            continue
        if final:
            (booking if slot.booking else constraints)[slot.name] = world.word(
                final, codec.strangers
            )
        if first and not (slot.booking and first == final):
            tried = first_booking if slot.booking else first_constraints
            tried[slot.name] = world.word(first, codec.strangers)
    return DomainGoal(
        domain.name,
        constraints,
        tuple(slot.name for index, slot in enumerate(domain.slots) if requests >> index & 1),
        booking,
        {} if first_constraints == constraints else first_constraints,
        first_booking,
        places,
    )


def _choices(world: World) -> np.ndarray:
    most = max(len(slot.values) for domain in world.domains for slot in domain.slots)
    choices = np.full((len(world.domains), world.most_slots, 2 + most), codes.UNLISTED, np.int32)
    for number, domain in enumerate(world.domains):
        for index, slot in enumerate(domain.slots):
            values = [world.code(value, []) for value in slot.values]
            choices[number, index, : 1 + len(values)] = [len(values), *values]
    return choices


@kernel
def _check_and_tie(
    schemas: Array[Schema],
    table: np.ndarray,
    patterns: Array[Pattern],
    entries: np.ndarray,
    can_be_met: np.ndarray,
) -> None:
    for entry in range(len(entries)):
        first, met = entries[entry, 0], True
        for index in range(entries[entry, 2]):
            pattern = patterns[first + index]
            wish = pattern.wish
            schema = schemas[wish.domain]
            met &= schema.dispatched or search(schema, table, wish.final, 0)[1] > 0
            met &= wish.requests != 0 or wish.wants_booking or schema.entity_slot >= 0
            for slot in range(schema.slots):
                value = wish.final[slot]
                met &= value != codes.NONE or not (
                    wish.wants_booking and codes.has(schema.booking, slot)
                )
                is_placed = not codes.is_reference(value)
                for earlier in range(index if value != codes.NONE else 0):
                    theirs = patterns[first + earlier].wish
                    other = schemas[theirs.domain]
                    is_placed |= (
                        value == codes.FIRST_REFERENCE + other.domain and other.entity_slot >= 0
                    )
                    for source in range(other.slots):
                        kin = other.family[source] == schema.family[slot]
                        is_time = codes.FIRST_TIME <= value < codes.FIRST_WORD
                        if theirs.final[source] == value and (kin or is_time):
                            pattern.tied |= 1 << slot
                            pattern.tied_wish[slot], pattern.tied_slot[slot] = earlier, source
                met &= is_placed
        can_be_met[entry] = met
