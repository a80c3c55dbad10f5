"""The home-cage feeder FED3: one row an event, on the wall clock, with columns that vary by firmware."""

import numpy as np
import polars as pl

from contingo.common.errors import InputError
from contingo.readers.log import Log
from contingo.readers.options import DateOrder
from contingo.readers.tables.columns import moments
from contingo.readers.tables.table import TextTable

CLOCK = "MM:DD:YYYY hh:mm:ss"
COUNTS = {"Pellet": "Pellet_Count", "Left": "Left_Poke_Count", "Right": "Right_Poke_Count"}
DETAILS = {"device": "Device_Number", "program": "Session_type"}
COLUMNS = (CLOCK, "Active_Poke", *COUNTS.values())


def is_fed3(table: TextTable) -> bool:
    return all(map(table.find, COUNTS.values()))


def read_fed3(table: TextTable, order: DateOrder | None) -> list[Log]:
    """Events as the device names them, and a trial for each ``Left`` or ``Right`` poke."""
    log = Log()
    clock = table.find(CLOCK) or table.rows.columns[0]
    names = _event_names(table)
    # The last count is missing from a row that was cut short.
    whole = table.rows[clock].is_not_null() & names.is_not_null()
    whole &= table.rows[table.column(COUNTS["Pellet"])].is_not_null()
    if not whole.any():
        raise InputError("the device logged nothing. Remove the file, or skip it.")
    if not whole.all():
        log.note(
            "dropped",
            f"{(~whole).sum()} rows are incomplete, the first at line {table.lines.filter(~whole)[0]}.",
        )
        table, names = table.filter(whole), names.filter(whole)
    when = moments(table, clock, order, shortest=True)
    if len(when) > 10 and (when.dt.second() == 0).all():
        log.note(
            "caution", "The times have no seconds, as if a spreadsheet had saved them. Use the device's file."
        )
    seconds = (when - when[0]).dt.total_milliseconds() / 1000
    table.refuse(clock, seconds.diff() < 0, "The clock runs backwards here. Split the file at this row.")
    log.start = when[0]
    log.events = {name: seconds.filter(names == name).to_numpy() for name in dict.fromkeys([*COUNTS, *names])}
    log.spans = np.array([[0.0, seconds[-1]]])
    log.details = {
        name: text
        for name, heading in DETAILS.items()
        if (column := table.find(heading)) and (text := table.text(column)[0])
    }
    active = table.find("Active_Poke")
    sides = table.text(active).str.to_titlecase() if active else pl.lit(None, pl.String)
    log.trials = (
        pl.DataFrame({"start_s": seconds, "choice": names})
        .with_columns(active=sides)
        .filter(pl.col("choice").is_in(list(COUNTS)))
        .with_columns(
            correct=pl.col("choice") == pl.col("active"),
            rewarded=pl.col("choice").shift(-1).eq_missing("Pellet"),
        )
        .filter(pl.col("choice") != "Pellet")
    )
    return [log]


def _event_names(table: TextTable) -> pl.Series:
    if column := table.find("Event"):
        names = table.text(column)
        return names.str.to_lowercase().replace_strict({name.lower(): name for name in COUNTS}, default=names)
    # Early firmware has only the running counts.
    counts = {name: table.numbers(table.column(column)) for name, column in COUNTS.items()}
    risen = [pl.when(count > count.shift(fill_value=0)).then(pl.lit(name)) for name, count in counts.items()]
    return pl.select(pl.coalesce(risen)).to_series()
