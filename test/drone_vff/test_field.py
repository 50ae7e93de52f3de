"""The force field, term by term, on figures that can be worked by hand."""

import math

import numpy as np
import pytest
from helpers.kernels import NOT_FINITE, Bench, euler, gap, odometry

from drone_vff import field
from flight_core.scene import Scene, Sphere
from flight_core.signals import INACTIVE, go_to, is_active
from flight_core.status import ACTION, Task
from flight_core.vector import ZERO, Vec3

HERE = Vec3(1.0, 2.0, 10.0)
VALUES = {
    "Q_goal": -13.0,
    "F_goal_const": 2.0,
    "eps_goal": 1.0,
    "eps_obs": 0.5,
    "F_sat": 0.4,
    "F_fac_squash": 3.0,
    "Q_vertical_obs": 1.0,
    "K_damping": 0.0,
}


def away(x, y=0.0, z=0.0):
    return Vec3(HERE.x + x, HERE.y + y, HERE.z + z)


def guidance(*charges, block=field.BARE, **given):
    """Each charge is a place and a strength."""
    obstacles = tuple(Sphere(center, 0.1, charge) for center, charge in charges)
    return Bench(block, scene=Scene(obstacles=obstacles), **(VALUES | given))


def steer(guide, goal, state=None, action=ACTION.goto, target=None):
    inputs = {"state": state or odometry(HERE), "task": Task(action, 1.0), "goal": go_to(goal)}
    return guide(**inputs, target=go_to(target or goal))


def repulsion(*charges, **given):
    """At the goal, which has no direction and so no force."""
    return steer(guidance(*charges, **given), HERE).force


def test_the_goal_pulls_with_a_constant_and_a_softened_inverse_square():
    assert gap(steer(guidance(), away(3.0, 0.0, -4.0)).force, np.multiply((0.6, 0.0, -0.8), 2.0 + 13.0 / 26.0)) < 1e-15


def test_an_obstacle_pushes_with_a_squashed_softened_inverse_square():
    assert gap(repulsion((away(0.0, 1.0), 0.75)), (0.0, -3.0 * math.tanh(0.75 / 1.25 / 0.4), 0.0)) < 1e-15


def test_obstacles_are_summed_before_the_squashing():
    force = repulsion((away(-1.0), 1.0), (away(1.0), 0.625), (away(0.0, 0.0, 1.0), 0.5))
    assert gap(force, np.multiply((0.6, 0.0, -0.8), 3.0 * math.tanh(0.5 / 0.4))) < 1e-15


@pytest.mark.parametrize(("x", "squashed"), [(0.01, 0.01), (0.2999, 0.2999), (0.3001, math.tanh(0.3001))])
def test_tanh_is_skipped_up_to_three_tenths_and_the_scale_is_kept(x, squashed):
    assert gap(repulsion((away(-1.0), x * 0.4 * 1.25)), (3.0 * squashed, 0.0, 0.0)) < 1e-15


def test_q_vertical_scales_only_the_vertical_part():
    force = repulsion((away(-3.0, 0.0, -4.0), 1.0), Q_vertical_obs=2.0)
    assert gap(force, np.multiply((0.6, 0.0, 1.6), 3.0 / 0.4 / 25.25)) < 1e-15


def test_the_centre_of_an_obstacle_is_no_singularity():
    assert repulsion((HERE, 1.0)) == ZERO


def test_the_setpoint_follows_the_sum_of_pull_push_and_damping_of_the_world_velocity():
    state = odometry(HERE, euler(0.2, 0.3, 2.0), Vec3(0.0, 0.0, 4.0))
    outputs = steer(guidance((away(0.0, -1.0), 0.1), K_damping=0.5), away(5.0), state)
    force = np.array([2.5, 3.0 * 0.2, -2.0])
    assert gap(outputs.force, force) < 1e-14
    assert gap(outputs.setpoint.velocity, 5.0 * force / np.linalg.norm(force)) < 1e-14


def test_forces_that_cancel_ask_for_no_velocity():
    outputs = steer(guidance(K_damping=0.5), away(5.0), odometry(HERE, v_world=Vec3(5.0, 0.0, 0.0)))
    assert outputs.setpoint.velocity == ZERO


@pytest.mark.parametrize(("distance", "speed"), [(40.0, 5.0), (4.0, 5.0), (3.0, 3.75), (4 / 3, 5 / 3), (0.6, 5 / 3)])
def test_speed_falls_with_distance_from_four_metres_to_a_third_of_cruise(distance, speed):
    setpoint = steer(guidance(), away(50.0), target=away(0.0, -distance)).setpoint
    assert setpoint.velocity == pytest.approx((0.0, -speed, 0.0))


def test_near_the_goal_it_asks_for_a_speed_that_it_can_stop_from():
    guide = guidance(v_ideal=12.0, d_slow=0.1, MPC_TILTMAX_AIR=10.0)
    braking, at_rest = guide.params.braking, steer(guide, away(9.0)).setpoint.velocity.x
    deceleration = 0.95 * 9.80665 * math.tan(math.radians(10.0))
    assert at_rest * braking.approach_s + at_rest**2 / (2.0 * deceleration) == pytest.approx(9.0)
    closing = steer(guide, away(9.0 + 4.0 * braking.lag_s), odometry(HERE, v_world=Vec3(4.0, 0.0, 0.0)))
    assert closing.setpoint.velocity.x == pytest.approx(at_rest)


def test_on_arrival_it_holds_the_goal_until_pushed_well_away():
    guide, goal = guidance(), HERE
    held = [steer(guide, goal, odometry(away(x))).setpoint.position == goal for x in (0.51, 0.49, 1.4, 1.6, 1.4)]
    assert held == [False, True, True, False, False]


def test_on_a_route_it_heads_for_the_sub_goal_with_weakened_repulsion():
    guide = guidance((away(0.0, -1.0), 0.1), block=field.ROUTED, ROUTE_REPULSION=0.25)
    assert (
        gap(steer(guide, away(-30.0), target=away(5.0)).force, (2.5, 0.25 * guide.params.field.goal_pull * 0.2, 0.0))
        < 1e-15
    )


@pytest.mark.parametrize("bad", NOT_FINITE)
@pytest.mark.filterwarnings("error")
def test_it_is_inactive_without_a_valid_state_a_target_or_the_task(bad):
    guide, nowhere = guidance((away(3.0), 1.0)), Vec3(0.0, bad, 0.0)
    assert is_active(steer(guide, away(9.0)).setpoint)
    assert steer(guide, away(9.0), odometry(nowhere)).setpoint is INACTIVE
    assert steer(guide, nowhere).setpoint is INACTIVE
    assert steer(guide, away(9.0), action=ACTION.hold).setpoint is INACTIVE
