"""What there is to imitate: the corpus's system turns, or the rule policy's where it has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..dialogue.actions import action_count, choose_acts
from ..dialogue.codec import Codec, CodedTuple
from ..dialogue.codes import Utterance, say
from ..dialogue.controller import Floor, answer, route
from ..dialogue.corpus import Dialogue
from ..dialogue.database import Schema
from ..dialogue.features import feature_count, observation_size, observe
from ..dialogue.kernel import Array, kernel
from ..dialogue.policies import Policy, RulePolicy
from ..dialogue.sharing import REFERENCES, Link, link_domains
from ..dialogue.tracker import Belief
from ..dialogue.world import World
from ..envs.simulator import Scenario, Simulator

# A domain with fewer turns than this in the corpus only comes up there by accident.
_ENOUGH_TURNS = 50
_SHOWN_DIALOGUES, _SHOWN_STEPS = 256, 16
# The share of acts flipped while a policy is watched, so that it is seen recovering too.
_SHOWN_SLIPS = 0.01


@dataclass(frozen=True)
class Demonstrations:
    domains: np.ndarray
    observations: np.ndarray
    actions: np.ndarray
    # What it took to get them, which counts towards an agent's training turns.
    simulated_turns: int = 0

    def narrowed(self, world: World, name: str) -> "Demonstrations":
        """One domain's rows, in that domain's own layout. Too few count as none."""
        number = world.domain_numbers[name]
        slots, rows = len(world.slot_numbers[number]), np.flatnonzero(self.domains == number)
        rows = rows if len(rows) >= _ENOUGH_TURNS else rows[:0]
        mask = feature_count(world.most_slots) + np.arange(action_count(slots))
        columns = np.concatenate([np.arange(feature_count(slots)), mask])
        return Demonstrations(
            self.domains[rows],
            self.observations[rows][:, columns],
            self.actions[rows, : action_count(slots)],
        )


def from_corpus(world: World, dialogues: Sequence[Dialogue]) -> Demonstrations:
    """Replay the dialogues through the tracker, noting what the system said in each state."""
    encode = cache(Codec(world).encode)
    acts: list[CodedTuple] = []
    exchanges = []
    for dialogue in dialogues:
        for index in range(0, len(dialogue.turns) - 1, 2):
            bounds = [index == 0, len(acts)]
            for turn in dialogue.turns[index : index + 2]:
                acts += filter(None, map(encode, turn.acts))
                bounds.append(len(acts))
            exchanges.append(bounds)
    # Turns that touch two domains give two rows, and are a small minority.
    room, slots = 2 * len(exchanges), world.most_slots
    found = Demonstrations(
        np.zeros(room, np.int64),
        np.zeros((room, observation_size(slots)), np.float32),
        np.zeros((room, action_count(slots)), np.int8),
    )
    if not exchanges:
        return found
    count = _replay(
        world.schemas,
        world.table,
        link_domains(world, []),
        np.array(acts, np.int64).reshape(-1, 4),
        np.array(exchanges, np.int64),
        Floor.zeros(2),
        Belief.zeros(len(world.domains) + 1),
        Utterance.zeros(2),
        slots,
        found.domains,
        found.observations,
        found.actions,
    )
    return Demonstrations(found.domains[:count], found.observations[:count], found.actions[:count])


def from_policy(scenario: Scenario, policy: Policy, seed: int) -> Demonstrations:
    simulator = Simulator(scenario, _SHOWN_DIALOGUES, restarts=True)
    generator = np.random.default_rng(seed)
    simulator.start(seed + np.arange(_SHOWN_DIALOGUES))
    steps = []
    for _ in range(_SHOWN_STEPS):
        actions, real = policy(simulator.domains, simulator.observations), ~simulator.ended
        steps.append((simulator.domains[real], simulator.observations[real], actions[real]))
        simulator.step(actions ^ (generator.random(actions.shape) < _SHOWN_SLIPS))
    domains, observations, actions = map(np.concatenate, zip(*steps, strict=True))
    return Demonstrations(domains, observations, actions, 2 * len(domains))


def for_scenario(corpus: Demonstrations, scenario: Scenario, seed: int) -> Demonstrations:
    """In the layout of the scenario's environment, with the rule policy's where `corpus` lacks."""
    # Nobody in a written corpus has a value confirmed, which is what noise calls for.
    is_noisy = scenario.user.noise > 0
    if scenario.domain and len(corpus.domains) and not is_noisy:
        return corpus
    rules = from_policy(scenario, RulePolicy(scenario.world, scenario.slots, is_noisy), seed)
    if scenario.domain:
        return rules
    count = len(scenario.world.domains)
    lacking = (np.bincount(corpus.domains, minlength=count) < _ENOUGH_TURNS)[rules.domains]
    domains = np.concatenate([corpus.domains, rules.domains[lacking]])
    observations = np.concatenate([corpus.observations, rules.observations[lacking]])
    return Demonstrations(
        domains,
        np.hstack([np.eye(count, dtype=np.float32)[domains], observations]),
        np.concatenate([corpus.actions, rules.actions[lacking]]),
        rules.simulated_turns,
    )


@kernel
def _fill(utterance: Utterance, acts: np.ndarray) -> None:
    utterance.count = 0
    for index in range(len(acts)):
        say(utterance, acts[index, 0], acts[index, 1], acts[index, 2], acts[index, 3])


@kernel
def _replay(
    schemas: Array[Schema],
    table: np.ndarray,
    links: Array[Link],
    acts: np.ndarray,
    exchanges: np.ndarray,
    floors: Array[Floor],
    beliefs: Array[Belief],
    utterances: Array[Utterance],
    slots: int,
    domains: np.ndarray,
    observations: np.ndarray,
    actions: np.ndarray,
) -> int:
    floor, said, scratch, count = floors[0], utterances[0], utterances[1], 0
    for index in range(len(exchanges)):
        is_first, start, middle, end = exchanges[index]
        if is_first:
            # The last floor and the last belief stay blank.
            floors[0] = floors[1]
            floor.mode = REFERENCES
            for domain in range(len(schemas)):
                beliefs[domain] = beliefs[-1]
        _fill(said, acts[start:middle])
        route(schemas, table, links, floor, beliefs, said)
        _fill(said, acts[middle:end])
        while floor.answered < floor.waiting_count and count < len(domains):
            domains[count] = domain = floor.waiting[floor.answered]
            observe(schemas[domain], table, beliefs[domain], slots, observations[count])
            choose_acts(schemas[domain], said, actions[count])
            scratch.count = 0
            answer(schemas, table, floor, beliefs, actions[count], True, scratch)
            count += 1
    return count
