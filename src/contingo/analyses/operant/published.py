"""Prospective and retrospective association as published, outcome by outcome (sections 6.2 and 6.3)."""

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.ticks import to_seconds
from contingo.stats.divergence import kl_exponential, ndkl
from contingo.stats.information import association, contingency

DIRECTIONS = ("prospective", "retrospective")


class Associations:
    """Running sums of the waits between one response and the outcome, on a clock that starts at 0.

    The outcome's contextual rate also counts ``earlier_outcomes`` in ``earlier_s`` before the clock started.
    """

    def __init__(self, resolution_s: float, earlier_s: float = 0.0, earlier_outcomes: int = 0) -> None:
        self._resolution_s, self._earlier_s, self._earlier_outcomes = (
            resolution_s,
            earlier_s,
            earlier_outcomes,
        )
        self._totals = np.zeros(5)
        self._last_response_s = np.nan
        # Responses that await an outcome are kept one by one only while the resolution could matter.
        self._near_s = np.empty(0)
        self._waiting, self._waiting_total_s = 0, 0.0

    def update(self, response_ticks: Integers, outcome_ticks: Integers) -> dict[str, Floats]:
        """Take later events, sorted, and return the measures after each outcome."""
        responses, outcomes = to_seconds(response_ticks), to_seconds(outcome_ticks)
        known = np.append(self._last_response_s, responses)
        back = outcomes - known[np.searchsorted(responses, outcomes, side="right")]
        self._last_response_s = known[-1]
        steps = [np.ones(len(outcomes)), *self._forward(responses, outcomes), ~np.isnan(back)]
        steps.append(np.nan_to_num(np.maximum(back, self._resolution_s)))
        totals = np.cumsum(np.column_stack([self._totals, steps]), axis=1)
        self._totals = totals[:, -1].copy()
        count, responded, forward_s, looked_back, back_s = totals[:, 1:]
        responded_or_missing = np.where(responded > 0, responded, np.nan)
        waits = [
            (
                forward_s / responded_or_missing,
                (outcomes + self._earlier_s) / (count + self._earlier_outcomes),
            ),
            (back_s / np.where(looked_back > 0, looked_back, np.nan), outcomes / responded_or_missing),
        ]
        columns = {"responses": responded}
        for direction, (conditional, contextual) in zip(DIRECTIONS, waits, strict=True):
            bits = association(conditional, contextual, self._resolution_s)
            columns |= {
                f"{direction}_bits": bits,
                f"{direction}_contingency": contingency(conditional, contextual, self._resolution_s),
                f"{direction}_ndkl_nats": ndkl(kl_exponential(2**bits, 1), count, count, difference=bits),
            }
        return columns

    def _forward(self, responses: Floats, outcomes: Floats) -> tuple[Floats, Floats]:
        """For each outcome, how many responses it was the next outcome of, and the sum of their waits."""
        near = np.append(self._near_s, responses)
        counts, sums = np.zeros(len(outcomes)), np.zeros(len(outcomes))
        if len(outcomes):
            answered, near = np.split(near, [np.searchsorted(near, outcomes[-1], side="right")])
            following = np.searchsorted(outcomes, answered)
            waits = np.maximum(outcomes[following] - answered, self._resolution_s)
            counts += np.bincount(following, minlength=len(outcomes))
            sums += np.bincount(following, waits, len(outcomes))
            counts[0] += self._waiting
            sums[0] += self._waiting * outcomes[0] - self._waiting_total_s
            self._waiting, self._waiting_total_s = 0, 0.0
        far = near < self._last_response_s - self._resolution_s
        self._waiting += int(far.sum())
        self._waiting_total_s += float(near[far].sum())
        self._near_s = near[~far]
        return counts, sums


def chance_bits(ticks: Integers, resolution_s: float) -> float:
    """The association that events spaced like these show with moments picked at random.

    It is 0 for events at random times, one bit for evenly spaced ones, and negative for bouts.
    """
    gaps = np.diff(to_seconds(ticks), prepend=0.0)
    if not gaps.any():
        return np.nan
    return float(association(np.sum(gaps**2) / (2 * gaps.sum()), gaps.mean(), resolution_s))
