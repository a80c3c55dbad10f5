from pathlib import Path

import contingo
from contingo.cli.printing import show_results


def analyze(study: Path, *, out: Path = Path("results"), figures: bool = False) -> None:
    """Run each analysis that a study file has a table for, and write tables and a report.

    Parameters
    ----------
    study
        The study file.
    out
        The folder for the results. Earlier results in it are replaced.
    figures
        Also write each figure as SVG and PDF, with the table that it shows.
    """
    results = contingo.analyze(study)
    show_results(results, results.write(out, figures=figures))
