from pathlib import Path

import contingo
from contingo.cli.options import RESULTS, Cores, Figures, Out, Scheduler
from contingo.cli.printing import write_and_show


def phenomena(
    *,
    out: Out = RESULTS,
    model: list[str] | None = None,
    effect: list[str] | None = None,
    add: list[Path] | None = None,
    samples: int = 32,
    figures: Figures = False,
    workers: Cores = None,
    scheduler: Scheduler = None,
) -> None:
    """Tabulate which learning model shows which classic effect.

    Parameters
    ----------
    model
        A model to try in place of all. Repeat it for more, or give one file with [models.NAME] tables.
    effect
        An effect to try in place of the catalogue: a name, a file or a folder. Repeat it for more.
    add
        A file or folder of your own effects, to try as well.
    samples
        How many settings to try across each model's range.
    """
    models = model[0] if model and len(model) == 1 else model
    results = contingo.phenomena(
        models, effects=effect, add=add or (), samples=samples, workers=scheduler or workers
    )
    write_and_show(results, out, figures)
