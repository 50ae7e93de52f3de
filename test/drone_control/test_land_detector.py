"""The land detector alone, on a point mass that it controls as it would a vehicle."""

import math

import numpy as np
import pytest
from helpers.kernels import odometry, values_of

from drone_control import land_detector, modes
from drone_control.land_detector import IN_THE_AIR, Evidence, has_landed, in_contact, unloading, watch
from flight_core.block import Setup
from flight_core.scene import Scene
from flight_core.signals import Imu, unset
from flight_core.vector import ZERO, Vec3

DT = 0.02
PARAMS = land_detector.configure(Setup(values_of(modes.BLOCK), DT, Scene()))
G = PARAMS.gravity
AT_REST = Evidence(odometry(), Imu(ZERO, Vec3(0.0, 0.0, G)), 0.3, -0.7, -0.7)


def seconds_to_land(seen):
    detector = IN_THE_AIR
    for tick in range(1, 500):
        if has_landed(detector := watch(PARAMS, detector, seen)):
            return tick * DT
    return math.inf


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"state": odometry(Vec3(0.0, 0.0, 80.0))},
        {"state": odometry(Vec3(0.0, 0.0, -80.0))},
        {"state": odometry(v_world=Vec3(0.3, 0.0, -0.3))},
        {"imu": unset(Imu)},
        {"allowed_climb": math.nan},
    ],
    ids=["plain", "too high", "too low", "a biased velocity", "no accelerometer", "no safety filter"],
)
def test_a_vehicle_at_rest_with_low_thrust_has_landed_after_a_second(change):
    assert seconds_to_land(AT_REST._replace(**change)) == pytest.approx(1.0, abs=2 * DT)


def test_thrust_only_just_under_the_weight_takes_longer():
    assert seconds_to_land(AT_REST._replace(weights=0.9)) == pytest.approx(1.75, abs=2 * DT)


@pytest.mark.parametrize(
    "change",
    [
        {"weights": 1.0},
        {"wanted_climb": 0.0},
        {"allowed_climb": 0.0},
        {"state": odometry(v_world=Vec3(0.0, 0.0, -0.38))},
        {"state": odometry(v_world=Vec3(0.0, 0.0, 0.5))},
        {"state": odometry(v_world=Vec3(2.0, 0.0, 0.0))},
        {"state": odometry(w_body=Vec3(0.0, 0.5, 0.0))},
        {"state": unset(type(AT_REST.state))},
        {"imu": Imu(ZERO, Vec3(0.0, 0.0, 0.3 * G))},
    ],
    ids=["hover", "no descent", "held by an obstacle", "sinks", "rises", "drifts", "tilts", "invalid", "free fall"],
)
def test_each_sign_of_flight_is_enough_to_keep_the_motors_on(change):
    assert seconds_to_land(AT_REST._replace(**change)) == math.inf


@pytest.mark.parametrize("accelerometer", [True, False])
@pytest.mark.parametrize("motor_lag_s", [0.02, 0.15])
def test_no_updraft_passes_for_the_ground(motor_lag_s, accelerometer):
    """The least thrust is set so that each updraft carries the vehicle exactly."""
    for carried in np.linspace(0.05, 1.0, 39).tolist():
        detector, climb, weights, tested = IN_THE_AIR, 0.0, 1.0 - carried, False
        for _ in range(200):
            wanted = unloading(PARAMS, detector).acceleration.z / G if in_contact(detector) else 1.0 - carried
            weights += (wanted - weights) * DT / (DT + motor_lag_s)
            load_g = weights + carried * (1.0 - climb / 8.0) ** 2
            climb += G * (load_g - 1.0) * DT
            imu = Imu(ZERO, Vec3(0.0, 0.0, G * load_g)) if accelerometer else unset(Imu)
            detector = watch(
                PARAMS, detector, Evidence(odometry(v_world=Vec3(0.0, 0.0, climb)), imu, wanted, -0.7, -0.7)
            )
            tested |= in_contact(detector)
            assert not has_landed(detector), carried
        assert tested
