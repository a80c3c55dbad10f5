"""The signal around one kind of event, and the calibrated evidence in it. Batch and live share this."""

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.record import Signal
from contingo.stats.signals import sample_at, sample_step_s
from contingo.stats.templates import CONTROL_WINDOWS, TemplateBets

LEAST_SAMPLES, MOST_SAMPLES = 3, 2000
SAMPLES_AT_ONCE = 2_000_000


class Locked:
    """Windows of the samples in (0, window_s] from each event, ``step_s`` apart."""

    def __init__(self, window_s: float, step_s: float) -> None:
        self._window_s = window_s
        step_s = max(step_s, window_s / MOST_SAMPLES)
        if (samples := int(window_s / step_s + 1e-3)) < LEAST_SAMPLES:
            raise InputError(
                f"a window of {window_s:g} s holds {samples} samples of a signal at {1 / step_s:g} Hz, and a "
                f"correlation needs {LEAST_SAMPLES}. Lengthen window_s, or check the signal's time unit."
            )
        steps = np.arange(1 - CONTROL_WINDOWS * samples, samples + 1)
        self.offsets_s = steps.reshape(-1, samples) * step_s
        self._bets, self._log_wealth, self.bets_made = TemplateBets(samples), 0.0, 0
        self.begin_session()

    def begin_session(self) -> None:
        self._last_event_s = -np.inf

    def update(self, signal: Signal, events_s: Floats) -> tuple[Floats, Floats]:
        """Each event's windows before and after, NaN where a sample is missing, and ln(e-value)."""
        parts = np.array_split(events_s, 1 + len(events_s) * self.offsets_s.size // SAMPLES_AT_ONCE)
        windows, log_wealth = zip(*(self._update(signal, part) for part in parts), strict=True)
        return np.concatenate(windows), np.concatenate(log_wealth)

    def _update(self, signal: Signal, events_s: Floats) -> tuple[Floats, Floats]:
        wanted_s = events_s[:, None, None] + self.offsets_s
        step_s = sample_step_s(signal.times_s)
        windows = sample_at(signal.times_s, signal.values, wanted_s, step_s) if step_s else wanted_s + np.nan
        # An event in the window of the one before would meet a template that holds its own noise.
        times_s = np.append(self._last_event_s, events_s)
        counted = (np.diff(times_s) >= self._window_s - 1e-6) & (np.ptp(windows[:, -1], axis=1) > 0)
        log_wealth = np.append(self._log_wealth, self._bets.update(windows[counted]))
        self._last_event_s, self._log_wealth = times_s[-1], log_wealth[-1]
        self.bets_made += int((np.ptp(windows[counted, :-1], axis=2) > 0).any(axis=1).sum())
        return windows[:, -2:].copy(), log_wealth[np.cumsum(counted)]
