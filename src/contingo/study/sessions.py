"""Logs to each animal's sessions: copies dropped, parts joined, and order settled."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from contingo.common.errors import InputError
from contingo.common.text import natural_key, usual_spellings
from contingo.readers.log import Log
from contingo.record import Note, Session, Subject
from contingo.study.events import union

# Fewer events than this can be the same in two sessions by design.
FEWEST_TELLING_EVENTS = 20


def by_subject(logs: Iterable[Log]) -> dict[str, list[Log]]:
    subjects = defaultdict(list)
    for log in logs:
        subjects[str(log.subject)].append(log)
    return subjects


def unify_spellings(logs: Sequence[Log], declared: Collection[str]) -> None:
    """In tables, which people type, ``Poke`` and ``poke`` are one event.  Declared names stay."""
    logs = [log for log in logs if log.format == "table" and not log.converted]
    counts = Counter(dict.fromkeys(declared, sys.maxsize))
    for log in logs:
        counts.update({name: len(times) for name, times in log.events.items()})
    respelt = {name: usual for name, usual in usual_spellings(counts).items() if name not in declared}
    for log in logs:
        for name in sorted(respelt.keys() & log.events.keys()):
            log.note("assumed", f"{name!r} is taken as another spelling of {respelt[name]!r}.")
            stray = Log({respelt[name]: log.events[name]})
            stray.sizes = {respelt[name]: log.sizes[name]} if name in log.sizes else {}
            log.events = {key: times for key, times in log.events.items() if key != name}
            log.sizes = {key: sizes for key, sizes in log.sizes.items() if key != name}
            absorb(log, stray)


def absorb(log: Log, part: Log) -> None:
    """Add another part of the same session, on the same clock."""
    events, sizes = dict(log.events), dict(log.sizes)
    for name in part.events:
        series = [(each.events[name], each.sizes.get(name)) for each in (log, part) if name in each.events]
        events[name], size = union(series)
        sizes |= {} if size is None else {name: size}
    log.events, log.sizes, log.signals = events, sizes, {**log.signals, **part.signals}
    log.details, log.notes = {**part.details, **log.details}, log.notes + part.notes
    for field in ("trials", "spans", "start", "group", "phase", "context"):
        if getattr(log, field) is None:
            setattr(log, field, getattr(part, field))
    if part.file and part.file != log.file:
        log.file = f"{log.file}; {part.file}"


def arrange(logs: Sequence[Log], notes: list[Note]) -> list[Log]:
    """Every animal's sessions, each once, in the order lived, and each with a name of its own."""
    subjects = by_subject(logs)
    names = subjects if all(log.converted for log in logs) else sorted(subjects, key=natural_key)
    arranged = []
    for name in names:
        sessions = _in_order(_distinct(subjects[name], notes))
        taken: Counter[str] = Counter()
        for number, log in enumerate(sessions, 1):
            log.session = log.session or str(number)
            taken[log.session] += 1
            if taken[log.session] > 1:
                if not any(other.session == log.session and other.phase != log.phase for other in sessions):
                    log.note("caution", f"Another session is called {log.session!r} too. Both are kept.")
                log.session = f"{log.session} ({taken[log.session]})"
        arranged += sessions
    return arranged


def fingerprint(log: Log) -> tuple[object, ...]:
    series = {**log.events, **{name: signal.values for name, signal in log.signals.items()}}
    trials = None if log.trials is None else log.trials.hash_rows().to_numpy().tobytes()
    return trials, *sorted((name, hash(values.tobytes())) for name, values in series.items() if len(values))


def _distinct(logs: Sequence[Log], notes: list[Note]) -> list[Log]:
    kept: dict[Log, None] = {}
    # Only logs that share a name, a start or their content can be one session.
    alike: dict[object, list[Log]] = defaultdict(list)
    many_files = len({log.file for log in logs}) > 1
    # A glob may catch a converted table beside the raw files that it came from.
    mixed = len({log.converted for log in logs}) > 1
    for log in logs:
        keys: list[object] = [log.session and log.session.casefold(), log.start]
        if mixed or (log.format == "table" and not log.session and not log.start):
            keys.append(log.file)
        if many_files and not log.session and not log.start and log.event_count >= FEWEST_TELLING_EVENTS:
            keys.append(fingerprint(log))
        earlier = [
            other
            for key in keys
            if key and (mixed or many_files or not log.converted)
            for other in alike[key]
        ]
        if not any(_settled(other, log, notes) for other in dict.fromkeys(earlier)):
            kept[log] = None
            for key in keys:
                alike[key].append(log)
    return list(kept)


