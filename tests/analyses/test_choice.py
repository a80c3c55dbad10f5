import pickle

import numpy as np
import polars as pl
import pytest
from scipy import stats

from contingo import Beta, InputError, Record, Session, Subject
from contingo.analyses.choice import analyze_choice
from contingo.analyses.choice.live import ChoiceEvidence
from contingo.designs.choosers import choice_record
from contingo.stats.two_options import credible_limits, first_is_better

CHOICE = {"choice": "choice"}


def analysed(columns, **settings):
    session = Session("1", {}, np.array([[0.0, 1.0]]), trials=pl.DataFrame(columns))
    return analyze_choice(Record((Subject("mouse", (session,)),)), CHOICE | settings)


def test_the_papers_vanishing_stimulus():
    table = {"choice": [1] * 613, "tone": [2, 6] * 300 + [18, 6] * 6 + [18]}
    settings = {"stimulus": "tone", "change": {"tone": 18}}
    weak = analysed(table, **settings)["stimuli"].filter(stimulus="2")
    assert weak["probability"][4] == pytest.approx(0.083, abs=5e-4)
    assert weak["ndkl_nats"][[4, 10]].to_list() == pytest.approx([-2.03, -5.72], abs=5e-3)
    strong = analysed(table, **settings, stimulus_prior=[5, 5])["stimuli"].filter(stimulus="2")
    assert strong["probability", "ndkl_nats"].row(10) == pytest.approx((0.238, -1.59), abs=5e-3)
    assert (strong["ndkl_nats"] < -1.92).arg_true()[0] + 1 == 13


def test_stability_is_missing_where_significance_is_impossible():
    nats = analysed({"choice": [1] * 6}, stated=0.5)["trials"]["ndkl_nats"]
    assert nats.is_null().to_list() == [True] * 4 + [False] * 2
    assert nats[4] == pytest.approx(2.03, abs=5e-3)


def test_change_from_a_baseline_by_hand():
    row = analysed({"choice": [1] * 30 + [0] * 10}, change={"trial": 31})["subjects"].row(0, named=True)
    before, after = 30.5 / 31, 0.5 / 11
    assert (row["probability"], row["after_probability"]) == pytest.approx((before, after))
    assert row["change_ndkl_nats"] == pytest.approx(
        -7.5 * stats.entropy([after, 1 - after], [before, 1 - before])
    )


@pytest.mark.parametrize("mass", [0.5, 0.95, 0.999])
def test_quick_limits_match_scipy(mass):
    alphas, betas = (grid.ravel() for grid in np.meshgrid(*[[0.5, 24.5, 25.5, 60.5, 200.5, 1e6]] * 2))
    assert np.allclose(
        credible_limits(Beta(alphas, betas), mass),
        stats.beta.interval(mass, alphas, betas),
        rtol=0,
        atol=5e-5,
    )


def test_the_thompson_probability_matches_an_integral():
    random = np.random.default_rng(0)
    chosen, rewarded = random.integers(2, size=(2, 300)).astype(float)
    rewarded[7] = np.nan
    found = first_is_better(chosen, rewarded)
    for trial in (0, 1, 2, 9, 299):
        first, second = (
            stats.beta(
                *(
                    0.5 + np.sum((chosen == option)[:trial] & (rewarded == result)[:trial])
                    for result in (1, 0)
                )
            )
            for option in (1, 0)
        )
        assert found[trial] == pytest.approx(
            second.cdf(first.ppf(np.arange(0.5, 20_000) / 20_000)).mean(), abs=1e-4
        )


@pytest.mark.parametrize("correlation", [0, 0.3])
@pytest.mark.parametrize("stated", [None, 0.7])
def test_stable_choosers_raise_few_alarms(correlation, stated):
    design = {"blocks": [{"trials": 500, "chooses": 0.7}] * 2, "correlation": correlation, "animals": 100}
    subjects = analyze_choice(choice_record(design), CHOICE | {"stated": stated, "change": {"phase": 2}})[
        "subjects"
    ]
    assert (
        max(subjects["trial_detected"].count(), subjects["changed"].sum(), (subjects["changes"] > 0).sum())
        <= 5
    )


