"""The report on whether a design can tell its models apart."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from contingo.analyses.findings import Findings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.panels import grid
from contingo.report.style import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WELL_RECOVERED = 0.8


def recovery_section(found: Findings) -> Section:
    table, draws = found["model_recovery"], found["parameter_recovery"]
    answers = []
    for own in table.partition_by("simulated_from", maintain_order=True):
        name = own["simulated_from"][0]
        if (share := own.filter(fitted=name)["share_credited"][0]) < WELL_RECOVERED:
            rival = own.filter(pl.col("fitted") != name).sort("share_credited").row(-1, named=True)
            answers.append(
                f"Data simulated from {name} are credited to it {share:.0%} of the time, and to "
                f"{rival['fitted']} {rival['share_credited']:.0%}, which comes within "
                f"{rival['distance_in_noise']:.1f} noise SDs of it."
            )
    caption = (
        "How often each model had the lowest BIC. In brackets, how near it can come to the truth, in noise "
        "SDs over all observations: below about 3, this design and this much data cannot tell them apart."
    )
    blocks: list[Paragraph | Table | Chart] = [
        Paragraph(
            "Data were simulated from each fitted model, with the best model's noise, and fitted by all."
        ),
        Chart("model_recovery", caption, partial(_confusion, table), table),
    ]
    if draws.height:
        summary = draws.group_by("model", "parameter", maintain_order=True).agg(
            pl.corr("true", "recovered", method="spearman").alias("rank correlation"),
            (pl.col("recovered") - pl.col("true")).abs().median().alias("median error"),
        )
        blocks.append(
            Table(
                summary, "True against recovered values. Do not interpret a parameter that correlates poorly."
            )
        )
    return Section(
        "Recovery",
        blocks,
        answers
        or [
            f"Every model is credited with its own simulated data at least {WELL_RECOVERED:.0%} of the time."
        ],
    )


def _confusion(table: pl.DataFrame) -> "Figure":
    names = table["simulated_from"].unique(maintain_order=True).to_list()
    shares, distances = (
        table[name].to_numpy().reshape(len(names), -1) for name in ("share_credited", "distance_in_noise")
    )
    text = [
        [f"{share:.0%}\n({far:.1f})" for share, far in zip(*row, strict=True)]
        for row in zip(shares, distances, strict=True)
    ]
    figure = new_figure(min(9.5, 3 + 0.7 * len(names)), 1.3 + 0.45 * len(names))
    grid(axes := figure.subplots(), shares, text, names, names)
    axes.set(ylabel="Simulated from", xlabel="Credited to")
    return figure
