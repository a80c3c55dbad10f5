"""Temporal-difference learning in real time, with a weight for each moment of each cue."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.compiled import compiled
from contingo.common.errors import InputError
from contingo.models.by_cue import ByCue
from contingo.models.model import Learned, State, TimedModel, parameter
from contingo.models.times import Times

MOST_STEPS = 20_000_000
MOST_UPDATES = 20_000_000_000


class Steps(NamedTuple):
    """Time in steps. ``active`` has each stimulus's feature at each step, or -1.

    ``pause`` is extra decay of the traces before a step, in steps. ``trials`` has each trial's first step and
    the step after its cues.
    """

    active: Integers
    outcome: Floats
    teaches: Booleans
    pause: Floats
    trials: Integers


class TemporalDifference(ByCue, TimedModel):
    """TD(lambda) on a complete serial compound, in steps of ``step_s``. A context has one weight throughout.

    ``gamma`` discounts and ``trace`` is lambda, both for one step. An outcome lasts ``outcome_s``, at least a
    step. A trial's prediction is the mean value over its cues, from the weights at their onset.
    """

    alpha: float = parameter(0.1, 0.0001, 1, log=True)
    alpha_context: float = parameter(0.001, 1e-6, 0.1, log=True)
    beta: float = parameter(1.0, 0, 1, free=False)
    beta_off: float = parameter(1.0, 0, 1, free=False)
    asymptote: float = parameter(1.0, 0.01, 100, log=True, free=False)
    gamma: float = parameter(0.95, 0, 0.999)
    trace: float = parameter(0.95, 0, 1)
    step_s: float = Field(1.0, ge=0.001)
    outcome_s: float = Field(0.0, ge=0, le=3600)

    def learn(self, seen: Times) -> Learned:
        steps, owner = seen.once("steps", lambda: _in_steps(seen, self.step_s, self.outcome_s))
        rates = (self.beta, self.beta_off, self.asymptote, self.gamma, self.trace)
        values = learn_values(*steps, self.each(seen, "alpha")[owner], rates)
        return Learned((values * seen.present).sum(axis=1), [State("value", values)])


def _in_steps(seen: Times, step_s: float, outcome_s: float) -> tuple[Steps, Integers]:
    """The steps, and the stimulus that each feature belongs to."""
    lasts = max(1, round(outcome_s / step_s))
    # Each session runs on for an outcome at its very end, and for one step after that.
    lengths = np.ceil((seen.sessions_s[:, 1] - seen.sessions_s[:, 0]) / step_s) + lasts + 2
    if lengths.sum() > MOST_STEPS:
        raise InputError(
            f"an animal lives {lengths.sum():,.0f} steps, and the limit is {MOST_STEPS:,}. Raise step_s."
        )
    edges = np.append(0, np.cumsum(lengths)).astype(np.int64)
    # Steps are counted from the latest cue onset, so that a steady delay always falls on the same step.
    anchors_s = np.union1d(seen.sessions_s[:, 0], seen.trials_s[:, 0])
    session = np.searchsorted(seen.sessions_s[:, 0], anchors_s, side="right") - 1
    anchors = edges[session] + np.rint((anchors_s - seen.sessions_s[session, 0]) / step_s)

    def step_of(seconds: Floats) -> Integers:
        anchor = np.searchsorted(anchors_s, seconds, side="right") - 1
        return np.asarray(anchors[anchor] + (seconds - anchors_s[anchor] + 1e-5) // step_s, dtype=np.int64)

    spells, is_context = step_of(seen.spells_s), seen.is_context[seen.spell_stimulus]
    spells[:, 1] = np.where(
        is_context, edges[np.searchsorted(edges, spells[:, 0], side="right")], spells[:, 1]
    )
    spells[:, 1] = np.maximum(spells[:, 1], spells[:, 0] + 1)
    features = np.ones(len(seen.stimuli), dtype=np.int64)
    np.maximum.at(features, seen.spell_stimulus[~is_context], np.diff(spells[~is_context]).ravel())
    if features.sum() * lengths.sum() > MOST_UPDATES:
        raise InputError(
            f"steps of {step_s:g} s make over {MOST_UPDATES:,} updates for an animal. Raise step_s."
        )
    active, first = np.full((edges[-1], len(features)), -1), np.cumsum(features) - features
    for (on, off), stimulus, constant in zip(spells, seen.spell_stimulus, is_context, strict=True):
        active[on:off, stimulus] = first[stimulus] + (0 if constant else np.arange(off - on))

    outcome, teaches, pause = np.zeros(edges[-1]), np.ones(edges[-1], dtype=bool), np.zeros(edges[-1])
    np.add.at(outcome, step_of(seen.outcomes_s)[:, None] + np.arange(lasts), seen.sizes[:, None])
    pause[edges[:-1]] = np.inf
    trials = step_of(seen.trials_s)
    trials[:, 1] = np.maximum(trials[:, 1], trials[:, 0] + 1)
    for before, end in step_of(seen.probes_s):
        # The trial before keeps its outcome and the step after it.
        onset = trials[np.searchsorted(trials[:, 1], end), 0]
        teaches[before if pause[before] else min(before + lasts + 1, onset) : end + lasts + 2] = False
    cue_ends = trials[:, 0] + 1
    trial = np.searchsorted(trials[:, 0], spells[~is_context, 0], side="right") - 1
    np.maximum.at(cue_ends, trial, spells[~is_context, 1])
    trials[:, 1] = cue_ends
    return Steps(active, outcome, teaches, pause, trials), np.repeat(np.arange(len(features)), features)


@compiled
def learn_values(
    active: Integers,
    outcome: Floats,
    teaches: Booleans,
    pause: Floats,
    trials: Integers,
    alpha: Floats,
    rates: tuple[float, ...],
) -> Floats:
    """Each stimulus's mean value on each trial. ``alpha`` has one entry for each feature."""
    beta, beta_off, asymptote, gamma, trace = rates
    weights, traces, values = (
        np.zeros(len(alpha)),
        np.zeros(len(alpha)),
        np.zeros((len(trials), active.shape[1])),
    )
    trial, before = 0, 0.0
    for step in range(len(outcome)):
        while trial < len(trials) and trials[trial, 0] <= step:
            for moment in range(trials[trial, 0], trials[trial, 1]):
                for stimulus in range(active.shape[1]):
                    if active[moment, stimulus] >= 0:
                        share = weights[active[moment, stimulus]] / (trials[trial, 1] - trials[trial, 0])
                        values[trial, stimulus] += share
            trial += 1
        value = 0.0
        for stimulus in range(active.shape[1]):
            value += weights[active[step, stimulus]] if active[step, stimulus] >= 0 else 0.0
        for feature in range(len(alpha) if pause[step] else 0):
            traces[feature] *= (gamma * trace) ** pause[step]
        if teaches[step]:
            error = asymptote * outcome[step] + gamma * value - before
            error *= beta if outcome[step] > 0 else beta_off
            for feature in range(len(alpha)):
                weights[feature] += alpha[feature] * error * traces[feature]
                # Subnormal numbers would slow every later step many times over.
                traces[feature] = traces[feature] * gamma * trace if traces[feature] > 1e-100 else 0.0
            for stimulus in range(active.shape[1]):
                if active[step, stimulus] >= 0:
                    traces[active[step, stimulus]] += 1.0
        before = value
    return values
