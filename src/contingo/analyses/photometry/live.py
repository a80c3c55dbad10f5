"""Photometry evidence for use inside a rig's task code."""

import math

import numpy as np
from numpy.typing import ArrayLike

from contingo.analyses.photometry.locked import Locked
from contingo.analyses.photometry.settings import PRIOR, WINDOW_S, PhotometrySettings
from contingo.analyses.verdicts import RunningVerdict
from contingo.common.errors import InputError
from contingo.record import Signal
from contingo.stats.checks import floats, require, sequence
from contingo.stats.normal_gamma import NormalGamma
from contingo.stats.signals import usable
from contingo.stats.templates import CONTROL_WINDOWS, correlation_ndkl, shapes


class PhotometryEvidence(RunningVerdict):
    """The response to one kind of event, a trial at a time, in constant time and memory.

    Each trial needs the signal from ``lead_s`` before its event to ``window_s`` after it. The published
    ``ndkl_nats`` rests on a template of later trials, so it is missing unless a ``template`` is given.
    """

    def __init__(
        self,
        rate_hz: float,
        *,
        window_s: float = WINDOW_S,
        template: ArrayLike | None = None,
        prior: tuple[float, float, float, float] = PRIOR,
        alpha: float = 0.05,
    ) -> None:
        super().__init__(alpha)
        table = {"rate_hz": rate_hz, "onset_s": 0}
        PhotometrySettings.parse({"signal": "signal", "table": table, "window_s": window_s, "prior": prior})
        self._locked = Locked(window_s, 1 / rate_hz)
        self.lead_s, self.window_s = CONTROL_WINDOWS * window_s, window_s
        self.trials, self._correlations, self.posterior = 0, 0, NormalGamma(*prior)
        self._template = None if template is None else shapes(sequence(template, "the template"))
        if self._template is not None and len(self._template) != (samples := self._locked.offsets_s.shape[1]):
            raise InputError(f"the template has {len(self._template)} samples, but a window has {samples}.")
        # Compile now, and not while an animal waits.
        Locked(window_s, 1 / rate_hz).update(Signal(np.empty(0), np.empty(0)), np.zeros(1))

    @property
    def responds(self) -> bool:
        return self.detected is not None

    @property
    def ndkl_nats(self) -> float:
        return float(correlation_ndkl(self.posterior, self._correlations)) if self._correlations else math.nan

    def trial(self, event_s: float, times_s: ArrayLike, values: ArrayLike) -> None:
        """One event, and the samples around it on the same clock. With too few, the trial is a gap."""
        stamps, samples = floats(times_s, "the times"), floats(values)
        if stamps.ndim != 1 or stamps.shape != samples.shape:
            raise InputError(
                f"give one time for each value, not {stamps.shape} times and {samples.shape} values."
            )
        require(math.isfinite(event_s), floats(event_s), "the event's time must be finite")
        windows, log_wealth = self._locked.update(
            Signal(*usable(stamps, samples)), np.array([float(event_s)])
        )
        self.trials += 1
        self._judge(log_wealth[0], self.trials)
        if self._template is not None and not np.isnan(correlation := shapes(windows[0, 1]) @ self._template):
            self.posterior, self._correlations = self.posterior.update([correlation]), self._correlations + 1

    def end_session(self) -> None:
        """Later events are on a new clock."""
        self._locked.begin_session()
