"""The shipped multirotors, and random ones, on their default gains."""

from pathlib import Path

import numpy as np
import pytest
from helpers.airframes import random_vehicle

from flightgraph import fly, sweep

CASES = Path(__file__).parent / "cases"
SHIPPED = ["x500", "rp1", "cinerat", "blackbird", "crazyflie", "x500_v2", "racer", "hexa", "octo"]
UNSEEN = 5_000_000
"""No gain or constant was chosen on the forests from this seed on."""
FOREST_WIND = {"mean": [0, 3, 0], "turbulence": 1.0}
HALF_WIND = {"mean": [0, 1.5, 0], "turbulence": 0.5}
GUST = {"mean": [5, 0, 0], "turbulence": 0.5, "gusts": [{"at": 2, "for": 2, "velocity": [4, 0, 0]}]}
JOBS = {
    "hover": {"start": [0, 0, 2], "duration": 6},
    "take-off": {"mission": [{"takeoff": 2}, {"hold": 2}], "duration": 30},
    "step": {"start": [0, 0, 1], "trajectory": [{"position": [20, 20, 1], "for": 12}], "duration": 12},
    "goals": {"goals": [[20, 0, 1], [0, 10, 6], [-10, 0, 1.5]], "params": {"v_ideal": 12}},
}
long = pytest.mark.long


def path(run):
    return np.transpose(run["ground_truth/odom"].value.position)


@pytest.mark.parametrize("runs", [16, pytest.param(2000, marks=long)])
@pytest.mark.parametrize("vehicle", SHIPPED)
def test_each_shipped_vehicle_crosses_unseen_forests(vehicle, runs, tmp_path):
    wind = HALF_WIND if vehicle == "crazyflie" else FOREST_WIND
    summary = sweep("forest", runs, seed=UNSEEN, params={"vehicle": vehicle, "wind": wind}, out=tmp_path, jobs=1)
    assert "collided" not in summary["outcomes"]
    assert summary["outcomes"]["arrived"] >= 0.995 * runs
    assert summary["median_sim_time"] < (12.85 if (vehicle, runs) == ("x500", 2000) else 15.0)


@pytest.mark.parametrize("runs", [4, pytest.param(64, marks=long)])
@pytest.mark.parametrize("vehicle", SHIPPED)
def test_no_healthy_flight_fails_in_the_shipped_winds(vehicle, runs, tmp_path):
    for name, job in JOBS.items():
        for index, wind in enumerate((FOREST_WIND, GUST)):
            summary = sweep({"vehicle": vehicle, "wind": wind, **job}, runs, out=tmp_path / f"{name}{index}", jobs=1)
            assert summary["passed"], (name, wind, summary["outcomes"])


@pytest.mark.parametrize("seeds", [range(1000, 1012), pytest.param(range(1012, 1300), marks=long)], ids=str)
def test_a_user_s_own_vehicle_crosses_the_forest(seeds):
    outcomes = {
        n: fly("forest", vehicle=random_vehicle(n), seed=n, duration=90, engine="compiled").outcome for n in seeds
    }
    assert {n: outcome for n, outcome in outcomes.items() if outcome != "arrived"} == {}


@pytest.mark.parametrize("seed", [7, 8, 9])
def test_a_take_off_upwind_of_a_tree_keeps_clear_of_it(seed):
    run = fly(CASES / "takeoff_by_tree.yaml", seed=seed, engine="compiled")
    assert run.outcome == "arrived"
    assert run.summary["min_clearance"] > 0.2


def test_the_crazyflie_takes_off_in_a_breeze():
    run = fly(CASES / "crazyflie_takeoff_wind.yaml")
    assert run.outcome == "completed"
    assert np.abs(path(run)[:, :2]).max() < 0.3


def test_the_crazyflie_keeps_its_height_through_a_long_step():
    run = fly(CASES / "big_step.yaml", engine="compiled")
    assert run.outcome == "completed"
    assert np.abs(path(run)[:, 2] - 1.0).max() < 0.2
    assert np.linalg.norm(path(run)[-1] - (50, 50, 1)) < 0.1


def test_a_sphere_that_is_listed_ten_times_is_flown_round_as_if_listed_once():
    run = fly(CASES / "repeated_spheres.yaml", engine="compiled", params={"ROUTE_REPULSION": 0})
    once = fly(
        CASES / "repeated_spheres.yaml",
        obstacles=run.scenario.entries["obstacles"][9:],
        engine="compiled",
        params={"ROUTE_REPULSION": 0},
    )
    assert np.array_equal(path(run), path(once))
    assert fly(CASES / "repeated_spheres.yaml", engine="compiled").outcome == "arrived"


@pytest.mark.parametrize("v_ideal", [2, 5, 12, 30])
@pytest.mark.parametrize(
    "vehicle", [*SHIPPED, random_vehicle(21), random_vehicle(131)], ids=lambda each: str(each)[:12]
)
def test_a_vehicle_stops_at_its_goal_from_any_speed(vehicle, v_ideal):
    run = fly(CASES / "arrives_at_speed.yaml", vehicle=vehicle, params={"v_ideal": v_ideal}, engine="compiled")
    assert run.outcome == "arrived"
    assert path(run)[:, 0].max() < 60.25
    near = np.linalg.norm(path(run) - (60, 0, 3), axis=1) < 0.5
    assert run.sim_time - run["ground_truth/odom"].time[near.argmax()] < 1.0


@pytest.mark.parametrize("guidance", ["route", "field"])
def test_it_stops_for_a_goal_on_the_way_too_and_spares_what_is_behind_it(guidance):
    behind = [{"center": [42, 0, 3], "radius": 1, "charge": 0}]
    scenario = {"vehicle": "x500", "start": [0, 0, 3], "goals": [[40, 0, 3], [30, 0, 3]], "obstacles": behind}
    run = fly(scenario, guidance=guidance, wind={"mean": [3, 0, 0]}, params={"v_ideal": 12}, engine="compiled")
    assert run.outcome == "arrived"
    assert path(run)[:, 0].max() < 40.1
