"""Operant evidence for use inside a rig's task code."""

import math
from copy import deepcopy

import numpy as np

from contingo.analyses.operant.analysis import MEASURES, OperantSettings
from contingo.analyses.operant.published import Associations
from contingo.analyses.verdicts import RunningVerdict
from contingo.common.errors import InputError
from contingo.common.ticks import TICKS_PER_SECOND
from contingo.record.session import MOST_SECONDS
from contingo.stats.credit import LONGEST_DELAY_S, Credit
from contingo.stats.information import RESOLUTION_S

RESPONSES_AT_ONCE = 256


class OperantEvidence(RunningVerdict):
    """One response's evidence, an event at a time, in constant time and memory.

    Times count from the session's start. ``measures`` holds the published measures after the last outcome,
    named as in the ``outcomes`` table.

    >>> evidence = OperantEvidence()
    >>> evidence.response(48.0)
    >>> evidence.outcome(168.0)
    >>> round(evidence.measures["prospective_bits"], 2)
    0.49
    """

    def __init__(
        self,
        *,
        alpha: float = 0.05,
        longest_delay_s: float = LONGEST_DELAY_S,
        resolution_s: float = RESOLUTION_S,
        earlier_s: float = 0.0,
        earlier_outcomes: int = 0,
    ) -> None:
        super().__init__(alpha)
        limits = {"longest_delay_s": longest_delay_s, "resolution_s": resolution_s}
        OperantSettings.parse({"response": "response", "outcome": "outcome", **limits})
        self.outcomes = 0
        self.measures = dict.fromkeys(MEASURES, math.nan)
        self._sums = Associations(resolution_s, earlier_s, earlier_outcomes), Credit(longest_delay_s)
        self._responses: list[int] = []
        self._session_start, self._latest, self._outcome_tick = 0, 0, -1
        self._before_outcome: dict[str, object] = {}
        # Compile now, and not while an animal waits.
        Credit(longest_delay_s).update(np.zeros(1, dtype=np.int64), np.ones(1, dtype=np.int64))

    @property
    def contingent(self) -> bool:
        return self.detected is not None

    def response(self, time_s: float) -> None:
        if (tick := self._tick(time_s)) == self._outcome_tick:
            # A response on an outcome's own tick precedes it, in whichever order the rig reports them.
            outcomes = self.outcomes
            vars(self).update(self._before_outcome)
            self.response(time_s)
            while self.outcomes < outcomes:
                self.outcome(time_s)
            return
        self._responses.append(tick)
        if len(self._responses) >= RESPONSES_AT_ONCE:
            self._take([])

    def outcome(self, time_s: float) -> None:
        if (tick := self._tick(time_s)) != self._outcome_tick:
            self._before_outcome = {}
            self._before_outcome = deepcopy(vars(self))
        self._outcome_tick = tick
        self._take([tick])

    def end_session(self, time_s: float) -> None:
        """Close the session. Later times count from the start of the next."""
        self._session_start = self._latest = self._tick(time_s) + 1
        self._take([])
        self._sums[1].begin_session(self._session_start)

    def _tick(self, time_s: float) -> int:
        latest_s = (self._latest - self._session_start) / TICKS_PER_SECOND
        if not latest_s - 0.5 / TICKS_PER_SECOND < time_s < MOST_SECONDS:
            raise InputError(
                f"an event at {time_s} s cannot follow one at {latest_s} s. Give events in order, in seconds "
                "from the session's start, and call end_session between sessions."
            )
        self._latest = self._session_start + round(time_s * TICKS_PER_SECOND)
        return self._latest

    def _take(self, outcomes: list[int]) -> None:
        events = np.array(self._responses, dtype=np.int64), np.array(outcomes, dtype=np.int64)
        self._responses = []
        published, log_wealth = self._sums[0].update(*events), self._sums[1].update(*events)
        if outcomes:
            self.outcomes += 1
            self.measures = {name: float(published[name][0]) for name in MEASURES}
            self._judge(log_wealth[0], self.outcomes)
