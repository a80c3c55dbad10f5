from pathlib import Path

import contingo
from contingo.cli.options import RESULTS, Cores, Figures, Models, Out, Scheduler
from contingo.cli.printing import write_and_show


def plan(
    file: Path,
    *,
    out: Out = RESULTS,
    model: Models = None,
    figures: Figures = False,
    workers: Cores = None,
    scheduler: Scheduler = None,
) -> None:
    """Say what a design file's protocol should yield, and how many animals and trials it needs."""
    write_and_show(contingo.plan(file, model, workers=scheduler or workers), out, figures)
