from pathlib import Path

import contingo
from contingo.cli.options import RESULTS, Figures, Out
from contingo.cli.printing import write_and_show


def analyze(study: Path, *, out: Out = RESULTS, figures: Figures = False) -> None:
    """Run each analysis that a study file has a table for, and write tables and a report."""
    write_and_show(contingo.analyze(study), out, figures)
