import mpmath
import numpy as np
import pytest
from pytest import approx

import contingo as cg
from contingo.stats.betting import STAKES, Verdict, Wealth, stake_factors


def slow_log_wealth(scores, start_steps):
    """Every start and stake on its own, in arithmetic that cannot overflow."""
    later = [1] + [mpmath.mpf(start_steps) / (start_steps + k) for k in range(1, len(scores) + 1)]
    total = later[-1]
    for stake in STAKES:
        product = mpmath.mpf(1)
        for start in reversed(range(len(scores))):
            product *= 1 + stake * scores[start]
            total += (later[start] - later[start + 1]) * product / len(STAKES)
    return float(mpmath.log(total))


@pytest.mark.parametrize("start_steps", [30, 0])
@pytest.mark.parametrize(
    "scores",
    [
        np.random.default_rng(0).uniform(-1, 1, 50),
        np.ones(1500),
        np.r_[np.ones(1200), -np.ones(2500), np.ones(40)],
    ],
    ids=["noise", "beyond floating point", "won, lost and won again"],
)
def test_wealth_is_the_mixture_over_starts_and_stakes(scores, start_steps):
    log_wealth = Wealth(start_steps=start_steps).update(stake_factors(scores))
    assert log_wealth[-1] == approx(slow_log_wealth(scores, start_steps), abs=1e-8)


def test_one_step_at_a_time_equals_the_batch():
    factors, wealth = stake_factors(np.random.default_rng(1).uniform(0, 1, 900)), Wealth()
    assert [wealth.update(row)[0] for row in factors] == Wealth().update(factors).tolist()


def test_fair_scores_rarely_reach_twenty():
    coins = np.random.default_rng(2).choice([-1.0, 1.0], (1000, 500))
    assert 0.005 < np.mean([cg.betting_evidence(row).max() >= 20 for row in coins]) <= 0.05


def test_the_verdict_follows_the_peak_and_the_value_is_capped():
    assert Verdict.of(np.log([1, 25, 10])) == Verdict(2, approx(10), approx(1), approx(25))
    assert Verdict.of(np.array([1000.0])) == Verdict(1, 1e300, approx(1000 / np.log(10)), 1e300)
