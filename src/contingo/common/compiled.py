"""Loops that cannot be vectorised. Importing this module loads numba, which takes half a second."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first call, keep the machine code on disk, and let other threads run meanwhile."""
    return cast(
        Callable[Arguments, Result], numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    )
