"""A record to the choice tables: subjects, trials, changes and stimuli."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from contingo.analyses.choice.changes import find_changes, holds_steady, stretches
from contingo.analyses.choice.published import departure, stability
from contingo.analyses.choice.sequences import Choices, choice_sequences
from contingo.analyses.choice.settings import ChoiceSettings
from contingo.analyses.findings import Findings
from contingo.analyses.verdicts import (
    VERDICT_SCHEMA,
    evidence_columns,
    labelled,
    session_columns,
    verdict_columns,
)
from contingo.common.arrays import Floats, Integers
from contingo.record import Note, Record
from contingo.stats.beta import Beta
from contingo.stats.betting import Verdict
from contingo.stats.divergence import SIGNIFICANT_NATS, holds_from
from contingo.stats.steady_choice import Steadiness
from contingo.stats.two_options import credible_limits, first_is_better

ESTIMATE = ("probability", "probability_low", "probability_high")
SUBJECT_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(["subject", "group", "stimulus"], str),
    **{
        "trials": int,
        **dict.fromkeys(ESTIMATE, float),
        "stable": bool,
        "trial_detected": int,
        **VERDICT_SCHEMA,
    },
    **{"changes": int, "reversals": int, "trial_settled": int},
}
CHANGE_SCHEMA = {
    **{
        "after_trials": int,
        **{f"after_{name}": float for name in ESTIMATE},
        "changed": bool,
        "reversed": bool,
    },
    **{"change_trial_detected": int, **{f"change_{name}": float for name in VERDICT_SCHEMA}},
    **{"change_ndkl_nats": float, "change_trial_significant": int},
}


def analyze_choice(record: Record, settings: ChoiceSettings | Mapping[str, Any]) -> Findings:
    """The tables ``subjects``, ``trials`` and ``changes``, and ``stimuli`` where a stimulus is named.

    >>> from contingo.designs.choosers import choice_record
    >>> record = choice_record({"blocks": [{"trials": 300, "chooses": 0.8}, {"trials": 300, "chooses": 0.2}]})
    >>> analyze_choice(record, {"choice": "choice", "change": {"phase": 2}})["subjects"]["reversed"][0]
    True
    """
    settings = ChoiceSettings.parse(settings, within="choice")
    notes: list[Note] = []
    rows = []
    parts: dict[str, list[pl.DataFrame]] = {"trials": [], "changes": [], "stimuli": []}
    for choices in choice_sequences(record, settings, notes):
        for index, stimulus in enumerate(choices.stimuli):
            own = np.flatnonzero((choices.shown == index) & ~np.isnan(choices.chosen))
            row, traces = _stimulus(choices, own, stimulus, settings)
            changes = find_changes(choices, own, stimulus, settings)
            rows.append(row | _settling(choices.chosen[own], changes, row, settings))
            parts["trials"] += traces
            parts["changes"].append(changes)
        if settings.stimulus:
            parts["stimuli"] += _stimulus_probabilities(choices, settings)
    subjects = pl.DataFrame(rows, schema=SUBJECT_SCHEMA | (CHANGE_SCHEMA if settings.change else {}))
    tables = {name: pl.concat(tables) for name, tables in parts.items() if tables}
    return Findings({"subjects": subjects.fill_nan(None), **tables}, tuple(notes))


def _stimulus(
    choices: Choices, rows: Integers, stimulus: str | None, settings: ChoiceSettings
) -> tuple[dict[str, Any], list[pl.DataFrame]]:
    """One stimulus's row of the subjects table, and its traces in the baseline and after the change."""
    before, after = np.split(rows, [np.searchsorted(rows, choices.baseline)])
    steadiness = Steadiness(settings.stated, settings.most_correlation)
    # The stimuli share the animal's alpha.
    share = np.log(len(choices.stimuli))
    base, log_wealth = (
        _estimates(choices, before, 0, settings),
        steadiness.update(choices.chosen[before]) - share,
    )
    final = base["probability"][-1] if len(before) else 0.5
    nats = stability(base["probability"], base["trial"], settings.stated or final, settings.alpha)
    base |= {"ndkl_nats": nats, **evidence_columns(log_wealth)}
    verdict = Verdict.of(log_wealth, settings.alpha)
    row: dict[str, Any] = {
        "subject": choices.subject.name,
        "group": choices.subject.group,
        "stimulus": stimulus,
        "trials": len(before),
    }
    if len(before):
        steady = holds_steady(
            Beta.jeffreys().update(choices.chosen[before]), log_wealth[-1] + share, settings
        )
        row |= {name: base[name][-1] for name in ESTIMATE} | verdict_columns(verdict)
        row |= {
            "stable": False if verdict.detected else steady or None,
            "trial_detected": verdict.detected,
        }
    traces = [labelled(choices.subject, base, stimulus=stimulus, period="baseline")]
    if len(after):
        later = _estimates(choices, after, len(before), settings)
        row |= {"after_trials": len(after), **{f"after_{name}": later[name][-1] for name in ESTIMATE}}
        nats = log_wealth = np.full(len(after), np.nan)
        if len(before):
            steadiness.begin_change()
            log_wealth = steadiness.update(choices.chosen[after]) - share
            nats = departure(later["probability"], later["trial"] - len(before), final, len(before))
            row |= _change(nats, log_wealth, settings.alpha)
        later |= {"ndkl_nats": nats, **evidence_columns(log_wealth)}
        traces.append(labelled(choices.subject, later, stimulus=stimulus, period="after"))
    return row, traces


