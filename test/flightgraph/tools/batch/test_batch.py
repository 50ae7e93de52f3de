"""A batch that Python steps has, in each lane, the bits of that flight alone."""

import csv

import numpy as np
import pytest
from helpers.flights import fault, numbers

import flightgraph
from flight_core.errors import InputError
from flight_core.signals import INACTIVE, move_at, world_velocity
from flight_core.table import leaves
from flight_core.vector import Vec3

TRUTH = "ground_truth/odom"
HOVER = {"vehicle": "x500", "start": [0, 0, 4], "duration": 5, "wind": {"turbulence": 0.5}}
WEAK_ROTOR = {**HOVER, "faults": [fault("rotor_0", "wrong", 1, 0.5, scale=0.9)]}


def rows(batch, topic=TRUTH):
    return np.column_stack(leaves(batch.read(topic)))


def assert_lanes_fly_as_alone(batch, scenario, steps, topic=TRUTH):
    alone = [flightgraph.fly(scenario, seed=seed) for seed in batch.seeds]
    for _ in range(steps):
        for time_s, row, run in zip(batch.time, rows(batch, topic), alone, strict=True):
            index = np.searchsorted(run[topic].time, time_s + 1e-8) - 1
            assert row.tobytes() == numbers(run, topic)[index].tobytes()
        batch.step(7 * batch.period_s)


@pytest.mark.parametrize("scenario", [WEAK_ROTOR, {**HOVER, "vehicle": "rp1"}, "forest", "foil_chop"], ids=str)
def test_lanes_that_are_reset_at_any_time_and_those_beside_them_fly_as_alone(scenario):
    batch = flightgraph.Batch(scenario, 11, seed=3)
    assert batch.seeds == list(range(3, 14))
    assert_lanes_fly_as_alone(batch, scenario, 3)
    batch.reset([1, 9])
    assert batch.seeds[:3] == [3, 14, 5] and batch.time[1] == 0.0 < batch.time[0]
    batch.reset(np.arange(11) > 7, seeds=[3, 3, 40])
    assert_lanes_fly_as_alone(batch, scenario, 25)


@pytest.mark.parametrize("scenario", ["forest", "rotor_loss", "behaviors_demo", "vertical_step"])
def test_a_lane_ends_with_the_verdict_of_its_flight_and_can_start_again(scenario):
    batch = flightgraph.Batch(scenario, 2)
    for _ in range(2):
        assert not batch.ended.any() and batch.result(1) is None
        batch.step(600)
        run, result = flightgraph.fly(scenario, seed=batch.seeds[1]), batch.result(1)
        assert batch.ended.all() and batch.result(1) is result
        assert (result.outcome, result.passed, result.sim_time) == (run.outcome, run.passed, run.sim_time)
        assert rows(batch)[1].tobytes() == numbers(run, TRUTH)[-1].tobytes()
        batch.reset()


def test_each_lane_follows_what_is_written_to_it():
    batch = flightgraph.Batch({**HOVER, "wind": {}}, 9, writes="setpoint/pilot")
    north = np.linspace(-1, 1, 9)
    batch.write("setpoint/pilot", move_at(Vec3(0.0, north, 0.0)))
    batch.step(4)
    assert world_velocity(batch.read(TRUTH)).y == pytest.approx(north, abs=0.1)
    assert list(batch.read("setpoint/pilot").velocity.y) == list(north)
    batch.reset(8)
    batch.step(0.5)
    assert world_velocity(batch.read(TRUTH)).y[[0, 8]] == pytest.approx([-1, 0], abs=0.1)


def test_writing_what_the_esc_would_give_repeats_the_flight():
    run, batch = flightgraph.fly(HOVER, duration=1), flightgraph.Batch(HOVER, 1, writes=["esc/rotors"])
    for command in numbers(run, "esc/rotors")[:-1]:
        batch.write("esc/rotors", type(run["esc/rotors"].value)(*command))
        batch.step()
    assert rows(batch).tobytes() == numbers(run, TRUTH)[-1].tobytes()


def test_a_parameter_changes_in_the_chosen_lanes_as_a_script_would_change_it():
    batch = flightgraph.Batch(HOVER, 2)
    batch.step(1 - batch.period_s)
    batch.set({"MC_ROLL_P": 2.0}, lanes=1)
    batch.step(9)
    changed = flightgraph.fly(HOVER, seed=batch.seeds[1], events=[{"at": 1, "set": {"MC_ROLL_P": 2.0}}])
    expected = [numbers(run, TRUTH)[-1] for run in (flightgraph.fly(HOVER), changed)]
    assert rows(batch).tobytes() == np.array(expected).tobytes()


def test_ranges_reach_a_faults_time_and_size_as_in_a_sweep(tmp_path):
    vary = {"faults.0.at": (0.5, 2), "faults.0.scale": (0.0, 1.0), "faults.0.for": (0.1, 3)}
    summary = flightgraph.sweep(WEAK_ROTOR, 12, vary=vary, jobs=1, out=tmp_path)
    batch = flightgraph.Batch(WEAK_ROTOR, 12, vary=vary)
    batch.step(9)
    assert len(summary["outcomes"]) > 1
    for lane, row in enumerate(csv.DictReader((tmp_path / "flights.csv").read_text().splitlines())):
        own = fault("rotor_0", "wrong", float(row["faults.0.at"]), float(row["faults.0.for"]))
        run = flightgraph.fly(HOVER, seed=int(row["seed"]), faults=[own | {"scale": float(row["faults.0.scale"])}])
        assert (row["outcome"], float(row["sim_time"])) == (run.outcome, run.sim_time) == batch.result(lane)[:2]
        assert rows(batch)[lane].tobytes() == numbers(run, TRUTH)[-1].tobytes()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda batch: batch.read("odum"), "did you mean 'odom'"),
        (lambda batch: batch.write("odom", INACTIVE), "not one of the batch's `writes`"),
        (lambda batch: batch.write("wind", INACTIVE), "takes a Vec3, not a Setpoint"),
        (lambda batch: batch.write("wind", Vec3(np.ones(2), 0, 0)), "an array of 3"),
        (lambda batch: batch.write("wind", Vec3(None, 0, 0)), "must be a float"),
        (lambda batch: batch.step(0.001), "no whole number of ticks"),
        (lambda batch: batch.step(-1), "seconds"),
        (lambda batch: batch.reset([3]), "no lanes of the batch"),
        (lambda batch: batch.reset([True, False]), "no lanes of the batch"),
        (lambda batch: batch.reset(np.array([1, 0, 1])), "twice"),
        (lambda batch: batch.reset([0, 1], seeds=[5]), "1 seeds for 2 lanes"),
        (lambda batch: (batch.step(1 / 600), batch.reset()), "a multiple of 0.0166667 s"),
        (lambda batch: batch.set({"MC_ROLL_P": -1}), "MC_ROLL_P"),
        (lambda batch: flightgraph.Batch(HOVER, 9, vary={"tick_hz": (1200, 1200)}), "changes the wiring or a rate"),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse(flightgraph.Batch(HOVER, 3, writes="wind"))
