"""One animal's figure: raster, rates, and both kinds of evidence, after Figures 12 and 13 of the paper."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from contingo.analyses.pavlovian import PavlovianSettings
from contingo.analyses.pavlovian.raster import raster
from contingo.analyses.pavlovian.trials import Exposure
from contingo.common.arrays import Floats, Integers
from contingo.record import Subject
from contingo.report.blocks import Chart
from contingo.report.page import cell_text
from contingo.report.style import BLACK, COLOURS, GREY, placed_panels
from contingo.stats.divergence import DECISIVE_NATS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_RASTER_ROWS = 400
SHOWN = [
    "cue",
    "trial",
    "cue_rate_estimate_per_s",
    "between_rate_estimate_per_s",
    "ndkl_nats",
    "log10_e_value",
    "stimulus_ndkl_nats",
]
Rasters = dict[str, tuple[Floats, Integers]]


def animal_charts(
    subject: Subject, settings: PavlovianSettings, verdicts: pl.DataFrame, trials: pl.DataFrame
) -> Iterator[Chart]:
    """One for each response, from this animal's rows of the subjects and trials tables."""
    exposure = Exposure(subject, settings)
    for (response,), own in trials.group_by("response", maintain_order=True):
        responses = settings.named_responses[response].intervals(exposure.timeline)
        rows = verdicts.filter(pl.col("response") == response, pl.col("trials") > 0).rows(named=True)
        rasters = {row["cue"]: raster(exposure, row["cue"], responses) for row in rows}
        bins = pl.concat(
            (
                pl.DataFrame(counts, schema=[f"from_{edge:.4g}_s" for edge in edges[:-1]])
                for edges, counts in rasters.values()
            ),
            how="diagonal",
        )
        label = f"{subject.name}, {response}" if settings.responses else subject.name
        yield Chart(
            f"pavlovian/animals/{label}",
            " ".join(_caption(row, named=bool(settings.cues)) for row in rows),
            partial(
                _draw, label + (f" ({subject.group})" if subject.group else ""), own, rows, rasters, settings
            ),
            own.select(SHOWN).hstack(bins),
        )


def _caption(row: dict[str, Any], *, named: bool) -> str:
    if row["learned"]:
        text = (
            f"Learned: detected at trial {row['trial_detected']}, with the onset near trial "
            f"{row['trial_onset']} ({row['trial_onset_low']} to {row['trial_onset_high']})."
        )
    else:
        peak = cell_text(row["peak_e_value"])
        text = f"Not shown to have learned in {row['trials']} trials (peak e-value {peak})."
    return (
        (f"{row['cue']}: " if named else "")
        + text
        + " Evidence in the opposite direction." * bool(row["opposite"])
    )


def _draw(
    title: str,
    trials: pl.DataFrame,
    rows: list[dict[str, Any]],
    rasters: Rasters,
    settings: PavlovianSettings,
) -> "Figure":
    width = 0.15 / len(rows)
    boxes = [(0.055 + index * width, 0.18, width * 0.95, 0.6) for index in range(len(rows))]
    boxes += [(left, 0.18, 0.148, 0.6) for left in (0.255, 0.452, 0.649, 0.846)]
    figure = placed_panels("pavlovian", (10.5, 2.3), boxes)
    figure.text(0.004, 0.93, title, fontsize=10, fontweight="bold")
    *raster_panels, rates, published, calibrated, both = figure.axes
    for index, (axes, row) in enumerate(zip(raster_panels, rows, strict=True)):
        colour, own = (
            COLOURS[list(settings.named_cues).index(row["cue"]) % 7],
            trials.filter(pl.col("cue") == row["cue"]),
        )
        _raster(axes, *rasters[row["cue"]], colour)
        axes.set_title(row["cue"] if settings.cues else "Responses", color=colour if settings.cues else BLACK)
        if index:
            axes.set_yticks([])
        else:
            axes.set(ylabel="trial", xlabel="s from onset")
        rates.plot(own["trial"], own["cue_rate_estimate_per_s"], color=colour)
        rates.plot(
            own["trial"], own["between_rate_estimate_per_s"], color=colour, linestyle="--", linewidth=0.8
        )
        published.plot(own["trial"], own["ndkl_nats"], color=colour)
        calibrated.plot(own["trial"], own["log10_e_value"], color=colour)
        both.plot(own["stimulus_ndkl_nats"].abs(), own["ndkl_nats"], color=colour)
        for panel, key, style in [
            (published, "trial_appeared", ":"),
            (published, "trial_decisive", "-."),
            (calibrated, "trial_detected", "-."),
        ]:
            if row[key]:
                panel.axvline(row[key], color=colour, linestyle=style, linewidth=0.8)
        if row["learned"]:
            calibrated.axvspan(
                row["trial_onset_low"], row["trial_onset_high"], color=colour, alpha=0.15, linewidth=0
            )
    for sign in {-1 if row["direction"] == "decrease" else 1 for row in rows}:
        published.axhline(sign * DECISIVE_NATS, color=GREY, linewidth=0.7)
    calibrated.axhline(-np.log10(settings.alpha), color=GREY, linewidth=0.7)
    rates.set(title="Responses per s", xlabel="trial", ylim=(0, None))
    published.set(title="As published: nD_KL (nats)", xlabel="trial")
    calibrated.set(title="Calibrated: log10 e-value", xlabel="trial")
    both.set(title="nD_KL of behaviour", xlabel="nD_KL of stimulus (nats)")
    for axes in (rates, published, calibrated, both):
        axes.locator_params(nbins=3)
    for axes in figure.axes:
        # Placed by hand, since finding room for them lays out every tick twice more.
        axes.xaxis.set_label_coords(0.5, -0.19)
        axes.yaxis.set_label_coords(-0.18 * len(rows), 0.5)
    return figure


def _raster(axes: Any, edges: Floats, counts: Integers, colour: str) -> None:
    firsts = np.arange(0, len(counts), -(-len(counts) // MOST_RASTER_ROWS))
    shares = np.add.reduceat(counts > 0, firsts) / np.diff(firsts, append=len(counts))[:, None]
    extent = (edges[0], edges[-1], len(counts) + 0.5, 0.5)
    axes.imshow(shares, cmap="Greys", vmin=0, vmax=1, aspect="auto", interpolation="none", extent=extent)
    axes.axvspan(0, -edges[0], color=colour, alpha=0.15, linewidth=0)
    axes.set_xticks([0, round(-edges[0], 1)])
    axes.set_yticks(sorted({1, len(counts)}))
