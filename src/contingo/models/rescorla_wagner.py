"""Rescorla & Wagner (1972): the cues present share one prediction error."""

import numpy as np

from contingo.common.arrays import Booleans, Floats
from contingo.common.compiled import compiled
from contingo.models.by_cue import ByCue
from contingo.models.model import Learned, State, TrialModel, parameter
from contingo.models.observations import Observations


class ErrorCorrecting(ByCue, TrialModel):
    """The rates of a delta rule. Only the product of alpha and beta shows, so ``beta`` is not fitted."""

    alpha: float = parameter(0.3, 0.0001, 1, log=True)
    alpha_context: float = parameter(0.1, 0, 1)
    beta: float = parameter(0.5, 0, 1, free=False)
    # It may pass 1, or an animal that acquires slowly could not be fitted as extinguishing fast.
    beta_off: float = parameter(0.25, 0.001, 50, log=True)
    asymptote: float = parameter(1.0, 0.01, 100, log=True, free=False)


class RescorlaWagner(ErrorCorrecting):
    """dV = alpha beta (asymptote x outcome - summed V), with ``beta_off`` where there is no outcome."""

    def absent_rate(self) -> float:
        return 0.0

    def learn(self, seen: Observations) -> Learned:
        weights, rates = seen.history(), (self.absent_rate(), self.beta, self.beta_off, self.asymptote)
        predictions = _learn(
            seen.present, seen.outcome, seen.teaches, self.each(seen, "alpha"), rates, weights
        )
        return Learned(predictions, [State("weight", weights)])


@compiled
def _learn(
    present: Booleans,
    outcome: Floats,
    teaches: Booleans,
    alpha: Floats,
    rates: tuple[float, ...],
    history: Floats,
) -> Floats:
    alpha_absent, beta, beta_off, asymptote = rates
    weights, absent, predictions = np.zeros(len(alpha)), np.zeros(len(alpha)), np.empty(len(outcome))
    gains, error = np.zeros(len(alpha)), 0.0
    for step in range(len(outcome)):
        # For speed, one pass over the cues both learns from the step before and predicts this one.
        total, rate = 0.0, teaches[step] * (beta if outcome[step] > 0 else beta_off)
        for cue in range(len(alpha)):
            weight, here = weights[cue] + gains[cue] * error, 1.0 * present[step, cue]
            weights[cue], gains[cue] = weight, rate * alpha[cue] * here
            total += weight * here
            if alpha_absent:
                gains[cue] += rate * absent[cue] * (1 - here)
                absent[cue] = min(absent[cue], alpha_absent * here * teaches[step])
            if len(history):
                history[step, cue] = weight
        predictions[step], error = total, asymptote * outcome[step] - total
    return predictions
