"""Landings of missions and commands, judged on the true state."""

import numpy as np
import pytest
from helpers.flights import assert_same_flight, fault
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

from flight_core.status import MODE
from flightgraph import fly

LAND = {"vehicle": "x500", "start": [0, 0, 2], "mission": ["land"], "duration": 40}
UNDERNEATH = {"start": [0, 0, 4], "obstacles": [sphere(0, 0, 1, 1.5)]}
HOLLOW = {"start": [0, 0, 2.5], "obstacles": ring(5, 2.0, 0.8, 2.0)}
CORRIDOR = {**UNDERNEATH, "bounds": [[-1, -1, 0], [6, 1, 6]]}


@pytest.mark.parametrize(
    ("case", "params"),
    [("gps_bias", {}), ("gps_bias", {"STATE_POS_BIAS": 1}), ("in_the_air", {}), ("never_detected", {})],
)
def test_it_lands_with_a_wrong_height(case, params):
    assert_lands(fly(CASES / f"{case}.yaml", params=params))


def test_it_lands_after_an_updraft_that_carries_it_at_the_least_thrust():
    assert assert_lands(fly(CASES / "updraft.yaml", engine="compiled")) > 8


@pytest.mark.parametrize("error_m", [-4, 4])
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_every_vehicle_lands_softly_with_its_height_metres_wrong(vehicle, error_m):
    run = fly(LAND, vehicle=vehicle, start=[0, 0, 0.8], faults=height_off_by(error_m))
    assert run.sim_time - assert_lands(run) < 2.2


@pytest.mark.parametrize("wind", ["forest", "wind_gust"])
@pytest.mark.parametrize("vehicle", VEHICLES)
def test_every_vehicle_lands_beside_a_sphere_in_the_shipped_winds(vehicle, wind):
    assert_lands(fly(LAND | UNDERNEATH, vehicle=vehicle, wind=shipped_wind(wind, vehicle), engine="compiled"))


@pytest.mark.parametrize("vehicle", ["rp1", "cinerat", "blackbird"])
def test_no_turbulent_updraft_stops_the_motors(vehicle):
    for seed, speed in enumerate(np.linspace(6.0, 11.0, 11).tolist()):
        wind = {"turbulence": 0.5, "gusts": [{"at": 1, "for": 8, "velocity": [0, 0, speed]}]}
        run = fly(LAND, vehicle=vehicle, start=[0, 0, 8], wind=wind, seed=seed, duration=60, engine="compiled")
        assert_lands(run, fastest_m_s=2.0)


@pytest.mark.parametrize(
    "keys",
    [
        {"bounds": [[-5, -5, 0], [5, 5, 3]], "faults": height_off_by(4)},
        {"faults": height_off_by(-3, at=1.5)},
        {"faults": height_off_by(3), "guidance": "field"},
        {"faults": height_off_by(3), "params": {"MPC_Z_VEL_MAX_DN": 4}},
        {"faults": height_off_by(3), "params": {"MPC_Z_VEL_I_ACC": 0, "MPC_Z_VEL_P_ACC": 2}},
        {"faults": [fault("velocity", "wrong", offset=[0, 0, 0.3])]},
        {"faults": [fault("odom", "off", at=3.4, lasting=0.1)]},
        {"params": {"STATE_VEL_NOISE": 0.1, "STATE_POS_NOISE": 0.1}},
        {"params": {"SIM_MASS_SCALE": 0.65}},
        {"mission": ["land", {"takeoff": 1}, "land"]},
        {"mission": [{"hold": 30}], "events": [{"at": 1, "land": True}], "faults": height_off_by(-3, at=1)},
    ],
    ids=[
        "believed above the ceiling",
        "a jump on the way",
        "no safety filter",
        "a fast descent allowed",
        "a soft velocity loop",
        "a biased climb rate",
        "a dropout on the ground",
        "noise",
        "light",
        "twice",
        "by command",
    ],
)
def test_it_lands_with(keys):
    assert_lands(fly(LAND | keys))


def test_a_stuck_velocity_in_the_air_does_not_pass_for_rest():
    run = fly(LAND, start=[0, 0, 200], duration=3, faults=[fault("odom", "stuck")])
    assert MODE.landed not in run["mode"].value.mode


