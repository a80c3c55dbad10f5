"""A rig's record laid out as a design's is, so that every model runs on what an animal lived through."""

from dataclasses import replace

import numpy as np
import polars as pl

from contingo.analyses.pavlovian.settings import PavlovianSettings
from contingo.analyses.pavlovian.trials import Exposure
from contingo.common.errors import InputError
from contingo.common.ticks import to_seconds
from contingo.designs.notation import cues_text
from contingo.designs.protocol import OUTCOME
from contingo.record import Note, Record, Subject


def as_protocol(record: Record, settings: PavlovianSettings) -> Record:
    """The cues and outcomes that ``settings`` names, on each session's observed time."""
    exposures, notes = exposures_of(record, settings)
    return Record(
        tuple(protocol_of(exposure) for exposure in exposures), (*record.notes, *notes), record.simulated
    )


def exposures_of(record: Record, settings: PavlovianSettings) -> tuple[list[Exposure], list[Note]]:
    """The animals that met a cue, cut into trials as the Pavlovian analysis cuts them."""
    settings.require_events(record)
    exposures, notes = [], []
    for subject in record.subjects:
        exposure = Exposure(subject, settings)
        notes += exposure.timeline.notes
        if any(len(trials) for trials in exposure.trials.values()):
            exposures.append(exposure)
        else:
            notes.append(Note("dropped", "No cue was presented, so no model is run.", subject.name))
    if not exposures:
        raise InputError("no animal has a whole presentation of a cue. Check the cue's on and off events.")
    if len(set(settings.all_outcomes)) > 1:
        notes.append(Note("assumed", "The models take all the outcomes named as one."))
    return exposures, notes


def protocol_of(exposure: Exposure) -> Subject:
    """Cues that overlap or follow at once make one trial.

    The trials' ``cue`` and ``presentation`` (from 0) say which cue came on first, as the analysis counts it.
    """
    timeline = exposure.timeline
    spells = pl.concat(
        pl.DataFrame(
            {"on": trials.shown.starts, "off": trials.shown.ends, "session": trials.sessions}
        ).with_columns(
            cue=pl.lit(cue), end=pl.col("off") + exposure.traces[cue], presentation=pl.int_range(pl.len())
        )
        for cue, trials in exposure.trials.items()
    ).sort("on", "cue")
    spells = spells.with_columns(pl.col("end").clip(upper_bound=pl.Series(timeline.ends[spells["session"]])))
    trials = spells.group_by(
        trial=(pl.col("on") > pl.col("end").cum_max().shift(fill_value=-1)).cum_sum(), maintain_order=True
    ).agg(
        pl.col("on", "session", "cue", "presentation").first(),
        pl.col("end").max(),
        cues=pl.col("cue").unique(),
    )
    # Rigs log an outcome a tick or so after the offset that it was meant to meet.
    outcomes = exposure.all_outcomes
    edges = np.union1d(spells["off"], trials["end"])
    edge = edges[np.maximum(np.searchsorted(edges, outcomes, side="right") - 1, 0)]
    late = (outcomes > edge) & (outcomes <= edge + exposure.resolution)
    outcomes = np.where(late & (timeline.session_of(edge) == timeline.session_of(outcomes)), edge, outcomes)

    origins = timeline.starts[trials["session"]]
    table = pl.DataFrame(
        {
            "cues": [cues_text([sorted(cues)]) for cues in trials["cues"].to_list()],
            "probe": np.zeros(trials.height, dtype=bool),
            "in_context": np.ones(trials.height, dtype=bool),
            "start_s": to_seconds(trials["on"].to_numpy() - origins),
            "end_s": to_seconds(trials["end"].to_numpy() - origins),
        }
    ).hstack(trials.select("cue", "presentation"))
    ticks = {OUTCOME: outcomes}
    for cue, own in exposure.trials.items():
        ticks |= {f"{cue}_on": own.shown.starts, f"{cue}_off": own.shown.ends}
    sessions = []
    for index, (session, start, end) in enumerate(
        zip(timeline.subject.sessions, timeline.starts, timeline.ends, strict=True)
    ):
        events = {
            name: to_seconds(own[slice(*np.searchsorted(own, [start, end + 1]))] - start)
            for name, own in ticks.items()
        }
        rows = slice(*np.searchsorted(trials["session"], [index, index + 1]).tolist())
        spans = to_seconds([[0, end - start]])
        sessions.append(
            replace(session, events=events, spans=spans, sizes={}, signals={}, trials=table[rows])
        )
    return replace(timeline.subject, sessions=tuple(sessions))
