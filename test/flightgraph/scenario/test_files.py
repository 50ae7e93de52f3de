"""Scenario, vehicle and parameter files that are right."""

import os
import shutil
from html import escape
from pathlib import Path

import numpy as np
import pytest
from helpers.flights import ROOT, assert_same_flight

from flightgraph import fly
from flightgraph.base.document import dump, parse
from flightgraph.features.catalog import load_graph

EVERYTHING = """
name: "1e3"
namespace: site
vehicle: quad.yaml
params_file: gains.yaml
seed: 7
duration: 1.5
bounds: [[-30, -30, 0], [30, 30, 9]]
obstacles: [{center: [6, 0, 3], radius: 1}]
forest: {count: 10, region: [[5, -12, 0], [25, 12, 9]]}
wind: {mean: [0, 1, 0], turbulence: 0.5, gusts: [{at: 0.5, for: 0.3, velocity: [3, 0, 0]}]}
faults: [{target: gyro, kind: intermittent, at: 0.2}, {target: rotor_1, kind: wrong, at: 1, for: 0.1}]
events:
  - {at: 0.4, set: {MC_ROLL_P: 4}}
  - {at: 0.6, vehicle: b, velocity: [1, 0, 0], for: 0.2}
  - {at: 1.0, vehicle: a, goto: [0, 5, 3]}
fleet:
  a: {start: [0, 0, 3], goal: [12, 0, 3], guidance: field}
  b:
    start: [0, 4, 0]
    mission: [takeoff: 2, land]
    faults: [{target: position, kind: garbage, size: 1e-2, at: 1.2}]
    blocks: {wind: {file: thermal.py, topics: {truth: ground_truth/odom}}}
    params: {THERMAL_SPEED: 1}
"""

PAIR = {"a": None, "b": {"start": [0, 9, 0]}}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values_of(name, graph):
    return {node.setup.values[name] for node in graph.nodes if name in node.setup.values}


def test_the_resolved_scenario_reruns_to_the_same_bits_from_elsewhere(tmp_path, monkeypatch):
    files = {"all.yaml": EVERYTHING, "quad.yaml": "base: x500\nmass: 1.9", "gains.yaml": "MC_PITCH_P: 5"}
    for name, content in files.items():
        Path(name).write_text(content)
    shutil.copy(ROOT / "examples/thermal.py", tmp_path)
    first = fly("all.yaml", out="first", params={"MC_YAW_P": 1.5, "wind.turbulence": np.float64(0.7)})
    assert {"site/a/imu/healthy", "site/b/odom/healthy"} <= first.series.keys()

    for name in files:
        Path(name).unlink()
    monkeypatch.chdir("first/bag")
    assert_same_flight(first, fly("../scenario.yaml", out=tmp_path / "second"))
    assert (tmp_path / "second/scenario.yaml").read_text() == (tmp_path / "first/scenario.yaml").read_text()


@pytest.mark.parametrize(
    ("mass", "arm_length", "max_thrust"), [(0.03, 0.046, 0.15), (0.25, 0.08, 2.5), (1.4, 0.175, 8), (25, 0.9, 120)]
)
def test_a_vehicle_typed_from_a_datasheet_flies_the_course(mass, arm_length, max_thrust):
    Path("quad.yaml").write_text(f"mass: {mass}\narm_length: {arm_length}\nmax_thrust: {max_thrust}\n")
    assert fly("course", vehicle="quad.yaml").outcome == "arrived"


def test_a_mass_in_a_users_file_reaches_every_node():
    Path("light.yaml").write_text("base: x500\nmass: 1.5\n")
    graph = load_graph("hover", {"vehicle": "light.yaml"})
    assert values_of("mass", graph) == {1.5}
    assert list(values_of("MPC_THR_HOVER", graph)) == [pytest.approx(1.5 * 9.81 / 24)]
    height = fly("hover", vehicle="light.yaml", duration=2)["ground_truth/odom"].value.position.z
    assert abs(height - height[0]).max() < 0.05


def test_a_base_is_found_beside_the_file_that_names_it():
    Path("fleet").mkdir()
    Path("fleet/common.yaml").write_text("base: x500\nmass: 1.8\nparams: {MC_ROLL_P: 4, MC_PITCH_P: 4}")
    Path("fleet/one.yaml").write_text("base: common.yaml\nparams: {MC_ROLL_P: 5}")
    graph = load_graph({"vehicle": "fleet/one.yaml"})
    expected = {"max_thrust": {6}, "mass": {1.8}, "MC_PITCH_P": {4}, "MC_ROLL_P": {5}}
    assert {name: values_of(name, graph) for name in expected} == expected


