"""The calibrated evidence that responding follows a cue, trial by trial."""

from dataclasses import dataclass

import numpy as np

from contingo.analyses.pavlovian.scores import bet_on_trials, new_history
from contingo.analyses.pavlovian.settings import PavlovianSettings
from contingo.analyses.pavlovian.trials import Trials
from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.compiled import compiled
from contingo.common.ticks import to_ticks
from contingo.record.intervals import Intervals, Response
from contingo.stats.betting import STAKES, Wealth

MEASURES = ("count", "time")


@dataclass(frozen=True, eq=False)
class Bets:
    """As ``bet_on_trials`` returns them."""

    factors: Floats
    scores: Floats
    window_ticks: Integers
    steady: Booleans

    def toward(self, signs: Integers) -> Floats:
        """The factors by measure, trial and stake, on each trial's side. A sign of 0 places no bet."""
        return _on_sides(self.factors, signs)


@compiled
def _on_sides(factors: Floats, signs: Integers) -> Floats:
    chosen = np.ones(factors.shape[1:])
    for measure, trial, stake in np.ndindex(chosen.shape):
        if signs[trial]:
            chosen[measure, trial, stake] = factors[int(signs[trial] < 0), measure, trial, stake]
    return chosen


class Gambler:
    """Places the bets on one response to one cue. Trials may come all at once or one at a time."""

    def __init__(self, settings: PavlovianSettings, response: Response) -> None:
        self._measures = 1 if response.off is None else len(MEASURES)
        self._ticks = int(to_ticks(settings.after_outcome_s)), int(to_ticks(settings.resolution_s))
        self._history, self._trials = new_history(self._measures), 0
        self._verdicts = len(settings.cues or [1]) * len(settings.named_responses)

    def bet(self, responses: Intervals, outcomes: Integers, edges: Integers) -> Bets:
        earlier, self._trials = self._trials, self._trials + edges.shape[1]
        return Bets(
            *bet_on_trials(
                responses.starts,
                responses.ends,
                outcomes,
                edges,
                self._history,
                earlier,
                *self._ticks,
                STAKES,
            )
        )

    def ledger(self) -> "Ledger":
        """An animal's starting wealth is shared among its cues, responses and measures, so that its chance of
        any false verdict at all is alpha.
        """
        return Ledger(self._measures, 1 / (self._verdicts * self._measures))


class Ledger:
    """The wealth of one line of bets, measure by measure."""

    def __init__(self, measures: int, share: float) -> None:
        self._wealths, self._log_share = [Wealth() for _ in range(measures)], float(np.log(share))

    def update(self, factors: Floats) -> Floats:
        """ln(wealth) by measure and trial. The e-value is the sum over measures: see ``log_total``."""
        return self._log_share + np.array(
            [w.update(rows) for w, rows in zip(self._wealths, factors, strict=True)]
        )


def log_total(log_wealths: Floats) -> Floats:
    top = log_wealths.max(axis=0)
    total: Floats = top + np.log(np.exp(log_wealths - top).sum(axis=0))
    return total


def edges_of(trials: Trials) -> Integers:
    return np.array([trials.leads.starts, trials.leads.ends, trials.windows.starts, trials.windows.ends])
