"""Bytes are written out from the boat's own table of frames, and cantools is the oracle for the kernels."""

import math
import struct

import pytest
from can import Message
from helpers.kernels import euler
from hypothesis import given
from hypothesis import strategies as st

from flight_core.boat import CAUSE, FLIGHT_MODE, RANGEFINDER, Heights, Interlock, Pulses, Range, Sensing
from flight_core.quaternion import LEVEL, NO_ROTATION
from flightgraph.features.boat import boat_nodes, frames
from foil_control import ahrs, codec

NAN = math.nan
FLYING = {
    boat_nodes.SERVOS: Pulses(1582.0, 1420.0, 1500.0),
    boat_nodes.ATTITUDE: ahrs.attitude_only(LEVEL),
    boat_nodes.HEIGHTS: Heights(0.3, 0.513, 0.0, 0.0),
    boat_nodes.SENSING: Sensing(1.0, 1.0, RANGEFINDER.good, 1.0),
    boat_nodes.INTERLOCK: Interlock(FLIGHT_MODE.fbwa, CAUSE.none, 1.0, 0.0),
}


def sent(changes=(), **values):
    made = list(frames.Sender(values).frames(FLYING | dict(changes), 0.0, 0.0))
    assert not any(frame.is_extended_id or frame.is_remote_frame or frame.is_fd for frame in made)
    return {frame.arbitration_id: frame.data.hex(" ") for frame in made}


def frame(identifier, data, **flags):
    return Message(arbitration_id=identifier, data=bytes.fromhex(data), **{"is_extended_id": False, **flags})


def received(*given_frames, at=0.0):
    classifier, receiver = frames.FrameClassifier(), frames.Receiver()
    for each in given_frames:
        if name := classifier.name_of(each):
            receiver.put(name, bytes(each.data), 0.0)
    return receiver.take(at)


def test_the_controller_sends_these_three_frames_and_no_other():
    assert sent() == {0x010: "05 dc", 0x250: "00 00 00 00 28 23", 0x251: "2c 01 01 02 df 0f 05 04"}


def test_the_rear_command_is_little_endian_on_request():
    assert sent({boat_nodes.SERVOS: Pulses(0.0, 0.0, 1000.0)}, CAN_REAR_LITTLE=1)[0x010] == "e8 03"


def test_attitude_is_right_side_down_bow_up_and_clockwise_from_north():
    q = euler(math.radians(-5.0), math.radians(-2.0), math.radians(100.0))
    data = bytes.fromhex(sent({boat_nodes.ATTITUDE: ahrs.attitude_only(q)})[0x250])
    assert struct.unpack("<hhH", data) == (-500, 200, 35_000)
    assert abs(sum(a * b for a, b in zip(frames.attitude_in(data), q, strict=True))) == pytest.approx(1.0, abs=1e-12)


def test_an_unknown_attitude_is_not_sent_as_level():
    assert 0x250 not in sent({boat_nodes.ATTITUDE: ahrs.attitude_only(NO_ROTATION)})


NOTHING = {
    boat_nodes.HEIGHTS: Heights(NAN, NAN, NAN, NAN),
    boat_nodes.SENSING: Sensing(0.0, 0.0, RANGEFINDER.not_connected, 0.0),
    boat_nodes.INTERLOCK: Interlock(FLIGHT_MODE.manual, CAUSE.disabled, 0.0, 0.0),
}


@pytest.mark.parametrize(
    ("topic", "fields", "bits"),
    [
        (boat_nodes.INTERLOCK, {}, ()),
        (boat_nodes.INTERLOCK, {"enabled": 1.0}, (0,)),
        (boat_nodes.SENSING, {"left_fresh": 1.0}, (1,)),
        (boat_nodes.SENSING, {"right_fresh": 1.0}, (2,)),
        (boat_nodes.SENSING, {"left_fresh": 1.0, "right_fresh": 1.0}, (1, 2, 3)),
        (boat_nodes.HEIGHTS, {"corrected": 0.3}, (4,)),
        (boat_nodes.INTERLOCK, {"kalman_controls": 1.0}, (5,)),
        (boat_nodes.SENSING, {"kalman_started": 1.0, "left_fresh": 1.0}, (1, 6, 7, 8, 9)),
        (boat_nodes.SENSING, {"kalman_started": 1.0}, (7, 8, 9)),
        (boat_nodes.HEIGHTS, {"kalman": 0.3}, (10,)),
        (boat_nodes.HEIGHTS, {"climb": 0.0}, (11,)),
    ],
)
def test_each_status_bit_is_in_its_place(topic, fields, bits):
    data = bytes.fromhex(sent(NOTHING | {topic: NOTHING[topic]._replace(**fields)})[0x251])
    assert struct.unpack("<HHHBB", data)[2:] == (sum(1 << bit for bit in bits), 0, 0)


def test_an_invalid_height_is_ffff_and_no_valid_one_is():
    assert sent(NOTHING)[0x251].startswith("ff ff ff ff")
    assert sent({boat_nodes.HEIGHTS: Heights(-0.02, 99.0, 0.0, 0.0)})[0x251].startswith("00 00 fe ff")


def test_heights_are_read_in_millimetres_from_each_side():
    left, right, _ = received(frame(0x011, "02 2c 01"), frame(0x012, "02 a3 02"))
    assert (left.range, right.range) == pytest.approx((0.3, 0.675), abs=1e-7)


@pytest.mark.parametrize("state", ["00", "01", "03", "ff"])
def test_a_sensor_that_is_not_operational_gives_no_reading(state):
    assert math.isnan(received(frame(0x011, f"{state} 2c 01"))[0].range)


def test_zero_millimetres_is_no_echo():
    assert received(frame(0x011, "02 00 00"))[0].range == math.inf


def test_speed_is_read_in_km_h_and_lapses():
    speed = frame(0x201, struct.pack("<ff", 36.0, 90.0).hex())
    assert received(speed)[2].speed == 10.0
    assert math.isnan(received(speed, at=1.1)[2].speed)


@pytest.mark.parametrize(
    ("data", "steering"),
    [
        ("0c fe 00 08 01", -0.5),
        ("5a 00 00 08", 0.5),
        ("0c fe 00 08 00", NAN),
        ("0c fe 00 08 05", NAN),
        ("ff 7f 00 00", NAN),
    ],
)
def test_steering_is_read_in_both_layouts_unless_it_is_unsound(data, steering):
    assert received(frame(0x213, data))[2].steering == pytest.approx(steering, nan_ok=True)


def test_other_frames_are_counted_and_ignored():
    others = {
        "foreign": frame(0x013, "02 2c 01"),
        "extended": frame(0x011, "02 2c 01", is_extended_id=True),
        "remote": frame(0x011, "", is_remote_frame=True, dlc=3),
        "wrong-length": frame(0x011, "02 2c 01 00"),
        "error": frame(0x011, "02 2c 01", is_error_frame=True),
    }
    classifier = frames.FrameClassifier()
    assert [classifier.name_of(each) for each in others.values()] == [None] * 5
    assert classifier.ignored == dict.fromkeys(others, 1)


@given(st.integers(0, 65_535))
def test_the_kernels_agree_with_cantools(word):
    rear = frames.payload_of(codec.message(codec.REAR).encode({"pwm": word}, strict=False))
    assert codec.pack_word(codec.rear_layout(False), float(word)) == rear
    assert codec.unpack_word(codec.rear_layout(False), rear) == word
    height = frames.payload_of(codec.message(codec.LEFT).encode({"state": 2, "range": word}))
    assert codec.pack_height(codec.height_layout(codec.LEFT), Range(word / 1000.0)) == height
