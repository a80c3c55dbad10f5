from pathlib import Path

import contingo
from contingo.cli.options import RESULTS, Cores, Figures, Models, Out, Scheduler
from contingo.cli.printing import write_and_show


def compare(
    file: Path,
    *,
    out: Out = RESULTS,
    model: Models = None,
    figures: Figures = False,
    workers: Cores = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit learning models to a design file's observations or a study file's animals, and rank them."""
    write_and_show(contingo.compare(file, model, workers=scheduler or workers), out, figures)
