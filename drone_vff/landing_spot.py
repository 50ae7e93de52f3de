"""Finds where to land when the way straight down is not clear, and plans a route to above that spot.

A spot is a column of free air that reaches the ground. The best are clear from the vehicle's own height,
so that it need not know how high it is to get there.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from drone_vff.planner import Terrain, plan, space_of
from drone_vff.polyline import clearances
from flight_core.vector import Vec3, with_z

_ROOM_M = 0.3
"""What a spot should have beyond the least clearance."""
_DETOUR_PER_ROOM = 2.0
"""A metre of that room is worth this much further to fly, unless the spot was named."""
_RINGS_M = np.concatenate([[0.0], np.geomspace(0.1, 500.0, 90)])
_BEARINGS_RAD = np.linspace(0.0, 2.0 * np.pi, 48, endpoint=False)
_LOW_M = 1.0
_TRIES = 4
"""How many spots at one height a route is sought to."""
_APART_M = 1.5
"""A spot this near to one that had no route is not tried."""

Route = tuple[np.ndarray, np.ndarray]


def _spots(terrain: Terrain, obstacles: np.ndarray, top: Vec3, detour_per_room: float) -> Iterator[Vec3]:
    """The tops of clear columns inside the bounds, at the height of `top`, the best first."""
    low, high = np.array(terrain.box)[:, :2, None]
    inset = np.minimum(terrain.floor_m, 0.5 * (high - low))
    wanted, roomy_m = np.array(top)[:2, None], terrain.floor_m + _ROOM_M
    places, costs = np.empty((2, 0)), np.empty(0)
    for radius_m in (*_RINGS_M, np.inf):
        while (costs < radius_m).any():
            best = places[:, [costs.argmin()]]
            yield Vec3(best.item(0), best.item(1), top.z)
            others = np.hypot(*(places - best)) > _APART_M
            places, costs = places[:, others], costs[others]
        if radius_m < np.inf:
            ring = wanted + radius_m * np.array([np.cos(_BEARINGS_RAD), np.sin(_BEARINGS_RAD)])
            ring = np.clip(ring, low + inset, high - inset)
            tops, feet = (np.vstack([ring, np.full(ring.shape[1], z)]) for z in (top.z, 0.0))
            gaps = clearances(obstacles, tops, feet, roomy_m, terrain.floor_m)
            cost = np.hypot(*(ring - wanted)) + detour_per_room * (roomy_m - gaps)
            clear = gaps >= terrain.floor_m
            places, costs = np.hstack([places, ring[:, clear]]), np.concatenate([costs, cost[clear]])


def _gap(obstacles: np.ndarray, *path: Vec3) -> float:
    points = np.transpose(path)
    return float(clearances(obstacles, points[:, :-1], points[:, 1:], np.inf).min())


def way_aside(terrain: Terrain, here: Vec3, spot: Vec3, named: bool) -> Route | None:
    """A route as `plan` gives it. None if the vehicle can go down at `spot`, or nowhere.

    A `named` spot is one that the mission asks for, so the nearest column wins however little room it has.
    """
    obstacles, (low, high) = space_of(terrain).spheres, terrain.box
    # A height outside the bounds is a wrong one. The route is planned from inside them, and moved by as much.
    start = with_z(here, min(max(here.z, 0.0), high.z))
    top = with_z(spot, start.z)
    inside = low.x <= spot.x <= high.x and low.y <= spot.y <= high.y
    if (
        inside
        and _gap(obstacles, start, top, with_z(spot, 0.0)) >= min(terrain.floor_m, _gap(obstacles, start, start)) > 0.0
    ):
        return None

    heights = [start.z, *(z for z in (0.5 * start.z, _LOW_M) if _LOW_M <= z < start.z)]
    for z in heights:
        top = with_z(spot, min(max(z, low.z + terrain.floor_m), high.z - terrain.floor_m))
        for goal in islice(_spots(terrain, obstacles, top, 0.5 if named else _DETOUR_PER_ROOM), _TRIES):
            if found := plan(terrain, start, goal):
                return found[0] + np.array([[0.0], [0.0], [here.z - start.z]]), found[1]
            if _gap(obstacles, start, start) < 0.0:  # No vehicle is inside an obstacle, so the position is wrong.
                return np.transpose([here, with_z(goal, here.z)]), np.full(2, terrain.lookahead_m)
    return None
