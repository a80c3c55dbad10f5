from pathlib import Path

from contingo.cli.printing import show_results


def plan(
    file: Path,
    *,
    out: Path = Path("results"),
    model: list[str] | None = None,
    figures: bool = False,
    workers: int | None = None,
) -> None:
    """Say what a protocol should yield, and how many animals and trials it needs.

    Parameters
    ----------
    file
        A design file.
    out
        The folder for the results. Earlier results in it are replaced.
    model
        A model to tell from others, in place of the file's. Give two or more.
    figures
        Also write each figure as SVG and PDF, with the table that it shows.
    workers
        How many cores to use. By default, all of them once the work proves long.
    """
    from contingo.study.plan import plan

    results = plan(file, model, workers=workers)
    show_results(results, results.write(out, figures=figures))
