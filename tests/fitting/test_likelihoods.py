import numpy as np
import pytest
from scipy import stats

from contingo.fitting.likelihoods import LIKELIHOODS

VALUES, MEAN, SIZE = np.array([0.0, 1, 7]), np.array([0.2, 0.5, 0.6]), np.array([4.0, 2, 10])


def test_densities_match_scipy():
    expected = {
        "normal": stats.norm.logpdf(VALUES, MEAN, 0.5),
        "count": stats.nbinom.logpmf(VALUES, 2, 2 / (2 + MEAN * SIZE)),
        "binomial": stats.betabinom.logpmf(VALUES, SIZE, 2 * MEAN, 2 * (1 - MEAN)),
    }
    for name, densities in expected.items():
        assert LIKELIHOODS[name].log_density(VALUES, MEAN, SIZE, 0.5) == pytest.approx(densities)
    normal = stats.norm(0.2, 0.5)
    censored = LIKELIHOODS["proportion"].log_density(np.array([0, 0.4, 1]), np.full(3, 0.2), SIZE, 0.5)
    assert censored == pytest.approx([normal.logcdf(0), normal.logpdf(0.4), normal.logsf(1)])


@pytest.mark.parametrize(("name", "size"), [("normal", 1), ("count", 8), ("binomial", 8), ("proportion", 1)])
def test_draws_have_the_expected_mean_and_their_own_spread(name, size):
    likelihood, mean, sizes = LIKELIHOODS[name], np.full(20_000, 0.3), np.full(20_000, float(size))
    drawn = likelihood.draw(np.random.default_rng(0), mean, sizes, 0.5)
    assert drawn.mean() == pytest.approx(size * likelihood.expected(mean, 0.5)[0], rel=0.03)
    assert (
        np.argmax([likelihood.log_density(drawn, mean, sizes, spread).sum() for spread in (0.42, 0.5, 0.6)])
        == 1
    )
