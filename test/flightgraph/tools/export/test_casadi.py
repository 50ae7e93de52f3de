"""The traced functions, against the kernels on floats and on dual numbers."""

import itertools
import json
import math
import re

import numpy as np
import pytest
from helpers.flights import ROOT

casadi = pytest.importorskip("casadi")

from embedded.rig import DETAILED

from flight_core.scalar import clip, floor, is_finite, negate, repeat, when, where
from flight_core.signals import Rotors
from flight_core.table import leaves
from flight_core.trace import UntraceableError
from flight_core.vector import Vec3
from flightgraph import casadi_model
from flightgraph.cli import main
from flightgraph.tools.export.c_source import identifier
from flightgraph.tools.export.expressions import column_of
from quad_plant.kernels import kernels_of
from quad_plant.model import State

WIND = [2.0, -1.0, 0.5]


@pytest.fixture(scope="module", params=["rp1", DETAILED], ids=["plain", "detailed"])
def model(request):
    return casadi_model(request.param, dt=0.02)


def flat(matrix):
    return matrix.full().ravel()


def points(plant):
    """A hover in still air, where a norm's derivative would be NaN, and three tumbles."""
    yield plant.state(), list(plant.state().rotor_speeds), [0.0] * 3
    for rng in map(np.random.default_rng, range(3)):
        attitude, speeds = rng.normal(size=4), rng.uniform(0.2, 0.9, (2, 4)) * plant.quad.max_speed
        state = plant.state(
            position=rng.normal(size=3),
            velocity=rng.normal(0, 5, 3),
            attitude=attitude / np.linalg.norm(attitude),
            rates=rng.normal(0, 3, 3),
            rotor_speeds=speeds[0],
            energy=1e4,
        )
        yield state, list(speeds[1]), WIND


def test_the_functions_are_the_plants(model):
    for x, u, wind in points(model.plant):
        rate, end = leaves(model.plant.derivative(x, u, wind)), leaves(model.plant.step(x, u, wind, 0.02))
        assert flat(model.derivative(leaves(x), u, wind)) == pytest.approx(rate, rel=1e-13, abs=1e-13)
        assert flat(model.discrete(leaves(x), u, wind)) == pytest.approx(end, rel=1e-13, abs=1e-13)
        assert flat(model.discrete_jacobians(leaves(x), u, wind)[0]) == pytest.approx(end, rel=1e-13, abs=1e-13)


def test_step_is_exactly_the_plants_in_the_air_and_on_the_ground(model):
    quad = model.plant.quad._replace(ground_z=0.0)
    for (x, u, wind), on_ground in itertools.product(points(model.plant), (0.0, 1.0)):
        expected = kernels_of(quad).step(quad, State(x, on_ground), Rotors(*u), Vec3(*wind), 0.005)
        assert list(flat(casadi.vertcat(*model.step(leaves(x), on_ground, u, wind, 0.005)))) == leaves(expected)


def test_linearize_gives_the_matrices_of_the_dual_numbers(model):
    for x, u, wind in points(model.plant):
        expected = model.plant.linearize(x, u, wind, 0.02)
        for found, matrix in zip(model.linearize(leaves(x), u, wind), expected[:4], strict=True):
            np.testing.assert_allclose(found.full(), matrix, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("name", ["derivative", "discrete"])
def test_the_jacobians_are_the_slopes(model, name):
    function, jacobians = getattr(model, name), getattr(model, f"{name}_jacobians")
    for x, u, wind in list(points(model.plant))[1:]:
        at = np.array([*leaves(x), *u])
        slopes = [
            flat(function(*np.split(at + h, [18]), wind) - function(*np.split(at - h, [18]), wind)) / (2 * h.sum())
            for h in np.diag(1e-5 * np.maximum(abs(at), 1.0))
        ]
        found = np.hstack([each.full() for each in jacobians(leaves(x), u, wind)[-2:]])
        np.testing.assert_allclose(found, np.transpose(slopes), rtol=1e-5, atol=1e-6)


def test_a_kernel_that_branches_on_data_is_refused_and_not_half_traced():
    with pytest.raises(TypeError, match="use `where`"):
        column_of(lambda x: max(x, 1.0), (0.0, casadi.SX.sym("x")))


@pytest.mark.parametrize(("kernel", "name"), [(floor, "floor"), (lambda x: repeat(3, abs, x), "loop")])
def test_an_operation_that_the_c_lacks_is_refused_by_name(kernel, name):
    with pytest.raises(UntraceableError, match=f"`{name}`"):
        column_of(kernel, (0.0, casadi.SX.sym("x")))


def test_work_that_may_be_skipped_is_chosen_by_its_condition_and_infinity_leaves_no_branch():
    def kernel(x, ground):
        return when((x <= ground) | (x > math.inf), lambda: (x * x, 3.0), (x, 4.0))

    x = casadi.SX.sym("x")
    traced = casadi.Function("traced", [x], [column_of(lambda x: kernel(x, 0.0), (0.0, x))])
    assert [list(flat(traced(each))) for each in (-2.0, 2.0)] == [[4.0, 3.0], [2.0, 4.0]]
    assert str(column_of(lambda x: kernel(x, -math.inf), (0.0, x))) == "[x, 4]"


def test_conditions_trace_as_they_compute():
    def kernel(x):
        return where(
            (negate(is_finite(x)) | (x >= 2.0)) & True, 7.0, where(False | (x != 1.0), clip(-x, -1.5, 0.0), 1.0)
        )

    x = casadi.SX.sym("x")
    traced = casadi.Function("traced", [x], [column_of(kernel, (0.0, x))])
    assert [float(traced(each)) for each in (-1.0, 1.0, 1.2, 1.8, 2.0)] == [0.0, 1.0, -1.2, -1.5, 7.0]


def test_the_command_writes_functions_that_casadi_loads(tmp_path, capsys):
    assert main(["export", "x500", "--dt", "0.01", "--out", str(tmp_path)]) == 0
    assert "x500.c, x500.h, x500_jacobians.c" in capsys.readouterr().out
    summary = json.loads((tmp_path / "summary.json").read_text())
    loaded = {name: casadi.Function.load(str(tmp_path / f"{name}.casadi")) for name in summary["functions"]}
    falling = flat(loaded["discrete"]([0.0] * 6 + [1.0] + [0.0] * 11, 0.0, 0.0))
    assert falling[summary["states"].index("v_world.z")] == pytest.approx(-0.0981, rel=1e-3)
    assert main(["export", "x500", "--out", str(tmp_path)]) == 2
    assert "never overwritten" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solar_boat", "not a quadrotor"),
        ("x50", "did you mean 'x500'"),
        ("rp1 --dt 0.2", "at most 0.1 s"),
        ("rp1 --dt nan", "dt must be a number"),
    ],
)
def test_bad_input_leaves_no_folder(tmp_path, capsys, arguments, message):
    assert main(["export", *arguments.split(), "--out", str(tmp_path / "new")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_any_name_becomes_a_c_identifier():
    names = ["My Quad (v2)", "5inch", "*/ #x", "飞"]
    assert list(map(identifier, names)) == ["my_quad_v2", "quad_5inch", "x", "quad"]


def test_the_manuals_mpc_reaches_its_goal():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/export.md").read_text(encoding="utf-8"), re.DOTALL)
    exec(example, names := {})
    state = names["model"].plant.state()
    for command in names["plan"].T:
        state = names["model"].plant.step(state, command, dt=names["model"].dt)
    assert state.p_world == pytest.approx((0.5, 0.0, 0.2), abs=0.05)
