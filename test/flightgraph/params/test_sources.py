"""Gains belong to the vehicle file, and what becomes of each value is said."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from helpers.flights import assert_same_flight, built

from flight_core.errors import InputError
from flightgraph import fly, sweep
from flightgraph.features.catalog import SHIPPED_PARAMETERS, load_graph
from flightgraph.features.multirotor.derivation import GAINS
from flightgraph.params import px4
from flightgraph.tools.batch.orders import Dispatcher, Order, portable

FLEET = {"vehicle": "x500", "duration": 0.1, "fleet": {"a": {"start": [0, 0, 2]}, "b": {"start": [5, 0, 2]}}}
MOVED = "keeps that file's gains"


@pytest.fixture(autouse=True)
def cases(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("cases"), tmp_path / "cases"))


def gains(graph):
    return {name: graph.values[""][name] for name in GAINS}


def said(capsys):
    return " ".join(capsys.readouterr().err.split())


def test_an_optional_term_from_a_ground_stations_file_is_flown_and_replays(cli):
    run = fly("hover", params_file="weak.params", duration=0.5, out="run")
    assert_same_flight(run, fly("hover", duration=0.5, params={"MC_ROLL_P": 6, "thrust_gain_front_right": 0.9}))
    assert cli("replay", "run")[0] == 0


@pytest.mark.parametrize("vehicle", ["x500", "cinerat", "my_quad.yaml"])
def test_a_new_mass_keeps_the_gains_moves_the_hover_thrust_and_is_said_once(vehicle, capsys):
    own = load_graph("hover", {"vehicle": vehicle})
    assert MOVED not in said(capsys)
    lighter = load_graph("hover", {"vehicle": vehicle, "mass": 0.9 * own.values[""]["mass"]})
    assert said(capsys).count(f"{MOVED}: mass -10.0 %") == 1
    assert gains(lighter) == gains(own)
    assert lighter.values[""]["MPC_THR_HOVER"] == pytest.approx(0.9 * own.values[""]["MPC_THR_HOVER"], rel=0.02)


def test_a_change_within_five_per_cent_is_not_remarked_on(capsys):
    assert load_graph("hover", {"mass": 2.0}).values[""]["MPC_THR_HOVER"] == pytest.approx(2.0 * 9.81 / 24.0)
    assert said(capsys) == ""


@pytest.mark.parametrize("vehicle", ["x500", "cinerat"])
def test_set_and_vary_give_the_same_flight(vehicle, capsys):
    mass = 1.06 * load_graph({"vehicle": vehicle}).values[""]["mass"]
    run = fly("forest", engine="compiled", vehicle=vehicle, params={"mass": mass})
    capsys.readouterr()
    summary = sweep("forest", 1, vary={"mass": (mass, mass)}, params={"vehicle": vehicle}, out="sweep")
    assert said(capsys).count(MOVED) == 1 and MOVED in summary["parameter_notes"][0]
    with Path("sweep/flights.csv").open() as file:
        [row] = csv.DictReader(file)
    assert (float(row["sim_time"]), float(row["min_clearance"])) == (run.sim_time, run.summary["min_clearance"])


def test_a_range_whose_ends_have_both_moved_is_said_once(capsys):
    sweep("hover", 1, vary={"mass": (1.5, 2.3)}, params={"duration": 0.1}, out="sweep")
    assert said(capsys).count(MOVED) == 1


def test_a_vehicle_file_far_from_its_base_derives_the_gains_that_it_does_not_give_and_says_so(capsys):
    graph = load_graph({"vehicle": "my_quad.yaml"})
    assert "(mass -7.9 %), so gains that nothing else sets are derived" in said(capsys)
    constants = graph.document["vehicle"]
    assert gains(graph) == gains(load_graph({"vehicle": constants})) | {"MC_ROLL_P": 3.33}


def test_the_gains_of_a_file_and_of_its_base_both_count():
    graph = load_graph({"vehicle": {"base": "x500", "gains": "my_gains.yaml"}})
    assert gains(graph) == gains(load_graph("hover")) | {"MC_ROLL_P": 3.33}


def test_a_hover_thrust_in_the_vehicle_file_gives_way_to_a_new_mass(capsys):
    vehicle = {"base": "x500", "params": {"MPC_THR_HOVER": 0.85}}
    assert load_graph({"vehicle": vehicle}).values[""]["MPC_THR_HOVER"] == 0.85
    assert load_graph({"vehicle": vehicle}, {"mass": 1.2}).values[""]["MPC_THR_HOVER"] == pytest.approx(0.4905)
    assert "Ignored MPC_THR_HOVER: hover thrust follows" in said(capsys)


def test_a_members_own_value_on_the_command_line_wins_over_a_shared_one():
    graph = load_graph(FLEET, {"fleet.a.params.MC_ROLL_P": 7, "MC_ROLL_P": 5})
    assert (graph.values["a"]["MC_ROLL_P"], graph.values["b"]["MC_ROLL_P"]) == (7, 5)


def test_a_members_constant_on_the_command_line_wins_over_shared_params():
    graph = load_graph(FLEET | {"params": {"mass": 2.0}}, {"fleet.a.vehicle.mass": 1.8})
    assert (graph.values["a"]["mass"], graph.values["b"]["mass"]) == (1.8, 2.0)


def test_a_parameter_of_one_kind_can_be_varied_in_a_fleet_of_two_kinds():
    mixed = FLEET | {"fleet": {"a": {"start": [0, 9, 2]}, "boat": {"vehicle": "solar_boat"}}}
    drawn = Dispatcher(portable(load_graph(mixed))).graph_for(Order(0, {"MC_ROLL_P": 5.0}))
    assert built(drawn) == built(load_graph(mixed, {"MC_ROLL_P": 5.0})) != built(load_graph(mixed))


def test_a_rate_that_px4_fixes_is_refused_from_a_file():
    Path("rates.yaml").write_text("imu_hz: 500\n")
    with pytest.raises(InputError, match=r"imu_hz is 250.*rates.yaml, line 1"):
        load_graph({"vehicle": "x500", "px4": {}, "params_file": "rates.yaml"})


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"fleet.c.MC_ROLL_P": 5}, "unknown member 'c'"),
        ({"fleet.a.MC_ROL_P": 5}, "did you mean 'MC_ROLL_P'"),
        ({"fleet.a.HELM_SPEED": 5}, "unknown parameter 'HELM_SPEED'"),
    ],
)
def test_an_override_that_reaches_nothing_is_refused(overrides, words):
    with pytest.raises(InputError, match=words):
        load_graph(FLEET, overrides)


@pytest.mark.parametrize("out", [None, "run"])
def test_what_lost_or_reached_no_block_is_said_and_is_in_the_summary(out, capsys):
    Path("mine.yaml").write_text("vehicle: x500\nduration: 0.1\nparams:\n  MC_ROLL_P: 4\n  FOLL_OFS_X: -3\n")
    notes = fly("mine.yaml", params={"MC_ROLL_P": 5}, out=out).summary["parameter_notes"]
    assert notes == [
        "Overrode MC_ROLL_P with --set MC_ROLL_P. Source: mine.yaml, line 4.",
        "Warning: no block of this flight has FOLL_OFS_X, so setting it changes nothing. Source: mine.yaml, line 5.",
    ]
    assert said(capsys) == " ".join(notes)
    assert not out or json.loads(Path("run/summary.json").read_text())["parameter_notes"] == notes


def test_params_that_an_override_replaces_whole_are_said(capsys):
    load_graph({"vehicle": "x500", "params": {"MC_PITCH_P": 4}}, {"params": {"MC_ROLL_P": 3}})
    assert "Ignored MC_PITCH_P: an override replaced the key" in said(capsys)


def test_explain_lists_every_source_with_its_file_and_line(cli):
    Path("mine.yaml").write_text(
        "vehicle: my_quad.yaml\nparams_file: weak.params\nrules: my.rules\nparams:\n  mc_roll_p: 4\n"
    )
    Path("my.rules").write_text("# Softer.\nset MC_ROLL_P 4.5\n")
    status, text = cli("params", "explain", "mine.yaml", "mc_roll_p", "--set", "MC_ROLL_P=5")
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert status == 0 and lines[0] == "MC_ROLL_P = 5.0 1/s"
    assert lines[2:7] == [
        "* 5.0 command line --set MC_ROLL_P",
        "4.0 scenario mine.yaml, line 5",
        "4.5 rules my.rules, line 2",
        "6.0 file weak.params, line 1",
        "3.33 gains my_gains.yaml, line 1",
    ]
    assert "x500_cascade.yaml, line" in lines[7] and "ignored: the vehicle is over 5 %" in lines[7]
    assert " derived " in lines[8] and lines[9:] == ["6.5 default its declaration"]


def test_explain_takes_a_run_a_member_and_a_constant(cli):
    fly(FLEET, params={"fleet.b.mass": 2}, out="run")
    status, text = cli("params", "explain", "run", "fleet.b.mass")
    assert status == 0 and text.startswith("b: mass = 2.0 kg") and "x500.yaml, line 2" in text and "a: " not in text
    assert cli("params", "explain", "hover", "MC_ROL_P")[0] == 2


def test_the_export_knows_every_parameter_that_px4_has():
    ours = {name for name in SHIPPED_PARAMETERS if name.startswith(("MC_", "MPC_", "IMU_DGYRO"))}
    assert ours - px4.PX4_PARAMETERS.keys() == {"MC_YAW_MARGIN", *(f"MPC_Y_VEL_{term}_SCALE" for term in "PID")}
