"""Trials to acquisition, where some animals were stopped before they learned."""

from itertools import combinations
from math import comb

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers

# With more ways than this to split the animals, as many are drawn at random.
MOST_SPLITS = 20_000


def kaplan_meier(times: Integers, happened: Booleans) -> tuple[Integers, Floats]:
    """The distinct times, and the estimated share that has not yet learned after each."""
    distinct, hazards = _hazards(times, happened)
    return distinct, np.cumprod(1 - hazards, dtype=np.float64)


def median_time(times: Integers, happened: Booleans) -> float | None:
    """The Kaplan-Meier median, midway where the curve lies on one half. None if it stays above."""
    distinct, remaining = kaplan_meier(times, happened)
    reached, passed = distinct[remaining <= 0.5 + 1e-12], distinct[remaining < 0.5 - 1e-12]
    if not len(reached):
        return None
    return float(reached[0] + passed[0]) / 2 if len(passed) else float(reached[0])


def log_rank_p(times: Integers, happened: Booleans, other_times: Integers, other_happened: Booleans) -> float:
    """The two-sided log-rank test, by permuting the animals: the chi-square form misleads in small groups."""
    every, events = np.concatenate([times, other_times]), np.concatenate([happened, other_happened])
    distinct, hazards = _hazards(every, events)
    scores = events - np.cumsum(hazards)[np.searchsorted(distinct, every)]
    size, observed = len(times), abs(scores[: len(times)].sum()) - 1e-9
    if comb(len(every), size) <= MOST_SPLITS:
        return float(np.mean(np.abs(np.sum(list(combinations(scores, size)), axis=1)) >= observed))
    random = np.random.default_rng(0)
    batches = (random.permuted(np.tile(scores, (1000, 1)), axis=1) for _ in range(MOST_SPLITS // 1000))
    extreme = sum(np.count_nonzero(np.abs(batch[:, :size].sum(axis=1)) >= observed) for batch in batches)
    return float(1 + extreme) / (1 + MOST_SPLITS)


def _hazards(times: Integers, happened: Booleans) -> tuple[Integers, Floats]:
    distinct, index, counts = np.unique(times, return_inverse=True, return_counts=True)
    return distinct, np.bincount(index, weights=happened) / np.cumsum(counts[::-1])[::-1]
