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
        if seconds.has_nulls():
            untimed += table.lines.filter(seconds.is_null()).to_list()
            table, seconds = table.filter(seconds.is_not_null()), seconds.drop_nulls()
        sessions = list(columns.sessions(table))
        numbers = np.empty(table.rows.height, np.int32)
        for number, (_, rows) in enumerate(sessions):
            numbers[rows.to_numpy()] = number
        if not columns.options.layout:
            _refuse_hidden_sessions(table, columns, seconds, pl.Series(numbers))
        events = pl.concat(_events(table, columns, seconds, pl.Series(numbers)))
        if events["event"].n_unique() > MOST_EVENT_NAMES:
            raise InputError(f"there are over {MOST_EVENT_NAMES:,} event names. Check [data.columns].")
        groups = events.group_by("session", "event", maintain_order=True).agg(pl.all())
        ends = np.cumsum(groups["time"].list.len().to_numpy())[:-1]
        for name in {"time", "size"} & set(groups.columns):
            values = np.split(groups[name].explode().to_numpy(), ends)
            for (number, event), part in zip(
                groups.select("session", "event").iter_rows(), values, strict=False
            ):
                key = sessions[number][0]
                (times[key][event] if name == "time" else sizes[key, event]).append(part)
    logs = [_log(key, events, sizes) for key, events in times.items()]
    if untimed and logs:
        logs[0].note(
            "dropped", f"{len(untimed)} rows of the file have no time, the first at line {untimed[0]}."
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
