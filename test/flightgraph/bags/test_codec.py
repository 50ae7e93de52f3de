"""The messages that signals become."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flight_core.signals import INACTIVE, Event, Events, Odometry, Setpoint, unset
from flight_core.status import Verdict
from flight_core.table import leaves, rebuild, row_at, same_bits
from flight_core.vector import Vec3
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import DIAGNOSTICS, MIRRORS


@pytest.mark.parametrize("signal", MIRRORS, ids=lambda signal: signal.__name__)
@given(data=st.data())
def test_a_signal_survives_its_message_bit_for_bit_also_from_a_publisher_with_another_frame(signal, data):
    size = len(leaves(unset(signal)))
    value = rebuild(unset(signal), iter(data.draw(st.lists(st.floats(width=32), min_size=size, max_size=size))))
    message = codec(signal).encode(1_500_000_001, value)
    assert cdr.stamp_of(message) == 1_500_000_001
    assert same_bits(codec(signal).decode(message), value)
    assert same_bits(codec(signal, "a_longer_frame_name").decode(message), value)
    samples = [value, unset(signal), value]
    messages = [message, codec(signal).encode(7, samples[1]), codec(signal, "a_longer_frame_name").encode(9, value)]
    table = codec(signal).decode_table(messages)
    assert all(same_bits(row_at(table, row), sample) for row, sample in enumerate(samples))


def test_other_covariances_and_frames_are_read_without_the_library(monkeypatch):
    state = rebuild(unset(Odometry), map(float, itertools.count(1)))
    stated = codec(Odometry, "odom", "base_link", tuple(0.1 * k for k in range(1, 13))).encode(0, state)
    earlier = [codec(Odometry, "map").encode(stamp, state._replace(position=Vec3(stamp, 0, 0))) for stamp in range(9)]
    read, deserialize = [], cdr.deserialize
    monkeypatch.setattr(cdr, "deserialize", lambda *given: read.append(given) or deserialize(*given))
    assert codec(Odometry, "odom").decode(stated) == state and not read
    assert codec(Odometry, "odom").decode_rows(earlier)[:, 0].tolist() == [*range(9)] and len(read) == 1


WORDS = st.text(st.characters(codec="utf-8"), max_size=5)
EVENTS = st.builds(Event, WORDS, st.lists(st.tuples(WORDS, WORDS)).map(tuple), WORDS, WORDS, st.integers(0, 3))


@given(st.lists(EVENTS, max_size=3), WORDS)
def test_events_have_the_bytes_that_the_library_gives(events, frame):
    statuses = [
        {
            "level": each.level,
            "name": each.name,
            "message": each.message,
            "hardware_id": each.vehicle,
            "values": [{"key": key, "value": value} for key, value in each.values],
        }
        for each in events
    ]
    wanted = cdr.serialize(DIAGNOSTICS, {"header": cdr.header(5, frame), "status": statuses})
    assert codec(Events, frame).encode(5, tuple(events)) == wanted


def test_a_status_keeps_the_sign_of_zero():
    for zero in (0.0, -0.0):
        assert same_bits(codec(Verdict).decode(codec(Verdict).encode(0, Verdict(0.0, zero))).min_clearance_m, zero)


def test_rclpy_reads_our_messages_and_we_read_its():
    serialization = pytest.importorskip("rclpy.serialization", reason="ROS 2 is not installed")
    from nav_msgs.msg import Odometry as RosOdometry
    from trajectory_msgs.msg import MultiDOFJointTrajectory

    state = rebuild(unset(Odometry), map(float, itertools.count(1)))
    message = serialization.deserialize_message(codec(Odometry).encode(2_000_000_003, state), RosOdometry)
    pose, twist = message.pose.pose, message.twist.twist
    assert (message.header.stamp.sec, message.header.stamp.nanosec, message.child_frame_id) == (2, 3, "base_link")
    assert (pose.position.z, pose.orientation.w, pose.orientation.x, twist.linear.x, twist.angular.z) == (
        3,
        4,
        5,
        8,
        13,
    )
    assert codec(Odometry).decode(serialization.serialize_message(message)) == state
    assert not serialization.deserialize_message(codec(Setpoint).encode(0, INACTIVE), MultiDOFJointTrajectory).points
