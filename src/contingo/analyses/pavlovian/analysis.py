"""The whole Pavlovian analysis: events an animal at a time, and then the trials of all together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.analyses.pavlovian.behaviour import Behaviour
from contingo.analyses.pavlovian.case import Case
from contingo.analyses.pavlovian.criteria import published_criteria
from contingo.analyses.pavlovian.groups import group_comparisons, group_curves, group_summaries
from contingo.analyses.pavlovian.settings import PavlovianSettings
from contingo.analyses.pavlovian.shapes import reshaped
from contingo.analyses.pavlovian.stimulus import STATES, Stimulus
from contingo.analyses.pavlovian.tables import (
    COLUMNS,
    KEYS,
    session_means,
    with_rate_posteriors,
    with_suppression_ratio,
)
from contingo.analyses.pavlovian.trials import Exposure
from contingo.analyses.pavlovian.verdict import Row
from contingo.analyses.verdicts import evidence_columns
from contingo.common.errors import InputError
from contingo.common.ticks import to_seconds
from contingo.record import Note, Record
from contingo.stats.divergence import ndkl_slope

# The columns of an animal's last trial that also sum the animal up.
FINAL = (
    "ndkl_nats",
    "informativeness",
    "association_bits",
    "contingency",
    "stimulus_ndkl_nats",
    "conditional_state",
)

# The values of KEYS.
Key = tuple[str, str | None, str, str]


def analyze_pavlovian(record: Record, settings: PavlovianSettings | Mapping[str, Any]) -> Findings:
    """Who learned, when, and on what evidence. ``settings`` are those of a study file's [pavlovian] table.

    The tables are ``subjects``, ``trials``, ``sessions``, ``measures``, ``criteria``, ``changes``, ``sham``,
    ``groups``, ``group_sessions``, ``group_comparisons``, ``wide`` and ``prism/...``. See docs/pavlovian.md.
    """
    settings = PavlovianSettings.parse(settings, within="pavlovian")
    settings.require_events(record)
    every, notes = _cases(record, settings)
    if not (cases := [(key, case) for key, case in every if case]):
        reasons = "".join(f" {note.reason}" for note in notes if note.kind == "dropped")[:300]
        raise InputError(
            f"pavlovian.cue: no animal has a whole trial. Check the cue's on and off events.{reasons}"
        )
    behaviour = Behaviour.joined([case.behaviour for _, case in cases])
    trials = _trial_table(cases, behaviour, settings.resolution_s)
    tables = _case_tables(every, behaviour, trials)
    subjects, means = with_rate_posteriors(tables["subjects"]), session_means(trials)
    suppressed = [name for name, cue in settings.named_cues.items() if cue.direction == "decrease"]
    tables |= {
        "subjects": subjects,
        "trials": with_suppression_ratio(trials, suppressed),
        "sessions": with_suppression_ratio(means, suppressed),
        "groups": group_summaries(subjects),
        "group_sessions": group_curves(means),
        "group_comparisons": group_comparisons(subjects),
    }
    return Findings(tables | reshaped(means), tuple(dict.fromkeys(notes)))


def _cases(record: Record, settings: PavlovianSettings) -> tuple[list[tuple[Key, Case | None]], list[Note]]:
    """Every animal, response and cue. There is no case where the animal never met the cue."""
    cases: list[tuple[Key, Case | None]] = []
    notes: list[Note] = []
    for subject in record.subjects:
        exposure = Exposure(subject, settings)
        for name, response in settings.named_responses.items():
            responses = response.intervals(exposure.timeline)
            for cue, trials in exposure.trials.items():
                case = Case(exposure, cue, response, responses) if len(trials) else None
                cases.append(((subject.name, subject.group, cue, name), case))
                if case:
                    remarks = case.learning.remarks(responded=len(responses) > 0)
                    notes += (Note(kind, f"{cue}: {remark}", subject.name) for kind, remark in remarks)
                else:
                    notes.append(
                        Note("caution", f"{cue}: this animal has no trial, and no verdict.", subject.name)
                    )
        notes += exposure.timeline.notes
    return cases, notes


def _trial_table(
    cases: Sequence[tuple[Key, Case]], behaviour: Behaviour, resolution_s: float
) -> pl.DataFrame:
    sessions: list[tuple[Any, ...]] = []
    own: list[Row] = []
    for key, case in cases:
        own.append(
            {
                "session_row": len(sessions) + case.sessions,
                "trial": np.arange(1, len(case.sessions) + 1),
                "onset_s": case.onsets_s,
                "expected": case.learning.expected,
                "against": case.learning.against,
                "scored": case.learning.scored_ticks,
                "outcomes": case.stimulus.outcomes,
            }
        )
        sessions += (
            (*key, number, session.name, session.phase, session.file)
            for number, session in enumerate(case.subject.sessions, 1)
        )
    joined = {name: np.concatenate([each[name] for each in own]) for name in own[0]}
    columns = {
        "trial": joined["trial"],
        "onset_s": joined["onset_s"],
        **behaviour.columns(lasting=[case.lasting for _, case in cases]),
        **evidence_columns(joined["expected"]),
        "opposite_log10_e_value": joined["against"] / np.log(10),
        "scored_s": to_seconds(joined["scored"]),
        "outcomes": joined["outcomes"],
        **Stimulus.joined([case.stimulus for _, case in cases]).columns(resolution_s),
    }
    series = {name: pl.Series(name, values, nan_to_null=True) for name, values in columns.items()}
    series["conditional_state"] = pl.Series("conditional_state", [*STATES, None])[
        columns["conditional_state"]
    ]
    schema = KEYS | {"session_number": int, "session": str, "phase": str, "file": str}
    labels = pl.DataFrame(sessions, schema=schema, orient="row")[joined["session_row"]]
    return labels.hstack(list(series.values()))


def _case_tables(
    every: Sequence[tuple[Key, Case | None]], behaviour: Behaviour, trials: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    summaries = zip(
        published_criteria(behaviour, [case.sign for _, case in every if case]),
        map(ndkl_slope, behaviour.split(behaviour.ndkl)),
        trials[behaviour.lengths.cumsum() - 1, FINAL].iter_rows(named=True),
        strict=True,
    )
    rows: dict[str, list[Row]] = {name: [] for name in COLUMNS}
    for key, case in every:
        keys = dict(zip(KEYS, key, strict=True))
        if case is None:
            rows["subjects"].append(keys | {"trials": 0})
            continue
        published, slope, final = next(summaries)
        criteria = {"calibrated": case.learning.verdict.detected, **published, **case.first_changes}
        final |= {"trial_appeared": criteria["appeared"], "trial_decisive": criteria["decisive"]}
        for name, found in {
            "subjects": [case.subject_row() | final | {"ndkl_nats_per_trial": slope}],
            "measures": case.learning.measure_rows(),
            "criteria": ({"criterion": rule, "trial": trial} for rule, trial in criteria.items()),
            "changes": case.change_rows(),
            "sham": case.sham_rows(),
        }.items():
            rows[name] += (keys | row for row in found)
    return {name: pl.DataFrame(rows[name], schema=KEYS | columns) for name, columns in COLUMNS.items()}
