"""Against the real `launch`. Needs a sourced workspace in which flightgraph is built."""

import subprocess

import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 installation, and is on no package index")

from helpers.live import DEADLINE_S

import flightgraph
from flightgraph.testing import assert_same


@pytest.mark.parametrize("composed", ["true", "false"])
def test_the_launched_graph_follows_with_the_bits_of_direct(live, composed):
    arguments = ["speed:=0", f"composed:={composed}", f"out:={live.folder / 'run'}", "set:=duration=2"]
    command = ["ros2", "launch", "flightgraph", "follow.launch.py", *arguments]
    result = subprocess.run(command, env=live.environment, capture_output=True, text=True, timeout=DEADLINE_S)
    assert result.returncode == 0, result.stdout + result.stderr
    assert flightgraph.fly("follow", duration=2, out=live.folder / "direct").summary["follow"]["state"] == "following"
    assert_same(live.folder / "run", live.folder / "direct")
