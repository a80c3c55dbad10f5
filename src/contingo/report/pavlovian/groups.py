"""Figures of whole groups: how many have learned by each trial, and the familiar curves."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from contingo.analyses.pavlovian.groups import acquisition_times
from contingo.report.blocks import Chart
from contingo.report.style import COLOURS, new_figure
from contingo.stats.survival import kaplan_meier

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVES = {
    ("cue_rate_per_s", "pre_cue_rate_per_s"): "Responses per s",
    ("cue_time_share", "pre_cue_time_share"): "Share of time responding",
}


def group_chart(label: str, subjects: pl.DataFrame, curves: pl.DataFrame) -> Chart:
    """From one cue's and one response's rows of the subjects and group_sessions tables."""
    parts = [curves.filter(pl.col("measure").is_in([name for pair in CURVES for name in pair]))]
    for (group,), animals in subjects.group_by("group", maintain_order=True):
        trials, remaining = kaplan_meier(*acquisition_times(animals))
        steps = pl.DataFrame({"trial": np.r_[0, trials], "mean": np.r_[0, 1 - remaining]})
        parts.append(
            steps.with_columns(
                group=pl.lit(group, pl.String), measure=pl.lit("learned_share"), animals=len(animals)
            )
        )
    source = pl.concat(parts, how="diagonal_relaxed").drop("cue", "response")
    return Chart(
        f"pavlovian/groups/{label}",
        f"{label}. Left: the share of animals detected by each trial (Kaplan-Meier). The others: in the cue "
        "(solid) and before it (dashed), as the mean across animals with a band of one SEM. n is animals.",
        partial(_draw, source),
        source,
    )


def _draw(source: pl.DataFrame) -> "Figure":
    shown = {pair: title for pair, title in CURVES.items() if pair[0] in source["measure"]}
    figure = new_figure(10.5, 3.1, fitted=False)
    figure.subplots_adjust(left=0.045, right=0.99, bottom=0.15, top=0.8, wspace=0.2)
    learned, *panels = figure.subplots(1, 1 + len(shown))
    legend: dict[str, Any] = {}
    for index, ((group,), rows) in enumerate(source.group_by("group", maintain_order=True)):
        colour, steps = COLOURS[index % len(COLOURS)], rows.filter(measure="learned_share")
        (line,) = learned.step(steps["trial"], steps["mean"], where="post", color=colour)
        legend[f"{group or 'all animals'} (n = {steps['animals'][0]})"] = line
        for axes, pair in zip(panels, shown, strict=True):
            for measure, style in zip(pair, ("o-", "--"), strict=True):
                own = rows.filter(measure=measure).sort("session_number")
                number, mean, sem = own.select("session_number", "mean", "sem").to_numpy().T
                axes.plot(number, mean, style, color=colour, markersize=2.5)
                axes.fill_between(number, mean - sem, mean + sem, color=colour, alpha=0.15, linewidth=0)
    learned.set(title="Share that has learned", xlabel="trial", ylim=(-0.03, 1.03))
    for axes, title in zip(panels, shown.values(), strict=True):
        axes.set(title=title, xlabel="session", ylim=(0, None))
        axes.locator_params("x", integer=True, min_n_ticks=1)
    figure.legend(
        legend.values(), legend, loc="upper left", ncols=min(len(legend), 5), bbox_to_anchor=(0.035, 1)
    )
    return figure
