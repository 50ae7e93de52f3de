"""A user's kernel runs as it stands now and with Python's bits: natively, or else in Python with the reason."""

import sys

import pytest
from helpers.flights import assert_same_flight, in_python

import flightgraph
from flight_core.errors import InputError
from flightgraph.engines.compiled import kernel
from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_graph
from flightgraph.tools.batch.orders import Dispatcher, portable

SOURCE = """
from enum import IntEnum
from typing import NamedTuple
import itertools, math
import numpy as np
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
    return {next}, Outputs({value}({x}, 0.0, 0.0))
BLOCK = Block("mine", "position_hz", Inputs, Outputs, step, (), lambda setup: {params}, lambda setup: {state})
"""
PLAIN = {"prelude": "", "port": "wind", "signal": "Vec3", "x": "1.0", "params": "()", "state": "()"}
PLAIN |= {"next": "state", "value": "Vec3"}


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    kernel._say_once.cache_clear()

    def write(name="mine", **parts):
        (tmp_path / "mine.py").write_text(SOURCE.format(**PLAIN | parts))
        return {"vehicle": "x500", "start": [0, 0, 2], "duration": 1, "blocks": {name: str(tmp_path / "mine.py")}}

    return write


def is_native(document):
    return any(each.kernel and each.node.name == "mine" for each in Program(load_graph(document)).placed)


@pytest.mark.parametrize(
    "parts",
    [
        {"prelude": "GUSTS = np.arange(9.0)", "x": "GUSTS[params] * inputs.time_s", "params": "7"},
        {"prelude": "def helper(x): return sum(x * k for k in range(4))", "x": "helper(inputs.time_s)"},
        {"x": "math.sin(1.0) * inputs.time_s + (inputs.time_s > 0.5)"},
        {"x": "scalar.repeat(9, lambda x: 0.5 * x, inputs.time_s, lambda x: x > 0.1)"},
        {"x": "scalar.when(inputs.time_s > 0.5, lambda: tanh(inputs.time_s), -0.0)"},
        {"x": "state[0]", "state": "(0.0, 'name')", "next": "(state[0] + 0.01, state[1])"},
    ],
    ids=["global array", "plain helper", "constant and condition", "repeat", "when", "text in the state"],
)
def test_these_run_natively(scenario, parts):
    assert is_native(scenario(**parts))
    assert_same_flight(flightgraph.fly(scenario(**parts)), in_python(flightgraph.fly, scenario(**parts)))


@pytest.mark.parametrize(
    ("parts", "reason"),
    [
        ({"state": "0", "next": "state + 1", "x": "0.01 * state"}, "as in 0.0"),
        ({"state": "()", "next": "(*state, 1.0)", "x": "0.01 * len(state)"}, "another shape"),
        ({"state": "stack([Vec3(1.0, 2.0, 3.0)])"}, "holds a table"),
        ({"params": "[1.0]", "x": "params[0]"}, "hold a list"),
        (
            {"port": "spare", "signal": "Battery", "value": "(lambda *x: Battery(*[0.1] * len(Battery._fields)))"},
            "spare is a Battery",
        ),
        ({"x": "1.0 if scalar.anywhere(inputs.time_s > 0.5) else 0.0"}, "line 20: it calls `anywhere`"),
        ({"prelude": "ODD = itertools.cycle([0.0, 1.0])", "x": "next(ODD)"}, "the same each time"),
    ],
)
def test_what_could_give_other_bits_runs_in_python_and_says_why(scenario, parts, reason, capsys):
    run = flightgraph.fly(scenario(**parts), engine="compiled")
    [note] = capsys.readouterr().err.splitlines()
    assert "mine runs as plain Python" in note and reason in note
    assert_same_flight(run, in_python(flightgraph.fly, scenario(**parts)))


CATCHING = "def safe(x):\n  try: return math.sin(x)\n  except Exception: return 0.0"


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"x": "2.0 if inputs.time_s > 0.5 else 1.0"}, r"line 20: .* use `where`"),
        ({"x": "max(inputs.time_s, 0.5)"}, r"line 20: .* use `where`"),
        ({"x": "inputs.time_s ** 2.0"}, r"line 20: .* multiply"),
        ({"x": "math.sin(inputs.time_s)"}, r"line 20: .* in place of `math`"),
        ({"x": "float(np.sin(inputs.time_s))"}, "line 20: "),
        ({"prelude": CATCHING, "x": "safe(inputs.time_s)"}, r"line 14: .* in place of `math`"),
    ],
)
def test_a_bad_kernel_is_named_with_its_line_and_only_compiled_refuses_it(scenario, parts, message, capsys):
    with pytest.raises(InputError, match=f"cannot run mine: .*mine.py, {message}") as refusal:
        flightgraph.fly(scenario(**parts), engine="compiled")
    assert "\n" not in str(refusal.value)
    assert_same_flight(flightgraph.fly(scenario(**parts)), in_python(flightgraph.fly, scenario(**parts)))
    assert "mine is no valid kernel" in capsys.readouterr().err


def test_an_edited_kernel_or_constant_is_never_served_from_the_cache(scenario):
    def last(strength, operator):
        edited = scenario(prelude=f"STRENGTH = {strength}", x=f"inputs.time_s {operator} STRENGTH")
        return flightgraph.fly(edited)["wind"].value.x[-1]

    assert [last(2.0, "*"), last(3.0, "*"), last(3.0, "+")] == [2.0, 3.0, 4.0]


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
def test_an_edit_changes_the_fingerprint_and_nothing_else_does(scenario, prelude, x, versions):
    old, new, again = (
        Dispatcher(portable(load_graph(scenario(prelude=prelude.format(each), x=x)))).fingerprints
        for each in (*versions, versions[0])
    )
    assert old == again != new


def test_a_block_and_a_topic_may_be_called_score_in_a_sweep(scenario, tmp_path):
    assert flightgraph.sweep(scenario("score", port="score"), 2, jobs=1, out=tmp_path / "out")["passed"]
