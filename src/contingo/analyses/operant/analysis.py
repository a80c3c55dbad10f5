"""A record to the operant tables: subjects, outcomes and yoked pairs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import Field, model_validator

from contingo.analyses.findings import Findings
from contingo.analyses.operant.published import DIRECTIONS, Associations, chance_bits
from contingo.analyses.verdicts import (
    VERDICT_SCHEMA,
    Alpha,
    evidence_columns,
    labelled,
    session_columns,
    verdict_columns,
)
from contingo.common.arrays import Floats, Integers
from contingo.common.errors import InputError, suggest
from contingo.record import Note, Record, Subject
from contingo.record.intervals import Duration, EventNames, Response, WithResponses, names_for, require_events
from contingo.record.timeline import Timeline
from contingo.stats.betting import Verdict
from contingo.stats.credit import LONGEST_DELAY_S, MOST_DELAY_S, Credit
from contingo.stats.divergence import DECISIVE_NATS, holds_from
from contingo.stats.information import RESOLUTION_S

MEASURES = [f"{way}_{measure}" for measure in ("bits", "contingency", "ndkl_nats") for way in DIRECTIONS]
SUBJECT_SCHEMA = {
    **dict.fromkeys(["subject", "group", "response"], str),
    **{"responses": int, "outcomes": int, "contingent": bool, "credited": bool, "outcome_detected": int},
    **VERDICT_SCHEMA,
    **dict.fromkeys(["delay_from_s", "delay_to_s", *MEASURES], float),
    **{f"{way}_chance_bits": float for way in DIRECTIONS},
    **{f"{way}_outcome_decisive": int for way in DIRECTIONS},
}


class OperantSettings(WithResponses):
    """The study file's [operant] table. Several responses are named in [operant.responses]."""

    outcome: EventNames
    phases: EventNames | None = None
    earlier_exposure: bool = False
    yoked_to: str | None = None
    longest_delay_s: float = Field(LONGEST_DELAY_S, gt=0, le=MOST_DELAY_S)
    resolution_s: Duration = RESOLUTION_S
    alpha: Alpha = 0.05

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.response is None) == (not self.responses):
            raise ValueError('give either response = "EVENT" or a table of several, [operant.responses].')
        if self.earlier_exposure and not self.phases:
            raise ValueError(
                "earlier_exposure needs phases = [...], the phases in which the animal can respond."
            )
        return self


def analyze_operant(record: Record, settings: OperantSettings | Mapping[str, Any]) -> Findings:
    """The tables ``subjects`` and ``outcomes``, and ``pairs`` where animals are yoked.

    >>> from contingo.designs.operant import operant_record
    >>> record = operant_record({"groups": {"earned": "VI 30"}})
    >>> analyze_operant(record, {"response": "response", "outcome": "outcome"})["subjects"]["contingent"][0]
    True
    """
    settings = OperantSettings.parse(settings, within="operant")
    _require_names(record, settings)
    rows, traces, notes = [], [], []
    for subject in record.subjects:
        timeline, earlier = _exposure(subject, settings)
        outcomes = timeline.times(names_for(subject, settings.outcome))
        own = []
        for name, response in settings.named_responses.items():
            row, trace = _response(timeline, name, response, outcomes, earlier, settings)
            own.append(row)
            traces.append(trace)
        best = max(own, key=lambda row: (row["contingent"], row["log10_e_value"]))
        rows += [row | {"credited": row is best and row["contingent"]} for row in own]
        notes += timeline.notes
        if not len(outcomes):
            notes.append(
                Note("caution", "there was no outcome, so there is no operant evidence.", subject.name)
            )
    tables = {
        "subjects": pl.DataFrame(rows, schema=SUBJECT_SCHEMA).fill_nan(None),
        "outcomes": pl.concat(traces),
    }
    if partners := dict(_partners(record, settings)):
        tables["pairs"] = _pairs(tables["subjects"], partners)
        for control, ours, theirs in tables["pairs"]["control", "control_outcomes", "outcomes"].rows():
            if ours != theirs:
                notes.append(Note("caution", f"it had {ours} outcomes, but its partner {theirs}.", control))
    return Findings(tables, tuple(notes))


def _require_names(record: Record, settings: OperantSettings) -> None:
    require_events(record, settings.outcome, "operant.outcome")
    for response in settings.named_responses.values():
        require_events(record, response.on, "operant.response")
    phases = {session.phase for subject in record.subjects for session in subject.sessions if session.phase}
    for phase in settings.phases or ():
        if phase not in phases:
            raise InputError(f"operant.phases: no session has the phase {phase!r}. {suggest(phase, phases)}")
    if not record.subjects:
        raise InputError("operant: the record has no subjects.")


