from pathlib import Path

import contingo
from contingo.cli.options import RESULTS, Cores, Figures, Models, Out, Scheduler
from contingo.cli.printing import write_and_show


def simulate(
    file: Path,
    *,
    out: Out = RESULTS,
    model: Models = None,
    figures: Figures = False,
    workers: Cores = None,
    scheduler: Scheduler = None,
) -> None:
    """Run learning models on a design file, or on what a study file's animals were shown."""
    write_and_show(contingo.simulate(file, model, workers=scheduler or workers), out, figures)
