"""What the cue told about the outcome, as of each trial (Gallistel & Latham 2022, section 5)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contingo.analyses.pavlovian.settings import SIGNS
from contingo.analyses.pavlovian.trials import Exposure
from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.ticks import to_seconds
from contingo.stats.divergence import DECISIVE_NATS, kl_bernoulli, kl_exponential, ndkl
from contingo.stats.information import association, contingency, informativeness

STATES = ("cue", "trace", "absence")


@dataclass(frozen=True, eq=False)
class Stimulus:
    """Running totals of outcomes and of ticks at each trial's end, in rows: cue, trace gap, whole context.

    A plan gives their expected values, which need not be whole.
    """

    counts: NDArray[Any]
    ticks: NDArray[Any]
    declared: int | None

    @classmethod
    def of(cls, exposure: Exposure, cue: str) -> "Stimulus":
        timeline, trials, outcomes = exposure.timeline, exposure.trials[cue], exposure.outcomes[cue]
        shown, sessions = trials.shown, trials.sessions
        limits = timeline.ends[sessions]
        limits[:-1] = np.minimum(limits[:-1], shown.starts[1:])
        ends = np.minimum(shown.ends + exposure.traces[cue], limits)
        # Rigs log an outcome a tick or so after the offset that it was meant to meet.
        before, by_offset, by_end = (
            np.searchsorted(outcomes, edge, side="right")
            for edge in (
                shown.starts,
                *np.minimum(np.add([shown.ends, ends], exposure.resolution), limits),
            )
        )
        counts = [np.cumsum(by_offset - before), np.cumsum(by_end - by_offset)]
        ticks = [np.cumsum(shown.ends - shown.starts), np.cumsum(ends - shown.ends)]
        return cls(
            np.array([*counts, by_end]),
            np.array([*ticks, ends - sessions]),
            SIGNS.get(exposure.cues[cue].direction or ""),
        )

    @classmethod
    def joined(cls, parts: Sequence["Stimulus"]) -> "Stimulus":
        """Several end to end, for their ``columns``."""
        return cls(
            np.hstack([part.counts for part in parts]), np.hstack([part.ticks for part in parts]), None
        )

    @property
    def outcomes(self) -> Integers:
        """Those of each trial."""
        return np.diff(self.signalled, prepend=0)

    @cached_property
    def signalled(self) -> Integers:
        """The outcomes so far that came in the cue or its trace gap."""
        total: Integers = self.counts[0] + self.counts[1]
        return total

    @cached_property
    def effects(self) -> Integers:
        """After each trial: 1 if the cue has raised the rate of outcomes, -1 if lowered, 0 if neither."""
        return np.asarray(np.sign(self.signalled - self.counts[2] * self._time_share), dtype=np.int64)

    @cached_property
    def _time_share(self) -> Floats:
        share: Floats = (self.ticks[0] + self.ticks[1]) / self.ticks[2]
        return share

    @cached_property
    def predictive(self) -> Booleans:
        """After each trial: is the cue's share of the outcomes decisively unlike its share of the time?"""
        divergence = kl_bernoulli(self.signalled / np.maximum(self.counts[2], 1), self._time_share)
        return ndkl(divergence, self.counts[2]) > DECISIVE_NATS

    @property
    def next_signs(self) -> Integers:
        """After each trial: the direction to bet on in the next. It is 0 while there is nothing to learn."""
        return (
            np.full(self.counts.shape[1], self.declared) if self.declared else self.effects * self.predictive
        )

    @property
    def signs(self) -> Integers:
        return np.concatenate([[self.declared or 0], self.next_signs[:-1]])

    @property
    def conditional_counts(self) -> Integers:
        """The outcomes so far in the state that, in the end, has the higher rate."""
        return self.counts[2] - self.signalled if self.effects[-1] < 0 else self.signalled

    def columns(self, resolution_s: float) -> dict[str, Floats | Integers]:
        """Rates are count / time. ``conditional_state`` indexes STATES, and is -1 before any outcome."""
        counts = np.array([*self.counts[:2], self.counts[2] - self.signalled])
        seconds = to_seconds([*self.ticks[:2], self.ticks[2] - self.ticks[0] - self.ticks[1]])
        with np.errstate(divide="ignore", invalid="ignore"):
            waits = np.where(counts > 0, seconds / counts, np.inf)
            context_rate = self.counts[2] / to_seconds(self.ticks[2])
            context_wait = np.where(self.counts[2] > 0, 1 / context_rate, np.nan)
        state = np.argmin(waits, axis=0)
        wait, count = np.choose(state, waits), np.choose(state, counts)
        ratio = informativeness(wait, context_wait, resolution_s)
        return {
            "conditional_state": np.where(self.counts[2] > 0, state, -1),
            "cue_outcome_rate_per_s": counts[0] / seconds[0],
            "conditional_outcome_rate_per_s": 1 / np.maximum(wait, resolution_s),
            "context_outcome_rate_per_s": context_rate,
            "informativeness": ratio,
            "association_bits": association(wait, context_wait, resolution_s),
            "contingency": contingency(wait, context_wait, resolution_s),
            "stimulus_ndkl_nats": ndkl(
                kl_exponential(ratio, 1), count, self.counts[2], difference=np.where(state == 2, -1, 1)
            ),
        }
