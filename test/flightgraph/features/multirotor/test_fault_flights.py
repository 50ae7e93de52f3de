import numpy as np
import pytest
from helpers.flights import assert_same_flight, assert_valid_plant, differing_topics, fault, needs_ros, numbers

from flight_core.faults import KINDS, TARGETS
from flight_core.status import MODE
from flightgraph import fly
from flightgraph.features.catalog import load_graph
from flightgraph.features.estimator.feature import ESTIMATOR

HOVER = {"vehicle": "x500", "start": [0, 0, 4], "duration": 2}
TRIP = {**HOVER, "goal": [8, 0, 4], "duration": 20}


def test_a_fault_node_is_there_only_when_used():
    healthy, faulty = load_graph(HOVER), load_graph({**HOVER, "faults": [fault("gyro", "off")]})
    assert faulty.topics.keys() - healthy.topics.keys() == {"imu/healthy", "imu/faults"}
    assert (faulty.topics["imu"].producer, faulty.topics["imu/healthy"].producer) == ("imu_faults", "imu")
    assert faulty.topics["imu/healthy"].frame == faulty.topics["imu"].frame == "base_link"


OF_THE_BOAT = ["height_left", "height_right", "enable"]
OF_A_QUADROTOR = [
    target
    for target in TARGETS
    if target not in (*OF_THE_BOAT, *ESTIMATOR.faults, *(f"rotor_{x}" for x in range(4, 12)))
]
BOAT = {"vehicle": "solar_boat", "duration": 1}


@pytest.mark.parametrize(("scenario", "targets"), [(HOVER, OF_A_QUADROTOR), (BOAT, OF_THE_BOAT)], ids=["x500", "boat"])
def test_faults_that_never_begin_change_no_bit(scenario, targets):
    faults = [fault(each, "garbage", at=9) for each in targets]
    assert differing_topics(fly(scenario), fly(scenario, faults=faults)) == []


@pytest.mark.parametrize(("size", "invalid"), [(1, 0), (1e3, 0.1), (1e150, 0), (1e308, 0.1)])
@pytest.mark.parametrize("target", OF_THE_BOAT)
def test_garbage_never_invalidates_the_boat(target, size, invalid):
    run = fly(BOAT, faults=[fault(target, "garbage", at=0.1, lasting=0.6, size=size, invalid=invalid)])
    assert run.outcome == "completed" and np.isfinite(numbers(run, "ground_truth/odom")).all()


def test_a_50_ms_imu_dropout_is_survived():
    run = fly(TRIP, faults=[fault("imu", "off", at=1, lasting=0.05)])
    assert run["imu"].time[np.isnan(numbers(run, "imu")).all(axis=1)] == pytest.approx([60 / 60, 61 / 60, 62 / 60])
    assert run.outcome == "arrived"
    assert abs(run["ground_truth/odom"].value.position.z - 4).max() < 0.5


def test_a_lost_rotor_is_a_crash_with_a_valid_plant():
    run = fly(TRIP, faults=[fault("rotor_0", "off", at=1)])
    assert (run.outcome, run.passed) == ("crashed", False)
    assert run["ground_truth/rotors"].value.front_right[-1] < 1e-6
    assert_valid_plant(run)


def test_state_loss_enters_failsafe_and_recovers():
    run = fly(TRIP, faults=[fault("odom", "off", at=1, lasting=0.5)])
    time, modes = run["mode"].time, run["mode"].value.mode
    (entered,) = np.flatnonzero(modes == MODE.failsafe)
    assert (time[entered], time[entered + 1]) == pytest.approx((1.0, 1.5))
    assert modes[entered + 1] == MODE.goto
    assert run.outcome == "arrived"


@pytest.mark.parametrize(("size", "invalid"), [(1, 0), (1e3, 0.1), (1e150, 0), (1e308, 0.1)])
@pytest.mark.parametrize("target", [target for target in OF_A_QUADROTOR if not target.endswith(("1", "2", "3"))])
def test_garbage_never_invalidates_the_plant(target, size, invalid):
    faults = [fault(target, "garbage", at=0.1, lasting=0.4, size=size, invalid=invalid)]
    run = fly(TRIP, duration=1, obstacles=[{"center": [4, 0, 4], "radius": 1}], faults=faults)
    assert_valid_plant(run)
    assert np.isfinite(numbers(run, "allocation/rotors")[-1]).all(), "the cascade did not recover"


def test_a_fault_strikes_only_its_own_vehicle():
    fleet = {"a": {"faults": [fault("rotor_1", "off", at=0.1)]}, "b": {"start": [5, 0, 4]}}
    run = fly(HOVER, fleet=fleet, duration=3)
    assert {name: each["outcome"] for name, each in run.summary["vehicles"].items()} == {
        "a": "crashed",
        "b": "completed",
    }
    assert [event.vehicle for _, event in run.events if event.name == "fault"] == ["a"]


@needs_ros
def test_ros_and_direct_agree_with_every_kind_on_every_signal():
    faults = [
        fault(target, kind, at=0.1 + 0.2 * index, lasting=0.15)
        for target in ("imu", "odom", "battery", "rotor_3")
        for index, kind in enumerate(KINDS)
    ]
    scenario = {**HOVER, "start": [0, 0, 40], "faults": faults}
    direct = fly(scenario)
    assert sum(event.name == "fault_cleared" for _, event in direct.events) == len(faults)
    assert_same_flight(direct, fly(scenario, engine="ros"))
