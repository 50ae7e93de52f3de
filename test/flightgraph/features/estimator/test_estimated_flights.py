"""Whole flights on the estimate. `pytest -m long -rP` on this file prints the figures of docs/estimator.md."""

import numpy as np
import pytest
from helpers.flights import ROOT, assert_same_flight, assert_valid_plant, fault, in_python, needs_ros, numbers

from flight_core.estimation import LOST_VARIANCE, NAVIGATION, Estimate
from flight_core.faults import KINDS
from flight_core.signals import Odometry, world_velocity
from flight_core.status import MODE
from flight_core.vector import norm
from flightgraph import Batch, InputError, fly, load, sweep
from flightgraph.bags import cdr
from flightgraph.bags.reader import open_bag
from flightgraph.features.catalog import load_graph
from flightgraph.features.estimator.figures import errors
from flightgraph.testing import assert_replays

OUTDOORS, INDOORS = ["gps", "barometer", "magnetometer"], ["mocap"]
EVERY = [*OUTDOORS, "rangefinder", "mocap"]
HOVER = {
    "vehicle": "x500_v2",
    "estimator": "ekf",
    "start": [0, 0, 5],
    "duration": 25,
    "wind": {"mean": [2, 0, 0], "turbulence": 0.5},
}
long = pytest.mark.long


def place(run):
    return numbers(run, "ground_truth/odom")[:, :3]


def worst_error_m(run):
    return np.linalg.norm(numbers(run, "odom")[:, :3] - place(run), axis=1).max()


@pytest.mark.parametrize("flights", [48, pytest.param(1000, marks=long)])
@pytest.mark.parametrize("sensors", [OUTDOORS, INDOORS], ids=["gps", "mocap"])
@pytest.mark.parametrize(
    ("scenario", "seconds"), [("forest_mocap", 0.5), ({**HOVER, "duration": 120}, 6)], ids=["forest", "hover"]
)
def test_the_covariance_is_honest(scenario, seconds, sensors, flights):
    batch, nees, squares = Batch(scenario, flights, params={"sensors": sensors}), [], []
    for _ in range(19):
        batch.step(seconds)
        found = errors(batch.read("ground_truth/odom"), batch.read("odom")).values()
        nees.append([each.nees[~batch.ended].mean() for each in found])
        squares.append([(each.value[~batch.ended] ** 2).sum(axis=1).mean() for each in found])
    print("NEES", np.mean(nees, axis=0).round(2), "RMS", np.sqrt(np.mean(squares, axis=0)).round(4))
    assert (np.mean(nees, axis=0) > 3 / 1.5).all() and (np.mean(nees, axis=0) < 3 * 1.5).all()


def test_a_filter_that_ignores_the_wander_is_not_honest():
    run = fly(HOVER, duration=60, params={"EST_GPS_WANDER": 0.001})
    assert run.summary["estimate"]["position_nees"] > 30


@pytest.mark.parametrize("flights", [8, pytest.param(1000, marks=long)])
def test_a_glitch_hardly_moves_a_hover(flights):
    batches = [Batch("gps_glitch", flights, params=keys) for keys in ({}, {"faults": []}, {"EKF2_GPS_P_GATE": 1000})]
    worst = np.zeros(2)
    while not batches[0].ended.all():
        for batch in batches:
            batch.step(0.2)
        glitched, plain, ungated = (np.array(batch.read("ground_truth/odom").position) for batch in batches)
        worst = np.maximum(worst, [np.linalg.norm(each - plain, axis=0).max() for each in (glitched, ungated)])
    print("moved with the gate and without, m", worst.round(3))
    assert worst[0] < 0.25 and worst[1] > 5 * worst[0]


@pytest.mark.parametrize("flights", [24, pytest.param(2000, marks=long)])
@pytest.mark.parametrize("sensors", [OUTDOORS, INDOORS], ids=["gps", "mocap"])
def test_forests_are_flown_without_a_collision(sensors, flights, tmp_path):
    result = sweep("forest_mocap", flights, jobs=1, params={"sensors": sensors}, out=tmp_path / "sweep")
    assert result["outcomes"] == {"arrived": flights}


@pytest.mark.parametrize(
    ("sensors", "target", "offset", "due_s"), [(OUTDOORS, "gps", [20, 0, 0], 19), (INDOORS, "mocap", [2, 1, -1], 6)]
)
def test_a_reset_does_not_move_a_hover(sensors, target, offset, due_s):
    run = fly(HOVER, sensors=sensors, faults=[fault(target, "wrong", 5, offset=offset)])
    time, status = run["estimator/status"]
    assert time[np.argmax(status.resets)] == pytest.approx(due_s, abs=0.3) and status.resets[-1] == 1
    assert [status.offset_x[-1], status.offset_y[-1], status.offset_z[-1]] == pytest.approx(-np.array(offset), abs=0.7)
    assert run.passed and abs(place(run) - [0, 0, 5]).max() < 0.5
    assert run["odom"].value.position_covariance.xx[-1] > 0.8 * offset[0] ** 2


