"""Reads the messages that command a vehicle. What would be misread is refused.

Each function takes a decoded message, whether from rclpy or from rosbags.
"""

import math
import time
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flight_core.errors import InputError
from flight_core.quaternion import NO_ROTATION, Quat, normalised, squared_norm
from flight_core.requests import Goal, Steer, Trajectory
from flight_core.scalar import NAN
from flight_core.signals import Setpoint, move_at
from flight_core.table import leaves
from flight_core.timed import Timed
from flight_core.vector import NO_VECTOR, Vec3, all_finite, with_z
from flightgraph.graph.model import Graph
from flightgraph.graph.wire import BODY, ODOM, WORLD

MOST_POINTS = 10_000
_LEAST_GAP_S = 1e-4
_A_DATE_S = 1e9
"""A stamp beyond this is from the wall clock, since no flight lasts so long."""


def _seconds(span: Any) -> float:
    return float(span.sec + span.nanosec * 1e-9)


def _vector(given: Any) -> Vec3:
    return Vec3(given.x, given.y, given.z)


def _rotation(given: Any) -> Quat:
    """A quaternion of zeros or NaN is unset."""
    q = Quat(given.w, given.x, given.y, given.z)
    return normalised(q) if 0.0 < squared_norm(q) < math.inf else NO_ROTATION


class CommandReader:
    """Reads the commands of one vehicle."""

    def __init__(self, graph: Graph, vehicle: str) -> None:
        self._vehicle = vehicle
        self._frames = {WORLD: False, graph.path(vehicle, ODOM): False, graph.path(vehicle, BODY): True}

    def _in_body(self, frame: str) -> bool:
        """A vehicle knows only `odom`, which is its estimate of `map`. Its own frames need no prefix."""
        in_body = {"": False, ODOM: False, BODY: True, **self._frames}.get(frame.lstrip("/"))
        if in_body is None:
            raise InputError(f"the frame {frame[:100]!r} is not known; use one of {', '.join(self._frames)}")
        return in_body

    def twist(self, message: Any) -> Steer:
        setpoint = move_at(_vector(message.linear))._replace(rates=Vec3(NAN, NAN, message.angular.z))
        return Steer(self._vehicle, setpoint, along_heading=True)

    def goal(self, goal_id: str, poses: Sequence[Any], frame: str = "") -> Goal:
        """`frame` is that of the poses that name none. rviz gives goals on the ground, so a z of 0 keeps the height."""
        if not 1 <= len(poses) <= MOST_POINTS:
            raise InputError(f"a path needs 1 to {MOST_POINTS:,} poses, not {len(poses):,}")
        found = []
        for each in poses:
            if not all_finite(place := _vector(each.pose.position)):
                raise InputError(f"the place {list(place)} is not finite")
            pose = Setpoint(with_z(place, place.z or NAN), _rotation(each.pose.orientation))
            found.append((pose, self._in_body(each.header.frame_id or frame)))
        return Goal(self._vehicle, goal_id, tuple(found))

    def trajectory(self, message: Any, time_s: float, stream_s: float) -> Steer | Trajectory:
        """One point that is due within `stream_s` is a sample of a stream, and counts at once."""
        if len(message.points) > MOST_POINTS:
            raise InputError(f"a trajectory may have {MOST_POINTS:,} points, not {len(message.points):,}")
        in_body = self._in_body(message.header.frame_id)
        points = tuple(Timed(_seconds(each.time_from_start), _setpoint(each)) for each in message.points)
        if len(points) == 1 and points[0].time_s <= stream_s:
            return Steer(self._vehicle, points[0].setpoint, in_body=in_body)
        for number, (before, own) in enumerate(pairwise(points), 2):
            if own.time_s < before.time_s + _LEAST_GAP_S:
                raise InputError(f"point {number} is not after the one before it; give each a later time_from_start")
            if _fields_set(own.setpoint) != _fields_set(before.setpoint):
                raise InputError(f"point {number} sets other fields than the one before it; set the same in all")
        start_s = _seconds(message.header.stamp) or NAN
        start_s = time_s + max(start_s - time.time(), 0.0) if start_s > _A_DATE_S else start_s
        return Trajectory(self._vehicle, points, start_s, in_body)


def _fields_set(setpoint: Setpoint) -> list[bool]:
    """Return which numbers are set, of those that cannot be made up from the positions."""
    needed = (setpoint.position, setpoint.rotation) if all_finite(setpoint.position) else setpoint
    return [math.isfinite(x) for x in leaves(needed)]


def _setpoint(point: Any) -> Setpoint:
    if max(map(len, (point.transforms, point.velocities, point.accelerations))) > 1:
        raise InputError("a point has several joints; give one, for the vehicle")
    pose = [(_vector(x.translation), _rotation(x.rotation)) for x in point.transforms] or [(NO_VECTOR, NO_ROTATION)]
    twist = [(_vector(x.linear), _vector(x.angular)) for x in point.velocities] or [(NO_VECTOR, NO_VECTOR)]
    return Setpoint(*pose[0], *twist[0], *(_vector(x.linear) for x in point.accelerations))
