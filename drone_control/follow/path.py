"""The path that the follower is commanded along, and its heading.

Level and vertical motion have limits of their own. The floor and the keep-out act on what
the path wants, before those limits, so they cannot break them.
"""

import math
from typing import NamedTuple

from drone_control.follow.keep_out import evading, round_the_lead
from drone_control.follow.motion import Motion, along_x, at_rest, combined, stepped
from drone_control.follow.placement import Placement
from drone_control.follow.shaper import Limits, approach, closing_speed, limits, next_acceleration, wanted_acceleration
from flight_core import airframe
from flight_core.parameters import Values
from flight_core.scalar import NAN, TINY, clip, is_finite, kernel, maximum, minimum, where, wrap_angle
from flight_core.trig import atan2
from flight_core.vector import (
    ZERO,
    Vec3,
    add,
    add_scaled,
    horizontal,
    limit_norm,
    norm,
    scale,
    set_or,
    sub,
    with_z,
)

_FACE_LEAD, _AS_LEAD, _ALONG_FLIGHT, _FACE_POINT = 1.0, 2.0, 3.0, 4.0
_BEARING_M, _COURSE_M_S = 1.0, 1.0
"""Nearer or slower than this there is no direction to face, and the heading is kept."""
_SPARE_SHARE = 0.6
"""The path's share of the thrust beyond the weight. The rest is for torque and for gusts."""
_MOST_YAW_ACCELERATION = math.tau
_YAW_TORQUE_SHARE = 0.5
_DROP_SHARE = 0.4
_ADRIFT_M_S = 1.4
"""Tuned on the x500. With less it is slow to catch up, and with more it hits its lead more often."""
_LEAST = 1e-3
_EASY_LOAD, _OVERLOAD_S, _EASING = 0.7, 2.0, 6.0


class Envelope(NamedTuple):
    level: Limits
    vertical: Limits
    yaw: Limits
    speed: float
    up: float
    down: float
    yaw_rate: float


def envelope(values: Values) -> Envelope:
    """The vehicle's own limits, or Follow's where those are set and lower."""

    def lower(own: float, axis: str, bandwidth: float, unit: float = 1.0) -> Limits:
        acceleration, jerk = values[f"FOLL_ACCEL_{axis}"] * unit, values[f"FOLL_JERK_{axis}"] * unit
        own, own_jerk = max(own, _LEAST), max(own * bandwidth, _LEAST)
        return limits(
            min(own, max(acceleration, 1e-9) if acceleration else own),
            min(own_jerk, max(jerk, 1e-9) if jerk else own_jerk),
        )

    gravity, hover = values["gravity"], airframe.hover_share(values)
    spare = _SPARE_SHARE * gravity * max(values["MPC_THR_MAX"] / hover - 1.0, 0.0)
    tilted = gravity * math.tan(math.radians(values["MPC_TILTMAX_AIR"]))
    level = min(math.sqrt(spare * (spare + 2.0 * gravity)), tilted)
    yaw = _YAW_TORQUE_SHARE * 2.0 * min(hover, 1.0 - hover) * airframe.max_torque(values).z / values["inertia"].z
    tilting = 0.5 * min(values["MC_ROLL_P"], values["MC_PITCH_P"])
    return Envelope(
        lower(level, "NE", tilting),
        lower(min(spare, _DROP_SHARE * gravity), "D", 4.0),
        lower(min(yaw, _MOST_YAW_ACCELERATION), "H", 4.0, math.pi / 180.0),
        values["MPC_XY_VEL_MAX"],
        values["MPC_Z_VEL_MAX_UP"],
        values["MPC_Z_VEL_MAX_DN"],
        math.radians(values["MPC_YAWRAUTO_MAX"]),
    )


@kernel
def eased(most: Envelope, target: Motion, lead: Motion, overload: float, dt: float) -> tuple[Motion, float]:
    """The target with less of its swing about the lead fed forward, the more that has lately asked too much.

    A path at its limits lags, and would swing wider than the point itself. It does better to cut the corner.
    """
    load = norm(horizontal(target.acceleration)) / most.level.acceleration
    overload = overload + (clip(load - _EASY_LOAD, 0.0, 3.0) - overload) * dt / _OVERLOAD_S
    k = 1.0 / (1.0 + _EASING * overload)
    swing = combined(target, lead, -1.0)
    return combined(
        target, Motion(ZERO, horizontal(swing.velocity), horizontal(swing.acceleration)), k * k - 1.0
    ), overload


