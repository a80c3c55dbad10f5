import pytest

import contingo as cg
from contingo.report import style

BLOCKS = [{"trials": 150, "chooses": 0.9}, {"trials": 150, "chooses": 0.1}]


@pytest.mark.parametrize(
    "design",
    [
        {"operant": {"groups": {"rich": "VI 5", "lean": "VI 300"}, "animals": 2}},
        {"choice": {"blocks": BLOCKS, "animals": 3}},
    ],
)
def test_a_figure_is_the_same_whatever_was_drawn_before_it(design):
    charts = cg.simulate(design).charts.values()
    in_turn = [style.render(chart, "svg") for chart in charts]
    for chart, drawn in zip(charts, in_turn, strict=True):
        style._spare_figures.clear()
        assert style.render(chart, "svg") == drawn, chart.name
