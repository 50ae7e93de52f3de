"""Each sensor against its stated statistics, read from whole flights."""

import numpy as np
import pytest
from helpers.flights import differing_topics, fault, numbers

from flight_core import earth
from flight_core.geodesy import IN_KERNELS, Origin, to_geographic, to_local
from flight_core.sampling import DELAYED_S, NEVER, Clock, age_s, is_new
from flightgraph import InputError, fly
from flightgraph.features.catalog import load_graph

EVERY = ["gps", "barometer", "magnetometer", "rangefinder", "mocap"]
HOVER = {"vehicle": "x500", "start": [0, 0, 4], "duration": 2, "sensors": EVERY}
ZURICH = Origin(*earth.ZURICH[:2])
EXACT_GPS = {"SIM_GPS_DRIFT": 0, "SIM_GPS_POS_NOISE": 0, "SIM_GPS_VEL_NOISE": 0}


def fixes(run):
    fix = run["gps/fix"].value
    return np.column_stack([*to_local(ZURICH, fix.latitude, fix.longitude), fix.altitude - earth.ZURICH.altitude])


def true_at(run, time):
    truth = run["ground_truth/odom"]
    return np.column_stack([np.interp(time, truth.time, axis) for axis in truth.value.position])


def test_sensors_alone_change_no_bit_of_a_flight():
    assert differing_topics(fly(HOVER), fly(HOVER, sensors=[])) == []


@pytest.mark.parametrize(("vehicle", "rates"), [("x500", [10, 30, 30, 30, 60]), ("rp1", [10, 50, 50, 50, 100])])
def test_each_rate_divides_the_imus(vehicle, rates):
    graph = load_graph({**HOVER, "vehicle": vehicle})
    assert [graph.tick_hz / graph.node(name).period for name in EVERY] == rates


def test_the_gps_wander_has_its_sigma_and_correlation_time():
    run = fly(HOVER, duration=400, params={**EXACT_GPS, "SIM_GPS_DRIFT": 2, "SIM_GPS_DRIFT_TIME": 0.2})
    error = fixes(run) - true_at(run, run["gps/fix"].time)
    assert error.std(axis=0) == pytest.approx([2, 2, 3], rel=0.06)
    assert np.corrcoef(error[2:, 0], error[:-2, 0])[0, 1] == pytest.approx(np.exp(-1.0), abs=0.05)


def test_the_gps_is_as_late_as_it_is_told():
    run = fly(HOVER, goal=[30, 0, 4], duration=5, params=EXACT_GPS)
    time = run["gps/fix"].time
    assert abs(fixes(run) - true_at(run, time - 0.11)).max() < 0.005 < 0.5 < abs(fixes(run) - true_at(run, time)).max()


def test_glitches_come_at_their_rate_with_their_size_and_length():
    run = fly(HOVER, duration=600, params={**EXACT_GPS, "SIM_GPS_GLITCHES": 6, "SIM_GPS_GLITCH_TIME": 1})
    off_m = np.linalg.norm(fixes(run) - true_at(run, run["gps/fix"].time), axis=1)
    assert set(off_m.round(1)) == {0, 10}
    assert (off_m > 5).mean() == pytest.approx(1 / 11, rel=0.3)


def test_a_gps_fault_is_in_metres_and_an_outage_takes_the_velocity_too():
    healthy, moved = fly(HOVER), fly(HOVER, faults=[fault("gps", "wrong", offset=[10, -3, 2])])
    assert abs(fixes(moved) - fixes(healthy) - [10, -3, 2]).max() < 1e-3
    assert differing_topics(healthy, moved) == ["gps/fix"]
    off = fly(HOVER, faults=[fault("gps", "off")])
    assert np.isnan(numbers(off, "gps/fix")).all() and np.isnan(numbers(off, "gps/velocity")).all()


def test_a_fault_on_a_sensor_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="no block publishes mocap/pose; add its sensor"):
        fly(HOVER, sensors=["gps"], faults=[fault("mocap", "off")])


@pytest.mark.parametrize(("height_m", "pascal"), [(1000, 89874.6), (5000, 54019.9), (9000, 30742.5)])
def test_the_air_is_the_standard_atmosphere(height_m, pascal):
    sea = earth.air_at(0.0)
    assert earth.pressure_pa(sea, height_m) == pytest.approx(pascal, abs=0.2)
    assert earth.pressure_height_m(sea, pascal) == pytest.approx(height_m, abs=0.05)


def test_a_kernels_geodesy_is_numpys():
    place = to_geographic(ZURICH, 12e3, -7e3, IN_KERNELS)
    assert place == pytest.approx(to_geographic(ZURICH, 12e3, -7e3), abs=1e-12)
    assert to_local(ZURICH, *place, IN_KERNELS) == pytest.approx((12e3, -7e3), abs=1e-3)


@pytest.mark.parametrize(
    ("keys", "metres"),
    [({}, 4), ({"obstacles": [{"center": [0.6, 0, 1], "radius": 1}]}, 2.2), ({"start": [0, 0, 30]}, np.inf)],
)
def test_the_rangefinder_sees_the_ground_or_an_obstacle_within_its_reach(keys, metres):
    assert np.median(fly(HOVER, **keys)["range"].value.range) == pytest.approx(metres, abs=0.05)


def test_motion_capture_has_its_noise():
    run = fly(HOVER, duration=20)
    time, pose = run["mocap/pose"]
    assert (np.column_stack(pose.position) - true_at(run, time)).std() == pytest.approx(0.002, rel=0.05)


def test_an_estimators_imu_feels_the_whole_of_a_touchdown():
    run = fly({"vehicle": "rp1", "start": [0, 0, 1], "mission": ["land"], "estimator": "ekf"})
    jolt = run["imu"].value.linear_acceleration.z - run["ground_truth/imu"].value.linear_acceleration.z
    down = np.argmax(run["ground_truth/odom"].value.position.z == 0)
    sink_m_s = -run["ground_truth/odom"].value.linear.z[down - 1]
    assert sink_m_s > 0.5 and jolt[down - 5 : down + 40].sum() / 1000 == pytest.approx(sink_m_s, abs=0.02)


@pytest.mark.parametrize(("period", "own", "delayed"), [(60, 10, 0), (12, 10, 0), (12, 10, 1), (10, 10, 1), (4, 10, 0)])
def test_a_sample_is_new_once(period, own, delayed):
    clock, last = Clock(period / 600, DELAYED_S * delayed, own / 600), None
    for tick in [*range(own, 600, own), *range(50_000_000, 50_000_600, own)]:
        stamp, last = (tick - delayed) // period * period, (tick - own - delayed) // period * period
        assert is_new(clock, tick / 600) == (stamp != last)
        assert age_s(clock, tick / 600) == pytest.approx((tick - stamp) / 600, abs=1e-9)
    assert not is_new(NEVER, 0.0)
