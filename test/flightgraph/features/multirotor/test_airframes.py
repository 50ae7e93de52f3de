"""Vehicles that are no quad X, and payloads, through every command."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers.airframes import CANTED, DEAD_CAT, rotor_list
from helpers.flights import assert_same_flight, differing_topics, in_python, numbers

import flightgraph
from flight_core import geometry
from flight_core.errors import InputError
from flight_core.table import leaves
from flightgraph import fly
from flightgraph.engines.compiled.machine import Machine
from flightgraph.engines.compiled.program import Program
from flightgraph.features.catalog import load_graph
from flightgraph.features.multirotor import repro
from flightgraph.viewing.urdf import add_quadrotor
from quad_plant import model
from quad_plant.payload import Payload

BODY = {"mass": 1.5, "max_thrust": 9}
TAKE_OFF = {"mission": [{"takeoff": 3}, {"hold": 5}]}


def values(vehicle, **overrides):
    return load_graph({"vehicle": vehicle}, overrides).values[""]


@pytest.mark.parametrize(
    "keys",
    [{"frame": frame, "arm_length": 0.25} for frame in ("quad_plus", "quad_betaflight", "y6", "x8", "deca_x", "x12")]
    + [{"rotors": listed} for listed in (DEAD_CAT, CANTED, rotor_list(5), rotor_list(7))]
    + [{"frame": "hexa_x", "arm_length": 0.25, "center_of_mass": [0.04, 0.02, 0], "rotor_drag_x": 1e-5}],
    ids=lambda keys: keys.get("frame") or f"{len(keys['rotors'])} listed",
)
def test_any_frame_takes_off_travels_and_lands(keys):
    assert fly("takeoff_land", vehicle={**BODY, **keys}, wind={"mean": [2, 1, 0], "turbulence": 0.5}).passed


def test_a_hover_starts_in_balance_about_an_offset_centre_of_mass():
    centred, offset = (
        numbers(fly("hover", vehicle={"base": "hexa", "center_of_mass": center}, duration=1), "ground_truth/odom")
        for center in ([0, 0, 0], [0.05, -0.03, 0])
    )
    assert np.abs(offset - centred).max() < 0.01


@pytest.mark.parametrize("load_kg", [0.0, 0.3])
def test_a_dead_cat_with_an_off_centre_payload_takes_off_straight_up(load_kg):
    params = {"SIM_PAYLOAD_MASS": load_kg, "SIM_PAYLOAD_POS": [0.08, 0.05, -0.05]}
    run = fly({"vehicle": {**BODY, "rotors": DEAD_CAT}, "params": params, **TAKE_OFF})
    assert run.passed and np.hypot(*run["ground_truth/odom"].value.position[:2]).max() < 0.2


def test_the_rotors_carry_a_payload_from_its_pick_up_to_its_drop():
    run = fly("payload", mission=[{"hold": 18}], params={"SIM_PAYLOAD_POS": [0.05, 0.03, -0.1], "battery_sag": 0})
    time, thrusts = run["ground_truth/rotors"].time, 8.54858e-6 * numbers(run, "ground_truth/rotors") ** 2
    levers = [[1, 1, 1, 1], [0.174, -0.174, 0.174, -0.174], [-0.174, 0.174, 0.174, -0.174]]
    laden, dropped = (levers @ thrusts[(time > at) & (time < at + 2)].mean(axis=0) / 9.80665 for at in (7.9, 16))
    assert laden == pytest.approx([2.364, 0.3 * 0.05, 0.3 * 0.03], rel=0.02)
    assert dropped == pytest.approx([2.064, 0.0, 0.0], abs=2e-3)
    assert run["ground_truth/imu"].value.linear_acceleration.z[(time > 7.9) & (time < 9.9)].mean() == pytest.approx(
        9.81, abs=0.02
    )


def test_a_payload_changes_no_bit_before_it_is_picked_up_and_stays_native():
    assert differing_topics(fly("payload", duration=0.9), fly("payload", duration=0.9, events=[])) == []
    machine = Machine(Program(load_graph("payload")))
    machine.advance(2000)
    assert not any(node.in_python for node in machine.nodes[1:])
    keys = {"duration": 0.3, "events": [{"at": 0.1, "set": {"SIM_PAYLOAD_MASS": 0.3}}]}
    assert_same_flight(fly("payload", **keys), in_python(fly, "payload", **keys))


def test_a_payload_that_the_rotors_cannot_lift_is_refused():
    with pytest.raises(InputError, match=r"lower SIM_PAYLOAD_MASS to 1\.31 kg"):
        load_graph("payload", {"events": [{"at": 1, "set": {"SIM_PAYLOAD_MASS": 2}}]})


def test_a_vehicle_whose_busiest_rotor_cannot_hold_it_is_refused():
    assert values({"base": "x500", "center_of_mass": [0.01, 0, 0]})
    with pytest.raises(InputError, match="too heavy to hover"):
        values({"base": "x500", "center_of_mass": [0.04, 0, 0]})


def test_frame_and_rotors_replace_each_other():
    cat = {"base": "hexa", "mass": 1.5, "rotors": DEAD_CAT}
    assert (values(cat)["frame"], values(cat)["arm_length"]) == ("listed", pytest.approx(0.252, abs=1e-3))
    assert geometry.rotor_count(values({"base": cat, "frame": "octo_x"})) == 8
    assert geometry.rotor_count(values(cat, frame="octo_x")) == 8
    assert geometry.rotor_count(values("octo", rotors=rotor_list(7))) == 7
    with pytest.raises(InputError, match="only one of `frame` and `rotors`"):
        values({**cat, "frame": "hexa_x"})
    with pytest.raises(InputError, match="did you mean 'hexa_x'"):
        values({"base": "hexa", "frame": "hex_x"})


def test_what_contradicts_the_rotors_is_dropped_and_said(capsys):
    found = values({"base": "cinerat", "rotors": rotor_list(6, 0.3), "arm_length": 0.1, "radius": 0.2})
    assert (found["arm_length"], found["radius"]) == pytest.approx((0.3, 0.543))
    assert found["thrust_gain_front_right"] == 1.0
    said = capsys.readouterr().err
    assert all(f"Ignored {name}" in said for name in ("arm_length", "radius", "thrust_gain_front_right"))


def test_another_frame_keeps_the_vehicles_loop_gain_in_newton_metres():
    quad, hexa = (load_graph("hover", {"frame": frame}).node("rate_controller") for frame in ("quad_x", "hexa_x"))
    a, b = (each.block.configure(each.setup) for each in (quad, hexa))
    assert b.max_torque.x > 1.4 * a.max_torque.x
    for axis in range(3):
        assert b[axis].p * b.max_torque[axis] == pytest.approx(a[axis].p * a.max_torque[axis])


def test_a_run_holds_its_rotors_and_replays_reruns_and_is_not_identified(cli, tmp_path):
    scenario = {"vehicle": {**BODY, "rotors": CANTED}, "start": [0, 0, 2], "duration": 0.5}
    run = fly(scenario, out=tmp_path / "run")
    assert "spin: ccw" in (tmp_path / "run/scenario.yaml").read_text()
    assert "rotor 5" in (tmp_path / "run/report.html").read_text()
    assert_same_flight(run, fly(tmp_path / "run/scenario.yaml"))
    assert cli("replay", tmp_path / "run")[0] == 0
    assert len(fly(tmp_path / "run/scenario.yaml", frame="octo_x")["esc/rotors"].value) == 8
    for log in (tmp_path / "run", tmp_path / "run/bag"):
        status, said = cli("identify", log, "--set", "mass=1.5", "--set", "arm_length=0.2", "--out", tmp_path / "fit")
        assert status == 2 and "has four, as a quad X" in said
    status, said = cli("validate", "hexa", tmp_path / "run", "--out", tmp_path / "fit")
    assert status == 2 and "only a quad X" in said


def test_a_fleet_may_mix_frames_rules_and_jitter():
    members = {
        "a": {"vehicle": "hexa", "start": [0, 0, 2], "jitter": 0.002},
        "b": {"vehicle": "octo", "start": [5, 0, 2], "rules": "default"},
        "c": {"vehicle": "x500_v2", "start": [0, 5, 2]},
    }
    run = fly({"fleet": members, "duration": 1})
    assert run.passed and [len(run[f"{name}/esc/rotors"].value) for name in members] == [6, 8, 4]


def test_a_users_allocation_has_a_port_for_each_rotor(tmp_path):
    (tmp_path / "own.py").write_text("from drone_control.allocation import BLOCK\n")
    keys = {"vehicle": "hexa", "duration": 0.5}
    own = fly("hover", blocks={"allocation": str(tmp_path / "own.py")}, **keys)
    assert differing_topics(own, fly("hover", **keys)) == []


def test_a_sweep_varies_the_centre_of_mass_and_the_payload_but_no_name(cli, tmp_path):
    vary = ["--vary", "center_of_mass=[-0.03,0,0]:[0.03,0.02,0]", "--vary", "SIM_PAYLOAD_MASS=0:0.4"]
    assert (
        cli(
            "sweep",
            "hexa_rotor_loss",
            "--set",
            "vehicle=octo",
            *vary,
            "--runs",
            8,
            "--jobs",
            1,
            "--out",
            tmp_path / "a",
        )[0]
        == 0
    )
    status, said = cli("sweep", "hover", "--vary", "frame=hexa_x:octo_x", "--runs", 2, "--out", tmp_path / "b")
    assert status == 2 and "no number" in said


def test_the_urdf_has_each_rotor_at_its_place():
    robot = ElementTree.Element("robot")
    add_quadrotor(robot, "base_link", values({**BODY, "rotors": CANTED}))
    places = [[*map(float, origin.get("xyz").split())] for origin in robot.findall("joint/origin")]
    assert places == pytest.approx(np.array([each["position"] for each in CANTED]), abs=1e-6)


def test_the_datasheet_of_a_hexarotor(cli, tmp_path):
    assert cli("datasheet", "hexa", "--out", tmp_path / "sheet")[0] == 0
    summary = json.loads((tmp_path / "sheet/summary.json").read_text())
    limits = summary["operating_map"]["full_battery"]
    assert limits["thrust_to_weight"] == pytest.approx(60.0 / (2.4 * 9.80665))
    assert limits["angular"] == pytest.approx([5.5 / 0.042, 2.75 * 3**0.5 / 0.042, 0.48 / 0.076])
    assert summary["linearisation"]["controllability_rank"] == 18


def test_the_export_is_the_model_of_any_rotors():
    pytest.importorskip("casadi")
    from flightgraph.tools.export.files import c_files
    from flightgraph.tools.export.functions import casadi_model

    exported = casadi_model({**BODY, "rotors": CANTED})
    x, command = exported.plant.state(velocity=[1, 2, 0], rates=[1, -2, 3]), np.linspace(1000.0, 2000.0, 6)
    expected = exported.plant.linearize(x, command)
    assert exported.discrete(leaves(x), command, [0, 0, 0]).full().ravel() == pytest.approx(leaves(expected.next))
    assert exported.linearize(leaves(x), command, [0, 0, 0])[2].full() == pytest.approx(expected.Ad, abs=1e-9)
    assert "u[6]" in c_files(exported)["custom.h"]


def test_a_repro_file_holds_any_rotors_and_the_payload(tmp_path):
    plant = flightgraph.Plant({**BODY, "rotors": CANTED, "rotor_drag_x": 1e-5})
    x = plant.state()
    step = repro.Step(plant.quad, model.State(x, 0.0), x.rotor_speeds, x.v_world, 0.002, Payload(0.2, x.v_world))
    (tmp_path / "repro.json").write_text(repro.to_json(repro.Repro("plant", 1, "none", step, step.taken())))
    assert repro.load(tmp_path / "repro.json").step == step


@pytest.mark.parametrize("vehicle", ["x500_v2", "racer", "hexa", "octo"])
def test_the_battery_drains_and_sags(vehicle):
    battery = fly("hover", vehicle=vehicle)["battery"].value
    minutes = 10.0 / 60.0 / (1.0 - battery.percentage[-1])
    assert 10.0 < minutes < 25.0 and battery.voltage[-1] < battery.voltage[0]
