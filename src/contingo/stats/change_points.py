"""Published ways to cut a cumulative record where its slope changes.

Both grow the record a datum at a time, cut it when an earlier point stands out, and start again from the cut.
They treat events as independent, so bouts give them false cuts: they describe a record, and prove nothing.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats, Integers
from contingo.common.compiled import compiled
from contingo.stats.checks import between, require, sequence, whole

# Rounding must not choose between points that lie equally far from the chord.
TIE = 1e-9


def change_points(counts: ArrayLike, criterion: float = 2.0) -> Integers:
    """The trials after which a count per trial changed (Gallistel, Fairhurst & Balsam 2004).

    The candidate is the point furthest from the chord of the cumulative record. It is accepted when
    |log10(P(X <= a) / P(X >= a))| passes the criterion, for the a events after it out of the total, binomial
    at their share of the trials. A probability is a count of 0 or 1.

    >>> change_points([0] * 20 + [3] * 20).tolist()
    [20]
    """
    events = _cumulative(whole(sequence(counts, "the counts"), "the counts"))
    return _cuts(np.arange(float(len(events))), events, _positive(criterion), False)


def change_points_in_waits(waits: ArrayLike, criterion: float = 2.0) -> Integers:
    """The same for events in continuous time: the numbers of the events after which the rate changed."""
    times = _cumulative(between(sequence(waits, "the waits"), "each wait"))
    return _cuts(times, np.arange(float(len(times))), _positive(criterion), False)


def parse_rates(waits: ArrayLike, criterion_nats: float = 6.0) -> Integers:
    """The numbers of the events after which the rate changed, by Harris and Gallistel's parser.

    It cuts where the nD_KL of a leading part against the whole is largest, once that passes the criterion.
    """
    checked = sequence(waits, "the waits")
    require(checked > 0, checked, "each wait must be above 0")
    return _cuts(_cumulative(checked), np.arange(len(checked) + 1.0), _positive(criterion_nats), True)


def _cumulative(steps: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(steps)])


def _positive(criterion: float) -> float:
    require(criterion > 0, sequence(criterion, "the criterion")[0], "the criterion must be above 0")
    return float(criterion)


@compiled
def _cuts(times: Floats, events: Floats, criterion: float, by_ndkl: bool) -> Integers:
    """Either score is greatest at a corner of the record's convex hull, so only the few corners are tried."""
    cuts, found = np.empty(len(times), dtype=np.int64), 0
    hulls, sizes = np.zeros((2, len(times)), dtype=np.int64), np.ones(2, dtype=np.int64)
    start, end = 0, 1
    while end < len(times):
        all_time, all_events = times[end] - times[start], events[end] - events[start]
        best, highest = 0, 0.0
        for side in range(2):
            sizes[side] = _extend_hull(hulls[side], sizes[side], times, events, end, 2 * side - 1)
            for corner in hulls[side, 1 : sizes[side] - 1]:
                time, count = times[corner] - times[start], events[corner] - events[start]
                if by_ndkl:
                    ratio = time * all_events / (count * all_time)
                    score = (ratio - 1 - math.log(ratio)) * count / (1 + count / all_events)
                else:
                    score = abs(count - time * all_events / all_time)
                if score > highest + TIE or (score > highest - TIE and corner < best):
                    best, highest = corner, score
        if best and not by_ndkl:
            share = (times[end] - times[best]) / all_time
            highest = _binomial_logit(events[end] - events[best], all_events, share, criterion)
        if best and highest > criterion:
            cuts[found] = start = end = best
            found += 1
            hulls[:, 0], sizes[:] = start, 1
        end += 1
    return cuts[:found].copy()


@compiled
def _extend_hull(hull: Integers, size: int, times: Floats, events: Floats, new: int, side: int) -> int:
    while size > 1:
        first, second = hull[size - 2], hull[size - 1]
        turn = (times[second] - times[first]) * (events[new] - events[first])
        turn -= (events[second] - events[first]) * (times[new] - times[first])
        if side * turn > 0:
            break
        size -= 1
    hull[size] = new
    return size + 1


@compiled
def _binomial_logit(count: float, total: float, share: float, criterion: float) -> float:
    """|log10(P(X <= count) / P(X >= count))|, or 0 where a cheap bound puts it below the criterion."""
    if count > total * share:
        count, share = total - count, 1 - share
    if share >= 1:
        return np.inf if count < total else 0.0
    rest = total - count
    nats = rest * math.log(rest / (total * (1 - share)))
    nats += count * math.log(count / (total * share)) if count else 0.0
    # The smaller tail is at least this normal one (Zubkov and Serov's bound).
    if math.erfc(math.sqrt(max(nats, 0.0))) / 2 > 10**-criterion:
        return 0.0
    log_mass = math.lgamma(total + 1) - math.lgamma(count + 1) - math.lgamma(rest + 1)
    log_mass += count * math.log(share) + rest * math.log1p(-share)
    below, term = 0.0, 1.0
    while count > 0 and term > 1e-17:
        term *= count * (1 - share) / ((total - count + 1) * share)
        below, count = below + term, count - 1
    return abs(log_mass + math.log1p(below) - math.log1p(-below * math.exp(log_mass))) / math.log(10)
