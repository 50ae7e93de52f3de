"""The boat's signals to and from CAN frames, by the DBC. Frames use forward, right, down and north."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from can import Message

from flight_core.boat import FLIGHT_MODE, Helm, Range
from flight_core.parameters import Values
from flight_core.quaternion import Quat, from_angles, is_rotation, normalised, unrotate, yaw_of
from flight_core.scalar import NAN
from flight_core.vector import UP, Vec3
from flightgraph.features.boat import boat_nodes
from foil_control import codec, link
from foil_control.attitude import roll_and_pitch
from foil_control.codec import ATTITUDE, LEFT, REAR, RIGHT, SPEED, STATE, STEERING, message
from foil_control.interlock import control_height

INVALID_MM = 0xFFFF
MANUAL, FBWA = 0, 5
"""ArduPlane's numbers for the two flight modes."""
NO_RANGE = Range(NAN)
_OLD_STEERING_BYTES, _OLD_FULL_STEERING_DEG = 4, 180.0
_HELM_LASTS_S = 1.0
_FASTEST_M_S = 50.0
_INSTANT_S = 1e-3


def _frame(name: str, data: bytes, time_s: float) -> Message:
    return Message(time_s, message(name).frame_id, is_extended_id=False, data=data, is_rx=False)


def _packed(name: str, payload: float, time_s: float) -> Message:
    return _frame(name, int(payload).to_bytes(message(name).length, "little"), time_s)


def _encoded(name: str, time_s: float, **raw: float) -> Message:
    return _frame(name, _encode(name, tuple(raw.items())), time_s)


@lru_cache(256)
def _encode(name: str, raw: tuple[tuple[str, float], ...]) -> bytes:
    return bytes(message(name).encode(dict(raw), scaling=False, strict=False))


@lru_cache(256)
def decoded(name: str, data: bytes) -> dict[str, Any]:
    signals: dict[str, Any] = message(name).decode(data, decode_choices=False, allow_truncated=True)
    return signals


def payload_of(data: bytes) -> float:
    return float(int.from_bytes(data, "little"))


def _heading_deg(q_world_body: Quat) -> float:
    return (90.0 - math.degrees(yaw_of(q_world_body))) % 360.0


def _helm_frames(helm: Helm, q_world_body: Quat, time_s: float) -> Iterator[Message]:
    if math.isfinite(helm.speed):
        yield _encoded(SPEED, time_s, speed=codec.KM_H * helm.speed, heading=_heading_deg(q_world_body))
    if math.isfinite(helm.steering):
        steering = round(codec.FULL_STEERING * min(max(helm.steering, -1.0), 1.0))
        yield _encoded(STEERING, time_s, steering=steering, adc=0, calibrated=1, faults=0)


def _millimetres(height_m: float) -> int:
    return min(max(round(1000.0 * height_m), 0), INVALID_MM - 1) if math.isfinite(height_m) else INVALID_MM


def _telemetry(samples: Mapping[str, Any], time_s: float) -> Iterator[Message]:
    """Yield the attitude and state frames. The first cannot say that it is invalid, so it is left out then."""
    heights, sensing, interlock = (samples[x] for x in (boat_nodes.HEIGHTS, boat_nodes.SENSING, boat_nodes.INTERLOCK))
    if is_rotation(q := samples[boat_nodes.ATTITUDE].orientation):
        q = normalised(q)
        roll, pitch = (round(100.0 * math.degrees(angle)) for angle in roll_and_pitch(unrotate(q, UP)))
        yield _encoded(ATTITUDE, time_s, roll=roll, pitch=pitch, yaw=round(100.0 * _heading_deg(q)) % 36_000)
    left, right, started = (flag > 0.0 for flag in (sensing.left_fresh, sensing.right_fresh, sensing.kalman_started))
    yield _encoded(
        STATE,
        time_s,
        corrected_height=_millimetres(heights.corrected),
        kalman_height=_millimetres(heights.kalman),
        wings_enabled=interlock.enabled > 0.0,
        left_fresh=left,
        right_fresh=right,
        both_fresh=left and right,
        control_height_valid=math.isfinite(control_height(heights, interlock.kalman_controls)),
        kalman_controls=interlock.kalman_controls > 0.0,
        kalman_healthy=started and (left or right),
        kalman_initialised=started,
        home_set=started,
        origin_set=started,
        kalman_height_available=math.isfinite(heights.kalman),
        kalman_velocity_available=math.isfinite(heights.climb),
        mode=FBWA if interlock.flight_mode == FLIGHT_MODE.fbwa else MANUAL,
        rangefinder=int(sensing.rangefinder) if math.isfinite(sensing.rangefinder) else 0,
    )


def attitude_in(data: bytes) -> Quat:
    angles = decoded(ATTITUDE, data)
    return from_angles(Vec3(*map(math.radians, (angles["roll"], -angles["pitch"], 90 - angles["yaw"]))))