def test_a_reset_is_worked_off_while_travelling():
    run = fly(HOVER, sensors=INDOORS, goal=[60, 0, 5], faults=[fault("mocap", "wrong", 1, offset=[0, 2, 0])])
    assert run["estimator/status"].value.offset_y[-1] == 0 and place(run)[-1, 1] == pytest.approx(-2, abs=0.2)
    assert abs(np.diff(run["odom"].value.position.y)).max() < 0.01
    assert not run.passed


@pytest.mark.parametrize("kind", ["off", "stuck", "garbage"])
@pytest.mark.parametrize(("sensors", "target"), [(OUTDOORS, "gps"), (INDOORS, "mocap")])
def test_without_a_position_it_lands(sensors, target, kind):
    run = fly(HOVER, sensors=sensors, faults=[fault(target, kind, 5)])
    time, status = run["mode"]
    assert time[status.mode == MODE.land] == pytest.approx([10], abs=0.15)
    assert run.outcome == "position_lost" and run.sim_time < 20 and np.linalg.norm(place(run)[-1]) < 3
    assert run["odom"].value.position_covariance.xx[-1] >= LOST_VARIANCE


def test_from_high_up_it_stops_chasing_its_own_drift():
    run = fly(HOVER, start=[0, 0, 60], duration=90, faults=[fault("gps", "off", 5)])
    assert NAVIGATION.adrift in run["estimator/health"].value.navigation
    assert run.outcome == "position_lost" and place(run)[-1, 2] == 0


def test_a_landing_goes_on_when_the_gps_is_back_until_a_command():
    keys = {"start": [0, 0, 20], "duration": 45, "faults": [fault("gps", "off", 2, 6)]}
    assert fly(HOVER, **keys).outcome == "position_lost"
    assert fly(HOVER, **keys, events=[{"at": 10, "goto": [5, 0, 15]}]).outcome == "arrived"


@pytest.mark.parametrize(("lasting", "outcome"), [(3, "completed"), (None, "position_lost")])
def test_it_waits_on_the_ground_for_a_fix(lasting, outcome):
    run = fly(HOVER, start=[0, 0, 0], mission=[{"takeoff": 3}], duration=9, faults=[fault("gps", "off", 0, lasting)])
    assert run.outcome == outcome and place(run)[run["ground_truth/odom"].time < (lasting or 9), 2].max() == 0


@pytest.mark.parametrize("vehicle", ["x500", "x500_v2", "rp1", "hexa"])
@pytest.mark.parametrize("sensors", [OUTDOORS, INDOORS], ids=["gps", "mocap"])
def test_it_takes_off_and_lands_twice(vehicle, sensors):
    run = fly("takeoff_land", vehicle=vehicle, estimator="ekf", sensors=sensors)
    assert run.passed and worst_error_m(run) < 0.4 and run.summary["estimate"]["resets"] == 0


@pytest.mark.parametrize("kind", ["off", "stuck", "wrong", "garbage"])
@pytest.mark.parametrize("target", ["barometer", "magnetometer", "gps_velocity"])
def test_a_hover_outlasts_any_sensor_but_the_position(target, kind):
    run = fly(HOVER, faults=[fault(target, kind, 5)])
    assert run.passed and worst_error_m(run) < 1.2
    assert run.summary["estimate"]["attitude_rms_deg"] < 1.5


@pytest.mark.parametrize(
    "spoilt",
    [
        fault("accel", "wrong", 5),
        fault("accel", "wrong", 5, offset=[0, 0, -2]),
        fault("gyro", "wrong", 5, offset=[0.05, 0, 0.05]),
        fault("imu", "off", 5, 0.1),
    ],
)
@pytest.mark.parametrize("sensors", [OUTDOORS, INDOORS], ids=["gps", "mocap"])
def test_when_the_imu_is_wrong_the_other_sensors_are_believed(sensors, spoilt):
    run = fly(HOVER, sensors=sensors, faults=[spoilt])
    assert run.passed and worst_error_m(run) < 1.5


@pytest.mark.parametrize("offset_t", [5e-6, 2e-5])
def test_a_compass_that_is_disturbed_from_the_start_does_not_turn_the_heading(offset_t):
    run = fly("forest_mocap", sensors=OUTDOORS, faults=[fault("magnetometer", "wrong", offset=[offset_t, 0, 0])])
    assert run.passed and run.summary["estimate"]["attitude_rms_deg"] < 1


