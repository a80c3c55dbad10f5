"""One clock's times on another, from pulses that both recorded."""

from dataclasses import dataclass

import numpy as np

from contingo.common.arrays import Floats

# Pulses are timed to a sample or a video frame, and quartz clocks differ by far less than this share.
JITTER_S, MOST_DRIFT = 0.05, 2e-3
PATTERN_INTERVALS = 3
ANCHORS, STARTS_TRIED = 12, 8
FEWEST_PULSES = 5


@dataclass(frozen=True, eq=False)
class Clock:
    """Maps the first clock's times to the second's. ``error_s`` is the worst miss among matched pulses."""

    knots_s: Floats
    offsets_s: Floats
    drift: float
    matched: int
    error_s: float

    def __call__(self, times_s: Floats) -> Floats:
        outside = times_s - np.clip(times_s, self.knots_s[0], self.knots_s[-1])
        return times_s + np.interp(times_s, self.knots_s, self.offsets_s) + self.drift * outside


def align_clocks(pulses_s: Floats, reference_s: Floats) -> Clock | None:
    """Match two records of one train of pulses by their intervals. Either may lack pulses, or have extras.

    None if they do not match, or match in more than one way, as even pulses do when one is missing.
    """
    if len(pulses_s) == len(reference_s) > 0 and _agree(np.diff(pulses_s), np.diff(reference_s)).all():
        return _fit(pulses_s, reference_s)
    fewer = min(len(pulses_s), len(reference_s))
    if fewer < FEWEST_PULSES:
        return None
    patterns = np.lib.stride_tricks.sliding_window_view(np.diff(reference_s), PATTERN_INTERVALS)
    matches: list[tuple[Floats, Floats]] = []
    # Where the reference is the shorter record, only a few of these pulses lie within it.
    anchors = ANCHORS * len(pulses_s) // fewer
    for anchor in np.unique(np.linspace(0, len(pulses_s) - PATTERN_INTERVALS - 1, anchors).astype(int)):
        pattern = np.diff(pulses_s[anchor : anchor + PATTERN_INTERVALS + 1])
        for start in np.flatnonzero(_agree(pattern, patterns).all(axis=1))[:STARTS_TRIED]:
            if not any(reference_s[start] in theirs[ours == pulses_s[anchor]] for ours, theirs in matches):
                matches.append(
                    _follow(pulses_s, reference_s, float(pulses_s[anchor]), float(reference_s[start]))
                )
    matches.sort(key=lambda match: -len(match[0]))
    counts = [len(ours) for ours, _ in matches] + [0, 0]
    if counts[0] < max(FEWEST_PULSES, fewer / 2) or counts[1] > 0.7 * counts[0]:
        return None
    return _fit(*matches[0])


def _agree(intervals: Floats, others: Floats) -> np.ndarray:
    return np.asarray(np.abs(intervals - others) <= JITTER_S + MOST_DRIFT * intervals)


def _follow(pulses: Floats, reference: Floats, ours: float, theirs: float) -> tuple[Floats, Floats]:
    """The pairs found by walking out from one, so that drift never has time to build up."""
    pairs = {ours: theirs}
    for side in (pulses[pulses > ours], pulses[pulses < ours][::-1]):
        last, offset = ours, theirs - ours
        after = reference.searchsorted
        for pulse in side.tolist():
            index = int(after(pulse + offset))
            nearest = min(
                reference[max(index - 1, 0) : index + 1].tolist(), key=lambda t: abs(t - pulse - offset)
            )
            if abs(nearest - pulse - offset) <= JITTER_S + MOST_DRIFT * min(abs(pulse - last), 30):
                pairs[pulse] = nearest
                last, offset = pulse, offset + (nearest - pulse - offset) / 2
    found = np.array(sorted(pairs.items()))
    return found[:, 0], found[:, 1]


def _fit(ours: Floats, theirs: Floats) -> Clock:
    """A straight line averages out the timing of single pulses. Medians of runs follow a wandering clock."""
    offsets = theirs - ours
    drift = float(np.polyfit(ours - ours[0], offsets, 1)[0]) if ours[-1] > ours[0] else 0.0
    level = offsets - drift * (ours - ours[0])
    runs = np.array_split(np.arange(len(ours)), max(len(ours) // 50, 1))
    knots = np.array([ours[run].mean() for run in runs])
    knot_offsets = np.array([np.median(level[run]) for run in runs]) + drift * (knots - ours[0])
    error_s = float(np.abs(Clock(knots, knot_offsets, drift, 0, 0)(ours) - theirs).max())
    return Clock(knots, knot_offsets, drift, len(ours), error_s)
