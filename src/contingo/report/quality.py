"""The subject-by-session grid, and the sessions that need a look."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from contingo.analyses.findings import Findings
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.style import GREY, ORANGE, PINK, RED, SKY, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FINE = "#E3EBE6"
# Each flag's words, letter and colour. A session with several shows the last.
LOOKS = {
    "short": ("short", "S", SKY),
    "no_outcomes": ("no outcomes", "O", ORANGE),
    "dead_sensor": ("dead sensor", "D", RED),
    "stuck_sensor": ("stuck sensor", "K", PINK),
    "missing": ("missing", "M", GREY),
}
MOST_LABELLED = 80


def quality_section(findings: Findings) -> Section:
    sessions = findings["sessions"]
    flagged = sessions.drop_nulls("problems")
    counts = [f"{count} {words}" for flag, (words, _, _) in LOOKS.items() if (count := sessions[flag].sum())]
    caption = (
        "One cell a session, in the order run. A session is missing where most of the group, among "
        "those that share this animal's days, were run, and it was not."
    )
    chart = Chart("quality/sessions", caption, partial(_grid, sessions), sessions)
    if not counts:
        return Section(
            "Data quality", [Paragraph(f"None of the {sessions.height} sessions is flagged."), chart]
        )
    answer = (
        f"Data quality: {flagged.height} of {sessions.height} sessions are flagged ({', '.join(counts)})."
    )
    advice = (
        "Flagged sessions are still analysed. To leave one out, add an [[exclude]] table to the study file."
    )
    listed = flagged.select("subject", "session", "date", "box", "problems", "file")
    listed = listed.select(column.name for column in listed if column.count()).rename(str.capitalize)
    return Section("Data quality", [Paragraph(f"{answer} {advice}"), chart, Table(listed)], [answer])


def _grid(sessions: pl.DataFrame) -> "Figure":
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch
    from matplotlib.ticker import MaxNLocator

    subjects = sessions["subject"].unique(maintain_order=True).to_list()
    rows = sessions["subject"].cast(pl.Enum(subjects)).to_physical().to_numpy()
    columns = sessions["position"].to_numpy() - 1
    cells = np.full((len(subjects), columns.max(initial=0) + 1), np.nan)
    cells[rows, columns] = 0
    for number, flag in enumerate(LOOKS, 1):
        cells[rows[sessions[flag].to_numpy()], columns[sessions[flag].to_numpy()]] = number
    height, width = cells.shape
    labelled = max(cells.shape) <= MOST_LABELLED
    figure = new_figure(min(max(6.5, 1.5 + 0.3 * width), 9.5), 1.0 + 0.17 * min(height, MOST_LABELLED))
    axes = figure.subplots()
    colours = ListedColormap([FINE, *(colour for _, _, colour in LOOKS.values())])
    extent = (0.5, width + 0.5, height - 0.5, -0.5)
    axes.imshow(cells, colours, vmin=0, vmax=len(LOOKS), aspect="auto", interpolation="none", extent=extent)
    if labelled:
        axes.hlines(np.arange(height) + 0.5, 0.5, width + 0.5, "white")
        axes.vlines(np.arange(width) + 0.5, -0.5, height - 0.5, "white")
        letters = [letter for _, letter, _ in LOOKS.values()]
        for row, column in np.argwhere(cells > 0):
            axes.text(column + 1, row, letters[int(cells[row, column]) - 1], ha="center", va="center", size=7)
    step = -(-height // MOST_LABELLED)
    axes.set_yticks(range(0, height, step), [name[:30] for name in subjects[::step]])
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="Session", ylabel="Subject", frame_on=False)
    axes.tick_params(length=0)
    keys = [Patch(color=colour, label=f"{words} ({letter})") for words, letter, colour in LOOKS.values()]
    figure.legend(
        handles=[Patch(color=FINE, label="no flag"), *keys],
        loc="outside upper center",
        ncols=6,
        handlelength=1,
        columnspacing=0.8,
        handletextpad=0.4,
    )
    return figure
