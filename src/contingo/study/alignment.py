"""Signal files joined to their behaviour sessions, on the behaviour's clock."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from contingo.common.errors import InputError, suggest
from contingo.readers.log import Log
from contingo.record import Note, Signal
from contingo.stats.sync import align_clocks
from contingo.study.data import Sync
from contingo.study.sessions import absorb, by_subject


def join_signals(logs: Sequence[Log], recordings: Sequence[tuple[Log, Sync]], notes: list[Note]) -> None:
    """Give each recording to the session of its animal whose pulses match its own."""
    subjects = by_subject(logs)
    problems = []
    for recording, sync in recordings:
        try:
            _join(recording, sync, subjects)
        except InputError as error:
            problems.append(error.in_file(recording.file))
            notes.append(Note("dropped", error.problem, recording.subject, file=recording.file))
    if recordings and len(problems) == len(recordings):
        raise problems[0]


def _join(recording: Log, sync: Sync, subjects: dict[str, list[Log]]) -> None:
    if (name := str(recording.subject)) not in subjects:
        raise InputError(
            f"{name!r} has no behaviour session. Set subject or an alias. {suggest(name, subjects)}"
        )
    if sync.pulses not in recording.events:
        raise InputError(
            f"sync: there are no pulses {sync.pulses!r}. {suggest(sync.pulses, recording.events)}"
        )
    candidates = [log for log in subjects[name] if sync.to in log.events]
    if not candidates:
        raise InputError(f"sync: no session logs {sync.to!r}. {suggest(sync.to, subjects[name][0].events)}")
    # Rigs that repeat one train of pulses every day are told apart by name or date.
    candidates = (
        [log for log in candidates if recording.session and log.session == recording.session]
        or [
            log
            for log in candidates
            if log.start and recording.start and abs(log.start - recording.start).total_seconds() < 43200
        ]
        or candidates
    )
    fits = [
        (log, clock)
        for log in candidates
        if (clock := align_clocks(recording.events[sync.pulses], log.events[sync.to])) is not None
    ]
    if len(fits) != 1:
        raise InputError(
            f"its {len(recording.events[sync.pulses])} pulses match {len(fits)} sessions of {name}. "
            "Check sync, or name the session. Evenly spaced pulses match only if none is missing."
        )
    log, clock = fits[0]
    if clash := log.signals.keys() & recording.signals.keys():
        raise InputError(f"session {log.session} already has the signal {min(clash)!r}, from another file.")
    if log.spans is None:
        log.spans = np.array([[log.begin_s, log.extent()[1]]])
    moved = replace(
        recording,
        events={
            key: clock(times) for key, times in recording.events.items() if not len(log.events.get(key, ()))
        },
        signals={key: Signal(clock(each.times_s), each.values) for key, each in recording.signals.items()},
    )
    absorb(log, moved)
    log.note(
        "assumed",
        f"{recording.file} is aligned by {clock.matched} of its {len(recording.events[sync.pulses])} pulses: "
        f"drift {clock.drift * 1e6:.1f} ppm, largest error {clock.error_s * 1000:.1f} ms.",
    )
