"""The safety filter alone, against its law: s = sqrt((a τ)² + 2 a d') - a τ, with d' = d - margin - T c."""

import math

import pytest
from helpers.kernels import Bench, all_nan, euler, odometry
from pytest import approx

from drone_vff import safety
from flight_core.piloting import COMING_HOME, FLYING, NO_PILOT, POSITION_HOLD, FlightStatus
from flight_core.scene import Box, Scene, Sphere
from flight_core.signals import INACTIVE, idling, move_at
from flight_core.status import MODE, ModeStatus
from flight_core.vector import NO_VECTOR, ZERO, Vec3, norm

DT, G, RADIUS_M, MARGIN_M, SPEED_MARGIN_S, SHARE, APPROACH_S, GAIN = 0.02, 9.80665, 0.3, 0.2, 0.1, 0.5, 0.4, 2.0
VEHICLE = {
    "radius": RADIUS_M,
    "MPC_XY_VEL_P_ACC": GAIN,
    "MC_ROLL_P": 8.0,
    "MC_PITCH_P": 5.0,
    "motor_time_constant": 0.08,
}
FILTER = {
    "SAFE_MARGIN": MARGIN_M,
    "SAFE_SPEED_MARGIN": SPEED_MARGIN_S,
    "SAFE_BRAKE_SHARE": SHARE,
    "SAFE_APPROACH_TIME": APPROACH_S,
}
LAG_S = 1 / GAIN + 1 / 5.0 + 0.08 + DT
BRAKING = SHARE * G
"""In m/s². The default airframe has the thrust to brake at its tilt limit of 45°."""
ROOM = Scene(bounds=Box(Vec3(-100.0, -100.0, 0.0), Vec3(0.0, 100.0, 50.0)))
"""Its east wall is at x = 0."""
BALL = Scene(obstacles=(Sphere(Vec3(2.0 + RADIUS_M, 0.0, 20.0), 2.0, 1.0),))
"""The vehicle touches it with its centre at (0, 0, 20)."""
SOLVED = 0.021
"""The solver may leave 2 cm/s of a limit."""


def bench(scene=ROOM, **given):
    return Bench(safety.BLOCK, DT, scene, **(VEHICLE | FILTER | given))


def filtered(block, place, wanted, velocity=ZERO, mode=MODE.goto, flight=NO_PILOT, ticks=100):
    """Return the setpoint once the filter has settled on this state. The nose points nowhere in particular."""
    state = odometry(Vec3(*place), euler(yaw=1.0), Vec3(*velocity))
    for _ in range(ticks):
        safe = block(state=state, mode=ModeStatus(mode), wanted=wanted, flight=flight).safe
    return safe


def flying(x=0.0, y=0.0, z=0.0):
    return move_at(Vec3(x, y, z))


def stoppable(gap_m, a=BRAKING):
    """Solve gap = s τ + s² / 2a for the speed."""
    return a * (math.sqrt(APPROACH_S**2 + 2.0 * gap_m / a) - APPROACH_S)


@pytest.mark.parametrize("scene", [ROOM, BALL], ids=["wall", "sphere"])
@pytest.mark.parametrize(("gap_m", "closing"), [(0.2, 0.0), (0.5, 0.0), (3.0, 0.0), (3.0, 2.0), (9.0, 6.0)])
def test_the_closing_speed_is_that_from_which_braking_stops_at_the_margin(scene, gap_m, closing):
    safe = filtered(bench(scene), (-gap_m, 0, 20), flying(12.0), (closing, 0, 0))
    left_m = gap_m - MARGIN_M - (SPEED_MARGIN_S + LAG_S) * closing
    assert safe.velocity == approx((stoppable(left_m), 0.0, 0.0), abs=SOLVED)


def test_leaving_earns_no_credit_for_the_lag():
    safe = filtered(bench(), (-1.0, 0, 20), flying(3.0), (-1.0, 0, 0))
    assert safe.velocity.x == approx(stoppable(1.0 - MARGIN_M - SPEED_MARGIN_S), abs=SOLVED)


