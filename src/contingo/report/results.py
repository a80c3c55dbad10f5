"""What a command produces, as one object: tables, figures and the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from contingo.analyses.findings import Findings
from contingo.common.errors import InputError, suggest
from contingo.record.notes import notes_table
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.page import html_page
from contingo.report.style import render, styled
from contingo.writers.folder import replace_results
from contingo.writers.names import safe_paths
from contingo.writers.tables import csv_bytes
from contingo.writers.workbook import workbook_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Results(Findings):
    """Tables named as their files are, less ``.csv`` (``results["pavlovian/subjects"]``), and the report."""

    title: str
    sections: Sequence[Section]
    simulated: bool = False
    # Further files, such as the settings used, as text by file name.
    texts: Mapping[str, str] = field(default_factory=dict)

    @property
    def answers(self) -> list[str]:
        """The conclusions that head the report."""
        return [answer for section in self.sections for answer in section.answers]

    @property
    def charts(self) -> dict[str, Chart]:
        return {chart.name: chart for section in self.sections for chart in section.charts()}

    def figure(self, name: str) -> "Figure":
        """One of the report's figures, to show, change or save. ``charts`` has the names."""
        if name not in self.charts:
            raise InputError(f"there is no figure {name!r}. {suggest(name, self.charts)}")
        with styled():
            return self.charts[name].draw()

    def html(self) -> str:
        return html_page(self.title, [*self.sections, self._notes_section()], simulated=self.simulated)

    def write(self, folder: str | PathLike[str], *, figures: bool = False) -> Path:
        """Replace the results in a folder, and return the path of the report.

        With ``figures``, each figure is also written as SVG and PDF, beside the table that it shows.
        """
        replace_results(Path(folder), self._files(figures))
        return Path(folder) / "report.html"

    def _files(self, figures: bool) -> Iterator[tuple[str, bytes]]:
        # First, so that it stands only beside a whole set of results.
        yield "report.html", self.html().encode()
        tables = {**self.tables, "notes": notes_table(self.notes)}
        for name, path in safe_paths(tables).items():
            yield f"{path}.csv", csv_bytes(tables[name])
        yield "tables.xlsx", workbook_bytes(tables)
        yield from ((name, text.encode()) for name, text in self.texts.items())
        charts = self.charts if figures else {}
        for name, path in safe_paths(charts).items():
            yield f"figures/{path}.svg", render(charts[name], "svg")
            yield f"figures/{path}.pdf", render(charts[name], "pdf")
            yield f"figures/{path}.csv", csv_bytes(charts[name].source)

    def _notes_section(self) -> Section:
        notes = notes_table(self.notes).sort(pl.col("kind") != "dropped", maintain_order=True)
        shown = Table(notes) if notes.height else Paragraph("Nothing was dropped.")
        return Section("What was dropped or assumed, and why", [shown])
