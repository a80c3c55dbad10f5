from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import contingo as cg


def slow_cuts(data, test):
    """Try every point at every length. ``test`` gives the cut within a stretch, or 0."""
    cuts, start, end = [], 0, 2
    while end <= len(data):
        if cut := test(data[start:end]):
            start += cut
            cuts.append(start)
            end = start + 1
        end += 1
    return cuts


def binomial_cut(counts):
    total, size = int(counts.sum()), len(counts)
    gaps = [abs(int(counts[:k].sum()) - Fraction(k * total, size)) for k in range(1, size)]
    cut = gaps.index(max(gaps)) + 1
    after, share = counts[cut:].sum(), 1 - cut / size
    ratio = stats.binom.cdf(after, total, share) / stats.binom.sf(after - 1, total, share)
    return cut if abs(np.log10(ratio)) > 1.3 else 0


def ndkl_cut(waits):
    counts = np.arange(1, len(waits))
    divergences = cg.kl_exponential(counts / np.cumsum(waits)[:-1], 1 / waits.mean())
    nats = cg.ndkl(divergences, counts, len(waits))
    return int(np.argmax(nats)) + 1 if nats.max() > 4 else 0


@pytest.mark.parametrize("seed", range(8))
def test_both_methods_equal_their_slow_definitions(seed):
    generator = np.random.default_rng(seed)
    rates = np.repeat([0.3, 4, 0.1, 1.5], 30)
    counts, waits = generator.poisson(rates), generator.exponential(1 / rates)
    assert cg.change_points(counts, 1.3).tolist() == slow_cuts(counts, binomial_cut) != []
    assert cg.parse_rates(waits, 4).tolist() == slow_cuts(waits, ndkl_cut) != []


@pytest.mark.parametrize("counts", [[], [4], [0] * 9, [2] * 9])
def test_a_flat_record_has_no_change(counts):
    assert cg.change_points(counts).tolist() == []


def test_the_records_of_gallistel_fairhurst_and_balsam(shared_data):
    def record(name):
        return np.loadtxt(shared_data / "published" / "gallistel_2004" / f"{name}.csv", skiprows=1)

    assert cg.change_points(record("eyeblink"), 2).tolist() == [65, 259, 411, 419]
    assert cg.change_points(record("plusmaze"), 1.3).tolist() == [22, 36]
    assert cg.change_points_in_waits(record("matching"), 2).tolist() == [70, 137, 190]
