"""The velocity block. Its PID is held to PX4's in test_position.py."""

import math

import numpy as np
import pytest
from helpers.kernels import ALOFT, NOT_FINITE, Bench, all_nan, euler, gap, odometry, rotation_gap
from transforms3d.euler import quat2euler
from transforms3d.quaternions import quat2mat

from drone_control import velocity
from flight_core.quaternion import LEVEL, NO_ROTATION
from flight_core.signals import INACTIVE, Setpoint, move_at
from flight_core.vector import ZERO, Vec3

G, DT = 9.80665, 0.02


def loop(**given):
    return Bench(velocity.BLOCK, DT, **given)


def lean_of(outputs):
    """The horizontal acceleration that the attitude gives in level flight."""
    x, y, z = quat2mat(outputs.attitude)[:, 2]
    return G * x / z, G * y / z


def headings(controller, steps, setpoint, v_world=ZERO, yaw=0.0, turns=True):
    """Those asked of a vehicle that turns at once, or not at all."""
    asked = []
    for _ in range(steps):
        state = odometry(q=euler(yaw=asked[-1] if asked and turns else yaw), v_world=v_world)
        asked.append(quat2euler(controller(state=state, setpoint=setpoint).attitude)[2])
    return asked


@pytest.mark.parametrize("q", [LEVEL, euler(pitch=math.atan(3.6 / G)), euler(0.5, -0.3, 1.0)])
def test_thrust_is_projected_on_the_present_body_z(q):
    outputs = loop()(state=odometry(q=q), setpoint=move_at(Vec3(2.0, 0.0, 0.0)))
    wanted = 0.5 * np.array([1.8 * 2.0 / G, 0.0, 1.0])
    assert gap(outputs.thrust, (0.0, 0.0, wanted @ quat2mat(q)[:, 2])) < 1e-14


def test_upside_down_it_keeps_the_least_thrust():
    assert loop()(state=odometry(q=euler(roll=3.0)), setpoint=move_at(ZERO)).thrust.z == 0.12


def test_each_world_axis_has_its_own_gains():
    controller = loop(MPC_Y_VEL_P_SCALE=2.0, MPC_Y_VEL_I_SCALE=3.0)
    for _ in range(11):
        outputs = controller(state=odometry(q=euler(yaw=1.0)), setpoint=move_at(Vec3(0.5, 0.5, 0.0)))
    assert lean_of(outputs) == pytest.approx((0.5 * (1.8 + 0.4 * 10 * DT), 0.5 * (3.6 + 1.2 * 10 * DT)))


def test_the_derivative_is_of_the_filtered_measurement_and_starts_without_a_kick():
    controller, kept = loop(MPC_Y_VEL_D_SCALE=2.0), 1.0 / (1.0 + math.tau * 5.0 * DT)
    for k in range(10):
        v = Vec3(4.0 + k * DT, k * DT, 0.0)
        outputs = controller(state=odometry(v_world=v), setpoint=move_at(v))
        assert lean_of(outputs) == pytest.approx((-0.2 * (1 - kept**k), -0.4 * (1 - kept**k)), abs=1e-12)


@pytest.mark.parametrize(("start", "course", "sense"), [(0.0, 1.5, 1.0), (0.0, -1.0, -1.0), (2.8, -2.8, 1.0)])
def test_the_nose_turns_gently_and_the_short_way_to_the_direction_of_flight(start, course, sense):
    v = Vec3(3.0 * math.cos(course), 3.0 * math.sin(course), 0.0)
    asked = headings(loop(), 120, move_at(v), v, start)
    assert asked[9] == pytest.approx(start + sense * math.radians(45.0) * 10 * DT)
    assert asked[-1] == pytest.approx(course)


def test_the_heading_is_held_when_slow():
    v = Vec3(0.0, 0.9, 2.0)
    assert headings(loop(), 20, move_at(v), v, yaw=-1.0)[-1] == pytest.approx(-1.0)


def test_a_given_heading_or_yaw_rate_overrides_the_direction_of_flight():
    v = Vec3(0.0, 3.0, 0.0)
    assert headings(loop(), 50, Setpoint(velocity=v, rotation=euler(yaw=-0.5)), v)[-1] == pytest.approx(-0.5)
    assert headings(loop(), 50, Setpoint(velocity=v, rates=Vec3(np.nan, np.nan, -2.0)), v)[-1] == pytest.approx(-2.0)


def test_the_heading_waits_for_a_vehicle_that_cannot_turn():
    v = Vec3(-3.0, 0.1, 0.0)
    assert headings(loop(), 200, move_at(v), v, turns=False)[-1] == pytest.approx(0.8)


@pytest.mark.parametrize(("per_mass", "thrust"), [(G, 0.5), (100.0, 1.0), (-1.0, 0.0)])
def test_an_attitude_setpoint_passes_and_the_loop_then_restarts_from_the_real_heading(per_mass, thrust):
    controller, q = loop(), euler(0.2, 0.1, 1.0)
    headings(controller, 3, move_at(ZERO))
    outputs = controller(state=odometry(), setpoint=Setpoint(rotation=q, acceleration=Vec3(np.nan, np.nan, per_mass)))
    assert outputs == (q, (0.0, 0.0, thrust))
    assert headings(controller, 1, move_at(ZERO), yaw=2.0) == pytest.approx([2.0])


def test_an_inactive_setpoint_stops_the_motors_and_clears_the_integral():
    controller = loop()
    headings(controller, 20, move_at(Vec3(1.0, 0.0, 0.0)))
    stopped = controller(state=odometry(), setpoint=INACTIVE)
    assert all_nan(stopped.attitude) and stopped.thrust == ZERO
    assert rotation_gap(controller(state=odometry(), setpoint=move_at(ZERO)).attitude, LEVEL) == 0.0


@pytest.mark.parametrize(
    ("state", "setpoint"),
    [
        *((odometry(v_world=Vec3(bad, 0.0, 0.0)), move_at(ZERO)) for bad in NOT_FINITE),
        (odometry(q=NO_ROTATION), move_at(ZERO)),
        (odometry(), move_at(Vec3(1.7e308, 0.0, 0.0))),
        (odometry(), Setpoint(position=ALOFT, acceleration=ZERO)),
    ],
)
def test_what_it_cannot_fly_gets_hover_thrust_and_leaves_the_integral_alone(state, setpoint):
    controller = loop()
    headings(controller, 5, move_at(Vec3(1.0, 0.0, 0.0)))
    outputs = controller(state=state, setpoint=setpoint)
    assert all_nan(outputs.attitude) and outputs.thrust == (0.0, 0.0, 0.5)
    assert lean_of(controller(state=odometry(), setpoint=move_at(ZERO))) == pytest.approx((0.4 * 5 * DT, 0.0))
