"""What the intent and slot model learns from, and is judged on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...dialogue.language.network import StackPropagation
from ...dialogue.language.utterance import Utterance


@dataclass(frozen=True)
class Corpus:
    """Either held-out split may be empty."""

    train: Sequence[Utterance]
    dev: Sequence[Utterance]
    test: Sequence[Utterance]
    multi_label: bool = False
    # Further scores of a network on the split "dev" or "test".
    judge: Callable[[StackPropagation, str], dict[str, float]] | None = None
