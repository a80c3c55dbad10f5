"""A record to the photometry tables: subjects, trials and templates."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.analyses.photometry.locked import Locked
from contingo.analyses.photometry.recordings import Edge, Recording, recordings, require_sources
from contingo.analyses.photometry.settings import PhotometrySettings
from contingo.analyses.verdicts import (
    VERDICT_SCHEMA,
    evidence_columns,
    labelled,
    session_columns,
    verdict_columns,
)
from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError
from contingo.record import Note, Record, Subject
from contingo.record.timeline import Timeline
from contingo.stats.betting import Verdict
from contingo.stats.divergence import DECISIVE_NATS, holds_from
from contingo.stats.normal_gamma import NormalGamma
from contingo.stats.signals import sample_step_s
from contingo.stats.templates import correlation_ndkl, template_correlations

SUBJECT_SCHEMA = {
    **dict.fromkeys(["subject", "group", "cue", "edge"], str),
    **{"trials": int, "trials_with_signal": int, "responds": bool, "trial_detected": int, **VERDICT_SCHEMA},
    **{"amplitude": float, "mean_correlation": float, "ndkl_nats": float},
    **{"trial_appeared": int, "trial_decisive": int},
}


@dataclass(frozen=True, eq=False)
class Cut:
    """One animal's trials of one edge. ``windows`` is trials x (before, after) x samples."""

    locked: Locked
    sessions: Integers
    windows: Floats
    log_wealth: Floats


def analyze_photometry(
    record: Record, settings: PhotometrySettings | Mapping[str, Any], behaviour: pl.DataFrame | None = None
) -> Findings:
    """The tables ``subjects``, ``trials`` and ``templates``, and on request ``segments``.

    With the Pavlovian ``trials`` table as ``behaviour``, its evidence is set beside that of the same cues.
    """
    settings = PhotometrySettings.parse(settings, within="photometry")
    require_sources(record, settings)
    rows, notes = [], []
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for subject in record.subjects:
        timeline = Timeline(subject)
        cuts = _cut(timeline, settings)
        notes += timeline.notes
        if not cuts:
            notes.append(Note("dropped", "it has no trial with a signal, so no photometry.", subject.name))
        for edge, cut in cuts.items():
            # The cues and their edges share the animal's alpha.
            row, tables = _tables(subject, edge, cut, np.log(len(cuts)), settings)
            rows.append(row)
            for name, table in tables.items():
                parts[name].append(table)
            if row["responds"] is None:
                reason = f"{' '.join(edge)}: no verdict without a whole window of signal before the event."
                notes.append(Note("caution", reason, subject.name))
    if not rows:
        raise InputError(
            "photometry: no session has both the signal and the cue. Do their files name one session?"
        )
    tables = {"subjects": pl.DataFrame(rows, schema=SUBJECT_SCHEMA).fill_nan(None)}
    tables |= {name: pl.concat(each) for name, each in parts.items()}
    if behaviour is not None:
        tables["trials"] = _beside(tables["trials"], behaviour, notes)
    return Findings(tables, tuple(notes))


def _cut(timeline: Timeline, settings: PhotometrySettings) -> dict[Edge, Cut]:
    locks: dict[Edge, Locked] = {}
    pieces: dict[Edge, list[tuple[Integers, Floats, Floats]]] = defaultdict(list)
    for index, step_s, recording in _stepped(timeline, settings):
        signal = recording.signal
        for edge, seconds in recording.events_s.items():
            if not len(seconds):
                continue
            locked = locks[edge] = locks.get(edge) or Locked(settings.window_s, step_s)
            locked.begin_session()
            windows, log_wealth = locked.update(signal, seconds)
            pieces[edge].append((np.full(len(seconds), index), windows, log_wealth))
            if lost := np.count_nonzero(~(np.ptp(windows[:, 1], axis=1) > 0)):
                why = (
                    "lie outside the recording, in a gap or on a flat stretch"
                    if len(signal.values)
                    else "have no signal"
                )
                timeline.note(index, f"{lost} of {len(seconds)} trials of {' '.join(edge)} {why}.")
    return {
        edge: Cut(locks[edge], *map(np.concatenate, zip(*each, strict=True))) for edge, each in pieces.items()
    }


