"""The posterior over the six graphs, straight from counts."""

from typing import Any

import numpy as np

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.models.graph_counts import counts_of
from contingo.models.graph_model import weigh
from contingo.models.observations import MOST_OBSERVATIONS
from contingo.models.slm import SLM


def graph_posterior(a: int, b: int, c: int, d: int, **settings: Any) -> Floats:
    """The probabilities of graphs 1 to 6 of Madarasz, LeDoux & Johansen, exactly. ``settings`` are SLM's.

    The counts are of observations in the context: ``a`` with the cue and the outcome, ``b`` the cue alone,
    ``c`` the outcome alone, and ``d`` neither.

    >>> graph_posterior(3, 0, 12, 15).round(3).tolist()
    [0.361, 0.037, 0.05, 0.094, 0.159, 0.298]
    """
    cells = np.array([a, b, c, d])
    if cells.dtype.kind not in "iu" or cells.min() < 0 or cells.sum(dtype=float) > MOST_OBSERVATIONS:
        raise InputError(
            f"the counts are {(a, b, c, d)}. Give whole numbers, {MOST_OBSERVATIONS:,} at most in all."
        )
    if (model := SLM.parse(settings)).preventive:
        raise InputError("the six graphs have no preventive link. Leave preventive out, or use simulate.")
    # The patterns are the Background alone, with the context, and with both the context and the cue.
    outcomes, blanks = np.array([[[0, c, a]], [[model.outside_bins, d, b]]], dtype=np.float64)
    names, is_cue, patterns = (
        ("Background", "Context", "T"),
        np.array([False, False, True]),
        np.array([1, 3, 7]),
    )
    counts = counts_of(names, is_cue, np.array([0]), patterns, outcomes, blanks, patterns[2:])
    weighed = weigh(counts, model.uniform_causes(counts))
    posterior: Floats = model.average(counts, weighed, model.p_null, counts.cued, both=False).six_graphs()[0]
    return posterior
