"""Responding, trial by trial: the familiar measures, and the evidence as published."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from contingo.analyses.pavlovian.trials import Exposure, Trials
from contingo.common.arrays import Floats, Integers
from contingo.common.ticks import to_seconds, to_ticks
from contingo.record.intervals import Intervals
from contingo.record.sweeps import responding_in
from contingo.stats.divergence import ndkl_of_rates
from contingo.stats.gamma import Gamma


@dataclass(frozen=True, eq=False)
class Behaviour:
    """One response in one cue's trials. Nothing is left out here, not even the time after an outcome.

    Several such series, of these ``lengths``, may lie end to end: a formula costs little more on all of them
    than on one. Totals run within each series.
    """

    lengths: Integers
    counts: Integers
    inside: Integers
    latencies: Integers
    seconds: Floats
    pre_counts: Integers
    pre_inside: Integers
    pre_seconds: Floats
    cue_total: Integers
    cue_total_s: Floats
    between_total: Integers
    between_total_s: Floats

    @classmethod
    def of(cls, exposure: Exposure, trials: Trials, responses: Intervals) -> Self:
        within = partial(responding_in, responses.starts, responses.ends)
        windows, leads, gaps = trials.windows, trials.leads, trials.gaps
        counts, inside, latencies = within(windows.starts, windows.ends)
        seconds = to_seconds(ticks := windows.ends - windows.starts)

        stated_s = exposure.settings.pre_cue_s
        pre_starts = np.maximum(
            leads.ends - (ticks if stated_s is None else to_ticks(stated_s)), leads.starts
        )
        pre_counts, pre_inside, _ = within(pre_starts, leads.ends)

        # A response at a session's first instant belongs to its first gap.
        opens_session = gaps.starts == exposure.timeline.starts[exposure.timeline.session_of(gaps.starts)]
        between = np.zeros((2, len(gaps) + 1), dtype=np.int64)
        between[:, 1:] = within(gaps.starts - opens_session, gaps.ends)[0], gaps.ends - gaps.starts
        between_total, between_ticks = between.cumsum(axis=1).take(trials.gaps_before, axis=1)
        return cls(
            lengths=np.array([len(trials)]),
            counts=counts,
            inside=inside,
            latencies=latencies,
            seconds=seconds,
            pre_counts=pre_counts,
            pre_inside=pre_inside,
            pre_seconds=to_seconds(leads.ends - pre_starts),
            cue_total=counts.cumsum(),
            cue_total_s=seconds.cumsum(),
            between_total=between_total,
            between_total_s=to_seconds(between_ticks),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def split(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """Values by trial, series by series."""
        return [values[first:last] for first, last in pairwise(accumulate(self.lengths.tolist(), initial=0))]

    def by_trial(self, values: ArrayLike) -> NDArray[Any]:
        """One value a series, repeated for each of its trials."""
        return np.repeat(values, self.lengths)

    @cached_property
    def cue_rate(self) -> Floats:
        return np.asarray(Gamma.jeffreys().observe(self.cue_total, self.cue_total_s).mean)

    @cached_property
    def between_rate(self) -> Floats:
        return np.asarray(Gamma.jeffreys().observe(self.between_total, self.between_total_s).mean)

    @cached_property
    def ndkl(self) -> Floats:
        return ndkl_of_rates(self.cue_total, self.cue_total_s, self.between_total, self.between_total_s)

    @cached_property
    def elevation(self) -> Floats:
        """Cue count less pre-cue count, the latter scaled to the cue's length. NaN with no time before."""
        return self.counts - self.pre_counts * (self.seconds / self._known_pre_seconds)

    @property
    def _known_pre_seconds(self) -> Floats:
        return np.where(self.pre_seconds > 0, self.pre_seconds, np.nan)

    def columns(self, *, lasting: ArrayLike) -> dict[str, Floats | Integers]:
        """``lasting`` says, for each series, whether its response has a duration."""
        rate, pre_rate = self.counts / self.seconds, self.pre_counts / self._known_pre_seconds
        timed = self.by_trial(np.where(lasting, 1.0, np.nan))
        return {
            "cue_s": self.seconds,
            "pre_cue_s": self.pre_seconds,
            "cue_responses": self.counts,
            "pre_cue_responses": self.pre_counts,
            "cue_rate_per_s": rate,
            "pre_cue_rate_per_s": pre_rate,
            "elevation_score": self.elevation,
            "elevation_ratio": rate / np.where(rate + pre_rate > 0, rate + pre_rate, np.nan),
            "cue_time_s": timed * to_seconds(self.inside),
            "pre_cue_time_s": timed * to_seconds(self.pre_inside),
            "latency_s": np.where(self.latencies < 0, np.nan, to_seconds(self.latencies)),
            "cue_rate_estimate_per_s": self.cue_rate,
            "between_rate_estimate_per_s": self.between_rate,
            "ndkl_nats": self.ndkl,
        }