def test_a_ros_parameter_file_is_read():
    Path("dump.yaml").write_text(
        """
        /attitude_controller:
          ros__parameters:
            MC_ROLL_P: 5.5
            qos_overrides: {/parameter_events: {publisher: {depth: 1000}}}
            start_type_description_service: true
            use_sim_time: false
        /**:
          ros__parameters: {inertia: [0.03, 0.03, 0.06], use_sim_time: true}
        """
    )
    graph = load_graph({"vehicle": "x500", "params_file": "dump.yaml"})
    assert (values_of("MC_ROLL_P", graph), values_of("inertia", graph)) == ({5.5}, {(0.03, 0.03, 0.06)})


def test_a_scenario_can_come_through_a_pipe_and_its_paths_start_at_the_working_folder():
    Path("piped.yaml").write_text("MC_ROLL_P: 3")
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"):
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(b"vehicle: x500\nparams_file: piped.yaml")
        assert values_of("MC_ROLL_P", load_graph(f"/dev/fd/{reading}")) == {3}


def test_a_linked_vehicle_file_finds_the_base_beside_its_target():
    Path("fleet").mkdir()
    Path("fleet/light.yaml").write_text("{base: x500, mass: 1.5}")
    Path("fleet/second.yaml").write_text("base: light.yaml")
    Path("current.yaml").symlink_to("fleet/second.yaml")
    assert values_of("mass", load_graph("hover", {"vehicle": "current.yaml"})) == {1.5}


@pytest.mark.parametrize(
    ("overrides", "gains"),
    [
        ({}, [5, 5]),
        ({"params_file": "tuned.yaml"}, [3, 3]),
        ({"fleet.B.params_file": "tuned.yaml"}, [5, 3]),
        ({"params_file": "tuned.yaml", "fleet.b.params.MC_ROLL_P": 4}, [3, 4]),
        ({"params_file": "tuned.yaml", "params": {"MC_ROLL_P": 6}, "fleet.b.params.MC_ROLL_P": 4}, [6, 4]),
        ({"params_file": "tuned.yaml", "MC_ROLL_P": 4}, [4, 4]),
    ],
)
@pytest.mark.parametrize("rules", [None, ["set MC_ROLL_P 2"]])
def test_a_parameter_file_wins_over_params_only_as_an_override(overrides, gains, rules):
    Path("tuned.yaml").write_text("MC_ROLL_P: 3")
    Path("usual.yaml").write_text("MC_ROLL_P: 1")
    keys = {"params_file": "usual.yaml", "params": {"MC_ROLL_P": 5}, "rules": rules}
    graph = load_graph({"vehicle": "x500", "fleet": PAIR, **keys}, overrides)
    assert [values["MC_ROLL_P"] for values in graph.values.values()] == gains


def test_a_member_keeps_the_rest_of_a_shared_key_of_which_a_part_is_set():
    boats = {"vehicle": "solar_boat", "sea": {"wave_height": 0.25, "period": 1.5}, "fleet": PAIR}
    changes = {"fleet.b.sea.period": 2, "sea.direction_deg": 90}
    seas = [craft.extras["sea"] for craft in load_graph(boats, changes).scenario.crafts]
    assert [tuple(sea[:3]) for sea in seas] == [(0.25, 1.5, 90), (0.25, 2, 90)]


def test_a_part_of_a_key_that_is_only_a_name_can_be_set():
    fleet = {"vehicle": "x500", "follow": "figure8", "fleet": PAIR}
    graph = load_graph(fleet, {"fleet.a.vehicle.mass": 1.5, "fleet.b.follow.link.loss": 0.3})
    assert [values["mass"] for values in graph.values.values()] == [1.5, 2.064]
    assert [craft.extras["follow"].link.loss == 0.3 for craft in graph.scenario.crafts] == [False, True]


def test_a_members_goals_replace_its_goal():
    fleet = {"vehicle": "x500", "fleet": {"a": {"goal": [1, 1, 1]}}}
    assert load_graph(fleet, {"fleet.a.goals": [[2, 2, 2]]}).scenario.crafts[0].scene.goals == [(2, 2, 2)]
    assert load_graph(fleet, {"fleet.a.goals": None}).scenario.crafts[0].scene.goals == [(1, 1, 1)]


