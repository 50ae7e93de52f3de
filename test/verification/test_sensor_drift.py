"""The sensed attitude's drift against its closed forms."""

import math

import pytest
from helpers.kernels import Bench, gap, odometry
from transforms3d.euler import quat2euler

from flight_core.piloting import COMPASS
from flight_core.signals import Imu, world_velocity
from flight_core.vector import NO_VECTOR, ZERO, Vec3
from quad_plant import attitude_drift

MOVING = odometry(v_world=Vec3(3.0, -1.0, 0.5))


def after(bench, seconds, gyro=ZERO, accel=ZERO):
    for _ in range(round(seconds / bench.setup.dt)):
        sensed = bench(unbiased=MOVING, imu=Imu(gyro, accel), true_imu=Imu(ZERO, ZERO)).state
    return sensed


def test_a_bias_tilts_it_with_the_aiding_time_and_leaves_the_world_velocity():
    sensed = after(Bench(attitude_drift.BLOCK), 2.0, Vec3(0.01, 0.0, 0.0), Vec3(0.1, 0.0, 0.0))
    share = 1.0 - 1.0 / math.e
    assert quat2euler(sensed.orientation)[:2] == pytest.approx((0.02 * share, -0.1 / 9.80665 * share), rel=3e-3)
    assert gap(world_velocity(sensed), world_velocity(MOVING)) < 1e-14


def test_without_a_compass_the_heading_runs_away_and_an_invalid_sample_adds_nothing():
    bench = Bench(attitude_drift.BLOCK, **{COMPASS.name: 0})
    after(bench, 5.0, Vec3(0.0, 0.0, 0.02))
    assert quat2euler(after(bench, 1.0, NO_VECTOR).orientation)[2] == pytest.approx(0.1)
