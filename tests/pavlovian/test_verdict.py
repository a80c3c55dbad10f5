"""The calibrated verdict on simulated animals, whose truth is known."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from pavlovian_records import SETTINGS, analysed, one_animal, session, simulated
from pytest import approx

import contingo as cg

IGNORING = {
    "bouts": {"bout_size": 8, "within_bout_s": 2, "rate_per_s": 0.01},
    "drift": {"drift": 1, "rate_per_s": 0.03},
    "ramp": {"ramp": 1, "rate_per_s": 0.1},
    "collecting": {"rate_per_s": 0, "collecting": 3, "collecting_s": 5},
}
INHIBITORY = {"trials": "40T-", "cue_s": 30, "background_per_s": 1 / 30, "background_in_cue": False}
LEARNER = {"cue_gain": 10, "onset_trial": 41}


@pytest.mark.parametrize("protocol", [{}, INHIBITORY], ids=["excitatory", "inhibitory"])
@pytest.mark.parametrize("habit", IGNORING)
def test_animals_that_ignore_the_cue_are_rarely_called_learners(habit, protocol):
    subjects = analysed(simulated(animals=300, responder=IGNORING[habit], **protocol))["subjects"]
    assert subjects["tested"].all()
    assert max(subjects.select("learned", "opposite", "responds").mean().row(0)) <= 0.05


def test_the_published_criterion_is_fooled_by_the_same_ramp():
    found = analysed(simulated(animals=30, responder=IGNORING["ramp"], interval="fixed"))
    assert found["subjects"]["trial_decisive"].count() > 25
    assert found["subjects"]["learned"].sum() <= 2
    assert found["subjects"]["steady_intervals"].all()
    assert any("clock" in note.reason for note in found.notes)


@pytest.mark.parametrize(
    ("protocol", "responder", "direction"),
    [
        ({}, LEARNER, "increase"),
        ({"interval": "fixed"}, LEARNER, "increase"),
        ({"trials": "!20T+/20T-"}, LEARNER, "increase"),
        ({"trace_s": 10}, LEARNER, "increase"),
        ({"cue_s": 60, "trial_s": 100, "interval": "fixed"}, LEARNER, "increase"),
        (INHIBITORY, {"rate_per_s": 0.2, "cue_gain": 0.1, "onset_trial": 41}, "decrease"),
    ],
    ids=["excitatory", "fixed", "partial", "trace", "cue longer than interval", "inhibitory"],
)
def test_learners_are_found_soon_and_their_onset_is_covered(protocol, responder, direction):
    subjects = analysed(simulated(animals=40, responder=responder, **protocol))["subjects"]
    assert subjects["learned"].all()
    assert set(subjects["direction"]) == {direction}
    assert 41 < subjects["trial_detected"].median() < 75
    assert subjects["trial_onset"].median() == approx(41, abs=8)
    assert ((subjects["trial_onset_low"] <= 41) & (subjects["trial_onset_high"] >= 41)).mean() >= 0.85


def test_suppression_is_learning_only_when_declared():
    record = simulated(responder={"rate_per_s": 0.5, "cue_gain": 0.1})
    assert analysed(record)["subjects"].select("learned", "opposite").row(0) == (False, True)
    declared = analysed(record, direction="decrease")
    assert declared["subjects"].select("learned", "opposite").row(0) == (True, False)
    assert declared["sessions"]["suppression_ratio"].mean() == approx(0.1, abs=0.05)


def test_a_truly_random_control_can_respond_but_has_nothing_to_learn():
    subjects = analysed(simulated("40T-", animals=10, responder=LEARNER, background_per_s=1 / 100))[
        "subjects"
    ]
    assert subjects["responds"].all()
    assert not subjects["learned"].any()
    assert subjects["informativeness"].median() < 1.3


def test_on_a_fixed_interval_the_evidence_is_the_plain_product():
    ons = np.arange(1, 9) * 100.0 - 10
    record = one_animal(session(T_on=ons, T_off=ons + 10, outcome=ons + 10, poke=ons + 5))
    # Two intervals must be seen before they can be called steady. Then each trial scores 1.
    expected = cg.betting_evidence([0, 0, 1, 1, 1, 1, 1, 1])
    assert analysed(record, response="poke", direction="increase")["trials"]["e_value"].to_list() == approx(
        expected
    )


def test_later_trials_never_change_earlier_evidence():
    record = simulated(["40T+", "40T-"], sessions=2, responder=LEARNER)
    earlier = one_animal(*record.subjects[0].sessions[:2])
    assert (
        analysed(record)["trials"]["e_value"][:80].to_list()
        == analysed(earlier)["trials"]["e_value"].to_list()
    )


def test_cues_share_one_alpha():
    cues = {name: {"on": f"{name}_on", "off": f"{name}_off"} for name in "TB"}
    trials = analysed(simulated("!20T+/20B-"), cue=None, cues=cues)["trials"]
    assert trials.filter(trial=1)["e_value"].to_list() == approx([0.5, 0.5])


def test_extinction_is_a_calibrated_fall():
    learned = simulated(sessions=3, responder=LEARNER).subjects[0].sessions
    extinguished = [
        replace(each, name=f"E{each.name}") for each in simulated("40T-", sessions=2).subjects[0].sessions
    ]
    found = analysed(one_animal(*learned, *extinguished), change_points=True)
    changes = found["changes"].filter(method="calibrated")
    assert changes["direction"].to_list() == ["increase", "decrease"]
    assert changes["trial"].to_list() == approx([41, 121], abs=6)
    assert found["subjects"]["learned"][0]
    for method in ("change_point", "rate_parser"):
        assert (
            found["changes"]
            .filter(pl.col("trial").is_between(38, 44), method=method, direction="increase")
            .height
        )


def test_the_sham_check_shows_which_criteria_bouts_fool():
    found = analysed(simulated(animals=8, responder=IGNORING["bouts"] | LEARNER), sham_draws=10)
    fired = dict(found["sham"].group_by("criterion").agg(pl.sum("fired") / pl.sum("draws")).rows())
    assert fired["calibrated"] <= 0.05
    assert fired["first_significant"] > 0.4


@pytest.mark.parametrize(
    ("protocol", "settings"),
    [
        ({}, {}),
        ({"interval": "fixed"}, {"response": "poke", "window_s": 4}),
        ({"trace_s": 5}, {"trace_s": 5, "window_s": 15, "cue": {"on": "T_on", "duration_s": 10}}),
        (INHIBITORY, {}),
        (
            {"trials": "!15T+/15B-/10B>T+"},
            {"cue": None, "cues": {n: {"on": f"{n}_on", "off": f"{n}_off"} for n in "TB"}},
        ),
    ],
)
@pytest.mark.parametrize("exits_first", [True, False])
def test_live_evidence_equals_the_batch_and_keeps_little(protocol, settings, exits_first):
    record = simulated(responder=LEARNER | {"bout_size": 2, "collecting": 2}, **protocol)
    settings = {
        key: value for key, value in (SETTINGS | {"trace_s": 0} | settings).items() if value is not None
    }
    cue = "T" if "cues" in settings else "cue"
    batch = cg.analyze_pavlovian(record, settings)
    live, seen, kept = cg.PavlovianEvidence(settings, cue=cue), {}, 0
    for each in record.subjects[0].sessions:
        events = [
            (time, not name.endswith(("_off", "_end") if exits_first else "_off"), name)
            for name, times in each.events.items()
            for time in times
        ]
        for time, _, name in sorted(events):
            live.event(name, time)
            seen[live.trials] = live.e_value, live.ndkl_nats
            kept = max(kept, len(live._ons))
        live.end_session(each.spans[0, 1])
        seen[live.trials] = live.e_value, live.ndkl_nats
    expected = batch["trials"].filter(cue=cue).select("e_value", "ndkl_nats").to_numpy()
    assert live.trials == len(expected)
    numbers = [number for number in seen if number]
    assert np.array([seen[number] for number in numbers]) == approx(expected[np.array(numbers) - 1], rel=1e-9)
    assert live.detected == batch["subjects"].filter(cue=cue)["trial_detected"][0]
    assert kept < sum(len(each.events["poke"]) for each in record.subjects[0].sessions) / 4


def test_live_evidence_refuses_time_that_runs_backwards():
    live = cg.PavlovianEvidence(SETTINGS)
    live.event("poke", 5)
    with pytest.raises(cg.InputError, match="out of order"):
        live.event("poke", 4)
