"""The posterior of a probability."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.stats.checks import between, floats, require, sequence
from contingo.stats.posterior import Posterior, Value, running_totals


@dataclass(frozen=True, eq=False, repr=False)
class Beta(Posterior):
    """Beta(alpha, beta) over the probability of a success. Data are 1 (or true) and 0 (or false).

    >>> float(Beta.jeffreys().update([1, 1, 0]).mean)
    0.625
    """

    alpha: Value
    beta: Value

    PARAMETERS = ("probability", "odds")

    def __post_init__(self) -> None:
        self._keep("alpha")
        self._keep("beta")

    @classmethod
    def jeffreys(cls) -> Self:
        return cls(0.5, 0.5)

    @classmethod
    def from_guess(cls, probability: float, ghosts: float) -> Self:
        """The prior that weighs as much as ``ghosts`` data, this share of them successes."""
        successes = between(probability, "probability", 0, 1) * between(ghosts, "ghosts")
        return cls(successes, ghosts - successes)

    def observe(self, successes: ArrayLike, failures: ArrayLike) -> Self:
        """The posterior after counts, or after each of an array of counts."""
        return self._unchecked(
            self.alpha + between(successes, "successes"), self.beta + between(failures, "failures")
        )

    def update(self, data: ArrayLike) -> Self:
        outcomes = _outcomes(data)
        successes = outcomes.sum()
        return self._unchecked(self.alpha + successes, self.beta + (len(outcomes) - successes))

    def trace(self, data: ArrayLike) -> Self:
        self._require_single()
        successes, failures = running_totals(_outcomes(data))
        failures -= successes
        failures += self.beta
        successes += self.alpha
        return self._unchecked(successes, failures)

    @property
    def proper(self) -> Value:
        return (self.alpha > 0) & (self.beta > 0)

    @property
    def mean(self) -> Value:
        total = np.asarray(self.alpha + self.beta)
        with np.errstate(invalid="ignore"):
            return self._if_proper(np.divide(self.alpha, total, out=total)[()])

    def density(self, probability: ArrayLike) -> Value:
        from scipy.stats import beta

        return beta.pdf(floats(probability), self.alpha, self.beta)

    def cdf(self, value: ArrayLike) -> Value:
        from scipy.special import betainc

        return self._if_proper(betainc(self.alpha, self.beta, np.clip(floats(value), 0, 1)))

    def predictive(self, trials: int = 1) -> Any:
        """The number of successes in the next trials, as a SciPy distribution (beta-binomial)."""
        from scipy.stats import betabinom

        return betabinom(trials, self.alpha, self.beta)

    @staticmethod
    def log_likelihood(data: ArrayLike, probability: ArrayLike) -> Value:
        """ln P(these data, in this order) at each probability."""
        from scipy.special import xlog1py, xlogy

        outcomes, chance = _outcomes(data), between(probability, "probability", 0, 1)
        return xlogy(outcomes.sum(), chance) + xlog1py(len(outcomes) - outcomes.sum(), -chance)

    def _quantile(self, probability: Value, of: str) -> Value:
        from scipy.special import betaincinv

        chance = betaincinv(self.alpha, self.beta, probability)
        return chance / (1 - chance) if of == "odds" else chance

    def _log_normalizer(self) -> Value:
        from scipy.special import betaln

        return betaln(self.alpha, self.beta)


def _outcomes(data: ArrayLike) -> Floats:
    outcomes = sequence(data, "the data")
    require((outcomes == 0) | (outcomes == 1), outcomes, "each datum must be 0 or 1")
    return outcomes
