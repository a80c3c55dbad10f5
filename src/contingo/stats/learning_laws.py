"""Outcomes to acquisition as a function of informativeness (Gallistel & Latham 2022, section 5.1)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Booleans, Floats
from contingo.stats.censored import CensoredFit, fit_censored
from contingo.stats.checks import between
from contingo.stats.divergence import kl_exponential

FORMULAS = {
    "informativeness": "k / (I - 1)",
    "ratio": "k / I",
    "free_exponent": "k (I - 1)^exponent",
    "fixed_evidence": "4.7 / D(I, 1)",
}
# Twice the evidence at which the median pigeon responds after one outcome.
FIXED_EVIDENCE_NATS = 4.7


@dataclass(frozen=True, eq=False)
class LearningLaw:
    """One of ``FORMULAS``, fitted to log outcomes with normal scatter."""

    name: str
    fit: CensoredFit

    @classmethod
    def fitted(
        cls, name: str, informativeness: Floats, outcomes: Floats, censored: Booleans
    ) -> "LearningLaw | None":
        """None where too few animals learned, or at too few values of informativeness."""
        offset, predictors = _terms(name, informativeness)
        fit = fit_censored(predictors, np.log(outcomes) - offset, censored)
        return None if fit is None else cls(name, fit)

    def log_outcomes(self, informativeness: Floats) -> Floats:
        offset, predictors = _terms(self.name, informativeness)
        return offset + predictors @ self.fit.coefficients

    def predict(self, informativeness: ArrayLike) -> Floats:
        """The median outcomes to acquisition: at least 1, and infinite where the cue tells nothing."""
        return self._shifted(informativeness, 0.0)

    def interval(self, informativeness: ArrayLike, mass: float = 0.95) -> tuple[Floats, Floats]:
        """The prediction interval for one more row like those fitted, be they animals or groups."""
        reach = self.reach(mass)
        return self._shifted(informativeness, -reach), self._shifted(informativeness, reach)

    def reach(self, mass: float = 0.95) -> float:
        """How many standard errors an interval with this mass reaches to each side."""
        from scipy.special import stdtrit

        return float(stdtrit(self.fit.degrees_of_freedom, (1 + between(mass, "mass", 0, 1)) / 2))

    def _shifted(self, informativeness: ArrayLike, errors: float) -> Floats:
        asked = between(informativeness, "informativeness")
        usable = np.where(asked > 1, asked, 2.0).ravel()
        predictors = _terms(self.name, usable)[1]
        variance = self.fit.spread**2 + np.sum(predictors @ self.fit.covariance * predictors, axis=1)
        outcomes = np.exp(self.log_outcomes(usable) + errors * np.sqrt(variance)).reshape(asked.shape)
        return np.select([asked > 1, asked <= 1], [np.maximum(outcomes, 1), np.inf], np.nan)[()]


def _terms(name: str, informativeness: Floats) -> tuple[Floats, Floats]:
    """The fixed part of log outcomes, and a column for each free parameter: log k, then the exponent."""
    excess, ones = np.log(informativeness - 1), np.ones((len(informativeness), 1))
    if name == "free_exponent":
        return np.zeros(len(excess)), np.column_stack([ones, excess])
    if name == "fixed_evidence":
        return np.log(FIXED_EVIDENCE_NATS / kl_exponential(informativeness, 1)), ones[:, :0]
    return -np.log(informativeness) if name == "ratio" else -excess, ones


# k = 294 with two standard errors of 28, from 95 groups of pigeons (Gibbon & Balsam 1981). The scatter is
# that of group medians, and single animals scatter more.
PIGEON_LAW = LearningLaw(
    "informativeness", CensoredFit(np.log([294.0]), np.array([[(14 / 294) ** 2]]), 0.466, 94, np.nan)
)


def predict_acquisition(informativeness: ArrayLike) -> Floats:
    """The median number of outcomes to acquisition by the published law, 294 / (informativeness - 1).

    >>> round(float(predict_acquisition(4)))
    98
    """
    return PIGEON_LAW.predict(informativeness)
