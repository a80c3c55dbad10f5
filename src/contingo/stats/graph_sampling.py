"""Graphs too tangled for an exact integral: importance sampling of links and weights together.

The points are fixed, so the answer is the same on every run. Each cause has its own proposal: a chance for
each kind of link, and a Student t for the logit of its weight. A few small rounds tune these to the
posterior.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError
from contingo.stats.noisy_or import log_beta

DEGREES = 5
REPLICATES = 16
TUNING_POINTS = 4096
TUNING_ROUNDS = 12
POINTS = (2**14, 2**16, 2**18)
WANTED_ERROR = 0.004
# Beyond this, too few points count for the standard error itself to be trusted.
MOST_ERROR = 0.01

LogLikelihood = Callable[[Sequence[Any], Sequence[Any]], Any]


def sample_graphs(
    log_likelihood: LogLikelihood,
    choices: Sequence[tuple[int, ...]],
    a: Floats,
    b: Floats,
    log_odds: Floats,
    paired: bool,
) -> tuple[Floats, Floats, float]:
    """Each graph's log evidence and mean weights, and the largest standard error of a link or mean weight.

    Causes 0 and 1 are ``paired`` if they nearly always act together. The data then fix only their joint
    effect, a ridge that independent proposals would miss.
    """
    sampler = _Sampler(log_likelihood, choices, a, b, log_odds, paired)
    for round_number in range(TUNING_ROUNDS):
        if sampler.tune() and round_number >= 2:
            break
    for points in POINTS:
        kinds, links, _, weights, log_ratios = sampler.draw(points)
        ratios = np.exp(log_ratios - log_ratios.max())
        error = _standard_error(np.vstack([links > 0, links < 0, weights]), ratios)
        if error < WANTED_ERROR:
            break
    if error > MOST_ERROR:
        raise InputError(
            "these cues are too tangled, over this many trials, to weigh their graphs: the standard error "
            f"is {error:.2g}, and the limit is {MOST_ERROR}. Use fewer trials or cues, or leave this model "
            "out."
        )
    sizes = [len(kinds) for kinds in choices]
    graph = np.ravel_multi_index(tuple(kinds), sizes)
    mass = np.bincount(graph, ratios, prod(sizes))
    untilted = np.bincount(graph, ratios * np.exp(-log_odds @ np.abs(links)), prod(sizes))
    means = np.stack([np.bincount(graph, ratios * weight, prod(sizes)) for weight in weights], axis=1)
    with np.errstate(divide="ignore"):
        log_evidence = np.log(untilted / points) + log_ratios.max()
    return log_evidence, means / np.maximum(mass, 1e-300)[:, None], error


@dataclass
class _Sampler:
    log_likelihood: LogLikelihood
    choices: Sequence[tuple[int, ...]]
    a: Floats
    b: Floats
    log_odds: Floats
    paired: bool

    def __post_init__(self) -> None:
        choices, a, b = self.choices, self.a, self.b
        self.chances = [np.full(len(kinds), 1 / len(kinds)) for kinds in choices]
        self.centres = [np.full(len(kinds), np.log(a[i] / b[i])) for i, kinds in enumerate(choices)]
        self.spreads = [np.full(len(kinds), np.sqrt(2 / a[i] + 2 / b[i])) for i, kinds in enumerate(choices)]

    def draw(self, points: int) -> tuple[Integers, Integers, Floats, Floats, Floats]:
        """By cause and point: the choice's index, the link, the logit and the weight. Then the log ratios."""
        uniforms, deviates, log_densities = _points(len(self.choices), points)
        kinds, links = np.empty((2, *uniforms.shape), dtype=np.int64)
        logits, log_ratios = np.empty(uniforms.shape), np.zeros(points)
        for cause, choices in enumerate(self.choices):
            kind = kinds[cause] = np.searchsorted(np.cumsum(self.chances[cause])[:-1], uniforms[cause])
            links[cause] = np.array(choices)[kind]
            logit = self.centres[cause][kind] + self.spreads[cause][kind] * deviates[cause]
            logits[cause] = logit.clip(-300, 300)
            log_density = log_densities[cause] - np.log(self.spreads[cause])[kind]
            log_ratios += (links[cause] != 0) * (self.log_odds[cause] - log_density)
            log_ratios -= np.log(self.chances[cause])[kind]
        linked, log_w = links != 0, -np.log1p(np.exp(-logits))
        log_q = log_w - logits
        log_ratios += (linked * (log_w + log_q)).sum(axis=0)
        if self.paired:
            # The first number is now the two weights' noisy-OR, and the second is the context's share of it.
            both = links[1] > 0
            (total, share), (rest, other_share) = log_w[:2, both], log_q[:2, both]
            context_q = np.logaddexp(rest, total + other_share)
            log_w[:2, both] = total + other_share - context_q, total + share
            log_q[:2, both] = rest - context_q, context_q
            log_ratios[both] += total - context_q
        for cause, (a, b) in enumerate(zip(self.a, self.b, strict=True)):
            log_ratios += linked[cause] * ((a - 1) * log_w[cause] + (b - 1) * log_q[cause] - log_beta(a, b))
        weights = linked * np.exp(log_w)
        preventing = [weights[i] * (links[i] < 0) if -1 in own else 0.0 for i, own in enumerate(self.choices)]
        return (
            kinds,
            links,
            logits,
            weights,
            log_ratios + self.log_likelihood(list(weights * (links > 0)), preventing),
        )

    def tune(self) -> bool:
        """Move the proposals towards the posterior, and say whether they could go all the way."""
        kinds, _, logits, _, log_ratios = self.draw(TUNING_POINTS)
        for halvings in range(40):  # Flatten the ratios until enough points count.
            ratios = np.exp((log_ratios - log_ratios.max()) * 0.6**halvings)
            ratios /= ratios.sum()
            if ratios @ ratios < 50 / TUNING_POINTS:
                break
        for cause, choices in enumerate(self.choices):
            mass = np.bincount(kinds[cause], ratios, len(choices))
            self.chances[cause] = (mass + 0.02) / (mass + 0.02).sum()
            for kind in np.flatnonzero(mass > 5 * ratios @ ratios):
                share = ratios * (kinds[cause] == kind) / mass[kind]
                centre = self.centres[cause][kind] = share @ logits[cause]
                spread = np.sqrt(share @ (logits[cause] - centre) ** 2)
                self.spreads[cause][kind] = max(spread, self.spreads[cause][kind] / 4)
        return halvings == 0


@lru_cache(maxsize=4)
def _points(causes: int, points: int) -> tuple[Floats, Floats, Floats]:
    """Independent Sobol sets end to end: uniforms for the links, t deviates and their log densities."""
    from scipy.stats import qmc, t

    sets = [qmc.Sobol(2 * causes, rng=seed).random(points // REPLICATES) for seed in range(REPLICATES)]
    uniforms = np.ascontiguousarray(np.vstack(sets).T).clip(1e-12, 1 - 1e-12)
    deviates = t.ppf(uniforms[causes:], DEGREES)
    return uniforms[:causes], deviates, t.logpdf(deviates, DEGREES)


def _standard_error(values: Floats, ratios: Floats) -> float:
    """The largest among the weighted means of the rows, from their spread between the independent sets."""
    shares = ratios / ratios.sum()
    deviations = ((values - (values @ shares)[:, None]) * shares).reshape(len(values), REPLICATES, -1).sum(2)
    # One point that outweighs the rest shows no spread, so its share is a floor.
    return max(
        float(np.sqrt((deviations**2).sum(axis=1).max() * REPLICATES / (REPLICATES - 1))), shares.max()
    )
