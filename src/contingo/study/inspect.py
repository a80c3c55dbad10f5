"""Looking into a file or folder: how it seems to be laid out, and what the data leave open."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from contingo.common.errors import InputError
from contingo.common.text import plain_name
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
from contingo.study.inspection import Inspection, Kind
from contingo.study.oddities import likely_aliases
from contingo.study.roles import suggest_roles

MOST_SHEETS_TRIED = 40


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
    sheets = [name for name in list(unread)[:MOST_SHEETS_TRIED] if _lists_animals(name, folder, named)]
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
