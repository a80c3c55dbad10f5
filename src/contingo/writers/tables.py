"""Tables as CSV that is safe to open in a spreadsheet."""

import polars as pl

from contingo.common.text import FORMULA_START

NUMBER = r"^[+-]?\d+(\.\d+)?(e[+-]?\d+)?$"


def as_spreadsheet_text(text: pl.Expr) -> pl.Expr:
    return (
        pl.when(text.str.contains(NUMBER))
        .then(text)
        .otherwise(text.str.replace(f"^({FORMULA_START})", "'$1"))
    )


def csv_bytes(table: pl.DataFrame) -> bytes:
    """A missing value, NaN included, is an empty cell; booleans are ``true`` and ``false``."""
    safe = table.with_columns(
        as_spreadsheet_text(pl.col(pl.String)).replace("", None), pl.col(pl.Float64).fill_nan(None)
    )
    safe.columns = pl.select(as_spreadsheet_text(pl.lit(pl.Series(table.columns)))).to_series().to_list()
    return safe.write_csv().encode()
