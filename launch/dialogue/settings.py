"""All the settings of the dialogue job. `configs/presets/dialogue/default.yaml` explains each."""

from typing import Self

from pydantic import Field, model_validator

from ...configs.settings import Settings
from ...dialogue.similarity import SharingSettings
from ...envs.simulator import RewardSettings
from ...envs.user import UserSettings
from ...trainers.settings import ImitationSettings, PPOSettings

MAX_SEED = 2**32 - 1


class CentralSettings(Settings):
    enabled: bool = False
    # Its hidden layers are this many times as wide as a domain agent's.
    width_factor: int = Field(default=2, ge=1, le=16)


class EvaluationSettings(Settings):
    dialogues: int = Field(default=2000, ge=1, le=10_000_000)
    # How many of them the report shows.
    transcripts: int = Field(default=500, ge=0, le=10_000)


class DialogueSettings(Settings):
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    user: UserSettings = UserSettings()
    reward: RewardSettings = RewardSettings()
    sharing: SharingSettings = SharingSettings()
    imitation: ImitationSettings = ImitationSettings()
    ppo: PPOSettings = PPOSettings()
    central: CentralSettings = CentralSettings()
    evaluation: EvaluationSettings = EvaluationSettings()

    @model_validator(mode="after")
    def _stalling_never_pays(self) -> Self:
        gain = (1 - self.ppo.discount) * self.reward.failure_cost
        if gain >= self.reward.exchange_cost:
            raise ValueError(
                f"reward.exchange_cost must exceed (1 - ppo.discount) x reward.failure_cost = "
                f"{gain:g}, or agents gain by putting a failure off"
            )
        return self
