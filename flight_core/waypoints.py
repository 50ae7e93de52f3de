"""Turns a path of poses into the steps of a mission that flies through them, and stops only at the last."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flight_core.scalar import NAN, TINY
from flight_core.scene import Step
from flight_core.status import ACTION
from flight_core.vector import Vec3

LOWEST_GOAL_M = 1.0
"""The height of a goal that keeps the present height, if that is lower."""
PASSING_RAD = 0.2
"""How far from a waypoint's heading the vehicle may be when it passes."""
_ACCELERATION_M_S2, _CORNER_M = 1.5, 0.5
"""A corner is rounded over this distance, and braked for, with this acceleration (estimate)."""
_BESIDE_M, _LONGEST_SHORTCUT_M = 0.15, 2.0
_LEG_S = 0.4
"""The least time for a leg. A vehicle that aimed at a nearer point would weave (estimate)."""
_JITTER_M = 0.15
"""Shorter steps, as in a recorded path, add nothing to the length of a way."""


class Waypoint(NamedTuple):
    place: Vec3
    heading_rad: float = NAN


def thinned(waypoints: Sequence[Waypoint]) -> list[int]:
    """Return the indices of the waypoints to aim at. The others lie on the way, and would make the vehicle creep."""
    kept = [0]
    while kept[-1] < len(waypoints) - 1:
        kept.append(_next_aim(waypoints, kept[-1]))
    return kept


def _next_aim(waypoints: Sequence[Waypoint], first: int) -> int:
    """Return the last waypoint to which a straight flight from the first passes those between, at their headings.

    A way of length l between ends that are c apart is nowhere farther than √(l² - c²) / 2 from the straight line.
    """
    start = corner = waypoints[first].place
    way_m, facing_rad, least_rad, most_rad = 0.0, NAN, 0.0, 0.0
    for index in range(first + 1, len(waypoints) - 1):
        own, aim = waypoints[index], waypoints[index + 1]
        if (step_m := math.dist(corner, own.place)) > _JITTER_M:
            way_m, corner = way_m + step_m, own.place
        facing_rad = own.heading_rad if math.isnan(facing_rad) else facing_rad
        own_rad, aim_rad = (math.remainder(each.heading_rad - facing_rad, math.tau) for each in (own, aim))
        least_rad, most_rad = min(least_rad, own_rad), max(most_rad, own_rad)  # These pass over a NaN.
        faces = math.isnan(facing_rad) or most_rad - PASSING_RAD < aim_rad < least_rad + PASSING_RAD
        length_m = way_m + math.dist(corner, aim.place)
        if not faces or length_m > min(_LONGEST_SHORTCUT_M, math.hypot(math.dist(start, aim.place), 2.0 * _BESIDE_M)):
            return index
    return len(waypoints) - 1


def steps_through(start: Vec3, waypoints: Sequence[Waypoint]) -> list[Step]:
    """Return a step for each waypoint, with the velocity at which it may be passed."""
    legs = np.diff([start, *(each.place for each in waypoints)], axis=0)
    lengths_m = np.linalg.norm(legs, axis=1)
    ways = legs / np.maximum(lengths_m, TINY)[:, None]
    # v² = a r / tan(θ / 2) for a turn by θ.
    apart, together = (np.linalg.norm(ways[1:] + sign * ways[:-1], axis=1) for sign in (-1.0, 1.0))
    corners = _ACCELERATION_M_S2 * _CORNER_M * together / np.maximum(apart, TINY)
    corners = np.minimum(corners, (lengths_m[1:] / _LEG_S) ** 2)
    squares = [0.0]
    for corner, after_m in zip(corners[::-1].tolist(), lengths_m[:0:-1].tolist(), strict=True):
        squares.append(min(corner, squares[-1] + 2.0 * _ACCELERATION_M_S2 * after_m))
    through = ways * np.sqrt(squares[::-1])[:, None]
    through[lengths_m <= _BESIDE_M] = through[-1] = NAN
    return [
        Step(ACTION.goto, place, heading_rad=heading_rad, through=Vec3(*velocity))
        for (place, heading_rad), velocity in zip(waypoints, through.tolist(), strict=True)
    ]
