"""The node on a desk: its vehicle is wherever the test says."""

import math

import numpy as np
import pytest
from helpers.follow import fix
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_control.follow import node
from drone_control.follow.motion import Motion, along_x
from drone_control.follow.placement import Placement, offset_point
from flight_core.follow import NO_FIX
from flight_core.quaternion import from_yaw, yaw_of
from flight_core.signals import Odometry, is_active
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.vector import ZERO, Vec3
from flightgraph.features.catalog import load_graph

SETUP = load_graph("follow", {"FOLL_DIST_MAX": 0}).node("follow").setup
DT = SETUP.dt


def commands(values, fixes, drift=ZERO):
    """The outputs while it flies, for a vehicle that keeps to its path but for a drift."""
    setup = SETUP._replace(values={**SETUP.values, **values})
    params, state, here, flown = node.configure(setup), node.initial(setup), Vec3(0.0, 0.0, 5.0), []
    for tick, each in enumerate(fixes):
        sensed = Odometry(here, from_yaw(0.0), ZERO, ZERO)
        inputs = node.Inputs(tick * DT, sensed, Task(ACTION.follow, 0.0), ModeStatus(MODE.follow), each)
        state, outputs = node.step(params, state, inputs)
        if is_active(outputs.setpoint):
            flown.append(outputs)
            here = Vec3(*np.add(state.path.position, drift).tolist())
    return flown


def wild_fixes(seed):
    """A lead that darts, spins, jumps and falls silent."""
    random, place = np.random.default_rng(seed), np.random.default_rng(seed).normal(0.0, 10.0, 3)
    for tick in range(300):
        if tick % 40 == 0:
            velocity, silent = random.normal(0.0, 8.0, 3), tick and random.random() < 0.3
            place = place + random.normal(0.0, 30.0, 3) * (random.random() < 0.3)
        place = place + velocity * DT
        yield NO_FIX if tick % 5 or silent else fix(tick * DT, place.tolist(), velocity.tolist(), random.uniform(-3, 3))


LIMIT = st.one_of(st.just(0.0), st.floats(0.2, 30.0))
AXES = {"NE": (np.s_[:2], "level"), "D": (np.s_[2:], "vertical")}


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10**6),
    limits=st.fixed_dictionaries(
        {f"FOLL_{kind}_{axis}": LIMIT for kind in ("ACCEL", "JERK") for axis in ("NE", "D", "H")}
    ),
    others=st.fixed_dictionaries(
        {
            "FOLL_OFS_TYPE": st.integers(0, 1),
            "FOLL_OFS_X": st.sampled_from([0.0, -0.5, -20.0]),
            "FOLL_YAW_BEHAVE": st.integers(0, 4),
            "FOLL_TIMEOUT": st.sampled_from([0.3, 3.0]),
        }
    ),
)
def test_commanded_acceleration_and_jerk_keep_their_limits_whatever_the_lead_does(seed, limits, others):
    flown = commands({**limits, **others}, wild_fixes(seed))
    own = node.configure(SETUP).most
    velocity = np.array([each.setpoint.velocity for each in flown])
    fed_forward = np.array([each.setpoint.acceleration for each in flown])
    assert np.diff(velocity, axis=0) / DT == pytest.approx(fed_forward[:-1], abs=1e-9)

    def check(acceleration, axis, vehicle, unit=1.0):
        jerk = np.diff(acceleration, axis=0, prepend=0.0) / DT
        for kind, rows, most in (("ACCEL", acceleration, vehicle.acceleration), ("JERK", jerk, vehicle.jerk)):
            assert np.linalg.norm(rows, axis=1).max() <= (limits[f"FOLL_{kind}_{axis}"] * unit or most) + 1e-6

    for axis, (columns, name) in AXES.items():
        check(fed_forward[:, columns], axis, getattr(own, name))
    yaw = np.unwrap([yaw_of(each.setpoint.rotation) for each in flown])
    check(np.diff(yaw, 2, prepend=yaw[0])[:, None] / DT**2, "H", own.yaw, math.pi / 180.0)


def test_the_limits_are_used_in_full():
    far = [NO_FIX if tick % 10 else fix(tick * DT, (60.0, 0.0, 5.0), ZERO, 0.0) for tick in range(150)]
    flown = commands({"FOLL_ACCEL_NE": 2.0, "FOLL_JERK_NE": 4.0}, far)
    east = [each.setpoint.acceleration.x for each in flown]
    assert (east[24], east[12], max(east)) == pytest.approx((2.0, 1.04, 2.0))


def test_the_command_is_the_paths_velocity_plus_the_gain_times_the_position_error():
    last = commands({"FOLL_POS_P": 0.7}, wild_fixes(1), drift=Vec3(0.1, -0.05, 0.02))[-1]
    assert np.subtract(last.setpoint.velocity, last.path.velocity) == pytest.approx([-0.07, 0.035, -0.014])


def test_the_offset_points_feed_forward_is_the_derivative_of_its_position():
    def point(t):
        lead = Motion(Vec3(3.0 * t + t * t, 0.0, 9.0), Vec3(3.0 + 2.0 * t, 0.0, 0.0), Vec3(2.0, 0.0, 0.0))
        heading = Motion(along_x(0.7 * t + 0.2 * t * t), along_x(0.7 + 0.4 * t), along_x(0.4))
        return np.array(offset_point(Placement(ZERO, 1.0, 2.0, 2.0), Vec3(-10.0, 4.0, 1.0), lead, heading))

    assert ((point(1.00001) - point(0.99999)) / 2e-5)[:2] == pytest.approx(point(1.0)[1:], abs=1e-5)
