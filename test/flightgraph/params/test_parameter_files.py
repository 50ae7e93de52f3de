import math
from pathlib import Path

import numpy as np
import pytest

from flight_core.errors import InputError
from flight_core.parameters import Parameter
from flight_core.signals import Imu, Wrench
from flight_core.vector import ZERO, Vec3
from flightgraph import fly
from flightgraph.cli import main
from flightgraph.features.catalog import SHIPPED_PARAMETERS, load_graph
from flightgraph.params.dump import read_dump
from flightgraph.params.frames import rows_read
from flightgraph.params.px4 import write_qgc
from flightgraph.tools import parameters

TUNED, OLD = "px4_uosm_1_16_tuned.params", "px4_qgc_mocklink.params"
PX4_MIXER = np.array([[-1, 1, 1, -1], [-1, 1, -1, 1], [-1, -1, 1, 1]]) * [[0.70710678], [0.70710678], [1.0]]
"""PX4's normalised quad X, with pitch and yaw turned from its body frame to ours."""


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch, request):
    if "data" in request.fixturenames:
        request.getfixturevalue("data")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def show(capsys):
    def run(content):
        if not isinstance(content, Path):
            Path("file").write_bytes(content.encode() if isinstance(content, str) else content)
        status = main(["params", "show", str(content) if isinstance(content, Path) else "file"])
        return status, *capsys.readouterr()

    return run


def graph_with(text, vehicle="x500", **keys):
    Path("file").write_text(text)
    return load_graph({"vehicle": vehicle, "params_file": "file", **keys})


def params_with(text, vehicle="x500", **keys):
    return graph_with(text, vehicle, **keys).document["params"]


