"""The sweep that matches on events with off events."""

import numpy as np

from contingo.common.arrays import Integers
from contingo.common.compiled import compiled

# How an on event ended: by its off, by another on, or by the end of the session.
PAIRED, UNPAIRED, CUT_OFF = range(3)


@compiled
def pair(ons: Integers, offs: Integers, session_ends: Integers) -> tuple[Integers, Integers, Integers]:
    """The end of each on event, how it ended, and the off events that had no on.

    On a shared tick an off closes what is open, and otherwise follows the on.
    """
    ends, endings = np.empty_like(ons), np.empty_like(ons)
    strays, stray_count = np.empty_like(offs), 0
    off = session = 0
    for index, on in enumerate(ons):
        while session_ends[session] < on:
            session += 1
        followed = index + 1 < len(ons) and ons[index + 1] <= session_ends[session]
        limit = ons[index + 1] if followed else session_ends[session]
        while off < len(offs) and offs[off] < on:
            strays[stray_count] = offs[off]
            stray_count, off = stray_count + 1, off + 1
        if off < len(offs) and offs[off] <= limit:
            ends[index], endings[index] = offs[off], PAIRED
            off += 1
        elif followed:
            ends[index], endings[index] = on, UNPAIRED
        else:
            ends[index], endings[index] = limit, CUT_OFF
    return ends, endings, np.concatenate((strays[:stray_count], offs[off:]))
