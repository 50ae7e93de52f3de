"""The shipped tune, its linear model, and the boat in sweeps and calibrations."""

import csv
from collections import Counter

import numpy as np
import pytest
from scipy.signal import lsim

import flightgraph
from flight_core.errors import InputError
from flightgraph.features.catalog import load_graph
from flightgraph.tools.batch.orders import Order, dispatcher_for, portable
from foil_control.analysis import linear

VALUES = load_graph("foil_calm").values[""]
QUIET = dict.fromkeys(
    (
        "SONAR_NOISE",
        "SONAR_DROPOUT",
        "AHRS_NOISE",
        "AHRS_BIAS",
        "IMU_ACCEL_NOISE",
        "IMU_ACCEL_BIAS",
        "IMU_ACCEL_WALK",
        "IMU_GYRO_BIAS",
        "FOIL_SEA_MAX",
    ),
    0.0,
)
HEADINGS = (180.0, 90.0, 60.0, 0.0)
ALL_HEADINGS = (*HEADINGS, 75.0)
LULLS = (285, 309, 559, 586)
"""Seeds whose 0.30 m sea, from 75°, starts as a smaller one."""


def rides(height, period, headings=HEADINGS, seeds=range(1, 11), **changes):
    scenario = {"vehicle": "solar_boat", "sea": {"wave_height": height, "period": period, "direction_deg": 0}}
    orders = [Order(seed, {"SIM_SEA_TURN": heading, **changes}) for heading in headings for seed in seeds]
    return dispatcher_for(portable(load_graph(scenario)).to_json()).fly(orders)


@pytest.mark.parametrize(("height", "most_m"), [(0.0, 0.010), (0.15, 0.025)])
def test_heave_from_four_headings_on_ten_seeds(height, most_m):
    results = rides(height, 1.5)
    assert {each.outcome for each in results} == {"completed"}
    assert max(each.rms.x for each in results) < most_m


def test_riding_low_spares_the_foils_in_a_rough_sea_from_four_headings_on_ten_seeds():
    assert {each.outcome for each in rides(0.3, 2.2)} == {"completed"}
    assert sum(each.outcome == "ventilated" for each in rides(0.3, 2.2, FOIL_SEA_START=2.0)) > 10


@pytest.mark.long
def test_few_runs_fail_in_a_rough_sea_on_seeds_that_nothing_was_tuned_on():
    failed = [
        sum(not each.passed for each in rides(0.3, 2.2, [heading], range(100_001, 103_001))) for heading in ALL_HEADINGS
    ]
    assert max(failed) <= 0.007 * 3000 and sum(failed) <= 0.003 * 15_000


def test_in_a_lull_of_a_rough_sea_the_boat_survives_by_not_climbing_after_crests():
    def outcomes(**changes):
        return Counter(each.outcome for each in rides(0.3, 2.2, [75.0], LULLS, **changes))

    assert outcomes() == {"completed": len(LULLS)} and outcomes(FOIL_SEA_CREST=3.0) == {"ventilated": len(LULLS)}


@pytest.mark.parametrize(("height", "mass"), [(0.0, 200), (0.15, 170), (0.15, 200), (0.15, 230)])
def test_the_boat_is_on_its_foils_within_30_s(height, mass):
    run = flightgraph.fly("foil_chop", engine="compiled", duration=35, mass=mass, **{"sea.wave_height": height})
    assert run.holds("ground_truth/odom:position.z", band=(0.25, 0.35), by=30) and run.passed


def test_damping_is_at_least_a_half_from_7_to_12_m_s():
    dampings = linear.dampings(VALUES)
    assert list(dampings) == [7, 8, 9, 10, 11, 12] and min(dampings.values()) >= 0.5


def test_the_loop_is_stable_with_every_parameter_off_by_a_quarter():
    random = np.random.default_rng(1)
    loops = [
        linear.linearise(linear.scaled(VALUES, lambda: random.uniform(0.75, 1.25)), random.uniform(7, 12))
        for _ in range(300)
    ]
    assert sum(each is not None for each in loops) > 200
    assert all(each.damping > 0.0 for each in loops if each)