@pytest.mark.parametrize(
    "content",
    [
        "# Vehicle-Id\n1\t1\tMC_ROLL_P\t5.699999809265136719\t9\n1\t1\tBAT_X\t-1\t6\n1\t1\tMC_AIRMODE\t1\t6\n",
        "MC_ROLL_P,5.7\r\nBAT_X,-1\r\nMC_AIRMODE,1\r\n",
        "MC_ROLL_P        5.700000 # tuned\n\nBAT_X\t-1\nMC_AIRMODE 1.000000 @READONLY",
        "\ufeffmc_roll_p = 5.7\rBAT_X=-1\rMc_Airmode=1\rMC_ROLL_P=57e-1\r",
        'Saved: 2 May\n;;\nName;Value;\n"MC_ROLL_P";"5.7";\n"BAT_X";"-1";\n"MC_AIRMODE";"1";\n',
        "\ufeffBAT_X,-1\n\ufeffMC_ROLL_P,5.7\nMC_AIRMODE,1\n",  # Two files, joined.
        "\xa0MC_ROLL_P\xa0,5.7\nBAT_X,nan\nMC_AIRMODE\u200b\u202f1\n",
        b"MC_ROLL_P\xa05.7\nBAT-X,-1\nMC_AIRMODE,1\n",
        "#!/bin/sh\nset MIXER quad_x\nsleep 1\nparam set-default MC_ROLL_P 5.7 # x\n"
        "param set BAT_X 1; param set MC_AIRMODE 1",
        "param set MC_ROLL_P 9\nparam set MC_ROLL_P 5.7\nparam set-default MC_ROLL_P 4\n"
        "BAT_X 1\nparam set MC_AIRMODE 1",
        "if [ $AUTOCNF = yes ]\nthen\n\tparam set MC_ROLL_P 5.7\nfi\n"
        "if ver hwcmp X; then param set BAT_X 1; fi\nparam set MC_AIRMODE 1\n",
        "param set-default -s MC_ROLL_P 5.7\nparam set-default -s BAT_X 1\nparam set MC_AIRMODE 1 fail\n",
        b"# 5 \xb0C\nMC_ROLL_P,5.7\nBAT_X,-1\nMC_AIRMODE,1\n",
    ],
)
def test_every_spelling_reads_alike(show, content):
    assert show(content) == (0, "MC_ROLL_P 5.7\nMC_AIRMODE 1\n", "file: 2 used, 1 ignored.\n")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("BAT_X,1\nMC_ROLL_P,fast", "line 2: MC_ROLL_P must be a number from 0 to 30 1/s, not 'fast'"),
        ("MC_ROLL_P,nan", "line 1: MC_ROLL_P must be a number"),
        ("MC_ROLL_P,1e999", "line 1: MC_ROLL_P must be a number"),
        ("MC_ROLL_P,", "line 1: MC_ROLL_P must be a number"),
        ("MC_ROLL_P;6,5", "line 1: MC_ROLL_P must be a number from 0 to 30 1/s, not '6,5'"),
        ("1\t1\tMC_ROLL_P\t9", "line 1: MC_ROLL_P must be a number"),
        ("MC_AIRMODE 0.5", "line 1: MC_AIRMODE must be a whole number"),
        ("\nMPC_XY_VEL_MAX -1", "line 2: MPC_XY_VEL_MAX must be a number from 0.1 to 50 m/s, not -1.0"),
        ("MC_YAWRATE_P 11", "line 1: MC_YAWRATE_P must be a number from 0 to 10 s/rad, not 11.0"),
        ("MC_ROLL_P 5\nMC_ROLL_P 6", "line 2: MC_ROLL_P has another value on line 1; keep one"),
        ("MC_ROLLRATE_P: 0.2\nMC_ROLL_P 6", "line 1: MC_ROLLRATE_P must be a number"),
        ("if ver hwcmp X\nthen\n param set MC_ROLL_P 5\nfi", "line 3: MC_ROLL_P is set under a condition"),
        ("param compare A_B 1 && param set MC_ROLL_P 5", "line 1: MC_ROLL_P is set under a condition"),
        ("param set MC_ROLL_P $GAIN", "line 1: MC_ROLL_P must be a number"),
        ("Dear diary", "found no parameters"),
        ("MC_ROLL_P,6\nMC_YAW_P,2".encode("utf-16"), "save it as UTF-8"),
        pytest.param("BAT_X,1\n" * 500_001, "too large: the limit is 4 MB", id="large"),
        pytest.param("\n" * 50_001, "the limit is 50,000", id="long"),
    ],
)
def test_a_bad_file_is_refused(show, content, expected):
    status, out, error = show(content)
    assert (status, out) == (2, "") and error.startswith("flightgraph: file: ") and expected in error


def test_an_airframe_script_is_flown_with_and_says_what_it_includes(capsys):
    params = params_with(". ${R}etc/init.d/rc.mc_defaults\nparam set-default MC_YAWRATE_P 0.2\n")
    assert params["MC_YAWRATE_P"] == 0.4
    assert "Other files are not read, such as those named on these lines: 1." in capsys.readouterr().err


def test_a_bad_value_stops_a_flight_only_if_we_use_its_name():
    assert params_with("BAT_X,nan\nMC_ROLL_P,5")["MC_ROLL_P"] == 5
    with pytest.raises(InputError, match="file: line 2: MC_ROLL_P must be"):
        params_with("BAT_X,5\nMC_ROLL_P,nan")


def test_show_prints_the_files_scale_and_says_so(show):
    _, out, error = show("MC_YAWRATE_P 0.2")
    assert out == "MC_YAWRATE_P 0.2\n" and "2 (yaw) times the file's" in error


def test_yaml_is_never_converted(show):
    assert (
        params_with("MC_YAWRATE_P: 0.2\nMPC_THR_HOVER: 0.5").items()
        >= {"MC_YAWRATE_P": 0.2, "MPC_THR_HOVER": 0.5}.items()
    )
    assert show("MC_YAWRATE_P: 0.2") == (0, "MC_YAWRATE_P 0.2\n", "file: 1 used, 0 ignored.\n")


