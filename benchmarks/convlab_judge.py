"""Score trained runs against ConvLab-3's rule-based user and its evaluator.

python benchmarks/convlab_judge.py CONVLAB_CHECKOUT RUN [RUN ...]
"""

import argparse
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from convlab_peer import quietly, seed_convlab, use_checkout

from dcda.dialogue.convlab import ConvLabAgent

# ConvLab's user gives up by itself after 20 exchanges.
_MOST_EXCHANGES = 40


@dataclass(frozen=True)
class Verdict:
    success: bool
    complete: bool
    f1: float | None
    turns: int
    cause: str
    transcript: str


def hold_dialogue(session: Any, seed: int) -> Verdict:
    seed_convlab(seed)
    session.init_session()
    evaluator, reply = session.evaluator, []
    lines = [json.dumps(evaluator.goal)]
    for _ in range(_MOST_EXCHANGES):
        reply, said, is_over, _ = session.next_turn(reply)
        lines += [f"  user   {said}", f"  system {reply}"]
        if is_over:
            break
    evaluator.task_success()
    success, turns = bool(evaluator.success_strict), len(lines) - 1
    cause = "" if success else _cause(evaluator, turns, lines[-3])
    f1 = evaluator.inform_F1()[2]
    return Verdict(success, bool(evaluator.complete), f1, turns, cause, "\n".join(lines))


def _cause(evaluator: Any, turns: int, last_reply: str) -> str:
    if turns > 40:
        return "loop"
    if "nooffer" in last_reply:
        return "no-offer"
    if evaluator.book_rate() not in (None, 1) or evaluator.book_rate_constrains() not in (None, 1):
        return "wrong booking"
    return "wrong entity" if evaluator.inform_F1()[1] in (None, 1) else "unanswered request"


def make_session(run: Path, policy: Any) -> Any:
    from convlab.dialog_agent import BiSession, PipelineAgent
    from convlab.evaluator.multiwoz_eval import MultiWozEvaluator
    from convlab.policy.rule.multiwoz import RulePolicy

    user = PipelineAgent(None, None, RulePolicy(character="usr"), None, "user")
    return BiSession(ConvLabAgent(run, policy), user, None, MultiWozEvaluator())


def summary(verdicts: list[Verdict]) -> dict[str, Any]:
    return {
        "dialogues": len(verdicts),
        "strict_success": float(np.mean([one.success for one in verdicts])),
        "complete": float(np.mean([one.complete for one in verdicts])),
        "f1": round(float(np.mean([one.f1 for one in verdicts if one.f1 is not None])), 4),
        "turns": float(np.mean([one.turns for one in verdicts])),
        "failures": dict(Counter(one.cause for one in verdicts if one.cause)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--dialogues", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=900_000, help="one seed a dialogue")
    parser.add_argument("--policy", default="dcda")
    parser.add_argument("--failures", type=int, default=0, help="how many to print in full")
    arguments = parser.parse_args()
    use_checkout(arguments.checkout)
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.dialogues)
    for run in arguments.runs:
        with quietly():
            session = make_session(run, arguments.policy)
            verdicts = [hold_dialogue(session, seed) for seed in seeds]
        for failed in [one for one in verdicts if one.cause][: arguments.failures]:
            print(f"{failed.cause}: {failed.transcript}\n")
        print(run, json.dumps(summary(verdicts)), flush=True)


if __name__ == "__main__":
    main()
