import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contingo import InputError
from contingo.designs.choosers import choice_record
from contingo.designs.operant import earned, operant_record
from contingo.designs.schedules import OperantGroup

RESPONSES = np.array([1.0, 2, 3, 10, 11, 30, 31, 32])


@pytest.mark.parametrize(
    ("group", "outcomes"),
    [
        ({"schedule": "crf"}, RESPONSES.tolist()),
        ({"schedule": "FR3"}, [3, 30]),
        ({"schedule": "fi-10 s"}, [10, 30]),
        ({"schedule": "FR 1", "delay_s": 9}, [10, 20, 39]),
        ({"schedule": "EXT"}, []),
    ],
)
def test_schedules_worked_by_hand(group, outcomes):
    assert earned(RESPONSES, OperantGroup.parse(group), np.random.default_rng(0)).tolist() == outcomes


def test_rates_are_as_asked():
    groups = {
        "ratio": "VR 7",
        "interval": "VI 20",
        "free": {"free_every_s": 50},
        "yoked": {"yoked_to": "ratio"},
    }
    responder = {"bout_every_s": 1.7, "bout_responses": 4, "within_bout_s": 0.1}
    record = operant_record({"groups": groups, "responder": responder, "session_s": 100_000})
    events = [subject.sessions[0].events for subject in record.subjects]
    assert len(events[0]["response"]) == pytest.approx(200_000, rel=0.02)
    assert [len(each["outcome"]) for each in events[:3]] == pytest.approx(
        [200_000 / 7, 100_000 / 21.5, 2000], rel=0.05
    )
    assert np.array_equal(events[3]["outcome"], events[0]["outcome"])


@given(st.text("FVRIECXT -.0159s", max_size=8))
def test_any_schedule_runs_or_is_refused(schedule):
    try:
        record = operant_record({"groups": {"a": schedule}, "session_s": 100})
    except InputError as error:
        assert repr(schedule) in str(error)  # noqa: PT017
    else:
        events = record.subjects[0].sessions[0].events
        assert np.isin(events["outcome"], events["response"]).all()


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"groups": {"a": {"yoked_to": "a"}}}, "own are: none"),
        ({"groups": {"a": "FR 1", "b": {"yoked_to": "a", "delay_s": 1}}}, "Remove delay_s"),
        ({"groups": {"a": "FR 1"}, "session_s": 1e9}, "limits are"),
    ],
)
def test_impossible_designs(design, message):
    with pytest.raises(InputError, match=message):
        operant_record(design)


def choices(**design):
    return [each.trials["choice"].to_numpy() for each in choice_record(design).subjects[0].sessions]


def test_a_steady_choosers_probability_and_streaks():
    (chosen,) = choices(blocks=[{"trials": 50_000, "chooses": 0.8}], correlation=0.3)
    assert [chosen.mean(), np.corrcoef(chosen[1:], chosen[:-1])[0, 1]] == pytest.approx([0.8, 0.3], abs=0.02)


@pytest.mark.parametrize("chooser", ["ideal", "thompson"])
def test_agents_follow_a_reversal(chooser):
    before, after = choices(
        blocks=[{"trials": 200}, {"trials": 200, "pays": [0.2, 0.8]}], chooser=chooser, retention=0.98
    )
    assert before[100:].mean() > 0.8 > 0.2 > after[100:].mean()
