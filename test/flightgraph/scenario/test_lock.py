"""A run is whole by itself: its lock gives the same flight, and its inputs answer an override as the original would."""

import shutil
from pathlib import Path

import pytest
from helpers.flights import ROOT, assert_same_flight, built

from flightgraph import fly, load
from flightgraph.base import shipped
from flightgraph.base.document import dump, plain, read
from flightgraph.features.catalog import load_graph
from flightgraph.runs.folder import create_run
from flightgraph.testing import assert_replays

RELEASED = ROOT / "test/flightgraph/tools/replay/released"
CASES = ROOT / "test/flightgraph/params/cases"
FLEET = {"vehicle": "x500", "fleet": {"a": {"start": [0, 0, 2], "params": {"MC_ROLL_P": 7}}, "b": {"start": [5, 0, 2]}}}
BLOCK = """
from pathlib import Path
from typing import NamedTuple
from flight_core.block import Block
from flight_core.parameters import Parameter
from flight_core.vector import Vec3
from breeze import EAST

UP = float((Path(__file__).parent / "tables" / "up.txt").read_text())
Inputs, Outputs = NamedTuple("Inputs", []), NamedTuple("Outputs", [("wind", Vec3)])
NORTH = Parameter("NORTH", 0.0, "m/s", -9.0, 9.0, "Wind towards the north")
BLOCK = Block("air", 60, Inputs, Outputs, lambda p, s, i: (s, Outputs(Vec3(EAST, p.values["NORTH"], UP))), (NORTH,))
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def flown():
    """A run of a user's block, with its module and data file, and of a rules file, all from the folder `mine`."""
    files = {"air.py": BLOCK, "breeze.py": "EAST = 2.0\n", "tables/up.txt": "0.5", "my.rules": "set MC_ROLL_P 4\n"}
    files["flight.yaml"] = "{vehicle: x500, start: [0, 0, 3], duration: 0.2, blocks: {air: air.py}, rules: my.rules}"
    for name, text in files.items():
        Path("mine", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mine", name).write_text(text)
    return fly("mine/flight.yaml", params={"NORTH": 1.0}, out="run")


@pytest.mark.parametrize("name", shipped.names("scenario"))
def test_a_lock_gives_the_same_graph_with_and_without_its_inputs_and_pins_nothing(name):
    create_run(graph := load_graph(name), "run")
    again, alone = load_graph("run/scenario.yaml"), load_graph(shutil.copy("run/scenario.yaml", "alone.yaml"))
    assert built(again) == built(alone) == built(graph)
    assert not any(source.place == "run/scenario.yaml" for craft in again.scenario.crafts for source in craft.sources)


@pytest.mark.parametrize(
    ("scenario", "overrides"),
    [
        ("hover", {"vehicle": "cinerat"}),
        ("hover", {"mass": 1.7}),
        ("hover", {"wind.mean": [4, 0, 0]}),
        ("hover", {"px4": {}, "start": [0, 0, 0]}),
        ("follow", {"FOLL_OFS_X": -9, "FOLL_SYSID": 7}),
        ("behaviors_demo", {"rules": ["set MC_ROLL_P 4"]}),
        ("foil_turn", {"params": {"HELM_SPEED": 7}}),
        (FLEET, {"params": {"MC_ROLL_P": 3}}),
        (FLEET, {"vehicle": "rp1", "goal": [9, 9, 3]}),
        (FLEET, {"fleet.b.vehicle": "cinerat"}),
        (FLEET, {"fleet.b.vehicle.params": {"MC_ROLL_P": 3}}),
        ("hover", {"vehicle.gains": str(CASES / "my_gains.yaml")}),
        ("hover", {"vehicle.params": {"MC_ROLL_P": 3}}),
    ],
    ids=str,
)
def test_an_override_of_a_run_gives_what_it_would_on_the_original(scenario, overrides):
    create_run(load_graph(scenario), "run")
    create_run(load_graph("run/scenario.yaml"), "rerun")
    expected = built(load_graph(scenario, overrides))
    assert built(load_graph("run/scenario.yaml", overrides)) == expected != built(load_graph(scenario))
    assert built(load_graph("rerun/scenario.yaml", overrides)) == expected


@pytest.mark.parametrize(
    "overrides",
    [
        {"vehicle": "rp1"},
        {"vehicle.name": "mine"},
        {"vehicle.base": "rp1"},
        {"vehicle.gains": str(CASES / "my_gains.yaml")},
        {"fleet.c": {"start": [9, 9, 3], "params": {"MC_YAW_P": 1.5}}},
        {"fleet.c": {"start": [9, 9, 3]}, "vehicle.gains": str(CASES / "my_gains.yaml")},
        {"fleet.a": {"start": [9, 9, 3]}},
        {"fleet.own.vehicle": None},
        {"fleet.own.params_file": None},
    ],
    ids=str,
)
def test_a_runs_fleet_shares_what_the_original_did_with_a_new_or_changed_member(overrides):
    Path("own.yaml").write_text("MC_PITCH_P: 3.1")
    own = {"vehicle": "cinerat", "params_file": "own.yaml", "start": [0, 9, 2]}
    scenario = FLEET | {"params": {"MC_YAW_P": 2}, "params_file": str(CASES / "weak.params")}
    scenario["fleet"] = FLEET["fleet"] | {"own": own}
    flown_with = {"MC_ROLLRATE_P": 0.2, "fleet.b.mass": 0.9}
    create_run(load_graph(scenario, flown_with), "run")
    create_run(rerun := load_graph("run/scenario.yaml", overrides), "rerun")
    assert rerun.values == load_graph(scenario, flown_with | overrides).values
    assert rerun.values == load_graph("rerun/scenario.yaml", {"seed": 1}).values


def test_a_released_run_keeps_its_gains_beside_a_new_file_of_them():
    path, gains = RELEASED / "0.1.0/scenario.yaml", {"vehicle.gains": str(CASES / "my_gains.yaml")}
    assert load_graph(path, gains).values[""] == load_graph(path).values[""] | {"MC_ROLL_P": 3.33}


def test_a_new_command_line_wins_over_the_one_that_a_run_was_flown_with():
    create_run(load_graph(FLEET, {"fleet.b.MC_ROLL_P": 6, "MC_PITCH_P": 4}), "run")
    values = load_graph("run/scenario.yaml", {"params": {"MC_ROLL_P": 3}}).values
    assert [(own["MC_ROLL_P"], own["MC_PITCH_P"]) for own in values.values()] == [(3, 4), (3, 4)]


def test_a_value_that_is_edited_in_the_lock_counts_also_under_an_override():
    create_run(load_graph("hover"), "run")
    lock = read(path := Path("run/scenario.yaml"))
    lock["params"] |= {"MC_ROLL_P": 2.5, "SAFE_APPROACH_TIME": 0.7, "MPC_THR_HOVER": 0.8}
    lock["vehicle"]["mass"] = 1.9
    path.write_text(dump(lock))
    assert load_graph(path).document == load_graph(path, {"seed": 0}).document == load_graph(lock).document
    assert plain(load_graph(path).values[""]).items() >= lock["params"].items()


def test_a_released_run_takes_the_values_of_a_new_vehicle_or_mass():
    path = RELEASED / "0.1.0/scenario.yaml"
    new, own = load_graph(path, {"vehicle": "cinerat"}).values[""], load_graph({"vehicle": "cinerat"}).values[""]
    assert all(new[name] == own[name] for name in own if name.startswith(("MC_", "MPC_THR_", "Q_", "F_")))
    lighter, flown = load_graph(path, {"mass": 1.2}).values[""], load_graph(path).values[""]
    assert lighter["MPC_THR_HOVER"] == pytest.approx(0.4905) and lighter["MC_ROLLRATE_P"] == flown["MC_ROLLRATE_P"]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "members": {"": {"sources": [1]}}}'])
