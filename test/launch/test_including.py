"""Our launch files inside someone else's, against the real `ros2 launch`."""

import subprocess
import sys

import pytest

pytest.importorskip("launch_ros", reason="launch_ros comes with a ROS 2 installation, and is on no package index")

import yaml
from helpers.flights import ROOT
from helpers.live import DEADLINE_S
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile

import flightgraph
from flightgraph.testing import assert_same

PARENT = """
from launch import LaunchDescription
from launch.actions import *
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace

def flight(out, file="vff", **arguments):
    arguments["out"] = "{folder}/" + out
    return IncludeLaunchDescription("{root}/launch/" + file + ".launch.py", launch_arguments=arguments.items())

def show(*names):
    pairs = [(name, "=", LaunchConfiguration(name, default="unset"), " ") for name in names]
    return LogInfo(msg=[part for pair in pairs for part in pair])

def generate_launch_description():
    return LaunchDescription([{actions}])
"""
BRIEF = 'scenario="hover", speed="0", set="duration=0.2"'


def command(live, actions, *arguments):
    (file := live.folder / "parent.launch.py").write_text(PARENT.format(folder=live.folder, root=ROOT, actions=actions))
    return ["ros2", "launch", str(file), *arguments]


def launch(live, actions, *arguments, status=0):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 2 * DEADLINE_S}
    result = subprocess.run(command(live, actions, *arguments), env=live.environment, **options)
    assert result.returncode == status, result.stdout
    assert status or "ERROR" not in result.stdout, result.stdout
    return result.stdout


def resolved(live, out):
    return yaml.safe_load((live.folder / out / "scenario.yaml").read_text())


def test_arguments_leak_neither_to_the_next_include_nor_to_the_parent(live):
    first = f'flight("a", namespace="a", seed="77", {BRIEF})'
    second = 'flight("b", "foil", speed="0", set="duration=1")'
    output = launch(live, f'{first}, {second}, show("seed", "scenario", "rviz")')
    assert (resolved(live, "a")["seed"], resolved(live, "a")["namespace"]) == (77, "a")
    assert_same(live.folder / "b", flightgraph.fly("foil_chop", duration=1, out=live.folder / "direct").directory)
    assert "seed=unset scenario=unset rviz=unset" in output
    assert output.count("PASSED") == 2


@pytest.mark.parametrize("wrapped", ["{}", "TimerAction(period=0.1, actions=[{}])"])
def test_a_parent_keeps_its_arguments_of_the_same_names(live, wrapped):
    declared = 'DeclareLaunchArgument("params_file"), DeclareLaunchArgument("speed", default_value="slow")'
    rest = wrapped.format(f'flight("a", {BRIEF}), show("params_file", "speed")')
    output = launch(live, f"{declared}, {rest}", "params_file:=nav2.yaml")
    assert "params_file=nav2.yaml speed=slow" in output
    assert "params_file:=nav2.yaml belongs to another launch file" in output


def test_the_command_line_gives_an_argument_that_only_we_declare(live):
    launch(live, f'flight("a", {BRIEF})', "seed:=77")
    assert resolved(live, "a")["seed"] == 77


@pytest.mark.parametrize("composed", ["true", "false"])
def test_a_pushed_namespace_holds_a_fleet_and_its_external_node(live, composed):
    own = {"attitude_controller": ["python3", str(ROOT / "examples/attitude_node.py")]}
    fleet = {"a": {"start": [0, 0, 2], "external": own}, "b": {"start": [5, 0, 2]}}
    (file := live.folder / "fleet.yaml").write_text(
        yaml.safe_dump({"vehicle": "x500", "fleet": fleet, "duration": 0.3})
    )
    include = f'flight("a", scenario="{file}", speed="0", composed="{composed}")'
    output = launch(live, f'PushRosNamespace("site"), {include}, show("ros_namespace")')
    assert {"site/a/setpoint/rates", "site/b/odom"} <= flightgraph.load(live.folder / "a").series.keys()
    assert "ros_namespace=/site" in output


def test_two_pushed_flights_share_the_users_domain_and_tf(live):
    from tf2_msgs.msg import TFMessage

    transforms = live.listen(TFMessage, "/tf", 100)
    kept = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    states = [live.listen(Odometry, f"/{name}/ground_truth/odom", kept) for name in "ab"]
    groups = (f'GroupAction([PushRosNamespace("{name}"), flight("{name}", scenario="playground")])' for name in "ab")
    with subprocess.Popen(command(live, ", ".join(groups)), env=live.environment) as process:
        try:
            frames = {"a/base_link", "b/base_link"}
            live.until(lambda: frames <= {each.child_frame_id for tf in transforms for each in tf.transforms})
            live.until(lambda: all(states))
            live.trigger("/a/stop")
            live.until((live.folder / "a" / "report.html").exists)
            assert live.trigger("/b/pause").success  # The launch waits for the second flight.
            live.trigger("/b/stop")
            process.wait(DEADLINE_S)
        finally:
            process.kill()


@pytest.mark.parametrize("shutdown", ["true", "false"])
def test_shutdown_false_ends_only_the_flights_own_processes(live, shutdown):
    report, scenario = live.folder / "a" / "report.html", ROOT / "examples/external_node.yaml"
    script = f"trap 'exit 0' INT; until [ -e {report} ]; do sleep 0.1; done; sleep 2; touch {live.folder}/outlived"
    include = f'flight("a", scenario="{scenario}", speed="0", shutdown="{shutdown}")'
    launch(live, f'ExecuteProcess(cmd=["sh", "-c", "{script}"]), {include}')
    assert (live.folder / "outlived").exists() == (shutdown == "false")


def test_a_command_that_does_not_exist_ends_the_launch_with_status_3(live):
    include = 'flight("a", scenario="hover", set="external={attitude_controller: [no_such_program]}")'
    assert "attitude_controller did not start" in launch(live, include, status=3)


def test_the_launch_pytest_example_passes(live):
    example = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        ROOT / "examples/test_launched_flight.py",
    ]
    result = subprocess.run(example, env=live.environment, capture_output=True, text=True, timeout=3 * DEADLINE_S)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.long
@pytest.mark.parametrize("attempt", range(100))
def test_a_process_for_each_node_ends_clean(live, attempt):
    """Under a prefix, launch starts each node itself."""
    prefix = ["launch-prefix:=env"] * (attempt % 5 == 0)
    output = launch(live, f'flight("a", composed="false", {BRIEF})', *prefix)
    assert "SIGINT" not in output