def test_a_gps_that_is_later_than_the_filter_knows_does_not_upset_the_attitude():
    run = fly(HOVER, goal=[50, 0, 5], faults=[fault("gps", "delayed", delay=0.1)])
    assert run.passed and run.summary["estimate"]["attitude_rms_deg"] < 3 and worst_error_m(run) < 1


def test_a_clipping_accelerometer_does_not_lead_the_height_astray():
    keys = {"goals": [[30, 0, 15], [0, 0, 5]], "duration": 30}
    run, unaware = (fly(HOVER, **keys, params={"IMU_ACCEL_RANGE": 10, **x}) for x in ({}, {"EST_ACCEL_RANGE": 156}))
    assert run.passed and worst_error_m(run) < 0.6 < worst_error_m(unaware)


@pytest.mark.parametrize("size", [1, 1e3, 1e308])
def test_garbage_from_every_sensor_leaves_the_filter_sound(size):
    targets = ["imu", "gps", *EVERY[1:]]
    faults = [
        fault(each, "garbage", 1 + 0.1 * k, 0.05 if each == "imu" else 1, size=size) for k, each in enumerate(targets)
    ]
    run = fly(HOVER, sensors=EVERY, duration=8, faults=faults)
    assert_valid_plant(run)
    assert run.passed and np.isfinite(numbers(run, "odom")).all()


def test_an_obstacle_under_the_rangefinder_is_not_the_ground():
    keys = {"goal": [20, 0, 5], "obstacles": [{"center": [10, 0, 1], "radius": 1.5}]}
    run = fly(HOVER, sensors=[*OUTDOORS, "rangefinder"], **keys)
    assert run["range"].value.range.min() < 3
    assert abs(run["odom"].value.position.z - place(run)[:, 2]).max() < 0.05


def test_the_margin_grows_with_the_covariance():
    def gap_m(**params):
        steering = [{"at": 100, "velocity": [1, 0, 0], "for": 15}]
        keys = {"obstacles": [{"center": [24, 0, 5], "radius": 20}], "events": steering, "duration": 115}
        run = fly(HOVER, **keys, open_ended=True, params=params)
        odom, health = run["odom"].value, run["estimator/health"].value
        sigma_m = np.sqrt(max(each[-1] for each in odom.position_covariance.diagonal))
        assert health.margin_m[-1] == pytest.approx(params.get("SAFE_SIGMAS", 3) * sigma_m, abs=0.011)
        return 4 - 0.445 - odom.position.x[-1], health.margin_m[-1]

    (wide_m, margin_m), (narrow_m, _) = gap_m(), gap_m(SAFE_SIGMAS=0)
    assert margin_m > 0.4 and wide_m - narrow_m == pytest.approx(margin_m, abs=0.1)


@pytest.mark.parametrize(
    ("keys", "metres"),
    [({}, 2.03), ({"sensors": EVERY}, 0.51), ({"params": {"SIM_GPS_DRIFT": 2}}, 6.51), ({"tolerance": 0.8}, 0.8)],
)
def test_the_tolerance_follows_from_the_sensors_and_is_printed(keys, metres, capsys):
    assert fly(HOVER, duration=0.1, **keys).summary["tolerance_m"] == metres
    assert f"Tolerance: {metres} m" in capsys.readouterr().err


@pytest.mark.parametrize("job", [{"goal": [9, 0, 5]}, {}], ids=["goal", "station"])
def test_the_tolerance_decides_a_flight_that_is_truly_off(job):
    off = {
        "vehicle": "x500",
        "start": [0, 0, 5],
        "duration": 12,
        "faults": [fault("position", "wrong", offset=[0, 1.5, 0])],
    }
    assert [fly(off, **job, tolerance=metres).passed for metres in (0.5, 0.9, 1.7)] == [False, False, True]


@pytest.mark.parametrize("start", [[0, 0, 0], [0, 0, 1.5]])
def test_a_goal_within_the_tolerance_is_still_flown_to(start):
    run = fly(HOVER, start=start, goal=[1, 0, 1.5])
    assert run.outcome == "arrived" and np.linalg.norm(place(run)[-1] - [1, 0, 1.5]) < 0.6


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"sensors": ["barometer"]}, "needs a position"),
        ({"sensors": ["gps", "gps"]}, "listed twice"),
        ({"sensors": ["gsp"]}, "gps"),
        ({"estimator": "ukf"}, "ekf"),
        ({"tolerance": 0}, "tolerance"),
        ({"px4": True, "start": [0, 0, 0]}, "PX4 does the flying"),
        ({"params": {"SIM_GPS_RATE": 7}}, "does not divide"),
    ],
)
def test_bad_input_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        load_graph({**HOVER, **keys})


