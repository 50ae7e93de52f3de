"""Users' kernels with vectors and matrices run natively with Python's bits, and the manual says what they are told."""

import re

import numpy as np
import pytest
from helpers.flights import ROOT

from flight_core.errors import InputError
from flight_core.quaternion import rotate
from flight_core.table import leaves, same_bits
from flightgraph import fly
from flightgraph.engines.compiled.machine import WIDTH, Machine
from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_graph

EXAMPLE = ROOT / "examples/kernel_block.yaml"
MANUAL = (ROOT / "docs/plugging-in.md").read_text(encoding="utf-8")
HEAD = """\
from typing import NamedTuple
from flight_core.block import Block
from flight_core.matrix import *
from flight_core.quaternion import rotate
from flight_core.scalar import *
from flight_core.signals import Imu, Odometry
from flight_core.vector import Vec3
class Inputs(NamedTuple):
    imu: Imu
    odom: Odometry
class Outputs(NamedTuple):
    spread: Vec3
"""
PREDICTION = """
# Attitude, velocity, position, the two biases, the earth's and the body's field, wind and terrain, as in PX4's EKF2.
@kernel
def step(params, p, inputs):
    (dt, q), (rates, force), eye = params, inputs.imu, identity(3)
    r = Matrix(rotate(inputs.odom.orientation, axis.to(Vec3)) for axis in eye).T
    moving = blocks([
        [eye - dt * skew(rates), NIL, NIL, -dt * eye, NIL],
        [-dt * r @ skew(force), eye, NIL, NIL, -dt * r],
        [NIL, dt * eye, eye, NIL, NIL],
        [NIL, NIL, NIL, eye, NIL],
        [NIL, NIL, NIL, NIL, eye],
    ])
    f = blocks([[moving, NIL], [NIL, identity(9)]])
    p = where(is_finite(force.z + r[0, 0]), (f @ p @ f.T + q).mirrored(), p)
    return p, Outputs(Vec3(p[0, 0], p[4, 1], p[8, 8]))
BLOCK = Block(
    "mine", "position_hz", Inputs, Outputs, step, (),
    lambda setup: (setup.dt, diagonal([1e-4] * 6 + [NIL] * 3 + [1e-8] * 15)),
    lambda setup: outer(Vector(range(24)) * 0.01, Vector(range(24)) * 0.01) + identity(24),
)
"""


def with_block(folder, source):
    (folder / "mine.py").write_text(HEAD + source)
    blocks = {"mine": str(folder / "mine.py")}
    return {"vehicle": "x500", "start": [0, 0, 2], "goal": [5, 3, 3], "duration": 1, "blocks": blocks}


def last_state(graph, width):
    """Whether the block `mine` ran natively, and its state in the last lane at the end."""
    program, index = Program(graph), graph.nodes.index(graph.node("mine"))
    machine = Machine(program, [program.flight(graph) for _ in range(width)], width)
    machine.advance()
    return not machine.nodes[index].in_python, machine.nodes[index].current(width - 1).state


@pytest.mark.parametrize("width", [1, WIDTH])
def test_a_sparse_prediction_of_24_states_has_pythons_bits(tmp_path, monkeypatch, width):
    graph = load_graph(with_block(tmp_path, PREDICTION))
    is_native, found = last_state(graph, width)
    monkeypatch.setenv("FLIGHTGRAPH_PYTHON", "1")
    is_still_native, expected = last_state(graph, 1)
    assert (is_native, is_still_native) == (True, False)
    assert (type(found), found.shape) == (type(expected), (24, 24))
    assert same_bits(found, expected)
    assert found[8, 8] > 2.0 and np.linalg.eigvalsh(np.array(found)).min() > 0.0


def test_the_example_finds_the_velocity_natively_and_with_pythons_bits(monkeypatch):
    assert next(each.kernel for each in Program(load_graph(EXAMPLE)).placed if each.node.name == "tracker")
    run = fly(EXAMPLE)
    found, truth = run["tracked_velocity"].value, run["ground_truth/odom"].value
    velocity = np.array(rotate(truth.orientation, truth.linear))
    assert run.passed and velocity[0].max() > 3.0
    assert np.sqrt(np.mean(np.square(found - velocity))) < 0.2
    monkeypatch.setenv("FLIGHTGRAPH_PYTHON", "1")
    assert np.array(leaves(fly(EXAMPLE)["tracked_velocity"].value)).tobytes() == np.array(found).tobytes()


def test_the_manuals_code_is_the_examples():
    (code,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    assert code in (ROOT / "examples/tracker.py").read_text(encoding="utf-8")


def one_line(folder, result, state="()"):
    return with_block(
        folder,
        "@kernel\ndef step(params, state, inputs):\n"
        f"    z = inputs.odom.position.z; return {result}, Outputs(Vec3(z, z, z))\n"
        f"BLOCK = Block('mine', 'position_hz', Inputs, Outputs, step, (), lambda setup: (), lambda setup: {state})",
    )


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("z if z > 0.0 else 0.0", "it branches on data"),
        ("math.sin(z)", "it needs the value of a number"),
        ("z**2", "it uses `**`"),
        ("where(z > 0.0, Vector([z, NIL]), Vector([z, z]))[0]", "joins two shapes"),
    ],
)
def test_a_bad_kernel_is_told_its_line_in_the_manuals_words(tmp_path, capsys, result, words):
    scenario = one_line(tmp_path, result, "0.0")
    with pytest.raises(InputError, match=f"mine.py, line 15: .*{re.escape(words)}"):
        fly(scenario, engine="compiled")
    fly(scenario, engine="direct")
    assert "Warning: mine is no valid kernel, so it runs as plain Python" in capsys.readouterr().err
    assert words in MANUAL


def test_a_state_whose_structural_zeros_fill_in_runs_as_python(tmp_path, capsys):
    fly(one_line(tmp_path, "state + outer([z, z], [z, z])", "identity(2)"), engine="compiled")
    words = "a state or outputs of another shape than it starts with"
    assert re.search(f"Note: mine runs as plain Python.*{words}", capsys.readouterr().err)
    assert words in MANUAL
