"""The choice part of the report."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from contingo.analyses.findings import Findings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.style import BLACK, GREY
from contingo.report.traces import Panel, each_animal, evidence_panel, named, readable, tally, trace_chart
from contingo.stats.divergence import SIGNIFICANT_NATS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROBABILITY = Panel("probability", "P(first option)", (0.5,))
COST = Panel("ndkl_nats", "As published: nD_KL (nats)", (-SIGNIFICANT_NATS, 0, SIGNIFICANT_NATS))
HEADINGS = {
    "subject": "Subject",
    "group": "Group",
    "stimulus": "Stimulus",
    "trials": "Trials",
    "probability": "P(first option)",
    "probability_low": "from",
    "probability_high": "to",
    "stable": "Stable",
    "after_probability": "P after the change",
    "changed": "Changed",
    "change_trial_detected": "Detected after (trials)",
    "changes": "Changes found",
    "reversals": "Reversals",
    "trial_settled": "Settled from trial",
}
LINES = ("subject", "period")


def choice_section(findings: Findings, alpha: float = 0.05) -> Section:
    subjects, trials = findings["subjects"], findings["trials"]
    panels = [PROBABILITY, COST, evidence_panel(alpha)]
    caption = (
        "Every animal's choices (the paper's Figures 9 and 11). The estimate starts afresh at a stated "
        "change. Before it the evidence is against a steady probability, and after it against the "
        "baseline's."
    )
    blocks: list[Paragraph | Table | Chart | Section] = [
        Paragraph(
            f"Choice has changed once its e-value has reached {1 / alpha:g}. It is stable if it has not, "
            "the e-value now stands at 1 or less, and the credible interval is narrow. The e-value allows "
            "for streaks and for looking after every trial. nD_KL and the credible intervals take choices "
            "to be independent, so with streaks they overstate what is known."
        ),
        readable(
            subjects, HEADINGS, "Each animal and stimulus. With a stated change, stability is the baseline's."
        ),
        trace_chart("choice/evidence", caption, trials, "trial", panels, ["group", "stimulus"], LINES),
    ]
    if "thompson_probability" in trials.columns:
        observer = [
            Panel("first_reward_probability", "Observer: P(reward | first)", (0.5,)),
            Panel("second_reward_probability", "Observer: P(reward | second)", (0.5,)),
            Panel("thompson_probability", "Thompson sampler: P(first option)", (0.5,)),
        ]
        caption = (
            "What each animal's own rewards would tell an ideal observer, and how a Thompson sampler would "
            "choose."
        )
        blocks.append(
            trace_chart("choice/observer", caption, trials, "trial", observer, ["group", "stimulus"], LINES)
        )
    if "stimuli" in findings.tables:
        shown = [Panel("probability", "P(stimulus)"), COST][: 1 + ("changed" in subjects.columns)]
        caption = (
            "How often each stimulus comes, as an ideal observer sees it from the stated change on (Figure "
            "10)."
        )
        blocks.append(
            trace_chart("choice/stimuli", caption, findings["stimuli"], "trial", shown, ["stimulus"])
        )

    changes = findings["changes"].filter(measure="choice")
    banded = [replace(PROBABILITY, band=("probability_low", "probability_high")), *panels[1:]]

    def charts(name: str, own: pl.DataFrame) -> list[Chart]:
        caption = (
            f"Subject {name}. Triangles mark calibrated changes, with the levels between, and ticks the "
            "2004 change points."
        )
        chart = trace_chart(f"choice/subjects/{name}", caption, own, "trial", banded, ["stimulus"], LINES)
        return [replace(chart, draw=partial(_with_changes, chart.draw, changes.filter(subject=name)))]

    title = "Choice: how steady it is, and when it changed"
    return Section(
        title, [*blocks, each_animal(trials, charts)], list(_answers(subjects, findings["changes"]))
    )


def _with_changes(draw: Callable[[], "Figure"], changes: pl.DataFrame) -> "Figure":
    figure = draw()
    for method, height, marker, colour in [
        ("calibrated", 1.06, "v", BLACK),
        ("change_point_2004", -0.06, "|", GREY),
    ]:
        trials = changes.filter(method=method)["trial"].head(500)
        figure.axes[0].plot(trials, [height] * len(trials), marker, color=colour, markersize=5)
    for own in changes.filter(method="calibrated").partition_by("stimulus"):
        levels = [*own["probability_before"], own["probability_after"][-1]]
        figure.axes[0].stairs(
            levels, [1, *own["trial"], figure.axes[0].dataLim.x1], baseline=None, color=BLACK
        )
    figure.axes[0].set(ylim=(-0.12, 1.12), yticks=[0, 0.5, 1])
    return figure


def _answers(subjects: pl.DataFrame, changes: pl.DataFrame) -> Iterator[str]:
    for (group, stimulus), rows in subjects.group_by("group", "stimulus", maintain_order=True):
        sentences = []
        if "changed" in rows.columns and len(compared := rows.drop_nulls("changed")):
            sentences += [
                tally(
                    compared, "changed", "change_trial_detected", "later trial", "changed from their baseline"
                ),
                f"{compared['reversed'].sum()} reversed their preference.",
            ]
        else:
            moved = rows.with_columns(moved=pl.col("stable").not_().fill_null(False))
            sentences += [
                tally(moved, "moved", "trial_detected", "trial", "departed from a steady probability"),
                f"{(rows['reversals'] > 0).sum()} reversed their preference at least once.",
            ]
        sentences.append(
            f"{rows['stable'].sum()} had a stable {'baseline' if 'changed' in rows.columns else 'record'}."
        )
        paid = changes.filter(pl.col("measure") != "choice", "reversal").join(
            rows, on=["subject", "stimulus"], how="semi", nulls_equal=True
        )
        if len(paid):
            sentences.append(f"The rewards of {paid['subject'].n_unique()} show a reversal of the task.")
        yield f"{named('Choice', group, stimulus and f'stimulus {stimulus}')}: {' '.join(sentences)}"
