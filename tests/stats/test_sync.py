import numpy as np
import pytest

from contingo.stats.sync import align_clocks


@pytest.mark.parametrize("seed", range(8))
def test_clocks_are_recovered_despite_lost_and_stray_pulses(seed):
    random = np.random.default_rng(seed)
    truth = np.cumsum(random.uniform(0.5, 9.5, 800))

    def other_clock(times):
        return 5e4 + times * (1 + (seed - 4) * 1e-4) + 0.01 * np.sin(times / 900)

    recorded = np.append(
        truth[1 + 40 * seed :][random.random(799 - 40 * seed) > 0.05], random.uniform(0, 4000, 10)
    )
    clock = align_clocks(np.sort(np.round(other_clock(recorded) * 130) / 130), truth[:-30])
    inside = truth[1 + 40 * seed : -30]
    assert np.abs(clock(other_clock(inside)) - inside).max() < 1 / 130


def test_unrelated_trains_do_not_match():
    trains = np.cumsum(np.random.default_rng(0).uniform(0.5, 9.5, (21, 300)), axis=1)
    assert [align_clocks(train, trains[0]) for train in trains[1:]] == [None] * 20


def test_even_pulses_match_only_when_none_is_missing():
    pulses = np.arange(100.0)
    assert align_clocks(pulses + 7, pulses)(np.array([57.5])) == pytest.approx([50.5])
    assert align_clocks(pulses[1:] + 7, pulses) is None
