from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, log, prod

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from contingo.common.errors import InputError
from contingo.stats import graph_evidence as module
from contingo.stats.graph_evidence import Causes, graph_evidence


def weigh(choices, counts, a=1.0, b=1.0, **options):
    """``counts`` maps a pattern's bit mask to its observations with and without the outcome."""
    causes = Causes(choices, np.zeros(len(choices)) + a, np.zeros(len(choices)) + b, **options)
    outcomes, blanks = np.array(list(counts.values()), dtype=float).T.copy()
    found = graph_evidence(causes, np.array(list(counts)), outcomes[None], blanks[None])
    return causes.graphs, found.log_evidence[0], found.means[0], found.error[0]


def by_fractions(graph, counts, a, b, leak=False):
    """Expand the likelihood as a polynomial in the q's, and integrate term by term in exact arithmetic."""
    polynomial = Counter({(0,) * len(graph): 1})
    for pattern, (outcomes, blanks) in counts.items():
        active = np.array([pattern >> cause & 1 for cause in range(len(graph))]) * graph
        active[0] = not (leak and (active[1:] > 0).any())
        chance = [(1, (active < 0) * 1), (-1, abs(active))]
        for factor in [chance] * outcomes + [[(1, 0 * active), *((-c, p) for c, p in chance)]] * blanks:
            expanded = Counter()
            for (powers, coefficient), (sign, more) in product(polynomial.items(), factor):
                expanded[tuple(map(int, more + powers))] += sign * coefficient
            polynomial = expanded

    def integral(extra):
        moments = [
            [
                prod(Fraction(b[i] + k) / Fraction(a[i] + b[i] + k) for k in range(n + (i == extra)))
                for n in range(top + 1)
            ]
            for i, top in enumerate(np.max(list(polynomial), axis=0))
        ]
        return sum(c * prod(moments[i][n] for i, n in enumerate(powers)) for powers, c in polynomial.items())

    evidence = integral(None)
    return log(evidence), [float(1 - integral(i) / evidence) if link else 0 for i, link in enumerate(graph)]


def assert_exact(choices, counts, a, b, leak=False):
    graphs, log_evidence, means, error = weigh(choices, counts, np.array(a), np.array(b), leak=leak)
    assert error == 0
    for graph, found, found_means in zip(graphs, log_evidence, means, strict=True):
        expected, expected_means = by_fractions(graph, counts, a, b, leak)
        assert found == pytest.approx(expected, abs=1e-10)
        assert found_means == pytest.approx(expected_means, abs=1e-10)


pair = st.tuples(st.integers(0, 2), st.integers(0, 2))
shapes = st.lists(st.sampled_from([0.25, 1.0, 6.5]), min_size=4, max_size=4)


@given(
    st.dictionaries(st.sampled_from(range(1, 16, 2)), pair, min_size=1, max_size=3),
    shapes,
    shapes,
    st.booleans(),
)
def test_any_small_graph_matches_exact_arithmetic(counts, a, b, leak):
    assert_exact(((1,), (0, 1), (0, 1, -1), (1, -1)), counts, a, b, leak)


@pytest.mark.parametrize(
    "counts",
    [{1: (0, 5), 3: (12, 15), 7: (3, 0)}, {1: (0, 5), 3: (0, 15), 7: (15, 0)}, {3: (55, 4), 7: (9, 6)}],
)
def test_the_papers_sizes_match_exact_arithmetic(counts):
    assert_exact(((1,), (0, 1), (0, 1, -1)), counts, [0.5, 2.0, 0.125], [3.0, 0.25, 20.0])


def test_cues_side_by_side_match_exact_arithmetic():
    counts = {1: (0, 5), 3: (2, 9), 7: (3, 2), 11: (3, 0), 15: (0, 3), 19: (2, 3)}
    assert_exact(
        ((1,), (0, 1), (1,), (1,), (1,)), counts, [0.5, 2.0, 0.125, 1.0, 4.0], [3.0, 0.25, 20.0, 1.0, 0.5]
    )


def test_long_sums_are_cut_short_without_loss(monkeypatch):
    choices, counts = ((1,), (0, 1), (1,)), {1: (4, 700), 3: (150, 30), 5: (120, 0)}
    _, summed, summed_means, _ = weigh(choices, counts, a=0.5)
    monkeypatch.setattr(module, "summed_evidence", lambda *_: (np.full((1, 2), np.nan), np.zeros((1, 2, 3))))
    _, on_grid, grid_means, error = weigh(choices, counts, a=0.5)
    assert error == 0
    assert summed == pytest.approx(on_grid, abs=1e-9)
    assert summed_means == pytest.approx(grid_means, abs=1e-9)


def test_quadrature_holds_where_the_data_lie_far_out_in_the_prior():
    counts = {3: (14, 0), 5: (14, 0), 7: (2, 0)}
    assert_exact(((1,), (1,), (1,)), counts, [1.0] * 3, [900.0, 400.0, 1.0])