def _change(nats: Floats, log_wealth: Floats, alpha: float) -> dict[str, Any]:
    verdict = Verdict.of(log_wealth, alpha)
    return {
        "changed": verdict.detected is not None,
        "change_trial_detected": verdict.detected,
        **verdict_columns(verdict, "change_"),
        "change_ndkl_nats": nats[-1],
        "change_trial_significant": holds_from(nats * np.sign(nats[-1]) > SIGNIFICANT_NATS),
    }


def _estimates(choices: Choices, rows: Integers, earlier: int, settings: ChoiceSettings) -> dict[str, Any]:
    """The animal's probability after each trial, and what its rewards would tell an ideal observer."""
    chosen = choices.chosen[rows]
    columns = {
        **session_columns(choices.subject, choices.sessions[rows]),
        "trial": np.arange(earlier + 1, earlier + len(rows) + 1),
        "overall_trial": rows + 1,
        "choice": chosen == 1,
        **_estimate_columns(Beta.jeffreys().trace(chosen), settings),
    }
    if choices.rewarded is not None:
        rewarded = choices.rewarded[rows]
        for name, option in (("first", 1), ("second", 0)):
            counts = (np.cumsum((chosen == option) & (rewarded == result)) for result in (1, 0))
            columns[f"{name}_reward_probability"] = Beta.jeffreys().observe(*counts).mean
        columns["thompson_probability"] = first_is_better(chosen, rewarded)
    return columns


def _estimate_columns(trace: Beta, settings: ChoiceSettings) -> dict[str, Floats]:
    return dict(zip(ESTIMATE, (trace.mean, *credible_limits(trace, settings.credible_mass)), strict=True))


def _settling(
    chosen: Floats, changes: pl.DataFrame, row: dict[str, Any], settings: ChoiceSettings
) -> dict[str, Any]:
    """How often choice changed, and since when it has held, if that is long enough to know its level."""
    found = changes.filter((changes["measure"] == "choice") & (changes["method"] == "calibrated"))
    since = found["trial"][-1] if len(found) else 1
    last = chosen[since - 1 :]
    log_wealth = Steadiness(None, settings.most_correlation).update(last)
    settled = (
        since if len(last) and holds_steady(Beta.jeffreys().update(last), log_wealth[-1], settings) else None
    )
    summary = {"changes": len(found), "reversals": found["reversal"].sum(), "trial_settled": settled}
    if "changed" in row:
        # A slow reversal leaves the mean since the change on the old side, so each stretch is looked at.
        cuts = [row["trials"], *(trial - 1 for trial in found["trial"] if trial - 1 > row["trials"])]
        sides = stretches(chosen, cuts, settings.credible_mass)[1]
        summary["reversed"] = row["changed"] and bool((sides[0] * sides[1:] < 0).any())
    return summary


def _stimulus_probabilities(choices: Choices, settings: ChoiceSettings) -> Iterator[pl.DataFrame]:
    """Section 7.3: an observer who starts afresh at the change, and compares with the baseline's share."""
    rows = np.flatnonzero(choices.shown >= 0)
    before, after = np.split(rows, [np.searchsorted(rows, choices.baseline)])
    period, watched = ("after", after) if len(after) else ("baseline", before)
    trials = np.arange(1, len(watched) + 1)
    for index, stimulus in enumerate(choices.stimuli):
        estimate = Beta(*settings.stimulus_prior).trace(choices.shown[watched] == index).mean
        earlier = choices.shown[before] == index
        # A stimulus that is new has no earlier probability to depart from.
        reference = float(Beta.jeffreys().update(earlier).mean) if len(after) and earlier.any() else np.nan
        columns = {
            "trial": trials,
            "probability": estimate,
            "ndkl_nats": departure(estimate, trials, reference),
        }
        yield labelled(choices.subject, columns, stimulus=stimulus, period=period)
