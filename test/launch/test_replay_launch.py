"""Against the real `ros2 launch`. Needs a sourced workspace in which flightgraph is built."""

import subprocess

import pytest
from helpers.live import DEADLINE_S

import flightgraph

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 installation, and is on no package index")


@pytest.mark.parametrize(("nodes", "status"), [("attitude_controller esc", 0), ("atitude", 2)])
def test_ros2_launch_ends_with_its_bag(live, nodes, status):
    run = flightgraph.fly("hover", duration=1, out=live.folder / "run")
    command = ["ros2", "launch", "flightgraph", "replay.launch.py", f"bag:={run.directory}", f"nodes:={nodes}"]
    result = subprocess.run(command, env=live.environment, capture_output=True, text=True, timeout=DEADLINE_S)
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr
