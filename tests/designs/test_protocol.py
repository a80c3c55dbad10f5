import numpy as np
import pytest

from contingo.common.errors import InputError
from contingo.designs.protocol import design_record


def first_session(trials, **timing):
    return design_record({"groups": {"g": [trials]}, "timing": timing}).subjects[0].sessions[0]


def events(session):
    return {name: times.tolist() for name, times in session.events.items()}


def test_the_cue_ends_the_trial_and_the_outcome_ends_the_cue():
    session = first_session("2T+ + T-")
    assert events(session) == {"T_on": [90, 210, 450], "T_off": [120, 240, 480], "outcome": [120, 240, 360]}
    assert session.spans.tolist() == [[0, 480]]
    assert session.trials["cues"].to_list() == ["T", "T", "", "T"]


def test_serial_cues_trace_and_size():
    session = first_session("AC>BC+2", cue_s=10, trial_s=100, trace_s=5)
    assert events(session) == {
        **{"A_on": [75], "A_off": [85], "B_on": [85], "B_off": [95], "C_on": [75], "C_off": [95]},
        "outcome": [100],
    }
    assert session.sizes["outcome"].tolist() == [2]


def test_exponential_intervals_have_the_stated_mean():
    session = first_session("4000T+", cue_s=10, trial_s=110, interval="exponential")
    intervals = session.events["T_on"][1:] - session.events["T_off"][:-1]
    assert (intervals.mean(), intervals.std()) == pytest.approx((100, 100), rel=0.07)


@pytest.mark.parametrize(("in_cue", "cue_rate"), [(True, 0.05), (False, 0)])
def test_background_outcomes_come_at_their_rate(in_cue, cue_rate):
    session = first_session("1000T-", background_per_s=0.05, background_in_cue=in_cue)
    inside = np.count_nonzero(session.events["outcome"] % 120 > 90)
    assert inside / 30_000 == pytest.approx(cue_rate, rel=0.1)
    assert (len(session.events["outcome"]) - inside) / 90_000 == pytest.approx(0.05, rel=0.05)


def test_shuffling_is_seeded_and_differs_between_animals():
    def orders(seed):
        record = design_record({"groups": {"g": "!10A+/10B- #A"}, "animals": 3, "seed": seed})
        return [tuple(subject.sessions[0].trials["label"]) for subject in record.subjects]

    assert orders(1) == orders(1) != orders(2)
    assert len(set(orders(1))) == 3
    assert all(order.count("A+") == 10 and order[-1] == "#A" for order in orders(1))


def test_groups_and_sessions_override_timing_and_name_contexts():
    sessions = [
        {"trials": "2A+", "repeat": 2},
        {"trials": "#A", "context": "B", "after_s": 60},
        "#A #A(Context)",
    ]
    group = {"sessions": sessions, "timing": {"trial_s": 50}, "lesion": "context"}
    record = design_record({"groups": {"g": group}, "timing": {"cue_s": 5}})
    lived = record["g_1"].sessions
    assert record.simulated
    assert record["g_1"].details == {"lesion": "context"}
    assert lived[0].events["A_on"].tolist() == [45, 95]
    assert [session.context for session in lived] == ["Context", "Context", "B", "Context"]
    assert (lived[2].start - lived[1].start).total_seconds() == 160
    assert [session.trials["in_context"].to_list() for session in lived[2:]] == [[True], [False, True]]


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"groups": {"g": ["3T+", "3T*"]}}, r"groups\.g.*at character 3"),
        ({"groups": {"g": "A>B+"}, "timing": {"cue_s": 60}}, "do not fit in trial_s"),
        ({"groups": {"g": "100000A+"}, "animals": 1000}, "limits"),
        ({"groups": {"g": "A+"}, "timing": {"cue": 3}}, "Did you mean 'cue_s'"),
    ],
)
def test_a_design_that_cannot_run_says_why(design, message):
    with pytest.raises(InputError, match=message):
        design_record(design)
