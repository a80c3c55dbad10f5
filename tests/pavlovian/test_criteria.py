"""Published criteria and group statistics, on counts chosen by hand."""

from itertools import combinations
from math import comb

import numpy as np
import polars as pl
import pytest
from pavlovian_records import analysed, one_animal, session, simulated
from pytest import approx
from scipy import stats

import contingo as cg
from contingo.stats.survival import kaplan_meier, log_rank_p, median_time


def criteria(cue_counts, pre_counts):
    ons = np.arange(1, len(cue_counts) + 1) * 100.0 - 10
    pokes = [
        on + shift + (k + 1) / 10
        for on, *counts in zip(ons, pre_counts, cue_counts, strict=True)
        for shift, count in zip((-10, 0), counts, strict=True)
        for k in range(count)
    ]
    record = one_animal(session(T_on=ons, T_off=ons + 10, outcome=ons + 10, poke=pokes))
    return dict(analysed(record, response="poke")["criteria"].select("criterion", "trial").rows())


def test_cumulative_difference_counts_from_the_last_minimum():
    # The record runs -2, -1, -2, 8, 18, 19: more than 20 above trial 3 at trial 6.
    assert criteria([0, 1, 0, 10, 10, 1, 0], [2, 0, 1, 0, 0, 0, 0])["cumulative_difference"] == 7


def test_three_of_four():
    assert criteria([1, 0, 0, 1, 0, 1, 1], [0] * 7)["gibbon_balsam"] == 4


def test_harris_and_gallistel_count_afresh_from_a():
    # With one response in each cue from trial 3, D = ln 10 - 0.9 = 1.40, and n grows by a half.
    found = criteria([0, 0, 1, 1, 1, 1], [1, 0, 0, 0, 0, 0])
    assert [found[f"harris_gallistel_{letter}"] for letter in "abc"] == [3, 4, 5]


def test_appeared_and_decisive_must_hold_to_the_end():
    # After trial 2 the cue's estimate is 1.5 / 20 against 30.5 / 180. Trial 3 puts it ahead for good.
    found = criteria([1, 0, 6, 20], [0, 30, 0, 0])
    assert (found["appeared"], found["decisive"]) == (3, 4)


def test_kaplan_meier_equals_scipys():
    random = np.random.default_rng(0)
    times, happened = random.integers(1, 20, 40), random.random(40) < 0.7
    reference = stats.ecdf(stats.CensoredData.right_censored(times, ~happened)).sf
    assert kaplan_meier(times, happened)[1] == approx(reference.probabilities)


@pytest.mark.parametrize(
    ("happened", "median"), [([1, 1, 1, 1], 25), ([1, 0, 1, 1], 30), ([1, 0, 0, 0], None)]
)
def test_the_median_counts_non_learners(happened, median):
    assert median_time(np.array([10, 20, 30, 40]), np.array(happened, dtype=bool)) == median


def test_the_log_rank_test_is_exact_in_small_groups_and_classical_in_large():
    everyone = np.ones(3, dtype=bool)
    assert log_rank_p(np.array([1, 2, 3]), everyone, np.array([9, 9, 9]), ~everyone) == approx(2 / 20)
    random = np.random.default_rng(1)
    groups = [
        (times.clip(max=150), times < 150) for times in (random.geometric(p, 80) for p in (0.01, 0.014))
    ]
    classical = stats.logrank(*(stats.CensoredData.right_censored(times, ~seen) for times, seen in groups))
    assert log_rank_p(*groups[0], *groups[1]) == approx(classical.pvalue, abs=0.015)


@pytest.mark.parametrize(("size", "other_size"), [(1, 1), (1, 40), (5, 6), (9, 4), (7, 7)])
def test_the_log_rank_p_is_the_share_of_all_splits_as_extreme(size, other_size):
    times = np.random.default_rng(size).integers(1, 12, size + other_size)
    times, seen = times.clip(max=9), times < 9
    hazards = {time: np.sum(seen & (times == time)) / np.sum(times >= time) for time in set(times)}
    scores = [
        event - sum(hazard for when, hazard in hazards.items() if when <= time)
        for time, event in zip(times, seen, strict=True)
    ]
    share = np.mean(
        [abs(sum(group)) >= abs(sum(scores[:size])) - 1e-9 for group in combinations(scores, size)]
    )
    assert log_rank_p(times[:size], seen[:size], times[size:], seen[size:]) == approx(share)


def test_sixteen_learners_against_sixteen_others_are_one_split_of_all_or_its_mirror():
    everyone = np.ones(16, dtype=bool)
    assert log_rank_p(np.arange(16), everyone, np.full(16, 99), ~everyone) == approx(2 / comb(32, 16))


def test_group_tables_count_animals_and_pad_with_blanks():
    groups = {"fast": (4, 2, 1), "none": (3, 1, 999)}
    subjects = [
        cg.Subject(f"{group}{number}", animal.sessions, group)
        for group, (animals, sessions, onset) in groups.items()
        for number, animal in enumerate(
            simulated(
                sessions=sessions, animals=animals, responder={"cue_gain": 20, "onset_trial": onset}
            ).subjects
        )
    ]
    found = analysed(cg.Record(tuple(subjects)))
    assert found["groups"].select("animals", "learned").rows() == [(4, 4), (3, 0)]
    assert found["group_comparisons"].select("verdict", "log_rank_p").row(0) == ("learned", approx(1 / 35))
    rates = found["sessions"].filter(group="fast", session_number=2)["cue_rate_per_s"]
    curve = found["group_sessions"].filter(group="fast", session_number=2, measure="cue_rate_per_s")
    assert curve.select("animals", "mean", "sem").row(0) == approx((4, rates.mean(), stats.sem(rates)))
    prism = found["prism/cue_rate_per_s"]
    assert prism.columns[5:] == ["none: none0", "none: none1", "none: none2", "none: (blank 4)"]
    assert prism.row(1) == (2, *rates, None, None, None, None)
    assert found["wide"].select(pl.col("cue_rate_per_s_2")).to_series().to_list() == [
        *rates,
        None,
        None,
        None,
    ]


def test_cues_whose_column_names_would_clash_each_keep_their_own():
    cues = {
        name: {"on": f"{cue}_on", "off": f"{cue}_off"} for name, cue in [("tone", "T"), ("tone_pre", "B")]
    }
    settings = {"cues": cues, "outcome": "outcome", "response": "poke", "sham_draws": 0}
    found = cg.analyze_pavlovian(simulated(trials="!15T+/15B-"), settings)
    first = found["sessions"].filter(session_number=1)
    assert found["wide"]["tone_pre_cue_rate_per_s_1"].equals(first.filter(cue="tone")["pre_cue_rate_per_s"])
    assert found["wide"]["tone_pre_cue_rate_per_s-2_1"].equals(first.filter(cue="tone_pre")["cue_rate_per_s"])
