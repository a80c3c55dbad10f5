"""Any file as logs, its format recognised from its content."""

from pathlib import Path
from typing import Any

from contingo.common.errors import InputError
from contingo.common.text import as_utf8
from contingo.readers.converted import restore, side_file
from contingo.readers.log import Log
from contingo.readers.matlab import read_structures
from contingo.readers.medpc.text import is_medpc, read_medpc
from contingo.readers.options import ReadOptions
from contingo.readers.tables.cells import PARQUET_START, WORKBOOK_STARTS, reading, table_parts
from contingo.readers.tables.columns import KNOWN_NAMES
from contingo.readers.tables.shapes import read_shapes
from contingo.readers.tslib import read_tslib

HEAD_BYTES = 8192


def read_logs(source: Path | Any, options: ReadOptions) -> list[Log]:
    """The sessions in a file or frame. Those from MED-PC hold arrays, which ``interpret_all`` makes events."""
    path = source if isinstance(source, Path) else None
    with reading(path):
        name, logs = _read_file(path, options) if path else _read_table(source, options)
        if not logs:
            raise InputError("the file holds no session. Copy it again, or remove it.")
    for log in logs:
        log.format = name
    return logs


def _read_file(path: Path, options: ReadOptions) -> tuple[str, list[Log]]:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head.strip():
        raise InputError("the file is empty. Copy it again, or remove it.")
    if head.startswith(b"MATLAB"):
        content = read_structures(path)
        return "tslib", read_tslib(content["Experiment"], options.time_unit_s)
    if not head.startswith((PARQUET_START, *WORKBOOK_STARTS)):
        text = as_utf8(head).decode()
        if is_medpc(text):
            return "medpc", read_medpc(path.read_bytes())
    return _read_table(path, options)


def _read_table(source: Path | Any, options: ReadOptions) -> tuple[str, list[Log]]:
    expected = [*KNOWN_NAMES, *options.columns.values()]
    parts = table_parts(source, expected, sheet=options.sheet, decimal=options.decimal)
    first = next(parts)
    if isinstance(source, Path) and side_file(source, "sessions").is_file():
        return "table", restore(read_shapes(first, parts, options) if first.rows.height else [], source)
    return "table", read_shapes(first, parts, options)
