"""One look for every figure. Matplotlib is slow to import, so it is loaded only to draw."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal
from warnings import catch_warnings, filterwarnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from contingo.report.blocks import Chart

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
BLUE, RED, GREEN, PINK, ORANGE, SKY, BLACK, GREY = COLOURS

STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    # A subject named $x$ is text, not mathematics. Log axes therefore need plain tick labels: see log_axis.
    "text.parse_math": False,
    # Text stays editable, and the same figure gives the same bytes.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "contingo",
}
# Left, bottom, width and height, as shares of the figure.
Box = tuple[float, float, float, float]
_spare_figures: dict[str, "Figure"] = {}


@contextmanager
def styled() -> Iterator[None]:
    """Contingo's look, without changing the settings of the user's own figures."""
    import matplotlib
    from matplotlib.rcsetup import cycler

    with matplotlib.rc_context(STYLE | {"axes.prop_cycle": cycler(color=COLOURS)}), catch_warnings():
        # Text is kept as text, so the viewer's fonts supply the letters that Matplotlib's font lacks.
        filterwarnings("ignore", message="Glyph .* missing from font")
        yield


def new_figure(width_inches: float = 9.5, height_inches: float = 3.0, *, fitted: bool = True) -> "Figure":
    """An empty figure. Fitting its margins doubles the drawing time, so per-animal figures set their own."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width_inches, height_inches), layout="constrained" if fitted else None)


def placed_panels(kind: object, size_inches: tuple[float, float], boxes: Sequence[Box]) -> "Figure":
    """A figure with axes at these places, for a chart that is drawn once for each animal.

    Making axes and ticks takes nearly half of a chart's time, so ``render`` hands such a figure back emptied.
    Labels and tick settings stay, and so must be the same, or set anew, for every chart of this kind.
    """
    key = repr((kind, size_inches, boxes))
    if (figure := _spare_figures.pop(key, None)) is None:
        figure = new_figure(*size_inches, fitted=False)
        figure.set_label(key)
        for box in boxes:
            figure.add_axes(box)
    return figure


def _keep_for_reuse(figure: "Figure") -> None:
    for label in [*figure.texts, *figure.legends]:
        label.remove()
    for axes in figure.axes:
        for artist in [*axes.lines, *axes.patches, *axes.images, *axes.collections]:
            artist.remove()
        axes.relim()
        axes.set(xlim=(1, 2), ylim=(0, 1), autoscale_on=True)
    _spare_figures[str(figure.get_label())] = figure


def log_axis(axes: Any, which: Literal["x", "y"]) -> None:
    """Make an axis logarithmic, with ticks labelled as plain numbers."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def render(chart: "Chart", file_format: Literal["svg", "pdf"]) -> bytes:
    """A chart as a file's content, with no clock time in it."""
    content = io.BytesIO()
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}[file_format]
    with styled():
        figure = chart.draw()
        figure.savefig(content, format=file_format, metadata=undated)
        if figure.get_label():
            _keep_for_reuse(figure)
    return content.getvalue()
