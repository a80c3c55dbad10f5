"""Panels of measures against trials or outcomes, which the operant, choice and photometry parts share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.page import cell_text, counted
from contingo.report.style import COLOURS, GREY, log_axis, placed_panels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

POINTS_A_LINE = 300
MOST_ANIMALS_DRAWN = 48
MOST_LEGEND_ENTRIES = 8
LONG_RECORD = 100
# As a share of a panel's width.
PANEL_GAP = 0.28
HIGHEST_LOG10_DRAWN = 20


@dataclass(frozen=True)
class Panel:
    """One measure, the levels to mark on it, and the columns of a band around it."""

    column: str
    title: str
    levels: Sequence[float] = (0,)
    band: tuple[str, str] | None = None


def evidence_panel(alpha: float) -> Panel:
    return Panel("log10_e_value", "Calibrated: log10 e-value", (0, -np.log10(alpha)))


def thinned(table: pl.DataFrame, lines: Sequence[str]) -> pl.DataFrame:
    """Evenly spaced rows of each line, with its first few and its last."""
    place = pl.int_range(pl.len())
    return table.filter(
        ((place % (1 + pl.len() // POINTS_A_LINE) == 0) | (place < 30) | (place == pl.len() - 1)).over(lines)
    )


def draw_traces(
    table: pl.DataFrame,
    x: str,
    panels: Sequence[Panel],
    colour_by: Sequence[str],
    lines: Sequence[str] = ("subject",),
) -> "Figure":
    """A row of panels, with a colour for each value of ``colour_by`` and a line for each of ``lines``."""
    # The first few outcomes decide, and a linear axis would hide them among hundreds.
    logarithmic = x == "outcome" and bool((table[x] > LONG_RECORD).any())
    width = 0.92 / (len(panels) + PANEL_GAP * (len(panels) - 1))
    boxes = [(0.06 + index * (1 + PANEL_GAP) * width, 0.18, width, 0.62) for index in range(len(panels))]
    figure = placed_panels((x, logarithmic, panels), (9.5, 2.4), boxes)
    row, legend = figure.axes, {}
    for index, (key, coloured) in enumerate(table.group_by(colour_by, maintain_order=True)):
        colour, parts = COLOURS[index % len(COLOURS)], coloured.partition_by(lines)
        for axes, panel in zip(row, panels, strict=True):
            # One broken line is much quicker to draw than many.
            points = np.vstack(
                [np.vstack([part[x, panel.column].to_numpy(), [np.nan] * 2]) for part in parts]
            )
            (line,) = axes.plot(*points.T, color=colour, linewidth=1.2 if len(parts) < 4 else 0.7)
            for part in parts if panel.band else ():
                axes.fill_between(
                    *part.select(x, *panel.band or ()).to_numpy().T, color=colour, alpha=0.2, linewidth=0
                )
        legend[", ".join(str(value) for value in key if value is not None)] = line
    for axes, panel in zip(row, panels, strict=True):
        _finish(axes, x, panel, logarithmic)
    if 1 < len(legend) <= MOST_LEGEND_ENTRIES:
        figure.legend(
            legend.values(), legend, loc="upper left", ncols=len(legend), bbox_to_anchor=(0.05, 1.02)
        )
    return figure


def _finish(axes: Any, x: str, panel: Panel, logarithmic: bool) -> None:
    for level in panel.levels:
        axes.axhline(level, color=GREY, linewidth=0.6, linestyle="--" if level else "-", zorder=0)
    axes.set(title=panel.title, xlabel=x.replace("time_s", "time (s)").replace("_", " "))
    # Placed by hand, since finding room for them lays out every tick twice more.
    axes.xaxis.set_label_coords(0.5, -0.18)
    axes.yaxis.set_label_coords(-0.04 / axes.get_position().width, 0.5)
    axes.locator_params("y", nbins=4)
    if logarithmic:
        log_axis(axes, "x")
        axes.minorticks_off()
    else:
        axes.locator_params("x", nbins=4, integer=x != "time_s")
    # Overwhelming evidence would flatten the criterion onto the axis.
    if panel.column == "log10_e_value" and axes.dataLim.y1 > HIGHEST_LOG10_DRAWN:
        axes.set_ylim(axes.dataLim.y0 - 1, HIGHEST_LOG10_DRAWN)


def trace_chart(
    name: str,
    caption: str,
    table: pl.DataFrame,
    x: str,
    panels: Sequence[Panel],
    colour_by: Sequence[str],
    lines: Sequence[str] = ("subject",),
) -> Chart:
    keys = list(dict.fromkeys([*lines, *colour_by]))
    shown = [column for panel in panels for column in (panel.column, *(panel.band or ()))]
    source = thinned(table.select(*keys, x, *shown), keys)
    return Chart(name, caption, partial(draw_traces, source, x, panels, colour_by, lines), source)


def each_animal(table: pl.DataFrame, charts: Callable[[str, pl.DataFrame], Sequence[Chart]]) -> Section:
    animals = table.partition_by("subject", as_dict=True)
    blocks: list[Paragraph | Chart] = [
        chart
        for (name,), own in list(animals.items())[:MOST_ANIMALS_DRAWN]
        for chart in charts(str(name), own)
    ]
    if len(animals) > MOST_ANIMALS_DRAWN:
        blocks.append(
            Paragraph(f"Only the first {MOST_ANIMALS_DRAWN} animals are drawn. The tables have all.")
        )
    return Section("Each animal", blocks)


def readable(table: pl.DataFrame, headings: dict[str, str], caption: str) -> Table:
    """Those of the named columns that hold anything, under headings in words."""
    kept = [name for name in headings if name in table.columns and table[name].null_count() < len(table)]
    return Table(table.select(pl.col(name).alias(headings[name]) for name in kept), caption)


def tally(rows: pl.DataFrame, verdict: str, detected: str, step: str, found: str) -> str:
    """Such as "3 of 4 animals learned, detected at a median of trial 12"."""
    rows = rows.drop_nulls(verdict)
    text = f"{rows[verdict].sum()} of {counted(len(rows), 'animal')} {found}"
    median = rows.filter(rows[verdict])[detected].median()
    return f"{text}." if median is None else f"{text}, detected at a median of {step} {cell_text(median)}."


def named(kind: str, *labels: object) -> str:
    """Such as "Operant, yoked, press"."""
    return ", ".join([kind, *(str(label) for label in labels if label is not None)])
