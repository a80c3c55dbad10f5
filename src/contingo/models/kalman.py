"""The Kalman filter: a Gaussian belief over weights that drift."""

import numpy as np

from contingo.common.arrays import Booleans, Floats
from contingo.common.compiled import compiled
from contingo.models.model import Learned, State, TrialModel, parameter
from contingo.models.observations import Observations


class Kalman(TrialModel):
    """Weights start at 0 with ``prior_variance``, gain ``drift`` a step, and are seen through ``noise``.

    All three are variances. Only their ratios show, so fits keep the first fixed.
    """

    noise: float = parameter(1.0, 0.01, 10_000, log=True)
    drift: float = parameter(0.01, 1e-6, 10, log=True)
    prior_variance: float = parameter(1.0, 0.001, 1000, log=True, free=False)

    def learn(self, seen: Observations) -> Learned:
        history, rates = np.array([seen.history()] * 2), (self.noise, self.drift, self.prior_variance)
        predictions = _learn(seen.present, seen.outcome, seen.teaches, rates, history)
        return Learned(predictions, list(map(State, ["weight", "variance"], history)))


@compiled
def _learn(
    present: Booleans, outcome: Floats, teaches: Booleans, rates: tuple[float, ...], history: Floats
) -> Floats:
    noise, drift, prior_variance = rates
    cues = present.shape[1]
    weights, shared, predictions = np.zeros(cues), np.zeros(cues), np.zeros(len(outcome))
    covariance = np.zeros((cues, cues))
    for cue in range(cues):
        covariance[cue, cue] = prior_variance
    for step in range(len(outcome)):
        for cue in range(cues):
            predictions[step] += weights[cue] * present[step, cue]
            if history.shape[1]:
                history[0, step, cue], history[1, step, cue] = weights[cue], covariance[cue, cue]
        if not teaches[step]:
            continue
        variance = noise
        for cue in range(cues):
            covariance[cue, cue] += drift
            shared[cue] = 0.0
            for other in range(cues):
                shared[cue] += covariance[cue, other] * present[step, other]
            variance += shared[cue] * present[step, cue]
        for cue in range(cues):
            weights[cue] += shared[cue] / variance * (outcome[step] - predictions[step])
            for other in range(cues):
                covariance[cue, other] -= shared[cue] * shared[other] / variance
    return predictions