@pytest.mark.parametrize(
    ("given", "most"),
    [
        ({"MPC_TILTMAX_AIR": 20.0}, G * math.tan(math.radians(20.0))),
        ({"MPC_TILTMAX_AIR": 80.0}, G),
        ({"max_thrust": 1.5 * G / 4}, G * math.sqrt((1.0 + 0.55 * 0.5) ** 2 - 1.0)),
    ],
)
def test_braking_counts_on_the_lesser_of_tilt_and_thrust(given, most):
    safe = filtered(bench(**given), (-1.2, 0, 20), flying(5.0))
    assert safe.velocity.x == approx(stoppable(1.0, SHARE * most), abs=SOLVED)


def test_a_descent_is_braked_by_the_spare_thrust_above_a_layer_over_the_ground():
    safe = filtered(bench(max_thrust=1.5 * G / 4), (-50, 0, 0.2 + MARGIN_M + 0.1), flying(z=-0.45))
    assert safe.velocity.z == approx(-stoppable(0.1, SHARE * 0.55 * 0.5 * G), abs=SOLVED)


@pytest.mark.parametrize(("inside_m", "push"), [(0.15, 0.15 / APPROACH_S), (0.8, 0.8 / APPROACH_S), (5.0, 3.0)])
def test_inside_the_margin_it_is_pushed_out_at_up_to_3_m_s(inside_m, push):
    assert filtered(bench(), (inside_m - MARGIN_M, 0, 20), flying()).velocity.x == approx(-push, abs=SOLVED)


def test_it_slides_along_a_wall_and_keeps_the_heading():
    wanted = flying(2.0, 1.5, 0.3)._replace(rotation=euler(yaw=0.5), rates=Vec3(0.0, 0.0, 0.2))
    safe = filtered(bench(), (-MARGIN_M, 0, 20), wanted)
    assert safe.velocity == approx((0.0, 1.5, 0.3), abs=SOLVED)
    assert (safe.rotation, safe.rates) == (wanted.rotation, wanted.rates)


def test_a_corner_holds_both_limits():
    safe = filtered(bench(), (-0.7, 100.0 - 1.2, 20), flying(3.0, 3.0))
    assert safe.velocity == approx((stoppable(0.5), stoppable(1.0), 0.0), abs=SOLVED)


def test_a_course_that_misses_a_sphere_is_not_slowed():
    wanted = flying(8.0)
    assert filtered(bench(BALL), (-4.0, 4.0, 20), wanted, (8.0, 0, 0)) is wanted
    assert filtered(bench(BALL), (-4.0, 0.0, 20), wanted, (8.0, 0, 0)).velocity.x < 0.0


def test_a_setpoint_that_the_loop_cannot_follow_is_tested_as_what_it_can():
    """Sideways it saturates the loop, which then would hardly brake, although the setpoint itself does not close."""
    safe = filtered(bench(), (-2.5, 0, 20), flying(0.0, 40.0), (2.0, 0, 0))
    sideways = G / GAIN * 40.0 / math.hypot(2.0, 40.0)
    assert safe.velocity == approx(
        (stoppable(2.5 - MARGIN_M - (SPEED_MARGIN_S + LAG_S) * 2.0), sideways, 0.0), abs=SOLVED
    )


@pytest.mark.parametrize(("climb", "most"), [(9.0, 0.5 * G), (-9.0, -0.2 * G)])
def test_a_corrected_setpoint_asks_for_no_more_vertical_acceleration_than_there_is(climb, most):
    block = bench(max_thrust=1.5 * G / 4, MPC_Z_VEL_P_ACC=3.0)
    assert filtered(block, (-MARGIN_M, 0, 20), flying(1.0, 0.0, climb)).velocity.z == approx(most / 3.0)


