"""The files that `convert` puts beside an event table: its sessions, trials and signals."""

import json
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from contingo.common.errors import InputError
from contingo.readers.log import NO_TIMES, Log
from contingo.readers.tables.cells import read_table, reading
from contingo.readers.tables.table import TextTable
from contingo.record import Signal

FORMAT_VERSION = "1"
SIDE_FILES = {"sessions": ".sessions.csv", "trials": ".trials.csv", "signals": ".signals.parquet"}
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
        sessions = {}
        for key, spans in rows.partition_by("subject", "session", as_dict=True).items():
            log = unlisted.pop(key, None) or Log(subject=key[0], session=key[1])
            log.spans = spans.select("start_s", "end_s").drop_nulls().sort("start_s").to_numpy()
            sessions[key] = (log, spans.row(0, named=True))
            _describe(*sessions[key])
        if any(row.get("trial_columns") for _, row in sessions.values()):
            trials = read_table(side_file(events, "trials"), TRIAL_KEYS, decimal=".")
            for key, numbers in _rows_by_session(trials).items():
                if key in sessions:
                    log, row = sessions[key]
                    log.trials = _trials(trials, numbers, json.loads(row["trial_columns"]))
        if any(row.get("signals") for _, row in sessions.values()):
            with reading(signals := side_file(events, "signals")), signals.open("rb") as file:
                parts = pl.read_parquet(file).partition_by("subject", "session", "signal", as_dict=True)
            for (*owner, name), samples in parts.items():
                log = sessions[tuple(owner)][0]
                signal = Signal(samples["time_s"].to_numpy(), samples["value"].to_numpy())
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
    log.events = {
        **log.events,
        **dict.fromkeys(json.loads(row.get("absent_events") or "[]"), NO_TIMES),
    } | dict(log.events)
    log.details, log.subject_details = (
        {key.removeprefix(prefix): text for key, text in row.items() if key.startswith(prefix) and text}
        for prefix in ("session.", "subject.")
    )


def _rows_by_session(trials: TextTable) -> dict[tuple[str, ...], np.ndarray]:
    keys = pl.DataFrame(trials.text(name) for name in TRIAL_KEYS).with_row_index()
    return {
        key: rows["index"].to_numpy() for key, rows in keys.partition_by(TRIAL_KEYS, as_dict=True).items()
    }


def _trials(table: TextTable, rows: np.ndarray, types: dict[str, str]) -> pl.DataFrame:
    part = TextTable(table.rows[rows], table.lines[rows], table.file, decimal=".")
    return pl.DataFrame(
        (part.text if kind == "text" else part.numbers)(part.column(name)).cast(TRIAL_TYPES[kind]).alias(name)
        for name, kind in types.items()
    )
