from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from contingo import InputError, Record, Session, Signal, Subject
from contingo.analyses.photometry import analyze_photometry
from contingo.analyses.photometry.live import PhotometryEvidence
from contingo.designs.protocol import design_record
from contingo.designs.signals import add_signals
from contingo.stats.signals import filtered, without_control

SETTINGS = {"signal": "signal", "cue": {"on": "T_on", "off": "T_off"}}
ONSETS = {"signal": "signal", "cue": "T_on"}


def simulated(sessions=("60T+",), animals=1, cue_s=10, **sensor):
    timing = {"cue_s": cue_s, "trial_s": 25, "interval": "exponential"}
    return add_signals(
        design_record({"groups": {"a": list(sessions)}, "timing": timing, "animals": animals}), sensor
    )


def changed(record, change):
    subject = record.subjects[0]
    return Record((replace(subject, sessions=tuple(map(change, subject.sessions))),))


def test_published_measures_against_a_slow_version():
    record = simulated(responses={"T_on": -1})
    findings = analyze_photometry(record, ONSETS | {"template_trials": 20, "segments": True})
    session = record.subjects[0].sessions[0]
    signal = session.signals["signal"]
    segments = np.array(
        [
            np.interp(time + np.arange(1, 31) / 20, signal.times_s, signal.values)
            for time in session.events["T_on"]
        ]
    )
    correlations = np.array(
        [
            np.corrcoef(segment, segments[[other for other in range(40, 60) if other != trial]].mean(axis=0))[
                0, 1
            ]
            for trial, segment in enumerate(segments)
        ]
    )
    variance = (0.9 + 60 * correlations.var() / 2) / (4 + 30)
    assert findings["trials"]["correlation"].to_list() == pytest.approx(correlations)
    assert findings["subjects"]["ndkl_nats"][0] == pytest.approx(
        60 * correlations.mean() ** 2 / (2 * variance)
    )
    assert findings["segments"].filter(pl.col("time_s") > 0)["signal"].to_list() == pytest.approx(
        segments.ravel()
    )
    assert findings["subjects"]["amplitude"][0] < 0


@pytest.mark.parametrize("cue_s", [3, 10])
def test_a_late_onset_response_is_found_and_not_laid_on_the_offset(cue_s):
    record = simulated(["120T+"], 10, cue_s, responses={"T_on": 2}, onset_trial=40, decay_s=0.2)
    subjects = analyze_photometry(record, SETTINGS | {"control": "control"})["subjects"]
    assert subjects["responds"].to_list() == [True, False] * 10
    assert subjects["trial_detected"].drop_nulls().is_between(40, 90).all()


def test_bleaching_and_crowded_events_raise_no_alarm():
    record = simulated(animals=20, noise=0.001, movement=0, spontaneous_per_s=0.02, decay_s=2)
    subjects = analyze_photometry(record, ONSETS)["subjects"]
    assert subjects["responds"].sum() <= 1
    assert subjects["trial_decisive"].count() >= 5
    crowded = changed(simulated(), lambda each: replace(each, events={"T_on": np.arange(10, 600, 0.05)}))
    assert not analyze_photometry(crowded, ONSETS)["subjects"]["responds"][0]


def test_sessions_and_stretches_without_a_signal_are_gaps():
    def damaged(session):
        signal, lost = session.signals["signal"], session.events["T_on"][3]
        times = np.where(np.abs(signal.times_s - lost - 1) < 0.3, np.nan, signal.times_s)
        return replace(
            session, signals={"signal": Signal(times, signal.values)} if session.name == "2" else {}
        )

    findings = analyze_photometry(changed(simulated(["10T+"] * 3, responses={"T_on": 3}), damaged), ONSETS)
    assert findings["trials"].drop_nulls("correlation")["trial"].to_list() == [11, 12, 13, *range(15, 21)]
    assert [note.reason[:8] for note in findings.notes] == ["10 of 10", "1 of 10 ", "10 of 10"]


