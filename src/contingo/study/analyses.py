"""The analyses that a study file can ask for, each by a table of its name."""

from collections.abc import Iterator
from pathlib import Path

from contingo.analyses.findings import Findings
from contingo.analyses.pavlovian import PavlovianSettings, analyze_pavlovian
from contingo.common.settings import Settings
from contingo.record import Record
from contingo.report.blocks import Section
from contingo.report.pavlovian import pavlovian_section


class Analyses(Settings):
    pavlovian: PavlovianSettings | None = None

    def run(self, record: Record, folder: Path) -> Iterator[tuple[str, Findings, Section]]:
        """Each analysis asked for: its name, its findings and its part of the report."""
        if self.pavlovian:
            pavlovian = analyze_pavlovian(record, self.pavlovian)
            yield "pavlovian", pavlovian, pavlovian_section(pavlovian, record, self.pavlovian)
