"""Each graph's causes, sorted into the form that one of the exact noisy-OR sums takes."""

import math

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.compiled import compiled
from contingo.stats.noisy_or import MOST_STEPS, log_beta, sum_nested, sum_prevented, sum_side_by_side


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
    cues: Floats,
) -> float:
    """One graph's log evidence, with its posterior means put in ``means``. NaN if no sum suits it.

    Sets of causes are bit masks. Causes that never share an outcome with another have a plain Beta posterior.
    The rest are ``tangled``: at most two that are present at all their outcomes, and either one preventer or
    cues that share no outcome. ``cues`` is room to work in.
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
    b1, b2, loose = 1.0, 1.0, 0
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
        cues[0, cause], cues[1, cause] = b[cause] + misses, 0.0
        if own + misses:
            log_evidence += log_beta(a[cause] + own, b[cause] + misses) - log_beta(a[cause], b[cause])
        means[cause] = (a[cause] + own) / (a[cause] + b[cause] + own + misses) if graph[cause] else 0.0
        if tangled & everywhere & bit and first < 0:
            first, b1 = cause, b[cause] + misses
        elif tangled & everywhere & bit and second < 0:
            second, b2 = cause, b[cause] + misses
        elif (tangled | preventers) & bit:
            cue, cues[1, cause], loose = cause, hits, loose | bit
    if not tangled:
        return log_evidence
    if first < 0 or missing * shared > MOST_STEPS:
        return math.nan
    a2 = a[second] if second >= 0 else 0.0
    if loose & (loose - 1):
        for row in range(len(patterns)):
            if preventers or (outcomes[row] and patterns[row] & loose & ((patterns[row] & loose) - 1)):
                return math.nan
        found, cue = sum_side_by_side(a[first], b1, a2, b2, shared, a, cues, means), -1
    elif preventers:
        found = sum_prevented(a[first], b1, a2, b2, shared, a[cue], cues[0, cue], missing)
    else:
        cued = cues[1, cue] if loose else 0.0
        found = sum_nested(a[first], b1, a2, b2, shared - cued, a[cue], cues[0, cue], cued)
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
    room = np.empty((2, len(a)))
    for row in range(len(outcomes)):
        for graph in range(len(graphs)):
            log_evidence[row, graph] = _one_graph(
                patterns, outcomes[row], blanks[row], graphs[graph], a, b, leak, means[row, graph], room
            )
    return log_evidence, means
