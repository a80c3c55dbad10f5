from pathlib import Path

from contingo.cli.printing import show_results


def phenomena(
    *,
    out: Path = Path("results"),
    model: list[str] | None = None,
    effect: list[str] | None = None,
    add: list[Path] | None = None,
    samples: int = 32,
    figures: bool = False,
    workers: int | None = None,
) -> None:
    """Tabulate which learning model shows which classic effect.

    Parameters
    ----------
    out
        The folder for the results. Earlier results in it are replaced.
    model
        A model to try in place of all. Repeat it for more, or give one file with [models.NAME] tables.
    effect
        An effect to try in place of the catalogue: a name, a file or a folder. Repeat it for more.
    add
        A file or folder of your own effects, to try as well.
    samples
        How many settings to try across each model's range.
    figures
        Also write each figure as SVG and PDF, with the table that it shows.
    workers
        How many cores to use. By default, all of them once the work proves long.
    """
    from contingo.study.phenomena import phenomena

    models = model[0] if model and len(model) == 1 else model
    results = phenomena(models, effects=effect, add=add or (), samples=samples, workers=workers)
    show_results(results, results.write(out, figures=figures))
