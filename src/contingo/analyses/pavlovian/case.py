"""One animal's one response to one cue: its verdict, and its rows in each table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.changes import count_changes, elevation_changes, parsed_changes
from contingo.analyses.pavlovian.criteria import published_criteria
from contingo.analyses.pavlovian.evidence import MEASURES, Gambler, edges_of, log_total
from contingo.analyses.pavlovian.sham import sham_check
from contingo.analyses.pavlovian.stimulus import STATES, Stimulus
from contingo.analyses.pavlovian.trials import Experience
from contingo.analyses.verdicts import evidence_columns, verdict_columns
from contingo.common.seeds import named_stream
from contingo.record.intervals import Intervals, Response
from contingo.record.notes import NoteKind
from contingo.record.timeline import to_seconds
from contingo.stats.betting import Verdict
from contingo.stats.divergence import ndkl_slope
from contingo.stats.onset import estimate_onset

DIRECTIONS = {1: "increase", -1: "decrease"}
MOST_OF_CUE = 0.9
Row = dict[str, Any]


class Case:
    """The cue must have at least one trial."""

    def __init__(self, experience: Experience, cue: str, response: Response, responses: Intervals) -> None:
        self.experience, self.cue, self.response = experience, cue, response
        self.settings = settings = experience.settings
        self.trials = experience.trials[cue]
        self.stimulus = Stimulus.of(experience, cue)
        self.given = self.stimulus.columns(settings.resolution_s)
        self.behaviour = Behaviour(experience, self.trials, responses)
        self.signs = self.stimulus.signs
        gambler = Gambler(settings, response)
        self.bets = bets = gambler.bet(responses, experience.all_outcomes, edges_of(self.trials))
        self.by_measure = gambler.ledger().update(bets.toward(self.signs))
        self.expected = log_total(self.by_measure)
        self.against = log_total(gambler.ledger().update(bets.toward(-self.signs)))
        either = np.concatenate([gambler.ledger().update(side) for side in bets.factors]) - np.log(2)
        self.verdict, self.opposite, self.responds = (
            Verdict.of(wealth, settings.alpha) for wealth in (self.expected, self.against, log_total(either))
        )
        self.steady = bool(2 * bets.steady.sum() > np.count_nonzero(bets.window_ticks))
        shares = (bets.window_ticks / (self.trials.windows.ends - self.trials.windows.starts))[
            bets.window_ticks > 0
        ]
        self.scored_share = float(np.median(shares)) if len(shares) else np.nan
        self.measure = int(np.argmax(self.by_measure.max(axis=1)))
        detected = self.verdict.detected
        self.sign = int(
            self.signs[detected - 1] if detected else self.stimulus.declared or self.stimulus.effects[-1]
        )
        self.criteria = {"calibrated": detected, **published_criteria(experience, self.behaviour, self.sign)}

    def subject_row(self) -> Row:
        behaviour, detected, scored = self.behaviour, self.verdict.detected, self.bets.window_ticks > 0
        counts = self.stimulus.conditional_counts
        row = {
            "measure": MEASURES[self.measure],
            "trials": len(self.trials),
            "direction": DIRECTIONS.get(self.sign),
            **_learned(self.verdict),
            "opposite": self.opposite.detected is not None,
            "opposite_peak_e_value": self.opposite.peak_e_value,
            "tested": bool(self.signs.any()),
            "responds": self.responds.detected is not None,
            "trial_responds": self.responds.detected,
            "trial_appeared": self.criteria["appeared"],
            "trial_decisive": self.criteria["decisive"],
            "ndkl_nats": behaviour.ndkl[-1],
            "ndkl_nats_per_trial": ndkl_slope(behaviour.ndkl),
            **{name: column[-1] for name, column in self.given.items()},
            "conditional_state": (*STATES, None)[int(self.given["conditional_state"][-1])],
            "predictive": bool(self.stimulus.predictive[-1]),
            "trace_s": float(to_seconds(self.experience.traces[self.cue])),
            "outcomes": int(counts[-1]),
            "trials_scored": int(scored.sum()),
            "scored_share": self.scored_share,
            "steady_intervals": self.steady,
            "cue_responses": int(behaviour.cue_total[-1]),
            "cue_s": behaviour.cue_total_s[-1],
            "between_responses": int(behaviour.between_total[-1]),
            "between_s": behaviour.between_total_s[-1],
        }
        if detected:
            leading = int(np.argmax(self.by_measure[:, detected - 1]))
            onset = estimate_onset(self.signs * self.bets.scores[leading], self.expected, detected)
            row |= dict(zip(("trial_onset", "trial_onset_low", "trial_onset_high"), onset, strict=True))
            row["outcomes_to_acquisition"] = int(counts[onset.estimate - 2]) if onset.estimate > 1 else 0
        return row

    def trial_columns(self) -> Row:
        return {
            "trial": np.arange(1, len(self.trials) + 1),
            "onset_s": self.experience.timeline.session_seconds(self.trials.shown.starts),
            **self.behaviour.columns(lasting=self.response.off is not None),
            **evidence_columns(self.expected),
            "opposite_log10_e_value": self.against / np.log(10),
            "scored_s": to_seconds(self.bets.window_ticks),
            **self.given,
        }

    def measure_rows(self) -> Iterator[Row]:
        """Each measure's part of the e-value, so that a verdict on either still holds the one alpha."""
        for measure, log_wealth in zip(MEASURES, self.by_measure, strict=False):
            yield {"measure": measure, **_learned(Verdict.of(log_wealth, self.settings.alpha))}

    def criterion_rows(self) -> Iterator[Row]:
        return ({"criterion": name, "trial": trial} for name, trial in self.criteria.items())

    def change_rows(self) -> Iterator[Row]:
        if self.settings.change_points:
            for method, changes in {
                "calibrated": elevation_changes(self.behaviour, MEASURES[self.measure], self.settings.alpha),
                "change_point": count_changes(self.behaviour),
                "rate_parser": parsed_changes(self.behaviour, self.experience.resolution),
            }.items():
                for change in changes:
                    yield {"method": method, "direction": DIRECTIONS.get(change.sign), **change._asdict()}

    def sham_rows(self) -> Iterator[Row]:
        if self.settings.sham_draws:
            # Seeded by name, so that dropping an animal changes no other animal's draws.
            name = f"{self.experience.timeline.subject.name}\n{self.cue}"
            random = named_stream(self.settings.seed, name)
            draws, fired = sham_check(self.experience, self.behaviour, self.response, self.sign or 1, random)
            yield from ({"criterion": name, "draws": draws, "fired": count} for name, count in fired.items())

    def remarks(self) -> Iterator[tuple[NoteKind, str]]:
        """What limits this verdict."""
        ticks, share = self.bets.window_ticks, self.scored_share
        if unscored := np.count_nonzero(ticks == 0):
            yield (
                "dropped",
                (
                    f"{unscored} of {len(ticks)} trials add no calibrated evidence: they, or all the time "
                    f"before them, lie within after_outcome_s = {self.settings.after_outcome_s:g} s of an "
                    "outcome or have no interval to compare with. Every other measure includes them."
                ),
            )
        if self.scored_share < MOST_OF_CUE:
            yield (
                "assumed",
                (
                    f"the calibrated evidence uses about the first {share:.0%} of each cue, because an "
                    "outcome comes then or the intervals hold no longer control windows."
                ),
            )
        if self.steady:
            yield (
                "caution",
                (
                    "the intervals between cues hardly vary, so responding to the cue cannot be told from "
                    "responding to the clock."
                ),
            )
        if not len(self.behaviour.responses):
            yield "caution", "this animal never made the response. Check the sensor and the event's name."
        if not self.signs.any():
            yield (
                "caution",
                (
                    "the outcomes so far give no reason to expect more or less responding, so learning was "
                    "not tested. See the column `responds`, or state a direction."
                ),
            )


def _learned(verdict: Verdict) -> Row:
    return {
        "learned": verdict.detected is not None,
        "trial_detected": verdict.detected,
        **verdict_columns(verdict),
    }
