"""Everything that was left out or assumed, so that nothing vanishes without a word."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from typing import Literal

import polars as pl

NoteKind = Literal["dropped", "assumed", "caution"]


@dataclass(frozen=True)
class Note:
    """One thing that the reader of the results should know, and where it applies."""

    kind: NoteKind
    reason: str
    subject: str | None = None
    session: str | None = None
    file: str | None = None


def notes_table(notes: Iterable[Note]) -> pl.DataFrame:
    """One row a note, each said once."""
    rows = [astuple(note) for note in dict.fromkeys(notes)]
    return pl.DataFrame(rows, schema={field.name: pl.String for field in fields(Note)}, orient="row")
