"""The learning-rate part of the report."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.page import cell_text
from contingo.report.style import BLACK, BLUE, GREEN, GREY, PINK, RED, log_axis, new_figure
from contingo.report.traces import readable
from contingo.stats.learning_laws import FORMULAS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HEADINGS = {
    "formula": "Outcomes to acquisition",
    "k": "k",
    "k_low": "k from",
    "k_high": "k to",
    "exponent": "Exponent",
    "exponent_low": "Exponent from",
    "exponent_high": "Exponent to",
    "r2": "R squared",
    "aic": "AIC",
    "held_out_error_log10": "Held-out error (log10)",
}
PREDICTION_HEADINGS = {
    "informativeness": "Informativeness",
    "outcomes": "Outcomes",
    "outcomes_low": "from",
    "outcomes_high": "to",
}
MOST_PREDICTIONS_SHOWN = 20
# A smaller difference in AIC does not tell two laws apart.
CLEAR_AIC = 2.0


def learning_rate_section(findings: Findings) -> Section:
    laws, points, title = findings["laws"], findings["points"], "Learning rate and informativeness"
    if laws.is_empty():
        answer = "Learning rate: too few animals learned for a law to be fitted."
        return Section(title, [Paragraph(answer)], [answer])
    law, best = laws.row(0, named=True), laws.sort("aic").row(0, named=True)
    fitted = points.filter(~pl.col("held_out"))
    answer = (
        f"Learning rate: outcomes to acquisition = k / (informativeness - 1) gives k = {law['k']:,.0f} "
        f"(95% interval {law['k_low']:,.0f} to {law['k_high']:,.0f}), from {len(fitted)} rows"
    )
    answer += (
        f", {fitted['censored'].sum()} of them censored."
        if law["r2"] is None
        else f", with R squared {law['r2']:.3f}."
    )
    if (lead := law["aic"] - best["aic"]) > CLEAR_AIC:
        answer += f" {best['formula']} fits better, by {cell_text(lead)} in AIC."
    caption = (
        "Outcomes to acquisition against informativeness (the paper's Figure 4), with the law's 95% "
        "prediction band. Open symbols were held out of the fit. Triangles never learned, so their true "
        "values lie higher."
    )
    blocks: list[Paragraph | Table | Chart] = [
        Chart("learning_rate/law", caption, partial(learning_rate_figure, findings), points),
        readable(
            laws,
            HEADINGS,
            "The law and its rivals, for informativeness I, with 95% intervals. Lower AIC is better.",
        ),
    ]
    blocks += [Paragraph(note.reason, caution=True) for note in findings.notes if note.kind == "assumed"]
    if len(predictions := findings["predictions"].filter(law=law["law"])) <= MOST_PREDICTIONS_SHOWN:
        blocks.append(
            readable(
                predictions, PREDICTION_HEADINGS, "What the law predicts, with 95% prediction intervals."
            )
        )
    return Section(title, blocks, [answer])


def learning_rate_figure(findings: Findings) -> "Figure":
    """The paper's Figure 4, from what ``analyze_learning_rate`` returns."""
    points, curves = findings["points"], findings["curves"]
    figure = new_figure(6.5, 4.4)
    axes = figure.subplots()
    for (law, formula), colour in zip(FORMULAS.items(), (BLUE, GREEN, PINK, GREY), strict=True):
        x, y, low, high = curves.filter(law=law).drop("law").to_numpy().T
        if law == "informativeness":
            axes.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)
        if len(x):
            axes.plot(x, y, "-" if law == "informativeness" else "--", color=colour, label=formula)
    for (held_out, censored), rows in points.group_by("held_out", "censored", maintain_order=True):
        look = {"color": RED, "fillstyle": "none"} if held_out else {"color": BLACK, "alpha": 0.6}
        axes.plot(rows["informativeness"], rows["outcomes"], "^" if censored else "o", markersize=3.5, **look)
    for which in ("x", "y"):
        log_axis(axes, which)
    axes.set(xlabel="informativeness, I", ylabel="outcomes to acquisition", xlim=(1, None))
    top = axes.secondary_xaxis("top")
    bits = np.arange(0, np.log2(axes.get_xlim()[1]), 1 + np.log2(axes.get_xlim()[1]) // 12)
    top.set_ticks(2**bits, [f"{each:g}" for each in bits])
    top.minorticks_off()
    top.set_xlabel("association (bits)")
    axes.legend()
    return figure
