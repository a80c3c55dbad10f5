"""Models on rig records."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from contingo.analyses.pavlovian import PavlovianSettings
from contingo.designs.protocol import design_record
from contingo.models.catalogue import choose_models
from contingo.models.experience import experience_of
from contingo.models.real_records import as_protocol
from contingo.models.running import run_models
from contingo.record import Record
from contingo.study.compare import compare
from contingo.study.simulate import simulate


def as_a_rig_logs_it(session):
    """No trial table, a clock that starts anywhere, and outcomes a tick late."""
    events = {name: times + 500 + 0.02 * (name == "outcome") for name, times in session.events.items()}
    return replace(
        session,
        events=events | {"poke": np.array([501.0])},
        spans=np.add(session.spans, [500, 500.02]),
        trials=None,
    )


@pytest.mark.parametrize("trace_s", [0, 5])
def test_a_rigs_record_gives_what_its_design_gives(trace_s):
    design = design_record({"groups": {"g": ["4A+/4AB+/2B-", "A- + 3B+"]}, "timing": {"trace_s": trace_s}})
    rig = Record(
        (replace(design.subjects[0], sessions=tuple(map(as_a_rig_logs_it, design.subjects[0].sessions))),)
    )
    cues = {cue: {"on": f"{cue}_on", "off": f"{cue}_off"} for cue in "AB"}
    settings = PavlovianSettings.parse(
        {"cues": cues, "outcome": "outcome", "response": "poke", "trace_s": trace_s}
    )
    models = choose_models(
        {"slm": {}, "rescorla_wagner": {"bin_s": 120}, "temporal_difference": {}, "rate_estimation": {}}
    )
    found, expected = (
        run_models(experience_of(record), models)["predictions"].filter(pl.col("cues") != "")
        for record in (as_protocol(rig, settings), design)
    )
    assert found["cues"].to_list() == expected["cues"].to_list()
    assert found["prediction"].to_numpy() == pytest.approx(expected["prediction"].to_numpy(), abs=2e-4)


def test_counts_from_a_known_learner_are_credited_to_it(tmp_path):
    design = {"groups": {"g": ["60A+", "60A-", "40A+"]}, "timing": {"cue_s": 10}, "animals": 2}
    truth = simulate(design, {"rescorla_wagner": {"alpha": 0.1, "alpha_context": 0}})["predictions"]
    random, rows = np.random.default_rng(0), []
    for (subject, session), own in truth.group_by("subject", "session", maintain_order=True):
        for trial, prediction in enumerate(own["prediction"], 1):
            pokes = random.uniform(-10, 0, random.poisson(1 + 20 * prediction))
            events = [(-10, "on"), *((time, "poke") for time in np.sort(pokes)), (0, "off"), (0, "food")]
            rows += [
                (subject, session, 120.0 * trial + time, name)
                for time, name in events[: -1 if session == "2" else None]
            ]
    pl.DataFrame(rows, ["subject", "session", "time_s", "event"], orient="row").write_csv(
        tmp_path / "events.csv"
    )
    (tmp_path / "study.toml").write_text(
        '[[data]]\nfiles = "events.csv"\n[pavlovian]\ncue = { on = "on", off = "off" }\noutcome = "food"\n'
        'response = "poke"\n[models.rescorla_wagner]\nalpha_context = 0\n'
        "[models.slm]\n[models.rate_estimation]\n"
    )
    results = compare(tmp_path / "study.toml")
    assert results["animals"].filter(delta_bic=0)["model"].to_list() == ["rescorla_wagner"] * 2
    found = results["parameters"].filter(model="rescorla_wagner")
    assert found.filter(parameter="alpha")["value"].to_list() == pytest.approx([0.1] * 2, rel=0.3)
    assert found.filter(parameter="scale_cue")["value"].to_list() == pytest.approx([2] * 2, rel=0.15)
    assert "best for 2 of 2 animals" in results.html()


def test_the_papachristos_mice(shared_data):
    """These mice were extinguished. SLM cannot unlearn a link, so it must lose to a model that can."""
    study = {
        "data": [{"files": (shared_data / "events/papachristos-mice/Experiment2.mat").as_posix()}],
        "events": {"noise_on": 80, "noise_off": 70, "pellet": 22, "poke": 1012},
        "pavlovian": {"cue": {"on": "noise_on", "off": "noise_off"}, "outcome": "pellet", "response": "poke"},
    }
    results = compare(study, {"slm": {"free": []}, "kalman": {"free": ["noise"]}}, workers=1)
    assert results["comparison"]["model"].to_list() == ["kalman", "slm"]
    assert results["animals"]["subject"].n_unique() == 12
    assert not results.simulated
