"""A trained intent and slot model, for use in a program."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import torch

from ...configs.errors import InputError
from ...configs.storage import StoredRun, open_run
from .architecture import Architecture
from .decoding import predict
from .network import Encoder, StackPropagation
from .utterance import MAX_WORDS, Utterance, split_words
from .vocabulary import Vocabulary

# The same in a run of `dcda nlu train` and in a dialogue run.
MODEL_FILE = "language/model.safetensors"
MAX_CHARACTERS = 16 * MAX_WORDS


def pack_network(network: StackPropagation) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Arrays, and facts that JSON can hold."""
    vocabulary = {f.name: getattr(network.vocabulary, f.name) for f in fields(Vocabulary)}
    tensors = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    return tensors, {"vocabulary": vocabulary, "architecture": network.shape.model_dump()}


def unpack_network(
    tensors: Mapping[str, np.ndarray], facts: Mapping[str, Any], encoder: Encoder | None = None
) -> StackPropagation:
    # Building draws initial weights, which must not disturb the caller's random numbers.
    with torch.random.fork_rng(devices=[]):
        network = StackPropagation(
            Vocabulary(**facts["vocabulary"]), Architecture(**facts["architecture"]), encoder
        )
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})
    return network.eval()


def load_network(run: StoredRun | str | os.PathLike[str]) -> StackPropagation:
    run = run if isinstance(run, StoredRun) else open_run(run)
    try:
        return unpack_network(*run.read_tensors(MODEL_FILE))
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise InputError(f"{run.location}: {MODEL_FILE} holds no language model") from None


@dataclass(frozen=True)
class SlotValue:
    """`value` is `text[start:end]`."""

    slot: str
    value: str
    start: int
    end: int
    confidence: float


@dataclass(frozen=True)
class Parse:
    """A text without words has no intent. With several intents, `intent` is the likeliest."""

    text: str
    intent: str | None
    confidence: float
    intents: tuple[str, ...]
    slots: tuple[SlotValue, ...]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class Parser:
    """`Parser.load(RUN).parse("play some jazz")`. It keeps no state between calls."""

    def __init__(self, network: StackPropagation) -> None:
        self.network = network
        self._known = frozenset(network.vocabulary.words)

    @classmethod
    def load(cls, run: StoredRun | str | os.PathLike[str]) -> "Parser":
        return cls(load_network(run))

    def parse(self, text: str) -> Parse:
        return self.parse_batch([text])[0]

    def parse_batch(self, texts: Sequence[str]) -> list[Parse]:
        """Words past the first `MAX_WORDS` of a text are not read."""
        split = [
            # Punctuation means nothing to a model whose corpus had none.
            [
                word
                for word in split_words(text[:MAX_CHARACTERS], self._known)
                if word.text in self._known or word.text[0].isalnum()
            ][:MAX_WORDS]
            for text in texts
        ]
        utterances = [Utterance(tuple(word.text for word in words)) for words in split]
        parses = []
        for text, words, found in zip(texts, split, predict(self.network, utterances), strict=True):
            slots = []
            for (slot, first, last), confidence in found.spans.items():
                start, end = words[first].start, words[last - 1].end
                slots.append(SlotValue(slot, text[start:end], start, end, round(confidence, 4)))
            chances = {intent: found.probabilities.get(intent, 0.0) for intent in found.intents}
            intent = max(chances, key=chances.__getitem__, default=None)
            confidence = round(max(chances.values(), default=0.0), 4)
            parses.append(Parse(text, intent, confidence, found.intents, tuple(slots)))
        return parses
