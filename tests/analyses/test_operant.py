import pickle
from dataclasses import replace

import numpy as np
import pytest

from contingo import InputError, Record, Session, Subject
from contingo.analyses.operant import analyze_operant
from contingo.analyses.operant.live import OperantEvidence
from contingo.designs.operant import bouts, operant_record
from contingo.designs.schedules import OperantResponder

NAMES = {"response": "response", "outcome": "outcome"}


def session(responses, outcomes, end=None, phase=None):
    events = {"response": np.sort(np.array(responses, float)), "outcome": np.sort(np.array(outcomes, float))}
    return Session("1", events, np.array([[0.0, end or max([*responses, *outcomes])]]), phase=phase)


def analysed(*sessions, **settings):
    return analyze_operant(Record((Subject("rat", sessions),)), NAMES | settings)


@pytest.mark.parametrize(("latency_minutes", "bits"), [(2.8, 0.49), (13.6, 2.77)])
def test_the_papers_first_outcome(latency_minutes, bits):
    # The paper rounds the rates first, and prints 0.47 and 2.8.
    first = analysed(session([latency_minutes * 60 - 120], [latency_minutes * 60]))["outcomes"]
    assert first["prospective_bits"][0] == pytest.approx(bits, abs=0.005)


def test_the_papers_intruding_responses_and_earlier_exposure():
    intruding = analysed(session([45, *range(156, 165)], [165]))["outcomes"]
    assert intruding["prospective_bits"][0] == pytest.approx(np.log2(165 / 16.5))
    sessions = session([], [], 3480, "empty"), session([0], [120], phase="lever")
    counted = analysed(*sessions, phases="lever", earlier_exposure=True)["subjects"]["prospective_bits"][0]
    assert (round(counted, 1), analysed(*sessions, phases="lever")["subjects"]["prospective_bits"][0]) == (
        4.9,
        0,
    )


def test_published_measures_against_a_slow_version():
    random = np.random.default_rng(0)
    responses, outcomes = (np.sort(random.integers(1, 2000, size)) * 0.05 for size in (300, 40))
    table = analysed(session(responses, outcomes))["outcomes"]
    for count, now in enumerate(outcomes, 1):
        made = responses[responses <= now]
        forward = np.mean([max(outcomes[outcomes >= time][0] - time, 0.1) for time in made])
        back = np.mean([max(time - made[made <= time][-1], 0.1) for time in outcomes[:count]])
        for way, ratio, available in [
            ("prospective", now / count / forward, now / count / 0.1),
            ("retrospective", now / len(made) / back, now / len(made) / 0.1),
        ]:
            nats = np.sign(ratio - 1) * count / 2 * (np.log(ratio) + 1 / ratio - 1)
            found = [table[f"{way}_{name}"][count - 1] for name in ("bits", "contingency", "ndkl_nats")]
            assert found == pytest.approx([np.log2(ratio), np.log(ratio) / np.log(available), nats])


@pytest.mark.parametrize("every_s", [30, 500, 1500])
def test_hang_fire_is_found_and_yoked_controls_are_not(every_s):
    groups = {"earned": {"schedule": "FR 1", "delay_s": 120}, "yoked": {"yoked_to": "earned"}}
    design = {
        "groups": groups,
        "responder": {"bout_every_s": every_s},
        "animals": 20,
        "session_s": 40 * (every_s + 120),
    }
    findings = analyze_operant(operant_record(design), NAMES)
    pairs, earned = findings["pairs"], findings["subjects"].filter(group="earned")
    assert pairs["outcome_detected"].max() <= 20
    assert pairs["outcome_detected"].median() <= 5
    assert (pairs["contingent"].sum(), pairs["control_contingent"].sum()) == (20, 0)
    assert set(earned["delay_from_s", "delay_to_s"].rows()) == {(119.95, 120.05)}


@pytest.mark.parametrize("schedule", ["FR 10", "VR 10", "FI 60", "VI 30"])
def test_the_earning_act_alone_is_credited(schedule):
    design = {"groups": {"a": schedule}, "other_responses": {"rear": {"bout_every_s": 3}}, "animals": 3}
    settings = {"responses": {"press": "response", "rear": "rear"}, "outcome": "outcome"}
    subjects = analyze_operant(operant_record(design), settings)["subjects"]
    assert subjects["contingent"].to_list() == subjects["credited"].to_list() == [True, False] * 3


