from pathlib import Path

from contingo.cli.printing import show_results


def simulate(
    file: Path,
    *,
    out: Path = Path("results"),
    model: list[str] | None = None,
    figures: bool = False,
    workers: int | None = None,
) -> None:
    """Run learning models on a design, or on what a study's animals were shown.

    Parameters
    ----------
    file
        A design file or a study file.
    out
        The folder for the results. Earlier results in it are replaced.
    model
        A model to run in place of all the file's. Repeat it for more.
    figures
        Also write each figure as SVG and PDF, with the table that it shows.
    workers
        How many cores to use. By default, all of them once the work proves long.
    """
    from contingo.study.simulate import simulate

    results = simulate(file, model, workers=workers)
    show_results(results, results.write(out, figures=figures))
