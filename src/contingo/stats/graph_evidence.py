"""The evidence for each graph of causes of an outcome, with the links' weights integrated out.

Three methods are tried in turn, and each gives the same answer on every run. The sums in ``noisy_or`` are
exact where cues share no outcome. Gauss-Jacobi quadrature is exact for any noisy-OR graph, while its grid
stays small. Beyond that, importance sampling at fixed quasi-random points is approximate, and reports its
standard error.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from contingo.common.arrays import Booleans, Floats, Integers
from contingo.stats.graph_sampling import sample_graphs
from contingo.stats.graph_sums import summed_evidence
from contingo.stats.noisy_or import log_beta

MOST_GRID_POINTS = 1_500_000
MOST_NODES = 200
# The rectified sum has a kink, which no number of nodes integrates exactly.
RECTIFIED_NODES = 64


@dataclass(frozen=True, eq=False)
class Causes:
    """The graphs to weigh. Cause 0 is the Background, which is always present and always linked.

    ``choices`` lists each cause's possible links: 0 none, 1 generative, -1 preventive. Weights have
    Beta(``a``, ``b``) priors. With ``leak`` the Background acts only where no other generative cause is
    present. With ``rectified`` generative weights combine as min(1, sum) instead of noisy-OR.
    """

    choices: tuple[tuple[int, ...], ...]
    a: Floats
    b: Floats
    leak: bool = False
    rectified: bool = False

    @property
    def graphs(self) -> Integers:
        """One row a graph, with the last cause's link changing fastest."""
        return _every_graph(self.choices)


class Evidence(NamedTuple):
    """By row of counts: each graph's log evidence, its mean weights, and the standard error (0 if exact)."""

    log_evidence: Floats
    means: Floats
    error: Floats


@lru_cache(maxsize=32)
def _every_graph(choices: tuple[tuple[int, ...], ...]) -> Integers:
    return np.array(list(product(*choices)), dtype=np.int64)


def _summed(causes: Causes, patterns: Integers, outcomes: Floats, blanks: Floats) -> tuple[Floats, Floats]:
    """The evidence is NaN where no sum applies."""
    graphs = causes.graphs
    log_evidence, means = summed_evidence(patterns, outcomes, blanks, graphs, causes.a, causes.b, causes.leak)
    if causes.rectified:
        log_evidence[:, np.count_nonzero(graphs, axis=1) > 1] = np.nan
    return log_evidence, means


def slow_rows(causes: Causes, patterns: Integers, outcomes: Floats, blanks: Floats) -> int:
    """How many rows need quadrature or sampling."""
    return int(np.isnan(_summed(causes, patterns, outcomes, blanks)[0]).any(axis=1).sum())


def graph_evidence(
    causes: Causes,
    patterns: Integers,
    outcomes: Floats,
    blanks: Floats,
    *,
    log_odds: Floats | None = None,
    separately: Booleans | None = None,
) -> Evidence:
    """Weigh every graph on each row of counts.

    ``patterns`` are the sets of causes seen together, as bit masks. ``outcomes`` and ``blanks`` count, by row
    and pattern, the observations with and without the outcome. Sampling spends its points on the probable
    graphs, so it must know of any prior ``log_odds`` on each cause's link, by row, or else which graphs need
    their means however improbable they are: those are sampled ``separately``.
    """
    graphs = causes.graphs
    log_evidence, means = _summed(causes, patterns, outcomes, blanks)
    error = np.zeros(len(outcomes))
    if not np.isnan(log_evidence.sum()):
        return Evidence(log_evidence, means, error)
    present = (patterns[:, None] >> np.arange(len(causes.a)) & 1).astype(bool)
    for row in np.flatnonzero(np.isnan(log_evidence).any(axis=1)):
        seen = outcomes[row] + blanks[row] > 0
        counts = _Counts(causes, present[seen], outcomes[row, seen], blanks[row, seen])
        left = np.flatnonzero(np.isnan(log_evidence[row]))
        if counts.grids_fit(graphs[left]):
            for graph in left:
                log_evidence[row, graph], means[row, graph] = counts.quadrature(graphs[graph])
        elif separately is None:
            odds = np.zeros(len(causes.a)) if log_odds is None else log_odds[row]
            sampled = counts.sample(causes.choices, odds)
            log_evidence[row, left], means[row, left], error[row] = (
                sampled[0][left],
                sampled[1][left],
                sampled[2],
            )
        else:
            for graph in left[separately[left]]:
                only = [(int(link),) for link in graphs[graph]]
                sampled = counts.sample(only, 0 * causes.a)
                log_evidence[row, graph], means[row, graph] = sampled[0][0], sampled[1][0]
                error[row] = max(error[row], sampled[2])
    return Evidence(log_evidence, means, error)