def test_a_mixed_fleets_parameter_file_is_for_the_members_that_have_each_name():
    Path("both.yaml").write_text("{MC_ROLL_P: 4, HELM_HEADING: 90}")
    values = load_graph("escort", {"params_file": "both.yaml"}).values
    assert (values["chaser"]["MC_ROLL_P"], values["boat"]["HELM_HEADING"]) == (4, 90)


def test_paths_within_an_override_start_at_the_working_folder():
    Path("light.yaml").write_text("{base: x500, mass: 1.5}")
    assert values_of("mass", load_graph("hover", {"vehicle": {"base": "light.yaml"}})) == {1.5}
    store = {"events": [{"at": 0, "console": "do conf.store(1)"}], "duration": 0.1}
    fly("hover", params={"rules.slots": "mine", **store}, out="first")
    fly("first/scenario.yaml", params={"rules.slots": "other"}, out="second")
    assert Path("mine/slot1.rules").read_text() == Path("other/slot1.rules").read_text()


def test_a_member_can_be_added_whole_and_then_changed():
    overrides = {"fleet.third": {"start": [0, 9, 4]}, "fleet.third.params.MC_ROLL_P": 3}
    assert load_graph("follow_forest", overrides).values["third"]["MC_ROLL_P"] == 3


def test_markup_in_names_stays_text_in_the_report():
    markup = "<a href=mine>"
    Path(f"{markup}.param").write_text("MC_ROLL_P,5")
    drone = {
        "start": [0, 5, 0],
        "vehicle": {"base": "x500", "name": markup},
        "rules": "default",
        "params_file": f"{markup}.param",
    }
    scenario = {
        "name": f"</script>{markup}",
        "fleet": {"drone": drone, "boat": {"vehicle": {"base": "solar_boat", "name": markup}}},
    }
    fly(scenario, duration=0.3, out="run")
    page = Path("run/report.html").read_text()
    assert f"<h1>{escape(scenario['name'])}</h1>" in page
    assert markup not in page
    assert markup.replace("<", "\\u003c") not in page, "Plotly would read it as a tag"


def test_arrays_and_paths_from_python_are_the_lists_and_text_of_a_file():
    Path("quad.yaml").write_text("base: x500")
    given = {"vehicle": Path("quad.yaml"), "start": np.array([0, 0, 3.0]), "open_ended": np.True_}
    given |= {"goals": np.ones((2, 3)), "obstacles": [{"center": np.full(3, 9), "radius": np.float32(1)}]}
    spelled = {"vehicle": "quad.yaml", "start": [0, 0, 3], "open_ended": True}
    spelled |= {"goals": [[1, 1, 1]] * 2, "obstacles": [{"center": [9, 9, 9], "radius": 1}]}
    assert load_graph(given).document == load_graph({}, given).document == load_graph(spelled).document


def test_later_places_win():
    Path("gains.yaml").write_text("MC_ROLL_P: 2")
    scenario = {"vehicle": {"base": "x500", "params": {"MC_ROLL_P": 1}}}
    assert values_of("MC_ROLL_P", load_graph(scenario)) == {1}
    scenario["params_file"] = "gains.yaml"
    assert values_of("MC_ROLL_P", load_graph(scenario)) == {2}
    scenario["params"] = {"mc_roll_p": 3}
    assert values_of("MC_ROLL_P", load_graph(scenario)) == {3}
    assert values_of("MC_ROLL_P", load_graph(scenario, {"MC_ROLL_P": 4})) == {4}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_scenario(encoding):
    Path("mine.yaml").write_text("# ±\nVehicle: X500\nDuration: 5\n", encoding=encoding, newline="\r\n")
    expected = load_graph({"name": "mine", "vehicle": "x500", "duration": 5})
    assert load_graph("mine.yaml").document == expected.document


def test_a_key_may_replace_one_that_is_merged_in_wherever_its_anchor_stands():
    assert parse("{a: {b: &b {<<: {k: 1}, k: 2}}, c: {<<: *b}}") == {"a": {"b": {"k": 2}}, "c": {"k": 2}}


def test_yaml_is_read_as_people_mean_it_and_written_back_the_same():
    assert parse("[1e-3, 010, off, no, 2030-01-02]") == [0.001, 10, "off", "no", "2030-01-02"]
    awkward = ["1e3", "08", "off", "true", 1e-5, 1e300, -0.0]
    assert repr(parse(dump(awkward))) == repr(awkward)
