"""After Mackintosh (1975): attention goes to the cue that predicts better than the others do."""

from typing import ClassVar

import numpy as np

from contingo.common.arrays import Booleans, Floats
from contingo.common.compiled import compiled
from contingo.models.model import Learned, State, parameter
from contingo.models.observations import Observations
from contingo.models.rescorla_wagner import ErrorCorrecting


class Mackintosh(ErrorCorrecting):
    """Each cue corrects its own error. Its alpha moves by theta x (the others' error - its own)."""

    by_cue: ClassVar[tuple[str, ...]] = ("alpha", "theta", "alpha_min", "alpha_max")

    # Alpha moves between fixed limits, so beta shows apart from it.
    beta: float = parameter(0.5, 0.001, 1, log=True)
    theta: float = parameter(0.3, 0, 1)
    alpha_min: float = parameter(0.05, 0, 1, free=False)
    alpha_max: float = parameter(1.0, 0, 1, free=False)

    def learn(self, seen: Observations) -> Learned:
        weights, attention = seen.history(), seen.history()
        by_cue = np.array([self.each(seen, name) for name in self.by_cue])
        rates = (self.beta, self.beta_off, self.asymptote)
        predictions = _learn(seen.present, seen.outcome, seen.teaches, by_cue, rates, weights, attention)
        return Learned(predictions, [State("weight", weights), State("associability", attention)])


@compiled
def _learn(
    present: Booleans,
    outcome: Floats,
    teaches: Booleans,
    by_cue: Floats,
    rates: tuple[float, ...],
    weight_history: Floats,
    alpha_history: Floats,
) -> Floats:
    alpha, theta, lowest, highest = by_cue[0], by_cue[1], by_cue[2], by_cue[3]
    beta, beta_off, asymptote = rates
    weights, predictions = np.zeros(len(alpha)), np.zeros(len(outcome))
    for step in range(len(outcome)):
        for cue in range(len(alpha)):
            predictions[step] += weights[cue] * present[step, cue]
            if len(weight_history):
                weight_history[step, cue], alpha_history[step, cue] = weights[cue], alpha[cue]
        for cue in range(len(alpha)):
            if teaches[step] and present[step, cue]:
                own = asymptote * outcome[step] - weights[cue]
                others = asymptote * outcome[step] - (predictions[step] - weights[cue])
                weights[cue] += alpha[cue] * (beta if outcome[step] > 0 else beta_off) * own
                moved = alpha[cue] + theta[cue] * (abs(others) - abs(own))
                alpha[cue] = min(max(moved, lowest[cue]), highest[cue])
    return predictions
