"""Time a trained student against Stack-Propagation's reference code, on one core.

    python benchmarks/language.py RUN DATA CHECKOUT

RUN is a run of `dcda nlu train` on DATA, and CHECKOUT is LeePleased/StackPropagation-SLU. The
student goes from text to labelled spans. The peer has its default sizes and fresh weights, which
do not affect its time, and is timed on its forward pass alone, at its fastest batch size.
"""

import argparse
import json
import runpy
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from dcda.dialogue.language import Parser
from dcda.trainers.nlu.tagged_files import read_tagged

PEER_DEFAULTS = SimpleNamespace(
    word_embedding_dim=64,
    encoder_hidden_dim=256,
    intent_embedding_dim=8,
    slot_embedding_dim=32,
    slot_decoder_hidden_dim=64,
    intent_decoder_hidden_dim=64,
    attention_hidden_dim=1024,
    attention_output_dim=128,
    dropout_rate=0.4,
    differentiable=False,
)
PEER_BATCH_SIZES = (16, 128)


def seconds(work: Callable[[], Any]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def figures(singles: Sequence[Callable[[], Any]], batched: Sequence[Callable[[], Any]]) -> dict:
    times = [1000 * seconds(single) for single in singles]
    fastest = min(seconds(work) for work in batched for _ in range(3))
    return {
        "median_ms_for_one": round(statistics.median(times), 3),
        "99th_percentile_ms_for_one": round(statistics.quantiles(times, n=100)[-1], 3),
        "utterances_per_second_in_batches": round(len(singles) / fastest),
    }


def time_peer(checkout: Path, parser: Parser, sentences: Sequence[Sequence[str]]) -> dict:
    vocabulary = parser.network.vocabulary
    numbers = {word: number for number, word in enumerate(vocabulary.words, 1)}
    manager = runpy.run_path(str(checkout / "utils" / "module.py"))["ModelManager"]
    sizes = len(numbers) + 1, len(vocabulary.tags), len(vocabulary.intents)
    model = manager(PEER_DEFAULTS, *sizes).eval()
    rows = [torch.tensor([numbers.get(word, 0) for word in words]) for words in sentences]
    rows.sort(key=len, reverse=True)

    def cut(size: int) -> list[tuple[torch.Tensor, list[int]]]:
        parts = (rows[start : start + size] for start in range(0, len(rows), size))
        return [(pad_sequence(part, batch_first=True), [*map(len, part)]) for part in parts]

    @torch.inference_mode()
    def forward(batches: Sequence[tuple[torch.Tensor, list[int]]]) -> None:
        for words, lengths in batches:
            model(words, lengths, n_predicts=1)

    singles = [partial(forward, [batch]) for batch in cut(1)]
    return figures(singles, [partial(forward, cut(size)) for size in PEER_BATCH_SIZES])


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "data", "checkout"):
        command.add_argument(name, type=Path)
    arguments = command.parse_args()
    torch.set_num_threads(1)
    parser = Parser.load(arguments.run)
    sentences = [utterance.words for utterance in read_tagged(arguments.data)[0].test]
    texts = [" ".join(words) for words in sentences]
    ours = figures([partial(parser.parse, t) for t in texts], [partial(parser.parse_batch, texts)])
    peer = time_peer(arguments.checkout, parser, sentences)
    speed = "utterances_per_second_in_batches"
    ratio = round(ours[speed] / peer[speed], 1)
    print(json.dumps({"student": ours, "peer": peer, "batch_speed_ratio": ratio}, indent=2))


if __name__ == "__main__":
    main()
