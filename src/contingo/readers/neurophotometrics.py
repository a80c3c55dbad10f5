"""Neurophotometrics' CSV, in which successive rows are lit by different LEDs."""

import re

import numpy as np

from contingo.common.errors import InputError
from contingo.readers.log import Log, edges
from contingo.readers.tables.table import TextTable

COLUMNS = ("Timestamp", "SystemTimestamp", "LedState", "Flags", "FrameCounter")
# The three lowest bits tell the LED. Frames with none or all are not measurements.
WAVELENGTHS_NM = {1: 415, 2: 470, 4: 560}
REGION = re.compile(r"region ?\w{1,10}[gr]|[gr]\d+", re.I)
LINE = re.compile(r"(in|out)put ?\d|stimulation", re.I)


def is_neurophotometrics(table: TextTable) -> bool:
    return bool(table.find("LedState", "Flags")) and any(map(REGION.fullmatch, table.rows.columns))


def read_neurophotometrics(table: TextTable) -> list[Log]:
    """A signal such as ``Region1G_470`` for each region and LED, in seconds from the first frame."""
    clock = table.numbers(table.column("Timestamp", "SystemTimestamp")).to_numpy()
    led = table.numbers(table.column("LedState", "Flags")).fill_null(0).to_numpy() % 8
    timed = np.isfinite(clock)
    if not timed.any():
        raise InputError("no frame has a time stamp. Copy the file again, or remove it.")
    zero = clock[timed][0]
    times_s = np.round(clock - zero, 6)
    log = Log(details={"clock_zero_s": f"{zero:.15g}"})
    log.note("assumed", f"Times count from the first frame, which is at {zero:.15g} s on the device's clock.")
    for column in table.rows.columns:
        if REGION.fullmatch(column):
            values = table.numbers(column).to_numpy()
            for bit, wavelength in WAVELENGTHS_NM.items():
                if (lit := led == bit).any():
                    log.add_signal(f"{column}_{wavelength}", times_s[lit], values[lit])
        elif LINE.fullmatch(column):
            high = table.numbers(column).to_numpy() > 0
            log.events = {**log.events, **edges(column, times_s[timed], high[timed])}
    if unlit := np.count_nonzero(~np.isin(led, list(WAVELENGTHS_NM))):
        log.note("dropped", f"{unlit} frames were not lit by exactly one LED.")
    return [log]
