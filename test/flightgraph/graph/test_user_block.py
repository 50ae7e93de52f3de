import json

import numpy as np
import pytest
from helpers.flights import ENGINES, ROOT, assert_same_flight, differing_topics, needs_ros

from flightgraph import BrokenRunError, InputError, fly
from flightgraph.cli import main
from flightgraph.features.catalog import load_graph
from flightgraph.tools.calibration.checkpoint import source_hash

EXAMPLE = ROOT / "examples/python_block.yaml"
HOVER = {"vehicle": "x500", "start": [0, 0, 4], "duration": 1}
TEMPLATE = """\
from typing import NamedTuple
import numpy as np
from flight_core.block import Block
from flight_core.signals import *
from flight_core.status import *; from flight_core.table import rebuild
Inputs = NamedTuple("Inputs", [("time_s", float), ("noise", tuple), {inputs}])
Outputs = NamedTuple("Outputs", [{outputs}])
def step(params, state, inputs):
    return {returns}
BLOCK = Block("mine", {rate}, Inputs, Outputs, step, {more})
"""


@pytest.fixture
def block(tmp_path):
    """Writes a block's file, and gives its path."""

    def write(name="mine", **parts):
        usual = {"inputs": "", "outputs": '("out", Vec3)', "returns": "state, Outputs(Vec3(1, 2, 3))", "rate": 60}
        (tmp_path / f"{name}.py").write_text(TEMPLATE.format(**{**usual, "more": "noise=3", **parts}))
        return str(tmp_path / f"{name}.py")

    return write


def test_the_example_lifts_the_vehicle_by_its_own_parameter():
    soft = {"MPC_Z_VEL_P_ACC": 4}
    run, calm = fly(EXAMPLE, params=soft), fly(EXAMPLE, params={**soft, "THERMAL_SPEED": 0})
    assert run.outcome == "arrived"
    assert run["wind"].value.z.max() == pytest.approx(3.0, abs=0.05)
    assert (
        run["ground_truth/odom"].value.position.z[:150] - calm["ground_truth/odom"].value.position.z[:150]
    ).max() > 0.02


def test_a_users_parameter_is_checked_and_changes_in_flight():
    with pytest.raises(InputError, match="THERMAL_SPEED must be a number from -10 to 10 m/s"):
        load_graph(EXAMPLE, {"THERMAL_SPEED": 11})
    wind = fly(EXAMPLE, duration=1, events=[{"at": 0.5, "set": {"THERMAL_SPEED": -1}}])["wind"]
    np.testing.assert_array_equal(wind.value.z < 0, wind.time >= 0.5)


def test_a_block_may_refuse_a_value_before_the_flight_but_breaks_it_later(tmp_path):
    refusing = """
from dataclasses import replace
from flight_core.errors import InputError
def configure(setup):
    if setup.values["THERMAL_SPEED"] < 0:
        raise InputError("no sink")
    return setup
BLOCK = replace(BLOCK, configure=configure)
"""
    (tmp_path / "picky.py").write_text((ROOT / "examples/thermal.py").read_text() + refusing)
    picky = {"blocks.thermal.file": str(tmp_path / "picky.py")}
    with pytest.raises(InputError, match="no sink"):
        fly(EXAMPLE, params={**picky, "THERMAL_SPEED": -1})
    with pytest.raises(BrokenRunError, match="node thermal refused a change at tick 60: no sink"):
        fly(EXAMPLE, params=picky, events=[{"at": 0.1, "set": {"THERMAL_SPEED": -1}}])


def test_adding_a_block_changes_no_others_noise(block):
    windy = {**HOVER, "wind": {"turbulence": 1}}
    noisy = block(returns="state, Outputs(Vec3(*inputs.noise))")
    one = fly(windy, blocks={"mine": noisy})
    two = fly(windy, blocks={"first": {"file": noisy, "topics": {"out": "other"}}, "mine": noisy})
    assert differing_topics(fly(windy), two) == differing_topics(one, two) == []
    assert two["out"].value.x.std() > 0.5 and (two["out"].value.x != two["other"].value.x).all()
    assert "imu" in differing_topics(one, fly(windy, seed=1))


