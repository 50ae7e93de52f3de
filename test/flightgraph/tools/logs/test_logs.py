"""One flight, written in many ways, is read as the same flight."""

import gzip

import numpy as np
import pytest
from helpers.ulog import ulog_bytes
from scipy.spatial.transform import Rotation

from flight_core.errors import InputError
from flightgraph.tools.identification.identify import identify
from flightgraph.tools.logs.log import read_logs
from flightgraph.tools.logs.track import flights
from quad_plant.analysis.fitting.series import DT, quaternions, rotations, slope

TIME = np.arange(0.0, 8.0, 0.01)
NAMES = ["t", "gx", "gy", "gz", "ax", "ay", "az", "x", "y", "z", "qw", "qx", "qy", "qz", "m0", "m1", "m2", "m3"]
MAP = """
time: t
gyro: [gx, gy, gz]
accel: [ax, ay, az]
position: [x, y, z]
attitude: [qw, qx, qy, qz]
rotor_speeds: [m0, m1, m2, m3]
"""


def turned(time):
    return Rotation.from_rotvec(0.3 * np.sin(np.outer(time, [3.0, 4.1, 2.2])))


def placed(time):
    return np.sin(np.outer(time, [2.0, 2.7, 1.3])) + [0.0, 0.0, 5.0]


def table(pose_late_s=0.0):
    gyro = (turned(TIME - 1e-5).inv() * turned(TIME + 1e-5)).as_rotvec() / 2e-5
    accel = turned(TIME).inv().apply((placed(TIME) - [0, 0, 5]) * -np.square([2.0, 2.7, 1.3]) + [0, 0, 9.80665])
    speeds = np.sqrt(accel[:, 2:]) * [300.0, 310.0, 320.0, 330.0]
    pose = placed(TIME - pose_late_s), quaternions(turned(TIME - pose_late_s))
    return np.column_stack([TIME, gyro, accel, *pose, speeds])


def csv(rows, delimiter=","):
    return "\n".join(delimiter.join(map(str, row)) for row in [NAMES, *rows.tolist()]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text, column_map=MAP, name="log.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        (tmp_path / "map.yaml").write_text(column_map)
        return read_logs([tmp_path / name], tmp_path / "map.yaml")[0]

    return read


CLEAN = csv(table())


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        "Flight 7, indoors\n\n" + CLEAN.replace(",", "\t").upper().replace("\n", "\n\n"),
        "# " + CLEAN.replace(",", ", ") + "8.0,0.1",
        CLEAN.replace("\n0.02,", f"\n{','.join(NAMES)}\n0.02,"),
    ],
    ids=["windows", "decimal commas", "title and tabs", "spaces and a cut row", "the header again"],
)
def test_a_csv_as_people_save_it_gives_the_same_signals(read, text):
    signals = read(text).signals
    assert np.array_equal(signals["gyro"].values, table()[:, 1:4])
    assert np.array_equal(signals["rotor_speeds"].values, table()[:, -4:])


@pytest.mark.parametrize(
    ("text", "column_map", "message"),
    [
        (CLEAN.replace("\n0.02,", "\nx,"), MAP, "line 4: t is 'x'"),
        (CLEAN.replace("\n0.02,", "\n"), MAP, "line 4 does not have the header's 18 cells"),
        (CLEAN.replace("gy", "gq"), MAP, "no column gy"),
        (CLEAN.encode("utf-16"), MAP, "UTF-8"),
        (CLEAN, MAP.replace("[gx, gy, gz]", "{columns: [gx, gy, gz], body: fru}"), "right-handed"),
        (CLEAN, MAP + "rotors: [front_left, front_left, rear_left, rear_right]", "once"),
        (CLEAN, MAP.replace("[gx, gy, gz]", "[gy, gx, gz]"), "gyro does not match"),
        (CLEAN, MAP.replace("[gx, gy, gz]", "{columns: [gx, gy, gz], scale: 57.3}"), "gyro does not match"),
        (CLEAN, MAP.replace("[ax, ay, az]", "{columns: [ax, ay, az], body: frd}"), "upwards"),
        (CLEAN, MAP.replace("time: t", "time: {column: t, scale: 1000}"), "unit of time"),
        (CLEAN, MAP.replace("rotor_speeds", "#"), "no rotor_speeds or commands"),
        (csv(np.vstack([table()[:300], table()])), MAP, "one flight in each file"),
        (CLEAN.partition("\n")[0], MAP, "a header but no rows"),
        (CLEAN.replace(",", "\t").replace("\n0.03", "\n1,030"), MAP, "line 5 has numbers with , and with"),
    ],
    ids=lambda each: each if isinstance(each, str) and len(each) < 45 else "",
)
def test_a_bad_log_or_map_is_refused_with_its_cause(read, text, column_map, message):
    with pytest.raises(InputError, match=message):
        flights([read(text, column_map)])