def test_a_run_whose_sources_are_spoilt_still_replays(text, cli):
    fly("hover", duration=0.1, out="run")
    Path("run/inputs/sources.json").write_text(text)
    status, said = cli("replay", "run")
    assert status == 0 and "sources.json cannot be used" in " ".join(said.split())


def test_a_run_replays_and_reruns_after_it_is_moved_and_its_files_have_gone(flown, cli):
    assert Path("run/inputs/my.rules").read_text() == "set MC_ROLL_P 4\n"
    shutil.rmtree("mine")
    shutil.move("run", "mailed")
    assert cli("replay", "mailed")[0] == 2
    assert cli("replay", "mailed", "--trust")[0] == 0
    assert_same_flight(fly("mailed/scenario.yaml", out="again"), flown)
    shutil.rmtree("mailed")
    assert_replays("again")
    assert Path("again/inputs/my.rules").is_file()


@pytest.mark.parametrize(("file", "text"), [("breeze.py", "EAST = -3.0\n"), ("tables/up.txt", "0.1")])
def test_replay_tests_todays_block_and_a_rerun_keeps_the_recorded_one(flown, cli, file, text):
    Path("mine", file).write_text(text)
    status, said = cli("replay", "run", "--trust")
    assert status == 1 and "node air" in said and "Today's is used" in " ".join(said.split())
    assert cli("replay", "run", "--trust", "--set", "blocks.air.file=run/inputs/code/0/air.py")[0] == 0
    assert_same_flight(fly("run/scenario.yaml"), load("run"))


def test_a_link_among_a_runs_inputs_is_not_copied_into_its_rerun():
    fly("hover", duration=0.1, out="run")
    Path("secret").write_text("key")
    Path("run/inputs/notes.txt").symlink_to(Path("secret").resolve())
    fly("run/scenario.yaml", out="again")
    assert {path.name for path in Path("run/inputs").iterdir()} - {x.name for x in Path("again/inputs").iterdir()} == {
        "notes.txt"
    }