def test_odd_rates_and_late_clocks_shift_nothing():
    times = 57_932.7 + np.arange(60_000) / 20.4992
    session = Session(
        "1",
        {"T_on": np.array([58_000.0, 60_800.0])},
        np.array([[times[0], times[-1]]]),
        signals={"signal": Signal(times, times)},
    )
    segments = analyze_photometry(Record((Subject("m", (session,)),)), ONSETS | {"segments": True})[
        "segments"
    ]
    assert (segments["signal"] - segments["time_s"]).round(6).unique().sort().to_list() == [58_000, 60_800]


def test_a_trial_by_time_table_equals_the_signal_it_was_cut_from():
    record = changed(
        simulated(responses={"T_on": 2}),
        lambda each: replace(each, events={"T_on": each.events["T_on"].round()}),
    )

    def as_table(session):
        signal = session.signals["signal"]
        rows = np.interp(
            session.events["T_on"][:, None] + np.arange(-120, 41) / 20, signal.times_s, signal.values
        )
        return replace(session, signals={}, trials=pl.DataFrame(rows, [f"signal.{n}" for n in range(1, 162)]))

    table = analyze_photometry(
        changed(record, as_table), {"signal": "signal", "table": {"rate_hz": 20, "onset_s": 6}}
    )
    for column in ("ndkl_nats", "e_value"):
        assert table["trials"][column].to_list() == pytest.approx(
            analyze_photometry(record, ONSETS)["trials"][column].to_list()
        )
    late = analyze_photometry(
        changed(record, as_table), {"signal": "signal", "table": {"rate_hz": 20, "onset_s": 1}}
    )
    assert late["subjects"]["responds"][0] is None
    assert "no verdict" in late.notes[0].reason


def test_cleaning_removes_what_it_should():
    times = np.arange(20_000) / 100
    slow, fast, movement = np.sin(times), np.sin(200 * times), np.random.default_rng(0).normal(size=20_000)
    assert np.abs(filtered(times, slow + fast + 9, 3, 0.01) - slow)[5000:-5000].max() < 0.05
    corrected = without_control(times, slow + 3 * movement, movement + times / 1000)
    assert np.std(corrected - slow + 3 * times / 1000) < 0.05


def test_live_equals_batch():
    record = simulated(["40T+", "10T+"], responses={"T_on": 2})
    findings = analyze_photometry(record, ONSETS | {"template_trials": 10})
    live = PhotometryEvidence(20, template=findings["templates"].filter(pl.col("time_s") > 0)["signal"])
    for session in record.subjects[0].sessions:
        signal = session.signals["signal"]
        for time_s in session.events["T_on"]:
            near = np.abs(signal.times_s - time_s) < live.lead_s + 0.1
            live.trial(time_s, signal.times_s[near], signal.values[near])
            row = findings["trials"].row(live.trials - 1, named=True)
            assert live.e_value == pytest.approx(row["e_value"])
            assert live.trials > 40 or live.ndkl_nats == pytest.approx(row["ndkl_nats"])
        live.end_session()
    assert live.responds
    assert live.detected == findings["subjects"]["trial_detected"][0]


def test_behaviour_is_set_beside_the_same_trials_only():
    record = simulated(["5T+"])
    behaviour = pl.DataFrame(
        {
            "subject": "a_1",
            "cue": "cue",
            "session": "1",
            "trial": range(1, 6),
            "ndkl_nats": np.arange(5.0),
            "e_value": 1.0,
        }
    )
    assert (
        analyze_photometry(record, SETTINGS, behaviour)["trials"]["behavioural_ndkl_nats"].to_list()
        == [0, 1, 2, 3, 4] * 2
    )
    assert "same name and trials" in analyze_photometry(record, SETTINGS, behaviour.head(4)).notes[-1].reason


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"signal": "signl"}, "Did you mean 'signal'"),
        ({"low_pass_hz": 15}, "20 Hz cannot be filtered"),
        ({"window_s": 0.1}, "needs 3"),
    ],
)
def test_unusable_settings(settings, message):
    with pytest.raises(InputError, match=message):
        analyze_photometry(simulated(["3T+"]), SETTINGS | settings)
