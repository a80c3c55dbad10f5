"""Any file as logs, its format recognised from its content."""

from pathlib import Path
from typing import Any

import numpy as np

from contingo.common.errors import InputError
from contingo.common.text import as_utf8
from contingo.readers import fed3, neurophotometrics, pycontrol, video_freeze
from contingo.readers.bpod import read_bpod
from contingo.readers.converted import restore, side_file
from contingo.readers.log import Log, in_seconds
from contingo.readers.matlab import read_structures
from contingo.readers.medpc.layouts import is_sorted
from contingo.readers.medpc.text import is_medpc, read_medpc
from contingo.readers.nwb import HDF5_START, read_nwb
from contingo.readers.options import Format, ReadOptions
from contingo.readers.pyphotometry import is_pyphotometry, read_pyphotometry
from contingo.readers.tables.cells import PARQUET_START, WORKBOOK_STARTS, join_parts, reading, table_parts
from contingo.readers.tables.columns import KNOWN_NAMES
from contingo.readers.tables.shapes import read_shapes
from contingo.readers.tslib import read_tslib

HEAD_BYTES = 8192
RIG_COLUMNS = [*fed3.COLUMNS, *neurophotometrics.COLUMNS, *pycontrol.COLUMNS, *video_freeze.COLUMNS]


def read_logs(source: Path | Any, options: ReadOptions) -> list[Log]:
    """The sessions in a file or frame. Those from MED-PC hold arrays until a layout is applied."""
    path = source if isinstance(source, Path) else None
    with reading(path):
        name, logs = _read_file(path, options) if path else _read_table(source, options)
        if not logs:
            raise InputError("the file holds no session. Copy it again, or remove it.")
    for log in logs:
        log.format = name
    return logs


def _read_file(path: Path, options: ReadOptions) -> tuple[Format, list[Log]]:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head.strip():
        raise InputError("the file is empty. Copy it again, or remove it.")
    if head.startswith(b"MATLAB"):
        content = read_structures(path)
        if "Experiment" in content:
            return "tslib", read_tslib(content["Experiment"], options.time_unit_s)
        return "bpod", read_bpod(content["SessionData"], path)
    if head.startswith(HDF5_START):
        return "nwb", read_nwb(path)
    if head.startswith(b"\x93NUMPY"):
        return "numpy", _read_times(path, options)
    if is_pyphotometry(head):
        return "pyphotometry", read_pyphotometry(path.read_bytes())
    if not head.startswith((PARQUET_START, *WORKBOOK_STARTS)):
        text = as_utf8(head).decode()
        if is_medpc(text):
            return "medpc", read_medpc(path.read_bytes())
        if pycontrol.LETTERED.search(text.replace("\r", "\n")):
            return "pycontrol", pycontrol.read_lettered(path.read_bytes())
    return _read_table(path, options)


def _read_times(path: Path, options: ReadOptions) -> list[Log]:
    times = np.load(path, mmap_mode="r", allow_pickle=False)
    if times.squeeze().ndim > 1 or times.dtype.kind not in "iuf" or not np.isfinite(times).all():
        raise InputError("this should be one list of times, with none missing. Save it so, or as a table.")
    if path.name.endswith((".time.npy", ".data.npy")) or not is_sorted(times.ravel()):
        raise InputError("these are a signal's samples, not rising event times. Save the signal as a table.")
    seconds = in_seconds(np.array(times, dtype=float).ravel(), options.time_unit_s)
    return [Log({options.event or path.stem: seconds})]


def _read_table(source: Path | Any, options: ReadOptions) -> tuple[Format, list[Log]]:
    expected = [*KNOWN_NAMES, *RIG_COLUMNS, *options.columns.values()]
    parts = table_parts(source, expected, sheet=options.sheet, decimal=options.decimal)
    first = next(parts)
    if isinstance(source, Path) and side_file(source, "sessions").is_file():
        return "table", restore(read_shapes(first, parts, options) if first.rows.height else [], source)
    if options.format != "table":
        if fed3.is_fed3(first):
            return "fed3", fed3.read_fed3(join_parts([first, *parts]), options.dates)
        if video_freeze.is_video_freeze(first):
            return "video_freeze", video_freeze.read_video_freeze(join_parts([first, *parts]))
        if neurophotometrics.is_neurophotometrics(first):
            return "neurophotometrics", neurophotometrics.read_neurophotometrics(join_parts([first, *parts]))
        if pycontrol.is_pycontrol_table(first):
            return "pycontrol", pycontrol.read_pycontrol_table(join_parts([first, *parts]))
    return "table", read_shapes(first, parts, options)
