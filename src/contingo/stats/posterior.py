"""What the three conjugate posteriors have in common (Gallistel & Latham 2022, section 3)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from contingo.common.arrays import Floats, first_true
from contingo.common.errors import InputError, suggest
from contingo.stats.checks import between, floats

# One number for a single posterior, and an array for a trace.
Value = Any


def running_totals(data: Floats) -> Floats:
    """Rows of sums and counts, in one block to change in place: fresh memory costs more than arithmetic."""
    totals = np.empty((2, len(data)))
    np.cumsum(data, out=totals[0])
    # The narrowest type, since this is a copy too.
    totals[1] = np.arange(1, len(data) + 1, dtype=np.min_scalar_type(len(data) + 1))
    return totals


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(ABC):
    """A prior or a posterior, or an array of them. Where one is improper, its estimates are NaN."""

    # The names under which the parameter can be asked for. The first is the default.
    PARAMETERS: ClassVar[tuple[str, ...]]

    @property
    @abstractmethod
    def proper(self) -> Value:
        """Whether the distribution integrates to 1."""

    @property
    @abstractmethod
    def mean(self) -> Value:
        """The estimate: the posterior mean."""

    @abstractmethod
    def update(self, data: ArrayLike) -> Self:
        """The posterior after one more datum, or a batch. Its cost does not grow with the earlier data."""

    @abstractmethod
    def trace(self, data: ArrayLike) -> Self:
        """The posteriors after the first datum, the first two, and so on, as one object of arrays."""

    @abstractmethod
    def cdf(self, value: ArrayLike) -> Value:
        """The probability that the parameter is at most a value."""

    @abstractmethod
    def _quantile(self, probability: Value, of: str) -> Value: ...

    @abstractmethod
    def _log_normalizer(self) -> Value:
        """The log of the integral of the unnormalised density."""

    def quantile(self, probability: ArrayLike, of: str | None = None) -> Value:
        """A quantile of the parameter, under any of the names in ``PARAMETERS``."""
        if of is not None and of not in self.PARAMETERS:
            raise InputError(f"{type(self).__name__} has no parameter {of!r}. {suggest(of, self.PARAMETERS)}")
        with np.errstate(all="ignore"):
            return self._if_proper(
                self._quantile(between(probability, "probability", 0, 1), of or self.PARAMETERS[0])
            )

    def interval(self, mass: float = 0.95, of: str | None = None) -> tuple[Value, Value]:
        """The credible interval with equal tails."""
        tail = (1 - between(mass, "mass", 0, 1)) / 2
        return self.quantile(tail, of), self.quantile(1 - tail, of)

    def data_needed(
        self, data: ArrayLike, width: float, mass: float = 0.95, of: str | None = None
    ) -> int | None:
        """After how many data the credible interval is first no wider than ``width``, or None if never."""
        low, high = self.trace(data).interval(mass, of)
        narrow = np.isfinite(high) & (high <= low + between(width, "width"))
        return first_true(narrow)

    def log_marginal_likelihood(self, data: ArrayLike) -> Value:
        """ln P(these data, in this order), averaged over this prior. NaN under an improper prior."""
        with np.errstate(all="ignore"):
            return self._if_proper(self.update(data)._log_normalizer() - self._log_normalizer())

    def probability_above(self, other: Self) -> Value:
        """The probability that this parameter is larger than another, independent one."""
        if type(other) is not type(self):
            raise InputError(f"compare a {type(self).__name__} with another {type(self).__name__}.")
        # A tanh-sinh rule over the quantiles of the narrower one, across which the other changes slowly.
        steps = np.linspace(-3, 3, 97).reshape(-1, *[1] * np.ndim(self.mean + other.mean))
        nodes = (1 + np.tanh(np.pi / 2 * np.sinh(steps))) / 2
        weights = np.cosh(steps) * nodes * (1 - nodes)
        over_own = np.sum(weights * other.cdf(self.quantile(nodes)), axis=0) / weights.sum()
        over_other = 1 - np.sum(weights * self.cdf(other.quantile(nodes)), axis=0) / weights.sum()
        narrower = np.subtract(*self.interval()) > np.subtract(*other.interval())
        return np.where(narrower, over_own, over_other)[()]

    def __getitem__(self, index: Any) -> Self:
        """Part of a trace: ``trace[-1]`` is the posterior after all the data."""
        return self._unchecked(*(values[index] for values in np.broadcast_arrays(*self._values())))

    def __repr__(self) -> str:
        listed = ", ".join(
            f"{field.name}={np.array2string(floats(value), precision=6, threshold=6)}"
            for field, value in zip(fields(self), self._values(), strict=True)
        )
        improper = "" if np.all(self.proper) else ", improper: no estimate"
        return f"{type(self).__name__}({listed}{improper})"

    def _values(self) -> list[Value]:
        return [getattr(self, field.name) for field in fields(self)]

    def _if_proper(self, values: Value) -> Value:
        proper = self.proper
        return values if np.all(proper) else np.where(proper, values, np.nan)[()]

    def _require_single(self) -> None:
        if any(np.ndim(value) for value in self._values()):
            raise InputError("this needs a single posterior, not a trace. Pick one, as in trace[-1].")

    @classmethod
    def _unchecked(cls, *values: Value) -> Self:
        """Checked data cannot spoil a checked prior, and checking a long trace would double its cost."""
        posterior = object.__new__(cls)
        posterior.__dict__.update(zip((field.name for field in fields(cls)), values, strict=True))
        return posterior

    def _keep(self, name: str, low: float = 0) -> None:
        object.__setattr__(self, name, between(getattr(self, name), name, low)[()])
