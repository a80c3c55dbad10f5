"""One model fitted to one set of observations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.fitting.likelihoods import LIKELIHOODS
from contingo.fitting.link import Link, Values
from contingo.fitting.observed import SHOWN, Observed
from contingo.fitting.search import Minimum, by_simplex, by_slopes, by_squares, even_points, lowest
from contingo.fitting.settings import CompareSettings
from contingo.models.model import Model
from contingo.models.running import Runner

POINTS_FOR_EACH_PARAMETER = 24
AT_BOUND = 1e-3
# The loss where a model's weights swing without limit.
HOPELESS = 1e6


class Data:
    """Observations as they are fitted: row by row, or as the mean of the rows that share a target."""

    def __init__(self, observed: Observed, settings: CompareSettings) -> None:
        self.raw, self.settings = observed.rows, settings
        rows, self.cell = observed.rows, np.arange(observed.rows.height)
        if settings.fit_to == "means":
            numbered = rows.with_columns(cell=pl.struct("target", "test").rank("dense") - 1)
            self.cell = numbered["cell"].to_numpy().astype(np.int64)
            rows = (
                numbered.group_by("cell")
                .agg(pl.exclude("value").first(), pl.col("value").mean())
                .sort("cell")
            )
            rows = rows.with_columns(subject=pl.lit(None, pl.String))
        self.observed = Observed(observed.experience, rows, observed.pairs)
        self.held_out = np.isin(rows["group"].to_numpy(), settings.held_out)
        tests, self.kind = np.unique(rows["test"].to_numpy().astype(str), return_inverse=True)
        self.tests: list[str] = tests.tolist()
        self.sizes, self.measured = rows["size"].to_numpy(), rows["value"].to_numpy()
        if unfitted := set(self.tests) - set(tests[self.kind[~self.held_out]].tolist()):
            raise InputError(
                f"every {min(unfitted)} test is held out, so it has no scale. Hold out fewer groups."
            )

    def values(self, measured: Floats | None = None, weights: Floats | None = None) -> Values:
        settings, falls = self.settings, self.settings.direction == "decrease"
        likelihood = LIKELIHOODS[settings.likelihood or "normal"]
        baseline = falls or likelihood.spread is not None if settings.baseline is None else settings.baseline
        measured = self.measured if measured is None else measured
        weights = ~self.held_out * (np.ones(len(measured)) if weights is None else weights)
        return Values(likelihood, baseline, -1 if falls else 1, self.kind, self.sizes, measured, weights)

    def table(self) -> pl.DataFrame:
        return self.observed.rows.select(*SHOWN, held_out=pl.Series(self.held_out), observed="value")


@dataclass(frozen=True, eq=False)
class Fit:
    """The best parameters, the link from their ``predictions`` to behaviour, and the values expected."""

    minimum: Minimum
    parameters: dict[str, float]
    predictions: Floats
    link: Link
    expected: Floats
    log_likelihood: float
    count: int

    def bic(self, observations: float) -> float:
        return float(self.count * np.log(observations) - 2 * self.log_likelihood)


class Fitter:
    """Fits one model to any values on the same rows. A point is its parameters' shares, then the link's."""

    def __init__(self, model: Model, data: Data) -> None:
        self.model, self.data, self.ranges = model, data, model.free_ranges()
        self.runner = Runner(model, data.observed.experience, data.observed.wanted)
        self.free = len(self.ranges)
        if self.free:
            model.check_fit(self.runner.inputs)
        # Counts and proportions cannot show that a prediction is below 0.
        self.floor = -np.inf if (data.settings.likelihood or "normal") == "normal" else 0.0
        self._recent: dict[bytes, Floats] = {}

    def parameters(self, shares: Floats) -> dict[str, float]:
        return {
            name: own.at(share)
            for (name, own), share in zip(self.ranges.items(), shares.tolist(), strict=False)
        }

    def predict(self, shares: Floats) -> Floats:
        """Each row's prediction. A search often moves the link alone, so the last few are kept."""
        if (key := shares[: self.free].tobytes()) not in self._recent:
            if len(self._recent) > 4 * self.free:
                del self._recent[next(iter(self._recent))]
            predictions = self.data.observed.by_row(self.runner.predict(self.parameters(shares)))
            self._recent[key] = predictions if self.floor else np.maximum(predictions, 0.0)
        return self._recent[key]

    @cached_property
    def _screened(self) -> list[tuple[Floats, Floats]]:
        """The stated values and an even spread of others, with their predictions, which no data change."""
        stated = [own.share(getattr(self.model, name)) for name, own in self.ranges.items()]
        spread = even_points(
            POINTS_FOR_EACH_PARAMETER * self.free * (1 if self.model.smooth else 8), self.free
        )
        return [(shares, self.predict(shares)) for shares in [np.array(stated), *spread]]

    def fit(
        self, values: Values, near: Floats | None = None, random: np.random.Generator | None = None
    ) -> Fit:
        """A global search. Given ``near``, a quick one from there, and from a ``random`` point if wanted."""

        def completed(shares: Floats) -> Floats:
            return np.append(shares, np.nan_to_num(values.first_shares(self.predict(shares)), nan=0.5))

        with np.errstate(all="ignore"):
            if near is None:
                errors = [np.sum(values.residuals(predictions) ** 2) for _, predictions in self._screened]
                best = np.argsort(errors, kind="stable")[: 4 + 2 * self.free]
                descents = (self._descend(values, completed(self._screened[index][0])) for index in best)
                minimum = lowest(descents, self.free if values.dimensions == 0 else min(self.free, 4))
            else:
                minimum = self._descend(values, near)
            if random is not None:
                # A tie goes to the random start, so that a parameter without effect shows its whole range.
                other = self._descend(values, completed(random.random(self.free)))
                minimum = other if other.loss <= minimum.loss + 1e-7 else minimum
            return self._at(minimum, values)

    def _descend(self, values: Values, start: Floats) -> Minimum:
        def loss(point: Floats) -> float:
            found = values.loss(self.predict(point), point[self.free :])
            return found if found < HOPELESS else HOPELESS

        def residuals(point: Floats) -> Floats:
            return np.fmin(values.residuals(self.predict(point)), HOPELESS)

        if not len(start):
            return Minimum(loss(start), start, converged=True)
        if self.free and not self.model.smooth:
            return by_simplex(loss, start)
        return by_slopes(loss, start) if values.dimensions else by_squares(residuals, start)

    def _at(self, minimum: Minimum, values: Values) -> Fit:
        predictions = self.predict(minimum.point)
        link = values.link(predictions, minimum.point[self.free :])
        expected = values.sizes * values.likelihood.expected(values.mean(predictions, link), link.spread)
        log_likelihood = values.log_likelihood(predictions, link) if minimum.loss < HOPELESS else -np.inf
        parameters = self.parameters(minimum.point.round(12))
        return Fit(
            minimum, parameters, predictions, link, expected, log_likelihood, self.free + values.parameters
        )

    def estimates(self, fit: Fit, values: Values) -> dict[str, float]:
        """The model's parameters, then the link's."""
        found, scales = dict(fit.parameters), fit.link.amplitude / values.norms(fit.predictions)
        for index, test in enumerate(self.data.tests):
            found[f"scale_{test}"] = (
                scales[index] if fit.predictions[self.data.kind == index].any() else np.nan
            )
            found |= {f"baseline_{test}": fit.link.baseline[index]} if values.has_baseline else {}
        return found | ({"spread": fit.link.spread} if values.parameters > len(found) - self.free else {})

    def remarks(self, fit: Fit, values: Values) -> dict[str, str]:
        """What to doubt about each parameter: that it changes nothing here, or that it stopped at a bound."""
        point, remarks = fit.minimum.point, {}
        for index, name in enumerate(self.ranges):
            moved = [np.where(np.arange(len(point)) == index, share, point) for share in (0.05, 0.5, 0.95)]
            with np.errstate(all="ignore"):
                losses = [values.loss(self.predict(near), near[self.free :]) for near in moved]
            if max(abs(loss - fit.minimum.loss) for loss in losses) < 1e-10:
                remarks[name] = "has no effect"
            elif not AT_BOUND < point[index] < 1 - AT_BOUND:
                remarks[name] = f"is at its {'lower' if point[index] < 0.5 else 'upper'} bound"
        for index, test in enumerate(self.data.tests):
            if fit.link.amplitude[index] <= 0:
                remarks[f"scale_{test}"] = "is at its lower bound"
            elif values.dimensions and point[self.free + index] > 1 - AT_BOUND:
                remarks[f"scale_{test}"] = "is at its upper bound"
        return remarks
