"""The lowest point of a function on the unit cube, found the same way on every run."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from contingo.common.arrays import Floats

STEP = 1e-7
MOST_ITERATIONS = 500
# Two descents have found the same minimum if their losses differ by less than this share.
SAME = 1e-4

Loss = Callable[[Floats], float]


class Minimum(NamedTuple):
    """``converged``: the descent came to rest. ``confirmed``: a second start came to the same loss."""

    loss: float
    point: Floats
    converged: bool
    confirmed: bool = True


def even_points(count: int, dimensions: int) -> Floats:
    """Points that fill the unit cube evenly: Roberts' sequence, which needs no slow import."""
    root = 2.0
    for _ in range(60):
        root = (1 + root) ** (1 / (dimensions + 1))
    steps: Floats = root ** -np.arange(1, dimensions + 1, dtype=np.float64)
    return (0.5 + np.arange(1, count + 1, dtype=np.float64)[:, None] * steps) % 1


def lowest(descents: Iterable[Minimum], fewest: int) -> Minimum:
    """Take descents in turn: at least ``fewest``, and on until the best is found twice."""
    found: list[Minimum] = []
    for descent in descents:
        found = sorted([*found, descent], key=lambda minimum: minimum.loss)
        if len(found) >= max(fewest, 2) and found[1].loss - found[0].loss <= SAME * (
            abs(found[0].loss) + 1e-3
        ):
            return found[0]
    return found[0]._replace(confirmed=len(found) == 1)


def _slopes(function: Callable[[Floats], Any], point: Floats, here: Any) -> Any:
    """Forward differences that stay inside the cube. SciPy's own cost more than a small model does."""
    steps = np.where(point > 0.5, -STEP, STEP)
    return (np.array([function(near) for near in point + np.diag(steps)]) - here).T / steps


def by_squares(residuals: Callable[[Floats], Floats], start: Floats) -> Minimum:
    """Minimise a sum of squares, which takes a quarter of the steps that its slopes alone would."""
    from scipy.optimize import least_squares

    def slopes(point: Floats) -> Any:
        return _slopes(residuals, point, residuals(point))

    result = least_squares(
        residuals,
        start.clip(1e-3, 1 - 1e-3),
        slopes,
        bounds=(0, 1),
        ftol=1e-7,
        xtol=1e-7,
        max_nfev=MOST_ITERATIONS,
    )
    return Minimum(2 * float(result.cost), result.x, bool(result.success))


def by_slopes(loss: Loss, start: Floats) -> Minimum:
    from scipy.optimize import minimize

    def with_slopes(point: Floats) -> tuple[float, Floats]:
        return (here := loss(point)), _slopes(loss, point, here)

    options: Any = {"ftol": 1e-9, "gtol": 1e-6, "maxiter": MOST_ITERATIONS, "maxcor": 20}
    result = minimize(
        with_slopes, start, jac=True, method="L-BFGS-B", bounds=[(0, 1)] * len(start), options=options
    )
    # A line search also fails at a minimum, where rounding hides the slope. The simplex settles that.
    if result.status == 2:
        return by_simplex(loss, result.x, reach=0.001)
    return Minimum(float(result.fun), result.x, result.status == 0)


def by_simplex(loss: Loss, start: Floats, reach: float = 0.1) -> Minimum:
    """For a loss that jumps."""
    from scipy.optimize import minimize

    simplex = np.vstack([start, start + np.diag(np.where(start > 0.5, -reach, reach))])
    options: Any = {
        "initial_simplex": simplex,
        "xatol": 1e-4,
        "fatol": 1e-7,
        "maxfev": MOST_ITERATIONS * len(start),
    }
    result = minimize(loss, start, method="Nelder-Mead", bounds=[(0, 1)] * len(start), options=options)
    return Minimum(float(result.fun), result.x, bool(result.success))
