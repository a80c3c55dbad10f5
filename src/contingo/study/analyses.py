"""The analyses that a study file can ask for, each by a table of its name."""

from collections.abc import Iterator
from pathlib import Path

from contingo.analyses.choice import ChoiceSettings, analyze_choice
from contingo.analyses.findings import Findings
from contingo.analyses.learning_rate import LearningRateSettings, analyze_learning_rate
from contingo.analyses.operant import OperantSettings, analyze_operant
from contingo.analyses.pavlovian import PavlovianSettings, analyze_pavlovian
from contingo.analyses.photometry import PhotometrySettings, analyze_photometry
from contingo.common.settings import Settings
from contingo.record import Record
from contingo.report.blocks import Section
from contingo.report.choice import choice_section
from contingo.report.learning_rate import learning_rate_section
from contingo.report.operant import operant_section
from contingo.report.pavlovian import pavlovian_section
from contingo.report.photometry import photometry_section


class Analyses(Settings):
    pavlovian: PavlovianSettings | None = None
    operant: OperantSettings | None = None
    choice: ChoiceSettings | None = None
    photometry: PhotometrySettings | None = None
    learning_rate: LearningRateSettings | None = None

    def run(self, record: Record, folder: Path) -> Iterator[tuple[str, Findings, Section]]:
        """Each analysis asked for: its name, its findings and its part of the report."""
        animals = trials = None
        if self.pavlovian:
            found = analyze_pavlovian(record, self.pavlovian)
            animals, trials = found["subjects"], found["trials"]
            yield "pavlovian", found, pavlovian_section(found, record, self.pavlovian)
        if self.operant:
            found = analyze_operant(record, self.operant)
            yield "operant", found, operant_section(found, self.operant.alpha)
        if self.choice:
            found = analyze_choice(record, self.choice)
            yield "choice", found, choice_section(found, self.choice.alpha)
        if self.photometry:
            found = analyze_photometry(record, self.photometry, trials)
            yield "photometry", found, photometry_section(found, self.photometry.alpha)
        if self.learning_rate:
            found = analyze_learning_rate(animals, self.learning_rate.within(folder))
            yield "learning_rate", found, learning_rate_section(found)
