"""A kill stops the rotors whoever commands them."""

import numpy as np
import pytest
from helpers.autopilot import bridged
from helpers.flights import assert_same_flight, needs_ros, numbers
from helpers.rules import only

from flightgraph import InputError, fly

DEAF_BLOCK = """
from typing import NamedTuple

from flight_core.block import Block
from flight_core.scalar import kernel
from flight_core.signals import Rotors, Wrench
from flight_core.vector import ZERO


class Inputs(NamedTuple):
    wrench: Wrench


class Outputs(NamedTuple):
    command: Rotors
    unallocated: Wrench


@kernel
def step(params, state, inputs):
    return state, Outputs(Rotors(770.0, 770.0, 770.0, 770.0), Wrench(ZERO, ZERO))


BLOCK = Block("allocation", "rate_hz", Inputs, Outputs, step, configure=lambda setup: ())
"""
DEAF_NODE = """
import rclpy
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Imu

rclpy.init()
node, kept = rclpy.create_node("rate_controller"), QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
publisher = node.create_publisher(WrenchStamped, "setpoint/wrench", kept)


def answer(imu):
    message = WrenchStamped(header=imu.header)
    message.wrench.force.z = 20.0
    publisher.publish(message)


node.create_subscription(Imu, "imu", answer, kept)
rclpy.spin(node)
"""
HIGH_UP = {"vehicle": "x500", "start": [0, 0, 50], "duration": 1.0}
BY_EVENT = {"events": [{"at": 0.5, "kill": True}]}
BY_STEP = {"mission": [{"hold": 0.5}, "kill"]}


@pytest.fixture
def deaf(tmp_path):
    """A flight whose controller commands hover whatever it is told."""
    (tmp_path / "deaf.py").write_text(DEAF_BLOCK)
    return HIGH_UP | {"blocks": {"allocation": str(tmp_path / "deaf.py")}}


def fastest_rotor(run, start_s, end_s):
    time_s = run["ground_truth/rotors"].time
    return numbers(run, "ground_truth/rotors")[(start_s <= time_s) & (time_s <= end_s)].max(axis=1)


def assert_stops_at_half_a_second(run):
    assert fastest_rotor(run, 0.3, 0.5).min() > 700 and fastest_rotor(run, 0.8, np.inf).max() < 1


@pytest.mark.parametrize(
    "keys",
    [
        BY_EVENT,
        BY_STEP,
        BY_EVENT | {"jitter": 0.001},
        BY_STEP | {"jitter": 0.001},
        {"rules": only("when.time(0.5) actor.kill()", "when.time(0.6) actor.motors(on)")},
        {"rules": only("when.time(0.5) actor.motors(off)")},
        {"events": [*BY_EVENT["events"], {"at": 0.6, "takeoff": 60}]},
    ],
    ids=["event", "step", "event with jitter", "step with jitter", "rule", "motors off", "a later command"],
)
def test_it_stops_the_rotors_under_a_users_block(deaf, keys):
    run = fly(deaf | keys)
    assert_stops_at_half_a_second(run)
    assert not run.passed


def test_a_reset_undoes_it(deaf):
    run = fly(deaf, events=[{"at": 0.1, "kill": True}, {"at": 0.5, "reset": True}])
    assert fastest_rotor(run, 0.4, 0.48).max() < 1 and fastest_rotor(run, 0.55, 1.0).min() > 700


def test_it_stops_only_the_vehicle_that_it_names():
    fleet = {"a": {"start": [0, 0, 50]}, "b": {"start": [5, 0, 50]}}
    run = fly({"vehicle": "x500", "duration": 0.6, "fleet": fleet, "events": [{"at": 0, "kill": True, "vehicle": "a"}]})
    assert numbers(run, "a/ground_truth/rotors")[-1].max() < 1 < 700 < numbers(run, "b/ground_truth/rotors")[-1].min()


def test_the_step_gives_the_same_bits_compiled(deaf):
    assert_same_flight(fly(deaf | BY_STEP), fly(deaf | BY_STEP, engine="compiled"))


def test_a_step_after_it_is_refused():
    with pytest.raises(InputError, match="no step after it would run"):
        fly(HIGH_UP, mission=["kill", "land"])


@needs_ros
def test_it_stops_the_rotors_under_an_external_node(tmp_path):
    (tmp_path / "node.py").write_text(DEAF_NODE)
    run = fly(HIGH_UP | BY_EVENT, engine="ros", external={"rate_controller": ["python3", str(tmp_path / "node.py")]})
    assert_stops_at_half_a_second(run)


@needs_ros
def test_the_service_stops_the_rotors_under_a_users_block(deaf, live):
    from sensor_msgs.msg import JointState

    rotors = live.listen(JointState, "/ground_truth/rotors")
    live.fly(deaf | {"open_ended": True, "duration": 600}, "--speed", 1)
    live.until(lambda: rotors)
    assert min(rotors[-1].velocity) > 700
    live.trigger("/kill")
    live.until(lambda: max(rotors[-1].velocity) < 1)


@pytest.mark.parametrize("keys", [BY_EVENT, BY_STEP], ids=["event", "step"])
def test_it_stops_the_rotors_under_px4(keys):
    run, _ = bridged(lambda autopilot: autopilot.follow(lambda time_s: [0.1] * 4), open_ended=True, **keys)
    assert_stops_at_half_a_second(run)
    assert numbers(run, "px4/rotors")[-10].min() > 700
