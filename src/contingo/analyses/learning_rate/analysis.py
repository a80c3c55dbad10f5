"""The laws fitted, compared, and made to predict."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.analyses.learning_rate.points import acquisition_points
from contingo.analyses.learning_rate.settings import LearningRateSettings
from contingo.common.errors import InputError, suggest
from contingo.record import Note
from contingo.stats.learning_laws import FORMULAS, LearningLaw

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
    points = acquisition_points(source, settings, notes)
    groups = set(points["group"].drop_nulls())
    for group in settings.held_out or ():
        if group not in groups:
            raise InputError(f"learning_rate.held_out: there is no group {group!r}. {suggest(group, groups)}")
    points = points.with_columns(held_out=pl.col("group").is_in(settings.held_out or ()).fill_null(False))
    if settings.held_out_table:
        points = pl.concat(
            [points, acquisition_points(settings.held_out_table, settings, notes).with_columns(held_out=True)]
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