def test_a_loop_needs_a_delayed_edge(block):
    file = block(inputs='("back", Vec3)', returns="state, Outputs(Vec3(inputs.time_s, inputs.back.x, 0))")
    ping = {"file": file, "topics": {"back": "pong", "out": "ping"}}
    pong = {"file": file, "topics": {"back": "ping", "out": "pong"}}
    with pytest.raises(InputError, match=r"the loop ping → pong → ping has no delayed edge.*`delayed`"):
        load_graph({**HOVER, "blocks": {"ping": ping, "pong": pong}})
    run = fly(HOVER, blocks={"ping": {**ping, "delayed": ["back"]}, "pong": pong})
    np.testing.assert_array_equal(run["pong"].value.y, run["pong"].value.x)
    np.testing.assert_array_equal(run["ping"].value.y, [np.nan, *run["ping"].value.x[:-1]])


@pytest.mark.parametrize("engine", ENGINES)
def test_each_event_is_read_once_and_in_order_at_any_rate(block, engine):
    says = "tuple(Event(f'said {round(inputs.time_s * 50)} {i}') for i in range(round(inputs.time_s * 50) % 3))"
    blocks = {"talker": block("talker", outputs='("said", Events)', returns=f"state, Outputs({says})", rate=50)}
    for name, rate in {"slow": 8, "fast": 200}.items():
        echo = f"state, Outputs(tuple(Event('{name}', message=event.name) for event in inputs.said))"
        blocks[name] = block(name, inputs='("said", Events)', outputs=f'("{name}", Events)', returns=echo, rate=rate)
    events = [event for _, event in fly(HOVER, blocks=blocks, engine=engine).events]
    said = [f"said {count} {index}" for count in range(51) for index in range(count % 3)]
    for name in ("slow", "fast"):
        assert [event.message for event in events if event.name == name] == said


@needs_ros
def test_engines_agree_on_numbers_that_the_message_rounds(block):
    source = block("source", outputs='("cell", Battery)', returns="state, Outputs(Battery(0.1, np.float32(1 / 3)))")
    reader = block(inputs='("cell", Battery)', returns="state, Outputs(Vec3(*inputs.cell, 1))")
    scenario = {**HOVER, "blocks": {"source": source, "reader": reader}}
    assert_same_flight(fly(scenario), fly(scenario, engine="ros"))


def broken_flight(file, engine, tmp_path, capfd):
    blocks, out = json.dumps({"mine": file}), tmp_path / "run"
    assert main(["fly", "hover", "--engine", engine, "--out", str(out), "--set", f"blocks={blocks}"]) == 3
    printed = "".join(capfd.readouterr())
    assert "Traceback" not in printed
    return printed


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("returns", "message"),
    [
        ("state, Outputs(Vec3(0, 0, 1 / (inputs.time_s - 0.5)))", "tick 300: {}, line 9: ZeroDivisionError"),
        ("state, Outputs([1, 2, 3])", "tick 0: {}: TypeError: output out must be a well-formed Vec3, not [1, 2, 3]"),
    ],
)
def test_a_failing_step_breaks_the_run_with_a_clear_message(block, engine, returns, message, tmp_path, capfd):
    file = block(returns=returns)
    assert f"node mine failed at {message.format(file)}" in broken_flight(file, engine, tmp_path, capfd)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"returns": "None"}, "step must return (state, Outputs(...)), not None"),
        ({"returns": "Outputs(Vec3(1, 2, 3))"}, "step must return (state, Outputs(...))"),
        ({"returns": "state, Outputs(Vec3(1, 2, 'three'))"}, "must be a well-formed Vec3"),
        ({"returns": "exit(0)"}, "line 9: SystemExit"),
        ({"outputs": '("out", Events)', "returns": "state, Outputs(Event('a'))"}, "well-formed tuple of Event"),
        ({"outputs": '("out", Events)', "returns": "state, Outputs((Event('a', (('n', 1),)),))"}, "does not fit"),
        ({"outputs": '("out", ModeStatus)', "returns": "state, Outputs(ModeStatus(99))"}, "does not fit"),
        ({"more": "initial=lambda setup: {}['key']"}, "line 10: KeyError"),
        ({"more": "configure=lambda setup: setup.values['NONE']"}, "line 10: KeyError: 'NONE'"),
    ],
)
def test_other_mistakes_are_named_too(block, parts, message, tmp_path, capfd):
    assert message in broken_flight(block(**parts), "direct", tmp_path, capfd)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"returns": "("}, "fails on import.*SyntaxError"),
        ({"outputs": '("out", float)'}, "port out has no signal type"),
        ({"outputs": '("out", "Vec4")'}, "a port's type cannot be found"),
        ({"outputs": ""}, "at least one output"),
        ({"outputs": '("odom", Odometry)'}, "both state_source and mine publish odom"),
        ({"inputs": '("odon", Odometry)'}, "did you mean 'odom'"),
        ({"inputs": '("odom", Vec3)'}, "it takes Vec3, but odom carries Odometry"),
        ({"rate": 7}, r"the rate of mine \(7\) does not divide tick_hz"),
        ({"rate": [60]}, "rate must be a whole number of Hz"),
        ({"more": "parameters=3"}, "tuple of Parameter"),
        ({"more": "noise=-1"}, "noise must be a whole number"),
    ],
)
def test_a_badly_declared_block_is_refused(block, parts, message):
    with pytest.raises(InputError, match=message):
        load_graph({**HOVER, "blocks": {"mine": block(**parts)}})


