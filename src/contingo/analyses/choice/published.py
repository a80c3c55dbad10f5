"""The signed nD_KL of a probability, as published."""

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.stats.divergence import kl_bernoulli, ndkl


def departure(
    estimate: Floats, trials: ArrayLike, reference: float, reference_trials: float = np.inf
) -> Floats:
    return ndkl(kl_bernoulli(estimate, reference), trials, reference_trials, difference=estimate - reference)


def stability(estimate: Floats, trials: ArrayLike, reference: float, alpha: float) -> Floats:
    """Missing while even the least likely run of choices would not be significant (section 7.1)."""
    possible = np.multiply(trials, np.log(min(reference, 1 - reference))) <= np.log(alpha)
    return np.where(possible, departure(estimate, trials, reference), np.nan)
