"""The batched simulator. The Gymnasium environments, training and scoring all step this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from ..configs.settings import Settings
from ..dialogue.actions import action_count
from ..dialogue.acts import Act
from ..dialogue.codec import Codec
from ..dialogue.features import observation_size
from ..dialogue.kernel import Array
from ..dialogue.sharing import Link
from ..dialogue.tracker import Belief
from ..dialogue.world import World
from .goals import AS_WRITTEN, Bank
from .session import Rules, Session, Stage, hear_sessions, step_sessions
from .user import UserSettings

# For each dialogue: (what the user said, the system's acts before that, the current domain)
# -> what the system hears.
Channel = Callable[[list[list[Act]], list[list[Act]], list[str | None]], Sequence[Sequence[Act]]]


class RewardSettings(Settings):
    success_reward: float = Field(default=40, ge=0)
    failure_cost: float = Field(default=20, ge=0)
    exchange_cost: float = Field(default=1, gt=0)
    unasked_cost: float = Field(default=0.75, ge=0)
    act_cost: float = Field(default=0.02, ge=0)
    needless_cost: float = Field(default=1.2, ge=0)


@dataclass(frozen=True)
class Scenario:
    """Who talks about what."""

    world: World
    # The words in `bank` that no table has.
    strangers: list[str]
    links: Array[Link]
    bank: Bank
    goal_part: int
    sharing: int
    # How many slots observations and actions have room for.
    slots: int
    user: UserSettings
    reward: RewardSettings
    # The one domain that is played, if it is not all of them.
    domain: str | None = None

    def __deepcopy__(self, memo: object) -> "Scenario":
        # RLlib copies its configuration many times, and the tables may be large.
        return self


class Simulator:
    """`size` dialogues in step. Its arrays are overwritten by every call.

    A step is one agent's decision: a user's turn that touches two domains takes two steps.
    """

    def __init__(
        self, scenario: Scenario, size: int, restarts: bool, channel: Channel | None = None
    ) -> None:
        self.scenario, self._channel = scenario, channel
        self.codec = Codec(scenario.world, scenario.strangers)
        rules = Rules.zeros(1)
        for name, value in {**dict(scenario.user), **dict(scenario.reward)}.items():
            rules[name] = value
        rules["sharing"], rules["goal_part"] = scenario.sharing, scenario.goal_part
        rules["in_order"] = scenario.goal_part == AS_WRITTEN
        rules["slots"], rules["restarts"] = scenario.slots, restarts
        rules["has_channel"] = channel is not None
        world = scenario.world
        self._stage = Stage(world.schemas, world.table, scenario.links, rules)
        self.sessions = Session.zeros(size)
        self.outcomes = self.sessions["outcome"]
        self.beliefs = Belief.zeros(size, len(world.domains) + 1)
        self.observations = np.zeros((size, observation_size(scenario.slots)), np.float32)
        self.domains = np.zeros(size, np.int64)
        self.rewards = np.zeros(size, np.float32)
        self.ended = np.zeros(size, bool)
        self._actions = self.blank_actions()

    def blank_actions(self) -> np.ndarray:
        return np.zeros((len(self.sessions), action_count(self.scenario.slots)), np.int8)

    def start(self, seeds: np.ndarray | int | None, episodes: np.ndarray | int = 0) -> None:
        """Begin new dialogues. With no seeds, each session goes on to its next episode."""
        if seeds is not None:
            self.sessions["seed"], self.sessions["episode"] = seeds, episodes
        self._advance(starting=True)

    def step(self, actions: np.ndarray) -> None:
        self._actions[:] = actions
        self._advance(starting=False)

    def _advance(self, starting: bool) -> None:
        step_sessions(
            self._stage,
            self.scenario.bank,
            self.sessions,
            self.beliefs,
            self._actions,
            starting,
            self.observations,
            self.domains,
            self.rewards,
            self.ended,
        )
        if self._channel:
            self._hear_through(self._channel)

    def _hear_through(self, channel: Channel) -> None:
        speakers = [self.sessions[row] for row in np.flatnonzero(self.sessions["awaits_hearing"])]
        histories, domains = [one.floor.history for one in speakers], self.scenario.world.domains
        heard = speakers and channel(
            [self.codec.read(session.said) for session in speakers],
            [self.codec.read(session.reply) for session in speakers],
            [domains[h.domains[h.count - 1]].name if h.count else None for h in histories],
        )
        for session, acts in zip(speakers, heard, strict=True):
            self.codec.write(acts, session.heard)
        hear_sessions(self._stage, self.sessions, self.beliefs, self.observations, self.domains)