@pytest.mark.parametrize("error_m", [-3, 3])
def test_follow_lands_without_its_lead_whatever_the_height_seems(error_m):
    follow = {"lead": "figure8", "link": {"outages": [{"at": 1, "for": 100}]}}
    params = {"FOLL_LOST_ACTION": 2, "FOLL_LOST_DELAY": 0}
    scenario = {"vehicle": "x500", "start": [0, 0, 3], "duration": 30, "follow": follow}
    assert_lands(fly(scenario, params=params, faults=height_off_by(error_m, at=4.5)))


@pytest.mark.parametrize("world", [UNDERNEATH, HOLLOW, CORRIDOR], ids=["underneath", "hollow", "corridor"])
def test_it_moves_aside_to_land_and_the_engines_agree(world):
    run = fly(LAND | world)
    assert_lands(run)
    assert 2 < np.hypot(*path_of(run)[-1, :2]) < 5
    assert_same_flight(run, fly(LAND | world, engine="compiled"))


def test_it_climbs_out_of_a_hollow_whose_rim_is_above_it():
    run = fly(LAND, start=[0, 0, 1.8], obstacles=[*ring(8, 2.4, 1.5, 1.5), sphere(0, 0, -0.5, 1.5)], engine="compiled")
    assert_lands(run)
    assert path_of(run)[:, 2].max() > 3


def test_it_goes_under_a_roof_that_has_no_column_through_it():
    world = {"bounds": [[-2, -1, 0], [2, 1, 12]], "obstacles": [sphere(-1, 0, 6, 1.5), sphere(1.2, 0, 2, 1.5)]}
    assert_lands(fly(LAND | world, start=[-1, 0, 9], engine="compiled"))


@pytest.mark.parametrize("error_m", [-6, -3, 3])
def test_it_moves_aside_with_its_height_metres_wrong(error_m):
    assert_lands(fly(LAND | UNDERNEATH, faults=height_off_by(error_m)))


@pytest.mark.parametrize("obstacle", [sphere(0, 0, 5, 1.5), sphere(2.3, 0, 1, 1.5)], ids=["overhead", "beside"])
def test_it_lands_where_it_is_if_that_is_clear(obstacle):
    run = fly(LAND, obstacles=[obstacle], engine="compiled")
    assert_lands(run)
    assert np.hypot(*path_of(run)[:, :2].T).max() < 0.15


@pytest.mark.parametrize("wind", [{}, {"mean": [0, 3, 0], "turbulence": 1.0}], ids=["calm", "turbulent"])
def test_a_landing_with_no_way_down_is_blocked(wind):
    run = fly(LAND | UNDERNEATH, bounds=[[-1, -1, 0], [1, 1, 6]], wind=wind, engine="compiled")
    assert (run.outcome, run["mode"].value.mode[-1]) == ("unreachable", MODE.blocked)
    assert_clear(run)


def test_a_take_off_that_the_air_holds_down_is_not_blocked():
    downdraft = {"gusts": [{"at": 0.6, "for": 5, "velocity": [0, 0, -7]}]}
    run = fly({"vehicle": "x500", "mission": [{"takeoff": 3}], "wind": downdraft}, engine="compiled")
    assert MODE.blocked not in run["mode"].value.mode
    assert run.sim_time > 5.6 and path_of(run)[-1, 2] == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize("size", [1e3, 1e308])
def test_a_garbage_position_in_a_landing_breaks_nothing(size):
    run = fly(LAND | UNDERNEATH, duration=1, faults=[fault("position", "garbage", at=0.3, lasting=0.2, size=size)])
    assert np.isfinite(path_of(run)).all() and MODE.landed not in run["mode"].value.mode


@pytest.mark.parametrize(
    "seeds", [range(10), pytest.param(range(10, 500), marks=pytest.mark.long)], ids=["few", "many"]
)
def test_any_vehicle_lands_in_any_forest(seeds):
    forest = {"count": 120, "radius": [0.5, 1.5], "region": [[-20, -12, 0], [20, 12, 9]]}
    world = {"start": [0, 0, 9], "forest": forest, "bounds": [[-22, -12, 0], [22, 12, 12]]}
    for seed in seeds:
        vehicle = VEHICLES[seed % len(VEHICLES)]
        wind = shipped_wind("forest", vehicle)
        assert_lands(fly(LAND | world, vehicle=vehicle, wind=wind, seed=seed, engine="compiled"))
