"""Steering from outside, as the gateway plays it: one setpoint until it lapses, or timed points one after another."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.quaternion import LEVEL, NO_ROTATION, from_yaw, is_rotation, multiply, rotate, yaw_of
from flight_core.requests import Steer, Trajectory
from flight_core.scalar import NAN, wrap_angle
from flight_core.scene import WORLD_M, Box
from flight_core.signals import INACTIVE, Odometry, Setpoint, at_velocity_level, is_active, is_valid, world_velocity
from flight_core.table import leaves
from flight_core.timed import Timed, between, with_velocities
from flight_core.vector import NO_VECTOR, Vec3, add, all_finite, set_or
from flightgraph.scenario.world import read_place

EARLY_S = 1e-9
"""So that a time that is a whole number of ticks is not missed by rounding."""
_HEADING_GAIN = 1.0
"""The yaw rate that is added to a given one for each radian off the given heading, in 1/s (estimate)."""


class Steering(NamedTuple):
    points: tuple[Timed, ...]
    """In the world frame, and at times of the flight."""
    lapses_s: float
    along_heading: bool = False
    waits_until_s: float = NAN
    """Is set for a trajectory that has yet to begin."""
    is_timed: bool = False


def in_the_world(setpoint: Setpoint, sensed: Odometry) -> Setpoint:
    """Transform a setpoint from the body frame. Body rates and thrust stay as they are."""
    if not is_valid(sensed):
        raise InputError("it is relative to the vehicle, whose pose is not known")
    q_world_body = sensed.orientation
    setpoint = setpoint._replace(rotation=multiply(q_world_body, setpoint.rotation))
    if not at_velocity_level(setpoint):
        return setpoint
    position, velocity, acceleration = (rotate(q_world_body, each) for each in setpoint[::2])
    return setpoint._replace(position=add(sensed.position, position), velocity=velocity, acceleration=acceleration)


def check_places(noun: str, places: Sequence[Vec3], bounds: Box) -> None:
    """Refuse places of which any is under the ground or out of bounds."""
    table = np.array(places)
    for index in sorted({*table.argmin(axis=0), *table.argmax(axis=0)}):
        read_place(f"{noun} {index + 1}" if len(places) > 1 else noun, list(places[index]), bounds)


def _checked(setpoint: Setpoint, in_body: bool, sensed: Odometry) -> Setpoint:
    if not is_active(setpoint) or any(abs(x) > WORLD_M for x in leaves(setpoint)):
        raise InputError("steering that is unset, not finite or absurd")
    return in_the_world(setpoint, sensed) if in_body else setpoint


def steering_of(
    request: Steer | Trajectory, sensed: Odometry, bounds: Box, time_s: float, timeout_s: float
) -> Steering:
    """Return what to play from now on, or refuse the request."""
    if isinstance(request, Steer):
        setpoint = request.setpoint
        # A message's rotation is the identity until it is set, so beside a yaw rate that is no heading.
        if at_velocity_level(setpoint) and setpoint.rotation == LEVEL and abs(setpoint.rates.z) > 0.0:
            setpoint = setpoint._replace(rotation=NO_ROTATION)
        lapses_s = time_s + (timeout_s if request.seconds is None else request.seconds) - EARLY_S
        return Steering((Timed(time_s, _checked(setpoint, request.in_body, sensed)),), lapses_s, request.along_heading)
    start_s = time_s if math.isnan(request.start_s) else request.start_s
    points = tuple(Timed(start_s + at_s, _checked(each, request.in_body, sensed)) for at_s, each in request.points)
    inside = Vec3(*np.clip(0.0, bounds.low, bounds.high).tolist())
    check_places("point", [set_or(each.setpoint.position, inside) for each in points], bounds)
    if (lapses_s := points[-1].time_s + timeout_s - EARLY_S) <= time_s:
        raise InputError(f"a trajectory that ended at {points[-1].time_s:.2f} s; stamp it 0 to start it at once")
    return Steering(points, lapses_s, waits_until_s=start_s - EARLY_S, is_timed=True)


def begun(steering: Steering, sensed: Odometry, time_s: float) -> Steering:
    """Return a trajectory that has begun, with a way from the present state to a first position that lies ahead."""
    points, first = steering.points, steering.points[0]
    if first.time_s > time_s + EARLY_S and all_finite(first.setpoint.position) and is_valid(sensed):
        rotation = from_yaw(yaw_of(sensed.orientation)) if is_rotation(first.setpoint.rotation) else NO_ROTATION
        points = (Timed(time_s, Setpoint(sensed.position, rotation, world_velocity(sensed))), *points)
    return steering._replace(points=tuple(with_velocities(points)), waits_until_s=NAN)


def _at(steering: Steering, time_s: float) -> Setpoint:
    points = steering.points
    following = bisect_right(points, time_s, key=attrgetter("time_s"))
    if 0 < following < len(points):
        return between(points[following - 1], points[following], time_s)
    setpoint = points[-1 if following else 0].setpoint
    stays = steering.is_timed and all_finite(setpoint.position)
    return Setpoint(setpoint.position, setpoint.rotation) if stays else setpoint


def setpoint_of(steering: Steering | None, sensed: Odometry, time_s: float) -> Setpoint:
    if steering is None or time_s >= steering.lapses_s or time_s < steering.waits_until_s:
        return INACTIVE
    setpoint = _at(steering, time_s)
    if steering.along_heading:
        return setpoint._replace(velocity=rotate(from_yaw(yaw_of(sensed.orientation)), setpoint.velocity))
    if not (at_velocity_level(setpoint) and is_rotation(setpoint.rotation) and math.isfinite(setpoint.rates.z)):
        return setpoint
    # The velocity loop would follow the yaw rate alone.
    off_rad = wrap_angle(yaw_of(setpoint.rotation) - yaw_of(sensed.orientation))
    rates = Vec3(NAN, NAN, setpoint.rates.z + _HEADING_GAIN * off_rad) if setpoint.rates.z else NO_VECTOR
    return setpoint._replace(rates=rates)
