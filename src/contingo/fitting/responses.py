"""A real record's responses, trial by trial, as observations."""

import numpy as np
import polars as pl

from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.settings import PavlovianSettings
from contingo.common.errors import InputError, suggest
from contingo.fitting.observed import SHOWN, Observed
from contingo.fitting.settings import CompareSettings, LikelihoodName
from contingo.models.experience import experience_of
from contingo.models.real_records import exposures_of, protocol_of
from contingo.record import Note, Record

LIKELIHOOD_OF: dict[str, LikelihoodName] = {"count": "count", "time": "proportion", "any": "binomial"}


def record_settings(settings: CompareSettings, pavlovian: PavlovianSettings) -> CompareSettings:
    """The settings, with what suits a record in place of whatever they leave unstated."""
    if settings.likelihood not in (None, "normal", LIKELIHOOD_OF[settings.measure]):
        raise InputError(
            f"compare.likelihood: {settings.likelihood!r} does not suit the measure {settings.measure!r}. "
            "Leave it out, or change the measure."
        )
    directions = {cue.direction or "increase" for cue in pavlovian.named_cues.values()}
    suited = {
        "fit_to": "each_animal",
        "likelihood": LIKELIHOOD_OF[settings.measure],
        "baseline": True,
        "direction": "decrease" if directions == {"decrease"} else "increase",
    }
    return settings.model_copy(
        update={key: value for key, value in suited.items() if getattr(settings, key) is None}
    )


def observed_responses(
    record: Record, pavlovian: PavlovianSettings, settings: CompareSettings
) -> tuple[list[Observed], list[Note]]:
    """The measure in each trial's window: one set for each animal, or one for all if they share a fit."""
    responses = pavlovian.named_responses
    name = settings.response or (next(iter(responses)) if len(responses) == 1 else "")
    if name not in responses:
        raise InputError(f"compare.response: say which response to fit. {suggest(name, responses)}")
    if settings.measure == "time" and responses[name].off is None:
        raise InputError(
            'compare.measure: "time" needs a response that lasts. Give the response an off event.'
        )
    if settings.fit_to == "means":
        raise InputError('compare.fit_to: a record is fitted trial by trial. Choose "each_animal" or "rows".')
    exposures, notes = exposures_of(record, pavlovian)
    subjects, measures = [protocol_of(exposure) for exposure in exposures], []
    for exposure, subject in zip(exposures, subjects, strict=True):
        intervals = responses[name].intervals(exposure.timeline)
        by_cue = pl.concat(
            pl.DataFrame(Behaviour.of(exposure, trials, intervals).columns(lasting=True)).with_columns(
                cue=pl.lit(cue), presentation=pl.int_range(pl.len())
            )
            for cue, trials in exposure.trials.items()
            if len(trials)
        )
        shown = pl.concat(session.trials for session in subject.sessions if session.trials is not None)
        joined = shown.join(by_cue, on=["cue", "presentation"], maintain_order="left")
        measures.append(joined.select(_measure(settings)))
        notes += exposure.timeline.notes
    together = (
        [[index] for index in range(len(exposures))]
        if settings.fit_to == "each_animal"
        else [list(range(len(exposures)))]
    )
    observed = []
    for indexes in together:
        experience = experience_of(Record(tuple(subjects[index] for index in indexes)))
        rows = experience.trials.with_columns(test=pl.lit("cue")).select(SHOWN)
        rows = rows.hstack(pl.concat(measures[index] for index in indexes)).with_columns(
            target=pl.int_range(pl.len())
        )
        observed.append(Observed(experience, rows, np.repeat(np.arange(rows.height), 2).reshape(-1, 2)))
    return observed, notes


def _measure(settings: CompareSettings) -> list[pl.Expr]:
    count, seconds = pl.col("cue_responses"), pl.col("cue_s")
    value, size = {
        "count": (count / seconds, pl.lit(1)) if settings.likelihood == "normal" else (count, seconds),
        "time": ((pl.col("cue_time_s") / seconds).clip(0, 1), pl.lit(1)),
        "any": (count > 0, pl.lit(1)),
    }[settings.measure]
    return [value.cast(pl.Float64).alias("value"), size.cast(pl.Float64).alias("size")]
