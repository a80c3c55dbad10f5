"""Windows and measures, on records small enough to work by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pavlovian_records import analysed, one_animal, session, simulated
from pytest import approx

import contingo as cg
from contingo.record.sweeps import responding_in

TWO_TRIALS = {"T_on": [90, 190], "T_off": [100, 200], "outcome": [100, 200.02]}


def test_the_familiar_measures_and_published_evidence():
    visits = {"poke": [0, 85, 95, 100, 193], "poke_end": [1, 92, 96, 104, 194]}
    trials = analysed(one_animal(session(**TWO_TRIALS, **visits)))["trials"]
    assert trials["cue_responses"].to_list() == [3, 1]
    assert trials["pre_cue_responses"].to_list() == [1, 0]
    assert trials["cue_time_s"].to_list() == [3, 1]
    assert trials["pre_cue_time_s"].to_list() == [5, 0]
    assert trials["latency_s"].to_list() == [0, 3]
    assert trials["elevation_score"].to_list() == [2, 1]
    assert trials["elevation_ratio"].to_list() == approx([0.75, 1])
    # Four visits touch 20 s of cue, and three touch the 180 s between cues.
    cue, between = 4.5 / 20, 3.5 / 180
    assert trials["ndkl_nats"][1] == approx(12 / 7 * (math.log(cue / between) + between / cue - 1))


def test_an_outcome_a_tick_late_belongs_to_the_cue():
    row = analysed(one_animal(session(**TWO_TRIALS, poke=[])), response="poke")["subjects"].row(0, named=True)
    assert (row["outcomes"], row["trace_s"], row["conditional_state"]) == (2, 0, "cue")
    assert row["informativeness"] == approx(10)
    assert row["association_bits"] == approx(math.log2(10))
    assert row["contingency"] == approx(math.log2(10) / math.log2(1000))
    assert row["stimulus_ndkl_nats"] == approx(math.log(10) + 0.1 - 1)


def test_equal_times_compare_equal_whatever_their_route():
    on, off = 0.1 + 0.2, 35 * 0.02
    assert (on, off) != (0.3, 0.7)
    record = one_animal(session(T_on=[0.3], T_off=[0.7], outcome=[0.7], poke=[on, 0.5, off], end_s=1))
    assert analysed(record, response="poke")["trials"]["cue_responses"][0] == 2


def test_a_steady_gap_is_trace_conditioning():
    record = one_animal(session(T_on=[80, 180], T_off=[90, 190], outcome=[95, 195], poke=[]))
    row = analysed(record, response="poke")["subjects"].row(0, named=True)
    assert (row["conditional_state"], row["trace_s"], row["direction"]) == ("trace", 5, "increase")
    assert row["informativeness"] == approx((2 / 10) / (2 / 195))


def test_in_inhibitory_conditioning_the_absence_is_informative():
    record = one_animal(session(T_on=[50, 150], T_off=[100, 200], outcome=[7, 31, 122, 140], poke=[]))
    row = analysed(record, response="poke")["subjects"].row(0, named=True)
    assert (row["conditional_state"], row["direction"], row["informativeness"]) == ("absence", "decrease", 2)
    assert row["stimulus_ndkl_nats"] < 0


def test_another_cues_outcome_is_no_trace():
    cues = {name: {"on": f"{name}_on", "off": f"{name}_off"} for name in "TB"}
    subjects = analysed(simulated("20T+/20B-", interval="fixed"), cue=None, cues=cues)["subjects"]
    assert subjects.select("trace_s", "direction").rows() == [(0, "increase"), (0, "decrease")]


def test_unobserved_time_is_not_time():
    events = {"T_on": [1090.0], "T_off": [1100.0], "outcome": [1100.0], "poke": [500.0, 1095.0]}
    spans = np.array([[0.0, 40], [1040, 1100]])
    record = one_animal(cg.Session("1", {name: np.array(times) for name, times in events.items()}, spans))
    found = analysed(record, response="poke")
    assert found["trials"].select("informativeness", "onset_s", "cue_responses").row(0) == (10, 1090, 1)
    assert any("1 'poke' events lie outside" in note.reason for note in found.notes)


def test_unpaired_events_are_reported():
    events = session(
        T_on=[40, 90, 190], T_off=[5, 100], outcome=[100], poke=[92, 94, 195], poke_end=[3, 96], end_s=198
    )
    found = analysed(one_animal(events))
    assert found["trials"].select("onset_s", "cue_responses", "cue_time_s").rows() == [(90, 2, 2)]
    said = " ".join(note.reason for note in found.notes)
    for words in ("T_on: 1 off", "came on again", "cut off", "poke: 1 off", "next entry", "session's end"):
        assert words in said


def test_a_window_and_a_stated_duration():
    record = one_animal(session(T_on=[50], outcome=[54], poke=[41, 47, 53, 57], end_s=100))
    trial = analysed(record, cue={"on": "T_on", "duration_s": 10}, response="poke", window_s=4)["trials"]
    assert trial.select("cue_s", "cue_responses", "pre_cue_responses", "outcomes").row(0) == (4, 1, 1, 1)


def test_a_silent_animal_and_a_single_trial_get_answers():
    found = analysed(
        one_animal(session(T_on=[50], T_off=[60], outcome=[60], poke=[], poke_end=[])),
        sham_draws=3,
        change_points=True,
    )
    row = found["subjects"].row(0, named=True)
    assert (row["trials"], row["learned"], row["trial_detected"], row["ndkl_nats"]) == (1, False, None, 0)
    assert any("never made the response" in note.reason for note in found.notes)


def test_an_animal_without_trials_keeps_its_row():
    shown = one_animal(session(**TWO_TRIALS, poke=[])).subjects
    record = cg.Record((*shown, cg.Subject("magazine only", (session(outcome=[5]),))))
    assert analysed(record, response="poke")["subjects"].select("trials", "learned").row(1) == (0, None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"outcome": "outcom"}, "no session has an event 'outcom'. Did you mean 'outcome'"),
        ({"cue": "T_on"}, "pavlovian.cue: say how the cue ends"),
        ({"cue": {"on": "T_off", "duration_s": 500}}, "no animal has a whole trial"),
        ({"response": None}, "give either response"),
        ({"alfa": 0.1}, "unknown key 'alfa'. Did you mean 'alpha'"),
        ({"alpha": 5}, "pavlovian.alpha: found 5"),
        ({"cue": {"on": "{plus}_on", "duration_s": 1}}, "animal sheet's column 'plus'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(cg.InputError, match=message):
        analysed(one_animal(session(**TWO_TRIALS, poke=[], poke_end=[])), **settings)


@given(st.lists(st.integers(0, 60)), st.lists(st.tuples(st.integers(0, 60), st.integers(1, 20))))
def test_the_sweep_equals_checking_every_visit_against_every_window(ticks, windows):
    edges = np.sort(np.array(ticks[: len(ticks) // 2 * 2], dtype=np.int64))
    ons, offs = edges[::2].copy(), edges[1::2].copy()
    starts, lengths = np.array(windows, dtype=np.int64).reshape(-1, 2).T.copy()
    counts, inside, _ = responding_in(ons, offs, starts, starts + lengths)
    for index, (start, length) in enumerate(windows):
        overlaps = [
            min(b, start + length) - max(a, start)
            for a, b in zip(ons, offs, strict=True)
            if a <= start + length and b > start
        ]
        assert (counts[index], inside[index]) == (len(overlaps), sum(overlaps))
