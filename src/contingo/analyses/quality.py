"""Did each box work on each day? One row a session, and one for each session that seems to be missing."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import Any

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.common.arrays import NO_TIMES
from contingo.common.text import natural_key
from contingo.record import Note, Record, Session, Subject
from contingo.record.intervals import names_for

FLAGS = ("missing", "short", "no_outcomes", "dead_sensor", "stuck_sensor")
SCHEMA = {
    **dict.fromkeys(("subject", "group", "session", "phase", "date"), pl.String),
    **{"position": pl.Int64, "observed_s": pl.Float64, "outcomes": pl.Int64, "responses": pl.Int64},
    **dict.fromkeys(FLAGS, pl.Boolean),
    **dict.fromkeys(("problems", "box", "file"), pl.String),
}
SHORT_SHARE = 2 / 3
USUAL_RESPONSES = 5
# A sensor has died in mid-session if it was busy, then silent for half the session while outcomes went on.
BUSY_RESPONSES, IGNORED_OUTCOMES = 30, 5
STUCK_S, STUCK_SHARE = 300, 0.25
# Twice as fast as a mouse licks, for ten seconds.
CHATTER_RESPONSES, CHATTER_S = 200, 10
# This many animals that all skip the same days, and this many of them, have a schedule of their own.
SCHEDULE_ANIMALS, SCHEDULE_DAYS = 3, 3

OnAndOff = tuple[str, str | None]


def check_quality(record: Record, *, outcomes: Sequence[str], responses: Sequence[OnAndOff]) -> Findings:
    """The table ``sessions``, with a flag for each fault. Flagged sessions stay in every analysis.

    ``responses`` pairs each response's event with the event that ends it, or with None.
    """
    outcomes, responses = list(dict.fromkeys(outcomes)), list(dict.fromkeys(responses))
    lengths_s, due = defaultdict(list), defaultdict[str | None, bool](bool)
    for subject in record.subjects:
        for session in subject.sessions:
            lengths_s[session.phase].append(session.observed_s)
            # In a named phase where no animal gets an outcome, such as extinction, none is due.
            due[session.phase] |= not session.phase or bool(_count(session, names_for(subject, outcomes)))
    usual_s = {phase: median(lengths) for phase, lengths in lengths_s.items()}
    rows: list[dict[str, Any]] = []
    for subject, slots in zip(record.subjects, _slots(record), strict=True):
        own_outcomes = names_for(subject, outcomes)
        own = [(names_for(subject, [on])[0], off and names_for(subject, [off])[0]) for on, off in responses]
        found = _problems(subject, own_outcomes, own, usual_s, due)
        for position, slot in enumerate(slots, 1):
            if isinstance(slot, Session):
                row, problems = _measures(slot, own_outcomes, own), found[slot]
            else:
                which = slot.get("session") or f"on {slot['date']}"
                row, problems = slot, {"missing": f"No session {which}, when most of its companions ran."}
            row |= {"subject": subject.name, "group": subject.group, "position": position}
            rows.append(
                row
                | {flag: flag in problems for flag in FLAGS}
                | {"problems": " ".join(problems.values()) or None}
            )
    table = pl.DataFrame(rows, schema=SCHEMA)
    flagged = table.drop_nulls("problems").select("problems", "subject", "session", "file")
    return Findings({"sessions": table}, tuple(Note("caution", *row) for row in flagged.iter_rows()))


def _count(session: Session, events: Sequence[str]) -> int:
    return sum(len(session.events.get(name, NO_TIMES)) for name in events)


def _measures(session: Session, outcomes: Sequence[str], responses: Sequence[OnAndOff]) -> dict[str, Any]:
    return {
        "session": session.name,
        "phase": session.phase,
        "date": session.start and session.start.date().isoformat(),
        "observed_s": session.observed_s,
        "outcomes": _count(session, outcomes) if outcomes else None,
        "responses": _count(session, list({on for on, _ in responses})) if responses else None,
        "box": session.details.get("box"),
        "file": session.file,
    }


def _slots(record: Record) -> list[list[Session | dict[str, Any]]]:
    """Each animal's sessions, among the days or names that it lacks and most of its companions have.

    Companions are in an animal's group and share half of its days, so other cohorts do not count.
    """
    dated = all(session.start for subject in record.subjects for session in subject.sessions)
    keys = [
        [each.start.date().isoformat() if dated and each.start else each.name for each in subject.sessions]
        for subject in record.subjects
    ]
    every = sorted({key for own in keys for key in own}, key=natural_key)
    places = {key: place for place, key in enumerate(every)}
    ran = np.zeros((len(keys), len(every)), dtype=bool)
    for index, own in enumerate(keys):
        ran[index, [places[key] for key in own]] = True
    # Most animals share one calendar, so each distinct calendar of each group is compared once.
    groups = np.unique([subject.group or "" for subject in record.subjects], return_inverse=True)[1]
    kinds, which, counts = np.unique(
        np.column_stack([groups, ran]), axis=0, return_inverse=True, return_counts=True
    )
    calendars = kinds[:, 1:] > 0
    lacking = []
    for group, calendar, animals in zip(kinds[:, 0], calendars, counts, strict=True):
        alike = (kinds[:, 0] == group) & (calendars[:, calendar].sum(axis=1) >= calendar.sum() / 2)
        share = counts[alike] @ calendars[alike] / max(counts[alike].sum() - 1, 1)
        # An animal may start late or finish early by design, so that takes more companions to doubt.
        within = np.logical_or.accumulate(calendar) & np.logical_or.accumulate(calendar[::-1])[::-1]
        absent = np.flatnonzero(~calendar & (share > np.where(within, 0.5, 0.75)))
        by_design = animals >= SCHEDULE_ANIMALS and len(absent) >= SCHEDULE_DAYS
        lacking.append(absent[:0] if by_design else absent)
    slots = []
    for subject, own, kind in zip(record.subjects, keys, which.ravel(), strict=True):
        placed: list[tuple[int, Session | dict[str, Any]]] = list(
            zip(map(places.__getitem__, own), subject.sessions, strict=True)
        )
        for place in lacking[kind].tolist():
            before = max((index + 1 for index, (other, _) in enumerate(placed) if other < place), default=0)
            placed.insert(before, (place, {"date" if dated else "session": every[place]}))
        slots.append([slot for _, slot in placed])
    return slots


def _problems(
    subject: Subject,
    outcomes: Sequence[str],
    responses: Sequence[OnAndOff],
    usual_s: dict[str | None, float],
    due: dict[str | None, bool],
) -> dict[Session, dict[str, str]]:
    found: dict[Session, dict[str, str]] = {session: {} for session in subject.sessions}
    for phase in dict.fromkeys(session.phase for session in subject.sessions):
        sessions = [session for session in subject.sessions if session.phase == phase]
        length_s = median(each.observed_s for each in sessions) if len(sessions) >= 3 else usual_s[phase]
        usual_outcomes = median(_count(each, outcomes) for each in sessions)
        usual = {on: median(_count(each, [on]) for each in sessions) for on, _ in responses}
        for session in sessions:
            problems = found[session]
            # With random intervals, a session can be brief and yet hold all its trials.
            complete = len(sessions) >= 3 and _count(session, outcomes) >= usual_outcomes > 0
            if session.observed_s < SHORT_SHARE * length_s and not complete:
                problems["short"] = f"It lasted {session.observed_s:.0f} s, where {length_s:.0f} s is usual."
            if outcomes and due[phase] and not _count(session, outcomes):
                problems["no_outcomes"] = "It has no outcomes."
            for on, off in responses:
                if not _count(session, [on]) and (
                    usual[on] >= USUAL_RESPONSES or not _count(session, list(usual))
                ):
                    problems["dead_sensor"] = f"It has no {on!r}."
                problems |= _sensor_faults(session, on, off, outcomes)
    return found


def _sensor_faults(session: Session, on: str, off: str | None, outcomes: Sequence[str]) -> dict[str, str]:
    onsets = session.events.get(on, NO_TIMES)
    if not len(onsets) or not len(session.spans):
        return {}
    end_s = session.spans[-1, 1]
    if off:
        offsets = np.append(session.events.get(off, NO_TIMES), np.inf)
        # A visit whose end was not logged is over by the next one, or by the session's end.
        lasting = np.minimum(offsets[np.searchsorted(offsets, onsets)], np.append(onsets[1:], end_s)) - onsets
        if len(offsets) == 1 and len(onsets) > 1:
            return {"dead_sensor": f"It has {len(onsets)} {on!r} but no {off!r}."}
        if lasting.max() > max(STUCK_S, STUCK_SHARE * session.observed_s):
            since_s = onsets[lasting.argmax()]
            return {"stuck_sensor": f"{on!r} stayed on for {lasting.max():.0f} s from {since_s:.0f} s."}
    if (onsets[CHATTER_RESPONSES:] - onsets[:-CHATTER_RESPONSES] < CHATTER_S).any():
        return {"stuck_sensor": f"{on!r} fired over {CHATTER_RESPONSES} times in {CHATTER_S} s."}
    ignored = sum(np.count_nonzero(session.events.get(name, NO_TIMES) > onsets[-1]) for name in outcomes)
    if (
        len(onsets) >= BUSY_RESPONSES
        and ignored >= IGNORED_OUTCOMES
        and end_s - onsets[-1] > session.observed_s / 2
    ):
        return {"dead_sensor": f"{on!r} stops at {onsets[-1]:.0f} s, and {ignored} outcomes follow."}
    return {}
