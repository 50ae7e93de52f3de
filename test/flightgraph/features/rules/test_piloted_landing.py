"""Holds and descents by radio and rule near obstacles and the ground, judged on the true state."""

import numpy as np
import pytest
from helpers.flights import fault, numbers
from helpers.landing import (
    CASES,
    VEHICLES,
    assert_clear,
    assert_lands,
    height_off_by,
    path_of,
    ring,
    shipped_wind,
    sphere,
)
from helpers.rules import aloft, arm, do, grounded, happened, place, sample, sticks

from flight_core.piloting import FLYING, LANDED, LANDING, POSITION_HOLD
from flightgraph import fly

FAILSAFE = ["while.rc.signal.lost(0) ctrl.descend(10)"]
HOLD = do(0, "nav.position.hold(on)")
UNDERNEATH = [sphere(0, 0, 0, 1)]


def radio(at, state):
    return {"at": at, "radio": state}


def test_position_hold_stops_at_a_wall_near_the_ground():
    run = fly(CASES / "poshold_low_wall.yaml")
    assert_clear(run)
    assert run.passed and 9.5 < place(run, 8).x < 10.5 and path_of(run)[:, 2].min() > 0.2


@pytest.mark.parametrize(("height", "error_m"), [(0.15, 0), (0.5, 0), (4, -3.5)])
def test_position_hold_keeps_clear_at_any_height(height, error_m):
    pillar = [sphere(5, 0, z, 2) for z in np.arange(-1.0, 6.0, 0.5).tolist()]
    run = aloft(HOLD, sticks(0.2, nick=1), height=height, duration=4, obstacles=pillar, faults=height_off_by(error_m))
    assert_clear(run)
    assert place(run, 4).x > 2 and path_of(run)[:, 2] == pytest.approx(height, abs=0.14)


@pytest.mark.parametrize("case", ["failsafe_over_obstacle", "failsafe_in_poshold"])
def test_the_radio_failsafe_lands_beside_a_sphere(case):
    run = fly(CASES / f"{case}.yaml")
    assert_lands(run)
    assert [sample(run, "pilot/status", time).control == LANDING for time in (1, 2, 14)] == [False, True, False]


@pytest.mark.parametrize(
    "vehicle", [VEHICLES[0], *(pytest.param(each, marks=pytest.mark.long) for each in VEHICLES[1:])]
)
def test_the_radio_failsafe_lands_every_vehicle_in_wind_with_a_wrong_height(vehicle):
    keys = {"wind": shipped_wind("forest", vehicle), "obstacles": UNDERNEATH, "faults": height_off_by(3)}
    assert_lands(aloft(radio(0.1, "off"), vehicle=vehicle, rules=FAILSAFE, height=2.5, duration=10, **keys))


@pytest.mark.parametrize(
    ("events", "keys"),
    [
        ([], {"obstacles": ring(4, 1.2, 0, 1.2), "bounds": [[-1, -1, 0], [5, 1, 4]]}),
        ([], {"obstacles": UNDERNEATH, "faults": height_off_by(-3)}),
        ([], {"obstacles": UNDERNEATH, "params": {"CTRL.use.compass": 0}}),
        ([], {"faults": height_off_by(3), "params": {"CTRL.use.compass": 0}}),
        ([do(0, "ctrl.altitude.hold(on)")], {"obstacles": UNDERNEATH}),
        ([sticks(0.02, nick=1)], {"obstacles": [sphere(3, 0, 0, 1)]}),
    ],
    ids=["a hollow in bounds", "too low", "no compass", "by hand", "altitude hold", "at speed"],
)
def test_the_radio_failsafe_lands_from(events, keys):
    assert_lands(aloft(*events, radio(1, "off"), rules=FAILSAFE, height=2, duration=11, **keys))


@pytest.mark.parametrize("obstacles", [[], [sphere(0, 0, 0.5, 1)]], ids=["free", "an obstacle at home"])
def test_coming_home_without_a_radio_gets_there_before_it_lands(obstacles):
    away = HOLD, sticks(0.1, nick=1), sticks(1.5, nick=0), do(3, "nav.coming.home(on)"), radio(3, "off")
    run = aloft(*away, rules=FAILSAFE, height=2.2, duration=16, obstacles=obstacles)
    assert_lands(run)
    assert place(run, 3).x > 4 and np.hypot(*place(run, 16)[:2]) < (2.3 if obstacles else 0.4)


def test_a_radio_that_returns_ends_the_landing():
    run = aloft(HOLD, radio(0.1, "off"), radio(2, "on"), rules=FAILSAFE, height=3, duration=5)
    assert sample(run, "pilot/status", 5).control == POSITION_HOLD
    assert 1.2 < place(run, 5).z < 2 and place(run, 5).z == pytest.approx(place(run, 3).z, abs=0.1)


@pytest.mark.parametrize("error_m", [-3, 3])
@pytest.mark.parametrize(
    "events",
    [
        (HOLD, sticks(0.1, throttle=-0.7)),
        (do(0, "ctrl.altitude.hold(on)"), sticks(0.1, throttle=-0.7)),
        (sticks(0.1, throttle=-0.1), sticks(1.5, throttle=-1)),
        (do(0.1, "nav.land()"),),
    ],
    ids=["position hold", "altitude hold", "by hand", "by rule"],
)
def test_the_pilot_lands_with_the_height_metres_wrong(events, error_m):
    run = aloft(*events, height=0.5, duration=3.2, faults=height_off_by(error_m))
    assert_lands(run)
    assert sample(run, "pilot/status", 3.2).flight_state == LANDED


def test_by_hand_a_throttle_just_under_hover_ends_the_flight_on_the_ground():
    assert_lands(aloft(sticks(0.1, throttle=-0.1), height=0.3, duration=3.5))


@pytest.mark.parametrize("error_m", [-3, 3])
def test_arming_and_taking_off_do_not_go_by_the_height(error_m):
    run = grounded(
        HOLD, *arm(), sticks(2, throttle=0.4), sticks(3, throttle=0), duration=5, faults=height_off_by(error_m)
    )
    assert sample(run, "pilot/status", 1).flight_state not in (LANDED, FLYING)
    assert place(run, 2).z == 0 and 0.5 < place(run, 5).z < 1.3 and not happened(run, "landed")


@pytest.mark.parametrize("hold", ["nav.position.hold(on)", "ctrl.altitude.hold(on)"])
def test_a_hold_in_an_updraft_that_seems_to_be_on_the_ground_flies_on(hold):
    updraft = {"gusts": [{"at": 0, "velocity": [0, 0, 10]}]}
    run = aloft(do(0, hold), height=3, duration=8, wind=updraft, faults=height_off_by(-3))
    time_s, thrust = run["setpoint/thrust"]
    assert np.ptp(thrust.z[time_s > 4]) < 0.1 and place(run, 8).z == pytest.approx(3, abs=0.3)


def test_a_take_off_that_the_climb_rate_does_not_show_still_counts():
    events = *arm(), sticks(1.5, throttle=0.2), sticks(3, throttle=0), do(3, "ctrl.altitude.hold(on)")
    run = grounded(*events, duration=5, faults=[fault("velocity", "wrong", lasting=3, offset=[0, 0, -1])])
    assert place(run, 5).z > 0.4 and not happened(run, "landed")


def test_motors_that_are_restarted_in_the_air_catch_the_fall_in_a_hold():
    run = aloft(HOLD, do(0.5, "actor.motors(off)"), do(0.7, "actor.motors(on)"), duration=4, faults=height_off_by(-10))
    assert numbers(run, "esc/rotors").min() == 0 and path_of(run)[:, 2].min() > 7
