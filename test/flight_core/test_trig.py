import math

import numpy as np

from flight_core.trig import atan2, sin_cos


def test_sine_and_cosine_match_the_c_library():
    random = np.random.default_rng(0)
    angles = np.concatenate(
        [random.uniform(-7, 7, 50_000), random.uniform(-1e5, 1e5, 5000), np.arange(-16, 17) * math.pi / 4]
    )
    sine, cosine = sin_cos(angles)
    assert np.abs(sine - np.sin(angles)).max() < 4e-16
    assert np.abs(cosine - np.cos(angles)).max() < 4e-16
    assert sin_cos(0.0) == (0.0, 1.0)


def test_atan2_matches_the_c_library_at_any_scale():
    random = np.random.default_rng(0)
    y, x = random.normal(size=(2, 50_000)) * 10.0 ** random.uniform(-100, 100, 50_000)
    y *= 10.0 ** random.uniform(-6, 0, 50_000)
    for a, b in ((y, x), (x, y)):
        assert np.abs(atan2(a, b) / np.arctan2(a, b) - 1.0).max() < 1e-15


def test_atan2_on_the_axes_and_of_nan():
    points = [(0.0, 0.0), (0.0, 2.0), (2.0, 0.0), (0.0, -2.0), (-2.0, 0.0)]
    assert [atan2(y, x) for y, x in points] == [math.atan2(y, x) for y, x in points]
    assert np.isnan([atan2(math.nan, 1.0), atan2(1.0, math.nan)]).all()
