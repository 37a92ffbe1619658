"""RLlib's PPO on arrays: its loss, without the episode objects that take most of its time."""

import tempfile
from typing import Any

import numpy as np
import torch
from ray.rllib.algorithms.ppo import PPO, PPOConfig
from ray.rllib.algorithms.ppo.torch.ppo_torch_learner import PPOTorchLearner
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module import RLModuleSpec

from ..envs.simulator import Scenario
from .network import ActSet, AgentModule, masked
from .optimising import Optimiser
from .settings import PPOSettings
from .sparse import SparseRows

Batch = dict[str, torch.Tensor]
_MASKS = "masks"


def stock_config(scenario: Scenario, settings: PPOSettings, seed: int | None) -> PPOConfig:
    """What RLlib's own PPO needs to train an agent with these settings."""
    layers = {"policy_layers": settings.policy_layers, "value_layers": settings.value_layers}
    return (
        PPOConfig()
        .environment(
            "dcda.envs:dcda/Domain-v0",
            env_config={"scenario": scenario},
            disable_env_checking=True,
        )
        .env_runners(
            num_env_runners=0,
            num_envs_per_env_runner=settings.dialogues,
            gym_env_vectorize_mode="vector_entry_point",
        )
        .rl_module(rl_module_spec=RLModuleSpec(AgentModule, model_config=layers))
        .training(
            train_batch_size_per_learner=settings.dialogues * settings.steps,
            minibatch_size=min(settings.minibatch, settings.dialogues * settings.steps),
            num_epochs=settings.epochs,
            gamma=settings.discount,
            lambda_=settings.gae_lambda,
            clip_param=settings.clip,
            entropy_coeff=settings.entropy_bonus,
            grad_clip=settings.gradient_clip,
            lr=settings.policy_learning_rate,
            use_kl_loss=False,
            vf_clip_param=float("inf"),
        )
        .debugging(seed=seed, log_sys_usage=False)
    )


def build_ppo(scenario: Scenario, settings: PPOSettings, seed: int) -> "ArrayPPO":
    # RLlib's own seeding imports torch's compiler, which takes seconds.
    torch.manual_seed(seed)
    config = stock_config(scenario, settings, None).learners(
        learner_class=ArrayLearner, learner_config_dict={"settings": settings}
    )
    algorithm = ArrayPPO(config)
    algorithm.begin_round(seed, 0)
    return algorithm


class _LastMetrics:
    """Takes the place of RLlib's metrics logger, which costs as much as a small minibatch."""

    def log_dict(self, values: dict[str, torch.Tensor], **_: Any) -> None:
        self.values = values


class ArrayLearner(PPOTorchLearner):
    @property
    def settings(self) -> PPOSettings:
        return self.config.learner_config_dict["settings"]

    @property
    def agent(self) -> AgentModule:
        module: Any = self.module[DEFAULT_MODULE_ID]
        return module

    def configure_optimizers_for_module(self, module_id: str, config: Any = None) -> None:
        agent, settings = self.agent, self.settings
        self.optimisers = {
            "policy": Optimiser(settings.policy_optimiser, agent.policy, 0.0),
            "value": Optimiser("adam", agent.value, 0.0),
        }

    def learn(self, features: SparseRows, batch: Batch, iteration: int) -> dict[str, float]:
        settings, size = self.settings, len(features.spans)
        for name, rate in settings.rates(iteration).items():
            self.optimisers[name].rate = rate
        last: Any = _LastMetrics()
        logger, self.metrics = self.metrics, last
        parts = max(1, round(size / settings.minibatch))
        minibatches = [
            rows
            for _ in range(settings.epochs)
            for rows in torch.randperm(size).tensor_split(parts)
        ]
        for rows in minibatches:
            self._descend(*self._forward(features, batch, rows))
        self.metrics = logger
        with torch.no_grad():
            old, new = (
                ActSet(columns[Columns.ACTION_DIST_INPUTS])
                for columns in self._forward(features, batch, minibatches[-1])
            )
            return {
                "loss/policy": float(last.values["policy_loss"]),
                "loss/value": float(last.values["vf_loss"]),
                "loss/entropy": float(last.values["entropy"]),
                "loss/kl": float(old.kl(new).mean()),
            }

    def _forward(self, features: SparseRows, batch: Batch, rows: torch.Tensor) -> tuple[Batch, Any]:
        """Those rows of the batch, and the policy's outputs for them."""
        batch = {name: column.index_select(0, rows) for name, column in batch.items()}
        features = features.select(rows.numpy())
        logits = masked(self.agent.policy(features), batch[_MASKS])
        return batch, {Columns.ACTION_DIST_INPUTS: logits, Columns.EMBEDDINGS: features}

    def _descend(self, batch: Any, outputs: Any) -> None:
        config: Any = self.config
        loss: Any = self.compute_loss_for_module(
            module_id=DEFAULT_MODULE_ID, config=config, batch=batch, fwd_out=outputs
        )
        loss.backward()
        for optimiser in self.optimisers.values():
            optimiser.descend(self.settings.gradient_clip)


