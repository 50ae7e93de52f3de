"""The compiled engine against the blocks in plain Python."""

import subprocess
import sys
import textwrap

import pytest
from flightgraph.engines.compiled.lane_group import LaneGroup
from helpers.flights import assert_same_flight, brief_duration

import flightgraph
from flight_core.errors import InputError
from flight_core.table import leaves, same_bits
from flightgraph.base import shipped
from flightgraph.cli import main
from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_graph

WITH_RULES = {"behaviors_demo", "escort"}


@pytest.mark.parametrize("name", sorted(WITH_RULES))
def test_the_shipped_scenarios_with_rules_are_refused(name):
    with pytest.raises(flightgraph.InputError, match="`rules`"):
        flightgraph.fly(name, engine="compiled")


@pytest.mark.parametrize("name", sorted(set(shipped.names("scenario")) - WITH_RULES))
def test_each_shipped_scenario_has_the_same_bits_compiled(name):
    keys = {"duration": brief_duration(name), "faults": []}  # Faults are not compiled.
    assert_same_flight(flightgraph.fly(name, engine="compiled", **keys), flightgraph.fly(name, **keys))


@pytest.mark.parametrize(
    "keys",
    [
        {"vehicle": "rp1", "duration": 1.23},
        {"guidance": "field"},
        {
            "goals": [[12, 6, 2], [3, -4, 0]],
            "start": [0, 0, 0],
            "wind.gusts": [{"at": 1, "for": 2, "velocity": [3, 0, 1]}],
        },
        {"fleet": {"a": {"goal": [3, 0, 4]}, "b": {"start": [0, 4, 4], "goal": [9, 3, 4]}}},
        {"drag_quadratic": [1000, 1000, 1000], "wind.mean": [0, 0, 20]},
    ],
    ids=["mixed rates", "bare field", "take-off, legs, gust and landing", "fleet", "violation"],
)
def test_other_kinds_of_flight_have_the_same_bits_compiled(keys):
    direct = flightgraph.fly("forest", params=keys)
    for speed in (0, 1e6):  # A paced flight goes tick by tick, as a recorded one does.
        assert_same_flight(flightgraph.fly("forest", engine="compiled", params=keys, speed=speed), direct)


def test_a_compiled_recording_replays_on_the_python_blocks(tmp_path):
    assert main(["fly", "course", "--engine", "compiled", "--out", str(tmp_path / "run")]) == 0
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_each_lane_of_unlike_flights_ends_with_the_bits_of_that_flight_alone():
    changes = [
        {"seed": 5},
        {"seed": 6, "forest.count": 7, "MC_ROLL_P": 3.0},
        {"seed": 7, "forest.count": 200, "mass": 1.7, "inertia": [0.03, 0.03, 0.05]},
        {"seed": 8, "goals": [[10, 5, 3], [20, -5, 0]], "wind.turbulence": 2.0},
        {"seed": 9, "duration": 2.5},
        {"seed": 10, "MC_AIRMODE": 2, "STATE_NOISY": 0},
        {"seed": 11, "MC_ROLLRATE_K": 0.0},
    ]
    graphs = [load_graph("forest", each) for each in changes]
    program = Program(graphs[0])
    group = LaneGroup(program, [program.fill(graph) for graph in graphs])
    group.fly()
    runs = [flightgraph.fly("forest", params=each) for each in changes]
    assert len({run.outcome for run in runs}) >= 3
    for lane, run in enumerate(runs):
        assert graphs[lane].stamp(group.last_tick(lane)) / 1e9 == run.sim_time
        for topic, series in run.series.items():
            last = tuple(column[-1] for column in leaves(series.value))
            assert same_bits(group.last_sample(lane, topic), last), (lane, topic)


@pytest.mark.parametrize(
    "changes", [{"rate_hz": 120}, {"ESC_LATENCY": 0.05}, {"physics_hz": 600}, {"guidance": "field"}]
)
def test_a_flight_of_another_structure_does_not_share_a_program(changes):
    program = Program(load_graph("forest"))
    assert program.fill(load_graph("forest", {"seed": 2}))
    assert program.fill(load_graph("forest", changes)) is None


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"events": [{"at": 1, "land": True}]}, "cannot run gateway"),
        ({"faults": [{"target": "imu", "kind": "off", "at": 1}]}, "cannot run imu_faults"),
        ({"external": ["attitude_controller"]}, "cannot run attitude_controller"),
    ],
)
def test_what_cannot_be_compiled_is_refused_by_name_before_anything_is_written(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        flightgraph.fly("hover", engine="compiled", out=tmp_path / "run", **keys)
    assert not (tmp_path / "run").exists()


BREEZE = """
    from typing import NamedTuple
    from flight_core.block import Block
    from flight_core.scalar import kernel
    from flight_core.vector import Vec3

    STRENGTH = {strength}

    class Inputs(NamedTuple):
        time_s: float

    class Outputs(NamedTuple):
        wind: Vec3

    @kernel
    def ramp(time_s):
        return time_s {operator} STRENGTH

    @kernel
    def step(params, state, inputs):
        return state, Outputs(Vec3(ramp(inputs.time_s), 0.0, 0.0))

    BLOCK = Block("wind", "position_hz", Inputs, Outputs, step, configure=lambda setup: ())
"""


def test_an_edited_kernel_or_constant_is_never_served_from_the_cache(tmp_path):
    (tmp_path / "still.yaml").write_text("{vehicle: x500, duration: 1, blocks: {wind: breeze.py}}")
    program = "import flightgraph; print(flightgraph.fly('still.yaml', engine='compiled')['wind'].value.x[-1])"

    def fly_with(strength, operator):
        (tmp_path / "breeze.py").write_text(textwrap.dedent(BREEZE.format(strength=strength, operator=operator)))
        done = subprocess.run(
            [sys.executable, "-B", "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True
        )
        return float(done.stdout), "Compiling" in done.stderr

    assert fly_with(2.0, "*")[0] == 2.0
    assert fly_with(2.0, "*") == (2.0, False)
    assert fly_with(3.0, "*")[0] == 3.0
    assert fly_with(3.0, "+")[0] == 4.0


def test_a_kernel_that_numba_cannot_take_is_refused_by_name(tmp_path):
    source = BREEZE.format(strength=2.0, operator="**")
    (tmp_path / "breeze.py").write_text(textwrap.dedent(source))
    with pytest.raises(InputError, match="cannot run wind: Numba cannot compile"):
        flightgraph.fly("hover", engine="compiled", blocks={"wind": str(tmp_path / "breeze.py")})
