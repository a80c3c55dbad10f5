"""Evidence that holds however often one looks: the wealth of a gambler who bets against the null.

Each step multiplies each bet's wealth by a factor whose mean, under the null and given the earlier steps, is
at most 1. The mixture is then an e-value, which ever reaches 1 / alpha with probability at most alpha
(Ville's inequality).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats, first_true
from contingo.common.compiled import compiled
from contingo.stats.checks import between, sequence

STAKES = np.array([0.15, 0.3, 0.45, 0.6, 0.75, 0.9])
# Half of the prior on the step at which betting starts lies on the first 30.
START_STEPS = 30.0
MOST_E_VALUE = 1e300
# Wealth is kept as an amount times exp(scale), and moves between the two at this size.
RESCALE = 1e100


def stake_factors(scores: ArrayLike) -> Floats:
    """1 + stake x score, one row a score. Under the null, scores in [-1, 1] must have a mean of 0 or less."""
    factors: Floats = 1 + between(sequence(scores, "the scores"), "a score", -1, 1)[:, None] * STAKES
    return factors


class Wealth:
    """An equal mixture of bets, each mixed over the step at which it starts, in constant memory.

    The prior mass on a start at step k or later is 1 / (1 + (k - 1) / start_steps). With ``start_steps`` 0,
    every bet starts at once. Any split of the steps into calls gives the same result.
    """

    def __init__(self, bets: int = len(STAKES), start_steps: float = START_STEPS) -> None:
        self._amounts, self._scales = np.zeros(bets), np.zeros(bets)
        self._start_steps = float(start_steps)
        self.steps = 0

    def update(self, factors: Floats) -> Floats:
        """Take one row of factors a step, and return ln(e-value) after each."""
        rows = np.ascontiguousarray(factors, dtype=np.float64).reshape(-1, len(self._amounts))
        self.steps += len(rows)
        return _grow(self._amounts, self._scales, self.steps - len(rows), self._start_steps, rows)


@compiled
def unstarted(steps: int, start_steps: float) -> float:
    """The prior mass on bets that start after this many steps."""
    return start_steps / (start_steps + steps) if steps else 1.0


@compiled
def _grow(amounts: Floats, scales: Floats, earlier: int, start_steps: float, factors: Floats) -> Floats:
    log_wealth = np.empty(len(factors))
    top = scales.max()
    relative, entry, floor = np.exp(scales - top), np.exp(-scales), np.exp(-top)
    for step in range(len(factors)):
        waiting = unstarted(earlier + step + 1, start_steps)
        starting = unstarted(earlier + step, start_steps) - waiting
        total, rescale = 0.0, False
        for bet in range(len(amounts)):
            amounts[bet] = amount = (amounts[bet] + starting * entry[bet]) * factors[step, bet]
            total += amount * relative[bet]
            rescale |= amount > RESCALE or (amount < 1 / RESCALE and (scales[bet] > 0 or waiting == 0))
        log_wealth[step] = top + np.log(total / len(amounts) + waiting * floor)
        if rescale:
            for bet in range(len(amounts)):
                size = scales[bet] + np.log(amounts[bet])
                # A small bet that new starts still feed stays unscaled. A lost one weighs nothing.
                scales[bet] = max(size, 0.0 if waiting > 0 else -RESCALE)
                amounts[bet] = np.exp(size - scales[bet]) if waiting > 0 else 1.0
            top = scales.max()
            relative, floor = np.exp(scales - top), np.exp(-max(top, 0.0))
            entry = np.exp(-np.maximum(scales, 0.0))
    return log_wealth


def e_values(log_wealth: Floats) -> Floats:
    """Wealth as a plain number, capped where it would overflow."""
    plain: Floats = np.minimum(np.exp(np.minimum(log_wealth, math.log(MOST_E_VALUE) + 1)), MOST_E_VALUE)
    return plain


@dataclass(frozen=True)
class Verdict:
    """Where the evidence stands. ``detected`` is the step, from 1, at which it first reached 1 / alpha."""

    detected: int | None
    e_value: float
    log10_e_value: float
    peak_e_value: float

    @classmethod
    def of(cls, log_wealth: Floats, alpha: float = 0.05) -> "Verdict":
        if not len(log_wealth):
            return cls(None, 1.0, 0.0, 1.0)
        current, peak = e_values(log_wealth.take([-1, int(log_wealth.argmax())])).tolist()
        detected = first_true(log_wealth >= -math.log(alpha))
        return cls(detected, current, float(log_wealth[-1]) / math.log(10), peak)


def betting_evidence(scores: ArrayLike) -> Floats:
    """The e-value after each score in [-1, 1], against the null that their mean, given the past, is <= 0."""
    return e_values(Wealth().update(stake_factors(scores)))
