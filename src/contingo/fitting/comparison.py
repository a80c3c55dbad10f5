"""Models fitted to the same observations, and ranked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.common.errors import InputError, suggest
from contingo.common.parallel import Workers, parallel_map
from contingo.fitting.bootstrap import refit, resampled_unit
from contingo.fitting.fit import Data, Fit, Fitter
from contingo.fitting.observed import Observed
from contingo.fitting.recovery import recover
from contingo.fitting.settings import CompareSettings
from contingo.models.model import Model
from contingo.models.running import cautions, check_cues
from contingo.record import Note

PARAMETERS = {"model": str, "subject": str, "parameter": str, "value": float, "fitted": bool, "remark": str}
SCORES = ["parameters", "mse", "adjusted_r2", "aic", "bic", "held_out_mse", "delta_bic", "log_likelihood"]


class Job(NamedTuple):
    name: str
    model: Model
    subject: str | None
    data: Data


class Outcome(NamedTuple):
    fit: Fit
    estimates: dict[str, float]
    remarks: dict[str, str]
    notes: list[Note]
    # Kept for recovery, whose every repeat would otherwise screen the parameters again on its worker.
    fitter: Fitter | None


def compare_models(
    observed: Sequence[Observed],
    models: Mapping[str, Model],
    settings: CompareSettings,
    workers: Workers = None,
) -> Findings:
    """The tables ``comparison``, ``parameters`` and ``fitted``, and those that the settings add."""
    units = _units(observed, settings)
    for name, model in models.items():
        check_cues(name, model, [each.experience for each in observed])
    jobs = [Job(name, model, subject, data) for name, model in models.items() for subject, data in units]
    outcomes = parallel_map(_fit, jobs, "Fitting models", workers)
    done = list(zip(jobs, outcomes, strict=True))
    sums = pl.DataFrame(
        [_sums(job, outcome) for job, outcome in done], schema_overrides={"subject": pl.String}
    )
    fitted = pl.concat(
        job.data.table().select(
            pl.lit(job.name).alias("model"),
            pl.all(),
            prediction=outcome.fit.predictions,
            fitted=outcome.fit.expected,
        )
        for job, outcome in done
    )
    parameters = pl.DataFrame([row for pair in done for row in _parameters(*pair)], PARAMETERS, orient="row")
    notes = [note for outcome in outcomes for note in outcome.notes]
    tables = {"comparison": _ranked(sums, fitted), "parameters": parameters, "fitted": fitted}
    if settings.fit_to == "each_animal":
        ranked = (
            _ranked(own, fitted.filter(subject=subject))
            for (subject,), own in sums.group_by("subject", maintain_order=True)
        )
        tables["animals"] = pl.concat(
            own.select(
                subject=pl.lit(subject),
                model="model",
                **{name: name for name in SCORES},
                converged="converged",
            )
            for (subject, _), own in zip(units, ranked, strict=True)
        )
    fitters = [
        (outcome.fitter or Fitter(job.model, job.data), outcome.fit)
        for job, outcome in done
        if settings.bootstrap or settings.recovery
    ]
    if settings.bootstrap:
        tables["parameters"] = parameters.hstack(_intervals(fitters, parameters, settings.bootstrap, workers))
        notes.append(Note("assumed", f"The bootstrap draws {resampled_unit(units[0][1])} with replacement."))
    if settings.recovery:
        by_unit = [dict(zip(models, fitters[unit :: len(units)], strict=True)) for unit in range(len(units))]
        tables |= recover(by_unit, settings.recovery, workers)
    return Findings(tables, tuple(notes))


def _units(observed: Sequence[Observed], settings: CompareSettings) -> list[tuple[str | None, Data]]:
    """What each fit is made to: everything, or one animal."""
    groups = {group for each in observed for group in each.rows["group"].drop_nulls().unique()}
    if unknown := [group for group in settings.held_out if group not in groups]:
        raise InputError(
            f"compare.held_out: no observation is of group {unknown[0]!r}. {suggest(unknown[0], groups)}"
        )
    if settings.fit_to == "means" and settings.likelihood not in (None, "normal"):
        raise InputError('compare.fit_to: means take the normal likelihood. Choose "rows" for any other.')
    if settings.fit_to != "each_animal":
        return [(None, Data(each, settings)) for each in observed]
    if settings.held_out:
        raise InputError(
            'compare.held_out: an animal\'s own parameters predict no other group. Set fit_to = "rows".'
        )
    if any(each.rows["subject"].null_count() for each in observed):
        raise InputError('compare.fit_to: "each_animal" needs a subject in every row. Add that column.')
    return [
        (subject, Data(each.part(pl.col("subject") == subject), settings))
        for each in observed
        for subject in each.rows["subject"].unique(maintain_order=True)
    ]


def _fit(job: Job) -> Outcome:
    try:
        fitter, values = Fitter(job.model, job.data), job.data.values()
        fit = fitter.fit(values)
    except InputError as error:
        raise InputError(f"models.{job.name}: {error}") from None
    remarks = fitter.remarks(fit, values)
    reasons = [", ".join(f"{name} {remark}" for name, remark in remarks.items()) + "."] if remarks else []
    if not fit.minimum.converged:
        reasons.append("the fit did not converge, so a better one may exist.")
    elif not fit.minimum.confirmed:
        reasons.append("only one start reached the best fit, so a better one may exist.")
    if values.count <= fit.count:
        reasons.append(
            f"{fit.count} parameters are too many for {values.count:g} observations: its scores mean little."
        )
    reasons += cautions(fit.predictions, fitter.runner.error(fit.parameters), job.data.observed.experience)
    notes = [Note("caution", f"{job.name}: {reason}", job.subject) for reason in reasons]
    return Outcome(
        fit, fitter.estimates(fit, values), remarks, notes, fitter if job.data.settings.recovery else None
    )


def _sums(job: Job, outcome: Outcome) -> dict[str, Any]:
    """What adds up over animals that are fitted apart."""
    fit = outcome.fit
    return {
        "model": job.name,
        "subject": job.subject,
        "parameters": fit.count,
        "log_likelihood": fit.log_likelihood,
        "bic": fit.bic(int((~job.data.held_out).sum())),
        "converged": fit.minimum.converged,
        "at_bound": any("bound" in remark for remark in outcome.remarks.values()),
    }


def _ranked(sums: pl.DataFrame, fitted: pl.DataFrame) -> pl.DataFrame:
    """One row a model, the lowest BIC first. Each fit's variance is taken about its own mean."""
    apart = ["model", "subject"] if sums["subject"].count() else ["model"]
    squared, held_out = (pl.col("observed") - pl.col("fitted")) ** 2, pl.col("held_out")
    about_mean = (pl.col("observed") - pl.col("observed").mean().over(*apart, "held_out")) ** 2
    errors = (
        fitted.with_columns(about_mean=about_mean)
        .group_by("model")
        .agg(
            mse=squared.filter(~held_out).mean(),
            held_out_mse=squared.filter(held_out).mean(),
            variance=pl.col("about_mean").filter(~held_out).mean(),
            observations=(~held_out).sum().cast(pl.Int64),
        )
    )
    totals = sums.group_by("model", maintain_order=True).agg(
        pl.col("parameters", "log_likelihood", "bic").sum(),
        pl.col("converged").all(),
        pl.col("at_bound").any(),
        fits=pl.len(),
    )
    count, free = pl.col("observations"), pl.col("observations") - pl.col("parameters")
    adjusted = 1 - pl.col("mse") / pl.col("variance") * (count - pl.col("fits")) / free
    return (
        totals.join(errors, on="model", maintain_order="left")
        .with_columns(
            adjusted_r2=pl.when(free > 0, pl.col("variance") > 0).then(adjusted),
            aic=2 * pl.col("parameters") - 2 * pl.col("log_likelihood"),
            delta_bic=pl.col("bic") - pl.col("bic").min(),
        )
        .sort("bic", maintain_order=True)
        .select("model", *SCORES, "observations", "converged", "at_bound")
    )


def _parameters(job: Job, outcome: Outcome) -> Iterator[tuple[Any, ...]]:
    for name, value in outcome.estimates.items():
        yield job.name, job.subject, name, value, True, outcome.remarks.get(name)
    for name in job.model.ranges():
        if name not in outcome.estimates:
            yield job.name, job.subject, name, getattr(job.model, name), False, None


def _intervals(
    fitters: list[tuple[Fitter, Fit]], parameters: pl.DataFrame, resamples: int, workers: Workers
) -> pl.DataFrame:
    """The 2.5% and 97.5% points of each fitted parameter."""
    jobs = [(fitter, fit, number) for fitter, fit in fitters for number in range(resamples)]
    found = parallel_map(refit, jobs, "Bootstrapping", workers)
    draws = np.hstack([found[first : first + resamples] for first in range(0, len(found), resamples)])
    limits = np.full((parameters.height, 2), np.nan)
    known = np.isfinite(draws).any(axis=0)
    limits[np.flatnonzero(parameters["fitted"])[known]] = np.nanquantile(
        draws[:, known], [0.025, 0.975], axis=0
    ).T
    return pl.DataFrame(limits, ["low", "high"], orient="row").fill_nan(None)
