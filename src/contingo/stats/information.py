"""Entropy, association and contingency, in bits (Gallistel & Latham 2022, sections 4 and 5).

Waits are in seconds, and a wait below the resolution counts as the resolution. A missing value gives a
missing result.
"""

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.stats.checks import between, floats, require

# The interval within which two events seem simultaneous, as in the paper's worked example.
RESOLUTION_S = 0.1


def surprisal(probability: ArrayLike) -> Floats:
    """log2(1 / p)."""
    with np.errstate(divide="ignore"):
        return np.log2(1 / between(probability, "probability", 0, 1))


def entropy(weights: ArrayLike) -> Floats:
    """The mean surprisal of the distribution along the last axis, given as probabilities or as counts."""
    counts = np.atleast_1d(between(weights, "probabilities or counts"))
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=-1, keepdims=True)
    bits: Floats = np.sum(shares * surprisal(np.where(shares == 0, 1, shares)), axis=-1)
    return bits


def mutual_information(joint: ArrayLike) -> Floats:
    """H(X) + H(Y) - H(X, Y), from a table of joint probabilities or counts on the last two axes."""
    table = floats(joint)
    if table.ndim < 2:
        raise InputError("mutual information needs a table: one variable in rows, the other in columns.")
    together = entropy(table.reshape(*table.shape[:-2], -1))
    return np.maximum(entropy(table.sum(axis=-1)) + entropy(table.sum(axis=-2)) - together, 0)


def available_information(contextual_wait_s: ArrayLike, resolution_s: float = RESOLUTION_S) -> Floats:
    """log2(mean contextual wait / resolution): the most that any cue could tell."""
    return np.log2(_resolved(contextual_wait_s, resolution_s) / resolution_s)


def informativeness(
    conditional_wait_s: ArrayLike, contextual_wait_s: ArrayLike, resolution_s: float = RESOLUTION_S
) -> Floats:
    """The conditional rate over the contextual rate, from their mean waits: Gibbon and Balsam's C / T."""
    with np.errstate(invalid="ignore"):
        return _resolved(contextual_wait_s, resolution_s) / _resolved(conditional_wait_s, resolution_s)


def association(
    conditional_wait_s: ArrayLike, contextual_wait_s: ArrayLike, resolution_s: float = RESOLUTION_S
) -> Floats:
    """log2(informativeness): the entropy of the contextual waits less that of the conditional ones."""
    with np.errstate(divide="ignore"):
        return np.log2(informativeness(conditional_wait_s, contextual_wait_s, resolution_s))


def contingency(
    conditional_wait_s: ArrayLike, contextual_wait_s: ArrayLike, resolution_s: float = RESOLUTION_S
) -> Floats:
    """Association over available information, and missing where none is available.

    >>> round(float(contingency(2, 86400)), 2)
    0.78
    """
    available = available_information(contextual_wait_s, resolution_s)
    with np.errstate(invalid="ignore"):
        return association(conditional_wait_s, contextual_wait_s, resolution_s) / np.where(
            available > 0, available, np.nan
        )


def _resolved(wait_s: ArrayLike, resolution_s: float) -> Floats:
    require(resolution_s > 0, floats(resolution_s), "the resolution must be above 0")
    return np.maximum(between(wait_s, "a wait"), resolution_s)
