"""Layouts that the models' figures share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from contingo.common.arrays import Floats
from contingo.report.style import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 12
CUES_IN_WORDS = pl.col("cues").replace("", "context alone")


def panels(
    titles: Sequence[str], *, columns: int = 4, height_inches: float = 2.0, **shared: Any
) -> tuple["Figure", list[Any]]:
    """One titled panel for each title, in rows."""
    columns = min(columns, len(titles))
    rows = -(-len(titles) // columns)
    figure = new_figure(min(9.5, 3.2 * max(columns, 2)), height_inches * rows + 0.5)
    axes = figure.subplots(rows, columns, squeeze=False, **shared).ravel()
    for panel, title in zip(axes, titles, strict=False):
        panel.set_title(short(title))
    for unused in axes[len(titles) :]:
        unused.remove()
    return figure, list(axes[: len(titles)])


def short(text: str, letters: int = 32) -> str:
    return text if len(text) <= letters else text[: letters - 1] + "\u2026"


def first_of(table: pl.DataFrame, column: str, most: int = MOST_PANELS) -> tuple[pl.DataFrame, str]:
    """The rows of a column's first few values, and a sentence for the caption if others are left out."""
    values = table[column].unique(maintain_order=True)
    if len(values) <= most:
        return table, ""
    kept = table.filter(pl.col(column).is_in(values.head(most).implode()))
    return kept, f" Only the first {most} of {len(values)} are drawn. The tables have them all."


def grid(
    axes: Any, shade: Floats, text: Sequence[Sequence[str]], rows: Sequence[str], columns: Sequence[str]
) -> None:
    """Cells shaded from 0 to 1, with a word or number in each."""
    axes.pcolormesh(shade, cmap="Blues", vmin=0, vmax=1.25, edgecolors="white", linewidth=1)
    for (row, column), value in np.ndenumerate(shade):
        colour = "white" if value > 0.65 else "black"
        axes.text(column + 0.5, row + 0.5, text[row][column], ha="center", va="center", color=colour, size=8)
    axes.set_yticks(np.arange(len(rows)) + 0.5, [short(name, 44) for name in rows])
    axes.set_xticks(
        np.arange(len(columns)) + 0.5, map(short, columns), rotation=35, ha="left", rotation_mode="anchor"
    )
    axes.invert_yaxis()
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
