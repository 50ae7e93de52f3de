"""Against the real `ros2 launch`. Needs a sourced workspace in which flightgraph is built."""

import subprocess

import pytest
from helpers.flights import assert_same_flight

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 installation, and is on no package index")

import flightgraph


@pytest.mark.parametrize("composed", ["true", "false"])
def test_the_boat_launches_and_gives_the_bits_of_the_direct_engine(tmp_path, composed):
    arguments = [f"out:={tmp_path}", "speed:=0", "set:=duration=2", f"composed:={composed}"]
    subprocess.run(["ros2", "launch", "flightgraph", "foil.launch.py", *arguments], check=True, timeout=300)
    assert_same_flight(flightgraph.load(tmp_path), flightgraph.fly("foil_chop", duration=2))
