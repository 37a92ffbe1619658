"""The settings of `dcda nlu train`. The presets in configs/presets/nlu explain each."""

from typing import Literal

from pydantic import Field

from ...configs.settings import Settings
from ...dialogue.language.architecture import Architecture


class Learner(Settings):
    model: Architecture = Architecture()
    steps: int = Field(4500, ge=1, le=10**8)
    epochs: int | None = Field(None, ge=1, le=10_000)
    batch_size: int = Field(64, ge=1, le=4096)
    learning_rate: float = Field(5e-3, gt=0, le=1)
    weight_decay: float = Field(0.05, ge=0, le=1)
    word_dropout: float = Field(0.05, ge=0, lt=1)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    cpus: int = Field(1, ge=1, le=1024)


class Teacher(Learner):
    pretrained: str | None = None
    pretrained_learning_rate: float = Field(8e-5, gt=0, le=1)
    frozen_layers: int = Field(0, ge=0)
    learns_swaps: bool = True


class Distillation(Settings):
    temperature: float = Field(2.0, gt=0, le=100)
    weight: float = Field(0.7, ge=0, le=1)


class NluSettings(Settings):
    seed: int = Field(0, ge=0, lt=2**31)
    swapped_copies: int = Field(2, ge=0, le=100)
    generated_turns: int = Field(16_000, ge=100, le=1_000_000)
    teacher: Teacher = Teacher()
    student: Learner = Learner()
    distillation: Distillation = Distillation()
    student_seeds: int = Field(1, ge=1, le=32)
    ablation: bool = False
