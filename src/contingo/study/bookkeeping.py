"""Aliases, corrections, phases, exclusions and the selection: what a lab's notebook says about its files."""

import datetime
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from contingo.common.errors import InputError, suggest
from contingo.common.settings import Settings, Texts
from contingo.readers.log import Log
from contingo.record import Note
from contingo.study.files import matches, matches_path

Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Selection(Settings):
    """The sessions that meet every condition given. Each takes one value or a list, and * is anything."""

    subject: Texts | None = None
    session: Texts | None = None
    phase: Texts | None = None
    group: Texts | None = None
    program: Texts | None = None
    box: Texts | None = None
    file: Texts | None = None
    date: datetime.date | None = None
    first_date: datetime.date | None = None
    last_date: datetime.date | None = None

    @model_validator(mode="before")
    @classmethod
    def _allow_plurals(cls, table: object) -> object:
        if not isinstance(table, Mapping):
            return table
        return {
            key[:-1] if key[:-1] in cls.model_fields and key[-1] == "s" else key: value
            for key, value in table.items()
        }

    def holds(self, log: Log) -> bool:
        facts = _facts(log)
        day = log.start.date() if log.start else None
        first, last = self.date or self.first_date, self.date or self.last_date
        return (
            all(
                matches(facts[key], wanted)
                for key in facts
                if key != "session" and (wanted := getattr(self, key))
            )
            and (not self.session or any(_in_range(log.session or "", each) for each in self.session))
            and (not self.file or matches_path(log.file, self.file))
            and (not first or (day is not None and day >= first))
            and (not last or (day is not None and day <= last))
        )

    def among(self, logs: Sequence[Log], place: str) -> list[Log]:
        """Those that it holds. A condition that no session meets is a slip, which must not pass silently."""
        if chosen := [log for log in logs if self.holds(log)]:
            return chosen
        for key in _facts(Log()):
            known = {text for log in logs if (text := _facts(log)[key])}
            if (wanted := getattr(self, key)) and not any(matches(text, wanted) for text in known):
                raise InputError(f"{place}: no session has {key} {wanted[0]!r}. {suggest(wanted[0], known)}")
        raise InputError(
            f"{place}: no session meets these conditions. `contingo inspect` lists the sessions."
        )


class Exclusion(Selection):
    """One ``[[exclude]]`` table."""

    reason: Reason

    @model_validator(mode="after")
    def _names_sessions(self) -> Self:
        if not self.model_fields_set & Selection.model_fields.keys():
            raise ValueError("say which sessions this is about, with subject, session, file or date.")
        return self


class Correction(Exclusion):
    """One ``[[correct]]`` table, for sessions that were filed under the wrong animal."""

    to_subject: str = Field(min_length=1)

    @model_validator(mode="after")
    def _before_numbering(self) -> Self:
        if self.session or self.group:
            raise ValueError("sessions are numbered and grouped after corrections. Use file, date or box.")
        return self


def _facts(log: Log) -> dict[str, str | None]:
    own = {"subject": log.subject, "session": log.session, "phase": log.phase, "group": log.group}
    return own | {key: log.details.get(key) for key in ("program", "box")}


def _in_range(session: str, wanted: str) -> bool:
    """``3-7`` and ``3-`` take sessions by the number that ends their names."""
    limits, number = re.fullmatch(r"(\d{1,6}) *- *(\d{0,6})", wanted), re.search(r"(?<!\d)\d{1,6}$", session)
    if limits and number and int(limits[1]) <= int(number[0]) <= int(limits[2] or number[0]):
        return True
    return matches(session, [wanted])


def rename_subjects(
    logs: Sequence[Log], aliases: Mapping[str, str], corrections: Sequence[Correction]
) -> None:
    folded = {wrong.casefold(): right for wrong, right in aliases.items()}
    spellings: dict[str, str] = {}
    for log in logs:
        unnamed = log.subject is None
        name = log.subject or (f"box {log.details['box']}" if "box" in log.details else _file_stem(log))
        log.subject = folded.get(name.casefold(), name)
        if unnamed and log.subject == name:
            log.note(
                "assumed", f"The file names no subject, so it is called {name!r}. Set subject or an alias."
            )
        if (
            not log.converted
            and (usual := spellings.setdefault(log.subject.casefold(), log.subject)) != log.subject
        ):
            log.note("assumed", f"{log.subject!r} is taken as another spelling of {usual!r}.")
            log.subject = usual
    # All are chosen first, so that two corrections can swap two animals.
    chosen = [correction.among(logs, f"correct.{number}") for number, correction in enumerate(corrections, 1)]
    for correction, wrong in zip(corrections, chosen, strict=True):
        for log in wrong:
            log.note("assumed", f"Filed under {log.subject!r}, and corrected: {correction.reason}")
            log.subject = correction.to_subject


def _file_stem(log: Log) -> str:
    return log.file.rpartition("/")[2].rsplit(".", 1)[0] or "1"


def assign_phases(logs: Sequence[Log], phases: Mapping[str, Selection], notes: list[Note]) -> None:
    assigned: dict[Log, str] = {}
    for name, sessions in phases.items():
        chosen = [log for log in logs if sessions.holds(log)]
        if not chosen:
            notes.append(Note("caution", f"No session belongs to the phase {name!r}."))
        for log in chosen:
            if assigned.setdefault(log, name) != name:
                raise InputError(
                    f"phases: session {log.session} of {log.subject} falls in both {assigned[log]!r} and "
                    f"{name!r}. Narrow one of them."
                )
    for log, name in assigned.items():
        log.phase = name


def chosen_logs(
    logs: Sequence[Log], exclusions: Sequence[Exclusion], selection: Selection, notes: list[Note]
) -> list[Log]:
    excluded = {
        log: exclusion.reason
        for number, exclusion in enumerate(exclusions, 1)
        # A file that could not be read has no session left to exclude.
        if not (
            exclusion.file
            and any(matches_path(note.file or "", exclusion.file) for note in notes)
            and not any(map(exclusion.holds, logs))
        )
        for log in exclusion.among(logs, f"exclude.{number}")
    }
    notes += [
        Note("dropped", f"Excluded: {why}", log.subject, log.session, log.file)
        for log, why in excluded.items()
    ]
    selected = set(selection.among(logs, "select"))
    passed: dict[str | None, list[str]] = {}
    for log in logs:
        if log not in selected and log not in excluded:
            passed.setdefault(log.subject, []).append(str(log.session))
    notes += [
        Note("dropped", f"Not selected: session {', '.join(names)}.", who) for who, names in passed.items()
    ]
    if not (kept := [log for log in logs if log in selected and log not in excluded]):
        raise InputError("the exclusions leave no session. Narrow them.")
    return kept
