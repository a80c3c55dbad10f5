"""What every reader returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from contingo.common.arrays import Booleans, Floats
from contingo.common.errors import InputError
from contingo.readers.options import MOST_EVENT_NAMES, DateOrder
from contingo.record import Signal
from contingo.record.notes import NoteKind

LATE_CLOCK_S = 600


@dataclass(eq=False)
class Log:
    """One session as its file has it, before the study file names and places it.

    Without ``spans`` it runs from ``begin_s`` to its last event. ``header_s`` is the length that its header
    gives, which includes any wait for the start. Fields are replaced, never changed in place, so a shallow
    copy keeps a cached log intact.
    """

    events: Mapping[str, Floats] = field(default_factory=dict)
    subject: str | None = None
    session: str | None = None
    group: str | None = None
    phase: str | None = None
    context: str | None = None
    start: datetime | None = None
    # The possible readings of a date such as 01/02/24, until the files around it settle the order.
    start_readings: Mapping[DateOrder, datetime] = field(default_factory=dict)
    spans: Floats | None = None
    begin_s: float = 0.0
    header_s: float | None = None
    sizes: Mapping[str, Floats] = field(default_factory=dict)
    signals: Mapping[str, Signal] = field(default_factory=dict)
    trials: pl.DataFrame | None = None
    details: Mapping[str, str] = field(default_factory=dict)
    subject_details: Mapping[str, str] = field(default_factory=dict)
    # The rig's own names for its codes.
    code_names: Mapping[str, str] = field(default_factory=dict)
    # MED-PC's numbers, until a layout gives them a meaning.
    arrays: Mapping[str, Floats] | None = None
    file: str = ""
    format: str = ""
    layout: str | None = None
    # A column of times that is taken as seconds although nothing says so.
    unitless_column: str | None = None
    # Written by Contingo, so that its names and order are final.
    converted: bool = False
    simulated: bool = False
    notes: tuple[tuple[NoteKind, str], ...] = ()

    def note(self, kind: NoteKind, reason: str) -> None:
        self.notes = (*self.notes, (kind, reason))

    @property
    def event_count(self) -> int:
        return sum(map(len, self.events.values()))

    def extent(self) -> tuple[float, float]:
        """The first and last time at which anything was logged."""
        series = [*self.events.values(), *(signal.times_s for signal in self.signals.values())]
        ends = [float(times[index]) for times in series if len(times) for index in (0, -1)]
        if self.trials is not None:
            for column in {"start_s", "end_s"} & set(self.trials.columns):
                times = self.trials[column].cast(pl.Float64, strict=False).drop_nulls().drop_nans().to_numpy()
                ends += [float(times.min()), float(times.max())] if len(times) else []
        return min(ends, default=0.0), max(ends, default=0.0)

    def allow_late_clock(self) -> None:
        """A clock that was running long before the session, such as the time of day, does not start it."""
        first, last = self.extent()
        if first > max(last - first, LATE_CLOCK_S):
            self.begin_s = first
            self.note("assumed", "The clock does not start near 0, so the session starts at its first entry.")

    def add_signal(self, name: str, times_s: Floats, values: ArrayLike) -> None:
        """Add a signal, less the samples that have no time."""
        samples = np.asarray(values, dtype=np.float64)
        if lost := np.count_nonzero(~(timed := np.isfinite(times_s))):
            self.note("dropped", f"{lost} samples of {name!r} have no time stamp.")
            times_s, samples = times_s[timed], samples[timed]
        if (times_s[1:] < times_s[:-1]).any():
            raise InputError(f"the time stamps of {name!r} run backwards. Split the file where they do.")
        self.signals = {**self.signals, name: Signal(times_s, samples)}


def split_by_code(times_s: Floats, codes: NDArray[np.generic]) -> dict[str, Floats]:
    """Each numeric code's sorted times."""
    if len(times_s) != len(codes) or not np.isfinite(times_s).all():
        raise InputError("some events have no time or no code. Copy the file from the rig again.")
    order = np.lexsort((times_s, codes))
    distinct, firsts = np.unique(codes[order], return_index=True)
    if len(distinct) > MOST_EVENT_NAMES:
        raise InputError(f"there are over {MOST_EVENT_NAMES:,} different codes. Check the layout.")
    parts = np.split(times_s[order], firsts[1:])
    return {f"{code:.15g}": times for code, times in zip(distinct.tolist(), parts, strict=False)}


def edges(name: str, times_s: Floats, high: Booleans) -> dict[str, Floats]:
    """When a sampled line went on and off. A line that is on from the start has no onset."""
    return {name: times_s[1:][high[1:] > high[:-1]], f"{name}_off": times_s[1:][high[1:] < high[:-1]]}


def in_seconds(times: Floats, unit_s: float | None) -> Floats:
    """Rounded, so that 3 ticks of 0.1 s are 0.3 s."""
    return times if unit_s in (None, 1) else np.round(times * unit_s, 9)
