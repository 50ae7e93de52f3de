"""The rotors that parameter files give."""

import numpy as np
import pytest
from helpers.airframes import CANTED, DEAD_CAT
from helpers.flights import assert_same_flight
from helpers.kernels import gap

from flight_core import geometry
from flight_core.errors import InputError
from flightgraph import fly
from flightgraph.features.catalog import load_graph
from flightgraph.features.px4.airframe import px4_parameters
from flightgraph.params.px4 import write_qgc

PLACES = [(0, 0.5), (0, -0.5), (0.43, -0.25), (-0.43, 0.25), (0.43, 0.25), (-0.43, -0.25)]
GENERIC_HEXA = {
    "CA_ROTOR_COUNT": 6,
    **{
        f"CA_ROTOR{index}_P{axis}": x for index, place in enumerate(PLACES) for axis, x in zip("XY", place, strict=True)
    },
    **{f"CA_ROTOR{index}_KM": -0.05 for index in (0, 2, 5)},
}
ROWS = {"qgc": "1\t1\t{}\t{}\t9", "script": "param set-default {} {}", "mission planner": "{},{}"}


@pytest.fixture
def saved(tmp_path):
    def save(rows, kind="qgc"):
        (tmp_path / "own.params").write_text("".join(ROWS[kind].format(*row) + "\n" for row in rows.items()))
        return str(tmp_path / "own.params")

    return save


def values(file, vehicle="x500_v2", **overrides):
    return load_graph({"vehicle": vehicle, "params_file": file}, overrides).values[""]


@pytest.mark.parametrize("kind", ROWS)
def test_px4s_generic_hexarotor_is_flown_at_the_vehicles_size_and_said(saved, kind, capsys):
    found = values(saved(GENERIC_HEXA, kind))
    assert (found["frame"], found["arm_length"]) == ("hexa_x", pytest.approx(0.246, abs=1e-3))
    assert found["MPC_THR_HOVER"] == pytest.approx(2.064 * 9.80665 / (6 * 8.54858))
    said = capsys.readouterr().err
    assert "6 rotors as hexa_x" in said and "in place of its 4 rotors" in said and "16 used, 0 ignored" in said


def test_places_that_fit_the_vehicle_are_metres(saved):
    rows = {name: 0.6 * x if "_P" in name else x for name, x in GENERIC_HEXA.items()}
    assert values(saved(rows))["arm_length"] == pytest.approx(0.3, abs=2e-3)
    rotors = geometry.rotors_of(values(saved(rows | {"CA_ROTOR0_PX": 0.05, "CA_ROTOR0_PZ": -0.02})))
    assert rotors[0][:2] == ((0.05, -0.3, 0.02), -1.0)


@pytest.mark.parametrize(
    ("rows", "frame"),
    [
        ({"FRAME_CLASS": 2}, "hexa_x"),
        ({"FRAME_CLASS": 2, "FRAME_TYPE": 0}, "hexa_plus"),
        ({"FRAME_CLASS": 1, "FRAME_TYPE": 12}, "quad_betaflight"),
        ({"FRAME_CLASS": 4, "FRAME_TYPE": 1}, "x8"),
        ({"FRAME_CLASS": 5, "FRAME_TYPE": 10}, "y6"),
        ({"FRAME_CLASS": 14, "FRAME_TYPE": 1}, "deca_x"),
        ({"FRAME_CLASS": 0, "FRAME_TYPE": 0, "FRAME": 1}, "quad_x"),
        ({"FRAME_CLASS": 1, "FRAME_TYPE": 2}, "quad_x"),
        ({"SYS_AUTOSTART": 8001, "CA_ROTOR_COUNT": 0}, "octo_x"),
        ({"CA_ROTOR_COUNT": 4}, "quad_x"),
        ({name: x for name, x in GENERIC_HEXA.items() if name != "CA_ROTOR_COUNT"}, "hexa_x"),
    ],
    ids=lambda each: str(each)[:50],
)
def test_the_frame_that_a_file_names(saved, rows, frame):
    assert values(saved(rows, "mission planner"))["frame"] == frame


