"""The joint posterior of a normal mean and precision."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.stats.checks import between, floats, require, sequence
from contingo.stats.gamma import Gamma
from contingo.stats.posterior import Posterior, Value

CONTOUR_POINTS = 201


@dataclass(frozen=True, eq=False, repr=False)
class NormalGamma(Posterior):
    """The precision is Gamma(alpha, beta), and the mean is normal about mu with nu times that precision.

    After n data with mean m and summed squared deviations S: nu' = nu + n, mu' = (nu mu + n m) / nu',
    alpha' = alpha + n / 2, and beta' = beta + (S + nu n (m - mu)^2 / nu') / 2.

    >>> float(NormalGamma.jeffreys().update([1, 2, 3]).sd)
    1.0
    """

    mu: Value
    nu: Value
    alpha: Value
    beta: Value

    PARAMETERS = ("mean", "precision", "variance", "sd", "coefficient_of_variation")

    def __post_init__(self) -> None:
        for name, low in [("mu", -np.inf), ("nu", 0), ("alpha", -0.5), ("beta", 0)]:
            self._keep(name, low)

    @classmethod
    def jeffreys(cls) -> Self:
        return cls(0.0, 0.0, -0.5, 0.0)

    @classmethod
    def from_guess(cls, *, sd: float, ghosts: float, mean: float | None = None) -> Self:
        """The prior that weighs as much as ``ghosts`` data with this spread and, if given, this mean."""
        centre = (0.0, 0.0) if mean is None else (mean, ghosts)
        return cls(*centre, between(ghosts, "ghosts") / 2, ghosts * between(sd, "sd") ** 2 / 2)

    def update(self, data: ArrayLike) -> Self:
        values = sequence(data, "the data")
        if not (count := len(values)):
            return self
        # Measured from the first datum, so that a large offset costs no digits.
        deviations = values - values[0]
        shift = deviations.mean()
        squares = np.sum((deviations - shift) ** 2)
        nu, surprise = self.nu + count, (values[0] - self.mu) + shift
        return self._unchecked(
            values[0] + (shift - surprise * self.nu / nu),
            nu,
            self.alpha + count / 2,
            self.beta + (squares + self.nu * count * surprise**2 / nu) / 2,
        )

    def trace(self, data: ArrayLike) -> Self:
        from contingo.stats.normal_trace import normal_gamma_trace

        self._require_single()
        values = sequence(data, "the data")
        columns = np.empty((4, len(values)))
        normal_gamma_trace(values, self.mu, self.nu, self.alpha, self.beta, columns)
        return self._unchecked(*columns)

    @property
    def proper(self) -> Value:
        return (self.nu > 0) & (self.alpha > 0) & (self.beta > 0)

    @property
    def mean(self) -> Value:
        return self._if_proper(self.mu)

    @property
    def precision(self) -> Value:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._if_proper(self.alpha / self.beta)

    @property
    def variance(self) -> Value:
        """beta / alpha, the reciprocal of the precision's estimate."""
        return 1 / self.precision

    @property
    def sd(self) -> Value:
        return np.sqrt(self.variance)

    @property
    def coefficient_of_variation(self) -> Value:
        """The posterior median of sd / mean, which has no posterior mean."""
        return self.quantile(0.5, of="coefficient_of_variation")

    def density(self, mean: ArrayLike, precision: ArrayLike) -> Value:
        weight = self.nu * between(precision, "precision")
        normal = np.sqrt(weight / (2 * np.pi)) * np.exp(-weight * (floats(mean) - self.mu) ** 2 / 2)
        return self._if_proper(normal * Gamma._unchecked(self.alpha, self.beta).density(precision))

    def cdf(self, value: ArrayLike) -> Value:
        from scipy.special import stdtr

        return stdtr(2 * self.alpha, (floats(value) - self.mu) * np.sqrt(self.nu * self.precision))

    def predictive(self) -> Any:
        """The next datum, as a SciPy distribution (Student's t)."""
        from scipy.stats import t

        return t(2 * self.alpha, self.mu, self.sd * np.sqrt(1 + 1 / self._if_proper(self.nu)))

    @staticmethod
    def log_likelihood(data: ArrayLike, mean: ArrayLike, precision: ArrayLike) -> Value:
        """The log density of these data at each mean and precision."""
        seen, weight = NormalGamma.jeffreys().update(data), between(precision, "precision")
        squares = 2 * seen.beta + seen.nu * (floats(mean) - seen.mu) ** 2
        with np.errstate(divide="ignore"):
            return (seen.nu * np.log(weight / (2 * np.pi)) - weight * squares) / 2

    def contour(self, height: float) -> tuple[Floats, Floats]:
        """The means and precisions of the closed curve at which the density is this share of its summit."""
        precisions, drops = self._ridge(height)
        reach = np.sqrt(2 * drops / (self.nu * precisions))
        return np.r_[self.mu - reach, self.mu + reach[::-1]], np.r_[precisions, precisions[::-1]]

    def credible_contour(self, mass: float = 0.95) -> tuple[Floats, Floats]:
        """The contour that encloses this much of the posterior."""
        from scipy.optimize import brentq
        from scipy.special import erf

        def excess(log_height: float) -> float:
            precisions, drops = self._ridge(np.exp(log_height))
            below = Gamma(self.alpha, self.beta).cdf(precisions)
            return float(np.trapezoid(erf(np.sqrt(drops)), below)) - mass

        require(0.001 <= mass <= 0.999, floats(mass), "mass must be from 0.001 to 0.999")
        return self.contour(np.exp(brentq(excess, -15, -1e-9)))

    def _ridge(self, height: float) -> tuple[Floats, Floats]:
        """Precisions across a contour, and how far the log density at mu lies above the contour at each."""
        from scipy.special import lambertw

        self._require_single()
        require(0 < height < 1, floats(height), "height must lie between 0 and 1")
        if not self.proper or (power := self.alpha - 0.5) <= 0:
            raise InputError("this posterior has no summit yet. Add data, or use an informative prior.")
        low, high = (-lambertw(-np.exp(np.log(height) / power - 1), branch).real for branch in (0, -1))
        ratios = low + (high - low) * (1 - np.cos(np.linspace(0, np.pi, CONTOUR_POINTS))) / 2
        drops = power * (np.log(ratios) - ratios + 1) - np.log(height)
        return ratios * power / self.beta, np.maximum(drops, 0)

    def _quantile(self, probability: Value, of: str) -> Value:
        from scipy.special import nctdtrinc, stdtrit

        sharpness = np.sqrt(self.nu * self.precision)
        if of == "mean":
            return self.mu + stdtrit(2 * self.alpha, probability) / sharpness
        if of == "coefficient_of_variation":
            # P(0 < sd / mean <= c) is a noncentral t probability with noncentrality sqrt(nu) / c. Mass on
            # means of 0 or less lies beyond every c, so a quantile that falls there is infinite.
            noncentrality = nctdtrinc(2 * self.alpha, probability, self.mu * sharpness)
            return np.sqrt(self.nu) / np.maximum(noncentrality, 0)
        precision = Gamma._unchecked(self.alpha, self.beta)
        if of == "precision":
            return precision.quantile(probability)
        variance = precision.quantile(probability, of="mean_wait")
        return variance if of == "variance" else np.sqrt(variance)

    def _log_normalizer(self) -> Value:
        # Each datum adds 1 to nu, and a factor of 1 / sqrt(2 pi) to the likelihood.
        spread = Gamma._unchecked(self.alpha, self.beta)._log_normalizer()
        return spread - (np.log(self.nu) + self.nu * np.log(2 * np.pi)) / 2
