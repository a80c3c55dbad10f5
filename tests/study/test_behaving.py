from pathlib import Path

import pytest

import contingo as cg


def test_a_design_file_runs_a_schedule_and_its_yoked_control():
    results = cg.simulate(Path(__file__).parents[2] / "examples" / "designs" / "hang_fire.toml")
    assert results.simulated
    assert results["operant/subjects"]["contingent"].to_list() == [True] * 5 + [False] * 5


def test_a_design_runs_a_reversal():
    blocks = [{"trials": 200, "chooses": 0.9}, {"trials": 200, "chooses": 0.1}]
    assert cg.simulate({"choice": {"blocks": blocks}})["choice/subjects"]["reversed"].to_list() == [True]
    with pytest.raises(cg.InputError, match="give one of"):
        cg.simulate({"choice": {"blocks": blocks}, "operant": {"groups": {"a": "FR 1"}}})
