import json
import shlex
import subprocess
import sys
import time

import numpy as np
import pytest

import drone_vff
import flightgraph
from drone_control.analysis.loops import margins
from flight_core.errors import BrokenRunError, InputError
from flight_core.vector import Vec3
from flightgraph.base import shipped
from flightgraph.cli import main
from flightgraph.features.catalog import load_graph
from flightgraph.features.multirotor.derivation import CASCADE, FIELD
from flightgraph.tools.batch.orders import Result
from flightgraph.tools.batch.workers import WorkerLostError
from flightgraph.tools.calibration.calibrate import closing_text
from flightgraph.tools.calibration.cost import mission_objective
from flightgraph.tools.calibration.space import chosen, space_of

HOP = {"vehicle": "x500", "start": [0, 0, 3], "goal": [4, 4, 3], "wind": {"turbulence": 0.5}, "duration": 8}


def keeps_margins(values):
    return all(margin.sufficient for margin in margins(values).values())


def test_px4s_unstable_yaw_gains_are_brought_within_the_margins_and_the_files_fly(tmp_path):
    summary = flightgraph.calibrate(HOP, only=["MC_YAW*"], from_px4=True, generations=25, out=tmp_path)
    scores = summary["scores"]["cascade"]
    assert summary["passed"]
    assert (scores["before"]["keeps_margins"], scores["after"]["keeps_margins"]) == (False, True)
    assert scores["after"]["cost"] < scores["before"]["cost"]
    assert summary["parameters"].keys() == {"MC_YAW_P", *(f"MC_YAWRATE_{term}" for term in ("P", "I", "D", "FF", "K"))}

    for name in ("gains.yaml", "gains.params"):
        values = load_graph(HOP, {"params_file": str(tmp_path / name)}).values[""]
        assert {key: values[key] for key in summary["parameters"]} == pytest.approx(summary["parameters"], rel=1e-12)
        assert keeps_margins(values)
    report = (tmp_path / "report.html").read_text()
    assert "Bode plot of yaw rate" in report
    assert "Step response of velocity z" in report


@pytest.mark.long
def test_a_killed_calibration_resumes_to_the_result_of_an_unbroken_one(tmp_path, capsys):
    (tmp_path / "hop.yaml").write_text(json.dumps(HOP))
    arguments = ["calibrate", str(tmp_path / "hop.yaml"), "--only", "MC_ROLL_P,Q_goal", "--generations", "12", "--out"]
    journal, deadline = tmp_path / "broken" / "generations.jsonl", time.monotonic() + 120
    killed = subprocess.Popen([sys.executable, "-m", "flightgraph", *arguments, journal.parent])
    while not journal.exists() or journal.read_text().count("\n") < 4:
        assert time.monotonic() < deadline
        time.sleep(0.005)
    killed.kill()
    killed.wait()
    assert not (journal.parent / "summary.json").exists()
    kept = journal.read_text()
    journal.write_text(kept + '["cascade", [1.0, 2')

    assert main([*arguments, str(journal.parent), "--seed", "9"]) == 2
    assert "holds another calibration" in capsys.readouterr().err
    assert main([*arguments, str(journal.parent)]) == 0
    assert main([*arguments, str(tmp_path / "whole"), "--jobs", "1"]) == 0
    for name in ("gains.yaml", "generations.jsonl"):
        assert (journal.parent / name).read_text() == (tmp_path / "whole" / name).read_text()
    assert main([*arguments, str(journal.parent)]) == 2


def test_a_lost_worker_says_how_to_resume_but_not_once_the_code_has_changed(tmp_path, monkeypatch):
    def lose(*_):
        raise WorkerLostError("a worker was lost")

    monkeypatch.setattr("flightgraph.tools.calibration.search.Stage.costs", lose)
    job = {"only": ["MC_YAW_P"], "jobs": 1, "out": tmp_path / "out"}
    monkeypatch.setattr("drone_vff.__path__", [*drone_vff.__path__, str(tmp_path)])
    for _ in range(2):
        with pytest.raises(BrokenRunError, match="lost; to resume, run the same command with --out"):
            flightgraph.calibrate(HOP, **job)
    (tmp_path / "planner.py").write_text("CLEARANCE_M = 2.0")
    with pytest.raises(InputError, match="the code has changed"):
        flightgraph.calibrate(HOP, **job)


@pytest.mark.long
def test_a_dask_cluster_gives_the_same_calibration(tmp_path):
    distributed = pytest.importorskip("distributed")
    job = {"only": ["MC_PITCH_P", "MPC_XY_VEL_P_ACC"], "generations": 3}
    local = flightgraph.calibrate(HOP, out=tmp_path / "local", **job)
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        remote = flightgraph.calibrate(HOP, out=tmp_path / "remote", scheduler=cluster.scheduler_address, **job)
    assert (remote["parameters"], remote["scores"]) == (local["parameters"], local["scores"])


