"""Each session's cleaned signal and its events, from continuous signals or from trial-by-time tables."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from contingo.analyses.photometry.settings import PhotometrySettings, TrialByTime
from contingo.common.arrays import Floats
from contingo.common.errors import InputError, suggest
from contingo.record import Record, Session, Signal
from contingo.record.intervals import Intervals, names_for, require_events
from contingo.record.timeline import Timeline
from contingo.stats.signals import filtered, sample_at, sample_step_s, usable, without_control
from contingo.stats.templates import CONTROL_WINDOWS

# A cue's name, and "onset" or "offset".
Edge = tuple[str, str]
NUMBERED = re.compile(r"(.*?)[\W_]*(\d{1,9})\W?")
MOST_CUES = 100
NO_SIGNAL = Signal(np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False)
class Recording:
    signal: Signal
    events_s: dict[Edge, Floats]


def require_sources(record: Record, settings: PhotometrySettings) -> None:
    sessions = [session for subject in record.subjects for session in subject.sessions]
    known = {name for session in sessions for name in session.signals}
    if settings.table:
        columns = {
            name for session in sessions if session.trials is not None for name in session.trials.columns
        }
        known = {found[1] for name in columns if (found := NUMBERED.fullmatch(name))}
        if (cue := settings.table.cue) and cue not in columns:
            others = (name for name in columns if not NUMBERED.fullmatch(name))
            raise InputError(
                f"photometry.table.cue: no trial table has a column {cue!r}. {suggest(cue, others)}"
            )
    for role, name in {"signal": settings.signal, "control": settings.control}.items():
        if name is not None and name not in known:
            what = "numbered columns that start with" if settings.table else "a signal"
            raise InputError(f"photometry.{role}: no session has {what} {name!r}. {suggest(name, known)}")
    for each in settings.named_cues.values():
        require_events(record, each.names, "photometry.cue")


def recordings(timeline: Timeline, settings: PhotometrySettings) -> Iterator[Recording]:
    """One for each session, made when it is asked for, since signals are large."""
    events = dict(_events(timeline, settings))
    for index, session in enumerate(timeline.subject.sessions):
        try:
            if settings.table:
                signals, events_s = _laid_out(session, settings, settings.table)
            else:
                signals = dict(session.signals)
                events_s = {edge: seconds[sessions == index] for edge, (sessions, seconds) in events.items()}
            yield Recording(_cleaned(signals, settings), events_s)
        except InputError as error:
            place = f"subject {timeline.subject.name}, session {session.name}"
            raise InputError(f"{place}: {error.problem}", file=session.file) from None


def _events(
    timeline: Timeline, settings: PhotometrySettings
) -> Iterator[tuple[Edge, tuple[np.ndarray, Floats]]]:
    for name, cue in settings.named_cues.items():
        onsets = timeline.times(names_for(timeline.subject, cue.on))
        lasts = bool(cue.off or cue.duration_s)
        shown = cue.intervals(timeline)[0] if lasts else Intervals(onsets, onsets)
        for edge, ticks in [("onset", shown.starts), ("offset", shown.ends)][: 1 + lasts]:
            yield (
                (name, edge),
                (timeline.session_of(ticks), timeline.session_seconds(ticks) if len(ticks) else np.empty(0)),
            )


def _cleaned(signals: dict[str, Signal], settings: PhotometrySettings) -> Signal:
    """A session without its control channel has no signal either: uncorrected, it would not be comparable."""
    channels = []
    for name in filter(None, (settings.signal, settings.control)):
        raw = signals.get(name, NO_SIGNAL)
        times, values = usable(raw.times_s, raw.values)
        if not sample_step_s(times):
            return NO_SIGNAL
        if settings.low_pass_hz or settings.high_pass_hz:
            values = filtered(times, values, settings.low_pass_hz, settings.high_pass_hz)
        channels.append((times, values))
    (times, values), (control_times, control) = channels[0], channels[-1]
    if not settings.control:
        return Signal(times, values)
    if not np.array_equal(times, control_times):
        control = sample_at(control_times, control, times, sample_step_s(control_times))
        times, values, control = (column[~np.isnan(control)] for column in (times, values, control))
    return Signal(times, without_control(times, values, control)) if len(times) > 1 else NO_SIGNAL


def _laid_out(
    session: Session, settings: PhotometrySettings, table: TrialByTime
) -> tuple[dict[str, Signal], dict[Edge, Floats]]:
    """A table's rows on one clock, so far apart that no window reaches from one into another."""
    if (trials := session.trials) is None:
        return {}, {}
    edges = {"onset": table.onset_s} | ({} if table.offset_s is None else {"offset": table.offset_s})
    reach_s = (CONTROL_WINDOWS + 1) * settings.window_s + max(edges.values())
    starts, signals = np.arange(len(trials)) * (reach_s + (trials.width + 10) / table.rate_hz), {}
    for name in filter(None, (settings.signal, settings.control)):
        if columns := _numbered(trials.columns, name):
            samples = trials[list(columns.values())]
            if text := [column.name for column in samples if column.dtype == pl.String]:
                raise InputError(f"the column {text[0]!r} holds text. Samples must be numbers, or empty.")
            offsets = (np.array(list(columns)) - min(columns)) / table.rate_hz
            if max(edges.values()) + settings.window_s > offsets[-1] + 1 / table.rate_hz:
                raise InputError(
                    f"a row lasts {offsets[-1]:g} s, and ends inside the window of {settings.window_s:g} s "
                    f"after {max(edges.values()):g} s. Check rate_hz, or shorten window_s."
                )
            signals[name] = Signal(
                (starts[:, None] + offsets).ravel(), samples.cast(pl.Float64).to_numpy().ravel()
            )
    cues = pl.repeat("cue", len(trials), eager=True)
    if table.cue:
        cues = (
            trials[table.cue].cast(pl.String).replace(table.names)
            if table.cue in trials
            else cues.clear(len(cues))
        )
    if cues.null_count() or cues.n_unique() > MOST_CUES:
        raise InputError(
            f"the column {table.cue!r} must name one of at most {MOST_CUES} cues on every trial."
        )
    return signals, {
        (cue, edge): starts[(cues == cue).to_numpy()] + time_s
        for cue in cues.unique().sort()
        for edge, time_s in edges.items()
    }


def _numbered(columns: Iterable[str], stem: str) -> dict[int, str]:
    matches = (NUMBERED.fullmatch(name) for name in columns)
    return dict(sorted((int(found[2]), found[0]) for found in matches if found and found[1] == stem))