def test_gzip_is_read_and_a_damaged_one_refused(read):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, name="log.csv.gz").fingerprint == read(CLEAN).fingerprint
    with pytest.raises(InputError, match="cannot be read"):
        read(packed[:5000], name="log.csv.gz")


def test_the_limit_of_size_is_of_the_unpacked_text(read, monkeypatch):
    packed = gzip.compress(CLEAN.encode())
    monkeypatch.setattr("flightgraph.tools.logs.delimited.MAX_BYTES", len(packed))
    with pytest.raises(InputError, match="too large"):
        read(packed, name="log.csv.gz")


def test_a_shipped_map_refuses_a_signal_that_lacks_one_of_its_columns(tmp_path):
    header = "t,imu_gyro_x,imu_gyro_y,imu_gyro_z,px,py,pz,motor_motor_m1,motor_motor_m2,motor_motor_m4"
    (tmp_path / "log.csv").write_text("\n".join([header, ",".join("0" * 10), ",".join("1" * 10)]))
    with pytest.raises(InputError, match="no column motor_motor_m3"):
        read_logs([tmp_path / "log.csv"])


def test_a_flight_given_twice_counts_once_and_two_quiet_ones_as_two(read):
    first, second = table(), table()
    second[:, 1] += 1e-12
    logs = [read(csv(rows)) for rows in (first, second, first)]
    assert logs[0].fingerprint == logs[1].fingerprint
    assert np.unique(flights(logs).track.flight).tolist() == [0, 1]


def test_identify_names_a_missing_gyro(read, tmp_path):
    read(CLEAN, MAP.replace("gyro", "#"))
    with pytest.raises(InputError, match="it has no gyro"):
        identify([tmp_path / "log.csv"], tmp_path / "out", tmp_path / "map.yaml", {"mass": 1, "arm_length": 0.1})


def in_px4s_frames(rows):
    frd, ned = np.diag([1.0, -1.0, -1.0]), np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])
    attitude = Rotation.from_matrix(ned @ rotations(rows[:, 10:14]).as_matrix() @ frd)
    return rows[:, 1:4] @ frd, rows[:, 4:7] @ frd, rows[:, 7:10] @ ned, quaternions(attitude)


def ulog(topics):
    return ulog_bytes({name: (fields, TIME, rows.astype("<f4")) for name, (fields, rows) in topics.items()})


def test_a_ulog_needs_no_map_and_comes_in_our_frames(read, tmp_path):
    pytest.importorskip("pyulog")
    gyro, accel, position, attitude = in_px4s_frames(table())
    topics = {
        "sensor_combined": ("float[3] gyro_rad;float[3] accelerometer_m_s2;", np.hstack([gyro, accel])),
        "vehicle_local_position": ("float x;float y;float z;", position),
        "vehicle_attitude": ("float[4] q;", attitude),
        "esc_status": ("esc_report[4] esc;", table()[:, -4:] * 30.0 / np.pi),
    }
    (tmp_path / "flight.ulg").write_bytes(ulog(topics))
    found, ours = read_logs([tmp_path / "flight.ulg"])[0].signals, read(CLEAN).signals
    for name, samples in ours.items():
        sign = np.sign(found[name].values[0, 0]) if name == "attitude" else 1.0
        assert sign * found[name].values == pytest.approx(samples.values, abs=1e-3)
    (tmp_path / "flight.ulg").write_bytes(b"not a log")
    with pytest.raises(InputError, match="not a readable ULog"):
        read_logs([tmp_path / "flight.ulg"])


