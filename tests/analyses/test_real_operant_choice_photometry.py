"""The example studies, on other labs' files. What should be found is in each data set's description."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from contingo.analyses.choice import analyze_choice
from contingo.analyses.operant import analyze_operant
from contingo.analyses.photometry import analyze_photometry
from contingo.study.sources import load_record
from contingo.study.study import Study

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.usefixtures("shared_data")


def study(name, analysis):
    settings = Study.read(EXAMPLES / f"{name}.toml")
    return load_record(settings, EXAMPLES), getattr(settings, analysis)


def test_presses_earn_the_food_and_head_entries_do_not():
    subjects = analyze_operant(*study("alcala", "operant"))["subjects"]
    assert subjects["response", "contingent"].rows() == [("press", True), ("head_entry", False)] * 9


def test_every_reversed_mouse_is_found():
    subjects = analyze_choice(*study("metha", "choice"))["subjects"]
    assert (subjects["reversed"].sum(), subjects["reversed"].null_count()) == (39, 3)


def test_each_feeders_reversals_are_found_where_the_paying_side_switched():
    record, settings = study("fed3", "choice")
    reversals = analyze_choice(record, settings)["changes"].filter(reversal=True)
    assert reversals.filter(method="change_point_2004")["subject"].n_unique() == 10
    for subject in record.subjects:
        switches = np.flatnonzero(np.diff(subject.sessions[0].trials["active"].to_numpy() == "Left")) + 2
        found = reversals.filter(subject=subject.name, measure="first_reward")["trial"].to_numpy()
        assert np.abs(found[:, None] - switches).min() <= 2


def test_cue_responses():
    subjects = analyze_photometry(*study("jeong", "photometry"))["subjects"]
    assert subjects.filter(pl.col("cue") == "CS+")["responds"].to_list() == [True] * 7
    assert analyze_photometry(*study("akam", "photometry"))["subjects"]["trials", "responds"].rows() == [
        (137, True)
    ]


def test_clocks_align_to_within_a_sample():
    record, settings = study("akam_sync", "photometry")
    events = record["fp11"].sessions[0].events
    assert np.abs(events["rsync"] - events["digital_2"]).max() < 1 / 130
    assert analyze_photometry(record, settings)["subjects"]["trials", "responds"].rows() == [(325, True)]
