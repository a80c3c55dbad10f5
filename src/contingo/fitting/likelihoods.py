"""How observations scatter around what a model expects.

``mean`` is on the scale of one unit of ``size``: a rate for counts, a chance for the binomial. Animals vary
more than Poisson or binomial noise allows, and ignoring that would overstate every difference between models,
so each likelihood has a ``spread`` that is fitted.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from contingo.common.arrays import Floats
from contingo.models.model import Range

TINY = 1e-9


@dataclass(frozen=True)
class Likelihood:
    """``spread`` is None where it has a closed form. ``expected`` is a value's mean for a size of 1."""

    log_density: Callable[[Floats, Floats, Floats, float], Floats]
    draw: Callable[[np.random.Generator, Floats, Floats, float], Floats]
    expected: Callable[[Floats, float], Floats]
    spread: Range | None
    censored: bool = False
    out_of: bool = False


def _normal(values: Floats, mean: Floats, size: Floats, deviation: float) -> Floats:
    return np.asarray(-0.5 * ((values - mean) / deviation) ** 2 - np.log(deviation * np.sqrt(2 * np.pi)))


def _negative_binomial(values: Floats, mean: Floats, size: Floats, dispersion: float) -> Floats:
    """The variance is m + dispersion m^2."""
    from scipy.special import betaln

    odds, shape = np.maximum(mean, TINY) * size * dispersion, 1 / dispersion
    ways = -betaln(shape, values + 1) - np.log(shape + values)
    return np.asarray(ways + values * np.log(odds) - (values + shape) * np.log1p(odds))


def _draw_counts(random: np.random.Generator, mean: Floats, size: Floats, dispersion: float) -> Floats:
    return random.poisson(random.gamma(1 / dispersion, np.maximum(mean, TINY) * size * dispersion)).astype(
        float
    )


def _beta_shapes(mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
    chance = mean.clip(TINY, 1 - TINY)
    return chance / dispersion, (1 - chance) / dispersion


def _beta_binomial(values: Floats, mean: Floats, size: Floats, dispersion: float) -> Floats:
    from scipy.special import betaln

    a, b = _beta_shapes(mean, dispersion)
    ways = -np.log(size + 1) - betaln(values + 1, size - values + 1)
    return np.asarray(ways + betaln(values + a, size - values + b) - betaln(a, b))


def _draw_successes(random: np.random.Generator, mean: Floats, size: Floats, dispersion: float) -> Floats:
    return random.binomial(size.astype(np.int64), random.beta(*_beta_shapes(mean, dispersion))).astype(float)


def _censored(values: Floats, mean: Floats, size: Floats, deviation: float) -> Floats:
    """Normal, with all that lies below 0 or above 1 piled on the limit: animals often give exactly those."""
    from scipy.special import log_ndtr

    beyond = log_ndtr(np.where(values <= 0, -mean, mean - 1) / deviation)
    return np.where((values <= 0) | (values >= 1), beyond, _normal(values, mean, size, deviation))


def _censored_mean(mean: Floats, deviation: float) -> Floats:
    from scipy.special import ndtr

    above = np.array([mean, mean - 1]) / deviation
    excess = above * ndtr(above) + np.exp(-(above**2) / 2) / np.sqrt(2 * np.pi)
    return np.asarray(deviation * (excess[0] - excess[1]))


def _draw_normal(random: np.random.Generator, mean: Floats, size: Floats, deviation: float) -> Floats:
    return random.normal(mean, deviation)


LIKELIHOODS = {
    "normal": Likelihood(_normal, _draw_normal, lambda mean, _: mean, None),
    "count": Likelihood(
        _negative_binomial, _draw_counts, lambda mean, _: mean.clip(0), Range(1e-4, 100, log=True)
    ),
    "binomial": Likelihood(
        _beta_binomial,
        _draw_successes,
        lambda mean, _: mean.clip(0, 1),
        Range(1e-4, 100, log=True),
        out_of=True,
    ),
    "proportion": Likelihood(
        _censored,
        lambda *given: _draw_normal(*given).clip(0, 1),
        _censored_mean,
        Range(0.002, 10, log=True),
        censored=True,
    ),
}
