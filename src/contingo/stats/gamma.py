"""The posterior of a rate."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.stats.checks import between, floats, require, sequence
from contingo.stats.posterior import Posterior, Value, running_totals


@dataclass(frozen=True, eq=False, repr=False)
class Gamma(Posterior):
    """Gamma(shape, rate) over a rate of events. Data are waits, so ``rate`` is the time observed.

    >>> float(Gamma.jeffreys().update([4, 6]).mean)
    0.25
    """

    shape: Value
    rate: Value

    PARAMETERS = ("rate", "mean_wait")

    def __post_init__(self) -> None:
        self._keep("shape")
        self._keep("rate")

    @classmethod
    def jeffreys(cls) -> Self:
        return cls(0.5, 0.0)

    @classmethod
    def from_guess(cls, rate: float, ghosts: float) -> Self:
        """The prior that weighs as much as ``ghosts`` events seen at this rate."""
        require(rate > 0, floats(rate), "the guessed rate must be above 0")
        return cls(ghosts, ghosts / rate)

    def observe(self, count: ArrayLike, duration: ArrayLike) -> Self:
        """The posterior after a count of events, 0 included, in a stretch of time. Takes arrays too."""
        return self._unchecked(
            self.shape + between(count, "count"), self.rate + between(duration, "duration")
        )

    def update(self, data: ArrayLike) -> Self:
        waits = _waits(data)
        return self._unchecked(self.shape + len(waits), self.rate + waits.sum())

    def trace(self, data: ArrayLike) -> Self:
        self._require_single()
        observed, counts = running_totals(_waits(data))
        observed += self.rate
        counts += self.shape
        return self._unchecked(counts, observed)

    @property
    def proper(self) -> Value:
        return (self.shape > 0) & (self.rate > 0)

    @property
    def mean(self) -> Value:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._if_proper(self.shape / self.rate)

    def density(self, rate: ArrayLike) -> Value:
        from scipy.stats import gamma

        return self._if_proper(gamma.pdf(floats(rate) * self.rate, self.shape) * self.rate)

    def cdf(self, value: ArrayLike) -> Value:
        from scipy.special import gammainc

        return self._if_proper(gammainc(self.shape, np.maximum(floats(value), 0) * self.rate))

    def predictive(self, duration: float | None = None) -> Any:
        """As a SciPy distribution: the next wait (Lomax), or the count in a duration (negative binomial)."""
        from scipy.stats import lomax, nbinom

        if duration is None:
            return lomax(self.shape, scale=self.rate)
        return nbinom(self.shape, self.rate / (self.rate + duration))

    @staticmethod
    def log_likelihood(data: ArrayLike, rate: ArrayLike) -> Value:
        """The log density of these waits at each rate."""
        from scipy.special import xlogy

        waits, rates = _waits(data), between(rate, "rate")
        return xlogy(len(waits), rates) - rates * waits.sum()

    def _quantile(self, probability: Value, of: str) -> Value:
        from scipy.special import gammainccinv, gammaincinv

        if of == "mean_wait":
            return self.rate / gammainccinv(self.shape, probability)
        return gammaincinv(self.shape, probability) / self.rate

    def _log_normalizer(self) -> Value:
        from scipy.special import gammaln

        return gammaln(self.shape) - self.shape * np.log(self.rate)


def _waits(data: ArrayLike) -> Floats:
    waits = sequence(data, "the waits")
    require(waits >= 0, waits, "each wait must be 0 or more")
    return waits
