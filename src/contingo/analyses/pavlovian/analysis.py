"""The whole Pavlovian analysis, an animal at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.analyses.pavlovian.case import Case, Row
from contingo.analyses.pavlovian.groups import group_comparisons, group_curves, group_summaries
from contingo.analyses.pavlovian.settings import PavlovianSettings
from contingo.analyses.pavlovian.shapes import reshaped
from contingo.analyses.pavlovian.stimulus import STATES
from contingo.analyses.pavlovian.tables import (
    COLUMNS,
    KEYS,
    session_means,
    with_rate_posteriors,
    with_suppression_ratio,
)
from contingo.analyses.pavlovian.trials import Experience
from contingo.common.errors import InputError
from contingo.record import Note, Record


def analyze_pavlovian(record: Record, settings: PavlovianSettings | Mapping[str, Any]) -> Findings:
    """Who learned, when, and on what evidence. ``settings`` are those of a study file's [pavlovian] table.

    The tables are ``subjects``, ``trials``, ``sessions``, ``measures``, ``criteria``, ``changes``, ``sham``,
    ``groups``, ``group_sessions``, ``group_comparisons``, ``wide`` and ``prism/...``. See docs/pavlovian.md.
    """
    settings = PavlovianSettings.parse(settings, within="pavlovian")
    settings.require_events(record)
    rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    trial_columns: list[Row] = []
    sessions: list[tuple[Any, ...]] = []
    notes: list[Note] = []
    for subject in record.subjects:
        experience = Experience(subject, settings)
        for response_name, response in settings.named_responses.items():
            responses = response.intervals(experience.timeline)
            for cue, trials in experience.trials.items():
                keys = dict(zip(KEYS, (subject.name, subject.group, cue, response_name), strict=True))
                if not len(trials):
                    rows["subjects"].append(keys | {"trials": 0})
                    notes.append(
                        Note("caution", f"{cue}: this animal has no trial, and no verdict.", subject.name)
                    )
                    continue
                case = Case(experience, cue, response, responses)
                for name, found in {
                    "subjects": [case.subject_row()],
                    "measures": case.measure_rows(),
                    "criteria": case.criterion_rows(),
                    "changes": case.change_rows(),
                    "sham": case.sham_rows(),
                }.items():
                    rows[name] += (keys | row for row in found)
                trial_columns.append({"session_row": len(sessions) + trials.sessions, **case.trial_columns()})
                sessions += (
                    (*keys.values(), number, session.name, session.phase, session.file)
                    for number, session in enumerate(subject.sessions, 1)
                )
                notes += (Note(kind, f"{cue}: {remark}", subject.name) for kind, remark in case.remarks())
        notes += experience.timeline.notes
    if not trial_columns:
        reasons = "".join(f" {note.reason}" for note in notes if note.kind == "dropped")[:300]
        raise InputError(
            f"pavlovian.cue: no animal has a whole trial. Check the cue's on and off events.{reasons}"
        )

    tables = {name: pl.DataFrame(rows[name], schema=KEYS | columns) for name, columns in COLUMNS.items()}
    subjects, trial_table = with_rate_posteriors(tables["subjects"]), _trial_table(trial_columns, sessions)
    means = session_means(trial_table)
    suppressed = [name for name, cue in settings.named_cues.items() if cue.direction == "decrease"]
    tables |= {
        "subjects": subjects,
        "trials": with_suppression_ratio(trial_table, suppressed),
        "sessions": with_suppression_ratio(means, suppressed),
        "groups": group_summaries(subjects),
        "group_sessions": group_curves(means),
        "group_comparisons": group_comparisons(subjects),
    }
    return Findings(tables | reshaped(means), tuple(dict.fromkeys(notes)))


def _trial_table(cases: list[Row], sessions: list[tuple[Any, ...]]) -> pl.DataFrame:
    """Built once from all the cases' arrays, which costs far less than a table for each."""
    columns = {name: np.concatenate([case.pop(name) for case in cases]) for name in list(cases[0])}
    schema = KEYS | {"session_number": int, "session": str, "phase": str, "file": str}
    labels = pl.DataFrame(sessions, schema=schema, orient="row")[columns.pop("session_row")]
    states = pl.Series([*STATES, None]).gather(columns["conditional_state"])
    return labels.hstack(pl.DataFrame(columns, nan_to_null=True)).with_columns(conditional_state=states)
