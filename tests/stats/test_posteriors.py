from dataclasses import astuple
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, stats

import contingo as cg

CASES = st.one_of(
    st.tuples(st.sampled_from([cg.Beta.jeffreys(), cg.Beta(5, 2)]), st.lists(st.booleans(), min_size=1)),
    st.tuples(
        st.sampled_from([cg.Gamma.jeffreys(), cg.Gamma(2, 9)]), st.lists(st.floats(0, 1e4), min_size=1)
    ),
    st.tuples(
        st.sampled_from([cg.NormalGamma.jeffreys(), cg.NormalGamma(3, 2, 4, 0.36)]),
        st.lists(st.floats(-100, 100), min_size=1),
    ),
)


@given(CASES)
def test_batch_single_updates_and_trace_agree(case):
    prior, data = case
    trace = prior.trace(data)
    assert astuple(reduce(type(prior).update, data, prior)) == approx(astuple(prior.update(data)), abs=1e-9)
    for seen in range(len(data)):
        assert astuple(trace[seen]) == approx(astuple(prior.update(data[: seen + 1])), abs=1e-9)


def test_data_near_a_billion_lose_no_digits():
    data = 1e9 + np.random.default_rng(0).normal(size=500)
    exact = [Fraction(value) for value in data]
    mean = sum(exact) / 500
    squares = float(sum((value - mean) ** 2 for value in exact))
    prior = cg.NormalGamma.jeffreys()
    assert prior.update(data).beta == approx(squares / 2, rel=1e-12)
    assert prior.trace(data).beta[-1] == approx(squares / 2, rel=1e-12)
    assert reduce(cg.NormalGamma.update, data, prior).beta == approx(squares / 2, rel=1e-6)
    assert prior.trace(data).mean[-1] == approx(float(mean), abs=1e-6)


def test_an_improper_posterior_has_no_estimate_and_says_so():
    assert np.isnan(cg.Gamma.jeffreys().mean)
    trace = cg.NormalGamma.jeffreys().trace([1, 3])
    assert trace.mean == approx([np.nan, 2], nan_ok=True)
    assert np.isnan(trace[0].interval()).all()
    assert "improper" in repr(trace[0])
    assert "improper" not in repr(trace[1])
    assert np.isnan(cg.Gamma.jeffreys().log_marginal_likelihood([1, 2]))


def test_jeffreys_intervals_for_a_normal_sample_are_the_classical_ones():
    data = np.random.default_rng(1).normal(2, 0.4, 12)
    posterior = cg.NormalGamma.jeffreys().update(data)
    assert posterior.sd == approx(data.std(ddof=1))
    assert posterior.interval() == approx(tuple(stats.ttest_1samp(data, 0).confidence_interval()))
    variances = 11 * data.var(ddof=1) / stats.chi2.ppf([0.975, 0.025], 11)
    assert posterior.interval(of="sd") == approx(np.sqrt(variances))


def test_intervals_under_a_change_of_variable():
    assert cg.Beta(1, 1).interval(0.5, of="odds") == approx((1 / 3, 3))
    assert cg.Gamma(1, 2).interval(0.5, of="mean_wait") == approx((2 / np.log(4), 2 / np.log(4 / 3)))
    assert cg.change_variable([3, np.inf], "odds", "probability") == approx([0.75, 1])
    assert cg.change_variable(4, "precision", "sd") == 0.5
    with pytest.raises(cg.InputError, match="cannot be changed"):
        cg.change_variable(1, "odds", "sd")


def draws(posterior, count=200_000):
    generator = np.random.default_rng(2)
    precisions = generator.gamma(posterior.alpha, 1 / posterior.beta, count)
    return generator.normal(posterior.mu, (posterior.nu * precisions) ** -0.5), precisions


@pytest.mark.parametrize("count", [5, 60, 20_000])
def test_coefficient_of_variation_against_sampling(count):
    posterior = cg.NormalGamma.jeffreys().update(np.random.default_rng(3).normal(2, 0.4, count))
    means, precisions = draws(posterior)
    low, high = posterior.interval(0.9, of="coefficient_of_variation")
    ratios = np.where(means > 0, precisions**-0.5 / means, np.inf)
    limits = (low, posterior.coefficient_of_variation, high)
    assert [np.mean(ratios < limit) for limit in limits] == approx([0.05, 0.5, 0.95], abs=0.004)


