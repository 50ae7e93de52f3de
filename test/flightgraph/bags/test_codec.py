"""The messages that signals become."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flight_core.signals import INACTIVE, Odometry, Setpoint, unset
from flight_core.status import Verdict
from flight_core.table import leaves, rebuild, row_at, same_bits
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import MIRRORS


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