def _stepped(timeline: Timeline, settings: PhotometrySettings) -> Iterator[tuple[int, float, Recording]]:
    """Each session's recording with the first sampling step of the animal, so that all its windows match."""
    waiting, step_s = [], 0.0
    for index, recording in enumerate(recordings(timeline, settings)):
        waiting.append((index, recording))
        if step_s := step_s or sample_step_s(recording.signal.times_s):
            yield from ((session, step_s, each) for session, each in waiting)
            waiting = []


def _tables(
    subject: Subject, edge: Edge, cut: Cut, share: float, settings: PhotometrySettings
) -> tuple[dict[str, Any], dict[str, pl.DataFrame]]:
    present = np.ptp(cut.windows[:, 1], axis=1) > 0
    windows, trials = cut.windows[present], np.arange(1, len(present) + 1)
    template, correlations = template_correlations(windows[:, 1], settings.template_trials)
    # A trial with no others to make its template has no correlation.
    known = np.flatnonzero(present)[~np.isnan(correlations)]
    correlations = correlations[~np.isnan(correlations)]
    posterior = NormalGamma(*settings.prior).trace(correlations)
    low, high = posterior.interval()
    nats = correlation_ndkl(posterior, np.arange(1.0, len(known) + 1))
    measures = {"correlation": correlations, "mean_correlation": posterior.mean}
    measures |= {"mean_correlation_low": low, "mean_correlation_high": high, "ndkl_nats": nats}
    amplitudes = cut.windows[:, 1].mean(axis=1) - cut.windows[:, 0].mean(axis=1)
    columns: dict[str, Any] = {
        **session_columns(subject, cut.sessions),
        "trial": trials,
        "amplitude": amplitudes,
    }
    for name, values in measures.items():
        columns[name] = spread = np.full(len(trials), np.nan)
        spread[known] = values
    columns |= evidence_columns(np.where(present, cut.log_wealth - share, np.nan))

    labels = {"cue": edge[0], "edge": edge[1]}
    row: dict[str, Any] = {"subject": subject.name, "group": subject.group, **labels, "responds": None}
    row |= {"trials": len(trials), "trials_with_signal": len(windows), "amplitude": _mean(amplitudes)}
    if cut.locked.bets_made:
        verdict = Verdict.of(cut.log_wealth - share, settings.alpha)
        row |= {"responds": verdict.detected is not None, "trial_detected": verdict.detected}
        row |= verdict_columns(verdict)
    if len(known):
        row |= {"mean_correlation": posterior.mean[-1], "ndkl_nats": nats[-1]}
        for name, level in {"trial_appeared": 0, "trial_decisive": DECISIVE_NATS}.items():
            row[name] = (first := holds_from(nats > level)) and known[first - 1] + 1

    times_s = cut.locked.offsets_s[-2:].ravel().round(9)
    before = _mean(windows[-settings.template_trials :, 0])
    tables = {"trials": columns, "templates": {"time_s": times_s, "signal": np.append(before, template)}}
    if settings.segments:
        places = {"trial": np.repeat(trials[present], len(times_s)), "time_s": np.tile(times_s, len(windows))}
        tables["segments"] = {**places, "signal": windows.ravel()}
    return row, {name: labelled(subject, table, **labels) for name, table in tables.items()}


def _mean(values: Floats) -> Any:
    """Over trials, without the missing ones."""
    counts = np.sum(~np.isnan(values), axis=0)
    return np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)


def _beside(trials: pl.DataFrame, behaviour: pl.DataFrame, notes: list[Note]) -> pl.DataFrame:
    """Join trials of the same cue. Where an animal's counts differ, they cannot be the same trials."""
    cue, keys = ["subject", "cue"], ["subject", "cue", "session", "trial"]
    first = behaviour.unique(keys, keep="first", maintain_order=True)
    counts = (
        trials.group_by(cue)
        .agg(pl.col("trial").max())
        .join(first.group_by(cue).agg(pl.col("trial").max()), on=[*cue, "trial"])
    )
    if counts.is_empty():
        notes.append(
            Note("caution", "no cue has the same name and trials in [photometry] and in [pavlovian].")
        )
        return trials
    evidence = first.join(counts, on=cue, how="semi").select(
        *keys, pl.col("ndkl_nats", "e_value").name.prefix("behavioural_")
    )
    return trials.join(evidence, on=keys, how="left", maintain_order="left")
