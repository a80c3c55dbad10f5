"""The calibrated verdict on one animal's one response to one cue, and what limits it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from contingo.analyses.pavlovian.evidence import MEASURES, Gambler, edges_of, log_total
from contingo.analyses.pavlovian.trials import Exposure, Trials
from contingo.analyses.verdicts import verdict_columns
from contingo.common.arrays import Integers
from contingo.record.intervals import Intervals, Response
from contingo.record.notes import NoteKind
from contingo.stats.betting import Verdict
from contingo.stats.onset import estimate_onset

MOST_OF_CUE = 0.9

Row = dict[str, Any]


class Learning:
    """``signs`` is the direction that the outcomes call for on each trial.

    ``expected`` is ln(e-value) by trial for a change in that direction, and ``against`` for the opposite one.
    """

    def __init__(
        self, exposure: Exposure, trials: Trials, response: Response, responses: Intervals, signs: Integers
    ) -> None:
        self._settings = settings = exposure.settings
        gambler = Gambler(settings, response)
        bets = gambler.bet(responses, exposure.all_outcomes, edges_of(trials))
        by_measure = gambler.ledger().update(bets.toward(signs))
        self.expected = log_total(by_measure)
        self.against = log_total(gambler.ledger().update(bets.toward(-signs)))
        either = np.concatenate([gambler.ledger().update(side) for side in bets.factors]) - np.log(2)
        self.verdict, self._opposite, self._responds, *self._by_measure = (
            Verdict.of(wealth, settings.alpha)
            for wealth in (self.expected, self.against, log_total(either), *by_measure)
        )
        self.measure, self._tested = MEASURES[by_measure.max(axis=1).argmax()], bool(signs.any())

        self.scored_ticks = ticks = bets.window_ticks
        shares = (ticks / (trials.windows.ends - trials.windows.starts))[ticks > 0]
        self._scored, self._share = len(shares), float(np.median(shares)) if len(shares) else np.nan
        self._steady = bool(2 * np.count_nonzero(bets.steady) > self._scored)
        self.onset = None
        if detected := self.verdict.detected:
            leading = by_measure[:, detected - 1].argmax()
            self.onset = estimate_onset(signs * bets.scores[leading], self.expected, detected)

    def subject_row(self) -> Row:
        return {
            "measure": self.measure,
            **_learned(self.verdict),
            **dict(
                zip(("trial_onset", "trial_onset_low", "trial_onset_high"), self.onset or (), strict=False)
            ),
            "opposite": self._opposite.detected is not None,
            "opposite_peak_e_value": self._opposite.peak_e_value,
            "tested": self._tested,
            "responds": self._responds.detected is not None,
            "trial_responds": self._responds.detected,
            "trials_scored": self._scored,
            "scored_share": self._share,
            "steady_intervals": self._steady,
        }

    def measure_rows(self) -> Iterator[Row]:
        """Each measure's part of the e-value, so that a verdict on either still holds the one alpha."""
        for measure, verdict in zip(MEASURES, self._by_measure, strict=False):
            yield {"measure": measure, **_learned(verdict)}

    def remarks(self, *, responded: bool) -> Iterator[tuple[NoteKind, str]]:
        if unscored := len(self.scored_ticks) - self._scored:
            reason = (
                f"{unscored} of {len(self.scored_ticks)} trials add no calibrated evidence: they, or all the "
                f"time before them, lie within after_outcome_s = {self._settings.after_outcome_s:g} s of an "
                "outcome or have no interval to compare with. Every other measure includes them."
            )
            yield "dropped", reason
        if self._share < MOST_OF_CUE:
            reason = (
                f"the calibrated evidence uses about the first {self._share:.0%} of each cue, because an "
                "outcome comes then or the intervals hold no longer control windows."
            )
            yield "assumed", reason
        if self._steady:
            reason = (
                "the intervals between cues hardly vary, so responding to the cue cannot be told from "
                "responding to the clock."
            )
            yield "caution", reason
        if not responded:
            yield "caution", "this animal never made the response. Check the sensor and the event's name."
        if not self._tested:
            reason = (
                "the outcomes so far give no reason to expect more or less responding, so learning was "
                "not tested. See the column `responds`, or state a direction."
            )
            yield "caution", reason


def _learned(verdict: Verdict) -> Row:
    return {
        "learned": verdict.detected is not None,
        "trial_detected": verdict.detected,
        **verdict_columns(verdict),
    }
