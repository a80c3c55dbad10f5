"""The Pavlovian evidence one event at a time, for use inside a rig's task code."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from contingo.analyses.pavlovian.evidence import Gambler, log_total
from contingo.analyses.pavlovian.settings import SIGNS, PavlovianSettings
from contingo.analyses.pavlovian.stimulus import Stimulus
from contingo.analyses.verdicts import RunningVerdict
from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError, suggest
from contingo.common.ticks import TICKS_PER_SECOND
from contingo.record.intervals import Intervals
from contingo.record.sweeps import responding_in
from contingo.stats.divergence import ndkl_of_rates

STILL_OPEN = 2**62


@dataclass
class _Showing:
    lead: tuple[int, int]
    start: int
    end: int = STILL_OPEN


class PavlovianEvidence(RunningVerdict):
    """``e_value``, ``detected`` and ``ndkl_nats`` for one cue and response, equal to the batch analysis.

    ``settings`` are those of a [pavlovian] table, and a trace gap must be stated in them. Only the events
    since the last trial are kept. A trial counts once an event, ``advance`` or ``end_session`` shows that it
    is over.
    """

    def __init__(
        self,
        settings: PavlovianSettings | Mapping[str, Any],
        cue: str | None = None,
        response: str | None = None,
    ) -> None:
        self._settings = settings = PavlovianSettings.parse(settings, within="pavlovian")
        super().__init__(settings.alpha)
        self._cues, self._name = settings.named_cues, _chosen(cue, settings.named_cues, "cue")
        self._response = settings.named_responses[_chosen(response, settings.named_responses, "response")]
        self._outcome_names, self._gambler = settings.all_outcomes, Gambler(settings, self._response)
        self.trials, self.ndkl_nats = 0, 0.0
        self._declared = SIGNS.get(self._cues[self._name].direction or "")
        self._sign = self._declared or 0
        # Running totals: outcomes and ticks by state, then responses and ticks in the cue and between cues.
        self._given, self._responded = np.zeros((2, 3, 1), dtype=np.int64), np.zeros((2, 2), dtype=np.int64)
        self._ons: list[int] = []
        self._offs: list[int] = []
        self._outcomes: list[int] = []
        self._own_outcomes: list[int] = []
        self._sessions = self._now = 0
        self._overtaken: int | None = None
        self._begin_session(0)
        # Compiled now, so that the first trial of a session does not wait for it.
        self._ledger = self._gambler.ledger()
        self._bet(np.empty((4, 0), np.int64))
        self._count(0, 0)

    @property
    def learned(self) -> bool:
        return self.detected is not None

    def event(self, name: str | int, time_s: float) -> None:
        """Take the next event, at seconds from the session's start. Events that play no part are ignored."""
        self.advance(time_s)
        name, now = str(name), self._now
        visiting = bool(self._offs) and self._offs[-1] == STILL_OPEN
        if name in self._response.on:
            if visiting:
                self._offs[-1], self._overtaken = self._ons[-1], now
            self._ons.append(now)
            self._offs.append(STILL_OPEN if self._response.off else now)
        if name in (self._response.off or ()) and visiting:
            # An exit on an entry's own tick ends the earlier visit, in whichever order the rig reports them.
            self._offs[-2 if self._overtaken == now and len(self._offs) > 1 else -1] = now
            self._overtaken = None
        if name in self._outcome_names:
            self._outcomes.append(now)
        if name in (self._cues[self._name].outcome or ()):
            self._own_outcomes.append(now)
        for cue_name, cue in self._cues.items():
            if name in (cue.off or ()) and cue_name in self._shown:
                self._cue_off(cue_name, now)
            if name in cue.on:
                self._cue_on(cue_name)

    def advance(self, time_s: float) -> None:
        """Let time pass with no event."""
        if not math.isfinite(time_s) or (now := self._origin + _ticks(time_s)) < self._now:
            raise InputError(
                f"the time {time_s} s is out of order. Call end_session() when the clock restarts."
            )
        self._now = now
        for name, showing in list(self._shown.items()):
            if showing.end <= now:
                self._cue_off(name, showing.end)
        if self._waiting and now > self._busy_until + _ticks(self._settings.resolution_s):
            self._score(self._waiting, now)

    def end_session(self, time_s: float | None = None) -> None:
        """End the session at this time, or at its last event. The next one's clock starts from 0."""
        if time_s is not None:
            self.advance(time_s)
        if self._offs and self._offs[-1] == STILL_OPEN:
            self._offs[-1] = self._now
        if self._waiting:
            self._score(self._waiting, self._now)
        self._close_gap()
        self._count_gaps(self._now)
        self._sessions += 1
        self._begin_session(self._now + 1)

    def _begin_session(self, origin: int) -> None:
        self._origin = self._now = self._occupied_until = self._busy_until = origin
        self._lead = (origin, origin)
        self._shown: dict[str, _Showing] = {}
        self._waiting: _Showing | None = None
        self._gaps: list[tuple[int, int]] = []

    def _cue_on(self, name: str) -> None:
        if name == self._name and self._waiting:
            self._score(self._waiting, self._now)
        if broken := self._shown.pop(name, None):
            self._occupied_until, self._busy_until = (
                max(t, broken.start) for t in (self._occupied_until, self._busy_until)
            )
        self._close_gap()
        if not self._shown and self._now > self._busy_until:
            self._lead = (self._busy_until, self._now)
        duration_s = self._cues[name].duration_s
        self._shown[name] = _Showing(
            self._lead, self._now, self._now + _ticks(duration_s) if duration_s else STILL_OPEN
        )

    def _cue_off(self, name: str, end: int) -> None:
        showing, cue = self._shown.pop(name), self._cues[name]
        showing.end = end
        self._occupied_until = max(self._occupied_until, end, showing.start + _ticks(cue.window_s))
        self._busy_until = max(self._busy_until, self._occupied_until, end + _ticks(cue.trace_s))
        if name == self._name and end > showing.start:
            self._waiting = showing

    def _close_gap(self) -> None:
        if not self._shown and self._now > self._occupied_until:
            self._gaps.append((self._occupied_until, self._now))

    def _count_gaps(self, until: int) -> None:
        while self._gaps and self._gaps[0][1] <= until:
            start, end = self._gaps.pop(0)
            self._responded[1] += self._count(start - (start == self._origin), end), end - start

    def _score(self, trial: _Showing, limit: int) -> None:
        cue, self._waiting = self._cues[self._name], None
        window_end = min(trial.start + _ticks(cue.window_s), limit) if cue.window_s else trial.end
        edges = np.array([*trial.lead, trial.start, window_end])[:, None]
        self.trials += 1
        self._judge(self._bet(edges)[0], self.trials)

        self._count_gaps(trial.start)
        self._responded[0] += self._count(trial.start, window_end), window_end - trial.start
        self.ndkl_nats = float(ndkl_of_rates(*(self._responded / [1, TICKS_PER_SECOND]).ravel()))

        end, late = min(trial.end + _ticks(cue.trace_s), limit), _ticks(self._settings.resolution_s)
        before, by_offset, by_end = (
            bisect_right(self._own_outcomes, min(edge, limit))
            for edge in (trial.start, trial.end + late, end + late)
        )
        self._given[0, :, 0] += by_offset - before, by_end - by_offset, by_end
        self._given[1, :2, 0] += trial.end - trial.start, end - trial.end
        self._given[1, 2, 0] = end - self._sessions
        self._sign = int(Stimulus(self._given[0], self._given[1], self._declared).next_signs[0])

        # The last outcome stays, since the time after it is left out.
        past = bisect_left(self._offs, trial.lead[0])
        del self._ons[:past], self._offs[:past], self._own_outcomes[:by_end]
        del self._outcomes[: max(bisect_left(self._outcomes, trial.lead[0]) - 1, 0)]

    def _bet(self, edges: Integers) -> Floats:
        ons, offs, outcomes = _arrays(self._ons, self._offs, self._outcomes)
        bets = self._gambler.bet(Intervals(ons, offs), outcomes, edges)
        return log_total(self._ledger.update(bets.toward(np.full(edges.shape[1], self._sign))))

    def _count(self, start: int, end: int) -> int:
        return int(responding_in(*_arrays(self._ons, self._offs, [start], [end]))[0][0])


def _ticks(seconds: float | None) -> int:
    return round((seconds or 0) * TICKS_PER_SECOND)


def _arrays(*lists: list[int]) -> list[Integers]:
    return [np.array(ticks, dtype=np.int64) for ticks in lists]


def _chosen(name: str | None, named: Mapping[str, object], kind: str) -> str:
    if name is None and len(named) == 1:
        return next(iter(named))
    if name not in named:
        raise InputError(f"say which {kind} to follow, with {kind}=NAME. {suggest(name or '', named)}")
    return str(name)
