"""Whatever the events, the analysis gives a sane answer or a message."""

from contextlib import suppress

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from pavlovian_records import SETTINGS, one_animal, session

import contingo as cg
from contingo.analyses.pavlovian import PavlovianSettings
from contingo.report.pavlovian import pavlovian_section
from contingo.report.style import render

# Few distinct times, so that events often share one.
TIMES = st.lists(st.integers(0, 40).map(lambda step: step * 5.0), max_size=8).map(sorted)
EVENTS = st.fixed_dictionaries(dict.fromkeys(("T_on", "T_off", "B_on", "outcome", "poke", "poke_end"), TIMES))
CHOICES = st.fixed_dictionaries(
    {},
    optional={
        "window_s": st.sampled_from([0.01, 7, 1000]),
        "trace_s": st.sampled_from([0, 12, 1000]),
        "pre_cue_s": st.just(1000),
        "after_outcome_s": st.just(0),
        "direction": st.just("decrease"),
    },
)
CUES = {"T": SETTINGS["cue"], "B": {"on": "B_on", "duration_s": 10}}


def outcome_of(sessions, choices):
    record = one_animal(*(session(str(number), **events) for number, events in enumerate(sessions)))
    table = SETTINGS | {"cue": None, "cues": CUES, "sham_draws": 1, "change_points": True} | choices
    chosen = PavlovianSettings.parse(table)
    return cg.analyze_pavlovian(record, chosen), record, chosen


@settings(max_examples=150)
@given(st.lists(EVENTS, min_size=1, max_size=3), CHOICES)
def test_every_measure_stays_in_its_range(sessions, choices):
    with suppress(cg.InputError):
        trials = outcome_of(sessions, choices)[0]["trials"]
        in_range = pl.all_horizontal(
            pl.col("cue_time_s").is_between(0, pl.col("cue_s")),
            pl.col("pre_cue_time_s").is_between(0, pl.col("pre_cue_s")),
            pl.col("informativeness").fill_null(1) >= 1 - 1e-9,
            pl.col("contingency").fill_null(0).is_between(-1e-9, 1 + 1e-9),
            pl.col("e_value").is_between(0, 1e300),
        )
        assert trials.filter(~in_range.fill_null(False)).is_empty()


@settings(max_examples=6)
@given(st.lists(EVENTS, min_size=1, max_size=2), CHOICES)
def test_every_figure_can_be_drawn(sessions, choices):
    whole_trial = {"T_on": [50], "T_off": [60], "outcome": [], "B_on": [], "poke": [], "poke_end": []}
    charts = list(pavlovian_section(*outcome_of([*sessions, whole_trial], choices)).charts())
    assert len(charts) >= 2
    assert all(b"</svg>" in render(chart, "svg") for chart in charts)
