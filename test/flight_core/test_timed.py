from itertools import pairwise

import numpy as np
import pytest
from scipy.interpolate import BPoly

from flight_core.signals import Setpoint
from flight_core.timed import Timed, between, with_velocities
from flight_core.vector import Vec3


@pytest.mark.parametrize("derivatives", [2, 3])
def test_the_way_between_two_points_is_scipys_hermite_polynomial(derivatives):
    ends, fields = np.random.default_rng(1).normal(size=(2, derivatives, 3)), ("position", "velocity", "acceleration")
    first, second = (
        Timed(time_s, Setpoint(**{name: Vec3(*x) for name, x in zip(fields, end.tolist(), strict=False)}))
        for time_s, end in zip((1.0, 3.5), ends, strict=True)
    )
    expected = BPoly.from_derivatives([1.0, 3.5], ends)
    for time_s in (1.0, 1.3, 2.9, 3.5):
        found = between(first, second, time_s)
        assert np.allclose([getattr(found, name) for name in fields], [expected(time_s, order) for order in range(3)])


def test_positions_without_velocities_are_joined_without_overshoot():
    given = [(0.0, 0.0), (0.1, 1.0), (4.0, 1.1), (5.0, 0.5)]
    points = with_velocities([Timed(time_s, Setpoint(Vec3(x, 0.0, 2.0))) for time_s, x in given])
    for first, second in pairwise(points):
        xs = [between(first, second, float(t)).position.x for t in np.linspace(first.time_s, second.time_s)]
        assert xs in (sorted(xs), sorted(xs, reverse=True))