@dataclass(frozen=True, eq=False)
class _Counts:
    causes: Causes
    present: Booleans
    outcomes: Floats
    blanks: Floats

    def log_likelihood(self, producing: Sequence[Any], preventing: Sequence[Any]) -> Any:
        """At each cause's generative and preventive weights, which are arrays that broadcast, or 0."""
        total: Any = 0.0
        for present, outcomes, blanks in zip(self.present, self.outcomes, self.blanks, strict=True):
            if not outcomes + blanks:
                continue
            causes = [cause for cause, is_present in enumerate(present) if is_present]
            chance: Any = 0.0
            for cause in causes[1:]:
                chance = self._either(chance, producing[cause])
            with_background = self._either(chance, producing[0])
            chance = np.where(chance > 0, chance, with_background) if self.causes.leak else with_background
            chance = chance * prod(1 - preventing[cause] for cause in causes)
            with np.errstate(divide="ignore"):
                total = total + outcomes * np.log(chance) if outcomes else total
                total = total + blanks * np.log1p(-np.minimum(chance, 1)) if blanks else total
        return total

    def sample(self, choices: Sequence[tuple[int, ...]], log_odds: Floats) -> tuple[Floats, Floats, float]:
        paired = not self.causes.leak and self.outcomes @ self.present[:, 1] > 0.9 * self.outcomes.sum()
        return sample_graphs(
            self.log_likelihood, choices, self.causes.a, self.causes.b, log_odds, bool(paired)
        )

    def _either(self, chance: Any, weight: Any) -> Any:
        return np.minimum(chance + weight, 1) if self.causes.rectified else chance + weight * (1 - chance)

    def _rule(self, graph: Integers) -> tuple[Booleans, Floats, list[int]]:
        """The patterns whose blanks go into the priors, what that adds to each b, and each cause's nodes."""
        active = self.present & (graph != 0)
        if self.causes.leak:
            active[:, 0] = ~(self.present & (graph > 0))[:, 1:].any(axis=1)
        absorbed = (self.present @ (graph < 0) == 0) & (not self.causes.rectified)
        degree = (self.outcomes + self.blanks * ~absorbed) @ active
        # n nodes are exact up to degree 2n - 1, and a mean needs one degree more than the evidence.
        nodes = (degree + 3) // 2 + (degree > 0) * RECTIFIED_NODES * self.causes.rectified
        return absorbed, (self.blanks * absorbed) @ active, [int(count) for count in nodes]

    def grids_fit(self, graphs: Integers) -> bool:
        points = 0
        for graph in graphs[::-1]:
            nodes = self._rule(graph)[2]
            # Setting a grid up costs as much as some thousands of its points.
            points += prod(nodes) + 5000
            if points > MOST_GRID_POINTS or max(nodes) > MOST_NODES:
                return False
        return True

    def quadrature(self, graph: Integers) -> tuple[float, Floats]:
        absorbed, added, nodes = self._rule(graph)
        a, b = self.causes.a, self.causes.b
        rules = [_gauss_jacobi(*rule) for rule in zip(nodes, a, b + added, strict=True)]
        weights = np.ix_(*(points for points, _ in rules))
        log_terms = replace(self, blanks=self.blanks * ~absorbed).log_likelihood(
            [weight if link > 0 else 0.0 for weight, link in zip(weights, graph, strict=True)],
            [weight if link < 0 else 0.0 for weight, link in zip(weights, graph, strict=True)],
        ) + sum(np.ix_(*(log_masses for _, log_masses in rules)))
        terms = np.exp(log_terms - log_terms.max())
        axes = list(range(len(graph)))
        means = [np.einsum(terms, axes, [axis]) @ rules[axis][0] for axis in axes]
        log_priors = sum(log_beta(a[i], b[i] + added[i]) - log_beta(a[i], b[i]) for i in axes)
        return log_priors + log_terms.max() + np.log(terms.sum()), np.abs(graph) * means / terms.sum()


@lru_cache(maxsize=4096)
def _gauss_jacobi(count: int, a: float, b: float) -> tuple[Floats, Floats]:
    """Nodes and log masses for Beta(a, b).

    SciPy's rule overflows when b is in the thousands. Here the masses come from the orthonormal polynomials,
    which keeps the tiny ones accurate: they carry the integral when the data lie far out in the prior's tail.
    """
    k = np.arange(1.0, count)
    odd = np.append(a / (a + b), (k + a) * (k + a + b - 1) / ((2 * k + a + b - 1) * (2 * k + a + b)))
    even = k * (k + b - 1) / ((2 * k + a + b - 2) * (2 * k + a + b - 1))
    centres, steps = odd + np.append(0.0, even), np.sqrt(odd[:-1] * even)
    nodes = np.linalg.eigvalsh(np.diag(centres) + np.diag(steps, -1))
    before, now, log_masses = np.zeros(count), np.ones(count), np.zeros(count)
    for degree in range(count - 1):
        following = ((nodes - centres[degree]) * now - steps[degree - 1] * before) / steps[degree]
        growth = np.sqrt(1 + following**2)
        before, now = now / growth, following / growth
        log_masses -= 2 * np.log(growth)
    return nodes, log_masses
