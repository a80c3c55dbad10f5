"""Where a sequence of choices or rewards changed, by the calibrated test and by the 2004 change points."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from contingo.analyses.choice.sequences import Choices
from contingo.analyses.choice.settings import ChoiceSettings
from contingo.analyses.verdicts import labelled, session_columns
from contingo.common.arrays import Booleans, Floats, Integers
from contingo.stats.beta import Beta
from contingo.stats.change_points import change_points
from contingo.stats.steady_choice import successive_changes


def find_changes(
    choices: Choices, rows: Integers, stimulus: str | None, settings: ChoiceSettings
) -> pl.DataFrame:
    """One row a change among these trials. ``trial`` is the first after it, counted for this stimulus."""
    chosen, everything = choices.chosen[rows], np.arange(len(rows))
    sequences = [("choice", chosen, everything)]
    if choices.rewarded is not None:
        rewarded = choices.rewarded[rows]
        for name, option in (("first_reward", 1), ("second_reward", 0)):
            trials = everything[(chosen == option) & ~np.isnan(rewarded)]
            sequences.append((name, rewarded[trials], trials))
    parts = []
    for name, values, trials in sequences:
        for method, cuts, detected in _cuts(name, values, settings.alpha / len(choices.stimuli), settings):
            levels, sides = stretches(values, cuts, settings.credible_mass)
            columns = {
                **session_columns(choices.subject, choices.sessions[rows[trials[cuts]]]),
                "trial": trials[cuts] + 1,
                "trial_detected": pl.Series([None] * len(cuts), dtype=pl.Int64)
                if detected is None
                else trials[detected - 1] + 1,
                "probability_before": levels[:-1],
                "probability_after": levels[1:],
                "reversal": _reversals(sides),
            }
            parts.append(labelled(choices.subject, columns, stimulus=stimulus, measure=name, method=method))
    return pl.concat(parts)


def stretches(values: Floats, cuts: ArrayLike, mass: float) -> tuple[Floats, Floats]:
    """The probability between each two cuts, and its side of one half: 1, -1, or 0 if not credible."""
    edges = np.concatenate([[0], np.ravel(cuts), [len(values)]]).astype(np.int64)
    hits = np.diff(np.concatenate([[0], np.cumsum(values)])[edges])
    posterior = Beta.jeffreys().observe(hits, np.diff(edges) - hits)
    below = posterior.cdf(0.5)
    return posterior.mean, np.sign(0.5 - below) * (np.abs(2 * below - 1) > mass)


def holds_steady(posterior: Beta, log_wealth: float, settings: ChoiceSettings) -> bool:
    """Too few trials show no change either, so the level must be known and the evidence lean towards none."""
    low, high = posterior.interval(settings.credible_mass)
    return bool(high - low <= settings.stable_width and log_wealth <= 0)


def _reversals(sides: Floats) -> Booleans:
    """Whether each change leads to the side opposite the last one taken, even by way of indifference."""
    last_taken = np.maximum.accumulate(np.where(sides != 0, np.arange(len(sides)), 0))
    return sides[last_taken[:-1]] * sides[1:] < 0


def _cuts(
    measure: str, values: Floats, alpha: float, settings: ChoiceSettings
) -> Iterator[tuple[str, Integers, Integers | None]]:
    found = list(successive_changes(values, alpha, settings.most_correlation))
    cuts, detected = np.array(found, dtype=np.int64).reshape(-1, 2).T
    yield "calibrated", cuts, detected
    if measure == "choice":
        yield "change_point_2004", change_points(values, settings.change_point_criterion), None
