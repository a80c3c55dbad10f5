"""What ``inspect`` found, as tables and as text."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from contingo.common.text import natural_key
from contingo.readers.log import Log
from contingo.study.roles import Roles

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
