"""Against the real `launch`. Needs a sourced workspace in which flightgraph is built."""

import json
import subprocess
from pathlib import Path

import psutil
import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 installation, and is on no package index")
launch_pytest = pytest.importorskip("launch_pytest")

from helpers.live import DEADLINE_S, has_ended
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch_pytest.actions import ReadyToTest
from nav_msgs.msg import Odometry

import flightgraph
from flightgraph.cli import main

LAUNCH_FILE = Path(__file__).parents[2] / "launch" / "vff.launch.py"


@launch_pytest.fixture
def launched(live, monkeypatch, composed):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(live.domain))
    arguments = {
        "scenario": "course",
        "out": str(live.folder / "run"),
        "speed": "3",
        "composed": composed,
        "namespace": "uav",
        "paused": "true",
    }
    return LaunchDescription(
        [IncludeLaunchDescription(str(LAUNCH_FILE), launch_arguments=arguments.items()), ReadyToTest()]
    )


@pytest.mark.parametrize("composed", ["true", "false"])
@pytest.mark.launch(fixture=launched)
def test_the_launched_graph_flies_the_course_with_the_bits_of_direct(live, composed):
    odometry = live.listen(Odometry, "/uav/ground_truth/odom")
    live.trigger("/uav/resume")
    live.until(lambda: odometry and (live.folder / "run" / "report.html").exists())
    yield
    assert json.loads((live.folder / "run" / "summary.json").read_text())["outcome"] == "arrived"
    flightgraph.fly("course", namespace="uav", out=live.folder / "direct")
    assert main(["diff", str(live.folder / "run"), str(live.folder / "direct")]) == 0


@pytest.mark.parametrize(("argument", "status"), [("seed:=2", 0), ("set:=duration=0.5", 1), ("set:=MC_ROL_P=1", 2)])
def test_ros2_launch_ends_with_its_flight_and_gives_its_exit_status(live, argument, status):
    command = ["ros2", "launch", "flightgraph", "vff.launch.py", "speed:=0", f"out:={live.folder / 'run'}", argument]
    result = subprocess.run(command, env=live.environment, capture_output=True, text=True, timeout=DEADLINE_S)
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr


@pytest.mark.parametrize("victim", ["launch", "rate_controller"])
def test_killing_launch_or_a_node_leaves_no_process(live, victim):
    odometry = live.listen(Odometry, "/ground_truth/odom")
    arguments = ["scenario:=playground", "composed:=false", f"out:={live.folder / 'run'}"]
    launch = psutil.Popen(["ros2", "launch", "flightgraph", "vff.launch.py", *arguments], env=live.environment)
    live.until(lambda: odometry)
    nodes = launch.children(recursive=True)
    (launch if victim == "launch" else next(node for node in nodes if victim in node.cmdline())).kill()
    assert launch.wait(DEADLINE_S) == (-9 if victim == "launch" else 3)
    live.until(lambda: all(map(has_ended, nodes)))
