"""The bets behind the calibrated verdict: did responding pick out the moment at which the cue came on?

The interval before a cue is tiled with control windows. A window's score is P(it has more responding than an
earlier one) - P(less). Bouts and drift leave that score fair, but responding that follows the clock does not.
So the gambler bets at every window in which the cue *could* have come on, at the odds that the recent
intervals give. With h the hazard of the cue there and u the window's score, the bet pays u (1 - h) if the cue
came, and -u h if not, scaled so that the larger of the two is u. That is fair whatever the animal does, as
long as it ignores the cue.

Where the intervals hardly vary, h is 1 and there is nothing to bet on: cue and clock coincide. The cue's
score is then used as it is, less an allowance for a ramp, which the scores of recent pre-cue windows measure.
"""

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.compiled import compiled
from contingo.record.sweeps import responding, seek

# The rows of the history, which holds the latest trials. Each measure has two rows from PRE_CUE on: the
# score of the window before the cue, and the mean of all such scores so far.
INTERVAL, CLEAN, OPENINGS, CONTROLS, PRE_CUE = range(5)
REMEMBERED = 32
# Windows are shortened until the usual interval holds this many.
FEWEST_CONTROLS = 3
MOST_CONTROLS = 2048
# Intervals are steady when this share of them lie within half a window of the one before.
STEADY_SHARE = 0.6
# A ramp scores higher in the cue than just before it: by a third, if it is straight and has three controls.
RAMP_ALLOWANCE = 2.0
# The rows of a trial's windows: each measure, then how many windows before the cue each lies.
PLACE = 2


def new_history(measures: int) -> Floats:
    return np.zeros((PRE_CUE + 2 * measures, REMEMBERED))


