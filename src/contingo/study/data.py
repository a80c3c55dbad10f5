"""A ``[[data]]`` table: some files, how to read them, and whose sessions they are."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from contingo.common.errors import InputError, suggest
from contingo.common.settings import Settings, Texts
from contingo.readers.dates import date_readings, settle_starts
from contingo.readers.formats import read_logs
from contingo.readers.log import Log
from contingo.readers.medpc.programs import interpret_all
from contingo.readers.options import ReadOptions
from contingo.record import Note
from contingo.study.events import EventRule
from contingo.study.files import find_files, matches, path_fields, with_side_files

IDENTIFIERS = ("subject", "session", "group", "phase", "context")
# What each file held when it was last read, under which options. The caller only keeps it.
Cache = dict[Any, Any]


class Sync(Settings):
    """The pulses in a signal's file, and the same pulses in the behaviour's."""

    pulses: str
    to: str


class DataSettings(ReadOptions):
    """One ``[[data]]`` table. See docs/study-files.md."""

    files: Texts = Field(min_length=1)
    skip: Texts = Field(default_factory=list)
    program: Texts | None = None
    path_pattern: str | None = Field(None, max_length=300)
    subject: str | None = None
    session: str | None = None
    group: str | None = None
    phase: str | None = None
    context: str | None = None
    duration_s: float | None = Field(None, gt=0)
    starts_at: str | None = None
    ends_at: str | None = None
    unconfirmed: bool = False
    sync: Sync | None = None
    cues: dict[str, str] = Field(default_factory=dict)
    events: dict[str, EventRule] = Field(default_factory=dict)

    @property
    def read_options(self) -> ReadOptions:
        return ReadOptions(**{key: getattr(self, key) for key in ReadOptions.model_fields})


def read_source(
    source: DataSettings, rules: Mapping[str, EventRule], folder: Path, cache: Cache, notes: list[Note]
) -> tuple[list[Log], list[Log]]:
    """The sessions of one table, and those of other programs. A bad file becomes a note, unless all are."""
    options = source.read_options
    logs, problems = [], []
    for name in find_files(source.files, folder, source.skip):
        try:
            found = cached_logs(name, folder, options, cache)
            if source.format not in (None, found[0].format):
                raise InputError(f"this is {found[0].format}, and its [[data]] table reads {source.format}.")
            logs += [identified(log, name, source) for log in found]
        except InputError as error:
            problems.append(error.in_file(name))
            notes.append(Note("dropped", str(InputError(error.problem, line=error.line)), file=name))
    others = [
        log for log in logs if source.program and not matches(log.details.get("program"), source.program)
    ]
    if others and len(others) == len(logs):
        programs = {log.details.get("program", "") for log in logs}
        raise InputError(f"no session ran {source.program}. {suggest(str(source.program), programs)}")
    logs = [log for log in logs if not source.program or matches(log.details.get("program"), source.program)]
    for log in logs:
        if log.format == "medpc" and log.arrays is None:
            problems.append(InputError(log.notes[-1][1], file=log.file))
            notes.append(Note("dropped", log.notes[-1][1], log.subject, file=log.file))
    logs = [log for log in logs if log.format != "medpc" or log.arrays is not None]
    if not logs:
        raise problems[0] if problems else InputError(f"skip leaves none of {source.files}. Narrow it.")
    return interpreted(logs, source, rules, notes), others


def interpreted(
    logs: list[Log], source: DataSettings, rules: Mapping[str, EventRule], notes: list[Note]
) -> list[Log]:
    settle_starts(logs, source.dates)
    for column in sorted({log.unitless_column for log in logs if log.unitless_column}):
        notes.append(Note("assumed", f"The column {column!r} is in seconds. If not, set time_unit_s."))
    if source.unconfirmed:
        doubt = "holds guesses. Answer its questions in the study file, then remove `unconfirmed`."
        notes.append(Note("caution", f"The [[data]] table of {', '.join(source.files):.200} {doubt}"))
    codes = [
        code for rule in rules.values() for code in rule.sources if code not in rules or rule.after_s is None
    ]
    numbers = [log for log in logs if log.arrays is not None]
    return [log for log in logs if log.arrays is None] + interpret_all(numbers, source, codes, notes)


def cached_logs(name: str, folder: Path, options: ReadOptions, cache: Cache) -> list[Log]:
    key = (folder / name, repr(options))
    try:
        states = [(folder / each).stat() for each in with_side_files(name, folder)]
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}).") from None
    stamp = [(state.st_size, state.st_mtime_ns) for state in states]
    if key not in cache or cache[key][0] != stamp:
        cache[key] = (stamp, read_logs(folder / name, options))
    return [replace(log) for log in cache[key][1]]


def identified(log: Log, name: str, source: DataSettings) -> Log:
    """A log with what its path and its table say about it, which overrides its header."""
    log.file = log.file or name
    from_path = path_fields(name, source.path_pattern) if source.path_pattern else {}
    own = {key: value for key in IDENTIFIERS if (value := getattr(log, key))}
    fields: dict[str, str] = {
        "file": Path(name).stem,
        "folder": Path(name).parent.name,
        **log.details,
        **own,
        **from_path,
    }

    def fill(found: re.Match[str]) -> str:
        if found[1] not in fields:
            raise InputError(f"this file has no field {found[0]}. {suggest(found[1], fields)}")
        return fields[found[1]]

    for key in IDENTIFIERS:
        template = getattr(source, key)
        setattr(
            log, key, re.sub(r"\{(\w+)\}", fill, template) if template else from_path.get(key, own.get(key))
        )
    log.details = {**log.details, **{key: text for key, text in from_path.items() if key not in IDENTIFIERS}}
    if source.cues and log.trials is not None and "label" in log.trials.columns:
        cues = [
            next((cue for name, cue in source.cues.items() if matches(label, [name])), None)
            for label in log.trials["label"]
        ]
        log.trials = log.trials.with_columns(
            cues=pl.Series([cue or None for cue in cues], dtype=pl.String),
            observed=pl.Series([cue is not None for cue in cues]),
        )
    if "date" in from_path and not (log.start or log.start_readings):
        log.start_readings = date_readings(from_path["date"])
    return log


def limit_span(log: Log, source: DataSettings) -> None:
    """Narrow or set the observed time, where the table says when sessions start and end."""
    if not (source.duration_s or source.starts_at or source.ends_at):
        return
    whole = np.array([[log.begin_s, log.extent()[1]]]) if log.spans is None else log.spans
    limits = [whole.min(initial=np.inf), whole.max(initial=0)]
    for side, event in ((0, source.starts_at), (-1, source.ends_at)):
        if event and len(log.events.get(event, ())):
            limits[side] = log.events[event][side]
        elif event:
            log.note("caution", f"There is no {event!r} event, so it does not limit this session.")
    if source.duration_s:
        # A session that was stopped early was not observed for its planned length.
        limits[-1] = min(limits[0] + source.duration_s, max(log.header_s or np.inf, limits[-1]))
    spans = np.array([limits]) if log.spans is None else np.clip(log.spans, *limits)
    log.spans = spans[spans[:, 1] > spans[:, 0]]
