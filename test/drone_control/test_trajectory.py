import math

import numpy as np
import pytest
from helpers.kernels import Bench, all_nan, euler, gap

from drone_control import trajectory
from flight_core.errors import InputError
from flight_core.signals import Event, is_active
from flight_core.status import ACTION, Task
from flight_core.table import stack
from flightgraph.features.catalog import load_graph
from flightgraph.features.manoeuvres.manoeuvre_config import TRAJECTORY
from flightgraph.scenario.declare import read

G = 9.80665
EIGHT = {"center": [1, 2, 3], "radius": 4, "speed": 5}


def bench_of(*segments, dt=0.02):
    return Bench(trajectory.trajectory_block([each.build() for each in read(TRAJECTORY, list(segments))]), dt)


def played(bench, ticks, action=ACTION.track):
    return [bench(task=Task(action, 0.0)).setpoint for _ in range(ticks)]


def test_segments_last_their_time_without_drift_and_then_it_is_inactive():
    bench = bench_of(*({"position": [k, 0, 1], "for": 0.05} for k in range(100)))
    places = [each.position.x for each in played(bench, 260)]
    assert set(places[:250]) == set(range(100))
    assert all_nan(tuple(places[250:]))


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ({"velocity": [1, 2, 3], "heading_deg": 90}, {"velocity": (1, 2, 3), "rotation": euler(yaw=math.pi / 2)}),
        ({"attitude_deg": [10, 20, 30], "thrust": 2}, {"rotation": euler(*np.radians([10, 20, 30])), "thrust": 2 * G}),
        ({"attitude_deg": [45, 0, 0]}, {"rotation": euler(math.pi / 4), "thrust": G * math.sqrt(2)}),
        ({"rates_deg": [180, 0, -90]}, {"rates": (math.pi, 0, -math.pi / 2), "thrust": G}),
    ],
)
def test_each_level_sets_its_own_fields_alone(segment, expected):
    setpoint = played(bench_of(segment | {"for": 1}), 1)[0]
    fields = setpoint._asdict() | {"acceleration": setpoint.acceleration[:2], "thrust": setpoint.acceleration.z}
    for name, value in fields.items():
        assert gap(value, expected[name]) < 1e-12 if name in expected else all_nan(value), name


def test_the_eight_is_smooth_feeds_its_derivatives_forward_and_ends_at_rest_where_it_began():
    flown = [each for each in played(bench_of({"figure8": EIGHT}, dt=0.002), 5000) if is_active(each)]
    position, _, velocity, _, acceleration = map(np.array, stack(flown))
    assert np.abs(np.gradient(position, 0.002, axis=1) - velocity).max() < 1e-3
    assert np.abs(np.gradient(velocity, 0.002, axis=1) - acceleration).max() < 0.02
    assert np.linalg.norm(velocity, axis=0).max() == pytest.approx(5.0, rel=1e-5)
    assert np.ptp(position, axis=1) == pytest.approx([8, 4, 0], abs=1e-4)
    assert gap(tuple(position[:, [0, -1]].T.ravel()), (1, 2, 3) * 2) < 1e-6
    assert np.abs(velocity[:, [0, -1]]).max() < 1e-4


def test_it_waits_while_the_mission_does_something_else_and_a_command_restarts_it():
    bench = bench_of({"position": [1, 0, 1], "for": 0.1}, {"position": [2, 0, 1], "for": 0.1})
    played(bench, 3)
    assert not any(map(is_active, played(bench, 50, ACTION.hold)))
    assert [each.position.x for each in played(bench, 3)] == [1, 1, 2]
    bench.state = trajectory.on_event(bench.state, Event("track"))
    assert played(bench, 1)[0].position.x == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"trajectory": {"hold": 1}}, "trajectory: segments must be a list"),
        ({"trajectory": [{"position": [0, 0, 1]}]}, r"segments\[0\]: `for` is missing"),
        ({"trajectory": [{"position": [0, 0, -1], "for": 1}]}, "below the ground"),
        ({"trajectory": [{"position": [0, 0, 1], "rates_deg": [0, 0, 0], "for": 1}]}, "exactly one of"),
        ({"trajectory": [{"velocity": [0, 0, 1], "thrust": 1, "for": 1}]}, "`velocity` takes no `thrust`"),
        ({"trajectory": [{"attitude": [0, 0, 0], "for": 1}]}, "did you mean 'attitude_deg'"),
        ({"trajectory": [{"rates_deg": [0, 0, 0], "thrust": "ful", "for": 1}]}, "did you mean 'full'"),
        ({"trajectory": [{"figure8": EIGHT | {"speed": 60}}]}, "too short"),
        ({"jitter": 1}, "jitter: the longest delay must be a number from 0 to 0.02 s"),
        ({"criteria": {"tracking_rms_m": {"max": 1}}}, "did you mean 'tracking_rmse_m'"),
        ({"criteria": {"rolled_deg": {"min": 2, "max": 1}}}, "min no more than max"),
        ({"criteria": {"rolled_deg": 3}}, "rolled_deg: write it as"),
    ],
)
def test_bad_keys_are_refused(keys, words):
    with pytest.raises(InputError, match=words):
        load_graph({"vehicle": "rp1", **keys})
