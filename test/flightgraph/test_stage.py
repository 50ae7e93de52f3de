"""The lockstep rules on one port, and the messages that signals become."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from flight_core.signals import INACTIVE, Event, Events, Odometry, Setpoint, unset
from flight_core.table import leaves, rebuild, same_bits
from flight_core.vector import Vec3
from flightgraph import shipped
from flightgraph.bags import cdr
from flightgraph.bags.codec import codec
from flightgraph.bags.messages import MIRRORS
from flightgraph.graph import Topic
from flightgraph.reference import reference
from flightgraph.stage import inbox_for


def topic(signal, period):
    return Topic("topic", signal, period, "producer", "map", "base_link")


@given(st.integers(1, 7), st.integers(1, 7), st.booleans(), st.lists(st.booleans(), max_size=80))
def test_a_reader_gets_the_newest_sample_due_whatever_the_order_of_arrival(period, reader_period, delayed, moves):
    inbox, stamps, tick = inbox_for(topic(Vec3, period), delayed), itertools.count(0, period), 0
    sent = -math.inf
    for arrives in moves:
        due = (tick - delayed) // period * period
        assert inbox.has(tick) == (due <= sent or due < 0)
        if arrives:
            sent = next(stamps)
            inbox.put(Vec3(sent, 0.0, 0.0))
        elif inbox.has(tick):
            assert same_bits(inbox.take(tick).x, due if due >= 0 else math.nan)
            tick += reader_period


def test_events_come_once_each_and_in_order():
    inbox = inbox_for(topic(Events, 2), delayed=False)
    for names in ("ab", "", "c", "d"):
        inbox.put(tuple(map(Event, names)))
    assert ["".join(event.name for event in inbox.take(tick)) for tick in (0, 1, 5, 6)] == ["ab", "", "c", "d"]


@pytest.mark.parametrize("signal", MIRRORS, ids=lambda signal: signal.__name__)
@given(data=st.data())
def test_a_signal_survives_its_message_bit_for_bit_also_from_a_publisher_with_another_frame(signal, data):
    size = len(leaves(unset(signal)))
    value = rebuild(unset(signal), iter(data.draw(st.lists(st.floats(width=32), min_size=size, max_size=size))))
    message = codec(signal).encode(1_500_000_001, value)
    assert cdr.stamp_of(message) == 1_500_000_001
    assert same_bits(codec(signal).decode(message), value)
    assert same_bits(codec(signal, "a_longer_frame_name").decode(message), value)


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


def test_the_reference_page_is_current():
    page = shipped.config_directory().parent / "docs" / "reference.md"
    if not page.parent.is_dir():
        pytest.skip("the docs are not installed")
    assert page.read_text(encoding="utf-8") == reference(), "run `make docs`"
