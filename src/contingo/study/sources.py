"""The part of a study file that says where the data are and what they mean, and the record that it gives."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from contingo.common.settings import OneOrMore, Settings
from contingo.readers.formats import read_logs
from contingo.readers.log import Log
from contingo.record import Note, Record
from contingo.study.alignment import join_signals
from contingo.study.animals import AnimalSheet, join_sheet
from contingo.study.bookkeeping import (
    Correction,
    Exclusion,
    Selection,
    assign_phases,
    chosen_logs,
    rename_subjects,
)
from contingo.study.data import Cache, DataSettings, identified, interpreted, limit_span, read_source
from contingo.study.events import EventRule, check_found, name_events
from contingo.study.files import find_files, with_side_files
from contingo.study.oddities import find_oddities, likely_aliases
from contingo.study.sessions import arrange, as_subjects, unify_spellings


class RecordSettings(Settings):
    """The tables of a study file that make its record. See docs/study-files.md."""

    data: Annotated[list[DataSettings], OneOrMore] = Field(min_length=1)
    simulated: bool = False
    events: dict[str, EventRule] = Field(default_factory=dict)
    animals: AnimalSheet | None = None
    aliases: dict[str, str] = Field(default_factory=dict)
    correct: Annotated[list[Correction], OneOrMore] = Field(default_factory=list)
    phases: dict[str, Selection] = Field(default_factory=dict)
    exclude: Annotated[list[Exclusion], OneOrMore] = Field(default_factory=list)
    select: Selection = Field(default_factory=Selection)


def load_record(settings: RecordSettings, folder: Path, cache: Cache | None = None) -> Record:
    """Read a study's files, whose paths start at ``folder``. Whatever is left out gets a note.

    With the same ``cache``, at first an empty dict, a later call reads only the files that have changed.
    """
    notes: list[Note] = []
    cache = {} if cache is None else cache
    read = [
        read_source(source, settings.events | source.events, folder, cache, notes) for source in settings.data
    ]
    taken = {(log.file, log.details.get("program")) for logs, _ in read for log in logs}
    for log in (log for _, others in read for log in others):
        if (log.file, program := log.details.get("program")) not in taken:
            notes.append(
                Note(
                    "dropped", f"No [[data]] table read the program {program!r}.", log.subject, file=log.file
                )
            )
    # Where two tables match one file, what the first could not read is no loss if the second could.
    formats = {log.file for logs, _ in read for log in logs}
    notes = [note for note in notes if not (note.subject is None and note.file in formats)]
    return assemble(settings, [logs for logs, _ in read], folder, notes)


def input_files(settings: RecordSettings, folder: Path) -> list[str]:
    """Every file that the record rests on, as a path from ``folder``."""
    data = [name for source in settings.data for name in find_files(source.files, folder, source.skip)]
    names = [each for name in data for each in with_side_files(name, folder)]
    return list(dict.fromkeys([*names, *([settings.animals.file] if settings.animals else [])]))


def read(source: str | PathLike[str] | Any, **keys: Any) -> Record:
    """A file, folder, glob, or pandas or polars frame as a record. ``keys`` are those of ``[[data]]``.

    >>> import polars as pl
    >>> frame = pl.DataFrame({"Rat": ["R1", "R1"], "Time (ms)": [500, 2500], "Code": [7, 7]})
    >>> read(frame, events={"poke": 7})["R1"].sessions[0].events["poke"]
    array([0.5, 2.5])
    """
    is_path = isinstance(source, str | PathLike)
    settings = RecordSettings.parse({"data": {"files": str(source) if is_path else "frame", **keys}})
    if is_path:
        return load_record(settings, Path())
    data = settings.data[0]
    notes: list[Note] = []
    logs = [identified(log, "", data) for log in read_logs(source, data.read_options)]
    return assemble(settings, [interpreted(logs, data, data.events, notes)], Path(), notes)


def assemble(settings: RecordSettings, read: Sequence[list[Log]], folder: Path, notes: list[Note]) -> Record:
    """The record that the logs of each ``[[data]]`` table make."""
    named = _named(settings, read, notes)
    rename_subjects([log for logs in named for log in logs], settings.aliases, settings.correct)
    sources = list(zip(settings.data, named, strict=True))
    logs = arrange([log for source, logs in sources if not source.sync for log in logs], notes)
    join_signals(logs, [(log, source.sync) for source, logs in sources if source.sync for log in logs], notes)
    if settings.animals:
        join_sheet(logs, settings.animals, settings.aliases, folder, notes)
    assign_phases(logs, settings.phases, notes)
    logs = chosen_logs(logs, settings.exclude, settings.select, notes)
    find_oddities(logs)
    for name, other in likely_aliases(logs).items():
        notes.append(Note("caution", f'Is this {other}? If so, add "{name}" = "{other}" to [aliases].', name))
    subjects = as_subjects(logs, notes)
    simulated = settings.simulated or any(log.simulated for log in logs)
    return Record(subjects, tuple(dict.fromkeys(notes)), simulated)


def _named(settings: RecordSettings, read: Sequence[list[Log]], notes: list[Note]) -> list[list[Log]]:
    named, found = [], set()
    for source, logs in zip(settings.data, read, strict=True):
        sessions, codes = name_events(logs, settings.events | source.events, source.time_unit_s)
        named.append(sessions)
        found |= codes
        for log in sessions:
            limit_span(log, source)
    known = {name for logs in read for log in logs for name in log.events}
    for source in settings.data:
        check_found(settings.events | source.events, found, known, notes)
    declared = {name for source in settings.data for name in settings.events | source.events}
    unify_spellings([log for logs in named for log in logs], declared)
    return named
