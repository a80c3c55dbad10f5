"""Any table as sessions: telling its shape, and the shapes other than one row an event."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import chain
from typing import get_args

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.readers.log import Log, edges
from contingo.readers.options import ReadOptions, TableLayout
from contingo.readers.tables.cells import join_parts
from contingo.readers.tables.columns import SESSION_ROLES, TRIAL_NAMES, Columns, holds_dates, new_log
from contingo.readers.tables.long import read_long
from contingo.readers.tables.table import TextTable
from contingo.record import Signal

# Beside these, a column named Trial is the order of running in an animal sheet.
SHEET_NAMES = ("DOB", "date of birth")


def read_shapes(first: TextTable, rest: Iterator[TextTable], options: ReadOptions) -> list[Log]:
    if not first.rows.height:
        raise InputError("the table has no rows under its header. Export it again, or remove it.")
    columns = Columns.of(first, options)
    layout = options.layout or _layout(first, columns)
    if layout not in get_args(TableLayout):
        raise InputError(
            f"a table has no layout {layout!r}. Choose from: {', '.join(get_args(TableLayout))}."
        )
    needed = {"long": ["time", "event"], "flags": ["time"], "levels": ["time"], "signals": ["time"]}
    for role in needed.get(layout, []):
        if role not in columns.named:
            raise InputError(
                f"which column holds the {role}? Set {role} in [data.columns] to one of: "
                f"{', '.join(first.rows.columns):.300}."
            )
    if layout == "long":
        logs = read_long(chain([first], rest), columns)
    else:
        table = join_parts([first, *rest])
        reader = {"trials": _trials, "wide": _wide, "list": _wide}.get(layout, _sampled)
        logs = list(reader(table, columns, layout))
    time = columns.named.get("time")
    for log in logs:
        log.layout = layout
        if time and holds_dates(first, time):
            _count_from_first(log)
        elif time != "time_s":
            log.allow_late_clock()
            # BIDS defines its onsets as seconds.
            if time and time != "onset" and columns.unit_s(time) is None:
                log.unitless_column = time
        if layout in ("flags", "levels") and not options.layout:
            meaning = "Every 1 is an event" if layout == "flags" else "A run of 1s is one event"
            log.note("assumed", f'{meaning}. If not, set layout = "flags" (every 1) or "levels" (runs).')
    return logs


def _layout(table: TextTable, columns: Columns) -> str:
    named, others = columns.named, columns.others(table)
    trial = table.find(*TRIAL_NAMES)
    has_trials = trial is not None and bool(table.find("choice") or not table.is_wordy(trial))
    # Beside choices, a trial type describes the trial.
    describes_trials = table.find("choice") and named.get("event") == table.find("trial type")
    if "event" in named and ("time" in named or not has_trials) and not describes_trials:
        return "long"
    if has_trials and (table.find("choice") or not table.find(*SHEET_NAMES)):
        return "trials"
    numeric = [column for column in others if not table.is_wordy(column)]
    # Words beside one column of times may be the events, unless the heading itself names one.
    if len(numeric) + ("time" in named) == 1 and (
        numeric == others or (numeric and not numeric[0].startswith("column "))
    ):
        return "list"
    if "time" in named and numeric:
        steps = np.diff(columns.seconds(table, named["time"]).drop_nulls().to_numpy())
        sampled = (
            len(steps) >= 10 and np.mean(np.abs(steps - np.median(steps)) < 0.25 * np.median(steps)) > 0.9
        )
        if all(table.numbers(column).is_in([0.0, 1.0]).all() for column in numeric):
            return "levels" if sampled else "flags"
        if sampled and numeric == others:
            return "signals"
    elif numeric and not table.rows.columns[0].startswith("column 1"):
        rows = [rows for _, rows in columns.sessions(table)]
        if all(
            table.numbers(name).gather(each).drop_nulls().is_sorted() for name in numeric for each in rows
        ):
            return "wide"
    raise InputError(
        f"the columns ({', '.join(table.rows.columns):.300}) do not show how this table holds events. Name "
        'them in [data.columns] (time = "...", event = "..."), or set layout, such as "trials".'
    )


def _wide(table: TextTable, columns: Columns, layout: str) -> Iterator[Log]:
    """A column of times for each event. A bare list takes its name from the options or from its file."""
    time = columns.named.get("time")
    names = [time] if time and layout == "list" else [
        name for name in table.rows.columns
        if name not in [columns.named.get(role) for role in SESSION_ROLES]
        and (table.rows[name].count() or not name.startswith("column "))
    ]  # fmt: skip
    unread = [name for name in columns.others(table) if table.is_wordy(name) and not holds_dates(table, name)]
    names = [name for name in names if name not in unread]
    seconds = by_column = {name: columns.seconds(table, name) for name in names}
    if layout == "list" and names and (columns.options.event or time or names[0].startswith("column ")):
        seconds = {columns.options.event or (table.file.stem if table.file else "event"): seconds[names[0]]}
    for key, rows in columns.sessions(table):
        log = _noting(new_log(key), unread)
        # Zeros after the last time only pad a column to the length of the others.
        log.events = {
            name: np.trim_zeros(times.gather(rows).drop_nulls().to_numpy(), "b")
            for name, times in seconds.items()
        }
        if columns.options.relative:
            for name in names:
                _refuse_holes(table, name, rows, by_column[name])
            log.events = {name: np.round(np.cumsum(waits), 9) for name, waits in log.events.items()}
        for name, times in log.events.items():
            if (np.diff(times) < 0).any() and (np.diff(times) > 0).any() and not columns.options.layout:
                raise InputError(
                    f"the times of {name!r} do not rise. If they are intervals, set relative = true; if they "
                    f'are only out of order, set layout = "{layout}".'
                )
        log.events = {name: np.sort(times) for name, times in log.events.items()}
        yield log


def _refuse_holes(table: TextTable, column: str, rows: pl.Series, waits: pl.Series) -> None:
    """Every time after a missing interval would come too early."""
    own = waits[rows]
    holes = rows.filter(own.is_null() & (own.fill_null(0).abs().cum_sum(reverse=True) > 0))
    if len(holes):
        remedy = "The times after a missing interval are unknown. Fill it in, or move the later cells up."
        table.refuse(column, pl.int_range(len(waits), eager=True) == holes[0], remedy)


def _noting(log: Log, unread: list[str]) -> Log:
    if unread:
        log.note("dropped", f"These columns hold text, and were not read: {', '.join(unread)}.")
    return log


def _sampled(table: TextTable, columns: Columns, layout: str) -> Iterator[Log]:
    """A column of times beside columns of 0 and 1, or of a signal's samples."""
    seconds = columns.seconds(table, columns.named["time"])
    others = columns.others(table)
    values = {name: table.numbers(name) for name in others if not table.is_wordy(name)}
    if layout != "signals":
        for name, column in values.items():
            table.refuse(name, ~column.is_in([0.0, 1.0]), "It should be 0 or 1.")
    for key, rows in columns.sessions(table):
        log = _noting(new_log(key), [name for name in others if name not in values])
        if untimed := seconds.gather(rows).null_count():
            log.note("dropped", f"{untimed} rows have no time.")
        rows = rows.gather(seconds.gather(rows).arg_sort()[untimed:])
        times: Floats = seconds.gather(rows).to_numpy()
        for name, column in values.items():
            samples = column.gather(rows).to_numpy()
            if layout == "signals":
                log.add_signal(name, times, samples)
            elif layout == "flags":
                log.events = {**log.events, name: times[samples == 1]}
            else:
                # A line that is on in the first row came on there, as far as the table shows.
                found = edges(name, np.append(0.0, times), np.append(False, samples == 1))
                log.events = {**log.events, **found}
        if layout == "levels" and len(times) and not holds_dates(table, columns.named["time"]):
            log.spans = np.array([[times[0], times[-1]]])
        yield log


