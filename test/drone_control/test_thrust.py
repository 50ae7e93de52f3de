import math

import pytest
from helpers.kernels import assert_matches_px4, euler, flipped, gap, px4_rows, rotation_gap

from drone_control.thrust import attitude_for, limit_tilt
from flight_core.vector import Vec3, norm, unit


def test_attitude_from_thrust_matches_px4(data):
    gaps = []
    for row in px4_rows(data, "thrust_to_attitude"):
        gaps.append(rotation_gap(attitude_for(row.vector("thr"), -row["yaw"]), row.quat("out_qd")))
        gaps.append(gap(norm(row.vector("thr")), -row["out_thrust_body_z"]))
    assert_matches_px4("thrust_to_attitude", gaps, 1e-5)


def test_px4s_cases_of_attitude_from_thrust(px4_cases):
    for case in px4_cases["thrust_to_attitude"]:
        expected = euler(case["abs_roll"], -case["pitch"], -case["out_yaw"])
        assert rotation_gap(attitude_for(flipped(case["thr"]), -case["yaw"]), expected) < 1e-12


def test_px4s_cases_of_the_tilt_limit(px4_cases):
    for case in px4_cases["limit_tilt"]:
        most = math.radians(case["max_deg"])
        z = limit_tilt(unit(Vec3(*map(float, case["body"]))), math.cos(most), math.sin(most))
        if "out" in case:
            assert gap(z, case["out"]) < 1e-12
        else:
            assert (math.degrees(math.acos(z.z)), norm(z)) == pytest.approx((case["out_tilt_deg"], case["out_norm"]))
        if "out_y_over_x" in case:
            assert z.y / z.x == pytest.approx(case["out_y_over_x"])
