"""The published rules for the trial of acquisition. ``sign`` is the expected direction, 1 or -1."""

import numpy as np

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.changes import count_changes, parsed_changes
from contingo.analyses.pavlovian.trials import Experience
from contingo.common.arrays import Booleans, first_true
from contingo.stats.divergence import DECISIVE_NATS, SIGNIFICANT_NATS, holds_from, kl_exponential, ndkl

CUMULATIVE_EXCESS = 20
# Odds of 4 to 1.
HARRIS_B_NATS = 0.82


def published_criteria(experience: Experience, behaviour: Behaviour, sign: int) -> dict[str, int | None]:
    """The trial that each rule gives, or None. A rule that does not apply is left out."""
    difference = behaviour.cue_rate.mean - behaviour.between_rate.mean
    found = {
        "appeared": holds_from(sign * difference > 0),
        "decisive": holds_from(sign * behaviour.ndkl > DECISIVE_NATS),
        "first_significant": first_true(sign * behaviour.ndkl > SIGNIFICANT_NATS),
        "cumulative_difference": _cumulative_difference(behaviour, sign),
        **({"gibbon_balsam": _three_of_four(behaviour.counts > 0)} if sign >= 0 else {}),
        **_harris_gallistel(behaviour, sign),
    }
    if experience.settings.change_points:
        for name, changes in [
            ("change_point", count_changes(behaviour)),
            ("rate_parser", parsed_changes(behaviour, experience.resolution)),
        ]:
            found[name] = next((change.trial for change in changes if change.sign == sign), None)
    return found


def _cumulative_difference(behaviour: Behaviour, sign: int) -> int | None:
    """Gallistel & Papachristos: the trial after the record is first more than 20 above its last minimum."""
    record = np.cumsum(sign * np.nan_to_num(behaviour.elevation)).round(6)
    lowest = len(record) - 1 - int(np.argmin(record[::-1]))
    risen = first_true(record[lowest:] > record[lowest] + CUMULATIVE_EXCESS)
    return risen and lowest + risen + 1


def _three_of_four(responded: Booleans) -> int | None:
    """Gibbon & Balsam: the first of three trials with a response among four in a row."""
    trials = np.flatnonzero(responded)
    run = first_true(trials[2:] - trials[:-2] <= 3)
    return run and int(trials[run - 1]) + 1


def _harris_gallistel(behaviour: Behaviour, sign: int) -> dict[str, int | None]:
    """Rates are count / time, and the context includes the cue. The counts for B and C start at A."""
    cue = np.array([behaviour.cue_total, behaviour.cue_total_s])
    context = cue + np.array([behaviour.between_total, behaviour.between_total_s])
    appeared = holds_from(sign * (cue[0] / cue[1] - context[0] / context[1]) > 0)
    later: dict[str, int | None] = {"harris_gallistel_b": None, "harris_gallistel_c": None}
    if appeared:
        cue, context = (
            totals[:, appeared - 1 :] - (totals[:, appeared - 2, None] if appeared > 1 else 0)
            for totals in (cue, context)
        )
        rate, context_rate = cue[0] / cue[1], context[0] / context[1]
        nats = ndkl(kl_exponential(rate, context_rate), cue[0], context[0], difference=rate - context_rate)
        for name, criterion in zip(later, (HARRIS_B_NATS, SIGNIFICANT_NATS), strict=True):
            held = holds_from(sign * nats > criterion)
            later[name] = held and appeared - 1 + held
    return {"harris_gallistel_a": appeared, **later}
