"""p values for a single look at independent data. None of them survives looking after every trial.

The exact ones are two-sided: twice the smaller tail, at most 1.
"""

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.stats.checks import between, floats, require, whole


def ndkl_to_p(nats: ArrayLike, parameters: int = 1) -> Floats:
    """The large-sample p: nD_KL is then Gamma(parameters / 2, 1). In small samples use an exact p."""
    from scipy.special import gammaincc

    return floats(gammaincc(between(parameters, "parameters", 1) / 2, np.abs(floats(nats))))[()]


def p_to_ndkl(p: ArrayLike, parameters: int = 1) -> Floats:
    from scipy.special import gammainccinv

    return floats(gammainccinv(between(parameters, "parameters", 1) / 2, between(p, "p", 0, 1)))[()]


def ndkl_to_odds(nats: ArrayLike, parameters: int = 1) -> Floats:
    """(1 - p) / p, which the paper calls the odds against the null. It is not a Bayes factor."""
    with np.errstate(divide="ignore", over="ignore"):
        return 1 / ndkl_to_p(nats, parameters) - 1


def odds_to_ndkl(odds: ArrayLike, parameters: int = 1) -> Floats:
    return p_to_ndkl(1 / (1 + between(odds, "odds")), parameters)


def exact_p_probability(successes: ArrayLike, n: ArrayLike, reference: ArrayLike) -> Floats:
    """The binomial test of a count of successes against a fixed probability.

    >>> float(exact_p_probability(0, 5, 0.5))
    0.0625
    """
    from scipy.special import betainc, betaincc

    hits, chance = whole(successes, "successes"), between(reference, "reference", 0, 1)
    misses = whole(n, "n") - hits
    require(~(misses < 0), hits, "successes cannot exceed n")
    at_least = np.where(hits == 0, 1.0, betainc(hits, misses + 1, chance))
    at_most = np.where(misses == 0, 1.0, betaincc(hits + 1, misses, chance))
    return _two_sided(at_least, at_most)


def exact_p_counts(
    count: ArrayLike, duration: ArrayLike, reference_count: ArrayLike, reference_duration: ArrayLike
) -> Floats:
    """Two Poisson counts in separate stretches of time: the binomial test, given their total."""
    total = whole(count, "count") + whole(reference_count, "reference_count")
    return exact_p_probability(count, total, _share(duration, reference_duration))


def exact_p_waits(
    n: ArrayLike, total_wait: ArrayLike, reference_n: ArrayLike, reference_total_wait: ArrayLike
) -> Floats:
    """Two separate samples of exponential waits, from their sizes and sums: the F test of their means."""
    from scipy.special import betainc

    sizes = between(n, "n", 1), between(reference_n, "reference_n", 1)
    return _two_sided(
        betainc(*sizes, _share(total_wait, reference_total_wait)),
        betainc(*sizes[::-1], _share(reference_total_wait, total_wait)),
    )


def _share(duration: ArrayLike, other: ArrayLike) -> Floats:
    own = between(duration, "a duration")
    with np.errstate(invalid="ignore"):
        return own / (own + between(other, "a duration"))


def _two_sided(one_tail: ArrayLike, other_tail: ArrayLike) -> Floats:
    return floats(2 * np.minimum(one_tail, other_tail)).clip(max=1)
