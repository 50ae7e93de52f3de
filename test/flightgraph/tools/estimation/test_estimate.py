"""`flightgraph estimate` on real logs, and on a fast simulated flight that is written as PX4 would log it."""

import json
from functools import cache

import numpy as np
import pytest
from helpers.ulog import ulog_bytes

from flight_core import earth
from flight_core.geodesy import Origin, to_geographic
from flight_core.quaternion import conjugate, multiply
from flight_core.signals import world_velocity
from flightgraph import fly
from flightgraph.cli import main
from flightgraph.features.px4.hil import FLU_FROM_FRD, NED_FROM_ENU
from flightgraph.tools.estimation.estimate import estimate

pytest.importorskip("pyulog")
FLIP = np.array([1, -1, -1])


@cache
def flight():
    """Forty seconds at up to 20 m/s, out to 200 m."""
    params = {"v_ideal": 21, "MPC_XY_VEL_MAX": 21, "ROUTE_LOOKAHEAD": 30}
    goals = [[200, 0, 40], [150, 150, 20], [0, 20, 30], [100, 0, 20]]
    scenario = {"vehicle": "racer", "start": [0, 0, 20], "goals": goals, "duration": 40, "params": params}
    return fly(scenario, sensors=["gps", "barometer", "magnetometer"])


def topic(fields, time, *columns, hz=np.inf):
    stride = max(round((1 / hz) / (time[1] - time[0])), 1)
    spelled = "".join(
        f"double{f'[{x[-1]}]' if x[-1].isdigit() and ':' in x else ''} {x.partition(':')[0]};" for x in fields.split()
    )
    return (
        spelled,
        time[::stride],
        np.column_stack([np.broadcast_to(x, len(time)) for x in columns]).astype("<f8")[::stride],
    )


def topics(gps_hz=5, mag_hz=10, clip_m_s2=np.inf, flagged=True, old_names=False, mag_offset_g=0.0):
    run = flight()
    (imu_time, imu), (time, truth), (gps_time, fix) = run["imu"], run["ground_truth/odom"], run["gps/fix"]
    force = np.array(imu.linear_acceleration)
    clipping = 4 * (force[2] > clip_m_s2) * flagged
    force[2] = np.minimum(force[2], clip_m_s2)
    (east, north, up), v = run["gps/velocity"].value, world_velocity(truth)
    place = (1e7 * fix.latitude, 1e7 * fix.longitude, 1e3 * fix.altitude) if old_names else fix
    names = "lat lon alt" if old_names else "latitude_deg longitude_deg altitude_msl_m"
    # PX4's local frame is a sphere's. Near its origin that is a plain scale of degrees.
    latitude, longitude = np.radians(to_geographic(Origin(*earth.ZURICH[:2]), *truth.position[:2]))
    x = 6371e3 * (latitude - np.radians(earth.ZURICH.latitude))
    y = 6371e3 * (longitude - np.radians(earth.ZURICH.longitude)) * np.cos(latitude)
    q = multiply(multiply(conjugate(NED_FROM_ENU), truth.orientation), conjugate(FLU_FROM_FRD))
    gauss = 1e4 * np.array(run["magnetic_field"].value).T * FLIP + [mag_offset_g, 0, 0]
    height = earth.pressure_height_m(earth.air_at(0.0), run["pressure"].value.pascal)
    return {
        "sensor_combined": topic(
            "gyro_rad:3 accelerometer_m_s2:3 accelerometer_clipping",
            imu_time,
            *(np.array(imu.angular_velocity).T * FLIP).T,
            *(force.T * FLIP).T,
            clipping,
            hz=250,
        ),
        "vehicle_gps_position" if old_names else "sensor_gps": topic(
            f"{names} vel_n_m_s vel_e_m_s vel_d_m_s eph epv s_variance_m_s fix_type",
            *(gps_time, *place, north, east, -up, 0.6, 1.0, 0.2, 3),
            hz=gps_hz,
        ),
        "vehicle_air_data": topic("baro_alt_meter", run["pressure"].time, height, hz=5),
        "vehicle_magnetometer": topic("magnetometer_ga:3", run["magnetic_field"].time, *gauss.T, hz=mag_hz),
        "vehicle_local_position": topic(
            "x y z vx vy vz ref_lat ref_lon", time, x, y, 7 - truth.position.z, v.y, v.x, -v.z, *earth.ZURICH[:2], hz=10
        ),
        "vehicle_attitude": topic("q:4", time, *q, hz=20),
    }


def without(logged, start_s, end_s, names=None):
    def cut(fields, time, rows):
        kept = (time < start_s) | (time > end_s)
        return fields, time[kept], rows[kept]

    return {name: cut(*each) if name in (names or logged) else each for name, each in logged.items()}


@pytest.fixture
def estimated(tmp_path):
    def run(logged, parameters=(), **options):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.ulg").write_bytes(ulog_bytes(logged, parameters))
        return estimate(path, path.with_suffix(""), **options)

    return run


def assert_within(summary, horizontal_m, height_m, velocity_m_s, tilt_deg):
    found = [summary[key] for key in ("horizontal_rms_m", "height_rms_m", "velocity_rms_m_s", "tilt_rms_deg")]
    print(np.round(found, 3))
    assert (np.array(found) < [horizontal_m, height_m, velocity_m_s, tilt_deg]).all(), found


