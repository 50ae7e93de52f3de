"""The default guidance in flight, each time beside the bare field or an unfiltered vehicle."""

import numpy as np
import pytest
from helpers.flights import ENGINES

from flight_core.signals import world_velocity
from flight_core.status import MODE
from flightgraph import fly, sweep

TRAPS = ["u_trap", "wall", "narrow_gap", "corridor", "goal_by_obstacle"]
WINDY = {"mean": [0, 3, 0], "turbulence": 1.0}
OPEN = {"vehicle": "x500", "start": [0, 0, 4]}


def steer(velocity, at=0, seconds=10):
    return {"at": at, "for": seconds, "velocity": velocity}


@pytest.mark.parametrize("wind", [{}, WINDY], ids=["calm", "windy"])
@pytest.mark.parametrize("name", TRAPS)
def test_each_trap_is_passed_without_contact(name, wind):
    run = fly(name, wind=wind)
    assert run.outcome == "arrived"
    assert run.summary["min_clearance"] > 0.1


@pytest.mark.parametrize("name", [*TRAPS, "sealed"])
def test_the_bare_field_fails_each_trap(name):
    assert fly(name, guidance="field", duration=25).outcome in ("collided", "crashed", "out_of_bounds", "timeout")


def test_the_bare_field_passes_an_open_course():
    assert fly("course", guidance="field").outcome == "arrived"


def test_a_sealed_goal_is_unreachable_and_the_vehicle_holds():
    run = fly("sealed", wind=WINDY)
    assert (run.outcome, run.passed) == ("unreachable", False)
    assert set(run["mode"].value.mode) == {MODE.blocked}
    assert np.abs(np.transpose(run["ground_truth/odom"].value.position) - (0, 0, 5)).max() < 0.5


def test_a_goal_inside_an_obstacle_is_unreachable():
    assert fly(OPEN, goal=[9, 0, 4], obstacles=[{"center": [9, 0.5, 4], "radius": 1}]).outcome == "unreachable"


def test_an_obstacle_dead_ahead_is_passed():
    assert fly(OPEN, goal=[50, 0, 4], obstacles=[{"center": [20, 0, 4], "radius": 1.5}]).outcome == "arrived"


def test_goals_are_visited_in_order_with_a_new_route_for_each():
    goals = [[20, 8, 2], [40, -8, 7], [2, 0, 0]]
    run = fly("forest", goals=goals, duration=90)
    assert run.outcome == "arrived"
    distances = np.linalg.norm(np.transpose(run["ground_truth/odom"].value.position)[:, None] - goals, axis=2)
    assert (distances.min(axis=0) <= 0.5).all()
    assert (np.diff(distances.argmin(axis=0)) > 0).all()


def test_a_goal_that_changes_in_flight_is_planned_for_afresh():
    run = fly("wall", goal=[8, -8, 2], events=[{"at": 1.5, "goto": [24, -8, 2]}])
    assert run.outcome == "arrived"
    assert run["ground_truth/odom"].value.position.y.max() > 7.5


def test_a_safe_setpoint_passes_bit_for_bit():
    run = fly(OPEN, goal=[30, 0, 4], obstacles=[{"center": [15, 5, 4], "radius": 1}])
    assert np.array_equal(run["setpoint/safe"].value.velocity, run["setpoint/selected"].value.velocity)


@pytest.mark.parametrize("vehicle", ["x500", {"mass": 6, "arm_length": 0.45, "max_thrust": 30}], ids=["x500", "6 kg"])
@pytest.mark.parametrize(
    ("world", "velocity", "unfiltered"),
    [
        ({"obstacles": [{"center": [30, 0, 4], "radius": 20}]}, [12, 0, 0], "collided"),
        ({"bounds": [[-5, -5, 0], [25, 5, 9]]}, [12, 3, 2], "out_of_bounds"),
        ({}, [4, 0, -3], "crashed"),
    ],
    ids=["obstacle", "bounds", "ground"],
)
def test_a_pilot_at_full_speed_is_stopped_in_time(vehicle, world, velocity, unfiltered):
    scenario = {**OPEN, **world, "vehicle": vehicle, "wind": WINDY, "events": [steer(velocity)], "duration": 9}
    assert fly(scenario).outcome == "completed"
    assert fly(scenario, guidance="field").outcome == unfiltered


def test_a_weaker_vehicle_starts_braking_further_out():
    def braking_x(mass):
        run = fly(OPEN, bounds=[[-5, -5, 0], [60, 5, 9]], events=[steer([8, 0, 0])], duration=9, params={"mass": mass})
        changed = run["setpoint/safe"].value.velocity.x != run["setpoint/selected"].value.velocity.x
        assert world_velocity(run["ground_truth/odom"].value).x.max() > 7.5
        return run["ground_truth/odom"].value.position.x[changed.argmax()]

    assert braking_x(2.2) < braking_x(1.2) - 3.0


@pytest.mark.parametrize("seed", range(4))
def test_a_reckless_pilot_in_the_forest_hits_nothing(seed):
    random = np.random.default_rng(seed)
    events = [steer((random.normal(size=3) * (4, 4, 1.5) + (4, 0, 0)).tolist(), at, 2) for at in range(0, 16, 2)]
    assert fly("forest", mission=[], seed=seed, events=events, duration=16).outcome == "completed"


def test_a_collision_is_seen_although_no_sample_is_inside_the_obstacle():
    run = fly(
        {
            "vehicle": {"base": "rp1", "radius": 0.01, "position_hz": 25},
            "start": [0, 0, 4],
            "guidance": "field",
            "duration": 3,
        },
        events=[steer([12, 0, 0])],
        params={"STATE_NOISY": 0},
    )
    path = np.transpose(run["ground_truth/odom"].value.position)
    between = 0.5 * (path[2000] + path[2040])
    keys = {
        **run.scenario.entries,
        "obstacles": [{"center": between.tolist(), "radius": 0.05}],
        "params": {"STATE_NOISY": 0},
    }
    assert np.linalg.norm(path[2000] - between) > 0.2
    assert fly(keys).outcome == "collided"


@pytest.mark.parametrize("path", [*ENGINES, "compiled", "sweep"])
def test_a_collision_is_reported_on_every_path(path, tmp_path):
    blind = {
        **OPEN,
        "goal": [30, 0, 4],
        "guidance": "field",
        "obstacles": [{"center": [6, 0, 4], "radius": 1, "charge": 0}],
    }
    if path == "sweep":
        assert sweep(blind, 9, out=tmp_path)["outcomes"] == {"collided": 9}
    else:
        assert fly(blind, engine=path).outcome == "collided"