def _trials(table: TextTable, columns: Columns, layout: str) -> Iterator[Log]:
    """Every column stays, and those with a role also appear under the record's names."""
    named = columns.named
    trials = pl.DataFrame(
        table.typed(column.name)
        for column in table.rows
        if column.name not in (named.get("subject"), named.get("session"))
        and (column.count() or not column.name.startswith("column "))
    )
    for name, column in {"start_s": named.get("time"), "end_s": named.get("end")}.items():
        if column and (table.is_numeric(column) or holds_dates(table, column)):
            trials = trials.with_columns(columns.seconds(table, column).alias(name))
    if "label" in named:
        trials = trials.with_columns(label=table.text(named["label"]))
    if "probe" in named:
        trials = trials.with_columns(probe=table.numbers(named["probe"]).fill_null(0) != 0)
    for key, rows in columns.sessions(table):
        log = new_log(key)
        log.trials = trials[rows]
        yield log


def _count_from_first(log: Log) -> None:
    """Wall-clock times become seconds from the first of them."""
    first = log.extent()[0]
    log.start, log.start_readings = datetime(1970, 1, 1) + timedelta(seconds=first), {}
    log.events = {name: np.round(times - first, 6) for name, times in log.events.items()}
    log.signals = {name: Signal(each.times_s - first, each.values) for name, each in log.signals.items()}
    if log.trials is not None:
        log.trials = log.trials.with_columns((pl.col("^(start|end)_s$") - first).round(6))
