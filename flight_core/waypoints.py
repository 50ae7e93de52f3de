"""Turns a path of poses into the steps of a mission that flies through them, and stops only at the last."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from flight_core.scalar import NAN, TINY, wrap_angle
from flight_core.scene import Step
from flight_core.status import ACTION
from flight_core.vector import NO_VECTOR, Vec3, add, distance_to_segment, norm, scale, sub, unit

LOWEST_GOAL_M = 1.0
"""The height of a goal that keeps the present height, if that is lower."""
PASSING_RAD = 0.2
"""How far from a waypoint's heading the vehicle may be when it passes."""
_ACCELERATION_M_S2, _CORNER_M = 1.5, 0.5
"""A corner is rounded over this distance, and braked for, with this acceleration (estimate)."""
_BESIDE_M, _LONGEST_SHORTCUT_M = 0.15, 2.0


class Waypoint(NamedTuple):
    place: Vec3
    heading_rad: float = NAN


def thinned(waypoints: Sequence[Waypoint]) -> list[int]:
    """Return the indices of the waypoints to aim at. The others lie on the way, and would make the vehicle creep."""
    kept, left_out, way_m = [0], list[Waypoint](), 0.0
    for index, (own, following) in enumerate(pairwise(waypoints[1:]), 1):
        way_m += norm(sub(own.place, waypoints[index - 1].place))
        if not left_out or not _covers(left_out[-1].place, left_out[-1], own, 0.25):
            left_out.append(own)
        is_short = way_m + norm(sub(following.place, own.place)) <= _LONGEST_SHORTCUT_M
        if not (is_short and all(_covers(waypoints[kept[-1]].place, following, each) for each in left_out)):
            kept.append(index)
            left_out, way_m = [], 0.0
    return kept + [len(waypoints) - 1] * (len(waypoints) > 1)


def _covers(start: Vec3, aim: Waypoint, other: Waypoint, share: float = 1.0) -> bool:
    """Return whether flying from the start to one waypoint passes another, within a share of the tolerances."""
    turn_rad = abs(wrap_angle(aim.heading_rad - other.heading_rad))
    faces = math.isnan(other.heading_rad) or turn_rad < share * PASSING_RAD
    return faces and distance_to_segment(other.place, start, aim.place) < share * _BESIDE_M


def steps_through(start: Vec3, waypoints: Sequence[Waypoint]) -> list[Step]:
    """Return a step for each waypoint, with the velocity at which it may be passed."""
    legs = [sub(b, a) for a, b in pairwise([start, *(each.place for each in waypoints)])]
    steps, speed = [Step(ACTION.goto, waypoints[-1].place, heading_rad=waypoints[-1].heading_rad)], 0.0
    for (place, heading_rad), (before, after) in reversed([*zip(waypoints, pairwise(legs), strict=False)]):
        # v² = a r / tan(θ / 2) for a turn by θ.
        turn = norm(sub(unit(after), unit(before))) / max(norm(add(unit(after), unit(before))), TINY)
        rounded = _ACCELERATION_M_S2 * _CORNER_M / max(turn, TINY)
        speed = math.sqrt(min(speed * speed + 2.0 * _ACCELERATION_M_S2 * norm(after), rounded))
        through = scale(unit(before), speed) if norm(before) > _BESIDE_M else NO_VECTOR
        steps.append(Step(ACTION.goto, place, heading_rad=heading_rad, through=through))
    return steps[::-1]
