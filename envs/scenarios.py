"""Putting a world, its goals and its users together, for training or for scoring."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ..configs.errors import InputError
from ..dialogue.corpus import Dataset, Dialogue, Goal, load_dataset
from ..dialogue.sharing import FULL, SharedPair, link_domains
from ..dialogue.similarity import SharingSettings, Similarity
from ..dialogue.world import World
from .bank import Goals, GoalSet
from .goals import AS_WRITTEN, HELD_OUT, TRAINING
from .session import MIXED
from .simulator import RewardSettings, Scenario
from .user import UserSettings


@dataclass(frozen=True)
class Arena:
    """The domains, what users want in them, and which of their slots share values."""

    goals: Goals
    pairs: Sequence[SharedPair]
    user: UserSettings = field(default_factory=UserSettings)
    reward: RewardSettings = field(default_factory=RewardSettings)

    @property
    def world(self) -> World:
        return self.goals.world

    def for_training(self, domain: str | None) -> Scenario:
        """One domain alone, after earlier ones that are taken as done; or with None, all."""
        world = self.world
        if domain is not None and domain not in world.domain_numbers:
            raise InputError(
                f"there is no domain {domain!r}, only {', '.join(world.domain_numbers)}"
            )
        slots = (
            len(world.slot_numbers[world.domain_numbers[domain]]) if domain else world.most_slots
        )
        links, bank = link_domains(world, self.pairs), self.goals.training_bank(domain)
        return Scenario(
            world,
            self.goals.codec.strangers,
            links,
            bank,
            TRAINING,
            MIXED,
            slots,
            self.user,
            self.reward,
            domain,
        )

    def for_scoring(self, goals: GoalSet = "random", sharing: int = FULL) -> Scenario:
        world, part = self.world, AS_WRITTEN if goals == "test" else HELD_OUT
        links, bank = link_domains(world, self.pairs), self.goals.bank(goals)
        return Scenario(
            world,
            self.goals.codec.strangers,
            links,
            bank,
            part,
            sharing,
            world.most_slots,
            self.user,
            self.reward,
        )

    def with_user(self, **changes: float) -> "Arena":
        return replace(self, user=UserSettings.model_validate(dict(self.user) | changes))


def learning_dialogues(dataset: Dataset) -> list[Dialogue]:
    return [dialogue for dialogue in dataset.dialogues if dialogue.split != "test"]


def split_goals(dataset: Dataset) -> tuple[list[Goal], list[Goal]]:
    """The goals to learn from, and the test ones."""
    test = [dialogue.goal for dialogue in dataset.dialogues if dialogue.split == "test"]
    return [dialogue.goal for dialogue in learning_dialogues(dataset)], test


def corpus_goals(dataset: Dataset) -> Goals:
    return Goals(World(dataset.domains), *split_goals(dataset))


@lru_cache(maxsize=2)
def load_arena(data: str | None) -> Arena:
    """For an environment made on its own: sharing comes straight from the corpus's counts."""
    dataset = load_dataset(data)
    similarity = Similarity(dataset.domains, learning_dialogues(dataset), SharingSettings())
    return Arena(corpus_goals(dataset), similarity.pairs(similarity.weighed))
