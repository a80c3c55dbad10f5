"""What an ideal observer makes of two options' rewards, and quick credible intervals for long traces."""

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled
from contingo.stats.beta import Beta

# From this many successes and failures on, the expansion is within 0.00005 of the exact limits.
LARGE_COUNT = 25


def credible_limits(trace: Beta, mass: float) -> tuple[Floats, Floats]:
    """``trace.interval(mass)``, by the far quicker Cornish-Fisher expansion where that is as good."""
    from scipy.special import ndtri

    limits = _expanded_limits(trace.alpha, trace.beta, float(ndtri((1 + mass) / 2)))
    small = np.minimum(trace.alpha, trace.beta) < LARGE_COUNT
    limits[:, small] = trace[small].interval(mass)
    return limits[0], limits[1]


@compiled
def _expanded_limits(alphas: Floats, betas: Floats, z: float) -> Floats:
    """The log odds are nearly normal, and their cumulants are sums of polygamma functions."""
    limits = np.empty((2, len(alphas)))
    for trial in range(len(alphas)):
        a, b = _polygammas(alphas[trial]), _polygammas(betas[trial])
        variance = a[1] + b[1]
        spread = np.sqrt(variance)
        skew, kurtosis = (a[2] - b[2]) / (variance * spread), (a[3] + b[3]) / variance**2
        fifth = (a[4] - b[4]) / (variance**2 * spread)
        even = skew * (z**2 - 1) / 6 + fifth * (z**4 - 6 * z**2 + 3) / 120
        even += skew**3 * (12 * z**4 - 53 * z**2 + 17) / 324 - skew * kurtosis * (z**4 - 5 * z**2 + 2) / 24
        odd = z + kurtosis * (z**3 - 3 * z) / 24 - skew**2 * (2 * z**3 - 5 * z) / 36
        limits[0, trial] = 1 / (1 + np.exp(b[0] - a[0] - spread * (even - odd)))
        limits[1, trial] = 1 / (1 + np.exp(b[0] - a[0] - spread * (even + odd)))
    return limits


@compiled
def _polygammas(shape: float) -> tuple[float, float, float, float, float]:
    """The digamma function and four derivatives, by their series for large shapes."""
    x = 1 / shape
    return (
        np.log(shape) - x / 2 - x**2 / 12 + x**4 / 120,
        x + x**2 / 2 + x**3 / 6 - x**5 / 30,
        -(x**2) - x**3 - x**4 / 2,
        2 * x**3 + 3 * x**4 + 2 * x**5,
        -6 * x**4 - 12 * x**5 - 10 * x**6,
    )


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
