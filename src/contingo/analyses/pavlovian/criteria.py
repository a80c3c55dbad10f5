"""The published rules for the trial of acquisition. A sign is the expected direction: 1, -1 or 0."""

from collections.abc import Mapping, Sequence

import numpy as np

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.changes import Change
from contingo.common.arrays import Booleans, Floats, Integers, first_true
from contingo.stats.divergence import DECISIVE_NATS, SIGNIFICANT_NATS, holds_from, kl_exponential, ndkl

CUMULATIVE_EXCESS = 20
# Odds of 4 to 1.
HARRIS_B_NATS = 0.82

# The trial that each rule gives, or None.
Criteria = dict[str, int | None]


def published_criteria(behaviour: Behaviour, signs: Sequence[int]) -> list[Criteria]:
    """For each series and its sign. A rule that does not apply is left out."""
    sign, split = behaviour.by_trial(signs), behaviour.split
    nats, elevation = sign * behaviour.ndkl, sign * np.nan_to_num(behaviour.elevation)
    rules = {
        "appeared": map(holds_from, split(sign * (behaviour.cue_rate - behaviour.between_rate) > 0)),
        "decisive": map(holds_from, split(nats > DECISIVE_NATS)),
        "first_significant": map(first_true, split(nats > SIGNIFICANT_NATS)),
        "cumulative_difference": map(_cumulative_difference, split(elevation)),
        "gibbon_balsam": map(_three_of_four, split(behaviour.counts > 0)),
        **_harris_gallistel(behaviour, sign),
    }
    return [
        {
            rule: trial
            for rule, trial in zip(rules, trials, strict=True)
            if own >= 0 or rule != "gibbon_balsam"
        }
        for own, *trials in zip(signs, *rules.values(), strict=True)
    ]


def first_changes(changes: Mapping[str, Sequence[Change]], sign: int) -> Criteria:
    """The first change in the expected direction, by each method."""
    return {
        method: next((change.trial for change in found if change.sign == sign), None)
        for method, found in changes.items()
    }


def _cumulative_difference(elevation: Floats) -> int | None:
    """Gallistel & Papachristos: the trial after the record is first more than 20 above its last minimum."""
    record = elevation.cumsum().round(6)
    lowest = len(record) - 1 - int(record[::-1].argmin())
    risen = first_true(record[lowest:] > record[lowest] + CUMULATIVE_EXCESS)
    return risen and lowest + risen + 1


def _three_of_four(responded: Booleans) -> int | None:
    """Gibbon & Balsam: the first of three trials with a response among four in a row."""
    (trials,) = responded.nonzero()
    run = first_true(trials[2:] - trials[:-2] <= 3)
    return run and int(trials[run - 1]) + 1


def _harris_gallistel(behaviour: Behaviour, sign: Integers) -> dict[str, list[int | None]]:
    """Rates are count / time, and the context includes the cue. The counts for B and C start at A."""
    cue = np.array([behaviour.cue_total, behaviour.cue_total_s])
    totals = np.vstack([cue, cue + np.array([behaviour.between_total, behaviour.between_total_s])])
    lead = totals[0] / totals[1] - totals[2] / totals[3]
    appeared = [holds_from(part) for part in behaviour.split(sign * lead > 0)]

    since = np.full(totals.shape, np.nan)
    for first, own, counted in zip(
        appeared, behaviour.split(totals.T), behaviour.split(since.T), strict=True
    ):
        if first:
            counted[first - 1 :] = own[first - 1 :] - (own[first - 2] if first > 1 else 0)
    rate, context_rate = since[0] / since[1], since[2] / since[3]
    nats = sign * ndkl(kl_exponential(rate, context_rate), since[0], since[2], difference=rate - context_rate)
    return {
        "harris_gallistel_a": appeared,
        "harris_gallistel_b": [holds_from(part) for part in behaviour.split(nats > HARRIS_B_NATS)],
        "harris_gallistel_c": [holds_from(part) for part in behaviour.split(nats > SIGNIFICANT_NATS)],
    }
