"""One animal's stay in the box."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.stats.checks import floats

# Times are compared in whole microseconds, and a subject's sessions share one 64-bit clock.
MOST_SECONDS = 1e10


@dataclass(frozen=True, eq=False)
class Signal:
    """A sampled signal, with its own time stamps on the session's clock."""

    times_s: Floats
    values: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Session:
    """What was logged in one session. All times are seconds on the session's own clock.

    ``events`` holds each event's sorted times, and ``sizes`` a size for each time of the events that have
    one. ``spans`` holds the stretches really observed, as sorted rows of start and end. ``trials`` has one
    row a trial, with any of the columns ``label``, ``probe``, ``start_s`` and ``end_s``, and a task's own.
    ``details`` keeps the rest of the header, such as the box and the program.
    """

    name: str
    events: Mapping[str, Floats]
    spans: Floats
    sizes: Mapping[str, Floats] = field(default_factory=dict)
    signals: Mapping[str, Signal] = field(default_factory=dict)
    trials: pl.DataFrame | None = None
    start: datetime | None = None
    phase: str | None = None
    context: str | None = None
    file: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        arrays = {name: floats(times, f"the times of {name!r}") for name, times in self.events.items()}
        vars(self).update(events=arrays, spans=floats(self.spans, "the spans"))
        if self.spans.ndim != 2 or self.spans.shape[1] != 2:
            raise InputError(f"session {self.name}: give spans as rows of start and end.", file=self.file)
        for name, times in [("spans", self.spans.ravel()), *self.events.items()]:
            # Written so that NaN fails too.
            if len(times) and not (
                times[0] > -MOST_SECONDS
                and times[-1] < MOST_SECONDS
                and np.count_nonzero(times[1:] >= times[:-1]) == len(times) - 1
            ):
                raise InputError(
                    f"session {self.name}: the times of {name!r} must be sorted seconds below "
                    f"{MOST_SECONDS:.0e}, but run from {times[0]} to {times[-1]}. Check the time unit.",
                    file=self.file,
                )

    @property
    def observed_s(self) -> float:
        return float(np.sum(self.spans[:, 1] - self.spans[:, 0]))

    @property
    def event_count(self) -> int:
        return sum(len(times) for times in self.events.values())

    def __repr__(self) -> str:
        return f"Session({self.name!r}, {self.event_count} events in {self.observed_s:g} s)"
