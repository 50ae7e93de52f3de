"""The cases of PX4's own unit tests of EKF2: a vehicle at rest, perfect sensors, and EKF2's default settings."""

import numpy as np
import pytest
from helpers.flights import fault, numbers

from drone_control.estimation.tuning import PARAMETERS
from flightgraph import fly
from flightgraph.features.catalog import SHIPPED_PARAMETERS

PERFECT = {
    name: 0
    for name in SHIPPED_PARAMETERS
    if name.startswith(("IMU_", "SIM_GPS", "SIM_BARO", "SIM_MAG"))
    and name.endswith(("_NOISE", "_BIAS", "_WALK", "_DRIFT", "_WANDER", "_BITS"))
}
EKF2 = {each.name: each.default for each in PARAMETERS if each.name.startswith("EKF2_") or each.name.endswith("WANDER")}


def at_rest(seconds, *faults):
    scenario = {"vehicle": "x500_v2", "estimator": "ekf", "params": PERFECT | EKF2, "open_ended": True}
    return fly(scenario, duration=seconds, faults=list(faults))


def learned(run, sensor):
    return np.array([getattr(run["estimator/status"].value, f"{sensor}_bias_{axis}")[-1] for axis in "xyz"])


def test_at_rest_all_stays_at_zero():
    run = at_rest(10)
    odom = run["odom"].value
    assert abs(np.array([*odom.position, *odom.linear])).max() < 1e-3
    assert max(abs(learned(run, "gyro")).max(), abs(learned(run, "accel")).max()) < 1e-3


@pytest.mark.parametrize("aiding", [(), (fault("gps", "off"),)], ids=["gps", "barometer alone"])
@pytest.mark.parametrize("bias", [0.1, -0.2, 0.38])
def test_a_vertical_accelerometer_bias_is_learned(bias, aiding):
    run = at_rest(60, fault("accel", "wrong", offset=[0, 0, bias]), *aiding)
    assert learned(run, "accel")[2] == pytest.approx(bias, abs=0.03)


@pytest.mark.parametrize("bias", [[0.001, 0.002, -0.003], [-0.005, 0.005, 0.005]])
def test_gyro_biases_are_learned(bias):
    assert (abs(learned(at_rest(30, fault("gyro", "wrong", offset=bias)), "gyro") - bias) < [8e-4, 8e-4, 4e-3]).all()


def test_after_an_outage_and_a_jump_the_filter_is_reset_and_odom_takes_no_step():
    run = at_rest(27, fault("gps", "off", 10, 11), fault("gps", "wrong", 21, offset=[20, 0, 0]))
    x, status = run["odom"].value.position.x, run["estimator/status"].value
    assert x[-1] - status.offset_x[-1] == pytest.approx(20, abs=0.01) and status.resets[-1] == 1
    assert abs(np.diff(numbers(run, "odom")[:, :3], axis=0)).max() < 1e-3
