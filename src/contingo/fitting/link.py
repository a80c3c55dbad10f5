"""From predictions to behaviour: a non-negative scale for each kind of test, and perhaps a baseline."""

from typing import NamedTuple

import numpy as np

from contingo.common.arrays import Floats, Integers
from contingo.fitting.likelihoods import Likelihood

# Amplitudes and baselines are searched up to this many times the size of a typical value.
REACH = 3.0


class Link(NamedTuple):
    """By kind of test, behaviour = baseline + amplitude x prediction / its root mean square."""

    baseline: Floats
    amplitude: Floats
    spread: float


class Values:
    """One set of values to explain. A row's weight is how often it counts: 0 if it is held out."""

    def __init__(
        self,
        likelihood: Likelihood,
        baseline: bool,
        sign: int,
        kind: Integers,
        sizes: Floats,
        values: Floats,
        weights: Floats,
    ) -> None:
        self.likelihood, self.has_baseline, self.sign = likelihood, baseline, sign
        self.kind, self.sizes, self.values, self.weights = kind, sizes, values, weights
        self.kinds, self.count = int(kind.max()) + 1, float(weights.sum())
        # Multiplying by this gives the weighted mean within each kind.
        self.means = (kind == np.arange(self.kinds)[:, None]) * weights
        self.means /= np.maximum(self.means.sum(axis=1, keepdims=True), 1e-300)
        self.rates = values / sizes
        self.centre = self.means @ self.rates * baseline
        self.centred = self.rates - self.centre[kind]
        self.total = float(weights @ (self.rates - weights @ self.rates / self.count) ** 2) or 1.0
        self._residual_scale: Floats = np.sqrt(weights / self.total)
        # Censoring hides how far beyond its limit a proportion lies, so there the baseline may be negative.
        self.lowest = -REACH if likelihood.censored else 0.0
        self.reach = REACH * (1.0 if likelihood.censored else np.sqrt(self.means @ self.rates**2) + 1e-9)
        self.dimensions = 0 if likelihood.spread is None else self.kinds * (1 + baseline) + 1

    @property
    def parameters(self) -> int:
        """The normal deviation is not counted, by convention. Single yes-or-no values have no spread."""
        idle = self.likelihood.spread is None or (self.likelihood.out_of and self.sizes.max() == 1)
        return self.kinds * (1 + self.has_baseline) + (not idle)

    def norms(self, predictions: Floats) -> Floats:
        squares: Floats = self.means @ (predictions * predictions)
        return np.sqrt(squares) + 1e-150

    def mean(self, predictions: Floats, link: Link) -> Floats:
        scale = self.sign * link.amplitude / self.norms(predictions)
        return link.baseline[self.kind] + scale[self.kind] * predictions

    def _least_squares(self, predictions: Floats) -> tuple[Floats, Floats]:
        """Each kind's signed scale, and the residuals."""
        if self.has_baseline:
            predictions = predictions - (self.means @ predictions)[self.kind]
        scale = (self.means @ (predictions * self.centred)) / (
            self.means @ (predictions * predictions) + 1e-24
        )
        scale *= scale * self.sign > 0
        return scale, self.centred - scale[self.kind] * predictions

    def residuals(self, predictions: Floats) -> Floats:
        """Those of least squares, scaled so that their squares sum to the share of variance left."""
        return self._least_squares(predictions)[1] * self._residual_scale

    def loss(self, predictions: Floats, shares: Floats) -> float:
        """What a fit minimises, of a size near 1. ``shares`` place the link in its ranges."""
        if not self.dimensions:
            return float(np.sum(self.residuals(predictions) ** 2))
        return -self.log_likelihood(predictions, self.link(predictions, shares)) / self.count

    def log_likelihood(self, predictions: Floats, link: Link) -> float:
        densities = self.likelihood.log_density(
            self.values, self.mean(predictions, link), self.sizes, link.spread
        )
        return float(densities @ self.weights)

    def link(self, predictions: Floats, shares: Floats) -> Link:
        if self.likelihood.spread is None:
            return self._squares_link(predictions)
        baseline = (
            self.lowest + (self.reach - self.lowest) * shares[self.kinds : -1]
            if self.has_baseline
            else self.centre
        )
        return Link(baseline, self.reach * shares[: self.kinds], self.likelihood.spread.at(shares[-1]))

    def _squares_link(self, predictions: Floats) -> Link:
        scale, residuals = self._least_squares(predictions)
        baseline = (self.centre - scale * (self.means @ predictions)) * self.has_baseline
        # A perfect fit gets a tiny deviation, so that it can still be ranked by its parameters.
        deviation = np.sqrt(max(float(residuals**2 @ self.weights), 1e-12 * self.total) / self.count)
        return Link(baseline, np.abs(scale) * self.norms(predictions), float(deviation))

    def first_shares(self, predictions: Floats) -> Floats:
        """Where the search for the link starts: near least squares, and clear of the bounds."""
        if not self.dimensions:
            return np.empty(0)
        link = self._squares_link(predictions)
        baseline = (link.baseline - self.lowest) / (self.reach - self.lowest)
        return np.concatenate(
            [link.amplitude / self.reach, baseline[: self.kinds * self.has_baseline], [0.6]]
        ).clip(0.02, 0.98)
