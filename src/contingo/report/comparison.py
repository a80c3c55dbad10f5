"""The report on which model explains the observations."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from contingo.analyses.findings import Findings
from contingo.fitting.settings import CompareSettings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.panels import first_of, panels, short
from contingo.report.recovery import recovery_section
from contingo.report.style import BLACK, COLOURS, GREY
from contingo.report.traces import readable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Differences in BIC below this are no more than positive evidence, on Kass and Raftery's scale.
CLEAR_BIC = 6.0
MOST_POINTS = 300
BLOCKS_OF_TRIALS = 50
HEADINGS = {
    "model": "model",
    "parameters": "parameters",
    "mse": "MSE",
    "adjusted_r2": "adjusted R\u00b2",
    "aic": "AIC",
    "bic": "BIC",
    "delta_bic": "BIC above best",
    "held_out_mse": "held-out MSE",
    "best_for": "best for (animals)",
    "converged": "converged",
    "at_bound": "at a bound",
}


def comparison_sections(found: Findings, settings: CompareSettings) -> list[Section]:
    ranking, fitted = found["comparison"], found["fitted"]
    if "animals" in found.tables:
        wins = found["animals"].group_by("model").agg(best_for=(pl.col("delta_bic") < 0.01).sum())
        ranking = ranking.join(wins, on="model", maintain_order="left")
    caption = f"Lowest BIC first, with the {settings.likelihood or 'normal'} likelihood. "
    blocks: list[Paragraph | Table | Chart] = [
        readable(ranking, HEADINGS, caption + "Scales count as parameters.")
    ]
    if fitted.group_by("model", "subject").len().drop_nulls()["len"].to_numpy().max(initial=0) > 2:
        text = "AIC and BIC take an animal's observations as independent. Its responding also drifts "
        text += "for reasons that no model here has, which inflates their differences."
        blocks.append(
            Paragraph(
                text + " Trust a model that is best for most animals." * ("animals" in found.tables), True
            )
        )
    order = ranking["model"].to_list()
    blocks += [_against_predicted(fitted, order), *_by_trial(fitted, order)]
    sections = [Section("Comparison", blocks, _answers(ranking, found)), _parameters(found["parameters"])]
    return sections + ([recovery_section(found)] if "model_recovery" in found.tables else [])


def _answers(ranking: pl.DataFrame, found: Findings) -> list[str]:
    best = ranking.row(0, named=True)
    fit = f"MSE {best['mse']:.3g}" + (
        "" if best["adjusted_r2"] is None else f", adjusted R\u00b2 {best['adjusted_r2']:.2f}"
    )
    answers = [
        f"{best['model']} has the lowest BIC of {ranking.height} on {best['observations']:,} observations "
        f"({fit})."
    ]
    if ranking.height > 1:
        close = ranking[1:].filter(pl.col("delta_bic") < CLEAR_BIC)["model"]
        answers.append(
            f"The data do not clearly tell it from {', '.join(close)}: BIC differs by less than "
            f"{CLEAR_BIC:g}."
            if len(close)
            else f"The next is {ranking['model'][1]}, with a BIC {ranking['delta_bic'][1]:,.1f} higher."
        )
    if (by_aic := ranking.sort("aic", maintain_order=True)["model"][0]) != best["model"]:
        answers.append(f"AIC prefers {by_aic}.")
    if "best_for" in ranking.columns:
        most = ranking.sort("best_for", descending=True, maintain_order=True).row(0, named=True)
        answers.append(
            f"{most['model']} is best for {most['best_for']} of {found['animals']['subject'].n_unique()} "
            "animals."
        )
    if best["held_out_mse"] is not None:
        held = ranking.sort("held_out_mse", maintain_order=True).row(0, named=True)
        answers.append(f"{held['model']} predicts the held-out groups best (MSE {held['held_out_mse']:.3g}).")
    if best["adjusted_r2"] is None:
        answers.append(
            "There are too few observations, or they vary too little, for this ranking to mean much."
        )
    elif best["adjusted_r2"] <= 0:
        answers.append("It explains the observations no better than their mean does.")
    for doubted, what in [
        (~pl.col("converged"), "Did not converge"),
        (pl.col("at_bound"), "Stopped at a bound"),
    ]:
        if len(names := ranking.filter(doubted)["model"]):
            answers.append(f"{what}: {', '.join(names)}. The notes have the details.")
    return answers


def _against_predicted(fitted: pl.DataFrame, order: list[str]) -> Chart:
    cell, how = (
        ["model", "group", "session", "trial", "cues", "test", "held_out"],
        "Each point is one condition's mean.",
    )
    if fitted.select(cell).n_unique() > MOST_POINTS * len(order):
        cell, how = (
            ["model", "subject", "group", "session", "test", "held_out"],
            "Each point is a session's mean.",
        )
    means = fitted.group_by(cell, maintain_order=True).agg(pl.col("observed", "fitted").mean())
    means = means.filter(
        pl.int_range(pl.len()).over("model") % (pl.len().over("model") // (3 * MOST_POINTS) + 1) == 0
    )

    def draw() -> "Figure":
        figure, axes = panels(order, height_inches=2.2, sharex=True, sharey=True)
        tests, marks = sorted(means["test"].unique()), {}
        for panel, model in zip(axes, order, strict=True):
            panel.axline((means["observed"][0],) * 2, slope=1, color=GREY, linewidth=0.6)
            for (test, held_out), own in means.filter(model=model).group_by(
                "test", "held_out", maintain_order=True
            ):
                style = {
                    "color": COLOURS[tests.index(test) % len(COLOURS)],
                    "markersize": 4 if own.height < 100 else 1.5,
                }
                line = panel.plot(
                    own["fitted"], own["observed"], "o", fillstyle="none" if held_out else "full", **style
                )
                marks[short(test) + ", held out" * held_out] = line[0]
        figure.supxlabel("Predicted", size="medium")
        figure.supylabel("Observed", size="medium")
        figure.legend(marks.values(), marks, loc="outside upper right", ncols=4)
        return figure

    return Chart(
        "observed_against_predicted", f"Observed against predicted, the best model first. {how}", draw, means
    )


def _by_trial(fitted: pl.DataFrame, order: list[str]) -> list[Chart]:
    if fitted["trial"].drop_nulls().n_unique() < 5:
        return []
    by_cue, more = first_of(
        fitted.drop_nulls("trial").with_columns(
            panel=pl.concat_str("group", "cues", separator=" ", ignore_nulls=True)
        ),
        "panel",
    )
    width = pl.col("trial").max().over("panel") // BLOCKS_OF_TRIALS + 1
    curves = (
        by_cue.filter(pl.col("model").is_in(order[:5]))
        .group_by("model", "panel", block=(pl.col("trial") - 1) // width, maintain_order=True)
        .agg(pl.col("trial", "observed", "fitted").mean())
        .sort("block", maintain_order=True)
    )
    caption = f"Mean responding over blocks of trials, with the five best models' fits.{more}"
    return [Chart("learning_curves", caption, partial(_curves, curves, order[:5]), curves)]


def _curves(curves: pl.DataFrame, models: list[str]) -> "Figure":
    parts = curves.partition_by("panel", maintain_order=True)
    figure, axes = panels([part["panel"][0] for part in parts], columns=3, height_inches=2.4, sharey=True)
    for panel, part in zip(axes, parts, strict=True):
        own = [part.filter(model=model) for model in models]
        lines = panel.plot(own[0]["trial"], own[0]["observed"], ".", color=BLACK)
        lines += [panel.plot(each["trial"], each["fitted"])[0] for each in own]
    figure.supxlabel("Trial", size="medium")
    figure.supylabel("Response", size="medium")
    figure.legend(lines, ["observed", *map(short, models)], loc="outside upper right", ncols=3)
    return figure


def _parameters(parameters: pl.DataFrame) -> Section:
    free = parameters.filter("fitted").drop("fitted")
    if free["subject"].count():
        value = pl.col("value").fill_nan(None)
        free = free.group_by("model", "parameter", maintain_order=True).agg(
            value.median().alias("median"),
            value.quantile(0.25).alias("lower quartile"),
            value.quantile(0.75).alias("upper quartile"),
            pl.col("remark").count().alias("animals at a bound, or unaffected"),
        )
        return Section(
            "Fitted parameters", [Table(free, "Across animals. parameters.csv has each animal's own.")]
        )
    caption = "parameters.csv has the fixed ones too."
    if "low" in free.columns:
        caption = f"Low and high enclose the middle 95% of the bootstrap's refits. {caption}"
    return Section("Fitted parameters", [Table(free.drop("subject"), caption)])
