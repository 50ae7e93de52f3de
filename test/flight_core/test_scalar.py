import math

import numpy as np
import pytest
from helpers.kernels import NOT_FINITE

from flight_core import scalar
from flight_core.scalar import clip, finite_or, nearest_integer, single, where, wrap_angle
from flight_core.table import same_bits
from flight_core.trig import atan2, sin_cos
from flight_core.vector import ZERO, Vec3

KINDS = pytest.mark.parametrize("kind", [float, np.float32, lambda x: np.array([x])], ids=["float", "float32", "array"])


@KINDS
@pytest.mark.parametrize(("x", "rounded"), [(0.5, 0.0), (1.5, 2.0), (2.5, 2.0), (-0.3, 0.0), (-7.6, -8.0), (2e9, 2e9)])
def test_rounding_is_half_to_even_in_every_scalar_type(kind, x, rounded):
    assert same_bits(np.asarray(nearest_integer(kind(x))).item(), rounded)


@KINDS
@pytest.mark.parametrize("angle", [0.0, 3.0, 3.3, -3.3, 20.0, -50.0])
def test_an_angle_wraps_to_its_remainder_in_every_scalar_type(kind, angle):
    assert wrap_angle(kind(angle)) == pytest.approx(math.remainder(angle, math.tau), abs=1e-5)


@KINDS
def test_single_rounds_to_float32(kind):
    assert np.asarray(single(kind(0.1))).item() == 13421773 / 2**27


def test_where_chooses_lane_by_lane_through_named_and_plain_tuples():
    chosen = where(np.array([True, False]), (Vec3(1.0, 2.0, np.array([3.0, 4.0])),), (ZERO,))
    assert type(chosen[0]) is Vec3
    assert np.array(chosen).tolist() == [[[1.0, 0.0], [2.0, 0.0], [3.0, 0.0]]]


def test_atan2_takes_a_float_beside_an_array():
    assert atan2(1.0, np.array([1.0, -1.0])) == pytest.approx([math.pi / 4, 3 * math.pi / 4])


def test_functions_give_nan_outside_their_domain():
    assert np.isnan([scalar.sqrt(-1.0), *sin_cos(math.inf), wrap_angle(math.inf)]).all()


def test_clip_limits_infinity_and_passes_nan():
    assert same_bits(tuple(clip(x, -1.0, 2.0) for x in (*NOT_FINITE, 0.5)), (math.nan, 2.0, -1.0, 0.5))


def test_only_what_is_not_finite_falls_back():
    assert [finite_or(x, 7.0) for x in (*NOT_FINITE, 1e308, 0.0)] == [7.0, 7.0, 7.0, 1e308, 0.0]