class Sender:
    """Makes the controller's frames: the rear command in each period, and telemetry at its own rate."""

    SENDS = (REAR, ATTITUDE, STATE)

    def __init__(self, values: Values) -> None:
        self._layout = codec.rear_layout(bool(values.get(codec.REAR_LITTLE.name)))
        self._slow_frame = -1.0

    def frames(self, samples: Mapping[str, Any], elapsed_s: float, time_s: float) -> Iterator[Message]:
        """Yield one period's frames. `samples` are by topic, and `time_s` is the frames' stamp."""
        if math.isfinite(pulse_us := samples[boat_nodes.SERVOS].rear):
            yield _packed(REAR, codec.pack_word(self._layout, pulse_us), time_s)
        if (due := link.frame_number(elapsed_s, link.SLOW_HZ)) > self._slow_frame:
            self._slow_frame = due
            yield from _telemetry(samples, time_s)


class BoatSender:
    """Makes the simulated boat's frames: heights, speed and steering."""

    SENDS = (LEFT, RIGHT, SPEED, STEERING)

    def __init__(self) -> None:
        self._slow_frame = -1.0

    def frames(self, fresh: Mapping[str, Any], elapsed_s: float, time_s: float) -> Iterator[Message]:
        """Yield the frames that are due, given the `fresh` samples of this tick."""
        for topic, name in ((boat_nodes.LEFT_SONAR, LEFT), (boat_nodes.RIGHT_SONAR, RIGHT)):
            if math.isfinite(payload := codec.pack_height(codec.height_layout(name), fresh.get(topic, NO_RANGE))):
                yield _packed(name, payload, time_s)
        if boat_nodes.HELM in fresh and (due := link.frame_number(elapsed_s, link.SLOW_HZ)) > self._slow_frame:
            self._slow_frame = due
            yield from _helm_frames(fresh[boat_nodes.HELM], fresh[boat_nodes.ATTITUDE].orientation, time_s)


class FrameClassifier:
    """Names the frames that are the boat's, and counts all."""

    def __init__(self) -> None:
        described = [message(name) for name in (REAR, LEFT, RIGHT, SPEED, STEERING, ATTITUDE, STATE)]
        self._names: dict[tuple[int, int], str] = {(each.frame_id, each.length): each.name for each in described}
        self._names[message(STEERING).frame_id, _OLD_STEERING_BYTES] = STEERING
        self._ids = {each.frame_id for each in described}
        self.known: Counter[str] = Counter()
        self.ignored: Counter[str] = Counter()

    def name_of(self, frame: Message, late: bool = False) -> str | None:
        if frame.is_error_frame:
            why = "error"
        elif frame.is_extended_id:
            why = "extended"
        elif frame.is_remote_frame:
            why = "remote"
        elif frame.arbitration_id not in self._ids or frame.is_fd:
            why = "foreign"
        elif late:
            why = "late"
        elif frame.dlc == len(frame.data) and (name := self._names.get((frame.arbitration_id, frame.dlc))):
            self.known[name] += 1
            return name
        else:
            why = "wrong-length"
        self.ignored[why] += 1
        return None

    def __str__(self) -> str:
        known = ", ".join(f"{count:,} {name}" for name, count in sorted(self.known.items())) or "none of the boat's"
        ignored = ", ".join(f"{count:,} {why}" for why, count in sorted(self.ignored.items())) or "none"
        return f"frames read: {known}; ignored: {ignored}"


class Receiver:
    """Turns the frames of one period into the `can_bridge` block's outputs."""

    def __init__(self) -> None:
        self._layouts = {name: codec.height_layout(name) for name in (LEFT, RIGHT)}
        self._ranges: dict[str, tuple[Range, float]] = {}
        self._speed = self._steering = (NAN, -math.inf)

    def put(self, name: str, data: bytes, time_s: float) -> None:
        if name in self._layouts:
            self._ranges[name] = codec.unpack_height(self._layouts[name], payload_of(data)), time_s
        elif name == SPEED:
            speed_m_s = decoded(SPEED, data)["speed"] / codec.KM_H
            self._speed = speed_m_s if 0.0 <= speed_m_s < _FASTEST_M_S else NAN, time_s
        elif name == STEERING:
            signals, old = decoded(STEERING, data), len(data) == _OLD_STEERING_BYTES
            steering = signals["steering"] / (_OLD_FULL_STEERING_DEG if old else codec.FULL_STEERING)
            sound = abs(steering) <= 1.0 and (old or (signals["calibrated"] and not signals["faults"]))
            self._steering = steering if sound else NAN, time_s

    def has_reading(self, name: str) -> bool:
        """Return whether a height frame of this name waits, from a sensor that works."""
        return name in self._ranges and not math.isnan(self._ranges[name][0].range)

    def _range(self, name: str, time_s: float) -> Range:
        arrived = name in self._ranges and self._ranges[name][1] <= time_s + _INSTANT_S
        return self._ranges.pop(name)[0] if arrived else NO_RANGE

    def take(self, time_s: float) -> tuple[Range, Range, Helm]:
        """Return both ranges and the helm. Each range is given once, in the first period since it arrived."""
        (speed, speed_at), (steering, steering_at), since = self._speed, self._steering, time_s - _HELM_LASTS_S
        helm = Helm(speed if speed_at > since else NAN, steering if steering_at > since else NAN)
        return self._range(LEFT, time_s), self._range(RIGHT, time_s), helm
