"""Time in whole ticks, so that equal times compare equal, whatever floating-point route they came by."""

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats, Integers

TICKS_PER_SECOND = 1_000_000


def to_ticks(seconds: ArrayLike) -> Integers:
    ticks: Integers = np.rint(np.multiply(seconds, float(TICKS_PER_SECOND))).astype(np.int64)
    return ticks


def to_seconds(ticks: ArrayLike) -> Floats:
    return np.asarray(ticks, dtype=np.float64) / TICKS_PER_SECOND