def rotor_outputs(graph, axis, setpoint, gyro):
    """Each rotor's share of its most thrust, less the collective, after the gyro has read these rates."""
    rate, allocation = graph.node("rate_controller"), graph.node("allocation")
    params, state, unit = rate.block.configure(rate.setup), rate.block.initial(rate.setup), np.eye(3)[axis]
    for reading in gyro:
        imu = Imu(Vec3(*reading * unit), ZERO)
        inputs = rate.block.inputs(imu, Vec3(*setpoint * unit), Vec3(0.0, 0.0, 0.5), Wrench(ZERO, ZERO))
        state, (wrench,) = rate.block.step(params, state, inputs)
    params = allocation.block.configure(allocation.setup)
    _, outputs = allocation.block.step(params, (), allocation.block.inputs(wrench))
    return (np.array(outputs.command) / params.max_speed) ** 2 - 0.5


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize(
    ("gains", "gyro", "px4_torque"),
    [
        ({"P": 0.15, "K": 2}, [0.0], 2 * 0.15 * 0.1),
        ({"I": 0.6}, [0.0] * 11, 0.6 * 0.1 * 10 / 60 * (1 - (0.1 / math.radians(400)) ** 2)),
        ({"I": 20}, [0.0] * 11, 0.05),
        ({"D": 0.003}, [0.0, 0.2], -0.003 * 0.2 * 60),
        ({"FF": 0.4}, [0.0], 0.4 * 0.1),
    ],
)
def test_the_rotors_get_what_px4s_mixer_would_give_them(axis, gains, gyro, px4_torque):
    name = ("ROLL", "PITCH", "YAW")[axis]
    rows = [f"MC_{name}RATE_{term} {gain}" for term, gain in {"P": 0, "I": 0, "D": 0, "FF": 0, "K": 1, **gains}.items()]
    graph = graph_with("\n".join([*rows, f"MC_{name[0]}R_INT_LIM 0.05", "IMU_DGYRO_CUTOFF 0", "MC_YAW_TQ_CUTOFF 0"]))
    assert rotor_outputs(graph, axis, 0.1, gyro) == pytest.approx(px4_torque * PX4_MIXER[axis], rel=1e-6)


def test_an_integral_limit_beyond_the_most_torque_is_the_most_torque():
    assert params_with("MC_YR_INT_LIM 0.8")["MC_YR_INT_LIM"] == 1.0


def test_thrust_shares_count_only_on_the_airframe_they_were_made_for(capsys):
    text, names = "MPC_THR_HOVER 0.2\nMPC_THR_MAX 0.75", ("MPC_THR_HOVER", "MPC_THR_MAX")
    assert [params_with(text, "rp1")[name] for name in names] == [0.2, 0.75]
    assert "Ignored" not in capsys.readouterr().err
    own = load_graph({"vehicle": "x500"}).document["params"]
    assert [params_with(text)[name] for name in names] == [own[name] for name in names]
    assert "Ignored MPC_THR_HOVER, MPC_THR_MAX: the file's airframe hovers at 0.2" in capsys.readouterr().err
    assert params_with(text, params={"MPC_THR_HOVER": 0.7})["MPC_THR_HOVER"] == 0.7
    assert params_with(text, "rp1", params={"mass": 2})["MPC_THR_MAX"] == 1.0


def test_gains_that_are_unstable_on_this_vehicle_draw_a_warning(capsys):
    graph_with("MC_ROLLRATE_P 0.2")
    assert "unstable" not in capsys.readouterr().err
    graph_with("MC_ROLLRATE_P 3")
    assert "unstable on this vehicle: roll_rate, " in capsys.readouterr().err


@pytest.mark.parametrize("vehicle", ["x500", "rp1"])
def test_an_export_reads_back(vehicle):
    changes = {"Q_goal": -1e-5, "MPC_Y_VEL_P_SCALE": 1.3, "MC_YAWRATE_P": 20, "MC_AIRMODE": 1, "MC_ROLLRATE_FF": 1e-7}
    document = load_graph({"vehicle": vehicle, "params": changes}).document
    write_qgc("out.params", {**document["vehicle"], **document["params"], "Q_goal": np.float64(-1e-5)})
    again = load_graph({"vehicle": vehicle, "params_file": "out.params"}).document
    assert again["params"] == pytest.approx(document["params"], rel=1e-15, abs=0.0)