@pytest.mark.parametrize(
    ("alone", "cued"), [((200_000, 600_000), (50_300, 149_700)), ((900, 899_100), (90, 99_910))]
)
def test_a_million_observations_match_a_high_precision_integral(alone, cued):
    """With u = q0 q1 and t = u q2, the weights integrate out to one density for u, and t runs from 0 to u."""
    _, log_evidence, _, error = weigh(((1,), (1,), (1,)), {1: (0, 5), 3: alone, 7: cued})

    def scaled(counts):
        peak = counts[1] / sum(counts)
        width = (peak * (1 - peak) / sum(counts)) ** 0.5
        with mpmath.workdps(30):
            top = float(counts[1] * mpmath.log(peak) + counts[0] * mpmath.log1p(-peak))
        ends = peak - 16 * width, min(peak + 16 * width, 1 - 1e-12)
        return (
            (lambda u: np.exp(counts[1] * np.log(u / peak) + counts[0] * np.log((1 - u) / (1 - peak)))),
            ends,
            top,
        )

    nodes, masses = np.polynomial.legendre.leggauss(200)

    def integrate(function, low, high):
        return (high - low) / 2 * masses @ function(low + (high - low) * (nodes + 1) / 2)

    (outer, outer_ends, outer_top), (inner, (low, high), inner_top) = scaled(alone), scaled(cued)
    below = np.vectorize(lambda u: integrate(inner, low, min(u, high)))
    total = integrate(lambda u: outer(u) * (1 - u**5) / 5 * below(u) / u, *outer_ends)
    assert error == 0
    assert log_evidence[0] == pytest.approx(log(total) + outer_top + inner_top, abs=1e-7)


def test_the_rectified_sum_is_within_its_stated_error():
    """Two weights sum to s with density s up to 1, and half of all sums lie beyond 1."""
    _, log_evidence, _, _ = weigh(((1,), (1,)), {3: (15, 0)}, rectified=True)
    assert log_evidence[0] == pytest.approx(log(1 / 17 + 1 / 2), abs=1e-3)
    _, log_evidence, _, _ = weigh(((1,), (1,), (1,)), {7: (12, 1)}, rectified=True)
    assert log_evidence[0] == pytest.approx(log((1 / 15 - 1 / 16) / 2), abs=1e-3)


def links(graphs, log_evidence):
    posterior = np.exp(log_evidence - log_evidence.max())
    return posterior @ (graphs > 0) / posterior.sum()


def test_sampling_agrees_with_quadrature_within_its_stated_error(monkeypatch):
    choices = ((1,), (0, 1), (0, 1, -1), (0, 1, -1))
    counts = {1: (0, 5), 3: (1, 9), 7: (6, 1), 11: (3, 3), 15: (2, 4)}
    graphs, exact, _, _ = weigh(choices, counts)
    monkeypatch.setattr(module, "MOST_GRID_POINTS", 0)
    _, sampled, _, error = weigh(choices, counts)
    assert 0 < error < 0.004
    assert links(graphs, sampled) == pytest.approx(links(graphs, exact), abs=3 * error)


def test_sampling_follows_the_ridge_between_background_and_context(monkeypatch):
    choices, counts = ((1,), *[(0, 1)] * 3), {1: (0, 5), 3: (400, 1600), 7: (230, 770), 11: (500, 500)}
    graphs, exact, _, _ = weigh(choices, counts)
    monkeypatch.setattr(module, "summed_evidence", lambda *_: (np.full((1, 8), np.nan), np.zeros((1, 8, 4))))
    _, sampled, _, error = weigh(choices, counts)
    assert 0 < error < 0.004
    assert links(graphs, sampled) == pytest.approx(links(graphs, exact), abs=3 * error)


def test_what_cannot_be_sampled_well_is_refused():
    counts = {1: (0, 5), 3: (1000, 9000)} | {3 | 3 << (2 + 2 * pair): (50_000, 50_000) for pair in range(2)}
    with pytest.raises(InputError, match="too tangled"):
        weigh(((1,),) * 6, counts)


def test_eight_cues_are_within_the_stated_error():
    """Four pairs, each seen only together. Given the background's q, the pairs are independent."""
    seen = [(12, 0), (8, 4), (3, 9), (1, 11)]
    counts = {1: (1, 20)} | {1 | 3 << (1 + 2 * pair): seen[pair] for pair in range(4)}
    graphs, log_evidence, _, error = weigh(((1,), *[(0, 1)] * 8), counts)
    q, masses = np.polynomial.legendre.leggauss(40)
    q = (q + 1) / 2

    def pair_factor(outcomes, blanks, linked):
        terms = range(outcomes + 1)
        return sum(
            comb(outcomes, k) * (-1) ** k * q ** (k + blanks) / (k + blanks + 1) ** linked for k in terms
        )

    exact = [
        masses
        @ (
            (1 - q)
            * q**20
            * prod(pair_factor(*seen[i], graph[1 + 2 * i : 3 + 2 * i].sum()) for i in range(4))
        )
        for graph in graphs
    ]
    assert 0 < error < 0.004
    assert links(graphs, log_evidence) == pytest.approx(links(graphs, np.log(exact)), abs=3 * error)