def test_margins_that_the_chosen_parameters_cannot_mend_fail_the_calibration(tmp_path):
    summary = flightgraph.calibrate(HOP, only=["MC_YAW_P"], params={"MC_ROLLRATE_K": 9.0}, generations=2, out=tmp_path)
    assert not summary["passed"]
    assert "6 dB and 45°" in summary["reasons"][0]


@pytest.fixture
def few_worlds(monkeypatch):
    monkeypatch.setattr("flightgraph.tools.calibration.calibrate.TEST_WORLDS", 16)
    monkeypatch.setattr("flightgraph.tools.calibration.calibrate._FINAL_WORLDS", 8)


@pytest.mark.usefixtures("few_worlds")
class TestVerdict:
    @pytest.mark.parametrize("only", ["MC_ROLLRATE_FF", "F_sat"])
    def test_a_result_that_mostly_fails_to_fly_fails(self, tmp_path, capsys, only):
        job = ["calibrate", "grove", "--only", only, "--generations", "1", "--set", "duration=1", "--jobs", "1"]
        assert main([*job, "--out", str(tmp_path)]) == 1
        said = capsys.readouterr().out
        assert "FAILED: grove: 1 parameter in" in said
        assert "Most unseen flights fail with the result: 16 timeout" in said

    def test_a_result_clearly_worse_than_its_start_fails(self, tmp_path, monkeypatch):
        monkeypatch.setattr("flightgraph.tools.calibration.search.Search.winner", lambda *_: {"v_ideal": 1.0})
        summary = flightgraph.calibrate(HOP, only=["v_ideal"], generations=1, jobs=1, out=tmp_path)
        assert not summary["passed"]
        assert "worse than at the start" in summary["reasons"][0]

    def test_a_bare_field_that_cannot_fly_a_routed_scenario_is_only_noted(self, tmp_path):
        summary = flightgraph.calibrate("forest", only=["Q_vertical_obs"], generations=1, jobs=1, out=tmp_path)
        assert summary["passed"]
        assert "of no use" in summary["notes"][0]

    def test_without_a_goal_the_field_is_left_alone(self, tmp_path):
        job = {"params": {"duration": 1}, "generations": 1, "jobs": 1, "out": tmp_path}
        with pytest.raises(InputError, match="without a goal"):
            flightgraph.calibrate("hover", only=["F_sat"], **job)
        summary = flightgraph.calibrate("hover", only=["F_sat", "MC_YAW_P"], **job)
        assert (list(summary["parameters"]), list(summary["scores"])) == (["MC_YAW_P"], ["cascade"])

    def test_px4s_start_takes_no_safety_parameter_past_its_limit(self, tmp_path):
        windy = {**HOP, "wind": {"turbulence": 2}, "params": {"MPC_LAND_SPEED": 0.5, "MPC_TKO_SPEED": 1.0}}
        only, present = ["SAFE_MARGIN", "MPC_LAND_SPEED", "MPC_TKO_SPEED"], load_graph(windy).values[""]
        summary = flightgraph.calibrate(windy, only=only, from_px4=True, generations=1, jobs=1, out=tmp_path)
        margin, land, takeoff = summary["parameters"].values()
        assert margin >= present["SAFE_MARGIN"]
        assert land <= 0.5
        assert takeoff <= 1.0


def test_holds_take_offs_and_landings_count_in_the_nominal_time_and_any_arrival_beats_any_failure():
    mission = [{"takeoff": 3}, {"goto": [10, 0, 3]}, {"hold": 20}, "land"]
    speeds = {"MPC_TKO_SPEED": 1.5, "v_ideal": 5.0, "MPC_LAND_SPEED": 0.5}
    course = mission_objective(load_graph({"vehicle": "x500", "mission": mission}, speeds))
    assert course.nominal_s == pytest.approx(2 + 2 + 20 + 6)
    slow, slower = (course.cost(Result("arrived", time_s, 1.0, 0.0, Vec3(1.0, 0.1, 0.05))) for time_s in (200, 3000))
    assert slow < slower < course.cost(Result("timeout", to_goal_m=0.0))


