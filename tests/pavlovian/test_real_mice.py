"""The example study files, on the untouched files of two labs."""

from pathlib import Path

import polars as pl
import pytest

import contingo as cg

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def mice(shared_data):
    return cg.analyze(EXAMPLES / "papachristos.toml")


def test_every_mouse_learned_about_as_soon_as_published(mice):
    subjects = mice["pavlovian/subjects"]
    assert subjects["learned"].to_list() == [True] * 30
    assert subjects["trial_detected"].median() <= 1.1 * subjects["trial_decisive"].median()


def test_cumulative_difference_gives_the_published_trials(mice, shared_data):
    table = pl.read_csv(shared_data / "events" / "papachristos-mice" / "LongTable.csv", infer_schema=False)
    found = mice["pavlovian/criteria"].filter(criterion="cumulative_difference")
    assert dict(found.select("subject", pl.col("trial").cast(str)).rows()) == dict(
        table["Sub", "AcqTrl"].rows()
    )


def test_sham_cues_rarely_pass_for_learning(mice):
    sham = mice["pavlovian/sham"].filter(criterion="calibrated")
    assert sham["draws"].sum() == 300
    assert sham["fired"].sum() <= 15


def test_time_in_port_shows_which_of_padillas_mice_learned(shared_data):
    results = cg.analyze(EXAMPLES / "padilla.toml")
    learned = dict(results["pavlovian/subjects"]["subject", "learned"].rows())
    assert (learned["2.1"], learned["3.2"], learned["4.4"]) == (True, False, False)
    assert results["pavlovian/measures"].filter(subject="2.1", measure="time")["learned"][0]