@pytest.mark.parametrize("changes", [{}, {"HELM_SPEED": 12.0, "FOIL_HGT_P": 14.0}])
def test_the_linear_model_gives_the_step_response_that_the_blocks_fly(changes):
    params = QUIET | {"HELM_ACCEL": 4.0} | changes
    run = flightgraph.fly(
        "foil_calm", duration=33, params=params, events=[{"at": 25, "set": {"FOIL_HGT_TARGET": 0.35}}]
    )
    time, truth = run["ground_truth/odom"]
    flown = (truth.position.z[1250:] - truth.position.z[1250]) / 0.05
    a, b = linear.linearise(VALUES | params, (VALUES | params)["HELM_SPEED"])
    _, modelled, _ = lsim((a, b[:, None], np.eye(len(b))[:1], [[0.0]]), np.ones(len(flown)), time[1250:] - 25.0)
    assert abs(flown - modelled).max() < 0.08


def test_what_the_linear_model_calls_unstable_does_not_fly():
    params = {"RLL_RATE_P": 30.0}
    assert linear.linearise(VALUES | params, 8.0).damping < 0.0
    calm, shaking = (rides(0.0, 1.5, [0.0], [1], **each)[0] for each in ({}, params))
    assert shaking.outcome != "completed" or shaking.rms.z > 5.0 * calm.rms.z


def test_a_sweep_gives_the_ride_of_the_single_run(tmp_path):
    keys = {"duration": 21}
    summary = flightgraph.sweep("foil_chop", 3, vary={"mass": (180, 220)}, params=keys, out=tmp_path, jobs=1)
    with (tmp_path / "flights.csv").open() as file:
        row = list(csv.DictReader(file))[2]
    run = flightgraph.fly("foil_chop", seed=3, params={"mass": float(row["mass"])}, **keys)
    assert summary["outcomes"] == {"completed": 3} and float(row["min_clearance"]) == run.summary["min_clearance"]
    assert float(row["rms_heave"]) == pytest.approx(run.summary["ride"]["heave_rms"], rel=1e-9)


def test_a_batch_flies_a_boats_gains_and_dump_as_a_single_run_does(tmp_path):
    (tmp_path / "gains.yaml").write_text("FOIL_HGT_P: 6")
    (tmp_path / "boat.param").write_text("PTCH_RATE_P,5\nRNGFND1_MAX_CM,700")
    vehicle = {"base": "solar_boat", "gains": str(tmp_path / "gains.yaml")}
    graph = load_graph({"vehicle": vehicle, "params_file": str(tmp_path / "boat.param")})
    assert load_graph(portable(graph)).values[""] == VALUES | {"FOIL_HGT_P": 6, "PTCH_RATE_P": 5}


def test_calibration_mends_a_bad_gain(tmp_path, monkeypatch):
    monkeypatch.setattr("flightgraph.tools.calibration.boat._TEST_WORLDS", 8)
    monkeypatch.setattr("flightgraph.tools.calibration.boat._FINAL_WORLDS", 8)
    params = {"FOIL_HGT_P": 18.0, "duration": 25}
    summary = flightgraph.calibrate(
        "foil_chop", only=["FOIL_HGT_P"], generations=5, params=params, out=tmp_path, jobs=1
    )
    scores = summary["scores"]["ride"]
    assert summary["passed"] and not scores["before"]["keeps_margins"] and min(summary["damping"].values()) >= 0.5
    tuned = load_graph("foil_chop", {"params_file": str(tmp_path / "gains.yaml")}).values[""]
    assert tuned["FOIL_HGT_P"] == summary["parameters"]["FOIL_HGT_P"] < 14.0


@pytest.mark.parametrize(
    ("scenario", "options", "words"),
    [
        ("foil_passive", {}, "HELM_ENABLE=1"),
        ("foil_calm", {"params": {"HELM_SPEED": 3}}, "cannot carry"),
        ("foil_calm", {"params": {"duration": 10}}, "raise `duration`"),
        ("foil_calm", {"only": ["mass"]}, "cannot be calibrated"),
    ],
)
def test_what_cannot_be_calibrated_is_refused(tmp_path, scenario, options, words):
    with pytest.raises(InputError, match=words):
        flightgraph.calibrate(scenario, out=tmp_path, **options)
