"""Figures printed in Gallistel & Latham 2022, or recomputed by hand where they are misprinted."""

import numpy as np
from pytest import approx

import contingo as cg


def test_one_trial_a_day():
    assert cg.available_information(86400) == approx(19.7, abs=0.05)
    assert cg.association(2, 86400) == approx(15.4, abs=0.05)
    assert cg.contingency(2, 86400) == approx(0.78, abs=0.005)


def test_evidence_at_one_trial_learning():
    assert cg.ndkl(cg.kl_exponential(294, 1), 1, 1) == approx(2.34, abs=0.005)
    assert cg.kl_exponential(1.5, 1) == approx(0.0721, abs=0.00005)


def test_association_after_the_first_reinforcer():
    minute = 60
    assert cg.association(2 * minute, 60 * minute) == approx(4.9, abs=0.05)
    assert cg.association(2 * minute, minute / 0.36) == approx(0.47, abs=0.005)
    assert cg.association(2 * minute, minute / 0.074) == approx(2.8, abs=0.05)
    flat = cg.Gamma(0, 0).update([1, 2, 3, 4, 5, 6, 7, 8, 9, 120])
    assert cg.change_variable(flat.mean, "rate", "mean_wait") == approx(16.5)


def absences(prior):
    estimates = prior.trace(np.zeros(20)).mean
    return estimates, cg.ndkl(cg.kl_bernoulli(estimates, 0.5), np.arange(1, 21))


def test_a_stimulus_that_stops_coming_under_jeffreys_prior():
    estimates, nats = absences(cg.Beta.jeffreys())
    assert estimates[4] == approx(0.083, abs=0.0005)
    assert nats[[4, 10]] == approx([2.03, 5.72], abs=0.005)
    assert cg.ndkl_to_p(nats[10]) == approx(0.0007, abs=0.00005)


def test_a_stimulus_that_stops_coming_under_an_informative_prior():
    estimates, nats = absences(cg.Beta.from_guess(0.5, ghosts=10))
    assert estimates[10] == approx(0.238, abs=0.0005)
    assert nats[10] == approx(1.59, abs=0.005)
    assert np.argmax(nats > 1.92) + 1 == 13


def test_criteria_in_nats():
    assert cg.p_to_ndkl([0.05, 0.01]) == approx([1.92, 3.32], abs=0.005)
    assert cg.ndkl_to_odds(cg.p_to_ndkl(0.05)) == approx(19)
    assert cg.odds_to_ndkl(99) == approx(3.32, abs=0.005)
    assert cg.ndkl_to_p(3.0, parameters=2) == approx(np.exp(-3))
    assert cg.ndkl(1, 1, unit="bits") == approx(1.443, abs=0.0005)


def test_the_papers_informative_prior_is_worth_eight_ghost_data():
    prior = cg.NormalGamma.from_guess(sd=0.3, ghosts=8)
    assert (prior.mu, prior.nu, prior.alpha, prior.beta) == approx((0, 0, 4, 0.36))


def test_harris_and_gallistels_example():
    divergence = cg.kl_exponential(5 / 20, 5 / 1000)
    assert (divergence, cg.effective_n(5, 5), cg.ndkl(divergence, 5, 5)) == approx(
        (2.93, 2.5, 7.33), abs=0.005
    )
