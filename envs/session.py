"""One simulated dialogue from start to finish, and the kernels that step many at once."""

from typing import NamedTuple

import numpy as np

from ..dialogue.actions import count_needless
from ..dialogue.codes import (
    BYE,
    FIRST_REFERENCE,
    NO_DOMAIN,
    NO_SLOT,
    NONE,
    REQMORE,
    Utterance,
    has,
    is_reference,
    say,
)
from ..dialogue.controller import Floor, answer, remember, route
from ..dialogue.database import Schema, cell
from ..dialogue.features import observe
from ..dialogue.kernel import Array, Record, kernel
from ..dialogue.sharing import FULL, OFF, REFERENCES, Link
from ..dialogue.tracker import Belief, find_entity
from .chance import Chance, below, seed_chance
from .goals import Bank, CodedGoal, belongs_to, draw_goal
from .listening import listen
from .noise import mishear
from .scorer import SUCCESS, Ledger, Outcome, judge, note_system, note_user, open_ledger
from .speaking import speak
from .user import User, start_user, wish_for

# Each dialogue draws its own amount of sharing, so that one agent serves with any.
MIXED = -1
_MIX = (FULL, FULL, FULL, REFERENCES, OFF)
# Only a table of a few rows can run out of these.
_GOAL_TRIES = 20


class Rules(Record):
    """The settings, in a form that kernels can read."""

    acts_per_turn: int
    max_turns: int
    noise: float
    sharing: int
    goal_part: int
    # Take the bank's goals one after another, not at random.
    in_order: bool
    slots: int
    exchange_cost: float
    success_reward: float
    failure_cost: float
    unasked_cost: float
    act_cost: float
    needless_cost: float
    restarts: bool
    # The caller fills in what is heard, and then calls `hear_sessions`.
    has_channel: bool


class Session(Record):
    seed: int
    episode: int
    is_over: bool
    awaits_hearing: bool
    # Nothing of the user's turn got through the channel, so the system can only ask again.
    was_lost: bool
    chance: Chance
    floor: Floor
    ledger: Ledger
    outcome: Outcome
    goal: CodedGoal
    user: User
    said: Utterance
    heard: Utterance
    reply: Utterance


class Stage(NamedTuple):
    """What all dialogues have in common."""

    schemas: Array[Schema]
    table: np.ndarray
    links: Array[Link]
    rules: Array[Rules]


@kernel
def _act_out_earlier_wishes(
    schemas: Array[Schema], table: np.ndarray, session: Session, beliefs: Array[Belief]
) -> None:
    """Leave the system and the user as if the wishes before `goal.start` had been met."""
    goal = session.goal
    for index in range(goal.start):
        wish = goal.wishes[index]
        schema, belief = schemas[wish.domain], beliefs[wish.domain]
        for slot in range(schema.slots):
            value = wish.final[slot]
            if is_reference(value):
                value = session.user.progress[wish_for(goal, value - FIRST_REFERENCE)].name
            belief.value[slot] = value
        belief.turns, belief.row, belief.search_is_due = 1, -1, True
        find_entity(schema, table, belief)
        if schema.entity_slot >= 0:
            name = cell(schema, table, belief.row, schema.entity_slot)
            belief.told[schema.entity_slot] = session.user.progress[index].name = name
            session.ledger.pages[index].answers[schema.entity_slot] = name
        remember(session.floor.history, wish.domain)


@kernel
def _begin(stage: Stage, bank: Bank, session: Session, beliefs: Array[Belief]) -> None:
    rules, floor, goal = stage.rules[0], session.floor, session.goal
    # The last belief is kept blank, to clear the others with.
    for index in range(floor.history.count):
        beliefs[floor.history.domains[index]] = beliefs[-1]
    floor.history.count = floor.answered = floor.waiting_count = session.reply.count = 0
    # The goal has a stream of its own, so that it is the same whatever the system does.
    seed_chance(session.chance, session.seed, 2 * session.episode)
    seed_chance(session.user.chance, session.seed, 2 * session.episode + 1)
    entries = len(bank.entries)
    for _ in range(_GOAL_TRIES):
        entry = session.episode % entries if rules.in_order else below(session.chance, entries)
        draw_goal(stage.schemas, stage.table, bank, entry, rules.goal_part, goal, session.chance)
        if belongs_to(stage.schemas, goal, rules.goal_part):
            break
    session.episode += 1
    session.is_over = False
    floor.mode = _MIX[below(session.chance, len(_MIX))] if rules.sharing == MIXED else rules.sharing
    start_user(stage.schemas, goal, session.user)
    open_ledger(goal, session.ledger)
    _act_out_earlier_wishes(stage.schemas, stage.table, session, beliefs)


