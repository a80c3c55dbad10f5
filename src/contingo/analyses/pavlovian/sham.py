"""The sham check: a cue that was never shown, placed at random in the animal's own intervals."""

from collections import Counter

import numpy as np

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.changes import published_changes
from contingo.analyses.pavlovian.criteria import first_changes, published_criteria
from contingo.analyses.pavlovian.evidence import Gambler, edges_of, log_total
from contingo.analyses.pavlovian.trials import Exposure, Trials
from contingo.common.ticks import to_ticks
from contingo.record.intervals import Intervals, Response
from contingo.stats.betting import Verdict

DRAWS_AT_ONCE = 50


def sham_check(
    exposure: Exposure,
    real: Trials,
    response: Response,
    responses: Intervals,
    sign: int,
    random: np.random.Generator,
) -> Counter[str]:
    """In how many of the sham records each criterion fired. It is empty if the intervals have no room."""
    settings, fired = exposure.settings, Counter[str]()
    for done in range(0, settings.sham_draws, DRAWS_AT_ONCE):
        behaviours, verdicts, changes = [], [], []
        for _ in range(min(DRAWS_AT_ONCE, settings.sham_draws - done)):
            if not len(trials := _sham_trials(exposure, real, random)):
                return fired
            gambler = Gambler(settings, response)
            bets = gambler.bet(responses, exposure.all_outcomes, edges_of(trials))
            log_wealth = log_total(gambler.ledger().update(bets.factors[int(sign < 0)]))
            verdicts.append(Verdict.of(log_wealth, settings.alpha).detected)
            behaviours.append(behaviour := Behaviour.of(exposure, trials, responses))
            changes.append(
                published_changes(behaviour, trials.windows, responses, exposure.resolution)
                if settings.change_points
                else {}
            )
        published = published_criteria(Behaviour.joined(behaviours), [sign] * len(behaviours))
        for detected, rules, changed in zip(verdicts, published, changes, strict=True):
            found = {"calibrated": detected, **rules, **first_changes(changed, sign)}
            fired.update({criterion: int(trial is not None) for criterion, trial in found.items()})
    return fired


def _sham_trials(exposure: Exposure, real: Trials, random: np.random.Generator) -> Trials:
    """One in each interval with room for it and a pre-cue window, once the last outcome is collected."""
    lengths = real.windows.ends - real.windows.starts
    earliest = real.leads.starts + to_ticks(exposure.settings.after_outcome_s) + lengths
    latest = real.leads.ends - lengths - 1
    fits = (earliest <= latest) & (np.diff(real.leads.ends, prepend=-1) > 0)
    starts = random.integers(earliest[fits], latest[fits], endpoint=True)
    return exposure.with_sham(Intervals(starts, starts + lengths[fits]))
