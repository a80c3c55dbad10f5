"""Tables as the sheets of one Excel workbook."""

import io
import re
from collections.abc import Mapping
from datetime import datetime

import polars as pl

from contingo.writers.names import distinct

# Tables of single trials stay in their CSV files: they would take most of a run's time, and few open them.
MOST_CELLS = 40_000
MOST_COLUMNS = 16_384
SHEET_LETTERS = 27


def workbook_bytes(tables: Mapping[str, pl.DataFrame]) -> bytes:
    """A sheet of contents, then one for each table of moderate size. Text is never taken for a formula."""
    import xlsxwriter

    fitting = [
        name for name, t in tables.items() if t.height * t.width <= MOST_CELLS and t.width <= MOST_COLUMNS
    ]
    sheets = distinct(
        {"": "contents"} | {name: re.sub(r"\W", " ", name)[-SHEET_LETTERS:].strip() for name in fitting}
    )
    contents = pl.DataFrame(
        [
            (name, sheets.get(name, "too large: see the CSV file"), table.height)
            for name, table in tables.items()
        ],
        schema=["table", "sheet", "rows"],
        orient="row",
    )
    content = io.BytesIO()
    options = {
        "in_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
    }
    with xlsxwriter.Workbook(content, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        # A fixed date, so that the same tables give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        bold = book.add_format({"bold": True})
        for name, title in sheets.items():
            table, sheet = tables.get(name, contents).fill_nan(None), book.add_worksheet(title)
            # Even with formulas turned off, write() takes "{=...}" for one.
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
            sheet.write_row(0, 0, table.columns, bold)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, table.width, 16)
            for number, row in enumerate(table.iter_rows(), 1):
                sheet.write_row(number, 0, row)
    return content.getvalue()
