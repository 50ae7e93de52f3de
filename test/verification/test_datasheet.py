"""The datasheet and the three playable checks, against closed forms and the published figures."""

import json
import math

import numpy as np
import pytest
from helpers.plants import FULL, usable

from flightgraph import __version__
from flightgraph.cli import main
from flightgraph.tools.datasheet import accuracy_figures, demos, sheet
from flightgraph.tools.plant import Plant
from quad_plant.analysis import dynamics, numerics
from quad_plant.analysis.scalars import SCALARS
from quad_plant.rollout import errors, flown, hovering

VEHICLE = """
name: <b>whoop</b>
mass: 0.5
arm_length: 0.1
max_thrust: 4
inertia: [0.001, 0.002, 0.0025]
motor_time_constant: 0.04
drag_linear: [0.1, 0.1, 0]
drag_quadratic: [0, 0, 0]
battery_sag: 0.2
"""
G, HOVER, ARM = 9.80665, math.sqrt(0.5 * 9.80665 / (4 * 8.9e-7)), 0.1 / math.sqrt(2)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Without the posits, which take half the time and have tests of their own."""
    folder = tmp_path_factory.mktemp("datasheet")
    (folder / "whoop.yaml").write_text(VEHICLE)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("posit16", "posit32"):
            patch.setitem(SCALARS, name, SCALARS[name]._replace(package="no_such_package"))
        assert main(["datasheet", str(folder / "whoop.yaml"), "--out", str(folder / "out")]) == 0
    return json.loads((folder / "out/summary.json").read_bytes()), (folder / "out/report.html").read_text("utf-8")


def test_it_is_stamped_with_the_version_and_the_files_own_parameters(written):
    summary, page = written
    assert (summary["stamp"]["version"], summary["parameters"]["mass"]) == (__version__, 0.5)
    assert all(summary["stamp"][key] in page for key in ("commit", "model_sha256"))
    assert "&lt;b&gt;whoop" in page and "<b>whoop" not in page
    assert "needs `pip install no_such_package`" in page


def test_the_responses_are_those_of_the_closed_forms(written):
    summary, _ = written
    assert summary["motor_step"]["time_constant_s"] == pytest.approx(0.04, rel=1e-4)
    assert summary["linearisation"]["eigenvalues"] == pytest.approx([-25] * 4 + [-0.2] * 2 + [0] * 10)
    assert summary["linearisation"]["controllability_rank"] == 16
    s = 2j * np.pi * np.array(summary["frequency_response"]["hertz"])
    thrust = 8 * 8.9e-7 * HOVER / (0.04 * s + 1)
    expected = {"roll rate": ARM / 0.001 / s, "pitch rate": ARM / 0.002 / s, "yaw rate": 0.016 / 0.0025 / s}
    for name, per_newton in (expected | {"vertical acceleration": 1 / 0.5}).items():
        found = summary["frequency_response"][name]
        np.testing.assert_allclose(found["gain"] * np.exp(1j * np.array(found["phase_rad"])), thrust * per_newton)


@pytest.mark.parametrize(("battery", "sag"), [("full_battery", 1.0), ("half_used", 0.9), ("empty", 0.8)])
def test_the_responses_of_the_operating_map_follow_the_battery(written, battery, sag):
    found = written[0]["operating_map"][battery]
    assert (found["hover_speed"], found["climb"]) == pytest.approx((HOVER / math.sqrt(sag), 32 * sag - G))
    assert found["thrust_to_weight"] == pytest.approx(32 * sag / G)
    assert found["angular"] == pytest.approx(8 * sag * np.array([ARM / 0.001, ARM / 0.002, 0.016 / 0.0025]))


def test_the_accuracy_is_measured_against_the_step_and_the_type(written):
    usable("bfloat16")
    summary, _ = written
    assert list(summary["convergence"]["orders"].values()) == pytest.approx([4.05] * 5, abs=0.1)
    assert summary["stability"]["limit_in_tau"] == pytest.approx(2.785, abs=1e-3)
    drifts = [summary["numeric_types"][name]["position_m"] for name in ("float64", "float32", "bfloat16")]
    assert (np.diff(drifts, axis=0) > 0.0).all() and (np.diff(drifts[1]) > 0.0).all()


def test_the_cost_is_measured_in_python_and_compiled(written):
    cost = written[0]["step_cost"]
    assert [each["lanes"] for each in cost["compiled"]] == [1, 8]
    # No instruction is shorter than a byte, and a state of 18 doubles does not fit in registers four times over.
    assert all(each["code_bytes"] > sum(cost["operations"]["at rest"].values()) for each in cost["compiled"])
    assert all(each["stack_bytes"] > 18 * 8 and each["step_ns"] > 0.0 for each in cost["compiled"])
    assert all(0.0 < each["mean"] <= each["most"] for each in cost["python_ns"].values())


def test_the_sensitivity_at_hover_is_half_g_t_squared(written):
    hover = written[0]["sensitivity"]["hover"]
    assert [hover[key]["position_m"] for key in ("mass", "gravity", "thrust_coefficient")] == pytest.approx([G / 2] * 3)
    assert hover["arm_length"] == {"position_m": 0.0, "attitude_rad": 0.0}


def test_the_sensitivity_in_a_manoeuvre_matches_a_small_change():
    x, commands = numerics.tumbling(FULL), numerics.manoeuvre(FULL, 0.3, 0.01, together=True)
    changed = FULL._replace(rotor_offset=FULL.rotor_offset * (1 + 1e-6))
    a, b = (flown(quad, x, commands, 0.01) for quad in (FULL, changed))
    expected = math.dist(a.p_world, b.p_world) / 1e-6, errors(a, b)[2] / 1e-6
    assert dynamics.sensitivity(FULL, x, commands, 0.01)["arm_length"] == pytest.approx(expected, rel=1e-4)


def test_three_rotors_do_not_control_the_hover():
    found = Plant("rp1").linearize()
    assert dynamics.controllability_rank(found.A, found.B[:, :3]) < 16


def test_the_rank_does_not_depend_on_how_the_vehicle_is_scaled():
    found = Plant({"base": "rp1", "inertia": [1e-9, 1e-9, 1e4], "drag_linear": [900, 900, 900]}).linearize()
    assert dynamics.controllability_rank(found.A, found.B) == 16


def test_the_manoeuvre_comes_back_near_its_start():
    quad = FULL._replace(k_p=0.0)
    metres, _, radians, *_ = errors(
        flown(quad, hovering(quad), numerics.manoeuvre(quad, 6.3, 0.01), 0.01), hovering(quad)
    )
    assert metres < 1.0 and radians < 0.2


def test_a_vehicle_too_stiff_for_the_step_fails_its_check():
    plant = Plant({"base": "rp1", "drag_linear": [900, 900, 900]})
    with np.errstate(all="ignore"):
        assert not any(accuracy_figures.convergence(plant).checks.values())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["datasheet", "rp2"], "did you mean 'rp1'"), (["demo", "miror"], "did you mean 'mirror'")],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, words, tmp_path, capsys):
    assert main([*arguments, "--out", str(tmp_path / "out")]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "STUDIES", None)
    (tmp_path / "report.html").write_text("mine")
    assert main(["datasheet", "rp1", "--out", str(tmp_path)]) == 2
    assert (tmp_path / "report.html").read_text() == "mine"


def test_the_demos_give_the_published_figures_as_playable_reports(tmp_path):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    contact, convergence, mirror = (
        list(each.values())[1:] for each in json.loads((tmp_path / "summary.json").read_bytes()).values()
    )
    assert contact == pytest.approx([15, 1.083, 2.992, 21.95, 0], rel=5e-4)
    assert convergence == pytest.approx([6.75e-7, 7.61e-12, 3.97], rel=2e-3, abs=0)
    assert mirror[0] < 512
    for name in demos.DEMOS:
        page = (tmp_path / f"{name}.html").read_text("utf-8")
        assert 'data-kind="scene"' in page and "const flight = " in page
