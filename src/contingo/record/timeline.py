"""One animal's observed time on a single clock of whole ticks, on which every window is (start, end]."""

from collections.abc import Sequence

import numpy as np

from contingo.common.arrays import NO_TIMES, Booleans, Floats, Integers
from contingo.common.ticks import TICKS_PER_SECOND, to_seconds, to_ticks
from contingo.record.notes import Note, NoteKind
from contingo.record.record import Subject


class Timeline:
    """A subject's sessions laid end to end, without the time that was not observed.

    Session ``i`` runs from ``starts[i]`` to ``ends[i]``, both included. Sessions lie a tick apart, so that an
    event on a session's edge belongs to that session alone. ``notes`` collects what had to be left out.
    """

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._spans = to_ticks(np.concatenate([np.empty((0, 2)), *(each.spans for each in subject.sessions)]))
        counts = [len(session.spans) for session in subject.sessions]
        self._first_spans = np.cumsum([0, *counts])
        observed = np.concatenate([[0], np.cumsum(self._spans[:, 1] - self._spans[:, 0])])
        numbers = np.arange(len(counts))
        self.starts: Integers = observed[self._first_spans[:-1]] + numbers
        self.ends: Integers = observed[self._first_spans[1:]] + numbers
        self._span_ends = observed[1:] + np.repeat(numbers, counts)
        self._shifts = self._span_ends - self._spans[:, 1]
        self.notes: list[Note] = []
        self._times: dict[str, Integers] = {}

    def times(self, event: str | Sequence[str]) -> Integers:
        """The sorted ticks of an event, or of several taken as one. Empty if it never happened."""
        if not isinstance(event, str):
            parts = [self.times(name) for name in dict.fromkeys(event)]
            return parts[0] if len(parts) == 1 else np.sort(np.concatenate(parts), kind="stable")
        if event not in self._times:
            seconds = [session.events.get(event, NO_TIMES) for session in self.subject.sessions]
            ticks, observed = self._placed(seconds)
            if not observed.all():
                sessions = np.repeat(np.arange(len(seconds)), [len(times) for times in seconds])
                for session, lost in zip(*np.unique(sessions[~observed], return_counts=True), strict=True):
                    self.note(session, f"{lost} {event!r} events lie outside the observed time.")
                ticks = ticks[observed]
            self._times[event] = ticks
        return self._times[event]

    def _placed(self, seconds: list[Floats]) -> tuple[Integers, Booleans]:
        """Each session's times as ticks on this clock, and whether each was observed."""
        from contingo.record.sweeps import place_in_spans

        return place_in_spans(
            np.concatenate([NO_TIMES, *seconds]),
            np.cumsum([0, *map(len, seconds)]),
            self._first_spans,
            self._spans,
            self._shifts,
            TICKS_PER_SECOND,
        )

    def session_of(self, ticks: Integers) -> Integers:
        """The index of the session in which each tick falls."""
        return self.ends.searchsorted(ticks)

    def session_seconds(self, ticks: Integers) -> Floats:
        """Ticks as seconds on the clocks of their own sessions, as the raw files have them."""
        return to_seconds(ticks - self._shifts[np.searchsorted(self._span_ends, ticks)])

    def note(self, session: int, reason: str, kind: NoteKind = "dropped") -> None:
        """Report something about one of the sessions."""
        where = self.subject.sessions[session]
        self.notes.append(Note(kind, reason, self.subject.name, where.name, where.file))
