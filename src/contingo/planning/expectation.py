"""What a protocol's cues tell about the outcome on average, and when the law expects responding to begin."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from contingo.analyses.pavlovian.stimulus import STATES, Stimulus
from contingo.common.ticks import TICKS_PER_SECOND
from contingo.designs.design import Design, Group, SessionPlan
from contingo.designs.notation import CONTEXT
from contingo.planning.settings import PlanSettings
from contingo.stats.information import RESOLUTION_S
from contingo.stats.learning_laws import PIGEON_LAW


@dataclass(frozen=True)
class Expectation:
    """One group's cue. ``outcomes`` are those in the ``conditional_state``, where their rate is highest."""

    group: str
    cue: str
    trials: int
    outcomes: float
    conditional_state: str | None
    informativeness: float
    association_bits: float
    contingency: float
    outcomes_to_acquisition: float

    def trials_to_acquisition(self, quantile: float, spread: float) -> float:
        """For the animal at this quantile. It is infinite where the cue tells nothing."""
        if not np.isfinite(self.outcomes_to_acquisition):
            return np.inf
        outcomes = self.outcomes_to_acquisition * np.exp(spread * NormalDist().inv_cdf(quantile))
        return float(max(outcomes, 1) * self.trials / self.outcomes)


def training(group: Group) -> list[SessionPlan]:
    return [
        plan
        for plan in group.sessions
        if not all(kind.probe for block in plan.blocks for kind in block.types)
    ]


def expectations(design: Design, settings: PlanSettings) -> Iterator[Expectation]:
    """From the design's means, so that nothing depends on one random draw of its intervals."""
    law = PIGEON_LAW
    if settings.k:
        law = replace(law, fit=replace(law.fit, coefficients=np.log([settings.k])))
    for name, group in design.groups.items():
        kinds = [(plan, kind) for plan in training(group) for block in plan.blocks for kind in block.types]
        cues = {
            cue
            for plan, kind in kinds
            for cues in kind.periods
            for cue in cues
            if cue not in (CONTEXT, group.context_of(plan))
        }
        for cue in sorted(cues):
            trials, stimulus = _totals(design, group, cue)
            given = {key: values[0] for key, values in stimulus.columns(RESOLUTION_S).items()}
            ratio = round(float(given["informativeness"]), 10)
            state = (*STATES, None)[int(given["conditional_state"])] if ratio > 1 else None
            yield Expectation(
                *(name, cue, trials, float(stimulus.conditional_counts[0]), state, ratio),
                association_bits=round(float(given["association_bits"]), 10),
                contingency=round(float(given["contingency"]), 10),
                outcomes_to_acquisition=float(law.predict(ratio)) if state else np.inf,
            )


def _totals(design: Design, group: Group, cue: str) -> tuple[int, Stimulus]:
    """The cue's trials, and the outcomes and time in the cue, in the gap to its outcome, and in all."""
    trials, outcomes, seconds = 0, np.zeros(3), np.zeros(3)
    for plan in training(group):
        timing = design.timing_of(group, plan)
        for kind, count in (
            pair for block in plan.blocks for pair in zip(block.types, block.counts, strict=True)
        ):
            on = [cue in cues for cues in kind.periods]
            later_s = on[::-1].index(True) * timing.cue_s if any(on) else 0.0
            trace_s = max(timing.trace_s, 0) * any(on)
            own_s = np.array([sum(on) * timing.cue_s, later_s + trace_s, timing.trial_s])
            closed_s = np.array([own_s[0], later_s, len(on) * timing.cue_s]) * (not timing.background_in_cue)
            scheduled = np.array([any(on) and not own_s[1], own_s[1] > 0, True]) * (kind.outcome > 0)
            trials += plan.repeat * count * any(on)
            seconds += plan.repeat * count * own_s
            outcomes += plan.repeat * count * (scheduled + timing.background_per_s * (own_s - closed_s))
    return trials, Stimulus(outcomes[:, None], seconds[:, None] * TICKS_PER_SECOND, None)
