"""Calibrated evidence that a response earns an outcome, at once or after a delay.

Each response is worth the silence before it. Silences tile the time line, so the worth that falls in a
window, over the window's width, averages at most 1 from a random moment, in bouts or not. That score is bet
on at each outcome, for many windows back in time. Outcomes do not come at random moments, however, so a
response's worth is also capped by how uncertain the outcome's time was, given the outcome before: keeping
time with a clock earns no credit.
"""

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.compiled import compiled
from contingo.common.ticks import TICKS_PER_SECOND
from contingo.stats.betting import Wealth

LONGEST_DELAY_S = 300.0
MOST_DELAY_S = 7200.0
# In ticks: windows that end at the outcome, and rows of windows centred on each multiple of their width.
RECENT_WIDTHS = np.array([12_500, 100_000, 400_000, 1_600_000, 6_400_000, 25_600_000, 102_400_000])
DELAYED_WIDTHS = np.array([51_200_000, 6_400_000, 800_000, 100_000])
RECENT_STAKES, LOOSE_STAKES, STEADY_STAKES = (0.05, 0.25, 0.75), (0.15, 0.6), (0.5,)
# Forgetting a response can only lower a score.
RESPONSES_KEPT = 4096
INTERVALS_KEPT = 32
# No rig's clock is coarser than this.
LONGEST_TICK = TICKS_PER_SECOND
# The distance to the j-th nearest interval is a noisy estimate, and is given 1 + SLACK / j times the room.
SLACK = 2.0
OUTCOMES_AT_ONCE = 32

# The places in the clock array.
ORIGIN, PREVIOUS_EVENT, TICK, RESPONSES, SESSION_RESPONSES, INTERVALS = range(6)


class _Bets(Wealth):
    """Every stake on each of some windows."""

    def __init__(self, windows: slice, stakes: tuple[float, ...]) -> None:
        super().__init__((windows.stop - windows.start) * len(stakes))
        self._windows, self._stakes = windows, np.array(stakes)[:, None]

    def settle(self, scores: Floats) -> Floats:
        factors = scores[:, None, self._windows] * self._stakes
        factors += 1 - self._stakes
        return self.update(factors)

    def best(self) -> tuple[float, int]:
        """The log of the richest bet's share of the wealth, and its window."""
        with np.errstate(divide="ignore"):
            shares = self._scales + np.log(self._amounts / len(self._amounts))
        bet = int(np.argmax(shares))
        return float(shares[bet]), self._windows.start + bet % (self._windows.stop - self._windows.start)


