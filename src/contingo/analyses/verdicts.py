"""Calibrated evidence as columns of a table, and as a verdict that is kept up one event at a time."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import Field

from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError
from contingo.record import Subject
from contingo.stats.betting import Verdict, e_values

Alpha = Annotated[float, Field(gt=0, lt=1)]
VERDICT_SCHEMA = {"e_value": float, "log10_e_value": float, "peak_e_value": float}


def evidence_columns(log_wealth: Floats) -> dict[str, Floats]:
    return {"e_value": e_values(log_wealth), "log10_e_value": log_wealth / np.log(10)}


def verdict_columns(verdict: Verdict, prefix: str = "") -> dict[str, float]:
    return {prefix + name: getattr(verdict, name) for name in VERDICT_SCHEMA}


def labelled(subject: Subject, columns: Mapping[str, Any], **labels: str | None) -> pl.DataFrame:
    """Columns as a table that starts with whose they are. NaN becomes a missing value."""
    table = pl.DataFrame(dict(columns), nan_to_null=True)
    names = {"subject": subject.name, "group": subject.group, **labels}
    first = [pl.Series(key, [text], pl.String).new_from_index(0, len(table)) for key, text in names.items()]
    return pl.DataFrame([*first, *table])


def session_columns(subject: Subject, sessions: Integers) -> dict[str, pl.Series]:
    """The name and phase of the session with each index."""
    named = [(session.name, session.phase) for session in subject.sessions]
    return pl.DataFrame(named, {"session": str, "phase": str}, orient="row")[sessions].to_dict()


class RunningVerdict:
    """What all live evidence tells. ``detected`` is the step at which ``e_value`` reached 1 / alpha."""

    def __init__(self, alpha: float) -> None:
        if not 0 < alpha < 1:
            raise InputError(f"alpha is {alpha!r}. Give a number between 0 and 1, such as 0.05.")
        self.alpha = alpha
        self._restart_verdict()

    def _restart_verdict(self) -> None:
        self.detected: int | None = None
        self.e_value, self.log10_e_value, self.peak_e_value = 1.0, 0.0, 1.0

    def _judge(self, log_wealth: float, step: int) -> None:
        self.e_value = float(e_values(np.asarray(log_wealth)))
        self.log10_e_value = float(log_wealth / math.log(10))
        self.peak_e_value = max(self.peak_e_value, self.e_value)
        if self.detected is None and log_wealth >= -math.log(self.alpha):
            self.detected = step

    def __repr__(self) -> str:
        return f"{type(self).__name__}(e_value={self.e_value:.3g}, detected={self.detected})"
