import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import contingo as cg
from contingo.stats.divergence import holds_from


def test_entropy_and_mutual_information_by_hand():
    assert cg.surprisal([1, 0.25, 0]).tolist() == [0, 2, np.inf]
    assert cg.entropy([[0.5, 0.25, 0.25], [7, 0, 0]]).tolist() == [1.5, 0]
    assert cg.mutual_information([[[5, 0], [0, 5]], [[1, 2], [3, 6]]]) == approx([1, 0])


def test_waits_below_the_resolution_count_as_the_resolution():
    assert cg.informativeness(0, 60) == 600
    assert cg.contingency(0, 60) == 1
    assert np.isnan(cg.contingency(0, 0.05))


@pytest.mark.parametrize(
    ("own", "reference", "divergence"),
    [
        (stats.bernoulli(0.2), stats.bernoulli(0.7), cg.kl_bernoulli(0.2, 0.7)),
        (stats.expon(scale=1 / 3), stats.expon(scale=2), cg.kl_exponential(3, 0.5)),
        (stats.norm(1, 2), stats.norm(-1, 3), cg.kl_normal(1, 4, -1, 9)),
        (stats.norm(1, 2), stats.norm(-1, 2), cg.kl_normal(1, 4, -1)),
    ],
)
def test_divergences_are_mean_log_ratios(own, reference, divergence):
    log = "logpmf" if hasattr(own, "pmf") else "logpdf"
    assert own.expect(lambda x: getattr(own, log)(x) - getattr(reference, log)(x)) == approx(divergence)


def test_signed_ndkl_of_rates_by_hand():
    cue, between = 2.5 / 10, 30.5 / 20
    expected = -(2 / (1 + 2 / 30)) * (math.log(cue / between) + between / cue - 1)
    assert cg.ndkl_of_rates([2, 0, 3], 10, [30, 30, 0], 20) == approx([expected, 0, 0])


def test_the_slope_of_ndkl_is_the_divergence():
    assert cg.ndkl_slope([np.nan, *cg.ndkl(0.3, np.arange(2, 9))]) == approx(0.3)
    assert np.isnan(cg.ndkl_slope([1.0]))


@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 9))
def test_the_binomial_p_is_exact(hits, misses, tenths):
    n, chance = hits + misses, Fraction(tenths, 10)
    masses = [math.comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in range(n + 1)]
    exact = float(min(1, 2 * sum(masses[: hits + 1]), 2 * sum(masses[hits:])))
    assert cg.exact_p_probability(hits, n, float(chance)) == approx(exact, rel=1e-9, abs=1e-290)
    assert cg.exact_p_counts(hits, tenths, misses, 10 - tenths) == approx(exact, rel=1e-9, abs=1e-290)


def test_with_one_wait_each_only_the_exact_p_holds_its_level():
    first, second = np.random.default_rng(0).exponential(size=(2, 200_000))
    nats = cg.ndkl(cg.kl_exponential(1 / first, 1 / second), 1, 1)
    assert np.mean(cg.ndkl_to_p(nats) < 0.05) == approx(0.136, abs=0.003)
    assert np.mean(cg.exact_p_waits(1, first, 1, second) < 0.05) == approx(0.05, abs=0.002)
    assert cg.exact_p_waits(3, 30, 5, 10) == approx(2 * stats.f.sf(5, 6, 10))


def test_holds_from():
    cases = [[], [1, 0], [1, 1], [1, 0, 1, 1]]
    assert [holds_from(np.array(case, dtype=bool)) for case in cases] == [None, None, 1, 3]
