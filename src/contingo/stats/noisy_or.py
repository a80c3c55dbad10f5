"""The evidence for noisy-OR graphs, as a sum over which cause produced each outcome.

Every term is positive, so no digit is lost at any count. A cause's weight w has a Beta(a, b) prior, and
q = 1 - w. An observation without the outcome multiplies the likelihood by q for each cause present, which
only adds 1 to that cause's b. The work lies in the outcomes that several causes could have produced.
"""

import math

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled

# The terms fall steadily past their peak, so what follows one this small is below rounding error.
NEGLIGIBLE = 1e-24
RESCALE_AT = 1e200
MOST_STEPS = 10_000_000


@compiled
def log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@compiled
def _next_means(
    a1: float, b1: float, a2: float, b2: float, power: int, first: float, second: float, both: float
) -> tuple[float, float, float]:
    """The means of w1, w2 and w1 w2 weighted by v^power, v = 1 - q1 q2, from those at the power before.

    Integration by parts gives E[w1 v^m] (a1 + b1 + m) = a1 E[v^m] + m E[w1 v^(m-1)], and likewise for the
    others. As v = w1 + w2 - w1 w2, the means give E[v^(m+1)] / E[v^m]. ``a2 = 0`` leaves the second cause
    out.
    """
    carried = power / (first + second - both) if power else 0.0
    second = (a2 + carried * second) / (a2 + b2 + power)
    share = 1 / (a1 + b1 + power)
    return (a1 + carried * first) * share, second, (a1 * second + carried * both) * share


@compiled
def sum_nested(
    a1: float, b1: float, a2: float, b2: float, alone: float, a: float, b: float, cued: float
) -> tuple[float, float, float, float]:
    """ln E[(1 - q1 q2)^alone (1 - q1 q2 q)^cued], and the posterior means of w1, w2 and w.

    The sum runs over how many of the cued outcomes the cue left for the other two to produce.
    """
    first = second = both = 0.0
    log_scale, term = log_beta(a + cued, b) - log_beta(a, b), 1.0
    total = first_sum = second_sum = cue_sum = 0.0
    for power in range(int(alone + cued) + 1):
        first, second, both = _next_means(a1, b1, a2, b2, power, first, second, both)
        left = power - alone
        if left >= 0:
            total += term
            first_sum += term * first
            second_sum += term * second
            cue_sum += term * (a + cued - left)
            if left == cued or term < NEGLIGIBLE * total:
                break
            term *= (cued - left) * (b + left) / ((left + 1) * (a + cued - left - 1))
        term *= first + second - both
        if term > RESCALE_AT or (left < 0 and term < 1 / RESCALE_AT):
            log_scale += math.log(term)
            total, cue_sum = total / term, cue_sum / term
            first_sum, second_sum, term = first_sum / term, second_sum / term, 1.0
    return (
        log_scale + math.log(total),
        first_sum / total,
        second_sum / total,
        cue_sum / total / (a + b + cued),
    )


@compiled
def sum_prevented(
    a1: float, b1: float, a2: float, b2: float, outcomes: float, a: float, b: float, missing: float
) -> tuple[float, float, float, float]:
    """As ``sum_nested``, for a preventer: the sum is over the missing outcomes that it did not prevent."""
    peak, total, first_sum, second_sum, cue_sum = -math.inf, 0.0, 0.0, 0.0, 0.0
    log_share = log_beta(a + missing, b) - log_beta(a, b)
    for left in range(int(missing) + 1):
        log_term, first, second, _ = sum_nested(a1, b1 + left, a2, b2 + left, outcomes, 1.0, 1.0, 0.0)
        log_term += log_share
        shrink, term = math.exp(min(peak - log_term, 0.0)), math.exp(min(log_term - peak, 0.0))
        peak = max(peak, log_term)
        total = total * shrink + term
        first_sum, second_sum = first_sum * shrink + term * first, second_sum * shrink + term * second
        cue_sum = cue_sum * shrink + term * (a + missing - left)
        if left < missing:
            unproduced = (b1 + left) / (a1 + b1 + left) * (b2 + left) / (a2 + b2 + left)
            log_share += math.log(
                unproduced * (missing - left) * (b + left) / ((left + 1) * (a + missing - left - 1))
            )
    return peak + math.log(total), first_sum / total, second_sum / total, cue_sum / total / (a + b + missing)


@compiled
def _convolved(logs: Floats, other_logs: Floats) -> Floats:
    """The product of two polynomials, all by the logs of their coefficients."""
    product = np.empty(len(logs) + len(other_logs) - 1)
    for power in range(len(product)):
        low, high = max(0, power - len(other_logs) + 1), min(power + 1, len(logs))
        peak, total = -math.inf, 0.0
        for own in range(low, high):
            peak = max(peak, logs[own] + other_logs[power - own])
        for own in range(low, high):
            total += math.exp(logs[own] + other_logs[power - own] - peak)
        product[power] = peak + math.log(total)
    return product


@compiled
def sum_side_by_side(
    a1: float, b1: float, a2: float, b2: float, outcomes: float, a: Floats, cues: Floats, means: Floats
) -> tuple[float, float, float, float]:
    """As ``sum_nested``, for cues that share no outcome. ``cues`` has rows of b and of outcomes, by cause.

    Each cue has a polynomial in the number of outcomes that it leaves, and these multiply.
    """
    cued = int(cues[1].sum())
    moments, log_moment, first, second, both = np.empty((3, cued + 1)), 0.0, 0.0, 0.0, 0.0
    for power in range(int(outcomes) + 1):
        first, second, both = _next_means(a1, b1, a2, b2, power, first, second, both)
        left = power - int(outcomes) + cued
        if left >= 0:
            moments[0, left], moments[1, left], moments[2, left] = log_moment, first, second
        log_moment += math.log(first + second - both)
    # The first pass gives the evidence, and each later one a cue's mean.
    log_evidence = first = second = 0.0
    for weighted in range(-1, len(a)):
        if weighted >= 0 and not cues[1, weighted]:
            continue
        product = np.zeros(1)
        for cue in range(len(a)):
            b, own, extra = cues[0, cue], int(cues[1, cue]), 1.0 * (cue == weighted)
            logs, kept = np.full(own + 1, log_beta(a[cue] + extra + own, b) - log_beta(a[cue], b)), 1
            # A term counts most when the other cues leave all their outcomes too.
            while kept <= own and logs[kept - 1] - logs[0] + moments[0, cued - own + kept - 1] > (
                moments[0, cued - own] + math.log(NEGLIGIBLE)
            ):
                ratio = (own - kept + 1) * (b + kept - 1) / (kept * (a[cue] + extra + own - kept))
                logs[kept] = logs[kept - 1] + math.log(ratio)
                kept += 1
            if kept * len(product) > MOST_STEPS:
                return math.nan, 0.0, 0.0, 0.0
            product = _convolved(product, logs[:kept]) if own else product
        peak, total = -math.inf, 0.0
        for left in range(len(product)):
            peak = max(peak, product[left] + moments[0, left])
        for left in range(len(product)):
            term = math.exp(product[left] + moments[0, left] - peak)
            total += term
            first += term * moments[1, left] * (weighted < 0)
            second += term * moments[2, left] * (weighted < 0)
        if weighted < 0:
            log_evidence, first, second = peak + math.log(total), first / total, second / total
        else:
            means[weighted] = math.exp(peak + math.log(total) - log_evidence)
    return log_evidence, first, second, 0.0
