import numpy as np
import polars as pl
import pytest
from scipy.special import betainc, betaln

from contingo.common.errors import InputError
from contingo.stats.causal_support import causal_strength, causal_support


def test_the_tabulated_values(shared_data):
    table = pl.read_csv(shared_data / "published/perales_shanks_2007.csv", infer_schema_length=None)
    cells = [table[cell] for cell in "abcd"]
    assert table.height == 114
    assert causal_support(*cells) == pytest.approx(table["support_noisy_or"].to_numpy(), abs=0.03)
    preventive = causal_support(*cells, link="preventive")
    assert preventive == pytest.approx(table["support_noisy_and_not"].to_numpy(), abs=0.03)


@pytest.mark.parametrize("link", ["generative", "preventive"])
@pytest.mark.parametrize("prior", ["uniform", "sparse_strong"])
@pytest.mark.parametrize("cells", [(6, 2, 2, 6), (0, 16, 12, 4), (60, 0, 55, 5), (0, 0, 0, 0)])
def test_against_the_integral_as_published(cells, link, prior):
    a, b, c, d = cells
    nodes, masses = np.polynomial.legendre.leggauss(120)
    w0, w1 = np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2)
    sparse = 5 * (prior != "uniform")
    if link == "generative":
        chance = 1 - (1 - w0) * (1 - w1)
        linked = np.exp(-sparse * (w0 + 1 - w1)) + np.exp(-sparse * (1 - w0 + w1))
        unlinked = np.exp(-sparse * w0) + np.exp(-sparse * (1 - w0))
    else:
        chance = w0 * (1 - w1)
        unlinked = np.exp(-sparse * (1 - w0))
        linked = unlinked * (np.exp(-sparse * w1) + np.exp(-sparse * (1 - w1)))

    def mean(chance, density, of=1):
        likelihood = chance**a * (1 - chance) ** b * w0**c * (1 - w0) ** d
        return masses @ (of * likelihood * density) @ masses / (masses @ density @ masses)

    support = np.log(mean(chance, linked * np.exp(-4 * sparse * (1 - w1))) / mean(w0, unlinked))
    assert causal_support(*cells, link=link, prior=prior) == pytest.approx(support, abs=1e-9)
    strength = mean(chance, linked, w1) / mean(chance, linked)
    assert causal_strength(*cells, link=link, prior=prior) == pytest.approx(strength, abs=1e-9)


def test_a_million_observations():
    """The chance with the cause is uniform from w0 to 1, which leaves one smooth integral over w0."""
    a, b, c, d = 150_400, 349_600, 150_000, 350_000
    nodes, masses = np.polynomial.legendre.leggauss(200)
    w0 = 0.3 + 0.008 * nodes
    density = np.exp(c * np.log(w0) + d * np.log1p(-w0) + betaln(a + 1, b + 1) - betaln(a + c + 1, b + d + 1))
    expected = np.log(0.008 * masses @ (density * betainc(b + 1, a + 1, 1 - w0) / (1 - w0)))
    assert causal_support(a, b, c, d) == pytest.approx(expected, abs=1e-7)


def test_arrays_broadcast_and_missing_stays_missing():
    support = causal_support([[1, np.nan]], 0, 0, [[1], [1]])
    assert support.shape == (2, 2)
    assert support[:, 0] == pytest.approx(np.log(2))
    assert np.isnan(support[:, 1]).all()


@pytest.mark.parametrize("a", [-1, 0.5, np.inf, "many", [1, 2, 3]])
def test_what_is_no_count_is_refused(a):
    with pytest.raises(InputError):
        causal_support(a, [1, 2], 1, 1)
