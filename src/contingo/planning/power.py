"""How often an experiment of a given size would find what is there, from experiments drawn out of cohorts."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import Floats, Integers
from contingo.common.progress import with_progress
from contingo.planning.cohort import Cohort
from contingo.planning.settings import PlanSettings

EXPERIMENTS = 2000
SPLITS = 1000
MOST_PAIRS = 10
SCHEMA = {"question": str, "group": str, "other_group": str, "trials": int, "animals": int, "power": float}


def power_tables(
    cohorts: list[Cohort], planned_animals: dict[str, int], settings: PlanSettings
) -> dict[str, pl.DataFrame]:
    """``power`` has the experiments tried, and ``needs`` the smallest that reach the power asked for.

    The questions are whether an ``animal`` gets the verdict learned, whether a ``group``'s e-values multiply
    to 1 / alpha, and whether the log-rank test finds the ``difference`` between two groups.
    """
    longest = cohorts[0].log_evidence.shape[1]
    tried: list[tuple[Any, ...]] = []
    needs: list[tuple[Any, ...]] = []
    for cohort in cohorts:
        shares = np.bincount(cohort.detected, minlength=longest + 2).cumsum()[1 : longest + 1] / len(
            cohort.detected
        )
        rows = [
            ("animal", cohort.expectation.group, None, trial, 1, share)
            for trial, share in enumerate(shares.tolist(), 1)
        ]
        tried += rows
        needs.append(next((row for row in rows if row[-1] >= settings.power), (*rows[-1][:3], None, 1, None)))
    questions = list(_questions(cohorts, settings))
    for key, planned, measure in with_progress(questions, len(questions), "Counting animals"):
        lengths = {
            planned,
            longest,
            *(length for times in (0.5, 2, 4, 8) if 0 < (length := int(planned * times)) < longest),
        }
        for trials in sorted(lengths):
            power = cache(partial(measure, trials))
            fewest = bisect_left(range(settings.most_animals + 1), settings.power, lo=1, key=power)
            found = fewest <= settings.most_animals
            needs.append((*key, trials, fewest if found else None, power(fewest) if found else None))
            sizes = {planned_animals[key[1]], 4, 8, 12, 16, 24, 32} if trials == planned else set()
            tried += [
                (*key, trials, size, power(size)) for size in sorted(sizes | ({fewest} if found else set()))
            ]
    return {
        name: pl.DataFrame(rows, SCHEMA, orient="row") for name, rows in [("power", tried), ("needs", needs)]
    }


def _questions(
    cohorts: list[Cohort], settings: PlanSettings
) -> Iterator[tuple[tuple[str, str, str | None], int, Callable[[int, int], float]]]:
    for cohort in cohorts:
        yield (
            ("group", cohort.expectation.group, None),
            cohort.expectation.trials,
            partial(_learns, cohort, settings.alpha),
        )
    # With many groups, each is compared with the first alone.
    pairs = list(combinations(cohorts, 2))
    for one, other in pairs if len(pairs) <= MOST_PAIRS else pairs[: len(cohorts) - 1]:
        key = ("difference", one.expectation.group, other.expectation.group)
        yield (
            key,
            min(one.expectation.trials, other.expectation.trials),
            partial(_differ, one, other, settings.alpha),
        )


def _drawn(cohort: Cohort, animals: int, stream: int) -> Integers:
    """Larger experiments hold the smaller ones' animals, which keeps power rising smoothly with size."""
    return np.random.default_rng(stream).integers(len(cohort.detected), size=(animals, EXPERIMENTS)).T


def _learns(cohort: Cohort, alpha: float, trials: int, animals: int) -> float:
    return float(
        np.mean(cohort.log_evidence[_drawn(cohort, animals, 0), trials - 1].sum(axis=1) >= -np.log(alpha))
    )


def _differ(one: Cohort, other: Cohort, alpha: float, trials: int, animals: int) -> float:
    detected = np.hstack(
        [cohort.detected[_drawn(cohort, animals, side)] for side, cohort in enumerate([one, other])]
    )
    return float(np.mean(log_rank_ps(detected, trials) <= alpha))


def log_rank_ps(detected: Integers, trials: int) -> Floats:
    """The analysis's log-rank test for many experiments at once: in each row, half against half."""
    from scipy.stats import rankdata

    size, times, happened = detected.shape[1], np.minimum(detected, trials), detected <= trials
    hazards = happened / (size + 1 - rankdata(times, "min", axis=1))
    summed = np.take_along_axis(hazards, np.argsort(times, axis=1), 1).cumsum(axis=1)
    scores = happened - np.take_along_axis(summed, rankdata(times, "max", axis=1).astype(int) - 1, 1)
    if comb(size, size // 2) <= SPLITS:
        splits = np.array([np.isin(range(size), half) for half in combinations(range(size), size // 2)])
    else:
        splits = np.random.default_rng(0).permuted(np.tile(np.arange(size) < size // 2, (SPLITS, 1)), axis=1)
    observed = np.abs(scores[:, : size // 2].sum(axis=1, keepdims=True))
    return np.asarray(np.mean(np.abs(scores @ splits.T.astype(float)) >= observed - 1e-9, axis=1))
