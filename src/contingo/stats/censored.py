"""Normal regression in which some values are only known to lie above a bound (Tobin's model)."""

from dataclasses import dataclass

import numpy as np

from contingo.common.arrays import Booleans, Floats

MOST_NEWTON_STEPS = 200
# A perfect fit has no maximum-likelihood spread, so the search stops at this one.
LEAST_SPREAD = 1e-6


@dataclass(frozen=True, eq=False)
class CensoredFit:
    """Without censoring, these are exactly the coefficients, covariance and spread of least squares."""

    coefficients: Floats
    covariance: Floats
    spread: float
    degrees_of_freedom: int
    log_likelihood: float


def fit_censored(predictors: Floats, values: Floats, censored: Booleans) -> CensoredFit | None:
    """The maximum-likelihood fit, or None where the uncensored rows cannot settle it."""
    seen, count = int((~censored).sum()), predictors.shape[1]
    if seen <= count or (count and np.linalg.matrix_rank(predictors[~censored], rtol=1e-9) < count):
        return None
    start = np.linalg.lstsq(predictors, values)[0]
    spread = max(float(np.sqrt(np.mean((values - predictors @ start) ** 2))), LEAST_SPREAD)
    # In Olsen's parameters, coefficients / spread and 1 / spread, the log likelihood is concave.
    rows, point = np.column_stack([-predictors, values]), np.append(start, 1) / spread
    height, slope, curvature = _log_likelihood(rows, censored, point)
    for _ in range(MOST_NEWTON_STEPS):
        if point[-1] >= 1 / LEAST_SPREAD or slope @ (step := np.linalg.solve(curvature, slope)) < 1e-14:
            break
        while point[-1] + step[-1] <= 0 or _log_likelihood(rows, censored, point + step)[0] < height - 1e-9:
            step /= 2
        point = point + step
        height, slope, curvature = _log_likelihood(rows, censored, point)
    coefficients, spread = point[:-1] / point[-1], 1 / point[-1]
    change = np.column_stack([np.eye(count), -coefficients]) * spread
    unbiased = seen / (seen - count)
    return CensoredFit(
        coefficients,
        change @ np.linalg.pinv(curvature) @ change.T * unbiased,
        float(spread * np.sqrt(unbiased)),
        seen - count,
        height,
    )


def _log_likelihood(rows: Floats, censored: Booleans, point: Floats) -> tuple[float, Floats, Floats]:
    """The log likelihood, its gradient, and its Hessian with the sign reversed."""
    from scipy.special import log_ndtr

    residuals, seen = rows @ point, (~censored).sum()
    log_density, log_tail = -(residuals**2 + np.log(2 * np.pi)) / 2, log_ndtr(-residuals)
    hazard = np.exp(log_density - log_tail)
    slope = -np.where(censored, hazard, residuals) @ rows
    curvature = rows.T * np.where(censored, hazard * (hazard - residuals), 1.0) @ rows
    slope[-1] += seen / point[-1]
    curvature[-1, -1] += seen / point[-1] ** 2
    return float(np.where(censored, log_tail, log_density + np.log(point[-1])).sum()), slope, curvature
