"""Where the rate of responding in the cue changed, as in extinction and reversal."""

from typing import NamedTuple

import numpy as np

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.common.arrays import Integers
from contingo.record.intervals import Intervals
from contingo.stats.change_points import change_points, parse_rates
from contingo.stats.shifts import calibrated_changes


class Change(NamedTuple):
    """``trial`` is the first after the change. The rates are those of the stretches on either side."""

    trial: int
    rate_before_per_s: float
    rate_after_per_s: float
    sign: int
    trial_detected: int | None = None


def published_changes(
    behaviour: Behaviour, windows: Intervals, responses: Intervals, resolution: int
) -> dict[str, list[Change]]:
    """Gallistel, Fairhurst & Balsam's change points in the count per trial, and Harris & Gallistel's."""
    return {
        "change_point": _changes(behaviour, change_points(behaviour.counts)),
        "rate_parser": _changes(behaviour, _parsed_cuts(behaviour, windows, responses, resolution)),
    }


def _parsed_cuts(behaviour: Behaviour, windows: Intervals, responses: Intervals, resolution: int) -> Integers:
    """The parser takes the waits between responses on a clock that runs only in the cue."""
    trials = np.repeat(np.arange(len(windows)), behaviour.counts)
    skipped = (
        np.searchsorted(responses.ends, windows.starts, "right") - behaviour.cue_total + behaviour.counts
    )
    onsets = np.maximum(responses.starts[np.arange(len(trials)) + skipped[trials]], windows.starts[trials])
    cue_clock = onsets - (windows.ends - np.cumsum(windows.ends - windows.starts))[trials]
    cuts = parse_rates(np.maximum(np.diff(cue_clock, prepend=0), resolution))
    # A cut falls inside a trial. It moves to that trial's nearer edge, counted in responses.
    cut_trials = trials[cuts - 1]
    late = 2 * (behaviour.cue_total[cut_trials] - cuts) < behaviour.counts[cut_trials]
    edges: Integers = np.unique(cut_trials + late)
    return edges[(edges > 0) & (edges < len(windows))]


def elevation_changes(behaviour: Behaviour, measure: str, alpha: float) -> list[Change]:
    """Calibrated changes in how far the cue lifts a measure above its pre-cue level."""
    cue, before = (
        (behaviour.inside, behaviour.pre_inside)
        if measure == "time"
        else (behaviour.counts, behaviour.pre_counts)
    )
    known = np.flatnonzero(behaviour.pre_seconds > 0)
    lifts = cue[known] / behaviour.seconds[known] - before[known] / behaviour.pre_seconds[known]
    shifts = calibrated_changes(lifts.round(9), alpha)
    cuts = known[[shift.onset - 1 for shift in shifts]]
    return [
        change._replace(sign=shift.sign, trial_detected=int(known[shift.detected - 1]) + 1)
        for change, shift in zip(_changes(behaviour, cuts), shifts, strict=True)
    ]


def _changes(behaviour: Behaviour, cuts: Integers) -> list[Change]:
    firsts = np.concatenate([[0], cuts])
    rates = (np.add.reduceat(behaviour.counts, firsts) / np.add.reduceat(behaviour.seconds, firsts)).tolist()
    return list(
        map(Change, (cuts + 1).tolist(), rates, rates[1:], np.sign(np.diff(rates)).astype(int).tolist())
    )
