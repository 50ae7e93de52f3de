import numpy as np
import pytest
from helpers.kernels import draws, gap

from flight_core.vector import ZERO, Vec3, add, cross, distance_to_segment, dot, limit_norm, norm, unit


def test_products_and_lengths_match_numpy():
    for row in draws(50, 6):
        a, b = Vec3(*row[:3]), Vec3(*row[3:])
        assert gap(cross(a, b), np.cross(a, b)) < 1e-14
        assert (dot(a, b), norm(a)) == pytest.approx((np.dot(a, b), np.linalg.norm(a)), abs=1e-14)
        assert gap(unit(a), a / np.linalg.norm(a)) < 1e-15


def test_zero_has_no_direction():
    assert unit(ZERO) == limit_norm(ZERO, 0.0) == ZERO


def test_limit_norm_shortens_only_what_is_too_long():
    assert limit_norm(Vec3(3.0, 0.0, -4.0), 6.0) == (3.0, 0.0, -4.0)
    assert limit_norm(Vec3(3.0, 0.0, -4.0), 2.5) == (1.5, 0.0, -2.0)


@pytest.mark.parametrize(
    ("x", "end_x", "distance"), [(1.0, 2.0, 4.0), (-3.0, 2.0, 5.0), (5.0, 2.0, 5.0), (3.0, 0.0, 5.0)]
)
def test_distance_beside_before_and_beyond_a_segment_and_from_a_point(x, end_x, distance):
    assert distance_to_segment(Vec3(x, 4.0, 0.0), ZERO, Vec3(end_x, 0.0, 0.0)) == distance


def test_add_is_axis_by_axis():
    assert add(Vec3(1.0, 2.0, 3.0), Vec3(10.0, 20.0, 30.0)) == (11.0, 22.0, 33.0)
