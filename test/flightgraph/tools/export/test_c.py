"""The exported C under AddressSanitizer and UndefinedBehaviorSanitizer. `make cortex-m` runs it on a target."""

import re
import shutil
from functools import cache

import numpy as np
import pytest
from helpers.flights import ROOT

pytest.importorskip("casadi")
pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")

from embedded import rig

from flightgraph import casadi_model
from flightgraph.tools.export import c_source


@pytest.fixture(scope="module", params=["x500", pytest.param(rig.DETAILED, marks=pytest.mark.long, id="detailed")])
def model(request):
    return casadi_model(request.param)


@pytest.fixture(scope="module")
def hop(model):
    flight = rig.recorded(rig.HOP, vehicle=model.plant.entry)
    assert np.count_nonzero(np.diff(flight.states[:, -1])) >= 2  # It leaves the ground, and comes back.
    return flight


@pytest.fixture(scope="module")
def built(model, tmp_path_factory):
    return cache(lambda scalar: rig.build(model, tmp_path_factory.mktemp("c") / scalar, scalar, rig.SANITIZED))


def test_in_double_a_flight_has_the_simulators_bits(built, hop):
    assert rig.first_difference(rig.flown(built("double"), hop)[0], hop.states[1:]) is None


@pytest.mark.long
def test_in_float_it_stays_near(built, hop):
    error = np.abs(rig.flown(built("float"), hop)[0] - hop.states[1:])
    assert 0.0 < error[:, :3].max() < 1e-3


@pytest.mark.parametrize(
    ("scalar", "tolerance"), [("double", 1e-15), pytest.param("float", 1e-4, marks=pytest.mark.long)]
)
def test_the_other_functions_give_casadis_numbers_row_by_row(built, model, hop, scalar, tolerance):
    states, calls, _ = rig.flown(built(scalar), hop)
    for state, given, found in zip(states[:: rig.CALLS_EVERY], hop.inputs[:: rig.CALLS_EVERY], calls, strict=True):
        outputs = [
            each for function in model.functions[1:] for each in function.call([state[:18], given[:4], given[4:]])
        ]
        expected = np.concatenate([each.full().ravel() for each in outputs])
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=10 * tolerance)


@pytest.mark.parametrize("scalar", ["double", pytest.param("float", marks=pytest.mark.long)])
def test_no_input_is_undefined_behaviour(built, hop, scalar):
    rng = np.random.default_rng(0)
    for _ in range(5):
        start, inputs = (rng.choice([0.0, -1.0, 5e-324, 1e38, np.inf, np.nan], shape) for shape in ((1, 19), (3, 7)))
        assert len(rig.flown(built(scalar), hop._replace(states=start, inputs=inputs))[0]) == 3


def test_the_sanitizer_would_notice(model, tmp_path):
    (tmp_path / "short.c").write_text(
        '#include "quad.h"\n'
        "int main(void) { double x[18] = {0}, u[4] = {0}, wind[3] = {0}, *volatile y = wind;\n"
        "quad_derivative(x, u, wind, y); return 0; }\n"
    )
    (tmp_path / "quad.h").write_text(c_source.header("quad", model))
    (tmp_path / "model.c").write_text(c_source.source("quad", [model.derivative]))
    rig.run([*rig.SANITIZED, "short.c", "model.c", "-lm"], tmp_path)
    with pytest.raises(AssertionError, match="stack-buffer-overflow"):
        rig.run(["./a.out"], tmp_path)


def test_optimised_for_this_processor_the_manuals_example_still_has_the_simulators_bits(tmp_path):
    model = casadi_model("rp1")
    (example,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs/export.md").read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "main.c").write_text(example)
    (tmp_path / "rp1.h").write_text(c_source.header("rp1", model))
    (tmp_path / "rp1.c").write_text(c_source.source("rp1", [model.step]))
    rig.run(["cc", "-O2", "-march=native", *rig.WARNINGS, "-c", "rp1.c"], tmp_path)
    assert set(rig.run(["nm", "--undefined-only", "--format=just-symbols", "rp1.o"], tmp_path).split()) <= {
        *("sqrt", "fabs", "__stack_chk_fail", "_GLOBAL_OFFSET_TABLE_")
    }
    rig.run(["cc", "main.c", "rp1.o", "-lm"], tmp_path)
    state = model.plant.state(position=[0, 0, 2], rotor_speeds=[0] * 4)
    for _ in range(1000):
        state = model.plant.step(state, [1700, 1690, 1695, 1696], [3, 0, 0])
    assert tuple(map(float, rig.run(["./a.out"], tmp_path).split())) == state.p_world
