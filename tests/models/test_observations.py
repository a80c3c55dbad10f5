import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_runs import experience

from contingo.models.observations import observe


def taught(sessions, bin_s=None, **design):
    lived = experience(sessions, **design)
    seen = next(observe(lived, bin_s, lived.probe, keeps_state=False))
    cues = ["".join(np.array(seen.stimuli)[row & ~seen.is_context]) for row in seen.present]
    return [
        cue + "-+"[size > 0]
        for cue, size, t in zip(cues, seen.outcome.tolist(), seen.teaches, strict=True)
        if t
    ]


@given(
    st.lists(
        st.lists(st.sampled_from(["A+", "AB-", "+", "-", "#A", "#"]), min_size=1), min_size=1, max_size=3
    ),
    st.sampled_from(["fixed", "exponential"]),
)
def test_one_trial_of_a_design_is_one_observation(sessions, interval):
    expected = [trial for session in sessions for trial in session if "#" not in trial]
    assert taught([" ".join(session) for session in sessions], timing={"interval": interval}) == expected


@pytest.mark.parametrize(
    ("bin_s", "expected"),
    [(60, "- T+ - + - - - T-"), (160, "T+ + T-"), (1000, "T+ + T-"), (120, "T+ + - T-")],
)
def test_bins_fill_the_session_but_lose_no_outcome(bin_s, expected):
    assert taught("T+ + - T- #T", bin_s) == expected.split()


def test_background_outcomes_count_for_the_cue_that_they_fall_in():
    seen = taught("400T-", 30, timing={"background_per_s": 0.002})
    assert len(seen) == 1600
    assert seen.count("T+") / 400 == pytest.approx(seen.count("+") / 1200, abs=0.03)
