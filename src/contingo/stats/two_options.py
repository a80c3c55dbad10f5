"""What an ideal observer makes of two options' rewards, and quick credible intervals for long traces."""

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled
from contingo.stats.beta import Beta

# From this many successes and failures on, the expansion is within 1e-6 of the exact limits.
LARGE_COUNT = 200


def credible_limits(trace: Beta, mass: float) -> tuple[Floats, Floats]:
    """``trace.interval(mass)``, by the far quicker Cornish-Fisher expansion where that is as good."""
    from scipy.special import ndtri

    limits = _expanded_limits(trace.alpha, trace.beta, float(ndtri((1 + mass) / 2)))
    small = np.minimum(trace.alpha, trace.beta) < LARGE_COUNT
    limits[:, small] = trace[small].interval(mass)
    return limits[0], limits[1]


@compiled
def _expanded_limits(alphas: Floats, betas: Floats, reach: float) -> Floats:
    limits = np.empty((2, len(alphas)))
    for trial in range(len(alphas)):
        a, b = alphas[trial], betas[trial]
        total = a + b
        spread = np.sqrt(a * b / (total + 1))
        skew = 2 * (b - a) / ((total + 2) * spread)
        kurtosis = (
            6 * ((a - b) ** 2 * (total + 1) - a * b * (total + 2)) / (a * b * (total + 2) * (total + 3))
        )
        even = skew * (reach**2 - 1) / 6
        odd = reach + kurtosis * (reach**3 - 3 * reach) / 24 - skew**2 * (2 * reach**3 - 5 * reach) / 36
        limits[0, trial] = (a + spread * (even - odd)) / total
        limits[1, trial] = (a + spread * (even + odd)) / total
    return limits


@compiled
def first_is_better(chose_first: Floats, rewarded: Floats) -> Floats:
    """Before each trial, P(the first option is rewarded more often), from Jeffreys priors.

    A Thompson sampler with this experience would choose the first option with this probability. Each step is
    exact (Cook's recurrence), with h = B(a + c, b + d) / (B(a, b) B(c, d)). A missing reward teaches nothing.
    """
    chances, chance = np.empty(len(rewarded)), 0.5
    shapes, log_h = np.full((2, 2), 0.5), -2 * np.log(np.pi)
    for trial in range(len(rewarded)):
        chances[trial] = min(max(chance, 0.0), 1.0)
        if np.isnan(rewarded[trial]):
            continue
        option, result = int(chose_first[trial]), int(rewarded[trial])
        shape, own = shapes[option, result], shapes[option, 0] + shapes[option, 1]
        chance += (1 if option == result else -1) * np.exp(log_h) / shape
        everything = own + shapes[1 - option, 0] + shapes[1 - option, 1]
        log_h += np.log((shape + shapes[1 - option, result]) * own / (everything * shape))
        shapes[option, result] += 1
    return chances
