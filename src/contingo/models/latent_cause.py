"""After Gershman & Niv (2012): each observation comes from a hidden cause, old or new."""

import math
from typing import ClassVar

import numpy as np

from contingo.common.arrays import Booleans, Floats
from contingo.common.compiled import compiled
from contingo.models.model import Learned, State, TrialModel, parameter
from contingo.models.observations import Observations

MOST_CAUSES = 100


class LatentCause(TrialModel):
    """A Chinese-restaurant prior over causes, each with Beta rates for every stimulus and for the outcome.

    The outcome is predicted from the stimuli alone. The observation then goes to its most probable cause.
    """

    smooth: ClassVar[bool] = False

    concentration: float = parameter(1.0, 0.01, 30, log=True)
    prior_present: float = parameter(1.0, 0.01, 100, log=True)
    prior_absent: float = parameter(1.0, 0.01, 100, log=True)

    def learn(self, seen: Observations) -> Learned:
        prior = (self.concentration, self.prior_present, self.prior_absent)
        predictions, causes = _learn(seen.present, seen.outcome, seen.teaches, prior)
        return Learned(predictions, [State("causes", causes, ("inferred", "most probable"))])


@compiled
def _learn(
    present: Booleans, outcome: Floats, teaches: Booleans, prior: tuple[float, ...]
) -> tuple[Floats, Floats]:
    concentration, a, b = prior
    cues, used = present.shape[1], 0
    # The last column counts outcomes. Row ``used`` is the new cause, which has no counts yet.
    counts, sizes = np.zeros((MOST_CAUSES, cues + 1)), np.zeros(MOST_CAUSES)
    log_belief, predictions, causes = (
        np.zeros(MOST_CAUSES),
        np.zeros(len(outcome)),
        np.zeros((len(outcome), 2)),
    )
    for step in range(len(outcome)):
        candidates, likeliest = min(used + 1, MOST_CAUSES), 0
        for cause in range(candidates):
            log_belief[cause] = math.log(sizes[cause] if cause < used else concentration)
            for cue in range(cues):
                rate = (counts[cause, cue] + a) / (sizes[cause] + a + b)
                log_belief[cause] += math.log(rate if present[step, cue] else 1 - rate)
            likeliest = cause if log_belief[cause] > log_belief[likeliest] else likeliest
        total, best, chosen = 0.0, 0.0, 0
        for cause in range(candidates):
            belief = math.exp(log_belief[cause] - log_belief[likeliest])
            rate = (counts[cause, cues] + a) / (sizes[cause] + a + b)
            total += belief
            predictions[step] += belief * rate
            belief *= rate if outcome[step] > 0 else 1 - rate
            if belief > best * (1 + 1e-9):  # A tie goes to the older cause, whatever the rounding.
                best, chosen = belief, cause
        predictions[step] /= total
        causes[step, 0], causes[step, 1] = used, likeliest + 1
        if teaches[step]:
            used = max(used, chosen + 1)
            sizes[chosen] += 1
            counts[chosen, cues] += outcome[step] > 0
            for cue in range(cues):
                counts[chosen, cue] += present[step, cue]
    return predictions, causes