def test_stopping_when_the_interval_is_narrow_enough():
    data, prior = np.random.default_rng(4).normal(2, 0.4, 80), cg.NormalGamma.jeffreys()
    needed = prior.data_needed(data, 0.1, of="coefficient_of_variation")
    widths = [np.ptp(prior.update(data[:n]).interval(of="coefficient_of_variation")) for n in range(4, 81)]
    assert needed == 4 + np.argmax(np.array(widths) <= 0.1)
    assert prior.data_needed(data, 0.001) is None


def test_contours_lie_at_their_height_and_enclose_their_mass():
    posterior = cg.NormalGamma(2, 6, 4, 0.5)
    summit = posterior.density(2, 3.5 / 0.5)
    assert posterior.density(*posterior.contour(0.1)) == approx(0.1 * summit)
    level = posterior.density(*posterior.credible_contour(0.9))[0]
    assert np.mean(posterior.density(*draws(posterior)) > level) == approx(0.9, abs=0.003)


def test_marginal_likelihoods_are_integrals_of_likelihood_times_prior():
    # The paper's section 3.6: the four orders of one success in four integrate to 1/5.
    assert 4 * np.exp(cg.Beta(1, 1).log_marginal_likelihood([0, 0, 0, 1])) == approx(1 / 5)
    for prior, data, top in [(cg.Beta(2, 3), [1, 0, 1], 1), (cg.Gamma(2, 3), [0.5, 2], 30)]:
        grid = np.linspace(0, top, 20001)
        area = np.trapezoid(np.exp(prior.log_likelihood(data, grid)) * prior.density(grid), grid)
        assert prior.log_marginal_likelihood(data) == approx(np.log(area), abs=1e-6)
    prior, data = cg.NormalGamma(1, 2, 3, 4), [0.3, 2.5]
    means, precisions = np.linspace(-9, 11, 801)[:, None], np.linspace(0, 8, 801)
    product = np.exp(prior.log_likelihood(data, means, precisions)) * prior.density(means, precisions)
    assert prior.log_marginal_likelihood(data) == approx(np.log(product.sum() * 0.025 * 0.01), abs=1e-4)


def test_predictive_distributions_are_marginal_likelihoods_of_one_datum():
    assert cg.Beta(2, 3).predictive().pmf(1) == approx(0.4)
    for prior in (cg.Gamma(2, 3), cg.NormalGamma(1, 2, 3, 4)):
        assert prior.predictive().logpdf(1.7) == approx(prior.log_marginal_likelihood(1.7))
    assert cg.Gamma(2, 3).predictive(duration=5).pmf(0) == approx(cg.Gamma(2, 3).predictive().sf(5))


def test_two_posteriors_compared():
    assert cg.Beta(2, 1).probability_above(cg.Beta(1, 1)) == approx(2 / 3, abs=1e-9)
    shapes = np.array([0.5, 3, 4000])
    exact = stats.beta.sf(0.5, shapes, 2.5)
    assert cg.Gamma(shapes, 7).probability_above(cg.Gamma(2.5, 7)) == approx(exact, abs=1e-7)
    wide, narrow = stats.t(6, 1, (4 / 6) ** 0.5), stats.t(200, 0.5, 0.01)
    exact = integrate.quad(lambda x: narrow.pdf(x) * wide.sf(x), 0.3, 0.7)[0]
    assert cg.NormalGamma(1, 2, 3, 4).probability_above(cg.NormalGamma(0.5, 100, 100, 1)) == approx(exact)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cg.Beta.jeffreys().update([1, -1]), "0 or 1, but found -1 at position 2"),
        (lambda: cg.Beta.jeffreys().trace([1, None]), "found nan at position 2"),
        (lambda: cg.Gamma.jeffreys().trace([2, -3]), "found -3"),
        (lambda: cg.NormalGamma.jeffreys().update(["a"]), "must be numbers"),
        (lambda: cg.Beta(-1, 1), "alpha must be 0 or more"),
        (lambda: cg.Beta(1, 1).interval(95), "mass must be from 0 to 1"),
        (lambda: cg.Beta(1, 1).interval(of="odd"), "Did you mean 'odds'"),
        (lambda: cg.Beta(1, 1).trace([1, 0]).trace([1, 1]), "single posterior"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(cg.InputError, match=message):
        call()
