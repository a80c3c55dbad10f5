"""A record as the plain event table, with its sessions, trials and signals in files beside it."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from contingo.common.arrays import NO_TIMES
from contingo.common.errors import InputError
from contingo.readers.converted import FORMAT_VERSION, SIDE_FILES, TRIAL_KEYS, side_file
from contingo.readers.video_freeze import freezing_observations
from contingo.record import Record, Session, Subject
from contingo.writers.folder import swap_in
from contingo.writers.tables import as_spreadsheet_text, csv_bytes

EVENT_COLUMNS = {"subject": pl.String, "session": pl.String, "time_s": pl.Float64, "event": pl.String}
SESSIONS_AT_ONCE = 50


def write_events(record: Record, path: str | PathLike[str], *, keep: Collection[Path] = ()) -> list[Path]:
    """Write ``NAME.csv`` or ``NAME.parquet`` and the files beside it, and return their paths.

    Only an earlier conversion is replaced, and never one of the files in ``keep``.
    """
    path = Path(path)
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError("a record is written as .csv or .parquet. End the name in one of them.", file=path)
    sessions = [(subject, session) for subject in record.subjects for session in subject.sessions]
    writers: dict[Path, Callable[[Path], object]] = {path: lambda to: _write_event_rows(sessions, to)}
    tables = {
        "trials": _trials(sessions),
        "observations": freezing_observations(record),
        "sessions": _sessions(record, sessions),
    }
    writers |= {
        side_file(path, kind): partial(_write_table, table) for kind, table in tables.items() if table.height
    }
    if any(session.signals for _, session in sessions):
        writers[side_file(path, "signals")] = lambda to: pl.concat(_signals(sessions)).sink_parquet(to)
    _replace(path, writers, keep)
    return list(writers)


def _write_table(table: pl.DataFrame, path: Path) -> None:
    path.write_bytes(csv_bytes(table))


def _replace(path: Path, writers: dict[Path, Callable[[Path], object]], keep: Collection[Path]) -> None:
    """Write everything aside, and move it into place only when it is all there."""
    listing = side_file(path, "sessions")
    family = [path, *(side_file(path, kind) for kind in SIDE_FILES if kind != "sessions"), listing]
    protected = {file.resolve() for file in keep}
    try:
        earlier = listing.is_file() and b",format" in listing.read_bytes().partition(b"\n")[0]
        for file in family:
            if file.resolve() in protected or (file.exists() and file.stat().st_size and not earlier):
                raise InputError(
                    "this file is an input, or is not an earlier conversion, and would be overwritten. "
                    "Choose another name.",
                    file=file,
                )
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".contingo-", dir=path.parent) as staging:
            Path(staging, "new").mkdir()
            for file, write in writers.items():
                write(Path(staging, "new", file.name))
            present = [file.name for file in family if file.is_file()]
            swap_in(path.parent, Path(staging), present, [file.name for file in family if file in writers])
    except OSError as error:
        raise InputError(
            f"cannot be written ({error.strerror}). Close it and the files beside it, if another program has "
            "them open.",
            file=path,
        ) from None


def _write_event_rows(sessions: list[tuple[Subject, Session]], path: Path) -> None:
    is_csv = path.suffix.lower() == ".csv"
    words = (word for subject, session in sessions for word in (subject.name, session.name, *session.events))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    spelt = pl.Series(list(numbers), dtype=pl.String)
    spelt = pl.select(as_spreadsheet_text(pl.lit(spelt))).to_series() if is_csv else spelt
    # Each row holds its words as numbers until it is written.
    spelt, sized = spelt.cast(pl.Enum(spelt)), any(session.sizes for _, session in sessions)
    batches = (
        sessions[first : first + SESSIONS_AT_ONCE] for first in range(0, len(sessions), SESSIONS_AT_ONCE)
    )
    empty = pl.LazyFrame(schema=EVENT_COLUMNS | ({"size": pl.Float64} if sized else {}))
    rows = pl.concat([empty, *(_event_rows(batch, numbers, spelt, sized) for batch in batches)])
    if is_csv:
        rows.sink_csv(path)
    else:
        rows.sink_parquet(path)


def _event_rows(
    sessions: list[tuple[Subject, Session]], numbers: dict[str, int], spelt: pl.Series, sized: bool
) -> pl.LazyFrame:
    parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
    for subject, session in sessions:
        times = np.concatenate([NO_TIMES, *session.events.values()])
        order = np.argsort(times, kind="stable")
        kinds = np.array([numbers[name] for name in session.events], dtype=np.uint32)
        parts["subject"].append(np.full(len(times), numbers[subject.name], dtype=np.uint32))
        parts["session"].append(np.full(len(times), numbers[session.name], dtype=np.uint32))
        parts["time_s"].append(times[order])
        parts["event"].append(np.repeat(kinds, list(map(len, session.events.values())) or 0)[order])
        if sized:
            sizes = (session.sizes.get(name, each * np.nan) for name, each in session.events.items())
            parts["size"].append(np.concatenate([NO_TIMES, *sizes])[order])
    rows = pl.DataFrame({name: np.concatenate(part) for name, part in parts.items()}, nan_to_null=True)
    texts = {name: spelt.gather(rows[name]) for name in ("subject", "session", "event")}
    return rows.with_columns(**texts).lazy().with_columns(pl.col(list(texts)).cast(pl.String))


def _sessions(record: Record, sessions: list[tuple[Subject, Session]]) -> pl.DataFrame:
    """One row an observed span."""
    rows = []
    for subject, session in sessions:
        absent = [name for name, times in session.events.items() if not len(times)]
        types = {} if session.trials is None else {c.name: _type_name(c) for c in session.trials}
        about = {
            "group": subject.group,
            "phase": session.phase,
            "context": session.context,
            "date": session.start and session.start.isoformat(" "),
            "file": session.file,
            "events": session.event_count,
            "absent_events": json.dumps(absent) if absent else None,
            "trial_columns": json.dumps(types) if types else None,
            "signals": len(session.signals) or None,
            "simulated": record.simulated,
            "format": FORMAT_VERSION,
            **{f"subject.{key}": value for key, value in subject.details.items()},
            **{f"session.{key}": value for key, value in session.details.items()},
        }
        for start_s, end_s in session.spans.tolist() or [(None, None)]:
            rows.append(
                {"subject": subject.name, "session": session.name, "start_s": start_s, "end_s": end_s} | about
            )
            about = {"format": FORMAT_VERSION}
    return pl.DataFrame(rows, infer_schema_length=None)


def _type_name(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "integer" if column.dtype.is_integer() else "number"
    return "boolean" if column.dtype == pl.Boolean else "text"


def _trials(sessions: list[tuple[Subject, Session]]) -> pl.DataFrame:
    tables = [
        session.trials.with_columns(pl.col(pl.Float32).cast(pl.Float64))
        .fill_nan(None)
        .select(
            pl.lit(subject.name).alias(TRIAL_KEYS[0]),
            pl.lit(session.name).alias(TRIAL_KEYS[1]),
            pl.all().cast(pl.String),
        )
        for subject, session in sessions
        if session.trials is not None and session.trials.height
    ]
    return pl.concat(tables, how="diagonal") if tables else pl.DataFrame()


def _signals(sessions: list[tuple[Subject, Session]]) -> Iterator[pl.LazyFrame]:
    for subject, session in sessions:
        for name, signal in session.signals.items():
            yield pl.LazyFrame({"time_s": signal.times_s, "value": signal.values}).with_columns(
                subject=pl.lit(subject.name), session=pl.lit(session.name), signal=pl.lit(name)
            )
