"""Changes of variable (Gallistel & Latham 2022, appendix A1)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.common.errors import InputError, suggest
from contingo.stats.checks import between

Transform = Callable[[Floats], Floats]

# Each name's family, and the ways to and from the first name of that family.
CHANGES: dict[str, tuple[str, Transform, Transform]] = {
    "probability": ("probability", np.positive, np.positive),
    "odds": ("probability", lambda odds: 1 / (1 + 1 / odds), lambda chance: chance / (1 - chance)),
    "rate": ("rate", np.positive, np.positive),
    "mean_wait": ("rate", np.reciprocal, np.reciprocal),
    "scale": ("rate", np.reciprocal, np.reciprocal),
    "variance": ("variance", np.positive, np.positive),
    "sd": ("variance", np.square, np.sqrt),
    "precision": ("variance", np.reciprocal, np.reciprocal),
}


def change_variable(value: ArrayLike, source: str, target: str) -> Floats:
    """Between probability and odds; rate, mean_wait and scale; or variance, sd and precision.

    >>> float(change_variable(0.5, "sd", "precision"))
    4.0
    """
    if source not in CHANGES:
        raise InputError(f"there is no variable {source!r}. {suggest(source, CHANGES)}")
    family, to_first, _ = CHANGES[source]
    if target not in (related := [name for name, change in CHANGES.items() if change[0] == family]):
        raise InputError(f"{source} cannot be changed to {target!r}. {suggest(target, related)}")
    with np.errstate(divide="ignore"):
        return CHANGES[target][2](
            to_first(between(value, source, 0, 1 if source == "probability" else np.inf))
        )
