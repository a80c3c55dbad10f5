"""A table's cells with the lines that they came from, and their meaning as numbers, flags and moments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from contingo.common.errors import InputError, suggest
from contingo.common.text import FORMULA_START, plain_name, usual_spellings

MISSING = ["na", "n/a", "nan", "null", "none", "#n/a", "-", ".", "\u2013", "\u2014"]
TRUTH = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
# Undoes the apostrophe that keeps a spreadsheet from running text as a formula.
GUARDED = f"^'({FORMULA_START})"
ASK_FOR_MARK = 'Set decimal = "," or "." in [[data]].'
UNTIDY = r"^\s|\s$|^$|[^\x00-\x7f]"
ELAPSED = r"^(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)$"


@dataclass(frozen=True, eq=False)
class TextTable:
    """``rows`` has the cells under the header, empty ones null, and ``lines`` each row's line in the file.

    ``above`` holds the rows over the header. ``decimal`` is the decimal mark, where it is known.
    """

    rows: pl.DataFrame
    lines: pl.Series
    file: Path | None = None
    above: Sequence[Sequence[str]] = ()
    decimal: str | None = None
    separator: str | None = None

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, whatever its case, spaces and punctuation."""
        for name in names:
            found = [column for column in self.rows.columns if plain_name(column) == plain_name(name)]
            if name in found or len(found) == 1:
                return name if name in found else found[0]
            if found:
                raise InputError(f"the columns {found} could each be {name!r}. Rename one.", file=self.file)
        return None

    def column(self, *names: str) -> str:
        """As ``find``, for a column that must be there."""
        if (found := self.find(*names)) is None:
            remedy = suggest(names[0], self.rows.columns)
            raise InputError(f"there is no column {names[0]!r}. {remedy}", file=self.file)
        return found

    def filter(self, keep: pl.Series) -> Self:
        return replace(self, rows=self.rows.filter(keep), lines=self.lines.filter(keep))

    def refuse(self, column: str, wrong: pl.Series, remedy: str) -> None:
        """Raise an error about the first of the wrong rows, if there is one."""
        if wrong.any():
            row = wrong.arg_true()[0]
            value = self.rows[column][row]
            found = "is empty" if value is None else f"holds {value!r:.60}"
            raise InputError(f"column {column!r} {found}. {remedy}", file=self.file, line=self.lines[row])

    def text(self, column: str) -> pl.Series:
        cells = self.rows[column]
        if cells.dtype.is_float():
            return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        cells = cells.cast(pl.String)
        return (
            cells.str.replace(GUARDED, "$1") if self.separator and cells.str.starts_with("'").any() else cells
        )

    def numbers(self, column: str) -> pl.Series:
        """Floats, null where missing. Reads decimal commas, thousands marks, h:mm:ss, and true or false."""
        numbers, wrong = self._parse(column)
        self.refuse(column, wrong, "It should be a number. Correct or remove the row.")
        return numbers

    def is_numeric(self, column: str) -> bool:
        return not self._parse(column)[1].any()

    def is_wordy(self, column: str) -> bool:
        """Whether a column is text, rather than numbers with a slip among them."""
        return 2 * self._parse(column)[1].arg_true().len() > self.rows[column].count()

    def typed(self, column: str) -> pl.Series:
        """Booleans, whole numbers or floats if every cell is one, and otherwise text."""
        if (cells := self.rows[column]).dtype != pl.String:
            return cells
        numbers, wrong = self._parse(column)
        if wrong.any():
            text = self.text(column)
            return text.replace(
                usual_spellings(
                    Counter(dict(text.drop_nulls().rename("text").value_counts().sort("text").rows()))
                )
            )
        if numbers.count() and cells.head(1000).str.to_lowercase().is_in(list(TRUTH)).any():
            return numbers.cast(pl.Boolean) if numbers.is_in([0.0, 1.0]).all() else self.text(column)
        whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
        return numbers.cast(pl.Int64) if whole and numbers.count() else numbers

    def _parse(self, column: str) -> tuple[pl.Series, pl.Series]:
        cells = self.rows[column]
        if isinstance(cells.dtype, pl.Duration):
            cells = cells.dt.total_microseconds() / 1e6
        elif not (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
            cells = cells.cast(pl.String)
        numbers = cells.cast(pl.Float64, strict=False)
        if cells.dtype != pl.String or (numbers.null_count() == cells.null_count() and self.decimal != ","):
            if cells.dtype == pl.String and self.decimal is None:
                self._refuse_thousands_points(column, cells.head(1000))
            return numbers.fill_nan(None), numbers.is_infinite().fill_null(False)
        if cells.is_in(["true", "false"]).all():
            return (cells == "true").cast(pl.Float64), pl.repeat(False, len(cells), eager=True)
        text = cells.str.to_lowercase().str.replace("\u2212", "-", literal=True)
        text = text.str.replace_all(r"(\d)[\s'\u2019](\d{3})", "$1$2")
        mark = self._decimal_mark(column, text)
        group = "," if mark == "." else "."
        grouped = text.str.contains(rf"^[+-]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{mark}\d*)?$")
        plain = text.zip_with(~grouped, text.str.replace_all(group, "", literal=True))
        plain = plain.str.replace(mark, ".", literal=True)
        parts = (
            text.str.replace(",", ".")
            .str.extract_groups(ELAPSED)
            .struct.unnest()
            .cast(pl.Float64, strict=False)
        )
        elapsed = (parts["1"].fill_null(0) * 3600 + parts["2"] * 60 + parts["3"]).round(9)
        truth = text.replace_strict(TRUTH, default=None, return_dtype=pl.Float64)
        numbers = plain.cast(pl.Float64, strict=False).fill_null(elapsed).fill_null(truth).fill_nan(None)
        wrong = (numbers.is_null() & ~text.is_in(MISSING)) | numbers.is_infinite()
        return numbers.alias(column), wrong.fill_null(False)

    def _refuse_thousands_points(self, column: str, cells: pl.Series) -> None:
        """Nothing that writes decimals gives both 250 and 1.750."""
        whole = cells.str.contains(r"^[1-9]\d{0,2}$")
        if whole.any() and (whole | cells.str.contains(r"^(0|[1-9]\d{0,2}\.\d{3})$")).all():
            self.refuse(
                column, cells.str.contains(r"\.\d\d0$"), f"Is the point a decimal mark? {ASK_FOR_MARK}"
            )

    def _decimal_mark(self, column: str, text: pl.Series) -> str:
        if self.decimal:
            return self.decimal
        commas = text.str.contains(r"^[+-]?[\d.,]*,[\d.]*(e[+-]?\d+)?$").fill_null(False)
        thousands = text.str.contains(r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$")
        if (commas & ~thousands).any():
            return ","
        if not commas.any() or text.str.contains(r"\d\.\d|\d,\d+,").any():
            return "."
        if self.separator != ";":
            self.refuse(column, commas, f"Is the comma a decimal mark? {ASK_FOR_MARK}")
        return ","


def stripped(rows: pl.DataFrame) -> pl.DataFrame:
    """Cells without spaces around them, nor the kinds of accent and space that differ unseen."""
    untidy = [
        cells.name
        for cells in rows.select(pl.col(pl.String))
        if (cells.unique() if cells.head(1000).n_unique() < 100 else cells).str.contains(UNTIDY).any()
    ]
    text = pl.selectors.by_index([rows.get_column_index(name) for name in untidy]).str.normalize("NFC")
    return rows.with_columns(text.str.replace_all("\xa0", " ").str.strip_chars().replace("", None))