@pytest.mark.parametrize(
    ("edit", "counts"),
    [
        (lambda data: data, ""),
        (lambda data: data[:-10], "27 bytes"),
        (lambda data: data[:-370] + b"\xff" * 74 + data[-296:], "74 bytes and 8 whole messages"),
        (lambda data: data[:-367] + b"\x07" + data[-366:], "1 whole messages"),
    ],
    ids=["whole", "short", "erased flash", "unknown topic"],
)
def test_what_a_damaged_ulog_loses_is_counted(tmp_path, capsys, edit, counts):
    """Each message has 37 bytes."""
    pytest.importorskip("pyulog")
    topics = {"sensor_combined": ("float[3] gyro_rad;float[3] accelerometer_m_s2;", table()[:, 1:7])}
    (path := tmp_path / "flight.ulg").write_bytes(edit(ulog(topics)))
    read_logs([path])
    assert capsys.readouterr().err == f"{path}: left out as damaged or cut short: {counts}.\n" * bool(counts)


def test_rotors_come_in_our_order_and_the_other_spin_turns_the_body(read):
    log = read(CLEAN, MAP + "rotors: [rear_right, front_right, rear_left, front_left]")
    assert np.array_equal(log.signals["rotor_speeds"].values, table()[:, [15, 16, 17, 14]])
    signals = read(CLEAN, MAP + "front_right_spin: cw").signals
    assert np.array_equal(signals["gyro"].values, table()[:, [2, 1, 3]] * [1, -1, 1])  # Its left is now its front,
    assert np.array_equal(signals["rotor_speeds"].values[:, 0], table()[:, 16])  # and its front left our front right.


@pytest.mark.parametrize("late_s", [-0.031, 0.012, 0.18])
def test_the_pose_is_put_on_the_gyros_clock(read, late_s):
    found = flights([read(csv(table(late_s)))])
    assert found.notes[0]["attitude_delay_s"] == pytest.approx(late_s, abs=1e-3)
    time = DT * np.arange(len(found.track.flying))
    assert np.abs(found.track.position - placed(time))[100:-100].max() < 3e-3


def test_a_slow_late_position_is_fused_with_the_imu(read):
    rows = table()
    rows[:, 7:10] = placed(np.floor(TIME * 10 + 1e-6) / 10 - 0.04)
    found = flights([read(csv(rows))])
    time = DT * np.arange(len(found.track.flying))
    assert found.notes[0]["position_delay_s"] == pytest.approx(0.04, abs=0.005)
    assert np.abs(found.track.velocity - slope(placed(time)))[100:-100].max() < 0.03


def test_gaps_blows_and_a_broken_gyro_are_not_free_flight(read):
    rows = table()
    rows[400:403, 6] += 60.0
    rows[600:620, 1] = 30.0
    flying = flights([read(csv(np.delete(rows, slice(200, 230), axis=0)))]).track.flying
    assert [flying[round(time / DT)] for time in (1.0, 2.1, 3.0, 4.0, 5.0, 6.1, 7.0)] == [1, 0, 1, 0, 1, 0, 1]


def test_rows_that_are_left_out_are_counted(read, capsys):
    read(CLEAN)
    assert capsys.readouterr().err == ""
    rows = np.insert(table(), 5, table()[5], axis=0)
    rows[9, 1] = np.nan
    read(csv(rows) + "8.0,0.1")
    assert "invalid or repeated: 3 of gyro, 2 of accel" in capsys.readouterr().err
