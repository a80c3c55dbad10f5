"""The evidence for noisy-OR graphs, as a sum over which cause produced each outcome.

Every term is positive, so no digit is lost at any count. A cause's weight w has a Beta(a, b) prior, and
q = 1 - w. An observation without the outcome multiplies the likelihood by q for each cause present, which
only adds 1 to that cause's b. The work lies in the outcomes that several causes could have produced.
"""

import math

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.compiled import compiled

# The terms fall steadily past their peak, so what follows one this small is below rounding error.
NEGLIGIBLE = 1e-24
RESCALE_AT = 1e200
MOST_STEPS_WITH_A_PREVENTER = 10_000_000


@compiled
def log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@compiled
def _nested(
    a1: float, b1: float, a2: float, b2: float, alone: float, a: float, b: float, cued: float
) -> tuple[float, float, float, float]:
    """ln E[(1 - q1 q2)^alone (1 - q1 q2 q)^cued], and the posterior means of w1, w2 and w.

    With v = 1 - q1 q2, integration by parts gives E[w1 v^m] (a1 + b1 + m) = a1 E[v^m] + m E[w1 v^(m-1)], and
    likewise for w2 and w1 w2. As v = w1 + w2 - w1 w2, each further power of v costs one step. ``a2 = 0``
    leaves the second cause out. The sum runs over how many of the cued outcomes the cue did not produce.
    """
    first, second = a1 / (a1 + b1), a2 / (a2 + b2)
    both = first * second
    log_scale, term = log_beta(a + cued, b) - log_beta(a, b), 1.0
    total = first_sum = second_sum = cue_sum = 0.0
    for power in range(int(alone + cued) + 1):
        ratio = first + second - both
        left = power - alone
        if left >= 0:
            total += term
            first_sum += term * first
            second_sum += term * second
            cue_sum += term * (a + cued - left)
            if left == cued or term < NEGLIGIBLE * total:
                break
            term *= (cued - left) * (b + left) / ((left + 1) * (a + cued - left - 1))
        term *= ratio
        if term > RESCALE_AT or (left < 0 and term < 1 / RESCALE_AT):
            log_scale += math.log(term)
            total, cue_sum = total / term, cue_sum / term
            first_sum, second_sum, term = first_sum / term, second_sum / term, 1.0
        carried = (power + 1) / ratio
        first = (a1 + carried * first) / (a1 + b1 + power + 1)
        second = (a2 + carried * second) / (a2 + b2 + power + 1)
        both = (a1 * second + carried * both) / (a1 + b1 + power + 1)
    return (
        log_scale + math.log(total),
        first_sum / total,
        second_sum / total,
        cue_sum / total / (a + b + cued),
    )


@compiled
def _prevented(
    a1: float, b1: float, a2: float, b2: float, outcomes: float, a: float, b: float, missing: float
) -> tuple[float, float, float, float]:
    """As ``_nested``, for a preventer: the sum is over the missing outcomes that it did not prevent."""
    peak, total, first_sum, second_sum, cue_sum = -math.inf, 0.0, 0.0, 0.0, 0.0
    log_share = log_beta(a + missing, b) - log_beta(a, b)
    for left in range(int(missing) + 1):
        log_term, first, second, _ = _nested(a1, b1 + left, a2, b2 + left, outcomes, 1.0, 1.0, 0.0)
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
def _one_graph(
    patterns: Integers,
    outcomes: Floats,
    blanks: Floats,
    graph: Integers,
    a: Floats,
    b: Floats,
    leak: bool,
    means: Floats,
) -> float:
    """One graph's log evidence, with its posterior means put in ``means``. NaN if its causes are not nested.

    Sets of causes are bit masks. Causes that never share an outcome with another have a plain Beta posterior.
    The rest are ``tangled``: at most two that are present at all their outcomes, and one cue.
    """
    generative = preventive = 0
    for cause in range(len(graph)):
        generative |= (graph[cause] > 0) << cause
        preventive |= (graph[cause] < 0) << cause
    tangled, preventers, everywhere = 0, 0, -1
    shared = missing = 0.0
    for sweep in range(2):
        for row in range(len(patterns)):
            active = patterns[row] & generative
            active -= leak and active > 1
            blocked = patterns[row] & preventive and outcomes[row] + blanks[row] > 0
            if sweep == 0 and (blocked or (outcomes[row] > 0 and active & (active - 1))):
                tangled |= active
                preventers |= patterns[row] & preventive
            elif sweep == 1 and (blocked or (outcomes[row] > 0 and active & tangled)):
                everywhere &= active
                shared += outcomes[row]
                missing += blanks[row] if blocked else 0.0

    log_evidence, cue, first, second = 0.0, -1, -1, -1
    b1, b2, cue_b, cued = 1.0, 1.0, 1.0, 0.0
    for cause in range(len(graph)):
        bit, hits, misses = 1 << cause, 0.0, 0.0
        for row in range(len(patterns) if graph[cause] else 0):
            if not patterns[row] & bit or (leak and cause == 0 and patterns[row] & generative > 1):
                continue
            if graph[cause] < 0:
                misses += outcomes[row]
            else:
                hits += outcomes[row]
                misses += 0.0 if patterns[row] & preventive else blanks[row]
        own = 0.0 if tangled & bit else hits
        if own + misses:
            log_evidence += log_beta(a[cause] + own, b[cause] + misses) - log_beta(a[cause], b[cause])
        means[cause] = (a[cause] + own) / (a[cause] + b[cause] + own + misses) if graph[cause] else 0.0
        if tangled & everywhere & bit and first < 0:
            first, b1 = cause, b[cause] + misses
        elif tangled & everywhere & bit and second < 0:
            second, b2 = cause, b[cause] + misses
        elif (tangled | preventers) & bit:
            if cue >= 0:
                return math.nan
            cue, cue_b, cued = cause, b[cause] + misses, hits
    if not tangled:
        return log_evidence
    if first < 0 or missing * shared > MOST_STEPS_WITH_A_PREVENTER:
        return math.nan
    a2 = a[second] if second >= 0 else 0.0
    if preventers:
        found = _prevented(a[first], b1, a2, b2, shared, a[cue], cue_b, missing)
    else:
        found = _nested(a[first], b1, a2, b2, shared - cued, a[cue], cue_b, cued)
    for cause, mean in ((first, found[1]), (second, found[2]), (cue, found[3])):
        if cause >= 0:
            means[cause] = mean
    return log_evidence + found[0]


@compiled
def summed_evidence(
    patterns: Integers, outcomes: Floats, blanks: Floats, graphs: Integers, a: Floats, b: Floats, leak: bool
) -> tuple[Floats, Floats]:
    """Log evidence by row of counts and graph, and mean weights by cause too. See ``graph_evidence``."""
    log_evidence = np.empty((len(outcomes), len(graphs)))
    means = np.zeros((len(outcomes), len(graphs), len(a)))
    for row in range(len(outcomes)):
        for graph in range(len(graphs)):
            log_evidence[row, graph] = _one_graph(
                patterns, outcomes[row], blanks[row], graphs[graph], a, b, leak, means[row, graph]
            )
    return log_evidence, means
