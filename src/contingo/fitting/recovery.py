"""Can this design tell the models apart, and find their parameters? Fits to data whose truth is known."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.parallel import Workers, parallel_map
from contingo.fitting.fit import Fit, Fitter
from contingo.fitting.link import Link, Values

Fitted = Mapping[str, tuple[Fitter, Fit]]


def recover(units: Sequence[Fitted], repeats: int, workers: Workers) -> dict[str, pl.DataFrame]:
    """The tables ``model_recovery`` and ``parameter_recovery``. Repeats take the ``units`` (animals) in turn.

    Model recovery simulates each model at its fitted values. Parameter recovery draws the truth from the
    middle 80% of each range. Both have the noise that the best model leaves.
    """
    jobs = [(units[number % len(units)], name, number) for name in units[0] for number in range(repeats)]
    found = parallel_map(_recover_once, jobs, "Recovering models", workers)
    models = (
        pl.DataFrame([row for rows, _ in found for row in rows])
        .group_by("simulated_from", "fitted", maintain_order=True)
        .agg(share_credited=pl.col("credited").mean(), distance_in_noise=pl.col("distance").median())
    )
    schema = {"model": str, "repeat": int, "parameter": str, "true": float, "recovered": float}
    return {
        "model_recovery": models,
        "parameter_recovery": pl.DataFrame([row for _, rows in found for row in rows], schema, orient="row"),
    }


def _recover_once(job: tuple[Fitted, str, int]) -> tuple[list[dict[str, Any]], list[tuple[Any, ...]]]:
    fitted, name, number = job
    fitter, fit = fitted[name]
    data, values = fitter.data, fitter.data.values()
    random = np.random.default_rng([data.settings.seed, 2, number, list(fitted).index(name)])
    best = min((own for _, own in fitted.values()), key=lambda own: own.bic(values.count))
    # Residuals understate normal noise by the parameters that were fitted to it.
    freedom = 1 if values.dimensions else values.count / max(values.count - best.count, 1)
    link = Link(fit.link.baseline, fit.link.amplitude, best.link.spread * np.sqrt(freedom))

    def simulated(predictions: Floats) -> Values:
        return data.values(
            values.likelihood.draw(random, values.mean(predictions, link), values.sizes, link.spread)
        )

    noisy = simulated(fit.predictions)
    refits = {rival: own.fit(noisy) for rival, (own, _) in fitted.items()}
    scores = np.array([refit.bic(values.count) for refit in refits.values()])
    credited = np.isclose(scores, scores.min(), rtol=0, atol=0.01)
    noise = np.sqrt(values.weights @ (noisy.values - fit.expected) ** 2 / values.count)
    models = []
    for (rival, refit), wins in zip(refits.items(), credited / credited.sum(), strict=True):
        # How near the rival can come to the truth itself, without noise to mislead it.
        mimic = fitted[rival][0].fit(data.values(fit.expected), near=refit.minimum.point)
        distance = (
            0.0 if rival == name else np.sqrt(values.weights @ (mimic.expected - fit.expected) ** 2) / noise
        )
        models.append(
            {"simulated_from": name, "fitted": rival, "credited": wins, "distance": float(distance)}
        )
    truth = random.uniform(0.1, 0.9, fitter.free)
    recovered = fitter.fit(simulated(fitter.predict(truth))).parameters if fitter.free else {}
    return models, [
        (name, number + 1, key, true, recovered[key]) for key, true in fitter.parameters(truth).items()
    ]