@pytest.mark.parametrize("spread_s", [0, 0.5, 8])
@pytest.mark.parametrize("lag_s", [1.0, 40.0])
def test_keeping_time_with_free_outcomes_earns_no_credit(spread_s, lag_s):
    random = np.random.default_rng(1)
    subjects = []
    for number in range(20):
        outcomes = np.cumsum(random.normal(60, spread_s, 80)).round(2)
        locked = outcomes[:, None] + lag_s + np.cumsum(random.exponential(0.1, (80, 5)), axis=1)
        subjects.append(Subject(str(number), (session(locked.ravel().round(2), outcomes),)))
    assert analyze_operant(Record(tuple(subjects)), NAMES)["subjects"]["contingent"].sum() <= 1


def test_a_coarse_clock_makes_no_coincidences_and_even_spacing_is_a_bit():
    groups = {"free": {"free_every_s": 10}, "even": {"free_every_s": 10, "free_evenly": True}}
    design = {"groups": groups, "responder": {"bout_every_s": 2}, "tick_s": 1, "animals": 10}
    subjects = analyze_operant(operant_record(design), NAMES)["subjects"]
    assert subjects["contingent"].sum() == 0
    even = subjects.filter(group="even")
    assert even["prospective_chance_bits"].to_list() == pytest.approx([1] * 10)
    assert even["prospective_bits"].mean() == pytest.approx(np.log2(10 / 4.51), abs=0.05)


def test_live_equals_batch_whichever_way_ties_are_reported():
    record = operant_record(
        {
            "groups": {"a": {"schedule": "VI 20", "free_every_s": 40}},
            "sessions": 2,
            "session_s": 900,
            "tick_s": 0.5,
        }
    )
    table = analyze_operant(record, NAMES)["outcomes"]
    live = OperantEvidence()
    for each in record.subjects[0].sessions:
        for time_s, name in sorted((time_s, name) for name, times in each.events.items() for time_s in times):
            getattr(live, name)(time_s)
        live.end_session(900)
        row = table.row(live.outcomes - 1, named=True)
        assert live.measures == pytest.approx({name: row[name] for name in live.measures})
        assert live.log10_e_value == pytest.approx(row["log10_e_value"])
    assert (live.outcomes, live.detected) == (len(table), np.argmax(table["e_value"].to_numpy() >= 20) + 1)
    with pytest.raises(InputError, match="in order"):
        live.response(float("nan"))


def test_live_memory_does_not_grow():
    live, sizes = OperantEvidence(), []
    for count, time_s in enumerate(bouts(OperantResponder(), 60_000, np.random.default_rng(0))[:6000], 1):
        live.response(time_s)
        if count % 100 == 0:
            live.outcome(time_s)
            sizes.append(len(pickle.dumps(live)))
    assert sizes[-1] < 1.01 * sizes[2]


def test_animals_without_events_stay_in_the_table():
    subjects = [
        ("idle", session([], [5, 9])),
        ("unfed", session([3], [])),
        ("absent", session([1], [1], phase="other")),
    ]
    record = Record(
        tuple(Subject(name, (replace(each, phase=each.phase or "lever"),)) for name, each in subjects)
    )
    findings = analyze_operant(record, NAMES | {"phases": "lever"})
    assert findings["subjects"]["outcomes", "contingent", "prospective_bits"].rows() == [
        (2, False, None),
        (0, False, None),
        (0, False, None),
    ]
    assert [note.subject for note in findings.notes] == ["unfed", "absent"]


def test_misspelt_names_are_refused():
    with pytest.raises(InputError, match="Did you mean 'response'"):
        analysed(session([1], [2]), response="respons")
    with pytest.raises(InputError, match="yoked to 'nobody'"):
        analyze_operant(
            Record((Subject("rat", (session([1], [2]),), details={"yoked_to": "nobody"}),)), NAMES
        )
