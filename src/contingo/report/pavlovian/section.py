"""The answer, the groups, the criteria and their sham check, then each animal."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from contingo.analyses.findings import Findings
from contingo.analyses.pavlovian import PavlovianSettings
from contingo.analyses.pavlovian.groups import CASE
from contingo.analyses.pavlovian.verdict import MOST_OF_CUE
from contingo.record import Record
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.page import cell_text, counted
from contingo.report.pavlovian.animals import animal_charts
from contingo.report.pavlovian.groups import group_chart
from contingo.report.traces import each_animal, readable

CRITERIA = {
    "calibrated": "The verdict: the e-value reaches 1 / alpha",
    "appeared": "The cue's rate stays on the expected side (Gallistel & Latham)",
    "decisive": "nD_KL stays beyond 3.32 nats to the last trial (Gallistel & Latham)",
    "first_significant": "nD_KL first passes 1.92 nats, looking after every trial",
    "cumulative_difference": "20 more cue than pre-cue responses (Gallistel & Papachristos)",
    "gibbon_balsam": "A response on three of four trials (Gibbon & Balsam)",
    "harris_gallistel_a": "The cue's rate stays beyond the context's (Harris & Gallistel)",
    "harris_gallistel_b": "From there, nD_KL stays beyond 0.82 nats",
    "harris_gallistel_c": "From there, nD_KL stays beyond 1.92 nats",
    "change_point": "The first change point (Gallistel, Fairhurst & Balsam)",
    "rate_parser": "The first cut of the rate parser (Harris & Gallistel)",
}
HEADINGS = {
    "subject": "Subject",
    "group": "Group",
    "cue": "Cue",
    "response": "Response",
    "other_group": "Against",
    "animals": "Animals",
    "other_animals": "Against animals",
    "trials": "Trials",
    "direction": "Expected",
    "learned": "Learned",
    "responds": "Responds to the cue",
    "verdict": "Compared on",
    "trial_detected": "Detected at trial",
    "onset": "Onset (95% interval)",
    "peak_e_value": "Peak e-value",
    "measure": "Clearest in",
    "trial_decisive": "Decisive, as published",
    "informativeness": "Informativeness",
    "median_trial_detected": "Median trial of detection",
    "median_informativeness": "Median informativeness",
    "log_rank_p": "Log-rank p",
    "holm_p": "Holm-corrected p",
}
READING = (
    "In each raster a row is a trial, and the cue, with any trace gap, is shaded. Rates are running "
    "estimates in the cue (solid) and between cues (dashed). A dotted line marks the trial at which the "
    "difference appeared, and a dash-dotted one where the evidence became decisive (as published) or "
    "sufficed (calibrated). Grey lines are those thresholds, and the shaded trials are the interval of the "
    "onset. The last panel sets the evidence that the animal gave against the evidence that it had been "
    "given."
)


def pavlovian_section(findings: Findings, record: Record, settings: PavlovianSettings) -> Section:
    subjects = findings["subjects"]
    # A column that names the only cue or the only response says nothing.
    headings = HEADINGS.copy()
    for key, several in [("cue", settings.cues), ("response", settings.responses)]:
        if not several:
            del headings[key]
    cases = subjects.filter(pl.col("trials") > 0).partition_by(CASE, as_dict=True)
    labels = {case: _label(case[0], case[1], settings) for case in cases}

    groups: list[Table | Chart] = [
        readable(findings["groups"], headings, "The median counts animals that never learned as censored.")
    ]
    for (cue, response), rows in cases.items():
        curves = findings["group_sessions"].filter(pl.col("cue") == cue, pl.col("response") == response)
        groups.append(group_chart(labels[cue, response], rows, curves))
    if findings["group_comparisons"].height:
        groups.append(
            readable(
                findings["group_comparisons"], headings, "Do the groups differ in the trial of detection?"
            )
        )

    onset = pl.format("{}\u00a0({}\u00a0to\u00a0{})", "trial_onset", "trial_onset_low", "trial_onset_high")
    verdicts = subjects.with_columns(
        onset=onset, measure=pl.when("learned").then("measure"), direction=pl.when("tested").then("direction")
    )
    animals = each_animal(
        findings["trials"],
        lambda name, own: list(animal_charts(record[name], settings, subjects.filter(subject=name), own)),
    )
    return Section(
        "Pavlovian conditioning",
        [
            Paragraph(
                "An animal has learned once the evidence that it responds to the cue, in the direction "
                f"that the outcomes call for, reaches an e-value of {cell_text(1 / settings.alpha)}. For an "
                "animal that ignores the cue, the chance that this ever happens is at most "
                f"{settings.alpha * 100:g}%, however often one looks."
            ),
            *(Paragraph(text, caution=True) for text in _cautions(subjects)),
            Section("Groups", groups),
            Section("Verdicts", [readable(verdicts, headings, "")]),
            *_changes(findings["changes"], headings),
            Section("The criteria side by side", [_criteria(findings)]),
            Section(animals.title, [Paragraph(READING), *animals.blocks]),
        ],
        [
            _answer(labels[case], rows)
            for case, rows in findings["groups"].partition_by(CASE, as_dict=True).items()
        ],
    )


def _label(cue: str, response: str, settings: PavlovianSettings) -> str:
    return (f"Cue {cue}" if settings.cues else "Cue") + (
        f", response {response}" if settings.responses else ""
    )


def _answer(label: str, groups: pl.DataFrame) -> str:
    """From one cue's and one response's rows of the groups table."""
    text = f"{groups['learned'].sum()} of {counted(int(groups['animals'].sum()), 'animal')} learned"
    if len(groups) == 1:
        text += _aside(groups.row(0, named=True))
    else:
        text += ": " + ", ".join(
            f"{row['learned']} of {row['animals']} in {row['group'] or 'no group'}{_aside(row)}"
            for row in groups.rows(named=True)
        )
    return f"{text}." if label == "Cue" else f"{label}: {text}."


def _aside(group: dict[str, Any]) -> str:
    if group["median_trial_detected"]:
        return f" (detected at a median of trial {cell_text(group['median_trial_detected'])})"
    if 2 * group["tested"] <= group["animals"]:
        return f" (the cue did not clearly predict anything; {group['responds']} responded to it)"
    return ""


def _cautions(subjects: pl.DataFrame) -> Iterator[str]:
    for condition, text in [
        (
            pl.col("steady_intervals"),
            "The intervals between cues are fixed, or nearly so, for {}. Cue and clock then cannot be told "
            "apart: an animal that times the interval may look as if it had learned the cue.",
        ),
        (
            pl.col("opposite"),
            "There is evidence of a change in the opposite direction for {}, which does not count as "
            'learning. If the cue should suppress responding, state direction = "decrease".',
        ),
        (
            (pl.col("scored_share") < MOST_OF_CUE) & ~pl.col("learned"),
            "Only the first part of the cue could be compared with the intervals for {}, so responding that "
            "begins late in the cue would be missed. See the notes, and each animal's raster.",
        ),
        (
            ~pl.col("predictive"),
            "The cue did not reliably change the rate of outcomes for {}, as in a truly random control or "
            "a short record. Unless a direction is stated, such an animal has nothing to learn: see "
            "whether it responds to the cue.",
        ),
        (
            2 * pl.col("trials_scored") < pl.col("trials"),
            "Most trials could not be scored for {}. See the notes.",
        ),
    ]:
        if names := subjects.filter(condition)["subject"].unique(maintain_order=True).to_list():
            everyone = len(names) == subjects["subject"].n_unique() > 1
            yield text.format("all the animals" if everyone else ", ".join(names))


def _changes(changes: pl.DataFrame, headings: dict[str, str]) -> Iterator[Section]:
    """Shown only where responding fell at some time: otherwise the verdicts say it all."""
    calibrated = changes.filter(method="calibrated")
    if (calibrated["direction"] == "decrease").any():
        stories = calibrated.group_by("subject", "group", "cue", "response", maintain_order=True).agg(
            changes=pl.format("{} at {}", "direction", "trial").str.join(", ")
        )
        caption = "When responding in the cue, less responding before it, changed on calibrated evidence."
        yield Section("Changes over time", [readable(stories, headings | {"changes": "Changes"}, caption)])


def _criteria(findings: Findings) -> Table:
    real = (
        findings["criteria"]
        .group_by("criterion", maintain_order=True)
        .agg(met=pl.format("{} of {}", pl.count("trial"), pl.len()), median=pl.median("trial"))
    )
    sham = findings["sham"].group_by("criterion").agg(sham=100 * pl.sum("fired") / pl.sum("draws"))
    table = real.join(sham, on="criterion", how="left", maintain_order="left")
    return readable(
        table.with_columns(pl.col("sham").round(1), rule=pl.col("criterion").replace_strict(CRITERIA)),
        {
            "criterion": "Criterion",
            "rule": "Rule",
            "met": "Met by",
            "median": "Median trial",
            "sham": "Fires on sham cues (%)",
        },
        "A sham cue is placed at random in each of these animals' own intervals, where there is nothing to "
        "learn. Every firing on it is a false alarm. Medians are of the animals that met the criterion.",
    )
