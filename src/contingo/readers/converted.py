"""The files that `convert` puts beside an event table: its sessions, trials and signals."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import NO_TIMES
from contingo.common.errors import InputError
from contingo.readers.log import Log
from contingo.readers.tables.cells import PART_ROWS, read_table, reading
from contingo.readers.tables.columns import Key
from contingo.record import Signal

FORMAT_VERSION = "1"
SIDE_FILES = {
    "sessions": ".sessions.csv",
    "trials": ".trials.csv",
    "signals": ".signals.parquet",
    "observations": ".observations.csv",
}
TRIAL_TYPES = {"text": pl.String, "integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean}
# The columns that tell a trial's session are set apart from any that the task has under the same names.
TRIAL_KEYS = ("record.subject", "record.session")


def side_file(events: Path, kind: str) -> Path:
    return events.with_name(events.stem + SIDE_FILES[kind])


def restore(logs: list[Log], events: Path) -> list[Log]:
    """The sessions of an event table, with all that lies beside it."""
    path = side_file(events, "sessions")
    table = read_table(path, ["subject", "session", "start_s", "end_s"])
    with reading(path):
        rows = pl.DataFrame(table.text(name) for name in table.rows.columns).with_columns(
            **{name: table.numbers(table.column(name)) for name in ("start_s", "end_s")},
            **{name: table.text(table.column(name)) for name in ("subject", "session")},
        )
        unlisted = {(log.subject, log.session): log for log in logs}
        sessions: dict[Key, tuple[Log, dict[str, Any]]] = {}
        for key, own in rows.rows_by_key(["subject", "session"], named=True, include_key=True).items():
            log = unlisted.pop(key, None) or Log(subject=key[0], session=key[1])
            spans = ((row["start_s"], row["end_s"]) for row in own)
            log.spans = np.array(sorted(span for span in spans if None not in span)).reshape(-1, 2)
            sessions[key] = (log, own[0])
            _describe(*sessions[key])
        if any(row.get("trial_columns") for _, row in sessions.values()):
            types = {key: row.get("trial_columns") for key, (_, row) in sessions.items()}
            for key, trials in _trials(side_file(events, "trials"), types):
                sessions[key][0].trials = trials
        if any(row.get("signals") for _, row in sessions.values()):
            for (*owner, name), signal in _signals(side_file(events, "signals")):
                log = sessions[tuple(owner)][0]
                log.signals = {**log.signals, name: signal}
    for log in unlisted.values():
        log.note("assumed", f"{path.name} does not list this session, so it runs from 0 to its last event.")
    return [*(log for log, _ in sessions.values()), *unlisted.values()]


def _describe(log: Log, row: dict[str, str]) -> None:
    if row.get("format", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"this is format {row['format']}, from a later release. Upgrade Contingo.")
    if row.get("events") and int(row["events"]) != log.event_count:
        log.note("caution", f"{row['events']} events were converted, but the table holds {log.event_count}.")
    log.converted = "format" in row
    log.group, log.phase, log.context = row.get("group"), row.get("phase"), row.get("context")
    log.start = datetime.fromisoformat(row["date"]) if row.get("date") else None
    log.start_readings = {}
    log.file = row.get("file") or ""
    log.simulated = str(row.get("simulated")).lower() == "true"
    log.events = dict.fromkeys(json.loads(row.get("absent_events") or "[]"), NO_TIMES) | dict(log.events)
    log.details, log.subject_details = (
        {key.removeprefix(prefix): text for key, text in row.items() if key.startswith(prefix) and text}
        for prefix in ("session.", "subject.")
    )


def _signals(path: Path) -> Iterator[tuple[tuple[Any, ...], Signal]]:
    """Read in batches, since each sample's three labels take more memory than the sample."""
    parts = defaultdict(list)
    with reading(path):
        samples = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        for first in range(0, samples.select(pl.len()).collect().item(), PART_ROWS):
            batch = samples.slice(first, PART_ROWS).collect()
            for key, part in batch.partition_by("subject", "session", "signal", as_dict=True).items():
                parts[key].append(part["time_s", "value"].to_numpy().T)
    for key in list(parts):
        yield key, Signal(*np.ascontiguousarray(np.hstack(parts.pop(key))))


def _trials(path: Path, types: Mapping[Key, str | None]) -> Iterator[tuple[Key, pl.DataFrame]]:
    """Each session's trials, with the columns and types that it had. Those alike are converted together."""
    table = read_table(path, TRIAL_KEYS, decimal=".")
    schema = dict.fromkeys([*TRIAL_KEYS, "layout"], pl.String)
    listed = pl.DataFrame([(*key, layout) for key, layout in types.items()], schema, orient="row")
    keys = pl.DataFrame(table.text(name) for name in TRIAL_KEYS)
    layouts = keys.join(listed, on=TRIAL_KEYS, how="left", maintain_order="left")["layout"]
    for layout in layouts.drop_nulls().unique():
        part = table.filter(layouts.eq_missing(layout))
        trials = pl.DataFrame(
            (part.text if kind == "text" else part.numbers)(name).cast(TRIAL_TYPES[kind])
            for name, kind in (dict.fromkeys(TRIAL_KEYS, "text") | json.loads(layout)).items()
        )
        yield from trials.partition_by(TRIAL_KEYS, as_dict=True, include_key=False).items()