def _exposure(subject: Subject, settings: OperantSettings) -> tuple[Timeline, tuple[float, int]]:
    """The sessions to analyse, and the seconds and outcomes before them that count towards the context."""
    chosen = [not settings.phases or session.phase in settings.phases for session in subject.sessions]
    sessions = tuple(session for session, wanted in zip(subject.sessions, chosen, strict=True) if wanted)
    earlier = subject.sessions[: chosen.index(True)] if settings.earlier_exposure and sessions else ()
    outcomes = Timeline(replace(subject, sessions=earlier)).times(names_for(subject, settings.outcome))
    exposure = sum(session.observed_s for session in earlier), len(outcomes)
    return Timeline(replace(subject, sessions=sessions)), exposure


def _response(
    timeline: Timeline,
    name: str,
    response: Response,
    outcomes: Integers,
    earlier: tuple[float, int],
    settings: OperantSettings,
) -> tuple[dict[str, Any], pl.DataFrame]:
    subject = timeline.subject
    responses = timeline.times(names_for(subject, response.on))
    published = Associations(settings.resolution_s, *earlier).update(responses, outcomes)
    credit = Credit(settings.longest_delay_s)
    # The responses share the animal's alpha.
    log_wealth = _calibrated(credit, timeline, responses, outcomes) - np.log(len(settings.named_responses))
    verdict = Verdict.of(log_wealth, settings.alpha)
    row = {
        **{"subject": subject.name, "group": subject.group, "response": name},
        **{"responses": len(responses), "outcomes": len(outcomes)},
        **{"contingent": verdict.detected is not None, "outcome_detected": verdict.detected},
        **verdict_columns(verdict),
        **{measure: published[measure][-1] for measure in MEASURES if len(outcomes)},
    }
    if verdict.detected:
        row["delay_from_s"], row["delay_to_s"] = credit.delay_s
    for way, ticks in zip(DIRECTIONS, (outcomes, responses), strict=True):
        row[f"{way}_chance_bits"] = chance_bits(ticks, settings.resolution_s)
        row[f"{way}_outcome_decisive"] = holds_from(published[f"{way}_ndkl_nats"] > DECISIVE_NATS)
    columns = {
        **session_columns(subject, timeline.session_of(outcomes)),
        "outcome": np.arange(1, len(outcomes) + 1),
        "time_s": timeline.session_seconds(outcomes) if len(outcomes) else np.empty(0),
        **published,
        "responses": published["responses"].astype(np.int64),
        **evidence_columns(log_wealth),
    }
    return row, labelled(subject, columns, response=name)


def _calibrated(credit: Credit, timeline: Timeline, responses: Integers, outcomes: Integers) -> Floats:
    parts = [np.empty(0)]
    by_session = (
        np.split(ticks, np.searchsorted(ticks, timeline.starts[1:])) for ticks in (responses, outcomes)
    )
    for start, responded, delivered in zip(timeline.starts, *by_session, strict=False):
        credit.begin_session(start)
        parts.append(credit.update(responded, delivered))
    return np.concatenate(parts)


def _partners(record: Record, settings: OperantSettings) -> Iterator[tuple[str, str]]:
    """Each yoked control, and the animal whose outcomes it got."""
    column, names = settings.yoked_to or "yoked_to", {subject.name for subject in record.subjects}
    columns = {key for subject in record.subjects for key in subject.details}
    if settings.yoked_to and column not in columns:
        raise InputError(
            f"operant.yoked_to: the animal sheet has no column {column!r}. {suggest(column, columns)}"
        )
    for subject in record.subjects:
        if partner := subject.details.get(column):
            if partner not in names:
                raise InputError(
                    f"subject {subject.name} is yoked to {partner!r}, which is not in the study. Correct "
                    f"or empty its {column!r}, or exclude it with its partner. {suggest(partner, names)}"
                )
            yield subject.name, partner


def _pairs(subjects: pl.DataFrame, partners: dict[str, str]) -> pl.DataFrame:
    compared = ["outcomes", "responses", "contingent", "outcome_detected", "e_value", *MEASURES[:2]]
    controls = subjects.select(
        pl.col("subject").alias("control"), "response", pl.col(compared).name.prefix("control_")
    )
    return (
        pl.DataFrame({"subject": list(partners.values()), "control": list(partners)})
        .join(subjects["subject", "group", "response", *compared], on="subject", maintain_order="left_right")
        .join(controls, on=["control", "response"], maintain_order="left")
    )
