"""The photometry part of the report."""

from dataclasses import replace

import polars as pl

from contingo.analyses.findings import Findings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.traces import Panel, each_animal, evidence_panel, named, readable, tally, trace_chart
from contingo.stats.divergence import DECISIVE_NATS

CORRELATION = Panel("mean_correlation", "Mean correlation with the template")
COST = Panel("ndkl_nats", "As published: nD_KL (nats)", (0, DECISIVE_NATS))
BEHAVIOUR = Panel("behavioural_ndkl_nats", "Behaviour: nD_KL (nats)", (-DECISIVE_NATS, 0, DECISIVE_NATS))
HEADINGS = {
    "subject": "Subject",
    "group": "Group",
    "cue": "Cue",
    "edge": "Edge",
    "trials": "Trials",
    "trials_with_signal": "With signal",
    "responds": "Responds",
    "trial_detected": "Detected at trial",
    "peak_e_value": "Peak e-value",
    "amplitude": "Amplitude",
    "mean_correlation": "Mean correlation",
    "trial_decisive": "Decisive as published",
}
KINDS = ("cue", "edge")


def photometry_section(findings: Findings, alpha: float = 0.05) -> Section:
    subjects, trials = findings["subjects"], findings["trials"]
    answers = [
        f"{named('Photometry', group, f'{cue} {edge}')}: "
        + tally(rows, "responds", "trial_detected", "trial", "showed a response")
        for (group, cue, edge), rows in subjects.group_by("group", *KINDS, maintain_order=True)
    ]
    evidence = [COST, evidence_panel(alpha)]
    template = [Panel("signal", "Template, and the window before it", ())]
    blocks: list[Paragraph | Table | Chart | Section] = [
        Paragraph(
            f"A signal responds once its e-value has reached {1 / alpha:g}: trials then match a template of "
            "earlier trials better than the stretches before their events do. nD_KL is as published, with "
            "a template from the last trials. Bleaching alone can drive it, so it decides nothing. "
            "Amplitude is the mean after the event less the mean before."
        ),
        readable(subjects, HEADINGS, "Each animal, cue and edge."),
        trace_chart(
            "photometry/templates",
            "One line an animal.",
            findings["templates"],
            "time_s",
            template,
            ["group", *KINDS],
        ),
        trace_chart(
            "photometry/evidence",
            "The evidence of a response, one line an animal. Gaps are trials without a signal.",
            trials,
            "trial",
            [CORRELATION, *evidence],
            ["group", *KINDS],
        ),
    ]
    first = replace(CORRELATION, band=("mean_correlation_low", "mean_correlation_high"))
    first, what = (
        (BEHAVIOUR, ": behavioural beside neural evidence (the paper's Figure 14)")
        if BEHAVIOUR.column in trials
        else (first, "")
    )

    def charts(name: str, own: pl.DataFrame) -> list[Chart]:
        return [
            trace_chart(
                f"photometry/subjects/{name}",
                f"Subject {name}{what}",
                own,
                "trial",
                [first, *evidence],
                KINDS,
            )
        ]

    return Section("Photometry: when the signal responded", [*blocks, each_animal(trials, charts)], answers)
