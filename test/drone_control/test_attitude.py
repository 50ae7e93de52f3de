import itertools
import math

import numpy as np
import pytest
from helpers.kernels import (
    Bench,
    assert_matches_px4,
    euler,
    flipped,
    flipped_quat,
    gap,
    odometry,
    px4_rows,
    rotation_gap,
)
from transforms3d.quaternions import axangle2quat, qmult

from drone_control import attitude
from drone_control.attitude import Params, rates_for
from flight_core.quaternion import LEVEL, NO_ROTATION, Quat, normalised
from flight_core.signals import INACTIVE, Setpoint
from flight_core.vector import ZERO, Vec3, norm


def gains_of(case):
    return Params(Vec3(*case["kp"]), case["yaw_weight"], Vec3(*case["rate_max"]))


def rates(q=LEVEL, wanted=LEVEL, setpoint=INACTIVE, **given):
    return Bench(attitude.BLOCK, **given)(state=odometry(q=q), attitude=wanted, setpoint=setpoint).rates


@pytest.mark.parametrize("name", ["attitude_default", "attitude_random"])
def test_the_attitude_loop_matches_px4(data, name):
    gaps = []
    for row in px4_rows(data, name):
        params = Params(row.axes("kp"), row["yaw_weight"], row.axes("rate_max"))
        yawing = Setpoint(rates=Vec3(np.nan, np.nan, -row["yawspeed"]))
        _, outputs = attitude.step(params, (), attitude.Inputs(odometry(q=row.quat("q")), row.quat("qd"), yawing))
        gaps.append(gap(outputs.rates, row.vector("out_rate")))
    assert_matches_px4(name, gaps, 2e-4)


def test_px4s_single_cases(px4_cases):
    for case in px4_cases["attitude"]["single"]:
        got = rates_for(gains_of(case), flipped_quat(case["q"]), flipped_quat(case["qd"]), 0.0)
        assert gap(got, flipped(case["rate"])) < case["tol"]


def test_px4s_pairs_of_attitudes_all_converge(px4_cases):
    case = px4_cases["attitude"]["convergence"]
    attitudes = [normalised(flipped_quat(q)) for q in case["quaternions_to_normalise"]]
    for q, goal in itertools.product(attitudes, repeat=2):
        for _ in range(case["max_iterations"]):
            if rotation_gap(q, goal) < case["tol"]:
                break
            turn = rates_for(gains_of(case), q, goal, 0.0)
            q = Quat(*(-qmult(q, axangle2quat(turn, norm(turn)))).tolist())
        assert rotation_gap(q, goal) < case["tol"]


def test_each_axis_has_its_gain():
    gains = {"MC_ROLL_P": 3.0, "MC_PITCH_P": 5.0, "MC_YAW_P": 2.0}
    assert gap(rates(wanted=euler(roll=0.2), **gains), (3.0 * 2 * math.sin(0.1), 0, 0)) < 1e-14
    assert gap(rates(wanted=euler(pitch=0.2), **gains), (0, 5.0 * 2 * math.sin(0.1), 0)) < 1e-14
    assert gap(rates(wanted=euler(yaw=1.0), **gains), (0, 0, 2.0 / 0.4 * 2 * math.sin(0.4 * 0.5))) < 1e-14


def test_rate_limits_are_in_degrees_per_second():
    passed = rates(wanted=NO_ROTATION, setpoint=Setpoint(rates=Vec3(9.0, -9.0, 9.0)))
    assert passed == pytest.approx((3.840, -3.840, 3.491), abs=5e-4)
    assert abs(rates(q=Quat(0.0, 1.0, 0.0, 0.0)).x) == pytest.approx(3.840, abs=5e-4)


@pytest.mark.parametrize("bad", [NO_ROTATION, Quat(0.0, 0.0, 0.0, 0.0), Quat(math.inf, 0.0, 0.0, 0.0)])
@pytest.mark.parametrize("port", ["q", "wanted"])
def test_without_both_attitudes_it_passes_the_sources_rates_or_zero(port, bad):
    attitudes = {"q": euler(roll=0.4), "wanted": euler(pitch=0.4), port: bad}
    assert rates(**attitudes, setpoint=Setpoint(rates=Vec3(0.1, 0.2, 0.3))) == (0.1, 0.2, 0.3)
    assert rates(**attitudes, setpoint=Setpoint(rates=Vec3(math.inf, 0.2, 0.3))) == ZERO