def test_it_flies_beside_rules_a_fault_on_odom_a_fleet_and_a_reset():
    fleet = {"a": {"rules": "default"}, "b": {"start": [5, 0, 5], "faults": [fault("odom", "off", 1, 0.1)]}}
    run = fly(HOVER, fleet=fleet, duration=4, events=[{"at": 2, "reset": True}])
    assert run.passed and isinstance(run["a/odom"].value, Estimate) and isinstance(run["b/odom"].value, Estimate)
    assert all(own["estimate"]["position_rms_m"] < 0.2 for own in run.summary["vehicles"].values())


def every_path():
    """A short flight through each branch of the filter."""
    faults = [fault(target, kind, 0.15 + 0.05 * k, 0.1) for k, kind in enumerate(KINDS) for target in ("gps", "mocap")]
    params = {"EKF2_NOAID_TOUT": 500_000, "IMU_ACCEL_RANGE": 9.9}
    faults += [fault("gps", "off", 0.6), fault("mocap", "off", 0.6), fault("imu", "off", 0.1, 0.03)]
    return {**HOVER, "vehicle": "x500", "sensors": EVERY, "duration": 1.4, "faults": faults, "params": params}


def test_native_code_has_the_bits_of_python_in_every_branch(capsys):
    assert_same_flight(fly(every_path()), in_python(fly, every_path()))
    assert "plain Python" not in capsys.readouterr().err


def test_a_lane_of_a_batch_is_that_flight():
    batch = Batch(HOVER, 3, seed=5)
    batch.step(2)
    odom = fly(HOVER, seed=7, duration=2)["odom"].value
    assert batch.read("odom").position.x[2] == odom.position.x[-1]
    assert batch.read("odom").linear_covariance.xy[2] == odom.linear_covariance.xy[-1]


@needs_ros
@pytest.mark.parametrize("processes", [False, True])
def test_the_ros_graph_has_the_same_bits(processes):
    keys = {"vehicle": "x500", "duration": 0.5}
    assert_same_flight(fly(HOVER, **keys, engine="ros", processes=processes), fly(HOVER, **keys))


def test_a_run_replays_and_has_its_covariance_and_panels(tmp_path):
    flown = fly("gps_glitch", duration=1, out=tmp_path / "run")
    assert_replays(tmp_path / "run")
    read = load(tmp_path / "run")
    assert (type(read["odom"].value), type(read["ground_truth/odom"].value)) == (Estimate, Odometry)
    *_, last = open_bag(tmp_path / "run/bag").messages({"odom"})
    message, odom = cdr.deserialize(last.message_type, last.data), flown["odom"].value
    assert message.pose.covariance[[1, 35]].tolist() == [
        odom.position_covariance.xy[-1],
        odom.orientation_covariance.zz[-1],
    ]
    assert message.twist.covariance[14] == odom.linear_covariance.zz[-1]
    report = (tmp_path / "run/report.html").read_text()
    assert all(title in report for title in ("Estimated position", "Estimated attitude", "Innovations"))
    assert_same_flight(fly(tmp_path / "run/scenario.yaml"), flown)


def test_a_users_estimator_takes_its_place(capsys, tmp_path):
    run = fly(ROOT / "examples/my_estimator.yaml", out=tmp_path / "run")
    assert run.outcome == "arrived" and "estimator/status" not in run.series
    assert run.summary["estimate"]["position_rms_m"] < 0.05 and run.summary["estimate"]["position_nees"] is None
    assert norm(world_velocity(run["odom"].value)).max() > 3
    assert "plain Python" not in capsys.readouterr().err


def test_a_users_covariance_widens_the_margin_and_lands_the_vehicle(tmp_path):
    plain = "Odometry(state.position, state.q, unrotate(state.q, state.velocity), rates)"
    stated = f"Estimate(*{plain}, *[Covariance(v := where(inputs.time_s < 2, 0.01, 1e6), 0, 0, 0, v, 0, 0, 0, v)] * 3)"
    source = (ROOT / "examples/my_estimator.py").read_text().replace(plain, stated)
    imports = "from flight_core.estimation import Covariance, Estimate\n"
    (tmp_path / "mine.py").write_text(imports + source.replace("state: Odometry", "state: Estimate"))
    run = fly(HOVER, sensors=INDOORS, start=[0, 0, 2], blocks={"estimator": str(tmp_path / "mine.py")})
    assert run["estimator/health"].value.margin_m[0] == pytest.approx(0.3, abs=0.011)
    assert run.outcome == "position_lost" and place(run)[-1, 2] == 0
