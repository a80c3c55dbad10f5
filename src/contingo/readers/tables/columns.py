"""Which column holds what, and a table's rows sorted into sessions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from contingo.common.arrays import Integers
from contingo.common.errors import InputError
from contingo.common.text import plain_name
from contingo.readers.dates import ASK_FOR_ORDER, date_readings, possible_orders
from contingo.readers.log import Log
from contingo.readers.options import MOST_SESSIONS_IN_A_FILE, DateOrder, ReadOptions, Role
from contingo.readers.tables.table import TextTable

SUBJECT_NAMES = [
    f"{noun}{suffix}"
    for noun in ("subject", "animal", "rat", "mouse", "participant")
    for suffix in ("", " id", " name", " number")
] + ["subj", "id"]
UNITS_S = {
    **dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 0.001),
    **dict.fromkeys(["min", "mins", "minutes"], 60.0),
    **dict.fromkeys(["us", "\u03bcs", "microseconds"], 1e-6),
    **dict.fromkeys(["h", "hours"], 3600.0),
}


def _with_units(*stems: str) -> list[str]:
    return [f"{stem} {unit}" for stem in stems for unit in ["s", "", *UNITS_S]]


NAMES: dict[Role, list[str]] = {
    "subject": SUBJECT_NAMES,
    "session": ["session", "session id", "session number", "session name", "day"],
    "group": ["group"],
    "phase": ["phase"],
    "context": ["context"],
    "date": ["date", "session date", "start date"],
    "time": [
        *_with_units("time", "timestamp", "event time", "onset", "start", "start time", "t"),
        *["times", "timestamps", "seconds", "milliseconds", "datetime"],
    ],
    "event": [
        "event",
        "event name",
        "event type",
        "event code",
        "code",
        "behavior",
        "behaviour",
        "trial type",
    ],
    "size": ["size", "magnitude"],
    "duration": _with_units("duration"),
    "end": _with_units("end", "end time", "stop", "stop time", "offset"),
    "status": ["status", "behavior type"],
    "label": ["label"],
    "probe": ["probe"],
}
PLAIN_NAMES = {role: list(dict.fromkeys(map(plain_name, names))) for role, names in NAMES.items()}
TRIAL_NAMES = ["trial", "trial number", "choice"]
KNOWN_NAMES = [*(name for names in PLAIN_NAMES.values() for name in names), *TRIAL_NAMES]
SESSION_ROLES: tuple[Role, ...] = ("subject", "session", "phase", "date", "group", "context")

Key = tuple[str | None, ...]


@dataclass(frozen=True)
class Columns:
    """The column of each role that a table has."""

    named: Mapping[Role, str]
    options: ReadOptions
    # Where sessions are numbered afresh each day, the day is part of their names.
    day: str | None = None

    @classmethod
    def of(cls, table: TextTable, options: ReadOptions) -> "Columns":
        named = {role: table.column(name) for role, name in options.columns.items() if name}
        present = {plain_name(name) for name in table.rows.columns if name not in named.values()}
        for role, names in PLAIN_NAMES.items():
            if role not in options.columns and (found := [name for name in names if name in present]):
                named[role] = table.column(found[0])
        day = table.find("day") if "session" not in options.columns else None
        if day and day not in named.values():
            keys = [named[role] for role in ("subject", "session") if role in named]
            if table.rows.n_unique([*keys, day]) > table.rows.n_unique(keys):
                return cls(named, options, day)
        return cls(named, options)

    def others(self, table: TextTable) -> list[str]:
        """The columns with no role, less the empty ones."""
        return [c.name for c in table.rows if c.name not in self.named.values() and c.count()]

    def unit_s(self, column: str) -> float | None:
        """The unit in a heading such as ``Time (ms)``, unless the study file gives one."""
        last_word = (re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).casefold()) or [""])[
            -1
        ]
        return self.options.time_unit_s or UNITS_S.get(last_word)

    def seconds(self, table: TextTable, column: str) -> pl.Series:
        """A column of times in seconds. Dates with times count from 1970."""
        if holds_dates(table, column):
            return moments(table, column, self.options.dates).dt.epoch("us") / 1e6
        unit = self.unit_s(column)
        if unit is None and column != self.named.get("time") and "time" in self.named:
            unit = self.unit_s(self.named["time"])
        numbers = table.numbers(column)
        return numbers if unit in (None, 1) else (numbers * unit).round(9)

    def numbered(self, table: TextTable) -> tuple[list[Key], Integers]:
        """The sessions' keys in order of appearance, and the number of each row's session."""
        found = {role: table.text(column) for role in SESSION_ROLES if (column := self.named.get(role))}
        for role in found.keys() & {"subject", "session"}:
            if found[role].count():
                table.refuse(self.named[role], found[role].is_null(), f"Give every row its {role}.")
        if "session" in found and found["session"].str.ends_with(".0").all():
            found["session"] = found["session"].str.strip_suffix(".0")
        if self.day:
            found["session"] = table.text(self.day).fill_null("") + " " + found["session"]
        if "date" in found and found["date"].n_unique() > table.rows.height / 4:
            # The time of day belongs to the row, not to its session.
            found["date"] = found["date"].str.replace(r"[ T]+\d+:\d.*", "")
        # A session's rows mostly come together, so only the first of each run is compared with others.
        changes = np.arange(table.rows.height) == 0
        for cells in found.values():
            changes[1:] |= cells[1:].ne_missing(cells[:-1]).to_numpy()
        firsts = np.flatnonzero(changes)
        blank = pl.Series(dtype=pl.String).extend_constant(None, len(firsts))
        runs = pl.DataFrame(
            [(found[role][firsts] if role in found else blank).alias(role) for role in SESSION_ROLES]
        )
        grouped = runs.with_row_index("run").group_by(
            "subject", "session", "phase", "date", maintain_order=True
        )
        groups = grouped.agg("run", pl.col("group", "context").drop_nulls().first())
        if groups.height > MOST_SESSIONS_IN_A_FILE:
            raise InputError(f"a file may hold {MOST_SESSIONS_IN_A_FILE:,} sessions. Check [data.columns].")
        numbers = groups.select("run").with_row_index().explode("run").sort("run")["index"].to_numpy()
        return groups.select(SESSION_ROLES).rows(), np.repeat(
            numbers.astype(np.int64), np.diff(firsts, append=len(changes))
        )

    def sessions(self, table: TextTable) -> Iterator[tuple[Key, pl.Series]]:
        """Each session's key and row numbers."""
        keys, numbers = self.numbered(table)
        rows = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
        yield from zip(keys, map(pl.Series, rows), strict=False)


