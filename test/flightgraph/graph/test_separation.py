"""Members of a fleet collide with each other."""

import csv

import numpy as np
import pytest
from helpers.flights import assert_same_flight, fault, needs_ros

from flight_core.errors import InputError
from flightgraph import fly, load, sweep
from flightgraph.graph import build

ACROSS_M = 2 * 0.445


def head_on(beside_m, **keys):
    a, b = [0, 0, 3], [20, beside_m, 3]
    fleet = {"a": {"start": a, "goal": [20, 0, 3]}, "b": {"start": b, "goal": [0, beside_m, 3]}}
    return {"vehicle": "x500", "fleet": fleet, **keys}


def outcomes(run):
    return {name: each["outcome"] for name, each in run.summary["vehicles"].items()}


@pytest.mark.parametrize("engine", ["compiled", pytest.param("ros", marks=needs_ros)])
def test_two_vehicles_that_meet_have_collided(engine):
    run = fly(head_on(0))
    assert outcomes(run) == {"a": "collided", "b": "collided"} and not run.passed
    assert run.summary["reason"].startswith("a hit b at 10.") and run.summary["min_separation"] <= 0
    assert run.summary["vehicles"]["b"]["reason"].startswith("hit a at 10.")
    assert_same_flight(run, fly(head_on(0), engine=engine))


def test_the_earliest_failure_is_the_fleets():
    slow, broken = {"start": [0, 0, 3], "goal": [30, 0, 3]}, {"start": [0, 5, 3], "faults": [fault("rotor_0", "off")]}
    run = fly({"vehicle": "x500", "fleet": {"a": slow, "b": broken}, "duration": 2})
    assert outcomes(run) == {"a": "timeout", "b": "crashed"}
    assert run.outcome == "crashed" and run.summary["reason"].startswith("b met the ground")


def test_two_that_pass_report_their_least_separation():
    run = fly(head_on(1.5))
    a, b = (np.array(run[f"{name}/ground_truth/odom"].value.position) for name in "ab")
    assert run.passed
    assert run.summary["min_separation"] == pytest.approx(np.linalg.norm(a - b, axis=0).min() - ACROSS_M, abs=0.01)


def test_a_sweep_takes_each_draws_own_radius(tmp_path):
    summary = sweep(head_on(1.5), 12, vary={"radius": (0.3, 1.2)}, out=tmp_path, jobs=1)
    rows = list(csv.DictReader((tmp_path / "flights.csv").open()))
    assert summary["outcomes"].keys() == {"arrived", "collided"} and summary["min_separation"] < 0
    for row in rows:
        gap_m = 1.5 - 2 * float(row["radius"])
        assert (row["outcome"] == "collided") == (float(row["min_separation"]) <= 0) == ("hit b" in row["reason"])
        assert row["outcome"] == "collided" or float(row["min_separation"]) == pytest.approx(gap_m, abs=0.1)


def test_one_that_has_arrived_can_be_hit_or_fall_while_the_others_fly_on():
    fleet = {
        "parked": {"start": [15, 0, 3], "goal": [15, 0, 3]},
        "high": {"start": [0, 9, 90], "goal": [0, 9, 90], "faults": [fault("rotor_0", "off", at=1.5)]},
        "passing": {"start": [0, 0, 3], "goal": [20, 0, 3]},
    }
    assert outcomes(fly({"vehicle": "x500", "fleet": fleet})).items() >= {
        ("parked", "collided"),
        ("passing", "collided"),
    }
    del fleet["parked"]
    assert outcomes(fly({"vehicle": "x500", "fleet": fleet}))["high"] in ("fell", "out_of_control")


def test_one_that_has_arrived_is_judged_on_a_new_command():
    fleet = {"a": {"start": [0, 5, 3], "goal": [0, 5, 3]}, "b": {"start": [0, 0, 3], "goal": [9, 0, 3]}}
    run = fly(
        {"vehicle": "x500", "fleet": fleet, "events": [{"at": 1, "vehicle": "a", "goto": [90, 5, 3]}]}, duration=8
    )
    assert outcomes(run) == {"a": "timeout", "b": "arrived"}


@pytest.mark.parametrize(("height", "outcome"), [(0.8, "collided"), (2, "completed")])
def test_a_boat_is_hit_along_its_hull_and_not_above_it(height, outcome):
    fleet = {"boat": {"vehicle": "solar_boat"}, "quad": {"vehicle": "x500", "start": [8, 0, height]}}
    assert outcomes(fly({"fleet": fleet, "duration": 5}))["quad"] == outcome


def test_an_expected_failure_excuses_no_other():
    third = {"start": [0, 30, 3], "faults": [fault("rotor_0", "off")]}
    assert fly(head_on(0, expect="collided")).passed
    summary = fly(head_on(0, expect="collided"), params={"fleet.c": third}).summary
    assert (summary["passed"], summary["outcome"]) == (False, "crashed") and summary["reason"].startswith("c met")


def test_starts_that_overlap_are_refused_but_such_a_stored_run_opens(cli, tmp_path, monkeypatch):
    scenario = {"vehicle": "x500", "start": [0, 0, 3], "fleet": {"a": {}, "b": {"start": [0.5, 0, 3]}}}
    with pytest.raises(InputError, match=r"b starts at .* overlaps a by 0\.39 m; give each vehicle a `start`"):
        fly(scenario)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(build, "check_starts", lambda members: None)
        fly(scenario, out=tmp_path)
    assert load(tmp_path).complete
    assert cli("replay", tmp_path)[0] == cli("diff", tmp_path, tmp_path)[0] == 0
    assert "a hit b" in cli("report", tmp_path)[1]
