"""What a model is: named parameters, and one method that runs one animal."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from contingo.common.arrays import Booleans, Floats
from contingo.common.errors import InputError, suggest
from contingo.common.settings import Settings
from contingo.models.experience import Experience
from contingo.models.observations import Observations, Seen, observe
from contingo.models.times import Times, timed


@dataclass(frozen=True)
class Range:
    """Where a parameter is searched for, evenly or by ratios, and whether a fit frees it unasked."""

    low: float
    high: float
    log: bool = False
    free: bool = True

    def at(self, share: float) -> float:
        """The value that lies this share of the way from low to high."""
        value = (
            self.low * (self.high / self.low) ** share
            if self.log
            else self.low + share * (self.high - self.low)
        )
        return min(max(float(value), self.low), self.high)

    def share(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.log:
            return float(np.log(value / self.low) / np.log(self.high / self.low))
        return (value - self.low) / (self.high - self.low)


def parameter(default: float, low: float, high: float, *, log: bool = False, free: bool = True) -> Any:
    """Declare a model's parameter and its range. With ``log`` a fit searches by ratios.

    A parameter that is not ``free`` is fitted only when the model's ``free`` list names it.
    """
    field: Any = Field(default, ge=low, le=high)
    field.metadata.append(Range(low, high, log, free))
    return field


class State(NamedTuple):
    """Part of a model's inner state, with a row for each step. Its columns are ``names``, or the stimuli."""

    quantity: str
    values: Floats
    names: tuple[str, ...] | None = None


class Learned(NamedTuple):
    """A prediction for each step, made before it teaches. ``error`` is its standard error if approximate."""

    predictions: Floats
    states: Sequence[State] = ()
    error: float = 0.0


class Model(Settings):
    """Base of ``TrialModel`` and ``TimedModel``. A value given to a parameter is also fixed in fits.

    ``free`` names the parameters to fit instead, and ``bounds`` narrows their ranges. ``configural`` adds a
    cue for each compound.
    """

    # False where predictions jump as parameters change, so that slopes cannot guide a fit.
    smooth: ClassVar[bool] = True

    configural: bool = False
    free: list[str] | None = None
    bounds: dict[str, tuple[float, float]] = Field(default_factory=dict)

    @abstractmethod
    def inputs(self, experience: Experience, wanted: Booleans, keeps_state: bool) -> Iterator[Seen]:
        """What ``learn`` takes, for each animal in turn."""

    @abstractmethod
    def learn(self, seen: Any) -> Learned | Floats | Sequence[float]:
        """Run one animal from a blank start, and return a prediction for each step."""

    def run(self, seen: Seen) -> Learned:
        """``learn``, with what it returns checked."""
        learned = self.learn(seen)
        if not isinstance(learned, Learned):
            learned = Learned(np.asarray(learned, dtype=np.float64))
        if learned.predictions.shape != (len(seen.present),):
            raise InputError(
                f"{type(self).__name__}.learn gave predictions of shape {learned.predictions.shape} for "
                f"{len(seen.present)} steps. Return one number for each step, probes included."
            )
        return learned

    def answer(self, inputs: Sequence[Any]) -> Floats:
        """The predictions asked of each animal, end to end. A fit passes the same inputs each time."""
        return np.concatenate([self.run(seen).predictions[seen.asked] for seen in inputs])

    def check_fit(self, inputs: Sequence[Any]) -> None:
        """Refuse a fit of free parameters that would not end in reasonable time."""

    @classmethod
    def ranges(cls) -> dict[str, Range]:
        found = ((name, part) for name, field in cls.model_fields.items() for part in field.metadata)
        return {name: part for name, part in found if isinstance(part, Range)}

    def free_ranges(self) -> dict[str, Range]:
        """The parameters that a fit changes."""
        ranges = self.ranges()
        unstated = [name for name in ranges if ranges[name].free and name not in self.model_fields_set]
        return {
            name: Range(*self.bounds[name], log=ranges[name].log) if name in self.bounds else ranges[name]
            for name in (unstated if self.free is None else self.free)
        }

    @model_validator(mode="after")
    def _names_its_own_parameters(self) -> Self:
        ranges = self.ranges()
        for name in [*(self.free or []), *self.bounds]:
            if name not in ranges:
                raise ValueError(f"{name!r} is no parameter of this model. {suggest(name, ranges)}")
        for name, (low, high) in self.bounds.items():
            if not ranges[name].low <= low < high <= ranges[name].high:
                raise ValueError(
                    f"give {name} rising bounds within {ranges[name].low:g} and {ranges[name].high:g}."
                )
            if name not in self.free_ranges():
                raise ValueError(f"{name} has bounds but is not fitted. List it in free.")
        return self

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        return ((name, value) for name, value in super().__repr_args__() if value is not None and value != {})


class TrialModel(Model):
    """A model that learns from one observation after another. ``bin_s`` defaults to the trial spacing."""

    bin_s: float | None = Field(None, ge=0.001)

    def inputs(self, experience: Experience, wanted: Booleans, keeps_state: bool) -> Iterator[Observations]:
        return observe(experience, self.bin_s, wanted, keeps_state)

    @abstractmethod
    def learn(self, seen: Observations) -> Learned | Floats | Sequence[float]: ...


class TimedModel(Model):
    """A model that learns from the record's own times."""

    def inputs(self, experience: Experience, wanted: Booleans, keeps_state: bool) -> Iterator[Times]:
        return timed(experience, wanted, keeps_state)

    @abstractmethod
    def learn(self, seen: Times) -> Learned | Floats | Sequence[float]: ...