@pytest.mark.parametrize(
    ("only", "message"),
    [
        ("MC_ROL_P", "did you mean"),
        ("MX*", "matches none"),
        ("mass", "cannot be calibrated"),
        ("IMU_GYRO_NOISE", "cannot be calibrated"),
    ],
)
def test_a_wrong_name_is_refused(tmp_path, capsys, only, message):
    assert main(["calibrate", "forest", "--only", only, "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_python_takes_the_names_as_one_text_too(tmp_path):
    with pytest.raises(flightgraph.InputError, match=r"the pattern 'MX\*' matches none"):
        flightgraph.calibrate("forest", only="MC_ROLL*,MX*", out=tmp_path)


def test_there_are_32_parameters_and_safety_ones_can_only_become_safer():
    graph = load_graph("forest")
    present, declared = graph.values[""], graph.declared[""]
    assert len(set(chosen([], declared))) == 32
    space = space_of(["SAFE_MARGIN", "SAFE_BRAKE_SHARE", "Q_goal", "MC_ROLLRATE_FF"], present, declared)
    low, high = space.values(np.full(4, -9.0)), space.values(np.full(4, 9.0))
    assert low["SAFE_MARGIN"] == present["SAFE_MARGIN"] < high["SAFE_MARGIN"]
    assert low["SAFE_BRAKE_SHARE"] < present["SAFE_BRAKE_SHARE"] == high["SAFE_BRAKE_SHARE"]
    assert high["Q_goal"] < low["Q_goal"] < 0.0 == low["MC_ROLLRATE_FF"]


def test_the_cost_ranks_harm_above_stalling_above_any_arrival_and_varies_the_x500s_mass_by_3_per_cent():
    course = mission_objective(load_graph("forest"))
    good = Result("arrived", 12.0, 1.0, 0.4, Vec3(1.0, 0.1, 0.05))
    assert course.cost(good) == pytest.approx(12 + 3 + 0.5 + 1)
    assert course.cost(good._replace(min_clearance=0.3)) == pytest.approx(course.cost(good) + 2.5)
    assert [course.cost(Result(outcome, to_goal_m=25.0)) for outcome in ("timeout", "collided")] == [75.0, 125.0]
    scales = [course.order(seed, {}).changes["SIM_MASS_SCALE"] for seed in range(200)]
    assert 0.97 <= min(scales) < 0.975 < 1.025 < max(scales) <= 1.03


@pytest.mark.parametrize("vehicle", ["x500", "rp1"])
def test_the_shipped_gains_are_all_32_keep_the_margins_and_name_their_command(vehicle):
    files = sorted((shipped.config_directory() / "gains").glob(f"{vehicle}_*.yaml"))
    lines = [line for path in files for line in path.read_text().splitlines()]
    assert [shlex.split(line)[3:5] for line in lines if line.startswith("#")] == [["flightgraph", "calibrate"]] * 2
    gains = {name: float(value) for name, value in (line.split(": ") for line in lines if not line.startswith("#"))}
    values = load_graph("forest", {"vehicle": vehicle}).values[""]
    assert gains == {name: values[name] for name in (*CASCADE, *FIELD)}
    assert keeps_margins(values)


def test_calibrated_gains_are_left_behind_only_when_the_vehicles_file_changes_much():
    def pull(**changes):
        return load_graph("hover", changes).values[""]["F_goal_const"]

    assert pull() == pull(vehicle={"base": "x500", "mass": 2.1}) != 1.0
    for changes in ({"mass": 6, "max_thrust": 30}, {"rate_hz": 120}, {"mass": 1.5}):
        assert pull(vehicle={"base": "x500", **changes}) == 1.0
        assert pull(**changes) == pull()


@pytest.mark.long
@pytest.mark.parametrize(
    "vehicle", ["x500", {"mass": 6.0, "arm_length": 0.45, "max_thrust": 30.0}], ids=["x500", "6 kg"]
)
def test_all_32_from_px4s_defaults_beat_the_derived_gains_in_unseen_worlds(tmp_path, vehicle):
    summary = flightgraph.calibrate("forest", params={"vehicle": vehicle}, from_px4=True, out=tmp_path)
    scores = summary["scores"]["cascade"]
    assert summary["passed"]
    assert scores["after"]["cost"] < scores["derived"]["cost"]
    assert flightgraph.fly("forest", vehicle=vehicle, params_file=str(tmp_path / "gains.yaml")).outcome == "arrived"


def test_no_margin_is_claimed_for_a_loop_with_a_users_block(tmp_path):
    source = "from drone_control.attitude import BLOCK"
    (tmp_path / "mine.py").write_text(source)
    scenario = {**HOP, "duration": 3, "goal": [0, 1, 3], "blocks": {"attitude_controller": str(tmp_path / "mine.py")}}
    summary = flightgraph.calibrate(scenario, only=["MC_ROLL_P"], generations=1, out=tmp_path / "out")
    assert summary["passed"] and summary["margins"] == {}
    assert "no margin is known" in closing_text(summary) and " dB" not in closing_text(summary)
    assert "Bode" not in (tmp_path / "out/report.html").read_text() and not (tmp_path / "out/gains.params").exists()
    with pytest.raises(InputError, match="no block of this flight has FOLL_POS_P"):
        flightgraph.calibrate(scenario, only=["FOLL_POS_P"])
