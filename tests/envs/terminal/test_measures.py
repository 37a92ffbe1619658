import numpy as np

from dcda.envs.terminal.counts import Counts
from dcda.envs.terminal.measures import band_edges, coincidence, error, total_error
from dcda.envs.terminal.reward import Reward


def counts_of(*columns):
    values = np.full((1, 24, len(columns)), np.nan)
    values[0, :3] = np.transpose(columns)
    names = tuple("ABC"[: len(columns)])
    return Counts(np.array([0]), names, values, np.zeros(len(names), bool), (None,) * len(names))


def test_scores_use_the_counted_hours_alone():
    observed = counts_of([10, 20, 30], [40, 50, 60])
    simulated = np.nan_to_num(counts_of([20, 20, 30], [30, 50, 35]).values, nan=999)
    assert coincidence(simulated, observed.values, band_edges(observed)) == 5 / 6
    assert coincidence(0 * simulated, observed.values, band_edges(observed)) == 1 / 3
    assert error(simulated, observed.values) == 45 / 210
    assert total_error(simulated, observed.values) == 25 / 210


def test_a_shortfall_earns_an_excess_costs_and_an_uncounted_facility_does_neither():
    observed = counts_of([150, 95, 45], [np.nan] * 3)
    matches = Reward().matches(np.full((1, 24, 2), 95.0), observed)
    assert matches[:3, 0].tolist() == [0.55, 0, -0.5]
    assert not matches[:, 1].any()
