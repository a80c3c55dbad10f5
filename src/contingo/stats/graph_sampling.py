"""Graphs too tangled for an exact integral: importance sampling of links and weights together.

The points are fixed, so the answer is the same on every run. Each cause has its own proposal: a chance for
each kind of link, and a Student t for the logit of its weight. A few small rounds tune these to the
posterior.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.stats.noisy_or import log_beta

DEGREES = 5
REPLICATES = 16
TUNING_POINTS = 4096
TUNING_ROUNDS = 12
POINTS = (2**14, 2**16, 2**18)
WANTED_ERROR = 0.004

LogLikelihood = Callable[[Sequence[Any], Sequence[Any]], Any]


def sample_graphs(
    log_likelihood: LogLikelihood, choices: Sequence[tuple[int, ...]], a: Floats, b: Floats, log_odds: Floats
) -> tuple[Floats, Floats, float]:
    """Each graph's log evidence and mean weights, and the largest standard error of a link or mean weight."""
    sampler = _Sampler(log_likelihood, choices, a, b, log_odds)
    for round_number in range(TUNING_ROUNDS):
        if sampler.tune() and round_number >= 2:
            break
    for points in POINTS:
        kinds, links, logits, log_ratios = sampler.draw(points)
        ratios = np.exp(log_ratios - log_ratios.max())
        weights = np.abs(links) / (1 + np.exp(-logits))
        error = _standard_error(np.vstack([links > 0, links < 0, weights]), ratios)
        if error < WANTED_ERROR:
            break
    sizes = [len(kinds) for kinds in choices]
    graph = np.ravel_multi_index(tuple(kinds), sizes)
    mass = np.bincount(graph, ratios, prod(sizes))
    untilted = np.bincount(graph, ratios * np.exp(-log_odds @ np.abs(links)), prod(sizes))
    means = np.stack([np.bincount(graph, ratios * weight, prod(sizes)) for weight in weights], axis=1)
    with np.errstate(divide="ignore"):
        log_evidence = np.log(untilted / points) + log_ratios.max()
    return log_evidence, means / np.maximum(mass, 1e-300)[:, None], error


class _Sampler:
    def __init__(
        self,
        log_likelihood: LogLikelihood,
        choices: Sequence[tuple[int, ...]],
        a: Floats,
        b: Floats,
        log_odds: Floats,
    ) -> None:
        self.log_likelihood, self.choices, self.a, self.b, self.log_odds = (
            log_likelihood,
            choices,
            a,
            b,
            log_odds,
        )
        self.chances = [np.full(len(kinds), 1 / len(kinds)) for kinds in choices]
        self.centres = [np.full(len(kinds), np.log(a[i] / b[i])) for i, kinds in enumerate(choices)]
        self.spreads = [np.full(len(kinds), np.sqrt(2 / a[i] + 2 / b[i])) for i, kinds in enumerate(choices)]

    def draw(self, points: int) -> tuple[Integers, Integers, Floats, Floats]:
        """By cause and point: the choice's index, the link and the weight's logit. Then the log ratios."""
        uniforms, deviates, log_densities = _points(len(self.choices), points)
        kinds, links = np.empty((2, *uniforms.shape), dtype=np.int64)
        logits, log_ratios = np.empty(uniforms.shape), np.zeros(points)
        producing, preventing = [], []
        for cause, choices in enumerate(self.choices):
            kind = kinds[cause] = np.searchsorted(np.cumsum(self.chances[cause])[:-1], uniforms[cause])
            link = links[cause] = np.array(choices)[kind]
            logit = self.centres[cause][kind] + self.spreads[cause][kind] * deviates[cause]
            logits[cause] = logit = logit.clip(-600, 600)
            weight, a, b = 1 / (1 + np.exp(-logit)), self.a[cause], self.b[cause]
            log_prior = (a + b) * np.log(weight) - b * logit - log_beta(a, b) + self.log_odds[cause]
            log_ratios += (link != 0) * (log_prior - log_densities[cause] + np.log(self.spreads[cause])[kind])
            log_ratios -= np.log(self.chances[cause])[kind]
            producing.append(weight * (link > 0))
            preventing.append(weight * (link < 0) if -1 in choices else 0.0)
        return kinds, links, logits, log_ratios + self.log_likelihood(producing, preventing)

    def tune(self) -> bool:
        """Move the proposals towards the posterior, and say whether they could go all the way."""
        kinds, _, logits, log_ratios = self.draw(TUNING_POINTS)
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
