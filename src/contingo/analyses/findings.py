"""What every analysis returns."""

from dataclasses import dataclass

import polars as pl

from contingo.common.errors import InputError, suggest
from contingo.record import Note


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Tidy tables by name, and notes on what was dropped or assumed."""

    tables: dict[str, pl.DataFrame]
    notes: tuple[Note, ...] = ()

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self.tables:
            raise InputError(f"there is no table {name!r}. {suggest(name, self.tables)}")
        return self.tables[name]

    def under(self, folder: str) -> dict[str, pl.DataFrame]:
        """The tables as one analysis's part of a study's results."""
        return {f"{folder}/{name}": table for name, table in self.tables.items()}

    def __repr__(self) -> str:
        listed = ", ".join(f"{name} ({table.height} rows)" for name, table in self.tables.items())
        return f"{type(self).__name__}: {listed}; {len(self.notes)} notes"