def test_stable_takes_evidence_and_not_only_its_absence():
    assert analysed({"choice": [1, 1, 0, 1] * 3})["subjects"]["stable", "trial_settled"].row(0) == (
        None,
        None,
    )
    design = {"blocks": [{"trials": 300, "chooses": 0.8}], "correlation": 0.3, "animals": 20}
    assert analyze_choice(choice_record(design), CHOICE)["subjects"]["stable"].sum() >= 18
    drifting = {"blocks": [{"trials": 100, "chooses": 0.55}, {"trials": 300, "chooses": 0.85}], "animals": 20}
    assert analyze_choice(choice_record(drifting), CHOICE)["subjects"]["stable"].sum() <= 2


def test_a_wrong_stated_probability_is_found():
    record = choice_record({"blocks": [{"trials": 300, "chooses": 0.7}], "correlation": 0.3, "animals": 10})
    assert analyze_choice(record, CHOICE | {"stated": 0.9})["subjects"]["stable"].to_list() == [False] * 10


@pytest.mark.parametrize("high", [1.0, 0.85])
def test_serial_reversals_are_placed(high):
    blocks = [{"trials": 300, "chooses": p, "pays": [p, 0.5]} for p in (high, 1 - high, high)]
    changes = analyze_choice(choice_record({"blocks": blocks}), CHOICE)["changes"].filter(reversal=True)
    assert changes.filter(method="calibrated")["trial"].to_list() == pytest.approx([301, 601], abs=8)
    assert changes.filter(method="change_point_2004")["trial"].is_between(293, 309).any()


def test_falling_to_indifference_is_a_change_and_no_reversal():
    design = {"blocks": [{"trials": 300, "chooses": 0.9}, {"trials": 300}], "animals": 20}
    subjects = analyze_choice(choice_record(design), CHOICE | {"change": {"phase": 2}})["subjects"]
    assert subjects["changed"].all()
    assert subjects["reversed"].sum() <= 2


@pytest.mark.parametrize("stated", [None, 0.6])
def test_live_equals_batch_in_constant_memory(stated):
    record = choice_record({"blocks": [{"trials": 150, "chooses": 0.8}, {"trials": 100, "chooses": 0.2}]})
    findings = analyze_choice(record, CHOICE | {"stated": stated, "change": {"phase": 2}})
    live, sizes = ChoiceEvidence(stated=stated), []
    for row in findings["trials"].iter_rows(named=True):
        if row["trial"] == 151:
            assert live.stable == findings["subjects"]["stable"][0]
            live.begin_change()
        live.choice(row["choice"])
        assert (live.probability, live.e_value) == pytest.approx((row["probability"], row["e_value"]))
        if row["trial"] > (5 if stated else 150):
            assert live.ndkl_nats == pytest.approx(row["ndkl_nats"])
        sizes.append(len(pickle.dumps(live)))
    assert live.detected == findings["subjects"]["change_trial_detected"][0]
    assert sizes[-1] < sizes[0] + 100


@pytest.mark.parametrize(
    ("values", "settings", "dropped"),
    [
        ([1.0, -1.0, 1.0, None], {}, 1),
        ([True, False, True], {}, 0),
        (["Left", "RIGHT ", "none", "left"], {"options": ["left", "right"]}, 1),
        ([0, 2, 1, 0], {"options": [0, 1]}, 1),
        ([1, 1, 1], {"flip": {"trial": 2}}, 0),
    ],
)
def test_choices_as_labs_code_them(values, settings, dropped):
    findings = analysed({"choice": values}, **settings)
    assert findings["trials"]["choice"].to_list() == [True, False, True]
    assert len(findings.notes) == dropped


def test_choices_from_events():
    events = {"left": np.array([1.0, 5.0]), "right": np.array([2.0])}
    record = Record((Subject("mouse", (Session("1", events, np.array([[0.0, 9.0]])),)),))
    assert analyze_choice(record, {"options": ["left", "right"]})["trials"]["choice"].to_list() == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        ([-1, 0, 1], {}, "Name the two options"),
        (["left", "right"], {"options": ["left", "rihgt"]}, "Did you mean 'right'"),
        ([0, 1], {"stimulus": "tone"}, "no trial table has a column 'tone'"),
        ([0, 1], {"change": {"phase": "late"}}, "no trial has phase = 'late'"),
    ],
)
def test_ambiguous_choices_are_refused(values, settings, message):
    with pytest.raises(InputError, match=message):
        analysed({"choice": values}, **settings)
