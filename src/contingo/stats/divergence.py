"""Kullback-Leibler divergences and nD_KL, in nats (Gallistel & Latham 2022, section 4.3).

Each is the divergence of the first distribution from the reference. A missing value gives a missing result.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Booleans, Floats
from contingo.common.errors import InputError
from contingo.stats.checks import between, floats
from contingo.stats.gamma import Gamma

# The published criteria: p = .05 and p = .01 at a single look, with one parameter compared.
SIGNIFICANT_NATS = 1.92
DECISIVE_NATS = 3.32


def kl_bernoulli(probability: ArrayLike, reference: ArrayLike) -> Floats:
    """p ln(p / q) + (1 - p) ln((1 - p) / (1 - q))."""
    from scipy.special import rel_entr

    own, other = between(probability, "probability", 0, 1), between(reference, "reference", 0, 1)
    return np.maximum(rel_entr(own, other) + rel_entr(1 - own, 1 - other), 0)


def kl_exponential(rate: ArrayLike, reference: ArrayLike) -> Floats:
    """ln(a / b) + b / a - 1, for the rates a and b."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = between(reference, "reference") / between(rate, "rate")
        return np.where(ratio == np.inf, np.inf, ratio - 1 - np.log(ratio))[()]


def kl_normal(
    mean: ArrayLike,
    variance: ArrayLike,
    reference_mean: ArrayLike,
    reference_variance: ArrayLike | None = None,
) -> Floats:
    """The general form, or without ``reference_variance`` the pooled one: difference^2 / (2 variance)."""
    own = between(variance, "variance")
    other = own if reference_variance is None else between(reference_variance, "reference_variance")
    with np.errstate(divide="ignore", invalid="ignore"):
        # The variances' part has the exponential's form.
        return ((floats(mean) - floats(reference_mean)) ** 2 / other + kl_exponential(other, own)) / 2


def effective_n(n: ArrayLike, reference_n: ArrayLike = np.inf) -> Floats:
    """n / (1 + n / reference_n): just n against a fixed reference, and 0 if either sample is empty."""
    own = between(n, "n")
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(own == 0, 0.0, own / (1 + own / between(reference_n, "reference_n")))[()]


def ndkl(
    divergence: ArrayLike,
    n: ArrayLike,
    reference_n: ArrayLike = np.inf,
    *,
    difference: ArrayLike = 1.0,
    unit: Literal["nats", "bits"] = "nats",
) -> Floats:
    """The cumulative coding cost: effective n times a divergence, with the sign of ``difference``.

    >>> round(float(ndkl(kl_exponential(294, 1), 1, 1)), 2)
    2.34
    """
    if unit not in ("nats", "bits"):
        raise InputError(f"the unit is {unit!r}. Use 'nats' or 'bits'.")
    size = effective_n(n, reference_n)
    nats = size * np.where(size == 0, 0.0, between(divergence, "divergence")) * np.sign(floats(difference))
    # Adding 0 turns -0 into 0.
    return nats / (np.log(2) if unit == "bits" else 1) + 0.0


def ndkl_of_rates(
    count: ArrayLike, duration: ArrayLike, reference_count: ArrayLike, reference_duration: ArrayLike
) -> Floats:
    """Signed nD_KL as in the paper's section 8: Jeffreys estimates of both rates, n from the raw counts."""
    rate = Gamma.jeffreys().observe(count, duration).mean
    reference = Gamma.jeffreys().observe(reference_count, reference_duration).mean
    return ndkl(kl_exponential(rate, reference), count, reference_count, difference=rate - reference)


def ndkl_slope(nats: ArrayLike, n: ArrayLike | None = None) -> float:
    """The effect size: the least-squares slope of an nD_KL trace against n (by default 1, 2, 3 ...)."""
    heights = np.atleast_1d(floats(nats))
    places = np.arange(1.0, len(heights) + 1) if n is None else floats(n)
    if places.shape != heights.shape:
        raise InputError(f"there are {heights.size} values of nD_KL but {places.size} of n.")
    known = np.isfinite(heights) & np.isfinite(places)
    centred = places[known] - (places[known].mean() if known.any() else 0)
    return float(np.sum(centred * heights[known]) / np.sum(centred**2)) if centred.any() else np.nan


def holds_from(condition: Booleans) -> int | None:
    """The first trial, counting from 1, from which a condition holds to the end, or None."""
    if not len(condition) or not condition[-1]:
        return None
    return 1 if condition.all() else len(condition) - int(np.argmin(condition[::-1])) + 1
