"""Numbers from the user, checked before any formula sees them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.common.errors import InputError


def floats(values: ArrayLike, name: str = "the values") -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be numbers: {error}.") from None


def require(good: Any, values: Floats, rule: str) -> None:
    """Refuse the first value that is not good."""
    if not np.asarray(good).all():
        index = int(np.argmin(good))
        place = f" at position {index + 1}" if np.ndim(good) else ""
        raise InputError(f"{rule}, but found {np.broadcast_to(values, np.shape(good)).flat[index]:g}{place}.")


def between(values: ArrayLike, name: str, low: float = 0, high: float = np.inf) -> Floats:
    """Numbers from ``low`` to ``high``. A missing value (NaN) passes, and gives a missing result."""
    numbers = floats(values, name)
    outside = numbers < low if high == np.inf else (numbers < low) | (numbers > high)
    if np.count_nonzero(outside):
        limits = f"{low:g} or more" if high == np.inf else f"from {low:g} to {high:g}"
        require(~outside, numbers, f"{name} must be {limits}")
    return numbers


def whole(values: ArrayLike, name: str) -> Floats:
    """Counts."""
    numbers = between(values, name)
    require(~(numbers > np.floor(numbers)), numbers, f"{name} must be whole numbers")
    return numbers


def sequence(values: ArrayLike, name: str) -> Floats:
    """One number or a flat sequence of them, none missing."""
    numbers = np.atleast_1d(floats(values, name))
    if numbers.ndim > 1:
        raise InputError(f"{name} must be one flat sequence, but have the shape {numbers.shape}.")
    require(np.isfinite(numbers), numbers, f"{name} must be finite (leave out the missing ones)")
    return numbers
