"""What a protocol should yield, before any animal is run."""

from collections.abc import Mapping
from dataclasses import asdict

import polars as pl

from contingo.analyses.findings import Findings
from contingo.common.errors import InputError, suggest
from contingo.common.parallel import Workers
from contingo.designs.design import Design, Timing
from contingo.models.model import Model
from contingo.planning.cohort import simulate_cohort, trials_to_simulate
from contingo.planning.expectation import Expectation, expectations, training
from contingo.planning.power import power_tables
from contingo.planning.separation import separation_tables
from contingo.planning.settings import PlanSettings
from contingo.record import Note

QUANTILES = {"trials_to_acquisition": 0.5, "trials_10_percent": 0.1, "trials_90_percent": 0.9}


def forecast(
    design: Design,
    models: Mapping[str, Model],
    settings: PlanSettings,
    baseline: bool | None,
    workers: Workers,
) -> Findings:
    """The table ``protocols``, then those on power, and with several models those on telling them apart."""
    design = design.model_copy(update={"timing": Timing(interval="exponential").changed_by(design.timing)})
    expected = list(expectations(design, settings))
    if not expected:
        raise InputError("no group is trained with a cue. Add trials such as 40T+.")
    rows = (
        asdict(each)
        | {name: each.trials_to_acquisition(share, settings.spread) for name, share in QUANTILES.items()}
        for each in expected
    )
    protocols = pl.DataFrame(list(rows), schema_overrides={"conditional_state": pl.String})
    floats = pl.col(pl.Float64)
    tables = {"protocols": protocols.with_columns(pl.when(floats.is_finite()).then(floats))}
    followed, notes = _followed(design, expected, settings)
    if settings.simulations:
        trials = trials_to_simulate(followed, settings)
        cohorts = [simulate_cohort(design, each, trials, settings, workers) for each in followed]
        animals = {name: group.animals or design.animals for name, group in design.groups.items()}
        tables |= power_tables(cohorts, animals, settings)
    if len(models) > 1:
        tables |= separation_tables(design, models, settings, baseline, workers)
    elif models or settings.candidates:
        notes.append(Note("caution", "Protocols are compared only when two models or more are named."))
    return Findings(tables, tuple(notes))


def _followed(
    design: Design, expected: list[Expectation], settings: PlanSettings
) -> tuple[list[Expectation], list[Note]]:
    """For each group, the cue whose learning is simulated: the one named, or else the most informative."""
    if settings.cue and settings.cue not in (cues := {each.cue for each in expected}):
        raise InputError(
            f"plan.cue: no group is trained with {settings.cue!r}. {suggest(settings.cue, cues)}"
        )
    followed, notes = [], []
    for name, group in design.groups.items():
        own = [each for each in expected if each.group == name and settings.cue in (None, each.cue)]
        if not own:
            notes.append(
                Note("dropped", f"{name} is not trained with {settings.cue or 'a cue'}, so it has no power.")
            )
            continue
        followed.append(min(own, key=lambda each: each.trials_to_acquisition(0.5, 0)))
        if len(own) > 1:
            notes.append(
                Note("assumed", f"{name}: power is for the cue {followed[-1].cue}. Set plan.cue for another.")
            )
        plans = training(group)
        compounds = any(
            sum(map(len, kind.periods)) > 1 for plan in plans for block in plan.blocks for kind in block.types
        )
        if compounds or len({plan.trials for plan in plans}) > 1:
            reason = "the law pools all training for each cue, so it ignores phases and cue competition."
            notes.append(Note("caution", f"{name}: {reason}"))
        if any(design.timing_of(group, plan).interval == "fixed" for plan in plans):
            notes.append(
                Note("caution", f"{name}: with fixed intervals, learning the cue cannot be told from timing.")
            )
    return followed, notes
