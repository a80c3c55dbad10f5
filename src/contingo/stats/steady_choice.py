"""Calibrated evidence that a probability of choice has moved, when choices come in streaks.

The null is a two-state Markov chain. It forecasts each choice from the one before, and the bets are that the
true log odds lie a step above or below that forecast: for good from some trial on, or in blocks that come and
go. Their wealth is a Bayes factor against the chain.
"""

import math
from collections.abc import Iterator

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled
from contingo.stats.betting import START_STEPS, Wealth

ODDS_RATIOS = np.exp([-3.5, -2, -1, -0.5, 0.5, 1, 2, 3.5])
# Choices tell less than Pavlovian trials and there are more of them, so changes are expected later.
START_TRIALS = 200.0
# Without a limit, a perfect reversal would pass for two long streaks.
MOST_CORRELATION = 0.7
CORRELATIONS_TRIED = 8
BLOCK_TRIALS = 100.0
# Real streaks reach back more than one trial. This power of the wealth allows for a third more variance.
TEMPER = 0.75
MOST_AT_ONCE = 16_384


class Steadiness:
    """The evidence against one unchanging probability, be it unknown or ``stated``, in constant memory."""

    def __init__(self, stated: float | None = None, most_correlation: float = MOST_CORRELATION) -> None:
        self._stated, self._most_correlation = stated, most_correlation
        self._counts, self._previous = np.zeros((2, 2)), -1
        self._weights = np.full(CORRELATIONS_TRIED, 1 / CORRELATIONS_TRIED)
        self._new_bets(START_TRIALS)

    def begin_change(self) -> None:
        """Bet afresh, that later choices differ from those so far, and will soon."""
        self._stated = None
        self._new_bets(START_STEPS)

    def _new_bets(self, start_trials: float) -> None:
        self._lasting = Wealth(len(ODDS_RATIOS), start_trials)
        self._block_shares, self._log_blocks = np.append(np.zeros(len(ODDS_RATIOS)), 1.0), 0.0

    def update(self, choices: Floats) -> Floats:
        """Take later choices, each 0 or 1, and return ln(e-value) after each."""
        log_wealth = np.empty(len(choices))
        for first in range(0, len(choices), MOST_AT_ONCE):
            some = choices[first : first + MOST_AT_ONCE]
            chances = _learnt_forecasts(some, self._previous, self._counts, self._most_correlation)
            if self._stated is not None:
                correlations = np.linspace(0, self._most_correlation, CORRELATIONS_TRIED)
                chances = _stated_forecasts(some, self._previous, self._stated, correlations, self._weights)
            self._previous = int(some[-1])
            factors = _factors(some, chances)
            blocks = _switching(factors, self._block_shares, self._log_blocks)
            self._log_blocks = blocks[-1]
            log_wealth[first : first + len(some)] = np.logaddexp(self._lasting.update(factors), blocks)
        return TEMPER * (log_wealth - math.log(2))


def successive_changes(choices: Floats, alpha: float, most_correlation: float) -> Iterator[tuple[int, int]]:
    """The last trial before each change, and the trial of its detection, which starts a new test."""
    last_change, begun, done, block = 0, 0, 0, 128
    steadiness = Steadiness(None, most_correlation)
    while done < len(choices):
        reached = steadiness.update(choices[done : done + block]) >= -np.log(alpha)
        if reached.any():
            done += int(np.argmax(reached)) + 1
            last_change += _likeliest_split(choices[last_change:done], begun - last_change + 1)
            yield last_change, done
            steadiness, begun, block = Steadiness(None, most_correlation), done, 128
        else:
            done, block = done + block, 2 * block


@compiled
def _likeliest_split(choices: Floats, earliest: int) -> int:
    total, count = choices.sum(), len(choices)
    best, highest, before = earliest, -np.inf, choices[: earliest - 1].sum()
    for split in range(earliest, count):
        before += choices[split - 1]
        height = 0.0
        for hits, trials in ((before, split), (total - before, count - split)):
            for share in (hits, trials - hits):
                height += share * np.log(share / trials) if share else 0.0
        if height > highest:
            best, highest = split, height
    return best


@compiled
def _learnt_forecasts(choices: Floats, previous: int, counts: Floats, most_correlation: float) -> Floats:
    """Jeffreys estimates of P(1 | the choice before), from ``counts`` of transitions, which are kept up."""
    chances = np.full(len(choices), 0.5)
    for trial in range(len(choices)):
        if previous >= 0:
            after_zero, after_one = counts[0, 0] + counts[0, 1] + 1, counts[1, 0] + counts[1, 1] + 1
            low, high = (counts[0, 1] + 0.5) / after_zero, (counts[1, 1] + 0.5) / after_one
            # Their difference is the lag-1 correlation. The less certain one gives up most of an excess.
            excess = max(high - low - most_correlation, 0.0) / (after_zero + after_one)
            chances[trial] = high - excess * after_zero if previous else low + excess * after_one
            counts[previous, int(choices[trial])] += 1
        previous = int(choices[trial])
    return chances


@compiled
def _stated_forecasts(
    choices: Floats, previous: int, stated: float, correlations: Floats, weights: Floats
) -> Floats:
    """The forecasts of chains with the stated probability, averaged over their posterior ``weights``."""
    chances = np.zeros(len(choices))
    for trial in range(len(choices)):
        pull, total = previous - stated if previous >= 0 else 0.0, 0.0
        for chain in range(len(weights)):
            chance = stated + correlations[chain] * pull
            chances[trial] += weights[chain] * chance
            # The floor keeps a beaten chain from sinking into slow, denormal numbers.
            weights[chain] = max(weights[chain] * (chance if choices[trial] else 1 - chance), 1e-100)
            total += weights[chain]
        weights /= total
        previous = int(choices[trial])
    return chances


@compiled
def _factors(choices: Floats, chances: Floats) -> Floats:
    factors = np.empty((len(choices), len(ODDS_RATIOS)))
    for trial in range(len(choices)):
        for bet, ratio in enumerate(ODDS_RATIOS):
            factors[trial, bet] = (ratio if choices[trial] else 1.0) / (1 + (ratio - 1) * chances[trial])
    return factors


@compiled
def _switching(factors: Floats, shares: Floats, log_wealth: float) -> Floats:
    """A gambler who keeps spreading a little of the wealth over all the bets, the last of which is no bet."""
    trace = np.empty(len(factors))
    for trial in range(len(factors)):
        total = 0.0
        for bet in range(len(shares)):
            shares[bet] += (1 / len(shares) - shares[bet]) / BLOCK_TRIALS
            shares[bet] *= factors[trial, bet] if bet < len(shares) - 1 else 1.0
            total += shares[bet]
        shares *= 1 / total
        trace[trial] = log_wealth = log_wealth + np.log(total)
    return trace
