"""The sham check: a cue that was never shown, placed at random in the animal's own intervals."""

from collections import Counter

import numpy as np

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.criteria import published_criteria
from contingo.analyses.pavlovian.evidence import Gambler, edges_of, log_total
from contingo.analyses.pavlovian.trials import Experience, Trials
from contingo.record.intervals import Intervals, Response
from contingo.record.timeline import to_ticks
from contingo.stats.betting import Verdict


def sham_check(
    experience: Experience, behaviour: Behaviour, response: Response, sign: int, random: np.random.Generator
) -> tuple[int, Counter[str]]:
    """How many sham records could be drawn, and in how many of them each criterion fired."""
    settings, fired = experience.settings, Counter[str]()
    for _ in range(settings.sham_draws):
        if not len(trials := _sham_trials(experience, behaviour.trials, random)):
            return 0, fired
        gambler = Gambler(settings, response)
        bets = gambler.bet(behaviour.responses, experience.all_outcomes, edges_of(trials))
        log_wealth = log_total(gambler.ledger().update(bets.factors[int(sign < 0)]))
        found = {"calibrated": Verdict.of(log_wealth, settings.alpha).detected}
        found |= published_criteria(experience, Behaviour(experience, trials, behaviour.responses), sign)
        fired.update({criterion: int(trial is not None) for criterion, trial in found.items()})
    return settings.sham_draws, fired


def _sham_trials(experience: Experience, real: Trials, random: np.random.Generator) -> Trials:
    """One in each interval with room for it and a pre-cue window, once the last outcome is collected."""
    lengths = real.windows.ends - real.windows.starts
    earliest = real.leads.starts + to_ticks(experience.settings.after_outcome_s) + lengths
    latest = real.leads.ends - lengths - 1
    fits = (earliest <= latest) & (np.diff(real.leads.ends, prepend=-1) > 0)
    starts = random.integers(earliest[fits], latest[fits], endpoint=True)
    return experience.with_sham(Intervals(starts, starts + lengths[fits]))
