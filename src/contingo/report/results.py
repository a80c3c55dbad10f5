"""What a command produces, as one object: tables, figures and the report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from contingo.analyses.findings import Findings
from contingo.common.errors import InputError, suggest
from contingo.record.notes import notes_table
from contingo.report.blocks import Chart, Paragraph, Section, Table
from contingo.report.page import html_page
from contingo.report.style import styled
from contingo.writers.folder import replace_results
from contingo.writers.tables import csv_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Results(Findings):
    """Tables named as their files are, less ``.csv`` (``results["pavlovian/subjects"]``), and the report."""

    title: str
    sections: Sequence[Section]
    simulated: bool = False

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

    def write(self, folder: str | PathLike[str]) -> Path:
        """Replace the results in a folder, and return the path of the report."""
        replace_results(Path(folder), self._files())
        return Path(folder) / "report.html"

    def _files(self) -> Iterator[tuple[str, bytes]]:
        for name, table in {**self.tables, "notes": notes_table(self.notes)}.items():
            yield f"{name}.csv", csv_bytes(table)
        yield "report.html", self.html().encode()

    def _notes_section(self) -> Section:
        notes = notes_table(self.notes).sort(pl.col("kind") != "dropped", maintain_order=True)
        shown = Table(notes) if notes.height else Paragraph("Nothing was dropped.")
        return Section("What was dropped or assumed, and why", [shown])
