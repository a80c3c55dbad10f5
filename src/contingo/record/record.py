"""A study's animals and their sessions."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from contingo.common.errors import InputError, suggest
from contingo.record.notes import Note
from contingo.record.session import Session


@dataclass(frozen=True, eq=False)
class Subject:
    """One animal. Its sessions are in the order lived, and ``details`` is its row of the animal sheet."""

    name: str
    sessions: tuple[Session, ...]
    group: str | None = None
    details: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """Everything that a study's animals lived through, and notes on what was left out on the way."""

    subjects: tuple[Subject, ...]
    notes: tuple[Note, ...] = ()
    simulated: bool = False

    def __getitem__(self, name: str) -> Subject:
        for subject in self.subjects:
            if subject.name == name:
                return subject
        raise InputError(f"there is no subject {name!r}. {suggest(name, (s.name for s in self.subjects))}")

    @property
    def event_names(self) -> set[str]:
        return {name for subject in self.subjects for session in subject.sessions for name in session.events}

    def summary(self) -> pl.DataFrame:
        """One row an animal: its group, sessions, events and observed time."""
        return pl.DataFrame(
            [
                (
                    subject.name,
                    subject.group,
                    len(subject.sessions),
                    sum(session.event_count for session in subject.sessions),
                    sum(session.observed_s for session in subject.sessions),
                )
                for subject in self.subjects
            ],
            schema={"subject": str, "group": str, "sessions": int, "events": int, "observed_s": float},
            orient="row",
        )

    def __repr__(self) -> str:
        return f"{'Simulated record' if self.simulated else 'Record'}\n{self.summary()}"
