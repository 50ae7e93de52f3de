"""The boat on the graph."""

import can
import numpy as np
import pytest
from helpers.flights import assert_same_flight, fault, needs_ros, numbers

from flight_core.errors import InputError
from flightgraph import fly, load
from flightgraph.features.catalog import load_graph
from flightgraph.testing import assert_replays

NEUTRAL = (1582.0, 1420.0, 1500.0)
QUICK = {"HELM_ACCEL": 3}


def neutral_times(run):
    return run["foil/servos"].time[(numbers(run, "foil/servos") == NEUTRAL).all(axis=1)]


def assert_neutral(run, start, end):
    time = run["foil/servos"].time
    assert set(time[(time >= start) & (time < end)]) <= set(neutral_times(run))


def test_the_boat_takes_off_from_under_the_gate_and_holds_its_height():
    run = fly("foil_calm", duration=22)
    assert run["foil/sensing"].value.rangefinder[1] == 2.0
    assert run.holds("ground_truth/odom:position.z", band=(0.27, 0.33), by=18)
    assert run.holds("ground_truth/odom:linear.x", band=(7.95, 8.05), by=11)
    assert run.passed and run.summary["ride"]["hull_wet_share"] == 0.0


def test_the_kalman_height_can_control():
    run = fly("foil_chop", duration=24, params=QUICK | {"FOIL_HGT_SOURCE": 1})
    assert run.holds("ground_truth/odom:position.z", band=(0.24, 0.36), by=20)
    assert not np.array_equal(
        numbers(run, "foil/servos")[:100], numbers(fly("foil_chop", duration=2, params=QUICK), "foil/servos")[:100]
    )


@pytest.mark.parametrize(("start_m", "low"), [(0.063, True), (2.0, False)])
def test_a_boat_that_is_quickly_up_to_speed_stays_low_until_it_has_measured_the_waves(start_m, low):
    run = fly("foil_chop", duration=7, params=QUICK | {"FOIL_SEA_START": start_m})
    assert bool(run.holds("ground_truth/odom:position.z", band=(0.0, 0.17), by=0)) == low


def test_disabled_foils_stay_neutral_and_both_heights_are_still_estimated():
    run = fly("foil_passive", duration=8)
    assert_neutral(run, 0.0, 9.0)
    assert np.isfinite(numbers(run, "foil/heights")[10:]).all()


@pytest.mark.parametrize(
    "how",
    [
        {"events": [{"at": 6, "set": {"HELM_ENABLE": 0}}, {"at": 7, "set": {"HELM_ENABLE": 1}}]},
        {"faults": [fault("enable", "off", 6, 1)]},
        {"faults": [fault("attitude", "off", 6, 1)]},
        {"faults": [fault("gyro", "off", 6, 1)]},
    ],
)
def test_foils_go_neutral_in_the_same_period_and_come_back_without_a_bump(how):
    run = fly("foil_calm", duration=9, params=QUICK, **how)
    assert_neutral(run, 6.0, 7.0)
    assert not {5.98, 8.5} & set(neutral_times(run))
    shares = (numbers(run, "foil/servos")[345:365] - NEUTRAL) / (148, 120, 500)
    assert abs(np.diff(shares, axis=0)).max() < 0.05


def test_one_sensor_is_enough_and_none_gives_neutral_within_600_ms():
    run = fly("foil_sensor_loss")
    assert run.holds("ground_truth/odom:position.z", band=(0.27, 0.33), by=18, until=25)
    assert_neutral(run, 24.875 + 0.6, 30.0)
    assert not {20.0, 25.2} & set(neutral_times(run))
    assert run.holds("ground_truth/odom:position.z", band=(0.26, 0.34), by=42) and run.passed


