"""Causal graphs, drawn with their posterior probabilities."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from contingo.report.blocks import Chart
from contingo.report.panels import first_of, panels, short
from contingo.report.style import BLUE, GREY, RED, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLACES = {"B": (-0.3, 0.3), "C": (0.0, 0.95), "T": (0.3, 0.3), "US": (0.0, -0.35)}
EDGES = {
    "1": [],
    "2": [("C", "US")],
    "3": [("T", "US")],
    "4": [("T", "US"), ("C", "T")],
    "5": [("C", "US"), ("T", "US")],
    "6": [("C", "US"), ("T", "US"), ("C", "T")],
}


def graph_charts(name: str, states: pl.DataFrame) -> list[Chart]:
    """The six graphs where there is one cue, and otherwise each link's probability, before the last trial."""
    last = (
        states.filter(pl.col("quantity").is_in(["graph", "link", "preventive link"]))
        .filter(pl.col("trial") == pl.col("trial").max().over("subject"))
        .group_by(pl.col("group").fill_null("all"), "quantity", "of", maintain_order=True)
        .agg(posterior=pl.col("value").mean())
    )
    six, more = first_of(last.filter(quantity="graph"), "group")
    links, more_links = first_of(last.filter(~(pl.col("quantity") == "graph").any().over("group")), "group")
    charts = []
    if six.height:
        caption = "The posterior probability of each graph before the last trial. B is the Background, C the "
        caption += f"context, T the cue and US the outcome.{more}"
        charts.append(Chart(f"graphs/{name}", caption, partial(_six_graphs, six), six))
    if links.height:
        caption = "The posterior probability of each link before the last trial. Red links are preventive."
        charts.append(Chart(f"links/{name}", caption + more_links, partial(_links, links), links))
    return charts


def _arrow(axes: Any, start: tuple[float, float], end: tuple[float, float], **style: Any) -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "shrinkA": 9, "shrinkB": 10, **style})


def _node(axes: Any, place: tuple[float, float], label: str) -> None:
    box = {"boxstyle": "round,pad=0.3", "facecolor": "white", "edgecolor": GREY}
    axes.text(*place, label, ha="center", va="center", size=7.5, bbox=box)


def _six_graphs(table: pl.DataFrame) -> "Figure":
    groups = table.partition_by("group", maintain_order=True)
    figure = new_figure(9.5, 1.7 + 0.3 * len(groups))
    drawn, bars = figure.subplots(2, 1, sharex=True, height_ratios=[1.5, 0.3 * len(groups)])
    for column, (number, edges) in enumerate(EDGES.items()):
        at = {node: (column + 0.45 + x, y) for node, (x, y) in PLACES.items()}
        for start, end in [("B", "US"), *edges]:
            _arrow(drawn, at[start], at[end], color=GREY if start == "B" else BLUE)
        for node, place in at.items():
            _node(drawn, place, node)
        drawn.text(column + 0.45, 1.3, f"Graph {number}", ha="center")
    drawn.set(xlim=(0, 6), ylim=(-0.55, 1.5))
    drawn.axis("off")
    for row, group in enumerate(groups):
        bars.barh(row, 0.9, left=np.arange(6), color="#eeeeee")
        bars.barh(row, 0.9 * group["posterior"].to_numpy(), left=np.arange(6), color="#8cc4e6")
        for column, posterior in enumerate(group["posterior"]):
            bars.text(column + 0.45, row, f"{posterior:.3f}", ha="center", va="center")
    bars.set_yticks(range(len(groups)), [short(group["group"][0]) for group in groups])
    bars.set(xticks=[], ylim=(len(groups) - 0.5, -0.5))
    bars.tick_params(length=0)
    bars.spines[:].set_visible(False)
    return figure


def _links(table: pl.DataFrame) -> "Figure":
    groups = table.partition_by("group", maintain_order=True)
    figure, axes = panels([group["group"][0] for group in groups], columns=2, height_inches=1.5)
    for panel, group in zip(axes, groups, strict=True):
        nodes = group.partition_by("of", maintain_order=True)
        for x, node in zip((np.arange(len(nodes)) + 0.5) / len(nodes), nodes, strict=True):
            for row, (colour, posterior) in enumerate(zip([BLUE, RED], node["posterior"], strict=False)):
                _arrow(
                    panel,
                    (x, 0.6),
                    (0.5, 0),
                    color=colour,
                    alpha=min(0.08 + posterior, 1),
                    lw=0.5 + 1.5 * posterior,
                )
                panel.text(x, 0.78 + 0.16 * row, f"{posterior:.2f}", ha="center", color=colour, size=7.5)
            _node(panel, (x, 0.6), short(node["of"][0], 10))
        _node(panel, (0.5, 0), "US")
        panel.set(xlim=(0, 1), ylim=(-0.12, 1.1))
        panel.axis("off")
    return figure
