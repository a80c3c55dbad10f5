"""Single passes over sorted times: onto one clock, and into windows."""

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.common.compiled import compiled


@compiled
def place_in_spans(
    seconds: Floats,
    firsts: Integers,
    first_spans: Integers,
    spans: Integers,
    shifts: Integers,
    per_second: int,
) -> tuple[Integers, Booleans]:
    """Each time in ticks, shifted with its span, and whether it lies in one.

    ``firsts`` and ``first_spans`` say where each session's times and spans begin.
    """
    ticks, observed = np.zeros(len(seconds), np.int64), np.zeros(len(seconds), np.bool_)
    for session in range(len(firsts) - 1):
        span, lowest, highest = first_spans[session], first_spans[session], first_spans[session + 1] - 1
        for index in range(firsts[session], firsts[session + 1] if lowest <= highest else 0):
            tick = int(np.rint(seconds[index] * per_second))
            while span < highest and spans[span + 1, 0] <= tick:
                span += 1
            while span > lowest and spans[span, 0] > tick:
                span -= 1
            ticks[index], observed[index] = tick + shifts[span], spans[span, 0] <= tick <= spans[span, 1]
    return ticks, observed


@compiled
def seek(times: Integers, cursor: int, tick: int) -> int:
    """How many times are at or before a tick, found by walking from the last answer."""
    while cursor < len(times) and times[cursor] <= tick:
        cursor += 1
    while cursor > 0 and times[cursor - 1] > tick:
        cursor -= 1
    return cursor


@compiled
def responding(ons: Integers, offs: Integers, cursor: int, start: int, end: int) -> tuple[int, int, int]:
    """The responses that overlap (start, end], their ticks inside it, and the cursor for the next window."""
    cursor = seek(offs, cursor, start)
    first, inside = cursor, 0
    while cursor < len(ons) and ons[cursor] <= end:
        inside += min(offs[cursor], end) - max(ons[cursor], start)
        cursor += 1
    return cursor - first, inside, cursor


@compiled
def responding_in(
    ons: Integers, offs: Integers, starts: Integers, ends: Integers
) -> tuple[Integers, Integers, Integers]:
    """For each window: the count, the ticks inside, and the ticks to the first response, or -1 for none."""
    counts, inside, latencies = np.empty_like(starts), np.empty_like(starts), np.empty_like(starts)
    cursor = 0
    for window, start in enumerate(starts):
        count, inside[window], cursor = responding(ons, offs, cursor, start, ends[window])
        counts[window] = count
        latencies[window] = max(ons[cursor - count] - start, 0) if count else -1
    return counts, inside, latencies
