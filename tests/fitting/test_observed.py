import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contingo.common.errors import InputError
from contingo.designs.protocol import design_record
from contingo.fitting.observed import read_observed
from contingo.fitting.settings import CompareSettings
from contingo.models.experience import experience_of

GROUPS = {"paired": ["2A+ AB+", "#A #(Tone) #", "#A #AB"], "pairings_first": ["A+", "#A"]}
EXPERIENCE = experience_of(design_record({"groups": GROUPS, "animals": 2}))


def trials_meant(tmp_path, text, likelihood="normal"):
    """The mean trial number that each row refers to."""
    (tmp_path / "observed.csv").write_text(text)
    observed, notes = read_observed(
        tmp_path / "observed.csv", EXPERIENCE, CompareSettings(likelihood=likelihood)
    )
    numbers = EXPERIENCE.trials["trial"].to_numpy()[observed.wanted] * 1.0
    return observed.by_row(numbers).tolist(), notes


@pytest.mark.parametrize(
    ("row", "trial"),
    [
        ("paired,A,,,", 7),
        ("paired,,,,", 6),
        ("Paired,context,,,", 6),
        ("paired,(Tone),,,", 5),
        ("paired,tone,,,", 5),
        ("paired,#BA,,,", 8),
        ("Pairings First,a,,,", 2),
        ("paired,A,2,,", 4),
        ("paired,A,1,,", 1.5),
        ("paired,AB,,3,", 3),
        ("paired,A,,,3", 4),
        ("paired,A,1,,2", 2),
    ],
)
def test_a_row_finds_its_trials(tmp_path, row, trial):
    assert trials_meant(tmp_path, f"group,cues,session,trial,presentation,value\n{row},1\n")[0] == [trial]


def test_a_table_as_people_save_it(tmp_path):
    found, notes = trials_meant(
        tmp_path, "Freezing\n\nValue;Group ;CUES\n1,5;paired;A\n;paired;AB\n\n2;paired;\n"
    )
    assert found == [7, 6]
    assert [(note.kind, note.reason) for note in notes] == [("dropped", "Line 5 has no value.")]


@pytest.mark.parametrize(
    ("text", "likelihood", "message"),
    [
        ("group,cues,value\npaired,A,1\npared,A,1", "normal", "line 3.*Did you mean 'paired'"),
        ("group,cues,value\npaired,C,1", "normal", "line 2.*no such trial"),
        ("group,cues,value\npairings_first,AB,1", "normal", "line 2.*no trial has group 'pairings_first'"),
        ("group,cues,trial,value\npaired,A,3,1", "normal", "no trial has.*trial 3"),
        ("group,cues,value\npaired,A,high", "normal", "line 2.*'high'"),
        ("cues,value\nA,1", "normal", "no column 'group'"),
        ("group,cues,value\npaired,A,1.5", "count", "whole counts"),
        ("group,cues,value\npaired,A,45", "proportion", "out_of"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, text, likelihood, message):
    with pytest.raises(InputError, match=message):
        trials_meant(tmp_path, text, likelihood)


cell = st.sampled_from([None, "paired", "A", "A+", "A B", "(", "1", "2", "-1", "1e30", "#", "A>B"])


@given(st.lists(st.tuples(st.sampled_from(["paired", None]), cell, cell, cell, cell), max_size=3))
def test_any_table_is_refused_or_tied_to_trials(rows):
    table = pl.DataFrame(
        rows, dict.fromkeys(["group", "cues", "session", "trial", "value"], pl.String), orient="row"
    )
    try:
        observed, _ = read_observed(table, EXPERIENCE)
    except InputError:
        return
    assert observed.by_row(np.ones(observed.wanted.sum())) == pytest.approx(1)