@pytest.mark.parametrize(
    "rows", [{"CA_ROTOR_COUNT": 6}, {"FRAME_CLASS": 2, "FRAME_TYPE": 3}, {"MAV_TYPE": 13}], ids=str
)
def test_six_rotors_in_unknown_places_need_a_vehicle_with_six(saved, rows):
    with pytest.raises(InputError, match=r"own\.params: it is for 6 rotors .* the vehicle has 4"):
        values(saved(rows))
    assert values(saved(rows), "hexa")["frame"] == values(saved(rows), frame="hexa_x")["frame"] == "hexa_x"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ({name: x for name, x in GENERIC_HEXA.items() if "KM" not in name}, "own.params: .*all spin the same way"),
        (GENERIC_HEXA | {"CA_ROTOR_COUNT": 3}, "there are 3 rotors"),
        (GENERIC_HEXA | {"CA_ROTOR_COUNT": 40}, "line 1: CA_ROTOR_COUNT must be"),
        (GENERIC_HEXA | {"CA_ROTOR0_PX": "far"}, "line 2: CA_ROTOR0_PX must be"),
    ],
)
def test_a_files_rotors_are_checked(saved, rows, words):
    with pytest.raises(InputError, match=words):
        values(saved(rows))


@pytest.mark.parametrize("rows", [{"FRAME_CLASS": 6}, {"CA_AIRFRAME": 2, **GENERIC_HEXA}], ids=["helicopter", "vtol"])
def test_a_file_of_another_kind_of_aircraft_leaves_the_rotors_and_says_so(saved, rows, capsys):
    assert values(saved(rows))["frame"] == "quad_x"
    assert "is no multirotor" in capsys.readouterr().err


def test_a_standard_frame_does_not_replace_the_vehicles_own_list(saved):
    assert values(saved({"FRAME_CLASS": 1}), {"base": "x500_v2", "rotors": DEAD_CAT})["frame"] == "listed"


def test_rate_gains_give_the_torque_that_px4s_mixer_would(saved, tmp_path):
    """With 6 rotors at r, PX4's roll entries are sin β / 3r over 1/3r, and its yaw entries are ±1."""
    gains = {"MC_ROLLRATE_P": 0.15, "MC_PITCHRATE_P": 0.15, "MC_YAWRATE_P": 0.2}
    graph = load_graph({"vehicle": "hexa", "params_file": saved(gains)})
    node = graph.node("rate_controller")
    params = node.block.configure(node.setup)
    tilting = 0.15 * 10.0 * 0.275 * 6**0.5  # The divisor is pitch's, whose four entries make it √(3/2) larger.
    assert [params[axis].p * params.max_torque[axis] for axis in range(3)] == pytest.approx(
        [tilting, tilting, 0.2 * 0.96]
    )
    write_qgc(tmp_path / "back.params", {name: graph.values[""][name] for name in gains}, graph.values[""])
    assert values(str(tmp_path / "back.params"), "hexa") == pytest.approx(graph.values[""])


@pytest.mark.parametrize("keys", [{"frame": "x8"}, {"rotors": CANTED}, {"center_of_mass": [0.03, 0, 0]}], ids=list)
def test_the_bridges_parameters_describe_the_vehicle_again(saved, keys):
    own = load_graph({"vehicle": {"base": "hexa", "mass": 2, "arm_length": 0.2, **keys}, "px4": {}}).values[""]
    again = values(saved(px4_parameters(own)), {"base": "hexa", "mass": 2, "arm_length": 0.2})
    ours, theirs = (
        np.array([[*x.position, x.spin, *x.axis, *x[3:]] for x in geometry.rotors_of(y)]) for y in (own, again)
    )
    assert gap(ours, theirs) < 1e-6
    assert again["MC_YAWRATE_P"] == pytest.approx(own["MC_YAWRATE_P"])


def test_a_run_keeps_the_files_rotors_and_gives_them_up_with_the_file(saved, cli, tmp_path):
    file = saved(GENERIC_HEXA | {"CA_ROTOR0_PX": 0.1, "MC_ROLLRATE_P": 0.15})
    run = fly("hover", vehicle="x500_v2", params_file=file, duration=0.3, out=tmp_path / "run")
    assert cli("replay", tmp_path / "run")[0] == 0
    assert_same_flight(run, fly(tmp_path / "run/scenario.yaml"))
    other = saved({"MC_ROLL_P": 5})
    assert load_graph(tmp_path / "run/scenario.yaml", {"params_file": other}).values[""]["frame"] == "quad_x"


def test_params_show_lists_the_rows_as_the_file_has_them(saved, cli):
    status, said = cli("params", "show", saved(GENERIC_HEXA))
    assert status == 0 and all(f"{name} {x}\n" in said for name, x in GENERIC_HEXA.items())


@pytest.mark.parametrize(
    ("name", "frame"),
    [("ap_callisto_follow.param", "x8"), ("ap_sitl_copter.parm", "quad_plus"), ("px4_qgc_mocklink.params", "hexa_x")],
)
def test_real_files(data, name, frame):
    run = fly("hover", vehicle="x500_v2", params_file=str(data / "files" / name), duration=3)
    assert run.passed and run.scenario.crafts[0].values["frame"] == frame
