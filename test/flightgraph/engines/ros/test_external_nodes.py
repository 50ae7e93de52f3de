"""Users' own nodes, as processes on real DDS."""

import numpy as np
import pytest
from helpers.flights import ROOT, assert_same_flight, assert_valid_plant, needs_ros, numbers

from flightgraph import BrokenRunError, InputError, fly

pytestmark = needs_ros
SCENARIO, NODE = ROOT / "examples/external_node.yaml", ROOT / "examples/attitude_node.py"


def fly_edited(folder, old, new, **keys):
    """The example, with one edit to its node."""
    assert NODE.read_text().count(old) == 1
    (folder / "node.py").write_text(NODE.read_text().replace(old, new))
    return fly(SCENARIO, engine="ros", external={"attitude_controller": ["python3", str(folder / "node.py")]}, **keys)


def test_the_example_flies_in_lockstep_and_default_qos_gives_the_same_bits(tmp_path):
    run = fly(SCENARIO, engine="ros")
    assert run.outcome == "arrived"
    np.testing.assert_array_equal(run["setpoint/rates"].time, run["odom"].time)
    assert "attitude_controller" not in run.health
    kept = "QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)"
    assert_same_flight(run, fly_edited(tmp_path, kept, "10"))


def test_an_external_node_is_started_in_the_flights_namespace():
    run = fly(SCENARIO, engine="ros", namespace="site/uav", duration=0.2)
    assert len(run["site/uav/setpoint/rates"].time) == len(run["odom"].time) > 0


def test_nan_infinities_and_absurd_numbers_never_reach_the_plant(tmp_path):
    publish = "self.rates.publish(message)"
    absurd = "(math.nan, math.inf, -math.inf, 1e308, -1e308, 1e30)[message.header.stamp.nanosec // 10**8 % 6]"
    run = fly_edited(tmp_path, publish, f"message.vector.x = message.vector.z = {absurd}; {publish}", duration=1)
    sent = run["setpoint/rates"].value.x
    assert np.isnan(sent).any() and np.isinf(sent).any() and (sent == 1e308).any()
    assert_valid_plant(run)
    assert numbers(run, "esc/rotors").max() < 838  # √(max_thrust / thrust_coefficient)


def test_a_node_that_stamps_by_its_own_clock_is_named(tmp_path):
    with pytest.raises(BrokenRunError, match=r"attitude_controller is out of step: /setpoint/rates was due at 0\.0"):
        fly_edited(tmp_path, "= state.header.stamp,", "= self.get_clock().now().to_msg(),")


def test_a_command_that_does_not_exist_is_named():
    with pytest.raises(BrokenRunError, match="attitude_controller did not start: no_such_program"):
        fly(SCENARIO, engine="ros", external={"attitude_controller": ["no_such_program"]})


def test_the_direct_engine_refuses_an_external_node():
    with pytest.raises(InputError, match="needs the ros engine"):
        fly(SCENARIO)