def test_the_real_mission_agrees_with_ekf2(data, tmp_path, capsys):
    assert main(["estimate", str(data / "ulogs/px4vision_mission.ulg"), "--out", str(tmp_path / "out")]) == 0
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert_within(summary, 0.5, 0.5, 0.15, 1.0)
    assert summary["start_s"] < 12 and summary["end_s"] > 43 and "v1.12.3" in capsys.readouterr().out
    assert "Innovations" in (tmp_path / "out/report.html").read_text()
    assert_within(estimate(data / "ulogs/px4vision_mission.ulg", tmp_path / "from", 12), 0.5, 0.5, 0.15, 1.0)


def test_a_real_log_without_a_fix_is_compared_in_height_and_tilt(data, tmp_path):
    summary = estimate(data / "ulogs/no_gps_fix.ulg", tmp_path / "out")
    assert summary["horizontal_rms_m"] is None and summary["velocity_rms_m_s"] is None
    assert summary["height_rms_m"] < 0.3 and summary["tilt_rms_deg"] < 2.5


def test_the_flight_is_fast_and_would_clip():
    assert np.linalg.norm(flight()["ground_truth/odom"].value.linear, axis=0).max() > 19
    assert (flight()["imu"].value.linear_acceleration.z > 9.8).mean() > 0.25


@pytest.mark.parametrize(
    ("keys", "most"),
    [
        ({}, (0.7, 0.8, 0.15, 0.5)),
        ({"old_names": True}, (0.7, 0.8, 0.15, 0.5)),
        ({"gps_hz": 0.5, "mag_hz": 2}, (0.7, 0.8, 0.3, 0.7)),
        ({"mag_offset_g": 0.2}, (0.7, 0.8, 0.3, 0.7)),
        ({"clip_m_s2": 9.8}, (0.8, 1.0, 0.8, 1.0)),
        ({"clip_m_s2": 9.8, "gps_hz": 0.5, "mag_hz": 2}, (3.0, 2.0, 2.5, 2.0)),
        ({"clip_m_s2": 9.8, "flagged": False}, (1.5, 1.5, 1.5, 3.0)),
    ],
    ids=str,
)
def test_a_fast_flight_is_followed(estimated, keys, most):
    assert_within(estimated(topics(**keys)), *most)


def test_a_disagreement_is_measured(estimated):
    logged = topics()
    _, time, rows = logged["vehicle_local_position"]
    rows[time > 20] += [3, 4, 2, 0, 0, 1, 0, 0]
    summary, share = estimated(logged), np.sqrt((time > 20).mean())
    assert summary["horizontal_rms_m"] == pytest.approx(5 * share, abs=0.5)
    assert summary["height_rms_m"] == pytest.approx(2 * share, abs=0.5)
    assert summary["velocity_rms_m_s"] == pytest.approx(share, abs=0.05)


def test_the_logs_own_settings_count_unless_they_are_set(estimated):
    late = {"EKF2_GPS_DELAY": 300}
    assert estimated(topics(), late)["horizontal_rms_m"] > 2
    assert estimated(topics(), late, params={"EKF2_GPS_DELAY": 110})["horizontal_rms_m"] < 0.7


def test_dropouts_are_bridged_or_started_after(estimated):
    summary = estimated(without(without(without(topics(), 10, 10.3), 20, 23), 28, 37, ["sensor_gps"]))
    assert summary["restarts"] == 1
    assert_within(summary, 1.5, 1.0, 0.5, 1.0)


@pytest.mark.parametrize(
    "name", ["sensor_gps", "vehicle_air_data", "vehicle_magnetometer", "vehicle_attitude", "vehicle_local_position"]
)
def test_any_topic_but_the_imu_may_be_missing(estimated, name):
    summary = estimated({each: logged for each, logged in topics().items() if each != name})
    unknown = {"sensor_gps": "horizontal", "vehicle_attitude": "tilt", "vehicle_local_position": "height"}.get(name)
    assert summary["remarks"] and (summary["height_rms_m"] or 0) < 2
    assert not unknown or unknown in summary["remarks"][-1]
    assert name == "sensor_gps" or (summary["horizontal_rms_m"] or 0) < 1


def test_bad_input_is_refused(tmp_path, capsys):
    (no_imu := tmp_path / "no_imu.ulg").write_bytes(ulog_bytes({"vehicle_attitude": topics()["vehicle_attitude"]}))
    (sound := tmp_path / "sound.ulg").write_bytes(ulog_bytes(topics()))
    (text := tmp_path / "text.ulg").write_text("no log")
    cases = {
        "sensor_combined": [no_imu],
        "not a readable ULog": [text],
        "no such file": [tmp_path / "none.ulg"],
        "no whole second": [sound, "--from", 500],
        "EKF2_GPS_DELAY": [sound, "--set", "EKF2_GPS_DELY=1"],
    }
    for words, arguments in cases.items():
        assert main(["estimate", *map(str, arguments), "--out", str(tmp_path / "out")]) == 2
        assert words in capsys.readouterr().err and not (tmp_path / "out").exists()
