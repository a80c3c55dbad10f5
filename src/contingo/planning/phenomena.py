"""Which model shows which effect, at its own settings and across its range."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.common.arrays import Floats
from contingo.common.errors import InputError
from contingo.common.parallel import Workers, parallel_map
from contingo.fitting.search import even_points
from contingo.models.model import Model
from contingo.models.running import Runner, cautions
from contingo.planning.effect import Effect
from contingo.record import Note

CATALOGUE = Path(__file__).with_name("effects")
MOST_SAMPLES = 100_000


def tabulate(
    effects: Mapping[str, Effect], models: Mapping[str, Model], samples: int, workers: Workers
) -> Findings:
    """The tables ``phenomena`` and ``predictions``. ``samples`` settings cover the free parameters."""
    if not 0 <= samples <= MOST_SAMPLES:
        raise InputError(f"samples is {samples}. Give a number from 0 to {MOST_SAMPLES:,}.")
    cells = [(effect, model) for effect in effects for model in models]
    jobs = [(f"{model} on {effect}", effects[effect], models[model], samples) for effect, model in cells]
    rows, predictions, notes = [], [], []
    for (name, model), (values, share, reasons) in zip(
        cells, parallel_map(_try, jobs, "Trying effects", workers), strict=True
    ):
        verdict = effects[name].verdict(values)
        rows.append((name, model, verdict == "shown", verdict, share))
        predictions += [
            (name, model, *pair) for pair in zip(effects[name].terms, values.tolist(), strict=True)
        ]
        notes += [Note("caution", f"{model} on {name}: {reason}") for reason in reasons]
    schema = {"effect": str, "model": str, "shown": bool, "verdict": str, "share_of_range": float}
    tables = {
        "phenomena": pl.DataFrame(rows, schema, orient="row"),
        "predictions": pl.DataFrame(predictions, ["effect", "model", "probe", "prediction"], orient="row"),
        "effects": pl.DataFrame(
            {
                "effect": name,
                "title": own.title,
                "says": own.settings.says,
                "shows": "; ".join(own.settings.shows),
            }
            for name, own in effects.items()
        ),
    }
    return Findings(tables, tuple(notes))


def _try(job: tuple[str, Effect, Model, int]) -> tuple[Floats, float | None, list[str]]:
    name, effect, model, samples = job
    observed, model = effect.observed, effect.adapted(model)
    ranges = model.free_ranges()
    points = even_points(samples, len(ranges)) if ranges else np.empty((min(samples, 1), 0))
    settings = [
        {key: own.at(share) for (key, own), share in zip(ranges.items(), point, strict=True)}
        for point in points
    ]
    try:
        runner = Runner(model, observed.experience, observed.wanted)
        with np.errstate(all="ignore"):
            own, *sampled = (observed.by_row(runner.predict(values)) for values in [{}, *settings])
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    share = float(np.mean([effect.verdict(values) == "shown" for values in sampled])) if sampled else None
    return own, share, cautions(own, runner.error({}), observed.experience)
