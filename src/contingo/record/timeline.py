"""One animal's observed time on a single clock of whole ticks.

Whole ticks make equal times compare equal, whatever floating-point route they came by. Every window on this
clock is (start, end].
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.record.notes import Note, NoteKind
from contingo.record.record import Subject

TICKS_PER_SECOND = 1_000_000


def to_ticks(seconds: ArrayLike) -> Integers:
    ticks: Integers = np.rint(np.multiply(seconds, float(TICKS_PER_SECOND))).astype(np.int64)
    return ticks


def to_seconds(ticks: ArrayLike) -> Floats:
    return np.asarray(ticks, dtype=np.float64) / TICKS_PER_SECOND


class Timeline:
    """A subject's sessions laid end to end, without the time that was not observed.

    Session ``i`` runs from ``starts[i]`` to ``ends[i]``, both included. Sessions lie a tick apart, so that an
    event on a session's edge belongs to that session alone. ``notes`` collects what had to be left out.
    """

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._spans = [to_ticks(session.spans) for session in subject.sessions]
        lengths = np.array([(spans[:, 1] - spans[:, 0]).sum() for spans in self._spans], dtype=np.int64)
        self.ends: Integers = np.cumsum(lengths + 1) - 1
        self.starts: Integers = self.ends - lengths
        self.notes: list[Note] = []
        self._times: dict[str, Integers] = {}

    def times(self, event: str | Sequence[str]) -> Integers:
        """The sorted ticks of an event, or of several taken as one. Empty if it never happened."""
        if not isinstance(event, str):
            parts = [self.times(name) for name in dict.fromkeys(event)]
            return parts[0] if len(parts) == 1 else np.sort(np.concatenate(parts), kind="stable")
        if event not in self._times:
            parts = [np.empty(0, dtype=np.int64)]
            for index, session in enumerate(self.subject.sessions):
                if event in session.events:
                    ticks, observed = self.place(index, session.events[event])
                    if lost := len(ticks) - np.count_nonzero(observed):
                        self.note(index, f"{lost} {event!r} events lie outside the observed time.")
                        ticks = ticks[observed]
                    parts.append(ticks)
            self._times[event] = np.concatenate(parts)
        return self._times[event]

    def place(self, session: int, seconds: Floats) -> tuple[Integers, Booleans]:
        """Times on a session's own clock as ticks on this one, and whether each was observed."""
        ticks, spans = to_ticks(seconds), self._spans[session]
        if not len(spans):
            return ticks, np.zeros(len(ticks), dtype=bool)
        span = np.maximum(np.searchsorted(spans[:, 0], ticks, side="right") - 1, 0) if len(spans) > 1 else 0
        shifts = self.starts[session] + np.cumsum(spans[:, 1] - spans[:, 0]) - spans[:, 1]
        return ticks + shifts[span], (ticks >= spans[span, 0]) & (ticks <= spans[span, 1])

    def session_of(self, ticks: Integers) -> Integers:
        """The index of the session in which each tick falls."""
        return np.searchsorted(self.ends, ticks)

    def session_seconds(self, ticks: Integers) -> Floats:
        """Ticks as seconds on the clocks of their own sessions, as the raw files have them."""
        spans = np.concatenate(self._spans)
        session = np.repeat(np.arange(len(self._spans)), [len(spans) for spans in self._spans])
        span_ends = np.cumsum(spans[:, 1] - spans[:, 0]) + session
        span = np.searchsorted(span_ends, ticks)
        return to_seconds(ticks + spans[span, 1] - span_ends[span])

    def note(self, session: int, reason: str, kind: NoteKind = "dropped") -> None:
        """Report something about one of the sessions."""
        where = self.subject.sessions[session]
        self.notes.append(Note(kind, reason, self.subject.name, where.name, where.file))