def test_the_boat_banks_into_a_turn_only_if_asked():
    def roll_deg_and_heading_deg(**params):
        params = QUICK | {"HELM_TURN_AT": 6} | params
        q = fly("foil_turn", duration=12, params=params)["ground_truth/odom"].value.orientation
        return np.degrees(2.0 * (q.w * q.x + q.y * q.z))[-100:].mean(), np.degrees(2.0 * np.arctan2(q.z, q.w))[-1]

    (banked, heading), (level, _) = roll_deg_and_heading_deg(), roll_deg_and_heading_deg(FOIL_BANK_MAX=0)
    assert banked < -3.0 and abs(level) < 0.5 and heading == pytest.approx(48.0, abs=4.0)


def test_the_wrong_byte_order_parks_the_rear_foil_and_the_boat_never_flies():
    run = fly(
        "foil_calm",
        duration=20,
        params=QUICK | {"SIM_REAR_SWAPPED": 1, "HELM_ENABLE": 0},
        events=[{"at": 3, "set": {"HELM_ENABLE": 1}}],
    )
    assert run.holds("foil/applied:rear", band=(2000, 2000), by=2.1) and not run.passed


def test_a_run_keeps_its_frames_and_replays(tmp_path):
    run = fly("foil_chop", duration=3, out=tmp_path, params={"CAN_REAR_LITTLE": 1})
    log = list(can.LogReader(tmp_path / "can.log"))
    by_id = {each: [frame for frame in log if frame.arbitration_id == each] for each in {f.arbitration_id for f in log}}
    assert {each: len(own) for each, own in by_id.items()} == {
        0x010: 151,
        **dict.fromkeys((0x011, 0x012), 25),
        **dict.fromkeys((0x201, 0x213, 0x250, 0x251), 31),
    }
    assert [int.from_bytes(each.data, "little") for each in by_id[0x010]] == run["foil/servos"].value.rear.tolist()
    used = run["can/height_right"].value.range
    logged = [int.from_bytes(each.data[1:], "little") / 1000 or np.inf for each in by_id[0x012]]
    assert used[~np.isnan(used)] == pytest.approx(logged, abs=1e-7)
    assert "The boat over the waves" in (tmp_path / "report.html").read_text()
    assert_replays(tmp_path)
    assert_same_flight(load(tmp_path), fly(tmp_path / "scenario.yaml"))


@pytest.mark.parametrize("engine", ["compiled", pytest.param("ros", marks=needs_ros)])
def test_every_engine_gives_the_same_bits(engine):
    keys = {"duration": 6, "params": QUICK | {"HELM_TURN_AT": 3}}
    assert_same_flight(fly("foil_turn", **keys), fly("foil_turn", engine=engine, **keys))


def test_a_quadrotor_and_a_boat_share_a_fleet(tmp_path):
    fleet = {"boat": {"vehicle": "solar_boat"}, "drone": {"vehicle": "x500", "start": [0, 5, 4], "goal": [2, 5, 4]}}
    scenario = {"fleet": fleet, "sea": {"wave_height": 0.1}, "duration": 4}
    run = fly(scenario, out=tmp_path)
    assert {name: each["outcome"] for name, each in run.summary["vehicles"].items()} == {
        "boat": "completed",
        "drone": "arrived",
    }
    assert np.ptp(run["boat/ground_truth/water"].value.surface) > 0.03 and (tmp_path / "boat_can.log").exists()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"sea": {"wave_height": 1, "period": 1}}, "raise period to 2.6 s"),
        ({"sea": {"hs": 1}}, "unknown key 'hs'"),
        ({"sea": {"wave_height": -1}}, "wave_height must be"),
        ({"start": [0, 0, 3]}, "starts afloat"),
        ({"goal": [9, 0, 3]}, "no goal"),
        ({"vehicle": "x500"}, "for a boat"),
        ({"mass": 20}, "raise it to"),
        ({"RNGFND1_MIN_CM": 200}, "less than RNGFND1_MAX_CM"),
        ({"SERVO1_TRIM": 2100}, "SERVO1_TRIM must lie"),
        ({"faults": [fault("rotor_0", "off")]}, "remove the fault"),
    ],
)
def test_bad_input_is_refused_with_its_cure(keys, words):
    with pytest.raises(InputError, match=words):
        load_graph("foil_chop", keys)
