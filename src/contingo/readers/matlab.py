"""MATLAB files, which hold either a TSlib experiment or a Bpod session."""

import warnings
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from contingo.common.errors import InputError

# MATLAB counts days from year 0, and Python from year 1.
MATLAB_DAYS_AHEAD = 366


def read_structures(path: Path) -> dict[str, Any]:
    from pymatreader import read_mat

    with warnings.catch_warnings(action="ignore"):
        content: dict[str, Any] = read_mat(path, variable_names=["Experiment", "SessionData"])
    if not content.keys() & {"Experiment", "SessionData"}:
        raise InputError("this MATLAB file holds neither TSlib's Experiment nor Bpod's SessionData.")
    return content


def elements(structure: Any, key: str, single: type | tuple[type, ...]) -> list[Mapping[str, Any]]:
    """The elements of a structure array, which arrives as one structure of lists.

    An array of one arrives bare, and is known by its field ``key`` being of the type ``single``.
    """
    if isinstance(structure, list):
        return structure
    if not isinstance(structure, Mapping):
        return []
    if isinstance(structure[key], single):
        return [structure]
    return [dict(zip(structure, values, strict=True)) for values in zip(*structure.values(), strict=True)]


def as_text(value: Any) -> str | None:
    if np.size(value) != 1:
        return None
    value = np.asarray(value).item()
    return (value.strip() if isinstance(value, str) else f"{value:.15g}") or None


def as_moment(day_number: Any) -> datetime | None:
    if np.size(day_number) != 1 or not MATLAB_DAYS_AHEAD + 1 < (days := float(day_number)) < 3e6:
        return None
    return datetime.min + timedelta(seconds=round((days - MATLAB_DAYS_AHEAD - 1) * 86400))
