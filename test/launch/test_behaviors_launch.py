"""Against the real `launch`. Needs a sourced workspace in which flightgraph is built."""

import subprocess

import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 installation, and is on no package index")

from helpers.live import DEADLINE_S

import flightgraph
from flightgraph.testing import assert_same


@pytest.mark.parametrize(("composed", "duration"), [("true", 30), ("false", 5)])
def test_the_launched_demo_has_the_bits_of_direct(live, composed, duration):
    arguments = ["speed:=0", f"composed:={composed}", f"set:=duration={duration}", f"out:={live.folder / 'run'}"]
    command = ["ros2", "launch", "flightgraph", "behaviors.launch.py", *arguments]
    result = subprocess.run(command, env=live.environment, capture_output=True, text=True, timeout=3 * DEADLINE_S)
    assert result.returncode == 0, result.stdout + result.stderr
    flightgraph.fly("behaviors_demo", duration=duration, out=live.folder / "direct")
    assert_same(live.folder / "run", live.folder / "direct")
