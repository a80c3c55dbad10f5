"""Which protocol best tells models apart: that on which each is hardest for the others to imitate."""

import math
from collections.abc import Mapping
from itertools import permutations
from statistics import NormalDist

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.common.errors import InputError, suggest
from contingo.common.parallel import Workers, parallel_map
from contingo.designs.design import Design
from contingo.designs.protocol import design_record
from contingo.fitting.fit import Data, Fitter
from contingo.fitting.observed import read_observed
from contingo.fitting.settings import CompareSettings
from contingo.models.experience import experience_of
from contingo.models.model import Model
from contingo.models.running import Runner, check_cues
from contingo.planning.settings import PlanSettings

# More animals than this is as good as never.
MOST_ANIMALS = 10_000


def separation_tables(
    design: Design,
    models: Mapping[str, Model],
    settings: PlanSettings,
    baseline: bool | None,
    workers: Workers,
) -> dict[str, pl.DataFrame]:
    """``separation`` has each candidate's ordered pairs of models, and ``candidates`` its worst pair.

    The true model has its stated parameters, and its rival is fitted to its predictions. ``distance`` is what
    is left, in noise SDs, with one animal in each group.
    """
    candidates = settings.candidates or {name: [name] for name in design.groups}
    for name, groups in candidates.items():
        if unknown := [group for group in groups or [""] if group not in design.groups]:
            raise InputError(
                f"plan.candidates.{name}: there is no group {unknown[0]!r}. "
                f"{suggest(unknown[0], design.groups)}"
            )
    one_each = {name: group.model_copy(update={"animals": 1}) for name, group in design.groups.items()}
    experience = experience_of(design_record(design.model_copy(update={"groups": one_each})))
    watched = experience.probe | (experience.cued & (settings.observe == "all"))
    trials = experience.trials.filter(watched)
    if unwatched := [name for name, groups in candidates.items() if not trials["group"].is_in(groups).any()]:
        raise InputError(f"the candidate {unwatched[0]!r} has no trial to observe. Add a probe, such as #A.")
    observed, _ = read_observed(trials.select("group", "trial", "cues", value=0), experience)
    truths = {}
    for name, model in models.items():
        check_cues(name, model, [experience])
        predictions = Runner(model, experience, watched).predict({})
        truths[name] = predictions / (np.abs(predictions).max() or 1.0)
    rows, jobs = [], []
    for candidate, groups in candidates.items():
        data = Data(observed.part(pl.col("group").is_in(groups)), CompareSettings(baseline=baseline))
        for truth, rival in permutations(models, 2):
            rows.append((candidate, len(set(groups)), truth, rival))
            jobs.append((models[rival], data, truths[truth][trials["group"].is_in(groups).to_numpy()]))
    distances = np.array(parallel_map(_left_over, jobs, "Fitting rivals", workers)) / settings.noise
    table = pl.DataFrame(rows, ["candidate", "groups", "true_model", "rival"], orient="row").with_columns(
        distance=distances,
        animals=pl.Series([_animals(each, settings) for each in distances], dtype=pl.Int64),
    )
    table = table.with_columns(total_animals=pl.col("animals") * pl.col("groups"))
    worst = table.sort(pl.col("distance") ** 2 / pl.col("groups"), maintain_order=True).unique(
        "candidate", keep="first", maintain_order=True
    )
    return {"separation": table, "candidates": worst.reverse()}


def _left_over(job: tuple[Model, Data, Floats]) -> float:
    rival, data, truth = job
    return float(np.linalg.norm(Fitter(rival, data).fit(data.values(truth)).expected - truth))


def _animals(distance: float, settings: PlanSettings) -> int | None:
    """In each group, for a likelihood ratio of 1 / alpha. Its log is normal, with mean D^2 / 2 and SD D."""
    z = NormalDist().inv_cdf(settings.power)
    needed = (z + math.sqrt(z * z - 2 * math.log(settings.alpha))) ** 2
    return math.ceil(needed / distance**2) if distance**2 * MOST_ANIMALS > needed else None
