"""The launch files' logic, driven as `launch` drives it but with plain subprocesses."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers.flights import ROOT, needs_ros

from flight_core.errors import InputError
from flightgraph.engines.ros.launching import ARGUMENTS, LaunchedFlight, arguments_of, words_of
from flightgraph.engines.ros.plan import EXECUTABLES
from flightgraph.features.catalog import load_graph
from flightgraph.viewing.layouts import rviz_layout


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


def test_an_unknown_argument_gets_a_warning_but_a_setting_of_launch_does_not():
    table = {"sead": "4", "speed": "0", "launch-prefix": "time", "robot": "r2"}
    own, [warning] = arguments_of(ARGUMENTS, table, {"sead", "speed", "launch-prefix"}, {"robot"})
    assert "sead:= has no effect" in warning
    assert (own["speed"], own["launch-prefix"]) == ("0", "time")


def test_another_launch_files_argument_of_the_same_name_is_not_taken_and_gets_a_note():
    table = {"params_file": "nav2.yaml", "speed": "0", "seed": "3", "rviz": "false"}
    own, [note] = arguments_of(ARGUMENTS, table, {"speed"}, {"seed"})
    assert (own["params_file"], own["speed"], own["seed"]) == ("", "0", "3")
    assert note.startswith("params_file:=nav2.yaml belongs to another launch file")


@pytest.mark.parametrize(
    ("given", "namespace"),
    [
        ({"ros_namespace": "/site"}, "site"),
        ({"ros_namespace": "/site", "namespace": "uav"}, "site/uav"),
        ({"ros_namespace": "/site", "set": "namespace=uav"}, "site/uav"),
        ({"ros_namespace": "/site", "namespace": "/uav"}, "uav"),
        ({"ros_namespace": "/", "namespace": "uav"}, "uav"),
    ],
)
def test_a_pushed_namespace_is_the_flights_and_its_external_nodes(tmp_path, given, namespace):
    flight = LaunchedFlight(arguments(tmp_path, scenario=str(ROOT / "examples/external_node.yaml"), **given))
    flight.plan.release()
    assert load_graph(tmp_path / "run" / "scenario.yaml").namespace == namespace
    assert flight.processes[1].arguments[2:5] == ["--ros-args", "-r", f"__ns:=/{namespace}"]


def test_every_executable_is_installed():
    assert {path.name for path in (Path(__file__).parents[4] / "libexec").iterdir()} == set(EXECUTABLES)


@needs_ros
def test_a_launch_takes_a_ros_parameter_file_and_concludes_when_the_recorder_ends(tmp_path):
    (tmp_path / "gains.yaml").write_text("/**:\n  ros__parameters:\n    MC_ROLL_P: 4.25\n")
    flight = LaunchedFlight(
        arguments(
            tmp_path, speed="0", params_file=str(tmp_path / "gains.yaml"), set="duration=0.5 start=[0, 0, 3]", seed="7"
        )
    )
    [process] = flight.processes
    command = [sys.executable, "-m", "flightgraph", "node", process.executable, *process.arguments, "--ros-args"]
    status = subprocess.run(command, env=os.environ | flight.plan.environment).returncode

    _, text = flight.ended(process, status)
    assert text.startswith("PASSED: hover: completed after 0.50 s")
    resolved = (tmp_path / "run" / "scenario.yaml").read_text()
    assert "MC_ROLL_P: 4.25" in resolved
    assert "seed: 7" in resolved and "start: [0.0, 0.0, 3.0]" in resolved


def test_an_uncomposed_launch_starts_one_process_that_forks_the_nodes(tmp_path):
    flight = LaunchedFlight(arguments(tmp_path, composed="false"))
    flight.plan.release()
    [process] = flight.processes
    assert "--processes" in process.arguments
    _, text = flight.ended(process, -9)
    assert "the process that started the nodes died: signal 9" in text


def test_a_launch_prefix_starts_each_node_itself_and_only_one_that_fails_stops_the_others(tmp_path):
    flight = LaunchedFlight(arguments(tmp_path, composed="false", namespace="uav") | {"launch-prefix": "time"})
    flight.plan.release()
    processes = {process.name: process for process in flight.processes}
    assert processes["uav/rate_controller"].executable == "rate_controller"
    assert flight.ended(processes.pop("uav/imu"), 0) == ([], "")
    assert flight.ended(processes.pop("uav/plant"), -9) == (list(processes.values()), "")
    for process in processes.values():
        _, text = flight.ended(process, 3)
    assert "node uav/plant died: signal 9" in text


def with_an_external_node(tmp_path):
    given = arguments(tmp_path, scenario=str(ROOT / "examples/external_node.yaml"), composed="false")
    flight = LaunchedFlight(given | {"launch-prefix": "time"})
    flight.plan.release()
    return flight, {process.name: process for process in flight.processes}


def test_after_a_whole_flight_only_the_users_nodes_are_signalled(tmp_path):
    flight, processes = with_an_external_node(tmp_path)
    assert flight.ended(processes["recorder"], 0) == ([processes["attitude_controller"]], "")


def test_a_node_that_cannot_be_started_breaks_the_run(tmp_path):
    flight, processes = with_an_external_node(tmp_path)
    to_stop, _ = flight.ended(processes.pop("attitude_controller"), None)
    assert to_stop == list(processes.values())
    assert "node attitude_controller did not start" in [flight.ended(each, 3) for each in to_stop][-1][1]


def test_a_node_that_comes_after_the_recorder_has_gone_ends_by_itself(live):
    flight = live.fly("hover", "--set", "duration=0.1")
    flight.wait()
    assert live.start("node", "viewer", "--run", flight.out, "--parent", os.getpid()).wait() == 0


@pytest.mark.parametrize(
    "given",
    [{"speed": "fast"}, {"composed": "maybe"}, {"scenario": "forrest"}, {"namespace": "9 lives"}, {"set": "a='"}],
)
def test_a_bad_argument_is_refused_before_a_folder_is_made(tmp_path, given):
    with pytest.raises(InputError, match=next(iter(given))):
        LaunchedFlight(arguments(tmp_path, **given))
    assert not (tmp_path / "run").exists()


def test_rviz_is_given_the_flights_own_layout_and_namespace(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    given = arguments(tmp_path, scenario="escort", namespace="site", rviz="true")
    option, layout, *others = LaunchedFlight(given).rviz
    assert option == "-d" and "__ns:=/site" in others
    assert Path(layout).read_text() == rviz_layout(load_graph("escort", {"namespace": "site"}))