@kernel
def _backend_accepts(
    goal: CodedGoal, schemas: Array[Schema], beliefs: Array[Belief], domain: int
) -> bool:
    """The details of a goal's first booking are the ones that are sold out."""
    index, schema = wish_for(goal, domain), schemas[domain]
    wish = goal.wishes[max(index, 0)]
    for slot in range(schema.slots if index >= 0 else 0):
        sold_out = has(schema.booking, slot) and wish.first[slot] != wish.final[slot]
        if sold_out and beliefs[domain].value[slot] == wish.first[slot]:
            return False
    return True


@kernel
def _system_turn(
    stage: Stage, session: Session, beliefs: Array[Belief], action: np.ndarray
) -> float:
    """One agent's acts. After the last waiting agent's, the user listens. Returns the reward."""
    rules, floor, reply, ledger = stage.rules[0], session.floor, session.reply, session.ledger
    if floor.answered == 0:
        reply.count = 0
    before, domain, cost = reply.count, floor.waiting[floor.answered], 0.0
    if session.was_lost:
        say(reply, REQMORE, NO_DOMAIN, NO_SLOT, NONE)
        floor.answered += 1
    else:
        needless = count_needless(stage.schemas[domain], stage.table, beliefs[domain], action)
        accepts = _backend_accepts(session.goal, stage.schemas, beliefs, domain)
        chosen = answer(stage.schemas, stage.table, floor, beliefs, action, accepts, reply)
        cost = rules.act_cost * chosen + rules.needless_cost * (needless + (reply.count == before))
    if floor.answered == floor.waiting_count:
        unasked = ledger.unasked_facts
        note_system(stage.schemas, session.goal, ledger, reply)
        listen(stage.schemas, session.goal, session.user, reply)
        cost += rules.exchange_cost + rules.unasked_cost * (ledger.unasked_facts - unasked)
    return -cost


@kernel
def _user_turn(stage: Stage, choices: np.ndarray, session: Session, beliefs: Array[Belief]) -> None:
    rules, floor, said, ledger = stage.rules[0], session.floor, session.said, session.ledger
    said.count = 0
    session.is_over = ledger.turns >= rules.max_turns
    if session.is_over:
        return
    speak(stage.schemas, session.goal, session.user, rules.acts_per_turn, said)
    note_user(stage.schemas, session.goal, ledger, said)
    if said.acts[0].intent == BYE:
        # The system's own goodbye.
        ledger.turns += 1
        session.is_over = True
        return
    session.awaits_hearing = rules.has_channel
    if rules.has_channel:
        floor.waiting[0], floor.waiting_count, floor.answered = said.acts[0].domain, 1, 0
        return
    heard = session.heard
    mishear(stage.schemas, stage.table, choices, rules.noise, session.chance, said, heard)
    if heard.count == 0:
        # Whatever else is lost, the topic is not.
        remember(floor.history, said.acts[0].domain)
    route(stage.schemas, stage.table, stage.links, floor, beliefs, heard)


@kernel
def step_sessions(
    stage: Stage,
    bank: Bank,
    sessions: Array[Session],
    beliefs: Array[Array[Belief]],
    actions: np.ndarray,
    starting: bool,
    observations: np.ndarray,
    domains: np.ndarray,
    rewards: np.ndarray,
    ended: np.ndarray,
) -> None:
    """Take one decision in each dialogue. One that ended on the step before begins anew."""
    rules = stage.rules[0]
    for index in range(len(sessions)):
        session, held = sessions[index], beliefs[index]
        floor = session.floor
        rewards[index], ended[index] = 0, False
        if starting or (session.is_over and rules.restarts):
            _begin(stage, bank, session, held)
        elif session.is_over:
            continue
        else:
            rewards[index] = _system_turn(stage, session, held, actions[index])
        if floor.answered == floor.waiting_count:
            _user_turn(stage, bank.choices, session, held)
        if session.is_over:
            judge(stage.schemas, stage.table, session.goal, session.ledger, session.outcome)
            won = session.outcome.cause == SUCCESS
            rewards[index] += rules.success_reward if won else -rules.failure_cost
            ended[index] = True
        domains[index] = domain = floor.waiting[min(floor.answered, floor.waiting_count - 1)]
        observe(stage.schemas[domain], stage.table, held[domain], rules.slots, observations[index])


@kernel
def hear_sessions(
    stage: Stage,
    sessions: Array[Session],
    beliefs: Array[Array[Belief]],
    observations: np.ndarray,
    domains: np.ndarray,
) -> None:
    """Track the `heard` turns that a channel has filled in."""
    for index in range(len(sessions)):
        session, held = sessions[index], beliefs[index]
        if not session.awaits_hearing:
            continue
        session.awaits_hearing, session.was_lost = False, True
        for place in range(session.heard.count):
            session.was_lost &= session.heard.acts[place].domain == NO_DOMAIN
        if not session.was_lost:
            route(stage.schemas, stage.table, stage.links, session.floor, held, session.heard)
        domains[index] = domain = session.floor.waiting[0]
        slots = stage.rules[0].slots
        observe(stage.schemas[domain], stage.table, held[domain], slots, observations[index])
