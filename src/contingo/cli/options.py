"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

RESULTS = Path("results")

Out = Annotated[Path, Parameter(help="The folder for the results. Earlier results in it are replaced.")]
Figures = Annotated[
    bool, Parameter(negative="", help="Also write each figure as SVG and PDF, with its table.")
]
Models = Annotated[
    list[str] | None,
    Parameter(negative="", help="A model to use in place of the file's. Repeat it for more."),
]
Cores = Annotated[
    int | None, Parameter(help="How many cores to use. By default, all of them once the work proves long.")
]
Scheduler = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler, whose workers then do the long work.")
]
