"""Cues and responses: from the names of their events to the stretches of time that they last."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from contingo.common.arrays import Integers
from contingo.common.errors import InputError, suggest
from contingo.common.settings import OneOrMore, Settings
from contingo.common.ticks import to_ticks
from contingo.record.notes import NoteKind
from contingo.record.record import Record, Subject
from contingo.record.session import MOST_SECONDS
from contingo.record.timeline import Timeline

Seconds = Annotated[float, Field(ge=0, lt=MOST_SECONDS)]
Duration = Annotated[float, Field(ge=1e-4, lt=MOST_SECONDS)]
# One name, or a list of names that count as one event.
EventNames = Annotated[tuple[str, ...], OneOrMore, Field(min_length=1)]


@dataclass(frozen=True, eq=False)
class Intervals:
    """Sorted stretches of ticks. An event without a duration starts and ends on one tick."""

    starts: Integers
    ends: Integers

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Any) -> "Intervals":
        return Intervals(self.starts[which], self.ends[which])


class Lasting(Settings):
    """Something that goes on and off. ``{column}`` in a name stands for the animal sheet's value."""

    on: EventNames
    off: EventNames | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_names(cls, value: Any) -> Any:
        return {"on": value} if isinstance(value, str | int | list | tuple) else value

    @property
    def names(self) -> tuple[str, ...]:
        return self.on + (self.off or ())

    def _paired(self, timeline: Timeline) -> tuple[Intervals, Integers]:
        """Each on with its off, and how each ended. Offs with no on are reported and left out."""
        from contingo.record.pairing import pair

        ons, offs = (
            timeline.times(names_for(timeline.subject, names or ())) for names in (self.on, self.off)
        )
        ends, endings, strays = pair(ons, offs, timeline.ends)
        self._report(timeline, strays, "off events had no on event before them.", "dropped")
        return Intervals(ons, ends), endings

    def _report(self, timeline: Timeline, ticks: Integers, what: str, kind: NoteKind) -> None:
        for session, count in Counter(timeline.session_of(ticks).tolist()).items():
            name = " or ".join(names_for(timeline.subject, self.on))
            timeline.note(session, f"{name}: {count} {what}", kind)


class Response(Lasting):
    """A response: ``"poke"``, or ``{ on = "poke", off = "poke_end" }`` for visits that last."""

    def intervals(self, timeline: Timeline) -> Intervals:
        from contingo.record.pairing import CUT_OFF, UNPAIRED

        if self.off is None:
            times = timeline.times(names_for(timeline.subject, self.on))
            return Intervals(times, times)
        visits, endings = self._paired(timeline)
        for ending, what in [
            (UNPAIRED, "visits had no exit before the next entry. They count, but add no time."),
            (CUT_OFF, "visit had no exit, and lasts to the session's end."),
        ]:
            self._report(timeline, visits.starts[endings == ending], what, "assumed")
        return visits


class WithResponses(Settings):
    """An analysis of one ``response``, or of several in a named table."""

    response: Response | None = None
    responses: dict[str, Response] = Field(default_factory=dict)

    @property
    def named_responses(self) -> dict[str, Response]:
        return {"+".join(self.response.on): self.response} if self.response else self.responses


class Cue(Lasting):
    """A cue: ``{ on = "tone", off = "tone_end" }``, or ``{ on = "tone", duration_s = 10 }``."""

    duration_s: Duration | None = None

    @model_validator(mode="after")
    def _ends_one_way(self) -> Self:
        if (self.off is None) == (self.duration_s is None):
            raise ValueError('say how the cue ends, with one of off = "EVENT" and duration_s = SECONDS.')
        return self

    def intervals(self, timeline: Timeline) -> tuple[Intervals, Intervals]:
        """The whole presentations, and the broken ones, which are reported and are not trials."""
        from contingo.record.pairing import CUT_OFF, PAIRED, UNPAIRED

        if self.duration_s is None:
            shown, endings = self._paired(timeline)
        else:
            ons = timeline.times(names_for(timeline.subject, self.on))
            ends, session_ends = ons + to_ticks(self.duration_s), timeline.ends[timeline.session_of(ons)]
            endings = np.where(ends > session_ends, CUT_OFF, PAIRED)
            endings[:-1][ons[1:] < np.minimum(ends, session_ends)[:-1]] = UNPAIRED
            shown = Intervals(ons, np.where(endings == UNPAIRED, ons, np.minimum(ends, session_ends)))
        whole = (endings == PAIRED) & (shown.ends > shown.starts)
        for broken, what in [
            (endings == UNPAIRED, "presentations came on again before they went off, and are not trials."),
            (endings == CUT_OFF, "presentation was cut off by the session's end, and is not a trial."),
            ((endings == PAIRED) & ~whole, "presentations lasted no time, and are not trials."),
        ]:
            self._report(timeline, shown.starts[broken], what, "dropped")
        return shown[whole], shown[~whole]


def names_for(subject: Subject, names: Iterable[str]) -> list[str]:
    """Event names, with each ``{column}`` replaced by this animal's value in the animal sheet."""
    columns = {"group": subject.group or "", **subject.details}
    filled = []
    for name in names:
        first, *rest = name.split("{")
        for part in rest:
            column, _, after = part.partition("}")
            if not columns.get(column):
                raise InputError(
                    f"the event name {name!r} needs a value in the animal sheet's column {column!r}, and "
                    f"subject {subject.name} has none. {suggest(column, filter(columns.get, columns))}"
                )
            first += columns[column] + after
        filled.append(first)
    return filled


def require_events(record: Record, names: Iterable[str], role: str) -> None:
    """Refuse a name that no session knows: misspelt, it would read as an event that never happens."""
    known, asked = record.event_names, list(names)
    for subject in record.subjects:
        for name in names_for(subject, asked):
            if name not in known:
                raise InputError(f"{role}: no session has an event {name!r}. {suggest(name, known)}")
