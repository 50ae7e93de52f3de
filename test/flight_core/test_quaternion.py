"""Against transforms3d."""

import math

import numpy as np
from helpers.kernels import draws, euler, gap, rotation_gap
from transforms3d import quaternions as oracle
from transforms3d.euler import quat2euler

from flight_core import quaternion
from flight_core.quaternion import NO_ROTATION, Quat
from flight_core.vector import Vec3

ROUNDING = 1e-14
RANDOM = [Quat(*(row / np.linalg.norm(row)).tolist()) for row in draws(200, 4)]
ROTATIONS = RANDOM + [Quat(*row) for row in np.eye(4).tolist()] + [Quat(0.5, 0.5, -0.5, 0.5), Quat(0.0, 0.6, 0.0, 0.8)]


def test_products_and_inverses():
    for a, b in zip(ROTATIONS, reversed(ROTATIONS), strict=True):
        assert gap(quaternion.multiply(a, b), oracle.qmult(a, b)) < ROUNDING
        assert gap(quaternion.conjugate(a), oracle.qinverse(a)) < ROUNDING
        assert gap(quaternion.normalised(Quat(*(3.0 * each for each in a))), a) < ROUNDING


def test_turning_vectors():
    v = Vec3(0.3, -1.2, 2.0)
    for q in ROTATIONS:
        matrix = oracle.quat2mat(q)
        assert gap(quaternion.rotate(q, v), matrix @ v) < ROUNDING
        assert gap(quaternion.unrotate(q, v), matrix.T @ v) < ROUNDING
        assert gap(quaternion.z_axis(q), matrix[:, 2]) < ROUNDING


def test_a_rotation_comes_back_from_its_axes_even_at_half_turns():
    for q in ROTATIONS:
        axes = (Vec3(*column) for column in oracle.quat2mat(q).T.tolist())
        assert rotation_gap(quaternion.from_axes(*axes), q) < ROUNDING


def test_yaw():
    for q in RANDOM:
        yaw = quat2euler(q)[2]
        assert abs(quaternion.yaw_of(q) - yaw) < 100 * ROUNDING
        assert gap(quaternion.from_yaw(yaw), euler(yaw=yaw)) < ROUNDING


def test_a_small_rotation_is_right_to_third_order():
    angle = Vec3(0.01, -0.02, 0.02)
    assert gap(quaternion.from_small_rotation(angle), oracle.axangle2quat(angle, 0.03)) < 0.03**3 / 24


def test_what_counts_as_a_rotation():
    assert quaternion.is_rotation(Quat(0.71, 0.0, 0.0, -0.71))
    for q in (NO_ROTATION, Quat(0.0, 0.0, 0.0, 0.0), Quat(1.0, 1.0, 0.0, 0.0), Quat(math.inf, 0.0, 0.0, 0.0)):
        assert not quaternion.is_rotation(q)


def test_normalising_nothing_gives_nothing_rather_than_raising():
    assert quaternion.normalised(Quat(0.0, 0.0, 0.0, 0.0)) == (0.0, 0.0, 0.0, 0.0)