def _settled(kept: Log, log: Log, notes: list[Note]) -> bool:
    """Join ``log`` to the one kept, or drop one as a copy of the other, if they are the same session."""
    named_alike = bool(kept.session and log.session and kept.session.casefold() == log.session.casefold())
    if (kept.session and log.session and not named_alike) or (
        kept.start and log.start and kept.start != log.start
    ):
        return False
    if kept.details.get("box") != log.details.get("box") and kept.format == log.format:
        return False
    in_one_table = kept.file == log.file and kept.format == "table" and kept.converted == log.converted
    if kept.phase and log.phase and kept.phase != log.phase and not log.start:
        if not (in_one_table and kept.trials is None and log.extent()[0] >= kept.extent()[1]):
            return False
        log.note("assumed", f"The clock runs on into the phase {log.phase!r}, so this is one session.")
    first, second = (
        {name for name, times in each.events.items() if len(times)} | set(each.signals)
        for each in (kept, log)
    )
    both_trials = kept.trials is not None and log.trials is not None
    if not both_trials and (
        in_one_table or ((named_alike or (kept.start and log.start)) and not first & second)
    ):
        absorb(kept, log)
        return True
    if fingerprint(kept) == fingerprint(log):
        reason = f"A copy of the session in {kept.file}."
    elif _begins(log, kept) or _begins(kept, log):
        if log.event_count > kept.event_count:
            shorter = replace(kept)
            vars(kept).update(vars(log))
            log = shorter
        reason = f"An unfinished copy of the session in {kept.file}."
    else:
        return False
    notes.append(Note("dropped", reason, log.subject, log.session, log.file))
    return True


def _begins(part: Log, whole: Log) -> bool:
    """Whether one log is the other saved early."""
    return 0 < part.event_count < whole.event_count and all(
        np.array_equal(times, whole.events.get(name, times[:0])[: len(times)])
        for name, times in part.events.items()
    )


def _in_order(logs: list[Log]) -> list[Log]:
    if all(log.converted for log in logs) and not all(log.start for log in logs):
        return logs
    names = [log.session or "" for log in logs]
    # Names that differ only in their numbers give the order, unless they start again in each phase.
    if (
        all(names)
        and len({re.sub(r"\d+", "", name.casefold()) for name in names}) == 1
        and len(set(names)) == len(names)
    ):
        logs = logs if logs[0].converted else sorted(logs, key=lambda log: natural_key(log.session or ""))
    elif len({log.file for log in logs}) > 1 and not all(log.start for log in logs):
        logs[0].note(
            "assumed", "The sessions have no dates or numbers, so they follow the order of their files."
        )
    return sorted(logs, key=lambda log: str(log.start)) if all(log.start for log in logs) else logs


def as_subjects(logs: Sequence[Log], notes: list[Note]) -> tuple[Subject, ...]:
    subjects, problems = [], []
    for name, own in by_subject(logs).items():
        sessions = []
        for log in own:
            notes += [Note(kind, reason, name, log.session, log.file or None) for kind, reason in log.notes]
            try:
                sessions.append(_as_session(log))
            except InputError as error:
                problems.append(error)
                notes.append(Note("dropped", error.problem, name, log.session, log.file))
        groups = Counter(log.group for log in own if log.group)
        group = groups.most_common(1)[0][0] if groups else None
        if len(groups) > 1:
            notes.append(
                Note("caution", f"Its sessions give the groups {list(groups)}; {group!r} is used.", name)
            )
        details = {key: value for log in own for key, value in log.subject_details.items()}
        subjects += [Subject(name, tuple(sessions), group, details)] if sessions else []
    if not subjects:
        raise problems[0]
    return tuple(subjects)


def _as_session(log: Log) -> Session:
    first, last = log.extent()
    spans = np.array([[min(log.begin_s, first), last]]) if log.spans is None else log.spans
    return Session(
        str(log.session), log.events, spans, log.sizes, log.signals, log.trials, log.start, log.phase,
        log.context, log.file or None, log.details,
    )  # fmt: skip