class ArrayPPO(PPO):
    """Steps the batched simulator with the learner's own networks, and learns from the arrays."""

    def setup(self, config: Any) -> None:
        super().setup(config)
        parts: Any = self.learner_group, self.env_runner
        self.learner: ArrayLearner = parts[0]._learner
        self._env = parts[1].env.unwrapped

    def _setup_logdir(self) -> None:
        # RLlib would leave an empty folder in the user's home for every agent.
        self._logdir = tempfile.gettempdir()

    def begin_round(self, seed: int, iteration: int) -> None:
        """Start new dialogues from `seed`, so that a checkpoint need hold none under way."""
        torch.manual_seed(seed)
        self._observations = torch.from_numpy(self._env.reset(seed=seed)[0])
        self._ended = np.zeros(self._env.num_envs, bool)
        self._done_iterations = iteration

    def training_step(self) -> None:
        features, batch, figures = self._collect()
        self.figures = figures | self.learner.learn(features, batch, self._done_iterations)
        self._done_iterations += 1

    @torch.no_grad()
    def _collect(self) -> tuple[SparseRows, Batch, dict[str, float]]:
        agent, settings = self.learner.agent, self.learner.settings
        observations, logits, actions = [self._observations], [], []
        rewards, ends, wins, turns = [], [self._ended], 0, 0
        for _ in range(settings.steps):
            logits.append(agent.masked_logits(observations[-1]))
            actions.append(ActSet(logits[-1]).sample())
            observation, reward, ended, _, info = self._env.step(actions[-1].numpy())
            observations.append(torch.from_numpy(observation))
            rewards.append(reward)
            ends.append(ended)
            wins, turns = wins + info["success"].sum(), turns + info["turns"].sum()
        self._observations, self._ended = observations[-1], ends[-1]

        seen, ends = torch.cat(observations), np.stack(ends)
        features = SparseRows.of(seen.numpy(), agent.features)
        values = agent.compute_values({}, features).numpy().reshape(ends.shape)
        advantages = _advantages(np.stack(rewards), values, ends[1:], settings)
        # The step after an ending only restarts the dialogue, and teaches nothing.
        real = np.flatnonzero(~ends[:-1])
        rows, gains = torch.from_numpy(real), advantages.reshape(-1)[real]
        chosen = torch.cat(actions).index_select(0, rows).float()
        odds = torch.cat(logits).index_select(0, rows)
        batch = {
            _MASKS: seen[:, agent.features :].index_select(0, rows),
            Columns.ACTIONS: chosen,
            Columns.ACTION_DIST_INPUTS: odds,
            Columns.ACTION_LOGP: ActSet(odds).logp(chosen),
            Columns.ADVANTAGES: torch.from_numpy((gains - gains.mean()) / (gains.std() + 1e-4)),
            Columns.VALUE_TARGETS: torch.from_numpy(gains + values.reshape(-1)[real]),
        }
        figures, finished = {"decisions": float(len(real))}, ends[1:].sum()
        if finished:
            totals = {"success": wins, "return": np.sum(rewards), "turns": turns}
            figures |= {f"train/{name}": float(total / finished) for name, total in totals.items()}
        return features.select(real), batch, figures


def _advantages(
    rewards: np.ndarray, values: np.ndarray, ends: np.ndarray, settings: PPOSettings
) -> np.ndarray:
    """Generalised advantage estimation over [step, dialogue] arrays."""
    going_on = (settings.discount * ~ends).astype(np.float32)
    advantages = rewards + going_on * values[1:] - values[:-1]
    for step in reversed(range(len(rewards) - 1)):
        advantages[step] += settings.gae_lambda * going_on[step] * advantages[step + 1]
    return advantages
