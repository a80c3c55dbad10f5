"""CSV, TSV, Excel, Parquet and frames, all as one kind of table."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from contingo.common.errors import InputError
from contingo.common.text import as_utf8, plain_name
from contingo.readers.options import MOST_FILE_BYTES
from contingo.readers.tables.header import (
    HEADER_SEARCH_LINES,
    choose_separator,
    find_header,
    split_lines,
)
from contingo.readers.tables.table import TextTable, stripped
from contingo.readers.tables.workbook import as_typed, read_sheet

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1"
# Large files are read in parts, since their cells as text take several times the memory of their numbers.
PART_BYTES, PART_ROWS = 32_000_000, 1_000_000
HEAD_BYTES = 1_000_000
SUMMARIES = ("total", "totals", "grandtotal")
SURPLUS = "\0surplus"


def read_table(
    source: str | PathLike[str] | Any,
    expected: Collection[str] = (),
    *,
    sheet: str | None = None,
    decimal: str | None = None,
) -> TextTable:
    """A file or a pandas or polars frame as text cells. ``expected`` column names help to find the header.

    >>> table = read_table(pl.DataFrame({"Group ": ["a"], "Value": ["1,5"]}), ["group", "value"])
    >>> table.numbers(table.column("value")).to_list()
    [1.5]
    """
    parts = list(table_parts(source, expected, sheet=sheet, decimal=decimal))
    whole = join_parts(parts)
    return replace(whole, rows=whole.rows.cast(pl.String))


def join_parts(parts: Sequence[TextTable]) -> TextTable:
    rows, lines = pl.concat(part.rows for part in parts), pl.concat(part.lines for part in parts)
    return replace(parts[0], rows=rows, lines=lines)


@contextmanager
def reading(path: Path | None) -> Iterator[None]:
    """Name the file in every error, and turn whatever a library makes of a damaged file into a message."""
    try:
        if path and (size := path.stat().st_size) > MOST_FILE_BYTES:
            raise InputError(f"a file may hold {MOST_FILE_BYTES:,} bytes, and this has {size:,}. Split it.")
        yield
    except InputError as error:
        raise error.in_file(path) from None
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"cannot be read ({error.strerror}). Check the path.", file=path) from None
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise InputError(f"is damaged or incomplete ({cause:.150}). Copy it again.", file=path) from error


def table_parts(
    source: str | PathLike[str] | Any,
    expected: Collection[str] = (),
    *,
    sheet: str | None = None,
    decimal: str | None = None,
) -> Iterator[TextTable]:
    """A table in one or more runs of rows. Parquet and frames keep the types of their columns."""
    path = Path(source) if isinstance(source, str | PathLike) else None
    names = {plain_name(name) for name in expected}
    with reading(path):
        if path is None:
            parts = _frame_parts(_as_polars(source).lazy())
        else:
            with path.open("rb") as file:
                start = file.read(4)
            if start == PARQUET_START:
                parts = _frame_parts(pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False))
            elif start in WORKBOOK_STARTS:
                parts = iter([read_sheet(path, names, sheet)])
            else:
                parts = _text_parts(as_utf8(path.read_bytes()), names, decimal)
        for part in parts:
            yield _tidy(replace(part, file=path, decimal=decimal))


def _tidy(table: TextTable) -> TextTable:
    """Without empty rows, a last row of totals, and the headers of files that were pasted below."""
    rows = table.rows
    if SURPLUS in rows.columns:
        if (surplus := rows[SURPLUS].is_not_null()).any():
            raise InputError(
                f"this row has more cells than the header, ending in {rows[SURPLUS].drop_nulls()[0]!r:.40}. "
                "Name the column, or put quotes around cells that hold the separator.",
                line=table.lines[surplus.arg_true()[0]],
            )
        rows = rows.drop(SURPLUS)
    named = [column for column in rows if column.dtype == pl.String and not column.name.startswith("column ")]
    keep = rows.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    if len(named) > 1:
        first, second = (column.eq_missing(column.name) for column in named[:2])
        keep &= ~((first | named[0].eq_missing("\ufeff" + named[0].name)) & second)
    if named and keep.any() and named[0].name == rows.columns[0]:
        last = named[0].filter(keep)[-1]
        if plain_name(last or "") in SUMMARIES and (summary := named[0].eq_missing(last)).sum() == 1:
            keep &= ~summary
    table = replace(table, rows=rows)
    return table if keep.all() else table.filter(keep)


def _as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    if not hasattr(frame, "iloc"):
        raise InputError(f"give a path, or a pandas or polars frame, not {type(frame).__name__}.")
    # Column by column, since polars' own conversion needs pyarrow.
    frame = frame.reset_index(drop=not any(frame.index.names))
    return pl.DataFrame(
        pl.Series(str(name), column.to_numpy())
        if column.to_numpy().dtype.kind in "biufMm"
        else pl.Series(str(name), list(map(as_typed, column.astype(object).where(column.notna(), ""))))
        for name, column in frame.items()
    )


def _frame_parts(frame: pl.LazyFrame) -> Iterator[TextTable]:
    frame = frame.select(pl.selectors.all() - pl.selectors.nested() - pl.selectors.binary())
    frame = frame.with_columns(
        pl.selectors.categorical().cast(pl.String), pl.selectors.enum().cast(pl.String)
    )
    for first in range(0, max(frame.select(pl.len()).collect().item(), 1), PART_ROWS):
        rows = frame.slice(first, PART_ROWS).collect()
        yield TextTable(stripped(rows), pl.int_range(first + 1, first + rows.height + 1, eager=True))


def _text_parts(text: bytes, expected: Collection[str], decimal: str | None) -> Iterator[TextTable]:
    if re.search(rb"\r(?!\n)", text[:HEAD_BYTES].removesuffix(b"\r")):
        text = re.sub(rb"\r*\n|\r", b"\n", text)
    head = text[:HEAD_BYTES].split(b"\n", HEADER_SEARCH_LINES)
    head = head[:-1] if len(head) > HEADER_SEARCH_LINES else head
    lines = [line.decode(errors="replace").rstrip("\r\x1a") for line in head]
    separator = choose_separator(lines, expected, decimal)
    if separator == " " and (tidy := re.sub(rb"(?m)^ +| +(?= |\r?$)", b"", text)) != text:
        yield from _text_parts(tidy, expected, decimal)
        return
    rows = split_lines(lines, separator)
    start, names, headed = find_header(rows, expected)
    line = start + headed + 1
    position = sum(len(row) + 1 for row in head[: line - 1])
    while True:
        end = text.find(b"\n", position + PART_BYTES) + 1 or len(text)
        while end < len(text) and text.count(b'"', position, end) % 2 and end < position + 2 * PART_BYTES:
            end = text.find(b"\n", end + PART_BYTES // 10) + 1 or len(text)
        body = text[position:end].removesuffix(b"\x1a")
        cells, numbers = _cells(body, names, separator, line)
        yield TextTable(cells, numbers, above=rows[:start], separator=separator)
        if end >= len(text):
            return
        position, line = end, line + body.count(b"\n")


def _cells(body: bytes, names: list[str], separator: str, first_line: int) -> tuple[pl.DataFrame, pl.Series]:
    # A quote inside a cell, as in pyControl's variables, is only a character.
    quoted = b'"' in body and bool(re.search(rb'(?m)(?:^|%b) ?"' % re.escape(separator.encode()), body))
    if quoted and separator != " ":
        body = body.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    try:
        # The added first row tells polars the width, whatever the file's own first row has.
        cells = pl.read_csv(
            separator.encode() * len(names) + b"\n" + body,
            has_header=False,
            separator=separator,
            infer_schema=False,
            quote_char='"' if quoted else None,
            truncate_ragged_lines=True,
            encoding="utf8-lossy",
        )[1:]
    except pl.exceptions.ComputeError:
        rows = body.split(b"\n")
        odd = next((index for index, row in enumerate(rows) if row.count(b'"') % 2), None)
        raise InputError(
            "a quotation mark is not closed, or stands inside a cell. Close or remove it.",
            line=None if odd is None else first_line + odd,
        ) from None
    cells.columns = [*names, SURPLUS]
    lines = pl.int_range(first_line, first_line + cells.height, eager=True)
    if quoted and body.count(b"\n") > cells.height - (not body.endswith(b"\n")):
        breaks = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series()
        lines += breaks.cum_sum().shift(fill_value=0)
    padded = quoted or b" " in body or not body.isascii() or (separator != "\t" and b"\t" in body)
    return stripped(cells) if padded else cells, lines
