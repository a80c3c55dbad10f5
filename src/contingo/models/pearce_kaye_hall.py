"""After Pearce, Kaye & Hall (1982): attention goes to cues that were followed by a surprise."""

from typing import ClassVar

import numpy as np

from contingo.common.arrays import Booleans, Floats
from contingo.common.compiled import compiled
from contingo.models.by_cue import ByCue
from contingo.models.model import Learned, State, TrialModel, parameter
from contingo.models.observations import Observations


class PearceKayeHall(ByCue, TrialModel):
    """Excitation grows when the outcome is underpredicted, inhibition when it is overpredicted.

    A cue's associability starts at ``alpha`` and moves by ``theta`` towards the size of the error.
    """

    # Excitation grows by a whole step while the error is positive, however small.
    smooth: ClassVar[bool] = False
    by_cue: ClassVar[tuple[str, ...]] = ("alpha", "theta", "alpha_min", "alpha_max")

    alpha: float = parameter(0.8, 0, 1)
    alpha_context: float = parameter(0.2, 0, 1)
    theta: float = parameter(0.3, 0, 1)
    theta_context: float = parameter(0.02, 0, 1, free=False)
    beta_excitatory: float = parameter(0.1, 0.0001, 1, log=True)
    beta_inhibitory: float = parameter(0.1, 0.0001, 1, log=True)
    asymptote: float = parameter(1.0, 0.01, 100, log=True, free=False)
    alpha_min: float = parameter(0.05, 0, 1, free=False)
    alpha_max: float = parameter(1.0, 0, 1, free=False)

    def learn(self, seen: Observations) -> Learned:
        history = np.array([seen.history()] * 3)
        by_cue = np.array([self.each(seen, name) for name in self.by_cue])
        rates = (self.beta_excitatory, self.beta_inhibitory, self.asymptote)
        predictions = _learn(seen.present, seen.outcome, seen.teaches, by_cue, rates, history)
        return Learned(predictions, list(map(State, ["weight", "inhibition", "associability"], history)))


@compiled
def _learn(
    present: Booleans,
    outcome: Floats,
    teaches: Booleans,
    by_cue: Floats,
    rates: tuple[float, ...],
    history: Floats,
) -> Floats:
    alpha, theta, lowest, highest = by_cue[0], by_cue[1], by_cue[2], by_cue[3]
    beta_excitatory, beta_inhibitory, asymptote = rates
    excitation, inhibition, predictions = np.zeros(len(alpha)), np.zeros(len(alpha)), np.zeros(len(outcome))
    for step in range(len(outcome)):
        for cue in range(len(alpha)):
            predictions[step] += (excitation[cue] - inhibition[cue]) * present[step, cue]
            if history.shape[1]:
                history[0, step, cue] = excitation[cue] - inhibition[cue]
                history[1, step, cue], history[2, step, cue] = inhibition[cue], alpha[cue]
        error = asymptote * outcome[step] - predictions[step]
        for cue in range(len(alpha)):
            if teaches[step] and present[step, cue]:
                if error > 0:
                    excitation[cue] += alpha[cue] * beta_excitatory * asymptote * outcome[step]
                else:
                    inhibition[cue] -= alpha[cue] * beta_inhibitory * error
                moved = alpha[cue] + theta[cue] * (abs(error) - alpha[cue])
                alpha[cue] = min(max(moved, lowest[cue]), highest[cue])
    return predictions