@kernel
def _vertical(a: Vec3) -> Vec3:
    return Vec3(0.0, 0.0, a.z)


@kernel
def chased(
    most: Envelope, place: Placement, path: Motion, target: Motion, lead: Motion, flown: Vec3, chasing: bool, dt: float
) -> Motion:
    """The path one period on. When it is not chasing it brakes, but still makes way for where the lead would be.

    A path that has run away from the velocity really `flown` returns to it, so the keep-out guards the real course.
    """
    error = sub(target.position, path.position)
    free = add(target.velocity, add(approach(most.level, horizontal(error)), approach(most.vertical, _vertical(error))))
    free = where(chasing, free, ZERO)
    adrift = where(chasing, clip((norm(sub(path.velocity, flown)) - _ADRIFT_M_S) / _ADRIFT_M_S, 0.0, 1.0), 0.0)
    reined = where(adrift > 0.0, add_scaled(free, horizontal(sub(flown, free)), adrift), free)
    possible = with_z(limit_norm(horizontal(reined), most.speed), free.z)
    clear = set_or(round_the_lead(most.level, place.keep_out_m, path, lead, possible), ZERO)
    sink = minimum(closing_speed(most.vertical, path.position.z - place.floor_m), most.down)
    velocity = with_z(limit_norm(horizontal(clear), most.speed), minimum(maximum(clear.z, -sink), most.up))

    # The target's acceleration is no guide once a limit has changed the velocity.
    change = sub(velocity, free)
    level_share = where(chasing, maximum(1.0 - norm(horizontal(change)), 0.0), 0.0)
    vertical_share = where(chasing, maximum(1.0 - 10.0 * abs(change.z), 0.0), 0.0)
    lag = sub(velocity, path.velocity)
    level = wanted_acceleration(most.level, horizontal(lag), scale(horizontal(target.acceleration), level_share))
    level = evading(most.level, most.speed, place.keep_out_m, path, lead, level)
    vertical = wanted_acceleration(most.vertical, _vertical(lag), scale(_vertical(target.acceleration), vertical_share))
    level = next_acceleration(most.level, horizontal(path.acceleration), level, dt)
    vertical = next_acceleration(most.vertical, _vertical(path.acceleration), vertical, dt)
    return stepped(path, add(level, vertical), dt)


@kernel
def _bearing(line: Vec3, change: Vec3, shortest: float) -> Motion:
    """Return the bearing of a level line that changes at this rate. Unset if the line is too short."""
    squared = line.x * line.x + line.y * line.y
    rate = (line.x * change.y - line.y * change.x) / maximum(squared, TINY)
    return Motion(along_x(where(squared > shortest * shortest, atan2(line.y, line.x), NAN)), along_x(rate), ZERO)


@kernel
def wanted_heading(behaviour: float, path: Motion, target: Motion, lead: Motion, lead_heading: Motion) -> Motion:
    faced = where(behaviour == _FACE_POINT, target, lead)
    facing = _bearing(sub(faced.position, path.position), sub(faced.velocity, path.velocity), _BEARING_M)
    wanted = where((behaviour == _FACE_LEAD) | (behaviour == _FACE_POINT), facing, at_rest(along_x(NAN)))
    wanted = where(behaviour == _ALONG_FLIGHT, _bearing(path.velocity, path.acceleration, _COURSE_M_S), wanted)
    return where(behaviour == _AS_LEAD, lead_heading, wanted)


@kernel
def turned(most: Envelope, heading: Motion, wanted: Motion, chasing: bool, dt: float) -> Motion:
    """The heading one period on. With none wanted, it stops turning."""
    error = along_x(wrap_angle(wanted.position.x - heading.position.x))
    rate = limit_norm(add(wanted.velocity, approach(most.yaw, error)), most.yaw_rate)
    rate = where(chasing & is_finite(error.x), rate, ZERO)
    spin_up = wanted_acceleration(most.yaw, sub(rate, heading.velocity), ZERO)
    return stepped(heading, next_acceleration(most.yaw, heading.acceleration, spin_up, dt), dt)
