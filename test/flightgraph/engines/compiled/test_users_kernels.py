"""A user's kernel is compiled as it stands now and with Python's bits, or refused by name."""

import sys

import pytest

import flightgraph
from flight_core.errors import InputError
from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_graph

SOURCE = """
from enum import IntEnum
from typing import NamedTuple
import numpy as np
from numba.extending import register_jitable
from flight_core import scalar
from flight_core.block import Block
from flight_core.scalar import kernel, maximum, minimum, sqrt, tanh
from flight_core.signals import Battery
from flight_core.status import Verdict
from flight_core.table import stack
from flight_core.vector import Vec3
{prelude}
class Inputs(NamedTuple):
    time_s: float
class Outputs(NamedTuple):
    {port}: {signal}
@kernel
def step(params, state, inputs):
    return state, Outputs(Vec3({x}, 0.0, 0.0))
BLOCK = Block("mine", "position_hz", Inputs, Outputs, step, (), lambda setup: {params}, lambda setup: {state})
"""
PLAIN = {"prelude": "", "port": "wind", "signal": "Vec3", "x": "1.0", "params": "()", "state": "()"}


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(name="mine", **parts):
        (tmp_path / "mine.py").write_text(SOURCE.format(**PLAIN | parts))
        return {"vehicle": "x500", "start": [0, 0, 2], "duration": 1, "blocks": {name: str(tmp_path / "mine.py")}}

    return write


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"state": "(0.0, 0)"}, "write 0.0"),
        ({"state": "stack([Vec3(1.0, 2.0, 3.0)])"}, "holds a table"),
        ({"params": "stack([Vec3(1.0, 2.0, 3.0)])"}, "holds a table"),
        ({"params": "Vec3(*np.empty((3, 0)))"}, "holds a table"),
        ({"port": "spare", "signal": "Battery"}, "spare is a Battery"),
        ({"port": "spare", "signal": "Verdict"}, "spare is a Verdict"),
        ({"prelude": "GUSTS = np.ones(3)", "x": "GUSTS[params]", "params": "7"}, "global ndarray GUSTS"),
        ({"prelude": "GUSTS = (np.ones(3),)", "x": "GUSTS[0][params]", "params": "7"}, "global ndarray GUSTS"),
        ({"prelude": "helper = register_jitable(lambda: 5.0)", "x": "helper()"}, "helper, which is not a kernel"),
        ({"x": "2.0 if inputs.time_s > 0.5 else 1.0"}, r"mine.py, line 20: .* use `where`"),
        ({"x": "inputs.time_s ** 2.0"}, r"mine.py, line 20: .* pow\(float"),
    ],
)
def test_what_could_give_other_bits_is_refused_by_name_in_one_line(scenario, parts, message):
    with pytest.raises(InputError, match=f"cannot run mine: .*{message}") as refusal:
        flightgraph.fly(scenario(**parts), engine="compiled")
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("prelude", "x", "versions"),
    [
        ("Gust = IntEnum('Gust', dict(STRONG={}))", "1.0 * Gust.STRONG.value", (10, 11)),
        ("SHAPE = {}", "SHAPE(inputs.time_s)", ("sqrt", "tanh")),
        ("PICK = {}", "minimum(1.0, 2.0) + maximum(1.0, 2.0) + PICK(1.0, 2.0)", ("minimum", "maximum")),
        ("time_s = np.ones(3); LIMIT = {}", "scalar.minimum(inputs.time_s, LIMIT)", (1.0, 2.0)),
    ],
    ids=["enum", "primitive", "kernel already seen", "constant, beside an array that is not read"],
)
def test_an_edit_changes_the_key_of_the_cache_and_nothing_else_does(scenario, prelude, x, versions):
    old, new, again = (
        Program(load_graph(scenario(prelude=prelude.format(each), x=x))).fingerprints
        for each in (*versions, versions[0])
    )
    assert old == again != new


def test_a_block_and_a_topic_may_be_called_score_in_a_sweep(scenario, tmp_path):
    assert flightgraph.sweep(scenario("score", port="score"), 2, jobs=1, out=tmp_path / "out")["passed"]
