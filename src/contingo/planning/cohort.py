"""Simulated animals run through a protocol and then through the calibrated verdict."""

import math
from dataclasses import dataclass

import numpy as np

from contingo.analyses.pavlovian import analyze_pavlovian
from contingo.common.arrays import Floats, Integers
from contingo.common.parallel import Workers, parallel_map
from contingo.common.seeds import named_stream
from contingo.designs.design import Design
from contingo.designs.protocol import OUTCOME, design_record
from contingo.designs.responders import add_responses
from contingo.planning.expectation import Expectation, training
from contingo.planning.settings import PlanSettings
from contingo.record import Record, Subject

BATCH = 25
# Trials allowed after a slow animal's onset for the evidence to build up.
TRIALS_TO_DETECT = 100


@dataclass(frozen=True, eq=False)
class Cohort:
    """ln(e-value) by animal and trial, and each animal's trial of detection, past the last if it had none."""

    expectation: Expectation
    log_evidence: Floats
    detected: Integers


def trials_to_simulate(expected: list[Expectation], settings: PlanSettings) -> int:
    """Enough for the slow animals of every group that learns at all."""
    slow = [each.trials_to_acquisition((1 + settings.power) / 2, settings.spread) for each in expected]
    needed = max((trials + TRIALS_TO_DETECT for trials in slow if math.isfinite(trials)), default=0)
    return max(*(each.trials for each in expected), math.ceil(min(needed, settings.most_trials)))


def simulate_cohort(
    design: Design, expected: Expectation, trials: int, settings: PlanSettings, workers: Workers
) -> Cohort:
    """The group's training runs over and over until the cue has had ``trials`` trials.

    The animals' onsets are evenly spaced quantiles, so the cohort holds fast and slow ones in true
    proportion.
    """
    group = design.groups[expected.group]
    sessions = training(group) * math.ceil(trials / expected.trials)
    longer = design.model_copy(
        update={"groups": {expected.group: group.model_copy(update={"sessions": sessions, "animals": None})}}
    )
    quantiles = (np.arange(settings.simulations) + 0.5) / settings.simulations
    onsets = [
        math.ceil(min(expected.trials_to_acquisition(q, settings.spread), trials)) + 1 for q in quantiles
    ]
    jobs = [
        (longer, expected, settings, trials, first, onsets[first : first + BATCH])
        for first in range(0, len(onsets), BATCH)
    ]
    log_evidence = np.vstack(parallel_map(_batch, jobs, f"Simulating {expected.group}", workers))
    reached = log_evidence >= -np.log(settings.alpha)
    return Cohort(expected, log_evidence, np.where(reached.any(axis=1), reached.argmax(axis=1), trials) + 1)


def _batch(job: tuple[Design, Expectation, PlanSettings, int, int, list[int]]) -> Floats:
    design, expected, settings, trials, first, onsets = job
    random = named_stream(design.seed, expected.group, first)
    record = design_record(
        design.model_copy(update={"animals": len(onsets), "seed": int(random.integers(2**62))})
    )
    # A cue that signals the outcome's absence comes to lower responding.
    gain = settings.cue_gain
    gain = 1 / gain if expected.conditional_state == "absence" and gain > 1 else gain
    subjects: list[Subject] = []
    for subject, onset in zip(record.subjects, onsets, strict=True):
        animal = settings.animal.model_copy(update={"cue_gain": gain, "onset_trial": onset})
        subjects += add_responses(Record((subject,)), animal, cue=expected.cue, seed=random).subjects
    cue = {"on": f"{expected.cue}_on", "off": f"{expected.cue}_off"}
    asked = {"cue": cue, "outcome": OUTCOME, "response": "poke", "alpha": settings.alpha}
    found = analyze_pavlovian(Record(tuple(subjects)), asked | {"change_points": False, "sham_draws": 0})
    log10_e_values: Floats = found["trials"]["log10_e_value"].to_numpy().reshape(len(onsets), -1)
    return math.log(10) * log10_e_values[:, :trials]