def qgc_rows(path):
    """As QGroundControl reads them: five fields between tabs, on lines that do not start with #."""
    return [line.split("\t") for line in Path(path).read_text().splitlines() if not line.startswith("#")]


def test_an_export_has_px4s_scale():
    write_qgc("out.params", {"MC_YAWRATE_P": 0.4, "MC_AIRMODE": 1.0, "Q_goal": -2.0})
    assert qgc_rows("out.params") == [["1", "1", "MC_AIRMODE", "1", "6"], ["1", "1", "MC_YAWRATE_P", "0.2", "9"]]


def test_an_export_has_exactly_the_names_and_types_that_a_real_px4_shares_with_us(data):
    write_qgc("out.params", load_graph({"vehicle": "x500"}).document["params"])
    # The filter's settings suit the simulated sensors, so they must not reach a real vehicle.
    shared = {name for name in SHIPPED_PARAMETERS if not name.startswith("EKF2_")}
    real = {name: kind for _, _, name, _, kind in qgc_rows(data / "files" / TUNED) if name in shared}
    assert {name: kind for _, _, name, _, kind in qgc_rows("out.params")} == real


def test_every_real_file_loads(data, show):
    paths = sorted((data / "files").glob("*.par*"))
    assert len(paths) >= 8
    for path in paths:
        status, out, error = show(path)
        rows = [line.replace(",", " ").split() for line in path.read_text().splitlines()]
        names = {row[2 if row[0] == "1" else 0] for row in rows if row and not row[0].startswith("#")}
        used = names & {*SHIPPED_PARAMETERS, *rows_read(read_dump(path.read_bytes()))}
        assert (status, {line.split()[0] for line in out.splitlines()}) == (0, used)
        assert f"{len(used)} used, {len(names - used)} ignored" in " ".join(error.split())
        for vehicle in ("x500", "rp1"):
            load_graph({"vehicle": vehicle, "params_file": str(path)})


def test_declaring_a_parameter_is_all_it_takes(data, capsys, monkeypatch):
    declared = {"FOLL_OFS_TYPE": Parameter("FOLL_OFS_TYPE", 0, "", 0, 1, "")}
    monkeypatch.setattr(parameters, "SHIPPED_PARAMETERS", declared)
    parameters.show(data / "files" / "ap_callisto_follow.param")
    assert capsys.readouterr().out == "FOLL_OFS_TYPE 1\nFRAME_CLASS 4\nFRAME_TYPE 1\n"


@pytest.mark.parametrize("name", [TUNED, OLD])
def test_the_x500_flies_on_another_airframes_dump(data, name):
    scenario = {"vehicle": "x500", "start": [0, 0, 4], "goal": [15, 5, 4], "params_file": str(data / "files" / name)}
    run = fly(scenario)
    assert run.outcome == "arrived"
    assert np.abs(run["ground_truth/odom"].value.position.z - 4.0).max() < 0.5


def test_a_flight_says_once_what_it_used_and_can_be_rerun_without_the_file(capsys):
    Path("file").write_text("MC_YAWRATE_P,0.3\nBAT_X,1\n")
    main(["fly", "hover", "--engine", "direct", "--out", "run", "--set", "duration=0.2", "--set", "params_file=file"])
    error = capsys.readouterr().err
    assert error.count("1 used, 1 ignored.\nUsed: MC_YAWRATE_P.") == 1
    Path("file").unlink()
    assert load_graph("run/scenario.yaml").document["params"]["MC_YAWRATE_P"] == 0.6


def test_setting_a_parameter_of_no_block_in_the_flight_gets_a_warning(capsys):
    load_graph("follow", {"foll_ofs_x": -7, "rotor_drag_x": 0})
    assert "no block" not in capsys.readouterr().err
    load_graph("hover", {"foll_ofs_x": -7, "MC_ROLL_P": 5})
    assert "no block of this flight has FOLL_OFS_X, so" in capsys.readouterr().err
