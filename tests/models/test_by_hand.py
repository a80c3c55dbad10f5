"""Cases worked by hand from the models' equations."""

import pytest
from model_runs import predictions, probes, run, state


def test_van_hamme_wasserman_weakens_the_absent_cue():
    # AB+ gives each 0.15. Then A+ has an error of 0.85: A gains 0.3 x 0.5 of it, and B loses 0.1 x 0.5.
    assert probes("van_hamme_wasserman", "AB+ A+ #A #B #C", context=False) == pytest.approx(
        [0.2775, 0.1075, 0]
    )


def test_kalman():
    # After AB+: w = 1/3 each, C = [[2, -1], [-1, 2]] / 3. A+ has error 2/3 and gain (2, -1) / 5.
    found = run("kalman", "AB+ A+ #A #B", {"drift": 1e-6}, context=False)
    assert found["predictions"]["prediction"].to_list() == pytest.approx([0, 1 / 3, 3 / 5, 1 / 5], abs=1e-5)
    assert state(found, "variance", "B")[-1] == pytest.approx(3 / 5, abs=1e-5)
    assert probes("kalman", "A+ #A", {"drift": 2, "noise": 4}, context=False) == pytest.approx([3 / 7])


def test_latent_causes():
    # After A+, the old cause gives A the chance 2/3 and a new one 1/2: (2/3 x 2/3 + 1/2 x 1/2) / (7/6).
    # A- is then likelier under a new cause (1/4) than the old (2/9), and the two causes cancel out.
    found = run("latent_cause", "A+ A- #A", context=False)
    assert found["predictions"]["prediction"].to_list() == pytest.approx([1 / 2, 25 / 42, 1 / 2])
    assert state(found, "causes", "inferred") == [0, 1, 2]


def test_socr_comparators_act_while_absent():
    # A and B link to the outcome by 0.35 x 0.5, and to each other by 0.35 x 0.35.
    assert probes("socr", "AB+ #A", context=False) == pytest.approx([0.175 - 0.56 * 0.1225 * 0.175])


def test_socr_comparators_help_a_cue_that_never_met_the_outcome():
    # The switch starts at -1, and moves on the one trial on which B is present and A predicts the outcome.
    to_outcome = 0.175 * (1 - 0.35 * 0.22)
    switch = -1 + 0.46 * 0.35 * 0.1225 * to_outcome * 2
    assert probes("socr", "A+ AB- #B", context=False) == pytest.approx([-0.56 * switch * 0.1225 * to_outcome])


def test_socr_at_second_order():
    # Three equal cues: each link of each of two comparators is reduced by way of the third cue.
    link, to_outcome, k2 = 0.1225, 0.175, 0.56
    expected = to_outcome - 2 * k2 * (link - k2 * link * link) * (to_outcome - k2 * link * to_outcome)
    assert probes("socr", "ABC+ #A", {"order": 2}, context=False) == pytest.approx([expected])


def test_rate_estimation_subtracts_the_background():
    # 12 outcomes in 1710 s of context alone, and 3 in 90 s of tone.
    assert probes("rate_estimation", "3T+ 12+ #T #") == pytest.approx([1 - 30 * 12 / 1710, 30 * 12 / 1710])


@pytest.mark.parametrize(
    ("trials", "expected"),
    [("4AB+", [0.5, 0.5]), ("4A+ 4AB+", [1, 0]), ("4A+/4AB-", [1, -1]), ("4AB+ 4A-", [0, 1])],
)
def test_rate_estimation_takes_the_fewest_predictors(trials, expected):
    assert probes("rate_estimation", [trials, "#A #B"]) == pytest.approx(expected, abs=1e-12)


def test_responding_begins_by_the_informativeness_law():
    # After n trials and the next interval, informativeness is (120 n + 90) / 30 n: 3 n + 3 must reach 294.
    gated = predictions("rate_estimation", "100T+", {"gated": True})
    assert gated == pytest.approx([0] * 97 + [1] * 3)


def test_temporal_difference_spreads_value_back_over_the_cue():
    # Two steps of cue. The outcome's error of 1 meets traces of 1 and gamma x trace.
    settings = {"alpha": 0.5, "gamma": 0.8, "trace": 0.5}
    assert probes(
        "temporal_difference", "A+ #A", settings, timing={"cue_s": 2}, context=False
    ) == pytest.approx([0.35])
    late = probes("temporal_difference", "A+ #A", settings, timing={"cue_s": 2, "trace_s": 1}, context=False)
    assert late == pytest.approx([0.35 * 0.4])


def test_outcome_size_sets_the_asymptote():
    assert probes("rescorla_wagner", "A+2.5 #A", context=False) == pytest.approx([0.15 * 2.5])


def test_rates_that_diverge_are_reported():
    assert "swing without limit" in run("rescorla_wagner", "99ABCDEF+", {"alpha": 1}).notes[0].reason
