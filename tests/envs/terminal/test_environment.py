import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from dcda.envs.terminal.layout import Kind


@pytest.fixture(scope="module")
def env():
    return gymnasium.make("dcda.envs:dcda/Terminal-v0").unwrapped


def test_it_passes_gymnasiums_checks(env):
    check_env(env)


def test_three_steps_board_and_a_masked_action_is_a_step(env):
    gate = 1 + env.traffic.floor.layout.open_of(Kind.GATE)[0]
    observation, info = env.reset(seed=0)
    for stage in range(3):
        assert (observation[0], info["action_mask"][gate]) == (stage, 0)
        observation, _, has_ended, _, info = env.step(gate)
        assert has_ended == (stage == 2)
    assert info["boarded"]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_a_service_takes_time_earns_a_reward_and_is_not_offered_again(env):
    toilets = 1 + np.array(env.traffic.floor.layout.open_of(Kind.TOILET))
    _, info = env.reset(seed=0)
    offered = toilets[info["action_mask"][toilets] == 1]
    observation, reward, has_ended, _, info = env.step(offered[0])
    assert (observation[0], has_ended) == (0, False)
    assert info["minutes"] > 1
    assert reward != 0
    assert not info["action_mask"][toilets].any()
