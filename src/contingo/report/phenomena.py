"""The report on which model shows which effect."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from contingo.analyses.findings import Findings
from contingo.planning.effect import MARGIN
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.panels import grid
from contingo.report.style import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WORDS = {"shown": "yes", "absent": "no", "reversed": "reversed"}


def phenomena_sections(found: Findings, samples: int) -> list[Section]:
    table, effects = found["phenomena"], found["effects"]
    titles = effects["title"].to_list()
    totals = table.group_by("model", maintain_order=True).agg(
        pl.col("shown").sum(), somewhere=(pl.col("shown") | (pl.col("share_of_range").fill_null(0) > 0)).sum()
    )
    counts = (
        f"{model} {shown}" + f" ({somewhere})" * bool(samples)
        for model, shown, somewhere in totals.sort("shown", descending=True, maintain_order=True).rows()
    )
    answers = [
        f"Effects shown, of {len(titles)}{' (and at some setting)' * bool(samples)}: {', '.join(counts)}."
    ]
    by_any = table.group_by("effect", maintain_order=True).agg(pl.col("shown").any())["shown"]
    if not by_any.all():
        answers.append(f"No model shows: {'; '.join(effects['title'].filter(~by_any))}.")
    at_settings = table.with_columns(shade=pl.col("shown") * 0.8, text=pl.col("verdict").replace(WORDS))
    blocks: list[Paragraph | Table | Chart] = [
        Paragraph(
            f"A model shows an effect if every ordering holds by {MARGIN:.0%} of the largest prediction "
            "compared. Each verdict is for one design, so a model may show the effect with other numbers "
            "of trials."
        ),
        Chart(
            "at_defaults",
            "At each model's default or stated parameters.",
            partial(_grid, at_settings, titles),
            table,
        ),
    ]
    if samples:
        shares = table.with_columns(
            shade="share_of_range", text=pl.format("{}%", (pl.col("share_of_range") * 100).round().cast(int))
        )
        caption = (
            f"The share of {samples} settings, spread evenly over each model's free parameters, that show it."
        )
        blocks.append(Chart("across_range", caption, partial(_grid, shares, titles), table))
    listed = effects.select(effect="title", **{"what animals do": "says"}, ordering="shows")
    return [Section("Models by effects", blocks, answers), Section("The effects", [Table(listed)])]


def _grid(table: pl.DataFrame, titles: list[str]) -> "Figure":
    models = table["model"].unique(maintain_order=True).to_list()
    shade, text = (table[name].to_numpy().reshape(len(titles), -1) for name in ("shade", "text"))
    figure = new_figure(3.4 + 0.56 * len(models), 1.2 + 0.23 * len(titles))
    grid(figure.subplots(), shade, text.tolist(), titles, models)
    return figure
