"""Calibrated change points: rises and falls in any series, from the rank of each value among earlier ones."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled
from contingo.stats.betting import Verdict, Wealth, stake_factors
from contingo.stats.checks import sequence

REMEMBERED = 512


class Shift(NamedTuple):
    """Steps counted from 1: the first after the change, and the one at which the evidence sufficed."""

    onset: int
    detected: int
    sign: int


def calibrated_changes(values: ArrayLike, alpha: float = 0.05) -> list[Shift]:
    """Each change of level. A stretch of independent values with no change yields one with chance <= alpha.

    The bets start afresh after each detection, so no value counts as evidence twice.

    >>> [(shift.onset, shift.sign) for shift in calibrated_changes([0] * 30 + [1] * 30)]
    [(31, 1)]
    """
    series, shifts, start, span = sequence(values, "the values"), [], 0, REMEMBERED
    while start < len(series):
        ranks = _signed_ranks(series[start : start + span])
        wealths = {sign: Wealth().update(stake_factors(sign * ranks)) for sign in (1, -1)}
        found = [(Verdict.of(wealth, alpha / 2).detected, sign) for sign, wealth in wealths.items()]
        detected, sign = min(((step, sign) for step, sign in found if step), default=(0, 0))
        if detected:
            before = _best_split(sign * series[start : start + detected])
            shifts.append(Shift(start + before + 1, start + detected, sign))
            start, span = start + detected, REMEMBERED
        elif start + span < len(series):
            span *= 2
        else:
            break
    return shifts


def _best_split(values: Floats) -> int:
    """How many values precede the rise: the split with the largest standardised rank sum."""
    ordered, sizes = np.sort(values), np.arange(1, len(values))
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return int(np.argmax(np.cumsum(ranks.mean() - ranks)[:-1] / np.sqrt(sizes * sizes[::-1]))) + 1


@compiled
def _signed_ranks(values: Floats) -> Floats:
    """P(this value is above an earlier one) - P(below)."""
    ranks = np.zeros(len(values))
    for index in range(1, len(values)):
        wins = 0
        for earlier in values[max(index - REMEMBERED, 0) : index]:
            wins += (values[index] > earlier) - (values[index] < earlier)
        ranks[index] = wins / min(index, REMEMBERED)
    return ranks
