"""Rate estimation, after Gallistel & Gibbon (2000): outcome rates add, and are solved for."""

from itertools import combinations
from typing import ClassVar

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError
from contingo.models.model import Learned, Range, State, TimedModel, parameter
from contingo.models.times import Times

MOST_STIMULI = 12
TOLERANCE = 1e-9


class RateEstimation(TimedModel):
    """Predicts the outcomes to expect on a trial: each stimulus's rate, times how long it will be on.

    Responding begins when a cue's outcomes x (informativeness - 1) reach ``k`` (Gallistel & Latham). That is
    reported as the state ``responding``. With ``gated``, a cue adds nothing to the prediction until then.
    """

    smooth: ClassVar[bool] = False

    k: float = parameter(294.0, 1, 10_000, log=True)
    gated: bool = False

    def free_ranges(self) -> dict[str, Range]:
        return super().free_ranges() if self.gated else {}

    def learn(self, seen: Times) -> Learned:
        rates, expected, informativeness, progress = seen.once("rates", lambda: _estimate(seen))
        responding = (progress >= self.k * (1 - TOLERANCE)) | seen.is_context
        states: dict[str, Floats] = {
            "rate_per_s": rates,
            "informativeness": informativeness,
            "responding": responding.astype(float),
        }
        predictions = (expected * responding if self.gated else expected).sum(axis=1)
        return Learned(predictions, [State(*state) for state in states.items()])


def _estimate(seen: Times) -> tuple[Floats, Floats, Floats, Floats]:
    """By trial and stimulus, from all before the trial: rate, outcomes expected, and the law's terms."""
    count = len(seen.stimuli)
    if count > MOST_STIMULI:
        raise InputError(f"an animal meets {count} cues and contexts, and this model takes {MOST_STIMULI}.")
    windows = [seen.spells_s, seen.trials_s, seen.probes_s, seen.sessions_s]
    edges = np.unique(np.concatenate(windows))

    def covered(spans: Floats) -> Floats:
        """1 for each stretch between edges that lies inside one of the spans."""
        first, last = (np.bincount(np.searchsorted(edges, side), minlength=len(edges)) for side in spans.T)
        return (np.cumsum(first - last)[:-1] > 0).astype(float)

    # The last column is always on, and gives the overall rate.
    spans = [*(seen.spells_s[seen.spell_stimulus == stimulus] for stimulus in range(count)), seen.sessions_s]
    on = np.column_stack([covered(own) for own in spans])
    stretch = np.maximum(np.searchsorted(edges, seen.outcomes_s) - 1, 0)
    outcomes = np.bincount(stretch, seen.sizes, len(on))
    taught_s = np.diff(edges) * (1 - covered(seen.probes_s))
    first, last = np.searchsorted(edges, seen.trials_s[seen.asked]).T

    def before(amounts: Floats, edge: Integers) -> Floats:
        return np.concatenate([0 * amounts[:1], np.cumsum(amounts, axis=0)])[edge]

    together_s = before(on[:, :, None] * on[:, None, :] * taught_s[:, None, None], first)
    counts, on_s = before(on * outcomes[:, None], first), on * np.diff(edges)[:, None]
    rates = _fewest_predictors(together_s[:, :count, :count], counts[:, :count])
    lasts_s = (before(on_s, last) - before(on_s, first))[:, :count]
    with np.errstate(divide="ignore", invalid="ignore"):
        raw_rates = counts / np.diagonal(together_s, axis1=1, axis2=2)
        informativeness = raw_rates[:, :count] / raw_rates[:, count:]
    found = np.zeros((4, *seen.present.shape))
    progress = counts[:, :count] * (informativeness - 1)
    found[:, seen.asked] = rates, rates * lasts_s * seen.present[seen.asked], informativeness, progress
    return found[0], found[1], found[2], found[3]


def _fewest_predictors(together_s: Floats, counts: Floats) -> Floats:
    """Solve together_s @ rates = counts by row. Where many rates do, use the fewest, and average ties."""
    count, rates = counts.shape[1], np.zeros(counts.shape)
    # A stimulus not yet met has no rate to find.
    together_s = together_s + np.eye(count) * (together_s.sum(axis=2) == 0)[:, None, :]
    left = np.flatnonzero(counts.any(axis=1))
    for size in [count, *range(1, count)]:
        solutions = np.zeros(len(counts))
        for chosen in map(list, combinations(range(count), size) if len(left) else ()):
            square = together_s[np.ix_(left, chosen, chosen)]
            scale = np.sqrt(np.diagonal(square, axis1=1, axis2=2))
            regular = np.linalg.eigvalsh(square / scale[:, :, None] / scale[:, None, :])[:, 0] > TOLERANCE
            rows, trial = left[regular], np.zeros((regular.sum(), count))
            trial[:, chosen] = np.linalg.solve(square[regular], counts[rows][:, chosen, None])[:, :, 0]
            misfit = np.abs((together_s[rows] @ trial[:, :, None])[:, :, 0] - counts[rows]).max(axis=1)
            solves = misfit <= 1e-7 * counts[rows].max(axis=1)
            rates[rows[solves]] += trial[solves]
            solutions[rows[solves]] += 1
        rates /= np.maximum(solutions, 1)[:, None]
        left = left[solutions[left] == 0]
    return rates
