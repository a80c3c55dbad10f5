"""Responding, trial by trial: the familiar measures, and the evidence as published."""

from functools import cached_property

import numpy as np

from contingo.analyses.pavlovian.trials import Experience, Trials
from contingo.common.arrays import Floats, Integers
from contingo.record.intervals import Intervals
from contingo.record.sweeps import responding_in
from contingo.record.timeline import to_seconds, to_ticks
from contingo.stats.divergence import ndkl_of_rates
from contingo.stats.gamma import Gamma


class Behaviour:
    """One response in one cue's trials. Nothing is left out here, not even the time after an outcome."""

    def __init__(self, experience: Experience, trials: Trials, responses: Intervals) -> None:
        self.trials, self.responses = trials, responses
        windows, gaps = trials.windows, trials.gaps
        self.counts, self.inside, self._latencies = self._in(windows.starts, windows.ends)
        self.seconds = to_seconds(windows.ends - windows.starts)

        stated_s = experience.settings.pre_cue_s
        lengths = windows.ends - windows.starts if stated_s is None else to_ticks(stated_s)
        pre_starts = np.maximum(trials.leads.ends - lengths, trials.leads.starts)
        self.pre_counts, self.pre_inside, _ = self._in(pre_starts, trials.leads.ends)
        self.pre_seconds = to_seconds(trials.leads.ends - pre_starts)

        # A response at a session's first instant belongs to its first gap.
        timeline = experience.timeline
        opens_session = gaps.starts == timeline.starts[timeline.session_of(gaps.starts)]
        gap_counts = self._in(gaps.starts - opens_session, gaps.ends)[0]
        self.cue_total, self.cue_total_s = np.cumsum(self.counts), np.cumsum(self.seconds)
        self.between_total = np.concatenate([[0], np.cumsum(gap_counts)])[trials.gaps_before]
        between_ticks = np.concatenate([[0], np.cumsum(gaps.ends - gaps.starts)])[trials.gaps_before]
        self.between_total_s = to_seconds(between_ticks)

    def _in(self, starts: Integers, ends: Integers) -> tuple[Integers, Integers, Integers]:
        return responding_in(self.responses.starts, self.responses.ends, starts, ends)

    @cached_property
    def cue_rate(self) -> Gamma:
        return Gamma.jeffreys().observe(self.cue_total, self.cue_total_s)

    @cached_property
    def between_rate(self) -> Gamma:
        return Gamma.jeffreys().observe(self.between_total, self.between_total_s)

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

    def columns(self, *, lasting: bool) -> dict[str, Floats | Integers]:
        rate, pre_rate = self.counts / self.seconds, self.pre_counts / self._known_pre_seconds
        timed = 1.0 if lasting else np.nan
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
            "latency_s": np.where(self._latencies < 0, np.nan, to_seconds(self._latencies)),
            "cue_rate_estimate_per_s": self.cue_rate.mean,
            "between_rate_estimate_per_s": self.between_rate.mean,
            "ndkl_nats": self.ndkl,
        }
