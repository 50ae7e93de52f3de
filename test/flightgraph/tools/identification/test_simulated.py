"""Identification, validation and comparison, on flights whose vehicle is known."""

import json
import math

import numpy as np
import pytest
from helpers.plants import FULL, KNOWN_VEHICLE
from scipy import signal
from scipy.spatial.transform import Rotation

from flight_core.errors import InputError
from flight_core.vector import ZERO
from flightgraph import fly
from flightgraph.bags.reader import open_bag
from flightgraph.base import shipped
from flightgraph.cli import main
from flightgraph.tools.datasheet.uncertainty import uncertainty
from flightgraph.tools.identification.closed_loop import metrics
from flightgraph.tools.identification.identify import identify
from flightgraph.tools.identification.record import record_of
from flightgraph.tools.identification.validate import validate
from flightgraph.tools.logs import bagged
from flightgraph.tools.logs.log import Log
from flightgraph.tools.plant import Plant
from quad_plant.analysis.fitting.series import Samples, quaternions
from quad_plant.analysis.fitting.spread import drawn
from quad_plant.analysis.solver import flat

MOVES = [
    ([35, 0, 0], 1.2),
    ([-35, 0, 40], 1.5),
    ([0, 40, 0], 1.3),
    ([0, -40, -60], 0.8),
    ([0, 0, 0], 2),
    ([9, 9, 60], 0.4),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    trajectory = [{"attitude_deg": angles, "thrust": thrust, "for": 2} for angles, thrust in MOVES]
    scenario = {"vehicle": KNOWN_VEHICLE, "start": [0, 0, 30], "duration": 12, "trajectory": trajectory}
    return fly(scenario, engine="direct", out=tmp_path_factory.mktemp("flown") / "run").directory


@pytest.fixture(scope="module")
def found(run):
    return identify([run], run.parent / "fit")


def test_a_noisy_bag_gives_back_the_vehicle_within_two_percent(found):
    values = Plant(found["directory"] / "vehicle.yaml").values
    for key, true in KNOWN_VEHICLE.items():
        assert values[key] == pytest.approx(true, rel=0.02), key
    assert record_of(Plant(found["directory"] / "vehicle.yaml")).rig.imu_position == pytest.approx(ZERO, abs=1e-3)
    assert all(each["proved"] for each in found["torque_signs"].values())
    assert not found["on_the_fitted_flights"]["worse_than_baseline"]


@pytest.mark.long
def test_the_lag_is_found_from_samples_almost_as_far_apart(tmp_path):
    fly("hover", engine="direct", duration=4, out=tmp_path / "run")  # The x500 logs at 60 Hz.
    found = identify([tmp_path / "run"], tmp_path / "fit")
    assert found["parameters"]["motor_time_constant"]["value"] == pytest.approx(0.02, rel=0.02)
    assert any("drag_quadratic.x" in what for what in found["not_identified"])


def test_terms_that_the_vehicle_lacks_stay_off_and_are_named(found):
    assert Plant(found["directory"] / "vehicle.yaml").quad._fields == FULL._fields
    assert any("flapping_roll" in what for what in found["not_identified"])


def test_the_true_vehicle_passes_and_a_wrong_one_fails(run, tmp_path):
    right = validate(
        KNOWN_VEHICLE | {"identified": {"rig": {"rotor_delay": -0.002, "command_delay": 0.002}}}, [run], tmp_path / "a"
    )
    assert right["passed"] and right["envelope"]["cells"] and not right["used_for_fitting"]
    at_250 = {mode: each["250"]["attitude_p95_deg"] for mode, each in right["prediction"].items()}
    assert at_250["measured_state"] < 1 and at_250["commands"] < 1 and at_250["constant_velocity_and_rate"] > 10
    assert all(sum(x["seconds"] for x in bins) == pytest.approx(right["seconds"]) for bins in right["binned"].values())

    (tmp_path / "heavy.yaml").write_text(json.dumps(KNOWN_VEHICLE | {"mass": 1.0}))
    assert main(["validate", str(tmp_path / "heavy.yaml"), str(run), "--out", str(tmp_path / "b")]) == 1
    assert json.loads((tmp_path / "b/summary.json").read_bytes())["force_nrmse"] == pytest.approx(0.2, abs=0.003)


def test_a_vehicle_out_of_balance_is_called_worse_than_no_model_and_its_steady_error_is_the_closed_forms(tmp_path):
    fly({"vehicle": KNOWN_VEHICLE, "start": [0, 0, 9], "duration": 1.5}, out=tmp_path / "run")
    summary = validate(KNOWN_VEHICLE | {"thrust_gain_front_left": 1.1}, [tmp_path / "run"], tmp_path / "out")
    torque = 0.1 * 0.8 * 9.80665 / 4 * np.array([0.12 / math.sqrt(2), -0.12 / math.sqrt(2), 0.02])
    assert summary["flights"][0]["steady_error_rad_s2"] == pytest.approx(torque / KNOWN_VEHICLE["inertia"], rel=0.02)
    assert summary["steady_share"] == pytest.approx(1.0, abs=0.01)
    assert summary["worse_than_baseline"] == ["angular_acceleration_nrmse", "attitude_p95_deg"]
    assert "Worse than no model at all" in (tmp_path / "out/report.html").read_text("utf-8")


def test_a_bags_columns_are_the_same_through_the_quick_codec_and_through_the_library(run, monkeypatch):
    wanted = ["odom:", "odom:pose.pose.orientation.w", "odom:twist.twist.linear.y", "esc/rotors:velocity.2"]
    quick = bagged.columns(open_bag(run / "bag"), wanted)
    monkeypatch.setattr(bagged, "MIRRORS", {})
    assert all(
        np.array_equal(x, quick[name]) and np.ptp(x)
        for name, x in bagged.columns(open_bag(run / "bag"), wanted).items()
    )
    with pytest.raises(InputError, match=r"not a readable message on odom.*'pos'"):
        bagged.columns(open_bag(run / "bag"), ["odom:pos.x"])
    monkeypatch.setattr(bagged, "MAX_MESSAGES", 1000)
    with pytest.raises(InputError, match="too large"):
        bagged.columns(open_bag(run / "bag"), wanted)


@pytest.mark.parametrize(
    "wrong",
    [
        "rotors: [rear_left, front_right, front_left, rear_right]",
        "rotors: [rear_right, front_right, rear_left, front_left]",
    ],
)
def test_the_torque_sign_check_refuses_a_wrong_rotor_order_and_names_the_right_one(run, tmp_path, capsys, wrong):
    (tmp_path / "map.yaml").write_text((shipped.config_directory() / "logs/flightgraph.yaml").read_text() + wrong)
    assert main(["identify", str(run), "--map", str(tmp_path / "map.yaml"), "--out", str(tmp_path / "out")]) == 2
    assert "[front_right, rear_left, front_left, rear_right]" in capsys.readouterr().err


def test_a_bare_bag_needs_the_mass_and_the_arm(run, capsys):
    assert main(["identify", str(run / "bag")]) == 2
    assert "--set mass=KG --set arm_length=M" in capsys.readouterr().err


def test_the_covariance_is_drawn_from_and_spreads_the_flight():
    record = {"sigma": {"thrust_coefficient": 1.3e-8, "inertia.x": 1e-5}, "correlation": [[], [0.8]]}
    plant = Plant(KNOWN_VEHICLE | {"drag_linear": ZERO, "drag_quadratic": ZERO, "identified": record})
    _, names, covariance, _ = record_of(plant)
    draws = np.array(
        [(x["thrust_coefficient"], x["inertia"].x) for x in drawn(flat(plant.values), names, covariance, 500)]
    )
    assert np.corrcoef(draws.T)[0, 1] == pytest.approx(0.8, abs=0.05)
    # 1 % of thrust moves it by ½ · 0.01 g t², and 95 % of draws are within 1.96 σ.
    assert uncertainty(plant).numbers["position_p95_m"][-1] == pytest.approx(1.96 * 0.5 * 0.01 * 9.81, rel=0.15)
    assert uncertainty(Plant(KNOWN_VEHICLE)).numbers == {}


def test_closed_loop_metrics_are_those_of_a_second_order_loop():
    time, w, damping = np.arange(0.0, 6.0, 0.002), 12.0, 0.5
    asked = np.where((time >= 1.0) & (time < 3.5), 20.0, 0.0)
    answer = signal.lsim(([w * w], [1.0, 2 * damping * w, w * w]), asked, time, interp=False)[1]
    signals = {
        name: Samples(time, quaternions(Rotation.from_rotvec(np.outer(np.radians(roll), [1, 0, 0]))))
        for name, roll in (("attitude_setpoint", asked), ("attitude", answer))
    }
    signals |= {
        name: Samples(time, np.full((len(time), 3), x)) for name, x in (("position", 1), ("position_setpoint", 3))
    }
    assert metrics(Log("", signals, None, {}, None)) == pytest.approx(
        {
            "roll_rise_s": 1.638 / w,
            "roll_settling_s": 5.289 / w,
            "roll_overshoot_percent": 100 * math.exp(-math.pi * damping / math.sqrt(1 - damping**2)),
            "roll_frequency_hz": w / math.tau,
            "roll_damping_ratio": damping,
            "tracking_rmse_m": math.sqrt(12),
        },
        rel=0.01,
    )
    assert metrics(Log("", signals | {"landed": Samples(time, np.ones((len(time), 1)))}, None, {}, None)) == {}


def test_compare_passes_another_seed_and_fails_a_slower_loop(tmp_path):
    moves = [{"attitude_deg": [roll, 0, 0], "for": 0.8} for roll in (0, 15, 0)]
    scenario = {"vehicle": KNOWN_VEHICLE, "start": [0, 0, 9], "duration": 2.3, "trajectory": moves}
    for name, changes in {"real": {}, "same": {"seed": 2}, "slow": {"params": {"MC_ROLL_P": 3.0}}}.items():
        fly(scenario | changes, engine="direct", out=tmp_path / name)
    for name, status in (("same", 0), ("slow", 1)):
        assert main(["compare", *(str(tmp_path / x) for x in ("real", name)), "--out", f"{tmp_path}/{name}2"]) == status
    judged = json.loads((tmp_path / "slow2/summary.json").read_bytes())["metrics"]
    assert (judged["roll_rise_s"]["met"], judged["saturated_percent"]["met"]) == (False, True)
    fly("hover", duration=3, out=tmp_path / "hover")
    assert main(["compare", str(tmp_path / "real"), str(tmp_path / "hover")]) == 2
