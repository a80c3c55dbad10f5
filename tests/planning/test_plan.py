import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from contingo.analyses.pavlovian import analyze_pavlovian
from contingo.designs.protocol import design_record
from contingo.designs.responders import add_responses
from contingo.planning.power import log_rank_ps
from contingo.planning.settings import PlanSettings
from contingo.record import Record
from contingo.stats.survival import log_rank_p
from contingo.study.plan import plan


def protocol(trials, **timing):
    design = {
        "groups": {"g": trials},
        "timing": {"cue_s": 10, "trial_s": 100} | timing,
        "plan": {"simulations": 0},
    }
    return plan(design)["protocols"].row(0, named=True)


@pytest.mark.parametrize(
    ("trials", "timing", "state", "informativeness", "acquisition"),
    [
        (["40T+", "#T"], {}, "cue", 10, 294 / 9),
        ("20T+/20T-", {}, "cue", 10, 2 * 294 / 9),
        ("20T+/20-", {}, "cue", 20, 294 / 19),
        ("40T+", {"trace_s": 4}, "trace", 25, 294 / 24),
        ("40T+", {"background_per_s": 0.01}, "cue", 0.11 / 0.02, 294 / 4.5 / 1.1),
        (
            "40T-",
            {"cue_s": 80, "background_per_s": 0.1, "background_in_cue": False},
            "absence",
            5,
            294 / 4 / 2,
        ),
        ("40T-", {"background_per_s": 0.03}, None, 1, None),
        ("40T-", {}, None, None, None),
    ],
)
def test_protocols_worked_by_hand(trials, timing, state, informativeness, acquisition):
    row = protocol(trials, **timing)
    found = row["conditional_state"], row["informativeness"], row["trials_to_acquisition"]
    assert found == pytest.approx((state, informativeness, acquisition))


def test_contingency_and_the_spread_between_animals():
    row = protocol("40T+")
    assert row["contingency"] == pytest.approx(math.log2(10) / math.log2(100 / 0.1))
    assert row["trials_90_percent"] / row["trials_to_acquisition"] == pytest.approx(
        math.exp(1.13 * 1.2816), rel=1e-4
    )


def test_the_default_spread_is_that_of_harris_and_gallistels_rats(shared_data):
    rats = pl.read_csv(shared_data / "published/HarrisGallistel24.csv", infer_schema_length=None)
    deviations = rats.select(pl.col("R").log() - pl.col("R").log().mean().over("Inf"))["R"]
    assert math.sqrt((deviations**2).sum() / (168 - 14)) == pytest.approx(PlanSettings().spread, abs=0.005)


@pytest.mark.parametrize(("animals", "tolerance"), [(5, 1e-12), (9, 0.05)])
def test_the_batched_log_rank_test_is_the_analysis_own(animals, tolerance):
    detected = np.random.default_rng(0).integers(1, 12, (4, 2 * animals))
    halves = [[(np.minimum(half, 8), half <= 8) for half in np.split(row, 2)] for row in detected]
    assert log_rank_ps(detected, 8) == pytest.approx(
        [log_rank_p(*one, *other) for one, other in halves], abs=tolerance
    )


def test_the_stated_power_is_borne_out_by_fresh_animals():
    """benchmarks/planning.py does this with more animals, and for a difference between groups."""
    timing, animal = {"cue_s": 10, "trial_s": 160}, {"rate_per_s": 0.05, "cue_gain": 5}
    settings = {"simulations": 150, "most_trials": 40, "animal": animal}
    results = plan({"groups": {"g": "40T+"}, "timing": timing, "plan": settings}, workers=1)
    stated = results["power"].filter(question="animal", trials=40)["power"].item()

    random = np.random.default_rng(1)
    fresh = design_record(
        {"groups": {"g": "40T+"}, "timing": timing | {"interval": "exponential"}, "animals": 200, "seed": 9}
    )
    subjects = [
        add_responses(
            Record((subject,)), animal | {"onset_trial": math.ceil(outcomes) + 1}, seed=random
        ).subjects[0]
        for subject, outcomes in zip(
            fresh.subjects, random.lognormal(math.log(294 / 15), 1.13, 200), strict=True
        )
    ]
    asked = {"cue": {"on": "T_on", "off": "T_off"}, "outcome": "outcome", "response": "poke"}
    verdicts = analyze_pavlovian(Record(tuple(subjects)), asked | {"sham_draws": 0, "change_points": False})[
        "subjects"
    ]
    assert 0.2 < stated < 0.8
    assert verdicts["learned"].mean() == pytest.approx(stated, abs=0.11)
    need = results["needs"].filter(question="group", trials=40).row(0, named=True)
    totals = random.choice(verdicts["log10_e_value"].to_numpy(), (2000, need["animals"])).sum(axis=1)
    assert np.mean(totals >= math.log10(20)) == pytest.approx(need["power"], abs=0.11)
    assert "Animals and trials needed" in results.html()


def test_backward_blocking_best_separates_rescorla_wagner_from_kalman():
    results = plan(Path(__file__).resolve().parents[2] / "examples/designs/plan_models.toml")
    assert results["candidates"]["candidate"][0] == "backward_blocking"
    assert results["candidates"]["total_animals"].is_sorted()


def test_models_that_no_candidate_separates_are_named():
    design = {"groups": {"one_day": ["3T+ 6+", "#T #"], "two_days": ["3T+", "6+", "#T #"]}}
    settings = {
        "simulations": 0,
        "observe": "probes",
        "candidates": {"first": ["one_day"], "both": ["one_day", "two_days"]},
    }
    table = plan(design | {"plan": settings}, ["slm", "sspl"])["candidates"]
    assert table["candidate"].to_list() == ["both", "first"]
    assert table["animals"].is_null().to_list() == [False, True]
