"""Tables with one row an event: the plain event table, BIDS events, and scorers' exports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.readers.log import Log
from contingo.readers.options import MOST_EVENT_NAMES
from contingo.readers.tables.columns import Columns, Key, new_log
from contingo.readers.tables.table import TextTable

MOST_COLUMNS_CHECKED = 20
ENDINGS = ["stop", "off", "end", "offset"]


def read_long(parts: Iterable[TextTable], columns: Columns) -> list[Log]:
    times: dict[Key, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    sizes: dict[tuple[Key, str], list[Floats]] = defaultdict(list)
    untimed: list[int] = []
    for table in parts:
        seconds = columns.seconds(table, columns.named["time"])
        if table.rows.height > 1 and table.rows[columns.named["event"]][-1] is None:
            # A file that is still being written ends anywhere, even within the time.
            seconds = seconds.scatter(len(seconds) - 1, None)
        if seconds.has_nulls():
            untimed += table.lines.filter(seconds.is_null()).to_list()
            table, seconds = table.filter(seconds.is_not_null()), seconds.drop_nulls()
        if not table.rows.height:
            continue
        keys, numbers = columns.numbered(table)
        if not columns.options.layout:
            _refuse_hidden_sessions(table, columns, seconds, pl.Series(numbers))
        events = pl.concat(_events(table, columns, seconds, pl.Series(numbers)))
        names = events["event"].unique(maintain_order=True).to_list()
        if len(names) > MOST_EVENT_NAMES:
            raise InputError(f"there are over {MOST_EVENT_NAMES:,} event names. Check [data.columns].")
        series = (
            events["session"].to_numpy() * len(names)
            + events["event"].cast(pl.Enum(names)).to_physical().to_numpy()
        )
        # Sixteen bits, which are nearly always enough, sort in linear time.
        order = np.argsort(series.astype(np.min_scalar_type(series.max())), kind="stable")
        firsts = np.flatnonzero(np.diff(series[order], prepend=-1))
        for column in {"time", "size"} & set(events.columns):
            values = np.split(events[column].to_numpy()[order], firsts[1:])
            for number, part in zip(series[order[firsts]].tolist(), values, strict=True):
                key, event = keys[number // len(names)], names[number % len(names)]
                (times[key][event] if column == "time" else sizes[key, event]).append(part)
    logs = [_log(key, events, sizes) for key, events in times.items()]
    if not logs:
        raise InputError(f"column {columns.named['time']!r} holds no times. Check [data.columns].")
    if untimed:
        logs[0].note(
            "dropped", f"{len(untimed)} rows lack a time or are cut short, the first at line {untimed[0]}."
        )
    return logs


def _refuse_hidden_sessions(
    table: TextTable, columns: Columns, seconds: pl.Series, session: pl.Series
) -> None:
    """Sorting would silently mix animals or trials whose column was not recognised."""
    rows = pl.DataFrame({"session": session, "event": table.rows[columns.named["event"]], "time": seconds})
    for name in columns.others(table)[:MOST_COLUMNS_CHECKED]:
        falls = pl.col("time").diff() < 0
        overall, within = rows.with_columns(other=table.rows[name]).select(
            overall=falls.over("session", "event"), within=falls.over("session", "event", "other")
        )
        if overall.any() and not within.any() and table.rows[name].n_unique() <= table.rows.height / 2:
            table.refuse(
                columns.named["time"],
                overall,
                f"The times start again whenever column {name!r} changes. If that is the subject or session, "
                'say so in [data.columns]. If the rows are only out of order, set layout = "long".',
            )


def _events(
    table: TextTable, columns: Columns, seconds: pl.Series, session: pl.Series
) -> Iterator[pl.DataFrame]:
    """The rows as events, then an ``_off`` event for each row that lasts."""
    named = columns.named
    names = table.text(named["event"])
    table.refuse(named["event"], names.is_null(), "Give every row its event.")
    if "status" in named:
        ending = table.text(named["status"]).str.to_lowercase().is_in(ENDINGS).fill_null(False)
        names = (names + "_off").zip_with(ending, names)
    events = pl.DataFrame({"session": session, "event": names, "time": seconds})
    if "size" in named and table.is_numeric(named["size"]):
        events = events.with_columns(size=table.numbers(named["size"]))
    yield events
    if column := named.get("end") or named.get("duration"):
        ends = columns.seconds(table, column)
        ends = ends if "end" in named else (seconds + ends).round(9)
        table.refuse(column, ends < seconds, "An event cannot end before it starts.")
        offsets = events.with_columns(pl.col("^size$") * None, event=names + "_off", time=ends)
        yield offsets.filter(ends > seconds)


def _log(key: Key, events: dict[str, list[Floats]], sizes: dict[tuple[Key, str], list[Floats]]) -> Log:
    log = new_log(key)
    sorted_times, sorted_sizes = {}, {}
    for name, parts in events.items():
        times = parts[0] if len(parts) == 1 else np.concatenate(parts)
        order = slice(None) if (times[1:] >= times[:-1]).all() else np.argsort(times, kind="stable")
        sorted_times[name] = times[order]
        if (key, name) in sizes and not np.isnan(size := np.concatenate(sizes[key, name])).all():
            sorted_sizes[name] = size[order]
    log.events, log.sizes = sorted_times, sorted_sizes
    return log
