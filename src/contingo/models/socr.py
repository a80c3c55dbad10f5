"""Sometimes-competing retrieval, after Stout & Miller (2007): cues compete at test, not in learning."""

from typing import ClassVar, Literal

import numpy as np

from contingo.common.arrays import Booleans, Floats
from contingo.common.compiled import compiled
from contingo.models.by_cue import ByCue
from contingo.models.model import Learned, State, TrialModel, parameter
from contingo.models.observations import Observations


class SOCR(ByCue, TrialModel):
    """Every stimulus links to every other. A response is the link to the outcome, less the comparators'.

    ``k1`` is the rate of extinction, ``k2`` the comparators' weight, and ``k3`` the rate at which they switch
    from helping to competing. A cue's own ``k1`` and ``asymptote`` apply to the links that lead to it.
    """

    by_cue: ClassVar[tuple[str, ...]] = ("salience", "asymptote", "k1")

    salience: float = parameter(0.35, 0.001, 1, log=True)
    salience_context: float = parameter(0.15, 0, 1)
    salience_outcome: float = parameter(0.5, 0, 1, free=False)
    asymptote: float = parameter(1.0, 0.01, 100, log=True, free=False)
    k1: float = parameter(0.22, 0.001, 50, log=True)
    k2: float = parameter(0.56, 0, 1)
    k3: float = parameter(0.46, 0, 1)
    order: Literal[1, 2] = 1

    def learn(self, seen: Observations) -> Learned:
        # The outcome is the last stimulus.
        by_cue = np.empty((3, len(seen.stimuli) + 1))
        by_cue[:, :-1] = [self.each(seen, name) for name in self.by_cue]
        by_cue[:, -1] = self.salience_outcome, self.asymptote, self.k1
        history = np.zeros((*seen.history().shape, by_cue.shape[1]))
        predictions = _learn(
            seen.present, seen.outcome, seen.teaches, by_cue, self.k2, self.k3, self.order, history
        )
        links = [State(f"link to {name}", history[:, :, index]) for index, name in enumerate(seen.stimuli)]
        return Learned(predictions, [State("weight", history[:, :, -1]), *links])


@compiled
def _retrieved(links: Floats, switches: Floats, k2: float, cue: int, target: int, left_out: int) -> float:
    """A link, less what its first-order comparators retrieve."""
    value: float = links[cue, target]
    for other in range(len(links)):
        if other != left_out:
            value -= k2 * switches[cue, other, target] * links[cue, other] * links[other, target]
    return value


@compiled
def _learn(
    present: Booleans,
    outcome: Floats,
    teaches: Booleans,
    by_cue: Floats,
    k2: float,
    k3: float,
    order: int,
    history: Floats,
) -> Floats:
    salience, asymptote, k1 = by_cue[0], by_cue[1], by_cue[2]
    cues = us = present.shape[1]
    links, predictions = np.zeros((cues, cues + 1)), np.zeros(len(outcome))
    switches = np.full((cues, cues, cues + 1), -1.0)
    for step in range(len(outcome)):
        for cue in range(cues):
            for target in range(cues + 1 if len(history) else 0):
                history[step, cue, target] = links[cue, target]
            predictions[step] += links[cue, us] * present[step, cue]
            # Comparators act whether or not they are present.
            for other in range(cues if present[step, cue] else 0):
                indirect = links[cue, other] * links[other, us]
                if order == 2 and other != cue:
                    to_other = _retrieved(links, switches, k2, cue, other, cue)
                    indirect = to_other * _retrieved(links, switches, k2, other, us, cue)
                predictions[step] -= k2 * switches[cue, other, us] * indirect
        if not teaches[step]:
            continue
        for cue in range(cues):
            for target in range(cues + 1 if present[step, cue] else 0):
                size = outcome[step] if target == us else 1.0 * present[step, target]
                if size > 0 and target != cue:
                    gap = asymptote[target] * size - links[cue, target]
                    links[cue, target] += salience[cue] * salience[target] * gap
                else:
                    links[cue, target] *= max(1 - salience[cue] * k1[target], 0.0)
        for cue in range(cues):
            for other in range(cues if present[step, cue] else 0):
                for target in range(0 if order == 2 else us, cues + 1):
                    rate = k3 * salience[cue] * links[cue, other] * links[other, target]
                    rate = min(rate, 1.0) if links[cue, target] == 0 else 1.0
                    switches[cue, other, target] += rate * (1 - switches[cue, other, target])
    return predictions
