"""What a report is made of. Each analysis describes its part with these, and one template lays them out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Paragraph:
    """Plain text. A caution is set off, for what limits the conclusions."""

    text: str
    caution: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    """A table for reading: few rows, and headings in words."""

    rows: pl.DataFrame
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure, drawn only when it is needed, with the table of what it shows.

    ``name``, such as ``pavlovian/groups``, is unique in its report.
    """

    name: str
    caption: str
    draw: Callable[[], "Figure"]
    source: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Section:
    """A titled part of the report. Its ``answers`` go to the top of the page and to the terminal."""

    title: str
    blocks: Sequence["Paragraph | Table | Chart | Section"]
    answers: Sequence[str] = ()

    def charts(self) -> Iterator[Chart]:
        for block in self.blocks:
            if isinstance(block, Chart):
                yield block
            elif isinstance(block, Section):
                yield from block.charts()
