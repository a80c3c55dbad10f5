"""Responding around each cue, in bins of time."""

import numpy as np

from contingo.analyses.pavlovian.trials import Exposure
from contingo.common.arrays import Floats, Integers
from contingo.common.ticks import to_seconds
from contingo.record.intervals import Intervals
from contingo.record.sweeps import responding_in

BINS = 72


def raster(exposure: Exposure, cue: str, responses: Intervals) -> tuple[Floats, Integers]:
    """The bins' edges in seconds from the cue's onset, and the responses that overlap each, a row a trial.

    The bins cover the usual cue with its trace gap, and as long again on either side.
    """
    timeline, trials = exposure.timeline, exposure.trials[cue]
    length = np.median(trials.shown.ends - trials.shown.starts) + exposure.traces[cue]
    offsets = np.rint(np.linspace(-length, 2 * length, BINS + 1)).astype(np.int64)
    limits = timeline.starts[trials.sessions, None], timeline.ends[trials.sessions, None]
    edges = np.clip(trials.shown.starts[:, None] + offsets, *limits)
    counts = responding_in(responses.starts, responses.ends, edges[:, :-1].ravel(), edges[:, 1:].ravel())[0]
    return to_seconds(offsets), counts.reshape(-1, BINS) * (np.diff(edges) > 0)
