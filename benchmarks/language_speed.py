"""A trained student beside Stack-Propagation's reference code, in CPU time on one thread.

The student goes from text to labelled spans. The peer has its default sizes and fresh weights,
which do not affect its time, and is timed on its forward pass alone, at its fastest batch size.
"""

import runpy
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from measuring import run_dcda, show, show_ratio
from torch.nn.utils.rnn import pad_sequence

from dcda.configs.storage import open_run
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


def utterances_a_second(
    who: str, singles: Sequence[Callable[[], Any]], batched: Sequence[Callable[[], Any]]
) -> float:
    """In batches. The times of single utterances are shown on the way."""
    times = statistics.quantiles([1000 * seconds(single) for single in singles], n=100)
    show(f"one utterance, {who}", f"{times[49]:.2f} ms, 99th percentile {times[98]:.2f} ms")
    return len(singles) / min(seconds(work) for work in batched for _ in range(3))


def time_peer(checkout: Path, parser: Parser, sentences: Sequence[Sequence[str]]) -> float:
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
    batched = [partial(forward, cut(size)) for size in PEER_BATCH_SIZES]
    return utterances_a_second("StackPropagation-SLU", singles, batched)


def language(run: Path, checkout: Path | None) -> None:
    """On the test split of the tagged utterances that `run` was trained on."""
    torch.set_num_threads(1)
    parser = Parser.load(run)
    corpus, _ = read_tagged(Path(open_run(run).inputs["data"]))
    sentences = [utterance.words for utterance in corpus.test]
    texts = [" ".join(words) for words in sentences]
    singles = [partial(parser.parse, text) for text in texts]
    ours = utterances_a_second("the student", singles, [partial(parser.parse_batch, texts)])
    if checkout:
        theirs = time_peer(checkout, parser, sentences)
        show_ratio("batches against StackPropagation-SLU", ours, theirs, "utterances/CPU-s")
    for copies in (1, 10, 100):
        cost = run_dcda("nlu", "parse", run, "-", typed="\n".join(texts * copies))
        show(f"dcda nlu parse, {len(texts) * copies:,} lines", str(cost))
