"""The operant part of the report."""

import polars as pl

from contingo.analyses.findings import Findings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.traces import Panel, each_animal, evidence_panel, named, readable, tally, trace_chart
from contingo.stats.divergence import DECISIVE_NATS

ASSOCIATIONS = [
    Panel("prospective_bits", "Prospective (bits)"),
    Panel("retrospective_bits", "Retrospective (bits)"),
]
COSTS = [
    Panel("prospective_ndkl_nats", "Prospective nD_KL (nats)", (0, DECISIVE_NATS)),
    Panel("retrospective_ndkl_nats", "Retrospective nD_KL (nats)", (0, DECISIVE_NATS)),
]
HEADINGS = {
    "subject": "Subject",
    "group": "Group",
    "response": "Response",
    "responses": "Responses",
    "outcomes": "Outcomes",
    "contingent": "Contingent",
    "outcome_detected": "Detected at outcome",
    "peak_e_value": "Peak e-value",
    "delay_from_s": "Delay from (s)",
    "delay_to_s": "to (s)",
    "prospective_bits": "Prospective (bits)",
    "retrospective_bits": "Retrospective (bits)",
}
PAIR_HEADINGS = {
    "subject": "Subject",
    "control": "Its control",
    "response": "Response",
    "contingent": "Contingent",
    "control_contingent": "Control contingent",
    "retrospective_bits": "Retrospective (bits)",
    "control_retrospective_bits": "Control's (bits)",
}
# Outcomes are this much more even than random ones before the report warns of it.
EVEN_BITS = 0.5


def operant_section(findings: Findings, alpha: float = 0.05) -> Section:
    subjects, outcomes = findings["subjects"], findings["outcomes"]
    answers = [
        f"{named('Operant', *key)}: "
        + tally(rows, "contingent", "outcome_detected", "outcome", "earned outcomes with it")
        for key, rows in subjects.group_by("group", "response", maintain_order=True)
    ]
    blocks: list[Paragraph | Table | Chart | Section] = [
        Paragraph(
            f"A response is contingent once its e-value has reached {1 / alpha:g}: it then precedes "
            "outcomes, at once or at a steady delay, more closely than chance or the clock explains. That "
            "says what the animal was shown, and not whether it learned. Association and nD_KL are as "
            "published, and take responses to be independent."
        ),
        readable(subjects, HEADINGS, "Each animal and response, after its last outcome."),
    ]
    if even := subjects.filter(pl.col("prospective_chance_bits") > EVEN_BITS)["subject"].n_unique():
        text = (
            f"Outcomes are fairly evenly spaced for {even} of the animals. Any act then shows up to one bit "
            "of prospective association, contingent or not. The subjects table gives this as "
            "prospective_chance_bits."
        )
        blocks.append(Paragraph(text, caution=True))
    if "pairs" in findings.tables:
        blocks.append(readable(findings["pairs"], PAIR_HEADINGS, "Yoked pairs."))

    evidence, kinds = evidence_panel(alpha), ["group", "response"]
    caption = "Association between response and outcome, one line an animal (the paper's Figure 6)."
    blocks.append(trace_chart("operant/association", caption, outcomes, "outcome", ASSOCIATIONS, kinds))
    caption = "The evidence as published (Figure 7) and calibrated. Dashed lines are the criteria."
    blocks.append(trace_chart("operant/evidence", caption, outcomes, "outcome", [*COSTS, evidence], kinds))

    def charts(name: str, own: pl.DataFrame) -> list[Chart]:
        return [
            trace_chart(
                f"operant/subjects/{name}",
                f"Subject {name}",
                own,
                "outcome",
                [*ASSOCIATIONS, evidence],
                ["response"],
            )
        ]

    return Section("Operant: which act earned the outcome", [*blocks, each_animal(outcomes, charts)], answers)
