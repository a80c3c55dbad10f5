import numpy as np
from pytest import approx

import contingo as cg


def test_a_rise_and_a_fall_are_found_where_they_are():
    values = np.repeat([0, 3, 0], [700, 80, 80]) + np.random.default_rng(0).normal(size=860)
    shifts = cg.calibrated_changes(values)
    assert [shift.sign for shift in shifts] == [1, -1]
    assert [shift.onset for shift in shifts] == approx([701, 781], abs=2)


def test_a_steady_series_rarely_shows_a_change():
    series = np.random.default_rng(1).poisson(2, (600, 300))
    assert np.mean([bool(cg.calibrated_changes(values)) for values in series]) <= 0.05