def test_a_point_mass_that_lags_its_setpoint_stops_at_the_margin():
    block, x, v, furthest = bench(), -40.0, 10.0, -math.inf
    for _ in range(round(20.0 / DT)):
        asked = filtered(block, (x, 0, 20), flying(10.0), (v, 0, 0), ticks=1).velocity.x
        v += min(max(GAIN * (asked - v), -G), G) * DT
        x += v * DT
        furthest = max(furthest, x)
    assert furthest == approx(-MARGIN_M, abs=0.01) and abs(v) < 1e-3


@pytest.mark.parametrize("wanted", [flying(0.99 * stoppable(1.0)), flying(-9.0, 4.0), idling(G), INACTIVE])
def test_a_safe_setpoint_or_one_below_the_velocity_level_passes_untouched(wanted):
    assert filtered(bench(), (-1.2, 0, 20), wanted) is wanted


def test_an_acceleration_that_is_fed_forward_counts_as_velocity_and_is_dropped_if_corrected():
    def pushing(share):
        return flying()._replace(acceleration=Vec3(share * GAIN * stoppable(1.0), 0.0, 0.0))

    for wanted in (pushing(0.95), pushing(-3.0)):
        assert filtered(bench(), (-1.2, 0, 20), wanted) is wanted
    safe = filtered(bench(), (-1.2, 0, 20), pushing(1.2))
    assert all_nan(safe.acceleration) and safe.velocity.x == approx(stoppable(1.0), abs=SOLVED)


def test_an_acceleration_counts_by_the_gain_of_its_own_axis():
    wanted = flying(1.0)._replace(acceleration=Vec3(0.0, 1.0, 1.5))
    safe = filtered(bench(MPC_Z_VEL_P_ACC=5.0), (-MARGIN_M, 0, 20), wanted)
    assert safe.velocity[1:] == approx((1.0 / GAIN, 1.5 / 5.0))


@pytest.mark.parametrize(("place", "velocity"), [(NO_VECTOR, ZERO), ((-0.3, 0, 20), NO_VECTOR)])
def test_without_a_valid_state_all_passes_and_the_next_valid_one_is_filtered(place, velocity):
    block, wanted = bench(), flying(3.0)
    assert filtered(block, place, wanted, velocity) is wanted
    assert filtered(block, (-1.2, 0, 20), wanted, ticks=1).velocity.x == approx(stoppable(1.0), abs=SOLVED)


@pytest.mark.parametrize(
    ("mode", "control"),
    [(MODE.land, math.nan), (MODE.takeoff, math.nan), (MODE.pilot, POSITION_HOLD), (MODE.pilot, COMING_HOME)],
)
def test_the_ground_lets_a_landing_a_take_off_or_a_pilots_hold_descend(mode, control):
    wanted, place = flying(z=-0.4), (-50, 0, 0.1)
    assert filtered(bench(), place, wanted, mode=mode, flight=FlightStatus(FLYING, control, 0.0)) is wanted
    assert filtered(bench(), place, wanted).velocity.z == approx((0.2 + MARGIN_M - 0.1) / APPROACH_S, abs=SOLVED)


def test_a_floor_above_the_ground_holds_even_in_a_landing():
    raised = Scene(bounds=ROOM.bounds._replace(low=Vec3(-100.0, -100.0, 5.0)))
    assert norm(filtered(bench(raised), (-50, 0, 5.0 + MARGIN_M), flying(z=-0.4), mode=MODE.land).velocity) < SOLVED


def test_a_ceiling_pushes_down_except_in_a_landing():
    wanted, place = flying(z=-0.1), (-50, 0, 50.0)
    assert filtered(bench(), place, wanted).velocity.z == approx(-MARGIN_M / APPROACH_S, abs=SOLVED)
    assert filtered(bench(), place, wanted, mode=MODE.land) is wanted


def test_an_overhang_adds_at_most_half_a_metre_a_second_to_a_landing():
    wanted, place = flying(z=-0.3), (1.8, 0, 19.0)
    assert filtered(bench(BALL), place, wanted).velocity.z < -1.5
    assert filtered(bench(BALL), place, wanted, mode=MODE.land).velocity.z == approx(-0.8)
