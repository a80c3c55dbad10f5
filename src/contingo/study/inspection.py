"""What is in a file or folder, how it seems to be laid out, and what the data leave open."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from contingo.common.errors import InputError
from contingo.common.text import natural_key, plain_name
from contingo.readers.dates import settle_starts
from contingo.readers.formats import read_logs
from contingo.readers.log import Log
from contingo.readers.medpc.guess import guess_options
from contingo.readers.medpc.layouts import filled
from contingo.readers.medpc.programs import interpret_all
from contingo.readers.options import ReadOptions
from contingo.record import Note
from contingo.stats.sync import FEWEST_PULSES, align_clocks
from contingo.study.animals import AnimalSheet, join_sheet
from contingo.study.files import find_files
from contingo.study.roles import Roles, suggest_roles
from contingo.study.sessions import likely_aliases

MOST_ROWS_SHOWN = 40
NAMES = {
    "medpc": "MED-PC", "tslib": "TSlib", "bpod": "Bpod", "pycontrol": "pyControl", "nwb": "NWB",
    "fed3": "FED3", "pyphotometry": "pyPhotometry", "video_freeze": "Video Freeze", "table": "Table",
    "neurophotometrics": "Neurophotometrics", "numpy": "NumPy list of times",
}  # fmt: skip


@dataclass(eq=False)
class Kind:
    """Sessions that one ``[[data]]`` table reads. ``keys`` are its settings, if any fit."""

    format: str
    program: str | None
    logs: list[Log]
    files: list[str]
    keys: dict[str, Any] = field(default_factory=dict)
    readable: bool = True
    arrays: list[str] = field(default_factory=list)
    grounds: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    roles: Roles = field(default_factory=Roles)

    @property
    def title(self) -> str:
        program = f", program {self.program}" if self.program else ""
        return f"{NAMES[self.format]}{program}: {len(self.logs)} session(s) in {len(self.files)} file(s)"

    def counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for log in self.logs:
            counts.update({code: len(times) for code, times in log.events.items()})
        return {code: counts[code] for code in sorted(counts, key=natural_key)}

    def event_lines(self) -> list[str]:
        names = {code: f" ({name})" for log in self.logs for code, name in log.code_names.items()}
        return [f"{code}{names.get(code, '')}: {count}" for code, count in self.counts().items()]


@dataclass(frozen=True, eq=False, repr=False)
class Inspection:
    """What ``inspect`` found. Print it, or take its tables. File names start at ``folder``."""

    folder: Path
    kinds: Sequence[Kind]
    unread: Mapping[str, str]
    aliases: Mapping[str, str]
    is_one_file: bool
    sheet: str | None

    @property
    def sessions(self) -> pl.DataFrame:
        rows = [
            (
                log.subject,
                log.session,
                log.start and f"{log.start:%Y-%m-%d %H:%M}",
                log.event_count,
                log.extent()[1],
                log.file,
                kind.format,
            )
            for kind in self.kinds
            for log in kind.logs
        ]
        types = {
            "subject": str,
            "session": str,
            "start": str,
            "events": int,
            "last_s": float,
            "file": str,
            "format": str,
        }
        return pl.DataFrame(rows, types, orient="row")

    @property
    def events(self) -> pl.DataFrame:
        rows = [(kind.format, kind.program, *pair) for kind in self.kinds for pair in kind.counts().items()]
        return pl.DataFrame(rows, {"format": str, "program": str, "event": str, "count": int}, orient="row")

    def __repr__(self) -> str:
        lines = [line for kind in self.kinds for line in [*_kind_lines(kind), ""]]
        lines += [
            f"Question: is subject {wrong} the same as {right}?" for wrong, right in self.aliases.items()
        ]
        lines += [f"Animal sheet: {self.sheet}"] if self.sheet else []
        lines += _listed("Not read", [f"{name}: {problem}" for name, problem in self.unread.items()])
        return "\n".join(lines).strip()


def inspect(path: str | PathLike[str]) -> Inspection:
    """Look into a file, a folder or a glob, with no settings."""
    path = Path(path)
    folder = path if path.is_dir() else path.parent if path.is_file() else Path()
    groups: dict[tuple[str, str | None, str | None], list[tuple[Log, str]]] = defaultdict(list)
    unread = {}
    for name in find_files(["." if path.is_dir() else path.name if path.is_file() else str(path)], folder):
        try:
            for log in read_logs(folder / name, ReadOptions()):
                log.file = log.file or name
                if log.format == "medpc" and log.arrays is None:
                    unread[name] = log.notes[-1][1]
                else:
                    program = log.details.get("program", "") if log.format == "medpc" else None
                    groups[log.format, program, log.layout].append((log, name))
        except InputError as error:
            unread[name] = str(InputError(error.problem, line=error.line))
    if not groups:
        name, problem = next(iter(unread.items()))
        raise InputError(problem, file=folder / name)
    kinds = [
        Kind(name, program, [log for log, _ in found], list(dict.fromkeys(file for _, file in found)))
        for (name, program, _), found in groups.items()
    ]
    for kind in kinds:
        _examine(kind, unread)
    for kind in kinds:
        if all(log.signals for log in kind.logs) and (others := [each for each in kinds if each is not kind]):
            _find_sync(kind, [log for each in others for log in each.logs])
    named = [log for kind in kinds for log in kind.logs if log.subject]
    sheets = [name for name in list(unread)[:MOST_ROWS_SHOWN] if _lists_animals(name, folder, named)]
    sheet = sheets[0] if len(sheets) == 1 else None
    unread.pop(sheet or "", None)
    return Inspection(folder, kinds, unread, likely_aliases(named), path.is_file(), sheet)


def _lists_animals(name: str, folder: Path, logs: Sequence[Log]) -> bool:
    """Whether a table that holds no events gives these animals their groups."""
    try:
        join_sheet(
            copies := [replace(log, group=None) for log in logs], AnimalSheet(file=name), {}, folder, []
        )
    except InputError:
        return False
    return any(log.group for log in copies)


def _examine(kind: Kind, unread: dict[str, str]) -> None:
    try:
        settle_starts(kind.logs, None)
    except InputError as error:
        kind.questions.append(f"Are the dates month first? As they stand, {error.problem}")
        if all("month_first" in log.start_readings for log in kind.logs if log.start_readings):
            kind.keys |= {"dates": "month_first", "unconfirmed": True}
    if kind.format == "medpc":
        _examine_medpc(kind, unread)
    elif layout := kind.logs[0].layout:
        kind.grounds.append(f"The columns have the layout {layout!r}.")
    said = Counter(reason for log in kind.logs for _, reason in log.notes)
    kind.grounds += [reason for reason, _ in said.most_common(5)]
    if column := next((log.unitless_column for log in kind.logs if log.unitless_column), None):
        kind.questions.append(
            f"Is {column!r} in seconds? Its heading gives no unit. If not, set time_unit_s."
        )
    if unnamed := sum(log.subject is None for log in kind.logs):
        kind.questions.append(
            f"Whose are the {unnamed} session(s) that name no subject? Each is called after its box or file. "
            'Set subject = "R1", or path_pattern = "{subject}_*", or add aliases.'
        )
    kind.roles = suggest_roles(kind.logs)


def _examine_medpc(kind: Kind, unread: dict[str, str]) -> None:
    fullest = max(kind.logs, key=lambda log: sum(len(filled(each)) for each in (log.arrays or {}).values()))
    for name, whole in sorted((fullest.arrays or {}).items()):
        if len(whole) > 1:
            values = filled(whole)
            shown = [f"{value:.12g}" for value in (values[[0, 1, 2, -1]] if len(values) > 4 else values)]
            shown[3:3] = ["..."] * (len(values) > 4)
            kind.arrays.append(f"{name}: {len(values)} of {len(whole)} used  {' '.join(shown)}".strip())
    notes: list[Note] = []
    try:
        guess = guess_options(kind.logs, ReadOptions())
        kind.logs = interpret_all(kind.logs, guess.options, (), notes)
    except InputError as error:
        kind.readable = False
        kind.questions.append(error.problem[0].upper() + error.problem[1:])
        return
    unread |= {str(note.file): note.reason for note in notes if note.kind == "dropped"}
    kind.keys |= guess.options.model_dump(exclude_defaults=True) | (
        {"unconfirmed": True} if guess.questions else {}
    )
    kind.grounds += guess.grounds
    kind.questions += guess.questions + guess.remarks


def _find_sync(kind: Kind, behaviour: Sequence[Log]) -> None:
    """Look for one train of pulses in a recording and in a session of the animal with the nearest name."""
    found: Counter[tuple[str, str]] = Counter()
    aliases = {}
    for recording in kind.logs:
        ours = plain_name(recording.subject or "")
        alike = [log for log in behaviour if log.subject and ours.startswith(plain_name(log.subject))]
        alike = [
            log for log in alike if len(str(log.subject)) == max(len(str(each.subject)) for each in alike)
        ]
        if alike and alike[0].subject != recording.subject:
            aliases[recording.subject] = alike[0].subject
        for log in alike if not found else []:
            for line, pulses in recording.events.items():
                for event, times in log.events.items():
                    alike_in_number = len(pulses) >= FEWEST_PULSES and 0.8 < len(times) / len(pulses) < 1.25
                    if (
                        alike_in_number
                        and not line.endswith("_off")
                        and (clock := align_clocks(pulses, times))
                    ):
                        found[line, event] = clock.matched
    if found:
        (line, event), count = found.most_common(1)[0]
        kind.keys |= {"sync": {"pulses": line, "to": event}, "aliases": aliases}
        kind.grounds.append(f"{count} pulses of {line} match the behaviour's {event}.")
    else:
        kind.questions.append(
            "Do these signals belong with the other files? On one clock, give both the same subject and "
            'session. On two, set sync = { pulses = "...", to = "..." }.'
        )


def _listed(title: str, rows: Sequence[str]) -> Iterator[str]:
    if rows:
        yield f"{title}:"
        yield from (f"  {row}" for row in rows[:MOST_ROWS_SHOWN])
        if len(rows) > MOST_ROWS_SHOWN:
            yield f"  ... and {len(rows) - MOST_ROWS_SHOWN} more"


def _kind_lines(kind: Kind) -> Iterator[str]:
    yield kind.title
    if len(kind.logs) <= MOST_ROWS_SHOWN:
        yield from _listed("Sessions", [_session_line(log) for log in kind.logs])
    else:
        subjects = Counter(log.subject or "(no subject)" for log in kind.logs)
        yield from _listed(
            "Sessions by subject", [f"{name}: {subjects[name]}" for name in sorted(subjects, key=natural_key)]
        )
    yield from _listed("Arrays of the fullest session", kind.arrays)
    events = kind.event_lines()
    yield from _listed(
        "Events, with counts", [",  ".join(events[at : at + 4]) for at in range(0, len(events), 4)]
    )
    if signals := dict.fromkeys(name for log in kind.logs for name in log.signals):
        yield f"Signals: {', '.join(signals)}"
    if trials := [log.trials for log in kind.logs if log.trials is not None]:
        yield f"Trials: {sum(map(len, trials))}, with the columns {', '.join(trials[0].columns):.600}"
    if kind.keys:
        yield "Read with: " + ", ".join(f"{key} = {json.dumps(value)}" for key, value in kind.keys.items())
    yield from _listed("Grounds", kind.grounds)
    yield from _listed("Likely roles", kind.roles.grounds)
    yield from _listed("Questions", kind.questions)


def _session_line(log: Log) -> str:
    first, last = log.extent()
    parts = [log.subject or "(no subject)", log.session, f"{log.start:%Y-%m-%d %H:%M}" if log.start else None]
    parts += [
        f"{log.event_count} events" if log.event_count else None,
        f"{first:.10g} to {last:.10g} s" if last else None,
    ]
    return "  ".join(filter(None, [*parts, log.file]))
