"""The launch files' logic, driven as `launch` drives it but with plain subprocesses."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from flight_core.errors import InputError
from flightgraph.engines.ros.launching import ARGUMENTS, LaunchedFlight, unknown_arguments, words_of
from flightgraph.engines.ros.plan import EXECUTABLES


def arguments(tmp_path, **given):
    return (
        {name: default for name, (default, _) in ARGUMENTS.items()}
        | {"scenario": "hover", "out": str(tmp_path / "run")}
        | given
    )


@pytest.mark.parametrize(
    ("line", "pairs"),
    [
        ("""a="[1, 2]" 'b=[3, 4]' c=[5, 6] d=7""", ["a=[1, 2]", "b=[3, 4]", "c=[5, 6]", "d=7"]),
        ("""a=[{b: "f(1,2) x=3"}] c={d: 'e'}""", ['a=[{b: "f(1,2) x=3"}]', "c={d: 'e'}"]),
    ],
)
def test_quotes_group_a_pair_but_within_brackets_are_kept(line, pairs):
    assert words_of(line) == pairs


def test_an_unknown_argument_gets_a_warning_unless_the_launch_file_is_anothers():
    [warning] = unknown_arguments(["launch", "flightgraph", "vff.launch.py", "sead:=4", "speed:=0"], ARGUMENTS)
    assert "sead:= has no effect" in warning
    assert unknown_arguments(["launch", "theirs", "all.launch.py", "robot:=4"], ARGUMENTS) == []


def test_every_executable_is_installed():
    assert {path.name for path in (Path(__file__).parents[4] / "libexec").iterdir()} == set(EXECUTABLES)


def test_a_launch_takes_a_ros_parameter_file_and_concludes_when_the_recorder_ends(tmp_path):
    pytest.importorskip("rclpy", reason="ROS 2 is not installed")
    (tmp_path / "gains.yaml").write_text("/**:\n  ros__parameters:\n    MC_ROLL_P: 4.25\n")
    flight = LaunchedFlight(
        arguments(
            tmp_path, speed="0", params_file=str(tmp_path / "gains.yaml"), set="duration=0.5 start=[0, 0, 3]", seed="7"
        )
    )
    [process] = flight.processes
    command = [sys.executable, "-m", "flightgraph", "node", process.executable, *process.arguments, "--ros-args"]
    status = subprocess.run(command, env=os.environ | flight.plan.environment).returncode

    over, text = flight.ended(process, status)
    assert over
    assert text.startswith("PASSED: hover: completed after 0.50 s")
    resolved = (tmp_path / "run" / "scenario.yaml").read_text()
    assert "MC_ROLL_P: 4.25" in resolved
    assert "seed: 7" in resolved and "start: [0.0, 0.0, 3.0]" in resolved


def test_an_uncomposed_launch_starts_one_process_that_forks_the_nodes(tmp_path):
    flight = LaunchedFlight(arguments(tmp_path, composed="false"))
    flight.plan.release()
    [process] = flight.processes
    assert "--processes" in process.arguments
    over, text = flight.ended(process, -9)
    assert over
    assert "the process that started the nodes died: signal 9" in text


def test_a_launch_prefix_starts_each_node_itself_and_only_one_that_fails_shuts_the_launch_down(tmp_path):
    flight = LaunchedFlight(arguments(tmp_path, composed="false", namespace="uav") | {"launch-prefix": "time"})
    flight.plan.release()
    processes = {process.name: process for process in flight.processes}
    assert processes["uav/rate_controller"].executable == "rate_controller"
    assert flight.ended(processes["uav/imu"], 0) == (False, "")
    assert flight.ended(processes["uav/plant"], -9) == (True, "")
    for name in processes.keys() - {"uav/imu", "uav/plant"}:
        over, text = flight.ended(processes[name], 3)
    assert over
    assert "node uav/plant died: signal 9" in text


@pytest.mark.parametrize(
    "given",
    [{"speed": "fast"}, {"composed": "maybe"}, {"scenario": "forrest"}, {"namespace": "9 lives"}, {"set": "a='"}],
)
def test_a_bad_argument_is_refused_before_a_folder_is_made(tmp_path, given):
    with pytest.raises(InputError, match=next(iter(given))):
        LaunchedFlight(arguments(tmp_path, **given))
    assert not (tmp_path / "run").exists()
