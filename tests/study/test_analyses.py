"""Each analysis from its table in a study to its part of the report."""

import re

import numpy as np
import pytest

import contingo as cg
from contingo.designs.choosers import choice_record
from contingo.designs.operant import operant_record
from contingo.designs.signals import add_signals
from contingo.report.page import html_page
from contingo.study.analyses import Analyses

CUE = {"on": "T_on", "off": "T_off"}


def run(record, tables, folder=None):
    parts = {
        name: (findings, section) for name, findings, section in Analyses.parse(tables).run(record, folder)
    }
    parts.pop("pavlovian", None)
    page = html_page("test", [section for _, section in parts.values()], simulated=True)
    answers = " ".join(answer for _, section in parts.values() for answer in section.answers)
    return {name: findings for name, (findings, _) in parts.items()}, answers, page


def test_a_study_file_with_operant_and_a_table_of_groups(tmp_path):
    groups = {
        "<earned>": {"schedule": "FR 1", "delay_s": 20},
        "clock": {"free_every_s": 30, "free_evenly": True},
    }
    cg.write_events(operant_record({"groups": groups}), tmp_path / "events.csv")
    (tmp_path / "groups.csv").write_text("informativeness,outcomes_to_acquisition\n2,300\n4,100\n31,10\n")
    (tmp_path / "study.toml").write_text(
        '[[data]]\nfiles = "events.csv"\n[operant]\nresponse = "response"\noutcome = "outcome"\n'
        '[learning_rate]\ntable = "groups.csv"\n'
    )
    results = cg.analyze(tmp_path / "study.toml", tmp_path / "out")
    assert dict(results["operant/subjects"]["group", "contingent"].rows()) == {
        "<earned>": True,
        "clock": False,
    }
    assert results["learning_rate/laws"]["k"][0] == pytest.approx(300)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "Outcomes are fairly evenly spaced" in page
    assert "<earned>" not in page


def test_choice_with_stimuli_rewards_and_a_change():
    before = {"trials": 400, "stimuli": {"a": {"chooses": 0.9}, "b": {"chooses": 0.1}}}
    after = {"trials": 400, "stimuli": {"a": {"chooses": 0.2, "pays": [0.1, 0.9]}, "c": {}}}
    settings = {"choice": "choice", "stimulus": "stimulus", "reward": "reward", "change": {"stimulus": "c"}}
    _, answers, page = run(choice_record({"blocks": [before, after]}), {"choice": settings})
    assert re.search(
        r"stimulus a: 1 of 1 animal changed.*1 reversed.*reversal of the task.*stimulus b", answers
    )
    assert page.count("<svg") == 4


def test_neural_beside_behavioural_evidence_and_the_studys_own_learning_rate():
    groups = {
        name: {"sessions": "80T+", "timing": {"trial_s": cycle}}
        for name, cycle in {"near": 60, "far": 120}.items()
    }
    record = cg.design_record(
        {"groups": groups, "timing": {"cue_s": 10, "interval": "exponential"}, "animals": 2}
    )
    record = cg.add_responses(record, {"cue_gain": 10, "onset_trial": 20})
    record = add_signals(record, {"responses": {"T_on": 3}, "rate_hz": 10})
    tables = {
        "pavlovian": {"cue": CUE, "outcome": "outcome", "response": "poke", "sham_draws": 0},
        "photometry": {"signal": "signal", "cue": CUE},
        "learning_rate": {},
    }
    found, answers, page = run(record, tables)
    assert "near, cue onset: 2 of 2 animals showed a response" in answers
    assert "Behaviour: nD_KL" in page
    points = found["learning_rate"]["points"]
    assert points["informativeness"].to_list() == pytest.approx([6, 6, 12, 12], rel=0.25)
    expected = np.exp(np.mean(np.log((points["outcomes"] * (points["informativeness"] - 1)).to_numpy())))
    assert f"k = {expected:,.0f} " in answers
