"""Names for the arrays that the signatures use, and the search that every verdict makes in one."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

NO_TIMES: Floats = np.empty(0)


def first_true(condition: Booleans) -> int | None:
    """The first step, counting from 1, at which a condition holds, or None."""
    return int(first) + 1 if len(condition) and condition[first := condition.argmax()] else None
