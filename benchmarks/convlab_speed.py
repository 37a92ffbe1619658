"""How fast ConvLab-3's own environment and PPO run, in turns (two for an exchange)."""

import queue
import threading
import time
from typing import Any

from convlab_peer import quietly, seed_convlab


def _environment_and_policy() -> tuple[Any, Any]:
    from convlab.dialog_agent import PipelineAgent
    from convlab.dialog_agent.env import Environment
    from convlab.dst.rule.multiwoz import RuleDST
    from convlab.evaluator.multiwoz_eval import MultiWozEvaluator
    from convlab.policy.ppo import PPO
    from convlab.policy.rule.multiwoz import RulePolicy
    from convlab.policy.vector.vector_binary import VectorBinary

    user = PipelineAgent(None, None, RulePolicy(character="usr"), None, "user")
    environment = Environment(None, user, None, RuleDST(), MultiWozEvaluator())
    return environment, PPO(is_train=True, vectorizer=VectorBinary(use_masking=True))


def environment_speed(seconds: float) -> float:
    """Only `reset` and `step` are timed, not the policy that drives them."""
    with quietly():
        environment, policy = _environment_and_policy()
    seed_convlab(1)
    spent, turns, is_over, state = 0.0, 0, True, None
    while spent < seconds:
        action = None if is_over else policy.predict(state)
        began = time.process_time()
        if is_over:
            state, is_over = environment.reset(), False
        else:
            state, _, is_over = environment.step(action)
        spent, turns = spent + time.process_time() - began, turns + 2
    return turns / spent


def training_speed(exchanges: int) -> float:
    """One epoch of its sampler and its update, in this process, to spare it starting others."""
    from convlab.policy.ppo import train

    sampled = []

    def sample_here(environment: Any, policy: Any, size: int, *_: Any) -> Any:
        results, done = queue.SimpleQueue(), threading.Event()
        done.set()
        train.sampler(0, results, done, environment, policy, size)
        sampled.append(results.get()[1])
        return sampled[0].get_batch()

    with quietly():
        environment, policy = _environment_and_policy()
        train.sample = sample_here
        began = time.process_time()
        train.update(environment, policy, exchanges, 0, 1)
    return 2 * len(sampled[0]) / (time.process_time() - began)
