"""Names for the arrays that the signatures use."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

NO_TIMES: Floats = np.empty(0)
