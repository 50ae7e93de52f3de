"""What MAVLink's GLOBAL_POSITION_INT and FOLLOW_TARGET say of a lead. North-east-down ends here."""

import math
from typing import Any, NamedTuple

from drone_control.follow.leads.track import is_fix
from flight_core.quaternion import Quat, is_rotation, rotate, yaw_of
from flight_core.scalar import NAN
from flight_core.vector import NO_VECTOR, Vec3

MESSAGES = ("GLOBAL_POSITION_INT", "FOLLOW_TARGET")
_POSITION, _VELOCITY, _ACCELERATION, _ATTITUDE = 1, 2, 4, 8
"""FOLLOW_TARGET's `est_capabilities`."""
_FULL_TURN_CDEG = 36_000
_PREFERRED_S = 2.0
"""How long a sender's GLOBAL_POSITION_INT is passed over after its FOLLOW_TARGET, which says more."""


class Report(NamedTuple):
    """Vectors are east, north and up. NaN is what the message lacks."""

    sysid: int
    stamp_s: float
    latitude_deg: float
    longitude_deg: float
    above_sea: float
    above_home: float
    velocity: Vec3
    acceleration: Vec3
    yaw: float
    yaw_rate: float


def _from_ned(north: float, east: float, down: float) -> Vec3:
    return Vec3(east, north, -down)


def _stamp_s(milliseconds: int) -> float:
    """Simple senders leave it at 0."""
    return milliseconds / 1e3 if milliseconds else NAN


def _global_position(message: Any) -> Report:
    return Report(
        message.get_srcSystem(),
        _stamp_s(message.time_boot_ms),
        message.lat / 1e7,
        message.lon / 1e7,
        # Until it has a home, ArduPilot repeats the relative height here, hundreds of metres from the true one.
        NAN if message.alt == message.relative_alt else message.alt / 1e3,
        message.relative_alt / 1e3,
        _from_ned(message.vx / 100, message.vy / 100, message.vz / 100),
        NO_VECTOR,
        0.5 * math.pi - math.radians(message.hdg / 100) if message.hdg <= _FULL_TURN_CDEG else NAN,
        NAN,
    )


def _follow_target(message: Any) -> Report | None:
    has, attitude = message.est_capabilities, Quat(*message.attitude_q)
    if not (has & _POSITION and math.isfinite(message.alt)):
        return None
    oriented = has & _ATTITUDE and is_rotation(attitude)
    return Report(
        message.get_srcSystem(),
        _stamp_s(message.timestamp),
        message.lat / 1e7,
        message.lon / 1e7,
        message.alt,
        NAN,
        _from_ned(*message.vel) if has & _VELOCITY else NO_VECTOR,
        _from_ned(*message.acc) if has & _ACCELERATION else NO_VECTOR,
        0.5 * math.pi - yaw_of(attitude) if oriented else NAN,
        # Rates of all zeros mean unknown.
        -rotate(attitude, Vec3(*message.rates)).z if oriented and any(message.rates) else NAN,
    )


class Decoder:
    def __init__(self) -> None:
        self._targeted_s: dict[int, float] = {}

    def report(self, message: Any, arrival_s: float) -> Report | None:
        """Return the message's report, or None unless it is a valid fix of the better kind that its sender gives."""
        kind = message.get_type()
        if kind not in MESSAGES or not message.get_srcSystem() or not is_fix(message.lat / 1e7, message.lon / 1e7):
            return None
        if kind == "FOLLOW_TARGET":
            if report := _follow_target(message):
                self._targeted_s[report.sysid] = arrival_s
            return report
        passed_over = abs(arrival_s - self._targeted_s.get(message.get_srcSystem(), -math.inf)) < _PREFERRED_S
        return None if passed_over else _global_position(message)


def sea_level(report: Report) -> float:
    """The height above sea level of the ground under a lead at home. NaN if the report cannot tell."""
    return report.above_sea - (report.above_home if math.isfinite(report.above_home) else 0.0)
