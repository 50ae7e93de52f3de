"""`flightgraph bridge px4` and the key `px4`, as a user meets them."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers.autopilot import Autopilot, free_port, seconds
from helpers.flights import ENGINES, numbers

from flightgraph import InputError, load
from flightgraph.cli import main
from flightgraph.features.catalog import load_graph
from flightgraph.features.px4.bridge_nodes import SCENARIO
from flightgraph.tools.replay.regression import replay


def start(tmp_path, engine):
    port = free_port()
    arguments = f"bridge px4 --vehicle rp1 --speed 0 --engine {engine} --port {port} --out {tmp_path / 'run'}".split()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = subprocess.Popen([sys.executable, "-m", "flightgraph", *arguments], **pipes)
    assert any(f"Waiting for PX4 on tcp://127.0.0.1:{port}" in line for line in process.stderr)
    return process, port


@pytest.mark.parametrize("engine", [pytest.param("direct", marks=pytest.mark.long), ENGINES[1]])
def test_a_bridged_flight_ends_on_ctrl_c_and_replays_exactly_without_px4(tmp_path, engine):
    process, port = start(tmp_path, engine)
    autopilot = Autopilot(port)
    with process, autopilot.socket:
        for sample in autopilot.samples():
            if sample.time_usec == 2_000_000:
                process.send_signal(signal.SIGINT)
            if seconds(sample) < 1.0:
                autopilot.answer(sample, [0.3 - 0.02 * sample.xgyro * side for side in (-1, 1, 1, -1)])
        assert "PASSED: px4: completed" in process.communicate()[0]
    assert process.returncode == 0
    run = load(tmp_path / "run")
    assert run["ground_truth/odom"].value.position.z[-1] > 1.0
    assert {"gps/fix", "gps/velocity", "pressure", "magnetic_field", "px4/rotors"} <= run.series.keys()
    assert numbers(run, "pressure")[0] == pytest.approx(95599, abs=10)
    assert replay(tmp_path / "run").passed
    assert not replay(tmp_path / "run", nodes=["barometer"], params={"SIM_BARO_NOISE": 1.1}).passed


def test_ctrl_c_before_px4_connects_is_no_pass(tmp_path):
    process, _ = start(tmp_path, "direct")
    with process:
        process.send_signal(signal.SIGINT)
        assert "interrupted before PX4 connected" in "".join(process.communicate())
    assert process.returncode == 3


def test_the_command_adds_px4_to_a_scenario_that_lacks_it(tmp_path):
    (tmp_path / "windy.yaml").write_text("vehicle: rp1\nwind: {mean: [3, 0, 0]}\nduration: 0.3\n")
    port, out = free_port(), tmp_path / "run"
    with ThreadPoolExecutor(1) as pool:
        status = pool.submit(
            main, f"bridge px4 {tmp_path}/windy.yaml --engine direct --port {port} --out {out}".split()
        )
        autopilot = Autopilot(port, lambda: not status.done())
        with autopilot.socket:
            autopilot.follow(lambda t: None)
    assert status.result() == 0
    assert "speed, rad" in (out / "report.html").read_text(encoding="utf-8")
    assert json.loads((out / "summary.json").read_text())["scenario"] == "windy"


def test_a_port_in_use_is_bad_input_and_leaves_no_folder(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["bridge", "px4", "--port", str(taken.getsockname()[1]), "--out", str(tmp_path / "run")]) == 2
    assert "cannot listen on 127.0.0.1:" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_by_default_it_is_on_loopback_at_px4s_port_and_rate_with_none_of_our_controllers():
    graph = load_graph(SCENARIO)
    assert graph.document["px4"] | {"host": "127.0.0.1", "port": 4560, "rate": 250} == graph.document["px4"]
    assert {node.name for node in graph.nodes} == {
        *("gateway", "plant", "imu", "state_source", "mission", "referee"),
        *("gps", "barometer", "magnetometer", "px4", "esc"),
    }
    assert load_graph(graph.document).document == graph.document


def test_a_fleet_listens_on_the_ports_of_px4s_instances():
    fleet = {"a": {"px4": {}}, "ours": {"start": [0, 5, 2]}, "b": {"px4": {}, "start": [5, 0, 0]}}
    members = load_graph({"vehicle": "x500", "fleet": fleet}).document["fleet"]
    assert [each.get("px4", {}).get("port") for each in members.values()] == [4560, None, 4561]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"px4": {"host": "my pc"}}, "no IPv4 address"),
        ({"px4": {"port": 0}}, "port must be"),
        ({"px4": {"prot": 1}}, "did you mean 'port'"),
        ({"px4": {"rate": 300}}, "rate must be 100, 200"),
        ({"px4": {"origin": [47, 8]}}, "origin must be"),
        ({"px4": {"origin": [95, 8, 0]}}, "the latitude must be"),
        ({"px4": "yes"}, "expected lines"),
        ({"start": [0, 0, 2]}, "must start on the ground"),
        ({"rules": "default"}, "`rules` would have no effect"),
        ({"mission": [{"takeoff": 1}, "land"]}, "cannot land"),
        ({"params": {"IMU_HZ": 500}}, "imu_hz is 250"),
        ({"params": {"physics_hz": "fast"}}, "physics_hz must be"),
        ({"vehicle": "solar_boat"}, "is for a quadrotor"),
        ({"px4": {"port": 5000}, "fleet": {"a": {}, "b": {}}}, "two vehicles listen on port 5000"),
    ],
)
def test_what_px4_could_not_fly_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        load_graph({**SCENARIO, **keys})


def test_the_printed_parameters_give_px4_the_vehicles_geometry(capsys):
    assert main(["bridge", "px4", "--params"]) == 0
    given = {line.split()[2]: float(line.split()[3]) for line in capsys.readouterr().out.splitlines()}
    rotors = [[given[f"CA_ROTOR{index}_{name}"] for name in ("PX", "PY", "KM")] for index in range(4)]
    # The signs are those of PX4's own x500 airframe.
    assert rotors == [[0.174, 0.174, 0.016], [-0.174, -0.174, 0.016], [0.174, -0.174, -0.016], [-0.174, 0.174, -0.016]]
    assert given["MPC_THR_HOVER"] == pytest.approx(2.064 * 9.81 / 24.0, abs=1e-5)


def test_the_scenario_can_come_through_a_pipe():
    command = [sys.executable, "-m", "flightgraph", "bridge", "px4", "/dev/stdin", "--params"]
    assert "MPC_THR_HOVER" in subprocess.check_output(command, input="vehicle: rp1", text=True)