@pytest.mark.parametrize(
    "name",
    [
        *("guidance", "modes", "safety", "velocity_controller", "rate_controller", "allocation", "esc"),
        "wind",
    ],
)
def test_whatever_replaces_a_block_cannot_invalidate_the_plant(block, name):
    trip = {**HOVER, "goal": [9, 0, 4], "wind": {"mean": [1, 0, 0]}, "duration": 1.5}
    ports = load_graph(trip).node(name).block.output_ports
    absurd = "(np.nan, np.inf, 1e30, -np.inf, -1e155, 1e308, -1e308, 1e6)[int(inputs.time_s * 6) % 8]"
    values = [
        "ModeStatus(MODE.goto)" if port == "status" else f"rebuild(unset({signal.__name__}), iter([{absurd}] * 16))"
        for port, signal in ports.items()
    ]
    outputs = ", ".join(f'("{port}", {signal.__name__})' for port, signal in ports.items())
    run = fly(trip, blocks={name: block(outputs=outputs, returns=f"state, Outputs({', '.join(values)})")})
    assert np.isfinite(run["ground_truth/odom"].value.position).all()
    assert run.outcome != "invalid_state"


def test_a_misspelt_output_of_a_replacement_is_refused_unless_its_topic_is_given(block):
    file = block(outputs='("rate", Vec3)')
    with pytest.raises(InputError, match="nothing publishes setpoint/rates; name the port rates"):
        load_graph({**HOVER, "blocks": {"attitude_controller": file}})
    graph = load_graph({**HOVER, "blocks": {"attitude_controller": {"file": file, "topics": {"rate": "rate"}}}})
    assert "rate" in graph.topics


def test_a_block_imports_the_module_beside_it_and_not_that_of_another_folder(tmp_path):
    for speed in (1, 2):
        (folder := tmp_path / str(speed)).mkdir()
        (folder / "helper.py").write_text(f"SPEED = {speed}")
        parts = {"inputs": "", "outputs": '("wind", Vec3)', "returns": "state, Outputs(Vec3(SPEED, 0, 0))"}
        (folder / "air.py").write_text("from helper import SPEED\n" + TEMPLATE.format(**parts, rate=60, more="noise=1"))
        assert fly(HOVER, duration=0.1, blocks={"air": str(folder / "air.py")})["wind"].value.x[-1] == speed


def test_a_calibrations_journal_notices_an_edit_to_a_blocks_neighbour(block, tmp_path):
    (tmp_path / "helper.py").write_text("SPEED = 1")
    scenario = {**HOVER, "blocks": {"mine": block(more="noise=__import__('helper').SPEED")}}
    before, again = (source_hash(load_graph(scenario)) for _ in range(2))
    (tmp_path / "helper.py").write_text("SPEED = 22")
    assert before == again != source_hash(load_graph(scenario))


def test_a_misspelt_replacement_is_pointed_to_the_block_that_was_meant(block):
    with pytest.raises(InputError, match="did you mean to replace 'attitude_controller'"):
        load_graph({**HOVER, "blocks": {"attitude_controler": block(inputs='("state", Odometry)')}})


def test_a_run_is_exported_and_reported_without_its_blocks(block, tmp_path):
    file = block()
    fly(HOVER, duration=0.1, blocks={"mine": file}, out=tmp_path / "run")
    (tmp_path / "mine.py").write_text("raise SystemExit")
    assert main(["csv", str(tmp_path / "run")]) == main(["report", str(tmp_path / "run")]) == 0
    assert (tmp_path / "run/csv/out.csv").read_text().splitlines()[::7] == ["tick,time,x,y,z", "60,0.1,1.0,2.0,3.0"]


def test_a_request_that_a_node_cannot_take_breaks_the_run_and_names_it(block):
    asks = block(outputs='("asks", Events)', returns='state, Outputs((Event("goto", (("x", "far"),)),))')
    with pytest.raises(BrokenRunError, match="node mission refused the event goto at tick 10"):
        fly(HOVER, blocks={"mine": {"file": asks, "topics": {"asks": "mine/requests"}}})
