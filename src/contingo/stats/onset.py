"""When did scores that now lie above 0 begin to rise?"""

from typing import NamedTuple

import numpy as np

from contingo.common.arrays import Floats

# A change may take this many steps to grow. Acquisition is mostly abrupt, so a single step has half the
# prior.
GROWTH_STEPS = 2 ** np.arange(8)
GROWTH_PRIOR = np.array([7, 1, 1, 1, 1, 1, 1, 1]) / 14
# Later scores show how far the change went, and so how it began.
STEPS_AFTER_DETECTION = 64
LEAST_VARIANCE = 0.01


class Onset(NamedTuple):
    """Steps counted from 1: the posterior median, and the limits of the 95% credible interval."""

    estimate: int
    low: int
    high: int


def estimate_onset(scores: Floats, log_wealth: Floats, detected: int) -> Onset:
    """The posterior of the start of a straight rise from 0 to a plateau, under a flat prior and normal noise.

    The start lies at or before the detection. Scores after the evidence has peaked, as in extinction, are not
    used. Scores are noisier on one side of the change, and the larger variance is taken.
    """
    last = detected + int(np.argmax(log_wealth[detected - 1 : detected + STEPS_AFTER_DETECTION]))
    used = scores[:last]
    jumps = np.diff(used, prepend=used[0]) ** 2 / 2
    variance = max(jumps[:detected].mean(), jumps[max(detected - 16, 0) :].mean(), LEAST_VARIANCE)

    # A rise over w steps is the mean of w unit steps, so its products with the scores come from running sums.
    starts, growths = np.arange(detected), GROWTH_STEPS[:, None]
    rising = np.minimum(growths, last - starts)
    totals = np.concatenate([[0], np.cumsum(np.cumsum(used[::-1])[::-1])])
    products = (totals[starts + rising] - totals[starts]) / growths
    squares = rising * (rising + 1.0) * (2 * rising + 1) / (6 * growths**2) + (last - starts - rising)
    # No score exceeds 1, so neither does the plateau.
    heights = np.clip(products / squares, 0, 1)
    log_weights = heights * (products - heights * squares / 2) / variance - np.log(squares + variance) / 2
    below = np.cumsum(GROWTH_PRIOR @ np.exp(log_weights - log_weights.max()))
    return Onset(*(np.searchsorted(below, below[-1] * np.array([0.5, 0.025, 0.975])) + 1).tolist())
