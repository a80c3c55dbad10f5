"""Sections as one HTML page that needs no network and no script."""

import math
import re
from collections.abc import Sequence
from itertools import count

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from contingo.report.blocks import Chart, Section
from contingo.report.style import render

MOST_ROWS_SHOWN = 500


def html_page(title: str, sections: Sequence[Section], *, simulated: bool) -> str:
    environment = Environment(
        loader=PackageLoader("contingo.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    numbers = count(1)
    environment.filters["cell"] = cell_text
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["svg"] = lambda chart: _inline_svg(chart, next(numbers))
    return environment.get_template("page.html").render(
        title=title, sections=sections, simulated=simulated, most_rows=MOST_ROWS_SHOWN
    )


def cell_text(value: object) -> str:
    """A value as a reader wants it: three significant digits, yes or no, and nothing where it is missing."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        if 100 <= abs(value) < 1e5:
            return f"{value:,.{int(abs(value) < 1000)}f}".removesuffix(".0")
        return f"{value:.3g}"
    return str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _inline_svg(chart: Chart, number: int) -> Markup:
    """Matplotlib escapes the text. Its identifiers repeat between figures, so each gets a prefix."""
    svg = render(chart, "svg").decode()
    svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    # Every second part is the text of a label, which must stay as it is.
    parts = re.split(r"(>[^<]*</text>)", svg)
    for mark in (' id="', 'href="#', "url(#"):
        parts[::2] = [part.replace(mark, f"{mark}f{number}-") for part in parts[::2]]
    return Markup("".join(parts))
