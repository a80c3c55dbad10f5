"""Intervals for a fit's parameters, from refits to resampled observations."""

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.fitting.fit import Data, Fit, Fitter
from contingo.fitting.link import Values

FEWEST_SESSIONS = 5


def resampled_unit(data: Data) -> str:
    """The largest thing that repeats: rows of one animal, or of one session, are not independent."""
    rows = data.raw
    fewest_animals = rows.group_by("group").agg(pl.col("subject").n_unique())["subject"].to_numpy().min()
    if not rows["subject"].null_count() and fewest_animals > 1:
        return "animals"
    one_animal = rows["subject"].n_unique() == rows["group"].n_unique() == 1
    return "sessions" if one_animal and rows["session"].n_unique() >= FEWEST_SESSIONS else "rows"


def resample(data: Data, random: np.random.Generator) -> Values:
    """Draw units with replacement, animals within their groups."""
    unit = resampled_unit(data)
    rows = data.raw.with_columns(row=pl.int_range(pl.len()), held_out=pl.Series(data.held_out[data.cell]))
    stratum = rows["group" if unit == "animals" else "held_out"].cast(pl.String).fill_null("").to_numpy()
    member = rows[{"animals": "subject", "sessions": "session", "rows": "row"}[unit]].rank("dense").to_numpy()
    counts = np.zeros(rows.height)
    for name in np.unique(stratum):
        members, which = np.unique(member[stratum == name], return_inverse=True)
        counts[stratum == name] = random.multinomial(len(members), np.full(len(members), 1 / len(members)))[
            which
        ]
    weights: Floats = np.bincount(data.cell, counts).astype(float)
    if data.settings.fit_to != "means":
        return data.values(weights=weights)
    means = np.bincount(data.cell, counts * rows["value"].to_numpy()) / np.maximum(weights, 1)
    return data.values(
        means, np.minimum(weights, 1) if unit == "animals" else weights / np.bincount(data.cell)
    )


def refit(job: tuple[Fitter, Fit, int]) -> list[float]:
    """The estimates from one resample. Every model gets the same resample for the same number."""
    fitter, fit, number = job
    random = np.random.default_rng([fitter.data.settings.seed, 1, number])
    values = resample(fitter.data, random)
    estimates = fitter.estimates(fitter.fit(values, fit.minimum.point, random), values)
    return list(estimates.values())