class Credit:
    """The evidence for one response, in constant memory. Any split of the events gives the same result."""

    def __init__(self, longest_delay_s: float = LONGEST_DELAY_S) -> None:
        self._horizon = round(longest_delay_s * TICKS_PER_SECOND)
        counts = (self._horizon + DELAYED_WIDTHS // 2) // DELAYED_WIDTHS + 1
        self._firsts = len(RECENT_WIDTHS) + np.concatenate([[0], np.cumsum(counts)])
        self._bets = [
            _Bets(slice(0, self._firsts[0]), RECENT_STAKES),
            _Bets(slice(self._firsts[0], self._firsts[-2]), LOOSE_STAKES),
            _Bets(slice(self._firsts[-2], self._firsts[-1]), STEADY_STAKES),
        ]
        self._clock = np.zeros(6, dtype=np.int64)
        self._responses = np.zeros((2, RESPONSES_KEPT), dtype=np.int64)
        self._intervals = np.zeros(INTERVALS_KEPT, dtype=np.int64)

    def begin_session(self, time: int) -> None:
        """Being put in the box evokes responses as an outcome does, and nothing is earned overnight."""
        self._clock[[ORIGIN, PREVIOUS_EVENT, SESSION_RESPONSES]] = time, time, 0

    def update(self, responses: Integers, outcomes: Integers) -> Floats:
        """Take later events, sorted, and return ln(e-value) after each outcome."""
        log_wealth, done = np.empty(len(outcomes)), 0
        for first in range(0, len(outcomes) + 1, OUTCOMES_AT_ONCE):
            some = outcomes[first : first + OUTCOMES_AT_ONCE]
            is_last = len(some) < OUTCOMES_AT_ONCE
            until = len(responses) if is_last else int(np.searchsorted(responses, some[-1], side="right"))
            scores = np.zeros((len(some), self._firsts[-1]))
            state = self._clock, self._responses, self._intervals
            _score(responses[done:until], some, *state, self._horizon, self._firsts, scores)
            if len(some):
                total = np.logaddexp.reduce([bets.settle(scores) for bets in self._bets])
                log_wealth[first : first + len(some)] = total - np.log(len(self._bets))
            done = until
        return log_wealth

    @property
    def delay_s(self) -> tuple[float, float]:
        """The shortest and longest delay of the window that has won the most."""
        window = max(bets.best() for bets in self._bets)[1]
        if window < len(RECENT_WIDTHS):
            return 0.0, RECENT_WIDTHS[window] / TICKS_PER_SECOND
        row = np.searchsorted(self._firsts, window, side="right") - 1
        width, place = int(DELAYED_WIDTHS[row]), int(window - self._firsts[row])
        shortest, longest = max(place * width - width // 2, 0), place * width + width // 2
        return shortest / TICKS_PER_SECOND, longest / TICKS_PER_SECOND


@compiled
def _score(
    responses: Integers,
    outcomes: Integers,
    clock: Integers,
    kept: Integers,
    intervals: Integers,
    horizon: int,
    firsts: Integers,
    scores: Floats,
) -> None:
    """Fill a row of scores for each outcome. ``kept`` is a ring of the responses' times and worths."""
    taken = 0
    for step in range(len(outcomes) + 1):
        while taken < len(responses) and (step == len(outcomes) or responses[taken] <= outcomes[step]):
            time, count = responses[taken], clock[RESPONSES]
            _learn_tick(clock, time)
            silence_from = max(clock[ORIGIN], kept[0, (count - 1) % RESPONSES_KEPT] if count else 0)
            kept[0, count % RESPONSES_KEPT], kept[1, count % RESPONSES_KEPT] = time, time - silence_from
            clock[RESPONSES] += 1
            clock[SESSION_RESPONSES] += 1
            taken += 1
        if step == len(outcomes):
            break
        time, row = outcomes[step], scores[step]
        _learn_tick(clock, time)
        if time == clock[ORIGIN]:
            # Outcomes that come together are one piece of news.
            row[:] = 1.0
            continue
        tick = min(clock[TICK], LONGEST_TICK)
        most = _uncertainty(time - clock[ORIGIN], intervals[: min(clock[INTERVALS], INTERVALS_KEPT)], tick)
        # On a coarse clock a window can hold more ticks than its width suggests.
        recent, delayed = -1 / (-RECENT_WIDTHS // tick * tick), -1 / (-DELAYED_WIDTHS // tick * tick)
        for back in range(1, min(clock[SESSION_RESPONSES], RESPONSES_KEPT) + 1):
            place = (clock[RESPONSES] - back) % RESPONSES_KEPT
            delay, worth = time - kept[0, place], min(kept[1, place], most)
            if delay > horizon:
                break
            for window in range(len(RECENT_WIDTHS)):
                row[window] += worth * recent[window] * (delay < RECENT_WIDTHS[window])
            for level in range(len(DELAYED_WIDTHS)):
                row[firsts[level] + int(delay / DELAYED_WIDTHS[level] + 0.5)] += worth * delayed[level]
        intervals[clock[INTERVALS] % INTERVALS_KEPT] = time - clock[ORIGIN]
        clock[INTERVALS] += 1
        clock[ORIGIN] = time


@compiled
def _learn_tick(clock: Integers, time: int) -> None:
    """The rig's tick is the greatest common divisor of the steps between events."""
    tick, step = clock[TICK], time - clock[PREVIOUS_EVENT]
    while step:
        tick, step = step, tick % step
    clock[TICK], clock[PREVIOUS_EVENT] = tick, time


@compiled
def _uncertainty(interval: int, earlier: Integers, tick: int) -> float:
    """P(a shorter interval) / the density of intervals here, from the nearest earlier ones.

    For outcomes at random times that is longer than the interval, and caps nothing. For outcomes on a clock
    it is one tick.
    """
    shorter = 1 + np.count_nonzero(earlier <= interval)
    least = float(interval)
    for nearer, distance in enumerate(np.sort(np.abs(earlier - interval))):
        least = min(least, (2 * distance + tick) * shorter / (nearer + 1) * (1 + SLACK / (nearer + 1)))
    return least
