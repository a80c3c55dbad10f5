"""The informativeness law and its rivals, fitted to a table or to a study's own animals (section 5.1)."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from contingo.analyses.findings import Findings
from contingo.common.errors import InputError, suggest
from contingo.common.settings import Settings
from contingo.readers.tables.cells import read_table
from contingo.record import Note
from contingo.record.intervals import EventNames
from contingo.stats.learning_laws import FORMULAS, LearningLaw

INFORMATIVENESS = ("informativeness", "Inf", "C/T", "C over T")
ACQUISITION = ("outcomes_to_acquisition", "R", "reinforcements to acquisition", "trials to acquisition")
CURVE_POINTS = 60
# Animals on one protocol differ a little in informativeness, which is no ground for an exponent.
LEAST_RANGE_FOR_EXPONENT = 1.5
LAW_SCHEMA = {
    **{"law": str, "formula": str, "parameters": int},
    **dict.fromkeys(
        ["k", "k_low", "k_high", "k_standard_error", "exponent", "exponent_low", "exponent_high"], float
    ),
    **dict.fromkeys(["spread_log10", "r2", "aic", "held_out_error_log10"], float),
}


class LearningRateSettings(Settings):
    """The study file's [learning_rate] table. Without ``table``, the study's own animals are fitted."""

    table: Path | None = None
    held_out_table: Path | None = None
    held_out: EventNames | None = None
    cue: str | None = None
    censored_at: float | None = Field(None, ge=1)
    predict: list[float] = Field(default_factory=list)


def analyze_learning_rate(
    table: str | PathLike[str] | Any = None, settings: LearningRateSettings | Mapping[str, Any] | None = None
) -> Findings:
    """The tables ``laws``, ``points``, ``curves`` and ``predictions``, from a file or a frame.

    It needs the columns ``informativeness`` and ``outcomes_to_acquisition``, which is empty for an animal
    that never learned. ``outcomes`` says how many such an animal had. The Pavlovian ``subjects`` table
    will do.
    """
    settings = LearningRateSettings.parse(settings or {}, within="learning_rate")
    if (source := settings.table or table) is None:
        raise InputError(
            'learning_rate: give table = "FILE", or a [pavlovian] table whose animals can be fitted.'
        )
    notes: list[Note] = []
    points = _points(source, settings, notes)
    groups = set(points["group"].drop_nulls())
    for group in settings.held_out or ():
        if group not in groups:
            raise InputError(f"learning_rate.held_out: there is no group {group!r}. {suggest(group, groups)}")
    points = points.with_columns(held_out=pl.col("group").is_in(settings.held_out or ()).fill_null(False))
    if settings.held_out_table:
        points = pl.concat(
            [points, _points(settings.held_out_table, settings, notes).with_columns(held_out=True)]
        )
    laws = _fit(points.filter(~pl.col("held_out")))
    if not laws:
        notes.append(
            Note(
                "caution",
                "no law was fitted: that takes two animals that learned, at informativeness above 1.",
            )
        )
    edges = [*points["informativeness"], *settings.predict, 1.5, 300]
    grid = 1 + np.geomspace(min(edge for edge in edges if edge > 1) - 1, max(edges), CURVE_POINTS)
    tables = {
        "laws": pl.DataFrame([_describe(law, points) for law in laws], schema=LAW_SCHEMA).fill_nan(None),
        "points": points,
        "curves": _predictions(laws, grid),
        "predictions": _predictions(
            laws, np.array(settings.predict or points["informativeness"].unique().sort())
        ),
    }
    return Findings(tables, tuple(notes))


def _points(source: Any, settings: LearningRateSettings, notes: list[Note]) -> pl.DataFrame:
    """One row an animal or group. For a censored one, ``outcomes`` is how many it had without learning."""
    table = read_table(source, [*INFORMATIVENESS, *ACQUISITION])
    if cues := table.find("cue"):
        known = set(table.text(cues).drop_nulls())
        if settings.cue and settings.cue not in known:
            raise InputError(
                f"learning_rate.cue: there is no cue {settings.cue!r}. {suggest(settings.cue, known)}"
            )
        if len(known) > 1 and not settings.cue:
            raise InputError(
                f"learning_rate: an animal may count once. Set cue to one of: {', '.join(sorted(known))}."
            )
        table = table.filter(table.text(cues) == settings.cue) if settings.cue else table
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

    def note(kind: Any, rows: pl.Expr, what: str) -> None:
        if len(chosen := points.filter(rows)):
            named = ", ".join(chosen["subject"].drop_nulls())
            notes.append(
                Note(kind, f"{len(chosen)} rows {what}" + (f" They are {named}." if named else ""), file=file)
            )

    informative, needed = (pl.col("informativeness") > 1).fill_null(False), pl.col("needed")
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
        "never learned, and are taken to have had as many outcomes as the slowest learner at the nearest "
        "informativeness. Give the true numbers in a column outcomes, or as censored_at.",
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
        .join_asof(slowest, on="informativeness", strategy="nearest")
        .sort("index")
        .select(
            "subject",
            "group",
            "informativeness",
            outcomes=pl.coalesce("needed", "had", "slowest").clip(1),
            censored=needed.is_null(),
        )
    )


def _fit(points: pl.DataFrame) -> list[LearningLaw]:
    informativeness, outcomes, censored = (
        points[name].to_numpy() for name in ("informativeness", "outcomes", "censored")
    )
    learned = informativeness[~censored]
    if len(learned) < 2:
        return []
    names = [
        name
        for name in FORMULAS
        if name != "free_exponent" or learned.max() >= LEAST_RANGE_FOR_EXPONENT * learned.min()
    ]
    return list(
        filter(None, (LearningLaw.fitted(name, informativeness, outcomes, censored) for name in names))
    )


def _describe(law: LearningLaw, points: pl.DataFrame) -> dict[str, Any]:
    fit, reach = law.fit, law.reach()
    row: dict[str, Any] = {
        "law": law.name,
        "formula": FORMULAS[law.name],
        "parameters": len(fit.coefficients),
    }
    for name, value, error in zip(
        ("k", "exponent"), fit.coefficients, np.sqrt(np.diag(fit.covariance)), strict=False
    ):
        limits = value + np.array([0, -reach, reach]) * error
        with np.errstate(over="ignore"):
            row |= zip(
                (name, f"{name}_low", f"{name}_high"), np.exp(limits) if name == "k" else limits, strict=True
            )
        row.setdefault("k_standard_error", row["k"] * error)
    observed, censored = np.log(points["outcomes"].to_numpy()), points["censored"].to_numpy()
    errors, held_out = (
        observed - law.log_outcomes(points["informativeness"].to_numpy()),
        points["held_out"].to_numpy(),
    )
    # With censored animals there is no total variance to explain.
    if not censored[~held_out].any() and np.ptp(observed[~held_out]):
        row["r2"] = 1 - np.mean(errors[~held_out] ** 2) / np.var(observed[~held_out])
    if held_out.any():
        missed = np.where(censored, np.maximum(errors, 0), errors)[held_out]
        row["held_out_error_log10"] = np.sqrt(np.mean(missed**2)) / np.log(10)
    aic = 2 * (len(fit.coefficients) + 1 - fit.log_likelihood)
    return row | {"spread_log10": fit.spread / np.log(10), "aic": aic}


def _predictions(laws: list[LearningLaw], informativeness: Any) -> pl.DataFrame:
    schema = {
        "law": str,
        **dict.fromkeys(["informativeness", "outcomes", "outcomes_low", "outcomes_high"], float),
    }
    parts = [
        pl.DataFrame(
            [
                [law.name] * len(informativeness),
                informativeness,
                law.predict(informativeness),
                *law.interval(informativeness),
            ],
            schema=schema,
            orient="col",
        )
        for law in laws
    ]
    return pl.concat([pl.DataFrame(schema=schema), *parts])
