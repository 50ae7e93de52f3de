"""The position loop, and PX4's position controller as a whole: that loop, the velocity PID and the thrust."""

import math

import numpy as np
import pytest
from helpers.kernels import Px4Row, assert_matches_px4, flipped, flipped_quat, gap, px4_rows, rotation_gap
from transforms3d.euler import quat2euler

from drone_control.position import PositionGains, limit_sum, velocity_setpoint
from drone_control.thrust import ThrustLimits, attitude_for
from drone_control.velocity import VelocityGains, velocity_step
from flight_core.quaternion import z_axis
from flight_core.vector import ZERO, Vec3, norm, set_or, sub

G = 9.80665


def control(row, integral=ZERO):
    """Gives the integral, then the velocity, acceleration, thrust and attitude that are asked for."""
    outer = PositionGains(row.axes("pos_p"), row["vmax_xy"], row["vmax_up"], row["vmax_down"])
    thrusts = (row[name] for name in ("hover", "thr_min", "thr_max", "thr_xy_margin"))
    limits = ThrustLimits(*thrusts, math.cos(row["tilt_max"]), math.sin(row["tilt_max"]), row["decouple"], G)
    inner = VelocityGains(row.axes("vel_p"), row.axes("vel_i"), row.axes("vel_d"), limits)
    wanted = velocity_setpoint(outer, row.vector("pos"), row.vector("pos_sp"), row.vector("vel_sp"))
    error, feed_forward = sub(wanted, row.vector("vel")), set_or(row.vector("acc_sp"), ZERO)
    integral, acceleration, thrust = velocity_step(
        inner, integral, error, row.vector("vel_dot"), feed_forward, row["dt"]
    )
    return integral, wanted, acceleration, thrust, attitude_for(thrust, -row["yaw_sp"])


@pytest.mark.parametrize("name", ["position_default", "position_random"])
def test_the_position_controller_matches_px4(data, name):
    gaps, integral = [], ZERO
    for row in px4_rows(data, name):
        integral, wanted, acceleration, thrust, q = control(row, integral if row["step"] else ZERO)
        expected = (
            row.vector("out_vel_sp"),
            row.vector("out_acc_sp"),
            row.vector("out_thr"),
            -row["out_thrust_body_z"],
        )
        gaps += [gap((wanted, acceleration, thrust, norm(thrust)), expected), rotation_gap(q, row.quat("out_qd"))]
    assert_matches_px4(name, gaps, 5e-5)


def test_px4s_cases_of_the_speed_limit(px4_cases):
    for case in px4_cases["constrain_xy"]:
        assert gap(limit_sum(Vec3(*case["v0"], 0.0), Vec3(*case["v1"], 0.0), case["max"]), (*case["out"], 0.0)) < 1e-12


def as_row(setup, case, **changes):
    at_rest = {"pos": ZERO, "vel": ZERO, "vel_dot": ZERO, "yaw_sp": 0.0}
    unset = dict.fromkeys(("pos_sp", "vel_sp", "acc_sp"), (None,) * 3)
    row = Px4Row(at_rest | unset | setup | case | changes)
    for name, value in list(row.items()):
        if isinstance(value, list | tuple):
            row.update(zip((f"{name}_{axis}" for axis in "xyz"), value, strict=False))
    return row


def test_px4s_cases_of_the_position_controller(px4_cases):
    setup, cases = px4_cases["position"]["setup"], {case["name"]: case for case in px4_cases["position"]["cases"]}

    case = cases.pop("tilt_limit")
    for most, bound in zip(case["tilt_max_sequence"], case["tilt_at_most"], strict=True):
        tilt = math.acos(z_axis(control(as_row(setup, case, tilt_max=most))[-1]).z)
        assert 0.0 < tilt <= bound

    case = cases.pop("velocity_limit")
    wanted = control(as_row(setup, case))[1]
    assert (math.hypot(*wanted[:2]), wanted.z) == pytest.approx(
        (case["vel_sp_xy_at_most"], case["abs_vel_sp_z_at_most"])
    )

    case = cases.pop("failsafe")
    x, y, z = flipped(control(as_row(setup, case))[3])
    assert x == y == 0.0
    assert case["thr_z_between"][0] < z < case["thr_z_between"][1]

    # PX4's hover estimator moves its change into the integral. There is no estimator here, so the test does that.
    case = cases.pop("hover_change")
    for hover, expected in zip(case["hover_sequence"], case["thr_z_sequence"], strict=True):
        integral = Vec3(0.0, 0.0, G * (case["hover_sequence"][0] / hover - 1.0))
        assert flipped(control(as_row(setup, case, hover=hover), integral)[3]).z == pytest.approx(expected)

    for case in cases.values():
        *_, thrust, q = control(as_row(setup, case))
        roll, pitch, _ = quat2euler(flipped_quat(q))
        got = {
            "thr": flipped(thrust),
            "thr_norm": norm(thrust),
            "thrust_body_z": -norm(thrust),
            "roll": roll,
            "pitch": pitch,
            "thr_signs": np.sign(flipped(thrust)),
            "body_z_signs": np.sign(z_axis(flipped_quat(q))),
        }
        for key in case.keys() - {"name", "pos_sp", "vel_sp", "acc_sp"}:
            assert gap(got[key], case[key]) < 1e-12, (case["name"], key)