def new_log(key: Key) -> Log:
    subject, session, phase, date, group, context = key
    log = Log(subject=subject, session=session, phase=phase, group=group, context=context)
    if date and re.fullmatch(r"[3-7]\d{4}(\.\d+)?", date):
        # A spreadsheet's count of days.
        date = str(datetime(1899, 12, 30) + timedelta(seconds=round(float(date) * 86400)))
    log.start_readings = date_readings(date or session or "")
    if date and not log.start_readings:
        log.details = {"date": date}
        log.note("caution", f"{date!r} is not a date, so it does not order the sessions.")
    return log


def holds_dates(table: TextTable, column: str) -> bool:
    first = table.rows[column].drop_nulls().head(1).cast(pl.String).to_list()
    return bool(first and ":" in first[0] and date_readings(first[0]))


def moments(table: TextTable, column: str, order: DateOrder | None, *, shortest: bool = False) -> pl.Series:
    """Dates with times. Where day and month could be swapped, ``shortest`` takes the briefer recording."""
    text = table.text(column)
    distinct = text.drop_nulls().unique(maintain_order=True).to_list()
    readings = [date_readings(value) for value in distinct]
    if not (orders := possible_orders(readings, order)):
        usable = possible_orders(readings[:1], order)[:1]
        wrong = [value for value, each in zip(distinct, readings, strict=True) if not each.keys() & usable]
        table.refuse(column, text.is_in(wrong), "It should be a date and time like those in the other rows.")
    times: list[list[datetime]] = [[each[order] for each in readings] for order in orders]
    lengths = [max(each, default=datetime.min) - min(each, default=datetime.min) for each in times]
    if max(lengths) - min(lengths) > timedelta() and not shortest:
        table.refuse(column, text.is_not_null(), f"Is the month or the day first? {ASK_FOR_ORDER}")
    return text.replace_strict(distinct, times[lengths.index(min(lengths))], return_dtype=pl.Datetime("us"))
