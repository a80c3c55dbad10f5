"""The table in an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from collections.abc import Collection
from functools import reduce
from pathlib import Path

import polars as pl

from contingo.common.errors import InputError, suggest
from contingo.readers.options import MOST_SHEET_CELLS, MOST_UNPACKED_BYTES
from contingo.readers.tables.header import HEADER_SEARCH_LINES, NUMERIC, expected_count, find_header
from contingo.readers.tables.table import TextTable, stripped


def as_typed(value: object) -> str:
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def read_sheet(path: Path, expected: Collection[str], wanted: str | None) -> TextTable:
    from python_calamine import CalamineWorkbook

    _refuse_oversize(path)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    chosen = [name for name in workbook.sheet_names if not wanted or name.casefold() == wanted.casefold()]
    sheets = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in chosen
    }
    if not chosen:
        raise InputError(f"there is no sheet {wanted!r}. {suggest(str(wanted), workbook.sheet_names)}")
    heads = {
        name: [list(map(as_typed, row)) for row in cells[:HEADER_SEARCH_LINES]]
        for name, cells in sheets.items()
        if cells
    }
    scores = {name: max(expected_count(row, expected) for row in head) for name, head in heads.items()}
    best = [name for name, score in scores.items() if score >= min(max(scores.values()), 2)]
    # A sheet of notes may name the columns too, but has no numbers under them.
    best = [
        name for name in best if any(NUMERIC.fullmatch(cell) for row in heads[name] for cell in row)
    ] or best
    if len(best) > 1:
        raise InputError(f"which sheet holds the table? Set sheet to one of: {', '.join(best)}.")
    head = heads[best[0]] if best else []
    start, names, headed = find_header(head, expected)
    body = sheets[best[0]][start + headed :]
    columns = {name: [as_typed(row[index]) for row in body] for index, name in enumerate(names)}
    lines = pl.int_range(len(body), eager=True) + start + headed + 1
    return TextTable(
        stripped(pl.DataFrame(columns, dict.fromkeys(names, pl.String))), lines, above=head[:start]
    )


def _refuse_oversize(path: Path) -> None:
    """A small file can stand for more cells than fit in memory: one stray cell far out is enough."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(f"a workbook may unpack to {MOST_UNPACKED_BYTES:,} bytes. Save it as CSV.")
        for name in filter(lambda name: name.startswith("xl/worksheets/sheet"), archive.namelist()):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4000))
            if corner:
                width = reduce(lambda total, letter: 26 * total + letter - ord("@"), corner[1], 0)
                if width * int(corner[2]) > MOST_SHEET_CELLS:
                    raise InputError(
                        f"a sheet may span {MOST_SHEET_CELLS:,} cells, and one reaches "
                        f"{(corner[1] + corner[2]).decode()}. Delete stray cells, or save it as CSV."
                    )
