"""The calibrated evidence that responding follows a cue, trial by trial."""

from dataclasses import dataclass

import numpy as np

from contingo.analyses.pavlovian.scores import bet_on_trials, new_history
from contingo.analyses.pavlovian.settings import PavlovianSettings
from contingo.analyses.pavlovian.trials import Trials
from contingo.common.arrays import Booleans, Floats, Integers
from contingo.record.intervals import Intervals, Response
from contingo.record.timeline import to_ticks
from contingo.stats.betting import STAKES, Wealth

MEASURES = ("count", "time")


@dataclass(frozen=True, eq=False)
class Evidence:
    """ln(e-value) after each trial, for and against the expected direction, and for each measure alone.

    The rest is as ``bet_on_trials`` returns it.
    """

    expected: Floats
    opposite: Floats
    by_measure: Floats
    scores: Floats
    window_ticks: Integers
    steady: Booleans


class Gambler:
    """The running bets on one response to one cue. Trials may come all at once or one at a time."""

    def __init__(self, settings: PavlovianSettings, response: Response) -> None:
        measures = 1 if response.off is None else len(MEASURES)
        self._ticks = int(to_ticks(settings.after_outcome_s)), int(to_ticks(settings.resolution_s))
        # An animal's starting wealth is shared among its cues and responses, so that its chance of any false
        # verdict at all is alpha.
        self._log_share = -np.log(len(settings.cues or [1]) * len(settings.named_responses))
        self._history = new_history(measures)
        self._wealths = [[Wealth() for _ in range(measures)] for _ in ("expected", "opposite")]

    def bet(self, responses: Intervals, outcomes: Integers, edges: Integers, signs: Integers) -> Evidence:
        """``signs`` gives each trial's expected direction, which only earlier trials may have decided."""
        factors, scores, lengths, steady = bet_on_trials(
            responses.starts,
            responses.ends,
            outcomes,
            edges,
            signs,
            self._history,
            self._wealths[0][0].steps,
            *self._ticks,
            STAKES,
        )
        expected, opposite = (
            self._log_share + np.array([wealth.update(rows) for wealth, rows in zip(*side, strict=True)])
            for side in zip(self._wealths, factors, strict=True)
        )
        return Evidence(_mean_wealth(expected), _mean_wealth(opposite), expected, scores, lengths, steady)


def edges_of(trials: Trials) -> Integers:
    return np.array([trials.leads.starts, trials.leads.ends, trials.windows.starts, trials.windows.ends])


def _mean_wealth(log_wealths: Floats) -> Floats:
    top = log_wealths.max(axis=0)
    mean: Floats = top + np.log(np.exp(log_wealths - top).mean(axis=0))
    return mean