@compiled
def bet_on_trials(
    ons: Integers,
    offs: Integers,
    outcomes: Integers,
    edges: Integers,
    history: Floats,
    earlier: int,
    after_outcome: int,
    resolution: int,
    stakes: Floats,
) -> tuple[Floats, Floats, Integers, Booleans]:
    """Wealth factors by side (increase, decrease), measure (count, time), trial and stake. Then, by trial:
    the net bet on an increase, the length of the windows (0 if unscored), and steady intervals.

    ``edges`` has the rows: start and end of the interval, start and end of the cue's window. ``history``
    carries the recent trials from call to call, and ``earlier`` counts the trials of those calls.
    """
    measures, trials = (len(history) - PRE_CUE) // 2, edges.shape[1]
    factors, net = np.ones((2, measures, trials, len(stakes))), np.zeros((measures, trials))
    lengths, steady = np.zeros(trials, np.int64), np.zeros(trials, np.bool_)
    windows, hazards = np.empty((3, MOST_CONTROLS + 1), np.int64), np.empty(MOST_CONTROLS + 1)
    cursor = passed = 0
    for trial in range(trials):
        lead_start, lead_end, start, end = edges[0, trial], edges[1, trial], edges[2, trial], edges[3, trial]
        slot, known = (earlier + trial) % REMEMBERED, min(earlier + trial + 1, REMEMBERED)
        passed = seek(outcomes, passed, lead_start)
        history[INTERVAL, slot] = lead_end - lead_start
        history[CLEAN, slot] = _longest_clean(outcomes, passed, lead_start, lead_end, after_outcome)

        length = min(end - start, max(int(_total(history, CLEAN) / (FEWEST_CONTROLS * known)), resolution))
        following = seek(outcomes, passed, start)
        if following < len(outcomes):
            length = min(length, outcomes[following] - start)
        controls = openings = 0
        if length >= min(resolution, end - start):
            for back in range(min((lead_end - lead_start) // length, MOST_CONTROLS), 0, -1):
                left = lead_end - back * length
                passed = seek(outcomes, passed, left)
                if _clean(outcomes, passed, left, after_outcome):
                    openings += 1
                    if passed == len(outcomes) or outcomes[passed] > left + length:
                        count, inside, cursor = responding(ons, offs, cursor, left, left + length)
                        windows[0, controls], windows[1, controls] = count, inside
                        windows[PLACE, controls] = back
                        controls += 1
        history[OPENINGS, slot], history[CONTROLS, slot] = openings, controls

        if controls:
            count, inside, cursor = responding(ons, offs, cursor, start, start + length)
            windows[0, controls], windows[1, controls], windows[PLACE, controls] = count, inside, 0
            # A cue that comes just after an outcome is not scored, but the bets placed before it stand.
            scored = _clean(outcomes, following, start, after_outcome)
            lengths[trial], steady[trial] = length * scored, _steady(history, slot, known, length)
            if steady[trial]:
                for measure in range(measures * scored):
                    score = _score(windows, measure, controls)
                    recent = _total(history, PRE_CUE + 2 * measure) / known
                    lasting = history[PRE_CUE + 2 * measure + 1, slot - 1]
                    # Early on, a ramp may have hidden itself by chance.
                    error = _spread(history, PRE_CUE + 2 * measure, known) / np.sqrt(earlier + trial)
                    bet = _less_ramp(score, max(recent, lasting + error / 2))
                    against = _less_ramp(-score, max(-recent, error / 2 - lasting))
                    _stake(factors, net, measure, trial, stakes, bet, against)
            else:
                _fill_hazards(hazards, windows[PLACE, 0], history, slot, known, length)
                whole = _total(history, CONTROLS) / _total(history, OPENINGS)
                _weigh(hazards, windows, controls, whole, (start - lead_end) / length)
                for index in range(1, controls + scored):
                    weight = hazards[windows[PLACE, index]]
                    for measure in range(measures if weight else 0):
                        bet = weight * _score(windows, measure, index)
                        _stake(factors, net, measure, trial, stakes, bet, -bet)

        for measure in range(measures):
            row = PRE_CUE + 2 * measure
            history[row, slot] = _score(windows, measure, controls - 1) if controls > 1 else 0.0
            before = history[row + 1, slot - 1]
            history[row + 1, slot] = before + (history[row, slot] - before) / (earlier + trial + 1)
    return factors, net, lengths, steady


@compiled
def _score(windows: Integers, measure: int, window: int) -> float:
    """P(this window has more than an earlier one) - P(less)."""
    own, wins = windows[measure, window], 0
    for control in range(window):
        wins += (own > windows[measure, control]) - (own < windows[measure, control])
    return wins / window


@compiled
def _less_ramp(score: float, pre_cue_score: float) -> float:
    allowance = RAMP_ALLOWANCE * max(pre_cue_score, 0.0)
    return (score - allowance) / (1 + allowance)


@compiled
def _stake(
    factors: Floats, net: Floats, measure: int, trial: int, stakes: Floats, bet: float, against: float
) -> None:
    net[measure, trial] += bet
    for column in range(len(stakes)):
        factors[0, measure, trial, column] *= 1 + stakes[column] * bet
        factors[1, measure, trial, column] *= 1 + stakes[column] * against


@compiled
def _fill_hazards(
    hazards: Floats, furthest: int, history: Floats, slot: int, known: int, length: int
) -> None:
    """For each number of windows back from the cue: of the intervals that long, the share ending."""
    for back in range(furthest + 1):
        hazards[back] = 0.0
    scale, at_risk = 1 / length, 0.0
    for other in range(known):
        back = int(history[INTERVAL, slot] * scale + 0.5) - int(history[INTERVAL, other] * scale + 0.5)
        if back < 0:
            at_risk += 1
        elif back <= furthest:
            hazards[back] += 1
    for back in range(furthest + 1):
        at_risk += hazards[back]
        hazards[back] /= at_risk


@compiled
def _weigh(hazards: Floats, windows: Integers, controls: int, whole: float, lag: float) -> None:
    """Turn each window's hazard into what its score is multiplied by: a loss, or in the cue's own a gain.

    The ``whole`` windows stand in for those that an outcome broke. A cue that follows another lies ``lag``
    windows further from its controls, and a ramp's score grows with that distance.
    """
    places = float(windows[PLACE, 0])
    for index in range(1, controls + 1):
        place = windows[PLACE, index]
        gain, loss = 1 - hazards[place], hazards[place] * (1 + lag / (places / index - place)) / whole
        hazards[place] = (-loss if place else gain) / max(gain, loss)
        places += place


@compiled
def _steady(history: Floats, slot: int, known: int, length: int) -> bool:
    """Judged on the earlier intervals alone, so that the kind of bet does not depend on this one."""
    alike = 0
    for age in range(1, known - 1):
        alike += 2 * abs(history[INTERVAL, slot - age] - history[INTERVAL, slot - age - 1]) < length
    return alike > STEADY_SHARE * max(known - 2, 0)


@compiled
def _clean(outcomes: Integers, passed: int, tick: int, after: int) -> bool:
    return passed == 0 or bool(outcomes[passed - 1] + after <= tick)


@compiled
def _longest_clean(outcomes: Integers, passed: int, start: int, end: int, after: int) -> int:
    """The longest stretch of an interval that no outcome disturbs."""
    clean, longest = max(start, outcomes[passed - 1] + after) if passed else start, 0
    while passed < len(outcomes) and outcomes[passed] <= end:
        longest = max(longest, outcomes[passed] - clean)
        clean, passed = outcomes[passed] + after, passed + 1
    return max(longest, end - clean)


@compiled
def _spread(history: Floats, row: int, known: int) -> float:
    squares = 0.0
    for slot in range(REMEMBERED):
        squares += history[row, slot] ** 2
    return float(np.sqrt(squares / known))


@compiled
def _total(history: Floats, row: int) -> float:
    total = 0.0
    for slot in range(REMEMBERED):
        total += history[row, slot]
    return total
