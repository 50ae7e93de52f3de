import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from flight_core.body import Body, gap_between
from flight_core.quaternion import LEVEL, from_yaw
from flight_core.signals import Odometry
from flight_core.vector import ZERO, Vec3


def test_no_speed_skips_a_contact():
    fast = Odometry(Vec3(3.0, 0.1, 0.0), LEVEL, Vec3(300.0, 0.0, 0.0), ZERO)
    assert gap_between(Body(0.2), fast, Body(0.2), Odometry(ZERO, LEVEL, ZERO, ZERO), 0.02) == pytest.approx(-0.3)


@settings(max_examples=60)
@given(
    st.tuples(*[st.floats(-9, 9)] * 3),
    st.tuples(*[st.sampled_from([0.0, 0.4, np.pi / 2, 2.0, np.pi])] * 2),
    st.tuples(*[st.sampled_from([0.0, 1.0, 3.4])] * 2),
)
def test_the_gap_between_hulls_is_that_of_their_nearest_points(place, yaws, halves):
    a, b = (Odometry(at, from_yaw(yaw), ZERO, ZERO) for at, yaw in zip((Vec3(*place), ZERO), yaws, strict=True))
    axes = np.array([[np.cos(yaw), np.sin(yaw), 0] for yaw in yaws]) * [[1], [-1]]
    least = minimize(lambda s: np.sum((place + s @ axes) ** 2), [0, 0], bounds=[(-h, h) for h in halves], tol=1e-14)
    gap_m = gap_between(Body(0.5, halves[0]), a, Body(0.25, halves[1]), b, 0.0)
    assert gap_m == pytest.approx(np.sqrt(least.fun) - 0.75, abs=1e-4)
