"""The animals or groups to fit, from a file or a frame."""

from typing import Any

import polars as pl

from contingo.analyses.learning_rate.settings import LearningRateSettings
from contingo.common.errors import InputError, suggest
from contingo.readers.tables.cells import read_table
from contingo.readers.tables.table import TextTable
from contingo.record import Note
from contingo.record.notes import NoteKind

INFORMATIVENESS = ("informativeness", "Inf", "C/T", "C over T")
ACQUISITION = ("outcomes_to_acquisition", "R", "reinforcements to acquisition", "trials to acquisition")


def acquisition_points(source: Any, settings: LearningRateSettings, notes: list[Note]) -> pl.DataFrame:
    """One row an animal or group. For a censored one, ``outcomes`` is how many it had without learning."""
    expected = [*INFORMATIVENESS, *ACQUISITION]
    table = read_table(source, expected, sheet=settings.sheet, decimal=settings.decimal)
    if table.rows.is_empty():
        raise InputError(
            "the table has no rows under its header. Add one for each animal or group.", file=table.file
        )
    table = _only(_only(table, "cue", settings.cue), "response", settings.response)
    columns = {
        "informativeness": table.column(*INFORMATIVENESS),
        "needed": table.column(*ACQUISITION),
        "had": table.find("outcomes"),
    }
    for numeric in filter(None, columns.values()):
        table.refuse(
            numeric, table.numbers(numeric) < 0, "It cannot be negative. Leave it empty if it is not known."
        )
    nothing = pl.repeat(None, table.rows.height, dtype=pl.String, eager=True)
    points = pl.DataFrame(
        {
            **{
                name: table.text(column) if (column := table.find(name)) else nothing
                for name in ("subject", "group")
            },
            **{
                name: table.numbers(column) if column else nothing.cast(pl.Float64)
                for name, column in columns.items()
            },
        }
    )
    file = str(table.file) if table.file else None

    def note(kind: NoteKind, rows: pl.Expr, what: str) -> None:
        if len(chosen := points.filter(rows)):
            named = ", ".join(chosen["subject"].drop_nulls())
            notes.append(
                Note(kind, f"{len(chosen)} rows {what}" + (f" They are {named}." if named else ""), file=file)
            )

    informative, needed = pl.col("informativeness") > 1, pl.col("needed")
    note("dropped", informative.is_null(), "have no value for informativeness.")
    note(
        "dropped",
        ~informative & needed.is_null(),
        "have no informativeness above 1, and never learned, as every law predicts.",
    )
    note(
        "dropped",
        ~informative & needed.is_not_null(),
        "have no informativeness above 1, and yet learned, which no law here allows.",
    )
    points = points.filter(informative).with_columns(
        pl.col("had").fill_null(settings.censored_at or pl.lit(None))
    )
    note("assumed", needed < 1, "learned before the first outcome, and count as having needed one.")
    note(
        "assumed",
        needed.is_null() & pl.col("had").is_null(),
        "never learned, and are taken to have had as many outcomes as the slowest learner at the same or "
        "the next higher informativeness. Give the true numbers in a column outcomes, or as censored_at.",
    )
    slowest = (
        points.drop_nulls("needed")
        .group_by("informativeness")
        .agg(slowest=needed.max())
        .sort("informativeness")
    )
    return (
        points.with_row_index()
        .sort("informativeness")
        .join_asof(slowest, on="informativeness", strategy="forward")
        .sort("index")
        .select(
            "subject",
            "group",
            "informativeness",
            outcomes=pl.coalesce("needed", "had", "slowest", 1).clip(1),
            censored=needed.is_null(),
        )
    )


def _only(table: TextTable, key: str, wanted: str | None) -> TextTable:
    """The rows of one cue or response, since an animal may count only once."""
    if (column := table.find(key)) is None:
        return table
    known = set(table.text(column).drop_nulls())
    if wanted and wanted not in known:
        raise InputError(f"learning_rate.{key}: there is no {key} {wanted!r}. {suggest(wanted, known)}")
    if len(known) > 1 and not wanted:
        raise InputError(
            f"learning_rate: an animal may count once. Set {key} to one of: {', '.join(sorted(known))}."
        )
    return table.filter(table.text(column) == wanted) if wanted else table
