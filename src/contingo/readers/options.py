"""What a file does not say about itself, and the limits on what is read."""

from typing import Literal

from pydantic import Field

from contingo.common.settings import Settings

MOST_FILE_BYTES = 4_000_000_000
MOST_UNPACKED_BYTES = 2_000_000_000
MOST_SHEET_CELLS = 50_000_000
MOST_FILES = 200_000
MOST_COLUMNS = 20_000
MOST_EVENT_NAMES = 10_000
MOST_SESSIONS_IN_A_FILE = 200_000

Format = Literal[
    "table", "medpc", "tslib", "bpod", "pycontrol", "pyphotometry", "nwb", "fed3", "video_freeze",
    "neurophotometrics", "numpy",
]  # fmt: skip
MedpcLayout = Literal["arrays", "time.code", "code+time", "time+code", "parallel"]
TableLayout = Literal["long", "wide", "flags", "levels", "list", "trials", "signals"]
DateOrder = Literal["month_first", "day_first", "year_first"]
Role = Literal[
    "subject", "session", "group", "phase", "context", "date", "time", "event", "size", "duration", "end",
    "status", "label", "probe",
]  # fmt: skip


class ReadOptions(Settings):
    """The keys of a ``[[data]]`` table that say how to read its files. Each is found out where it can be."""

    format: Format | None = None
    layout: MedpcLayout | TableLayout | None = None
    time_unit_s: float | None = Field(None, gt=0)
    relative: bool | None = None
    dates: DateOrder | None = None
    # MED-PC
    array: str | None = None
    code_array: str | None = None
    arrays: list[str] | None = None
    digits: int | None = Field(None, ge=1, le=9)
    first_zero: Literal["event", "unused"] | None = None
    # Tables
    columns: dict[Role, str] = Field(default_factory=dict)
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    event: str | None = None
