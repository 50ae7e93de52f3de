"""Native code against the blocks in plain Python, and the tape against lockstep as dataflow."""

import os
import platform
import subprocess
import sys

import pytest
from helpers import dataflow
from helpers.flights import assert_same_flight, brief_duration, fault, in_python

import flightgraph
from flight_core.errors import InputError
from flight_core.table import leaves, same_bits
from flightgraph.base import shipped
from flightgraph.cli import main
from flightgraph.engines.compiled.machine import WIDTH, Machine
from flightgraph.engines.compiled.program import Program
from flightgraph.engines.one_flight import OneFlight
from flightgraph.features.catalog import load_graph

FLEET = {"a": {"goal": [3, 0, 4]}, "b": {"start": [0, 4, 4], "goal": [9, 3, 4]}}
MIXED_FLEET = {**FLEET, "c": {"vehicle": "rp1", "start": [0, -4, 4], "goal": [2, -4, 4]}}
KINDS = ("off", "stuck", "wrong", "garbage", "delayed", "slow", "intermittent")
OTHER_FLIGHTS = {
    "mixed rates": {"vehicle": "rp1", "duration": 1.23},
    "bare field": {"guidance": "field"},
    "take-off, legs, gust and landing": {
        "goals": [[12, 6, 2], [3, -4, 0]],
        "start": [0, 0, 0],
        "wind.gusts": [{"at": 1, "for": 2, "velocity": [3, 0, 1]}],
    },
    "fleet": {"fleet": FLEET},
    "violation": {"drag_quadratic": [1000, 1000, 1000], "wind.mean": [0, 0, 20]},
    "every fault": {"duration": 3, "faults": [fault("imu", kind, 0.3 * k, 0.4) for k, kind in enumerate(KINDS)]},
    "script": {
        "duration": 4,
        "events": [
            {"at": 0.5, "set": {"MC_ROLL_P": 3}},
            {"at": 1, "velocity": [0, 1, 0], "for": 0.5},
            {"at": 2, "reset": True},
            {"at": 3, "land": True},
        ],
    },
    "resets in a fleet of mixed rates": {
        "fleet": MIXED_FLEET,
        "duration": 0.7,
        "events": [
            *({"at": 0.11 * k, "reset": True, "vehicle": x} for k, x in enumerate("abc", 1)),
            {"at": 0.5, "reset": True},
        ],
    },
}


@pytest.mark.parametrize("name", shipped.names("scenario"))
def test_each_shipped_scenario_has_the_bits_of_python(name, capsys):
    keys = {"duration": brief_duration(name)}
    assert_same_flight(flightgraph.fly(name, engine="compiled", **keys), in_python(flightgraph.fly, name, **keys))
    assert "plain Python" not in capsys.readouterr().err


@pytest.mark.parametrize("name", OTHER_FLIGHTS)
def test_each_message_is_that_of_python_blocks_in_dataflow(name):
    graph = load_graph("forest", OTHER_FLIGHTS[name])
    flight, expected = OneFlight(graph), in_python(lambda: list(dataflow.ticks(graph)))
    for tick, samples in expected:
        assert flight.machine.flying and flight.machine.tick == tick
        for (topic, data), (wanted, sample) in zip(flight.next_messages(), samples.items(), strict=True):
            decoded = graph.topics[topic].codec.decode(data)
            is_same = decoded == sample if graph.topics[topic].carries_events else same_bits(decoded, sample)
            assert topic == wanted and is_same, (tick, topic)
    assert not flight.machine.flying


@pytest.mark.parametrize("name", OTHER_FLIGHTS)
def test_a_flight_in_one_go_is_that_flight_tick_by_tick(name):
    whole, paced = (flightgraph.fly("forest", params=OTHER_FLIGHTS[name], speed=speed) for speed in (0, 1e6))
    assert_same_flight(whole, paced)


def test_the_switch_leaves_no_kernel_native():
    graph = load_graph("forest")
    assert [each.node.name for each in Program(graph).placed if not each.kernel] == ["gateway"]
    assert not any(each.kernel for each in in_python(Program, graph).placed)


def test_a_native_recording_replays_on_the_python_blocks(tmp_path):
    assert main(["fly", "course", "--engine", "compiled", "--out", str(tmp_path / "run")]) == 0
    assert in_python(main, ["replay", str(tmp_path / "run")]) == 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are names of x86 processors")
@pytest.mark.parametrize("processor", ["x86-64", "x86-64-v3"], ids=["SSE2", "AVX2"])
def test_a_processor_without_avx512_gives_the_same_bits(tmp_path, processor):
    def flown(name, **environment):
        for command in (["sweep", "forest", "--runs", "12"], ["fly", "foil_chop", "--engine", "compiled"]):
            whole = [sys.executable, "-m", "flightgraph", *command, "--out", tmp_path / name / command[0]]
            subprocess.run(whole, env=os.environ | environment, capture_output=True, check=True)
        return (tmp_path / name / "sweep/flights.csv").read_text()

    assert flown("narrow", FLIGHTGRAPH_CPU=processor) == flown("own")
    assert main(["diff", str(tmp_path / "narrow/fly"), str(tmp_path / "own/fly")]) == 0


def test_each_lane_of_unlike_flights_ends_with_the_bits_of_that_flight_alone():
    changes = [
        {"seed": 5},
        {"seed": 6, "forest.count": 7, "MC_ROLL_P": 3.0},
        {"seed": 7, "forest.count": 200, "mass": 1.7, "inertia": [0.03, 0.03, 0.05]},
        {"seed": 8, "goals": [[10, 5, 3], [20, -5, 0]], "wind.turbulence": 2.0},
        {"seed": 9, "duration": 2.5},
        {"seed": 10, "MC_AIRMODE": 2, "STATE_NOISY": 0},
        {"seed": 11, "MC_ROLLRATE_K": 0.0},
        {"seed": 12, "ESC_LATENCY": 0.05, "events": OTHER_FLIGHTS["script"]["events"]},
    ]
    graphs = [load_graph("forest", each) for each in changes]
    program = Program(graphs[0])
    machine = Machine(program, [program.flight(graph) for graph in graphs], WIDTH)
    machine.advance()
    runs = [flightgraph.fly("forest", params=each) for each in changes]
    assert len({run.outcome for run in runs}) >= 3
    for lane, run in enumerate(runs):
        assert graphs[lane].stamp(machine.lanes[lane].last_tick) / 1e9 == run.sim_time
        for topic, series in run.series.items():
            last = tuple(column[-1] for column in leaves(series.value))
            assert same_bits(machine.sample(lane, topic), last), (lane, topic)


@pytest.mark.parametrize(
    "changes", [{"rate_hz": 120}, {"ESC_LATENCY": 0.05}, {"physics_hz": 600}, {"guidance": "field"}]
)
def test_a_flight_of_another_structure_does_not_suit_a_program(changes):
    program = Program(load_graph("forest"))
    assert program.suits(program.flight(load_graph("forest", {"seed": 2})))
    flight = program.flight(load_graph("forest", changes))
    assert flight is None or not program.suits(flight)


def test_an_external_node_is_refused_by_name_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="attitude_controller is external"):
        flightgraph.fly("hover", engine="compiled", out=tmp_path / "run", external=["attitude_controller"])
    assert not (tmp_path / "run").exists()
