"""The evidence for one causal link in a 2 x 2 table."""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats
from contingo.common.compiled import compiled
from contingo.common.errors import InputError, suggest
from contingo.stats.noisy_or import log_beta

MOST_IN_A_CELL = 10_000_000
# Lu et al.'s alpha, for sparse causes, and beta, for a strong link in judgments of structure.
SPARSE, STRONG = 5.0, 20.0

LinkKind = Literal["generative", "preventive"]
Prior = Literal["uniform", "sparse_strong"]


def _prior_terms(link: LinkKind, prior: Prior, strong: float) -> tuple[Floats, Floats]:
    """The densities with and without the link, as sums of exp(level + slope w0 + slope w1), one term a row.

    A preventer is a generative cause of the effect's absence, so for it w0 stands for 1 - w0.
    """
    for value, known in [(link, ["generative", "preventive"]), (prior, ["uniform", "sparse_strong"])]:
        if value not in known:
            raise InputError(f"{value!r} is not known here. {suggest(str(value), known)}")
    if prior == "uniform":
        return np.zeros((1, 3)), np.zeros((1, 3))
    link_strong = [-SPARSE, -SPARSE, strong + SPARSE]
    if link == "generative":
        linked, unlinked = (
            [link_strong, [-SPARSE, SPARSE, strong - SPARSE]],
            [[0, -SPARSE, 0], [-SPARSE, SPARSE, 0]],
        )
    else:
        linked, unlinked = [link_strong, [0, -SPARSE, strong - SPARSE]], [[0, -SPARSE, 0]]
    return np.array(linked), np.array(unlinked)


def causal_support(
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
    *,
    link: LinkKind = "generative",
    prior: Prior = "uniform",
) -> Any:
    """ln P(data | link) - ln P(data | no link), after Griffiths & Tenenbaum (2005), computed exactly.

    ``a`` counts the cause with the effect, ``b`` the cause alone, ``c`` the effect alone, ``d`` neither. With
    the cause, P(effect) is 1 - (1 - w0)(1 - w1), or w0 (1 - w1) for a preventive link. ``"sparse_strong"`` is
    the prior of Lu et al. (2008). Arrays broadcast and give an array; a missing count (NaN) gives NaN.

    >>> round(causal_support(1, 0, 0, 1), 4)  # ln((1/3) / (1/6))
    0.6931
    """
    linked, unlinked = _prior_terms(link, prior, STRONG)
    tables, shape = _tables(a, b, c, d, link)
    # Without a link, the cause makes no difference: its observations count with the others.
    pooled = np.zeros_like(tables)
    pooled[:, 2:] = tables[:, :2] + tables[:, 2:]
    support = _log_evidence(tables, linked, 0.0) - _log_evidence(pooled, unlinked, 0.0)
    return support.reshape(shape) if shape else float(support[0])


def causal_strength(
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike,
    d: ArrayLike,
    *,
    link: LinkKind = "generative",
    prior: Prior = "uniform",
) -> Any:
    """The posterior mean of the link's weight w1, given that there is a link. See ``causal_support``."""
    terms, _ = _prior_terms(link, prior, 0.0)
    tables, shape = _tables(a, b, c, d, link)
    strength = np.exp(_log_evidence(tables, terms, 1.0) - _log_evidence(tables, terms, 0.0))
    return strength.reshape(shape) if shape else float(strength[0])


def _tables(
    a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike, link: LinkKind
) -> tuple[Floats, tuple[int, ...]]:
    try:
        cells = np.array(
            np.broadcast_arrays(*((a, b, c, d) if link == "generative" else (b, a, d, c))), float
        )
    except (TypeError, ValueError):
        raise InputError("give the four cells as numbers, or as arrays of the same length.") from None
    wrong = (cells < 0) | (cells > MOST_IN_A_CELL) | (np.floor(cells) < cells)
    if wrong.any():
        raise InputError(f"a cell is {cells[wrong][0]:g}. Give whole counts from 0 to {MOST_IN_A_CELL:,}.")
    return np.ascontiguousarray(cells.reshape(4, -1).T), cells.shape[1:]


@compiled
def _log_moment(hits: float, misses: float, slope: float) -> float:
    """ln of the integral of w^hits (1 - w)^misses exp(slope w), by a series of positive terms."""
    rising = (hits if slope > 0 else misses) + 1
    total, term, order = 1.0, 1.0, 0
    while slope and term > 1e-17 * total:
        term *= abs(slope) * (rising + order) / ((hits + misses + 2 + order) * (order + 1))
        total += term
        order += 1
    return log_beta(hits + 1, misses + 1) + math.log(total) + min(slope, 0.0)


@compiled
def _log_evidence(tables: Floats, prior_terms: Floats, power: float) -> Floats:
    """ln E[w1^power likelihood], summed over how many of the cause's effects the background produced."""
    log_evidence = np.empty(len(tables))
    mass = 0.0
    for term in prior_terms:
        mass += math.exp(term[0] + _log_moment(0.0, 0.0, term[1]) + _log_moment(0.0, 0.0, term[2]))
    for row in range(len(tables)):
        a, b, c, d = tables[row, 0], tables[row, 1], tables[row, 2], tables[row, 3]
        peak, total = -math.inf, 0.0
        for term in prior_terms:
            for left in range(0 if math.isnan(a + b + c + d) else int(a) + 1):
                log_term = term[0] - math.log(a + 1) - log_beta(left + 1.0, a - left + 1)
                log_term += _log_moment(c + left, b + d, term[1])
                log_term += _log_moment(a - left + power, b + left, term[2])
                total = total * math.exp(min(peak - log_term, 0.0)) + math.exp(min(log_term - peak, 0.0))
                peak = max(peak, log_term)
        log_evidence[row] = peak + math.log(total / mass) if total else math.nan
    return log_evidence
