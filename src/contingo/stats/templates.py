"""How closely event-locked segments of a signal match a template (Gallistel & Latham 2022, section 8.1)."""

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled
from contingo.stats.betting import Wealth, stake_factors
from contingo.stats.divergence import kl_normal, ndkl
from contingo.stats.normal_gamma import NormalGamma

# The running template forgets over about 50 trials, so that it follows a response that comes late.
TEMPLATE_RETENTION = 0.98
CONTROL_WINDOWS = 4


def shapes(segments: Floats) -> Floats:
    """Segments with mean 0 and length 1, whose dot products are correlations. A flat one is missing."""
    centred = segments - segments[..., :1]
    centred -= centred.mean(axis=-1, keepdims=True)
    length = np.sqrt(np.einsum("...i,...i", centred, centred))[..., None]
    centred /= np.where(length > 0, length, np.nan)
    return centred


def template_correlations(segments: Floats, template_trials: int) -> tuple[Floats, Floats]:
    """The mean of the last segments, and each segment's correlation with it, leaving that segment out."""
    last = segments[-template_trials:]
    total, own = last.sum(axis=0), shapes(segments)
    correlations = own @ shapes(total)
    correlations[-template_trials:] = np.einsum("ti,ti->t", own[-template_trials:], shapes(total - last))
    return total / len(last) if len(last) else total + np.nan, correlations


def correlation_ndkl(posterior: NormalGamma, trials: Floats | int) -> Floats:
    """As published: the mean correlation against 0, at the variance beta / alpha, with the mean's sign."""
    return ndkl(kl_normal(posterior.mean, posterior.variance, 0), trials, difference=posterior.mean)


class TemplateBets:
    """The evidence that events evoke a consistent shape, in constant memory.

    Each trial is matched against a template of earlier trials. One gambler bets that it matches better than
    the windows before its event, which bleaching and spontaneous transients cannot bring about. Another bets
    that it matches at all, which a response to some earlier event cannot. The evidence is the poorer one's.
    """

    def __init__(self, samples: int) -> None:
        self._template = np.zeros(samples)
        self._gamblers = Wealth(), Wealth()

    def update(self, windows: Floats) -> Floats:
        """Take trials x windows x samples, the event's window last, and return ln(e-value) after each."""
        scores = _scores(shapes(windows), self._template)
        first, second = (
            each.update(stake_factors(row)) for each, row in zip(self._gamblers, scores, strict=True)
        )
        return np.minimum(first, second)


@compiled
def _scores(windows: Floats, template: Floats) -> Floats:
    scores = np.zeros((2, len(windows)))
    for trial in range(len(windows)):
        matches = np.array([np.sum(window * template) for window in windows[trial]])
        controls = matches[:-1][~np.isnan(matches[:-1])]
        if len(controls):
            scores[0, trial], scores[1, trial] = np.sign(matches[-1] - controls).mean(), np.sign(matches[-1])
        template *= TEMPLATE_RETENTION
        template += windows[trial, -1]
    return scores
