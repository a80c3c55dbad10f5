"""The report on what models predict."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from contingo.analyses.findings import Findings
from contingo.models.graph_model import GraphModel
from contingo.models.model import Model
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.graphs import graph_charts
from contingo.report.page import counted
from contingo.report.panels import CUES_IN_WORDS, first_of, panels, short
from contingo.report.style import COLOURS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_POINTS = 400
MOST_TESTS_SAID = 8


def simulation_sections(found: Findings, models: Mapping[str, Model]) -> list[Section]:
    predictions = found["predictions"].with_columns(CUES_IN_WORDS, pl.col("group").fill_null("all"))
    tests = (
        predictions.filter("probe")
        .group_by("model", "group", "session", "cues", maintain_order=True)
        .agg(pl.col("prediction").mean())
    )
    first = predictions.filter(model=next(iter(models)))
    ran = f"{counted(len(models), 'model')} ran on {counted(first.height, 'trial')}"
    answers = [f"{ran} of {counted(first['subject'].n_unique(), 'animal')}."]
    blocks: list[Paragraph | Table] = [
        Paragraph(
            "Each prediction is made before its trial teaches anything. Models have scales of their own, so "
            "compare groups within a model."
        )
    ]
    if tests.height:
        # The prefix keeps a model named "group" apart from the column.
        wide = tests.with_columns(" " + pl.col("model")).pivot(
            "literal", index=["group", "session", "cues"], values="prediction"
        )
        blocks.append(Table(wide, "Mean predictions on the probe trials."))
    if 0 < tests.height <= MOST_TESTS_SAID * len(models):
        answers += [_said(own) for own in tests.partition_by("model", maintain_order=True)]
    sections = [_model_section(name, model, predictions, found["states"]) for name, model in models.items()]
    return [Section("Predictions", blocks, answers), *sections]


def _said(tests: pl.DataFrame) -> str:
    groups = (
        f"{own['group'][0]} "
        + ", ".join(f"{cues} {value:.2f}" for cues, value in own.select("cues", "prediction").rows())
        for own in tests.partition_by("group", maintain_order=True)
    )
    return f"{tests['model'][0]} at test: {'; '.join(groups)}."


def settings_text(model: Model) -> str:
    stated = model.model_dump(exclude={"free", "bounds"}, exclude_none=True)
    return ", ".join(
        f"{key} = {str(value).lower() if isinstance(value, bool) else value}"
        for key, value in stated.items()
        if value != {}
    )


def _model_section(name: str, model: Model, predictions: pl.DataFrame, states: pl.DataFrame) -> Section:
    own, more = first_of(predictions.filter(model=name), "group")
    block = (pl.col("trial") - 1) // (pl.col("trial").max().over("group") // MOST_POINTS + 1)
    curves = (
        own.group_by("group", "cues", "probe", block=block, maintain_order=True)
        .agg(pl.col("trial", "prediction").mean())
        .drop("block")
    )
    caption = f"Learning curves, as means over each group's animals. Diamonds are probes.{more}"
    blocks: list[Paragraph | Chart] = [
        Paragraph(settings_text(model)),
        Chart(f"curves/{name}", caption, partial(_curves, curves), curves),
    ]
    graphs = graph_charts(name, states.filter(model=name)) if isinstance(model, GraphModel) else []
    return Section(name, [*blocks, *graphs])


def _curves(curves: pl.DataFrame) -> "Figure":
    groups = curves.partition_by("group", maintain_order=True)
    figure, axes = panels([group["group"][0] for group in groups], height_inches=1.8, sharey=True)
    kinds = curves["cues"].unique(maintain_order=True).to_list()
    lines: dict[str, Any] = {}
    for panel, group in zip(axes, groups, strict=True):
        for (cues, probe), own in group.sort("trial").group_by("cues", "probe", maintain_order=True):
            style = "D" if probe else ".-" if own.height < 40 else "-"
            colour = COLOURS[kinds.index(cues) % len(COLOURS)]
            lines.setdefault(
                cues, panel.plot(own["trial"], own["prediction"], style, color=colour, markersize=4)[0]
            )
        panel.locator_params("x", integer=True, nbins=5)
    figure.supxlabel("Trial", size="medium")
    figure.supylabel("Prediction", size="medium")
    named = list(lines)[: len(COLOURS)]
    figure.legend(
        [lines[cues] for cues in named],
        [short(cues) for cues in named],
        loc="outside upper right",
        ncols=len(named),
    )
    return figure
