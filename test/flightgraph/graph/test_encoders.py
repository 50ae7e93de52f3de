"""The covariances in a bag, held to the scatter of the samples beside them. The rosbags library decodes both."""

from collections import defaultdict

import numpy as np
import pytest
from transforms3d.quaternions import qinverse, qmult, rotate_vector

import flightgraph
from flightgraph.bags import cdr
from flightgraph.bags.reader import read_bag
from flightgraph.features.catalog import load_graph
from flightgraph.graph.encoders import Encoders
from flightgraph.tools.replay.regression import replay

HOVER = {"vehicle": "x500", "start": [0, 0, 3]}
CHANGED = {
    **HOVER,
    "duration": 1,
    "faults": [{"at": 0.8, "target": "gyro", "kind": "stuck"}],
    "events": [{"at": 0.5, "set": {"IMU_GYRO_NOISE": 0.01, "STATE_POS_NOISE": 0.05}}],
}


def messages(folder, *topics):
    found = defaultdict(list)
    for each in read_bag(folder / "bag", topics):
        found[each.topic].append(cdr.deserialize(each.message_type, each.data))
    return [found[topic] for topic in topics]


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def wxyz(q):
    return np.array([q.w, q.x, q.y, q.z])


def diagonal(covariance):
    matrix = covariance.reshape(round(len(covariance) ** 0.5), -1)
    assert (matrix == np.diag(matrix.diagonal())).all()
    return matrix.diagonal()


def test_the_imu_states_the_variance_of_its_noise_and_its_rounding(tmp_path):
    params = {"IMU_FILTER_DELAY": 0, "IMU_LATENCY": 0, "IMU_GYRO_NOISE": 5e-4, "IMU_BITS": 13}
    flightgraph.fly(HOVER, duration=20, params=params, out=tmp_path)
    sensed, truth = messages(tmp_path, "imu", "ground_truth/imu")
    for field in ("angular_velocity", "linear_acceleration"):
        errors = [xyz(getattr(a, field)) - xyz(getattr(b, field)) for a, b in zip(sensed, truth, strict=True)]
        assert diagonal(getattr(sensed[0], f"{field}_covariance")) == pytest.approx(np.var(errors, axis=0), rel=0.15)
        assert not getattr(truth[0], f"{field}_covariance").any()
    assert sensed[0].orientation_covariance[0] == -1


def test_odometry_states_the_variance_of_each_of_its_errors(tmp_path):
    params = {f"STATE_{part}_BIAS": 0 for part in ("POS", "VEL", "ATT")} | {"STATE_POS_NOISE": 0.03}
    flightgraph.fly(HOVER, duration=20, params=params, out=tmp_path)
    sensed, truth = messages(tmp_path, "odom", "ground_truth/odom")
    errors = []
    for a, b in zip(sensed, truth, strict=True):
        turns = [wxyz(each.pose.pose.orientation) for each in (a, b)]
        velocities = [rotate_vector(xyz(each.twist.twist.linear), q) for each, q in zip((a, b), turns, strict=True)]
        errors.append(
            [
                *xyz(a.pose.pose.position) - xyz(b.pose.pose.position),
                *2 * qmult(turns[0], qinverse(turns[1]))[1:],
                *velocities[0] - velocities[1],
                *xyz(a.twist.twist.angular) - xyz(b.twist.twist.angular),
            ]
        )
    stated = [*diagonal(sensed[0].pose.covariance), *diagonal(sensed[0].twist.covariance)]
    assert stated == pytest.approx(np.var(errors, axis=0), rel=0.15)
    assert (sensed[0].header.frame_id, truth[0].header.frame_id) == ("odom", "map")


def stated(scenario, topic, **overrides):
    graph = load_graph(scenario, overrides)
    coding = Encoders(graph)[topic]
    return cdr.deserialize(coding.message_type, coding.encode_numbers((0, 0), (1.0,) * len(coding.decode_rows([]).T)))


def test_a_bias_counts_and_exact_or_foreign_samples_state_nothing():
    assert stated(HOVER, "odom", STATE_POS_NOISE=3, STATE_POS_BIAS=4).pose.covariance[0] == 25
    assert not stated(HOVER, "odom", STATE_NOISY=0).pose.covariance.any()
    assert not stated({**HOVER, "sampled": ["state_source"]}, "odom").pose.covariance.any()
    assert not stated({**HOVER, "external": ["imu"]}, "imu").angular_velocity_covariance.any()


def test_blocks_that_pass_a_sample_on_keep_its_covariance_and_the_drift_adds_to_it():
    ruled = {**HOVER, "rules": "default"}
    raw, calibrated = (stated(ruled, topic).angular_velocity_covariance for topic in ("imu", "imu/calibrated"))
    assert raw[0] > 0 and (raw == calibrated).all()
    before, after = (diagonal(stated(ruled, topic).pose.covariance) for topic in ("odom/unbiased", "odom"))
    assert (after[:3] == before[:3]).all() and (after[3:] > before[3:]).all()


def test_the_boats_and_the_autopilots_sensors_state_theirs():
    for topic in ("sonar/left", "can/height_right"):
        assert stated("foil_calm", topic, SONAR_NOISE=0.5).variance == 0.25
    pose = diagonal(stated("foil_calm", "odom", AHRS_NOISE=3, AHRS_BIAS=4).pose.covariance)
    assert min(pose[:3]) >= 1e6 and pose[3:] == pytest.approx([np.radians(5) ** 2] * 3)
    bridged = {**HOVER, "start": [0, 0, 0], "px4": {}}
    fix = stated(bridged, "gps/fix", SIM_GPS_DRIFT=2)
    assert [*diagonal(fix.position_covariance), fix.position_covariance_type] == [4, 4, 9, 2]
    assert stated(bridged, "pressure", SIM_BARO_NOISE=3).variance == 9
    assert diagonal(stated(bridged, "magnetic_field").magnetic_field_covariance) == pytest.approx(
        [4e-14] * 3, abs=1e-20
    )


def covariances(folder):
    imu, odom = messages(folder, "imu", "odom")
    return [(a.angular_velocity_covariance[0], b.pose.covariance[0]) for a, b in zip(imu, odom, strict=True)]


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    flightgraph.fly(CHANGED, out=(folder := tmp_path_factory.mktemp("run")))
    return folder


def test_a_change_in_flight_shows_from_its_own_tick_also_behind_a_fault_and_in_a_replay(changed, tmp_path):
    flown = covariances(changed)
    assert len({*flown[:30]}) == len({*flown[30:]}) == 1 and flown[29] != flown[30]
    assert flown[30] == pytest.approx((0.01**2 * 60, 0.05**2 + 0.01**2), rel=1e-3)
    assert replay(changed, out=tmp_path / "again").passed
    assert covariances(tmp_path / "again") == flown


def test_nodes_in_their_own_processes_state_the_same(changed, live):
    flight = live.fly(CHANGED, "--processes")
    flight.wait()
    assert covariances(flight.out) == covariances(changed)


def test_a_change_for_one_member_leaves_the_other_alone(tmp_path):
    fleet = {"a": {}, "b": {"start": [0, 5, 3]}}
    events = [{"at": 0.1, "vehicle": "b", "set": {"STATE_NOISY": 0}}]
    flightgraph.fly({**HOVER, "fleet": fleet, "events": events, "duration": 0.2}, out=tmp_path)
    a, b = (each[-1] for each in messages(tmp_path, "a/odom", "b/odom"))
    assert a.pose.covariance.any() and not b.pose.covariance.any()
    assert (a.header.frame_id, a.child_frame_id) == ("a/odom", "a/base_link")
