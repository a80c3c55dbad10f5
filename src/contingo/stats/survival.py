"""Trials to acquisition, where some animals were stopped before they learned."""

from math import comb

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers

# Every split is counted while half the animals have this many subsets, as up to 32 animals always do.
EXACT_HALF = 16
MOST_SUBSETS = 2**EXACT_HALF
DRAWN_SPLITS = 20_000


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
    # The scores sum to 0, so either group gives the same test.
    smaller, half = min(size, len(other_times)), (len(every) + 1) // 2
    if sum(comb(half, members) for members in range(min(smaller, EXACT_HALF) + 1)) <= MOST_SUBSETS:
        ours, theirs = _subset_sums(scores[:half], smaller), _subset_sums(scores[half:], smaller)
        milder = sum(
            (right.searchsorted(observed - left) - right.searchsorted(-observed - left, "right"))
            .clip(0)
            .sum()
            for left, right in zip(ours, theirs[::-1], strict=True)
        )
        return (comb(len(every), size) - int(milder)) / comb(len(every), size)
    random = np.random.default_rng(0)
    batches = (random.permuted(np.tile(scores, (1000, 1)), axis=1) for _ in range(DRAWN_SPLITS // 1000))
    extreme = sum(np.count_nonzero(np.abs(batch[:, :size].sum(axis=1)) >= observed) for batch in batches)
    return float(1 + extreme) / (1 + DRAWN_SPLITS)


def _subset_sums(scores: Floats, largest: int) -> list[Floats]:
    """The sorted sums of all subsets of 0, 1, ... ``largest`` scores."""
    sums, sizes = np.zeros(1), np.zeros(1, dtype=np.int64)
    for score in scores:
        room = sizes < largest
        sums, sizes = np.concatenate([sums, sums[room] + score]), np.concatenate([sizes, sizes[room] + 1])
    return [np.sort(sums[sizes == size]) for size in range(largest + 1)]


def _hazards(times: Integers, happened: Booleans) -> tuple[Integers, Floats]:
    distinct, index, counts = np.unique(times, return_inverse=True, return_counts=True)
    return distinct, np.bincount(index, weights=happened) / np.cumsum(counts[::-1])[::-1]
