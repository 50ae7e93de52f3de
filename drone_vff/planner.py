"""Plans a route, and how far along it to look ahead from each point. Points are the columns of arrays."""

import itertools
from typing import NamedTuple

import numpy as np

from drone_vff import polyline
from drone_vff.obstacles import WALLS
from drone_vff.polyline import clearances, distances, lengths, near_box
from flight_core.scene import ARRIVAL_RADIUS_M, Box, Sphere
from flight_core.vector import Vec3

_SPACING_M = 0.25
_BAND_SPACING_M = 1.8
_SHORTEST_LOOKAHEAD_M = 0.6
_BULGE_M = 0.35
"""How far the route may bend from the chord to the sub-goal. At cruise speed that is a turn at 3 m/s²."""
_OPEN_M = 10.0
"""A wider gap is no better."""
_DETOUR_M = 6.0
"""A way is looked for within this of the ends' own box first, which is quicker."""
_WALL_AXES = np.array([2, 0, 1, 2, 0, 1])
_DIRECTIONS = np.array([each for each in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(each)]).T


class Terrain(NamedTuple):
    barriers: Sphere
    box: Box
    floor_m: float
    """The least clearance that counts as a way through."""
    preferred_m: float
    lookahead_m: float
    climb_cost: float
    """A metre up or down costs as much as this many on the level."""


class _Space(NamedTuple):
    """The obstacles, the walls, and the box less the floor, or its middle half where it is too thin for that."""

    spheres: np.ndarray
    walls: np.ndarray
    low: np.ndarray
    high: np.ndarray


def space_of(terrain: Terrain) -> _Space:
    low, high = np.array(terrain.box.low), np.array(terrain.box.high)
    inset = np.minimum(terrain.floor_m, 0.25 * (high - low)) - 1e-4
    barriers = np.array([*terrain.barriers.center, terrain.barriers.radius])
    return _Space(barriers[:, WALLS:].copy(), barriers[:, :WALLS], low + inset, high - inset)


def _nearest_free(space: _Space, floor_m: float, place: Vec3, within_m: float) -> np.ndarray | None:
    point, low, high = np.array(place)[:, None], space.low[:, None], space.high[:, None]
    centers, radii = space.spheres[:3], space.spheres[3]
    away = point - centers
    gaps = lengths(away) - radii
    if gaps.min() >= floor_m and Box(space.low.tolist(), space.high.tolist()).holds(place):
        return point
    near = np.argsort(gaps, kind="stable")[:200]
    normals = away[:, near[:3]] / (lengths(away[:, near[:3]]) + 1e-12)
    directions = np.hstack([np.cumsum(normals, axis=1), _DIRECTIONS])
    offsets = (directions / (lengths(directions) + 1e-12))[..., None] * np.linspace(0.0, within_m, 30)
    tries = np.clip(point + offsets.reshape(3, -1), low, high)
    clear = (lengths(tries[..., None] - centers[:, None, near]) - radii[near] >= floor_m).all(axis=1)
    moved = np.where(clear, lengths(tries - point), np.inf)
    return tries[:, [moved.argmin()]] if moved.min() <= within_m + 1e-9 else None


def _way(terrain: Terrain, space: _Space, ends: np.ndarray) -> np.ndarray | None:
    """A roomy way near the straight line, or else the best of all."""
    least, most = ends.min(axis=1), ends.max(axis=1)
    # Beyond the outermost obstacle one way is as good as another.
    centers, spread = space.spheres[:3], space.spheres[3] + 2.0 * terrain.preferred_m
    whole = (
        np.maximum(space.low, np.minimum((centers - spread).min(axis=1), least - 1.0)),
        np.minimum(space.high, np.maximum((centers + spread).max(axis=1), most + 1.0)),
    )
    nearby = np.maximum(whole[0], least - _DETOUR_M), np.minimum(whole[1], most + _DETOUR_M)
    found = None
    for box in (nearby, whole):
        rows = near_box(space.spheres, *box, terrain.floor_m + 1e-3)
        if not len(rows):
            return ends
        from drone_vff.roadmap import find_way  # SciPy is slow to load, and open air needs none.

        spheres = space.spheres.take(rows, axis=1)
        found = find_way(spheres, box, ends, terrain.floor_m, terrain.preferred_m, terrain.climb_cost)
        if found and found[1] >= 0.4 * terrain.preferred_m:
            break
    return found[0] if found else None


def _path(terrain: Terrain, space: _Space, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Return a smooth path between the ends and each segment's gap to the obstacles, or None if there is none."""
    most_m = max(terrain.preferred_m, _OPEN_M)
    straight = clearances(space.spheres, ends[:, :1], ends[:, 1:], most_m)
    if straight[0] >= terrain.preferred_m:
        return ends, straight
    path = _way(terrain, space, ends)
    if path is None:
        return None

    obstacles = polyline.near_path(space.spheres, path, terrain.preferred_m + 3.0)
    obstacles = obstacles if obstacles.size else space.spheres[:, :1]
    length_m = distances(path)[-1]
    for _ in range(4):
        path = polyline.shortened(obstacles, path, 0.7 * terrain.preferred_m, terrain.climb_cost)
        before_m, length_m = length_m, distances(path)[-1]
        if length_m > 0.75 * before_m:
            break

    # The walls push too, except where they are so close together that they would hold the band still.
    apart = (space.high - space.low).take(_WALL_AXES) > 2.0 * terrain.floor_m
    barriers = np.concatenate([space.walls.compress(apart, axis=1), obstacles], axis=1)
    taut = polyline.subdivided(path, _BAND_SPACING_M)
    band = polyline.relaxed(barriers, taut, terrain.preferred_m).clip(space.low[:, None], space.high[:, None])
    gaps = clearances(obstacles, band[:, :-1], band[:, 1:], most_m)
    if gaps.min() >= 0.9 * terrain.floor_m:
        return band, gaps
    return taut, clearances(obstacles, taut[:, :-1], taut[:, 1:], most_m)


def _lookaheads(longest_m: float, points: np.ndarray, along_m: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Return each point's lookahead: less where the route is tight or bends, so the field is slower and cuts less."""
    half_m = np.minimum(np.minimum(along_m, along_m[::-1]), 0.5 * longest_m)
    chord_middles = 0.5 * (
        polyline.sampled(points, along_m, along_m - half_m) + polyline.sampled(points, along_m, along_m + half_m)
    )
    bulge = lengths(points - chord_middles)
    reach = np.minimum(
        _SHORTEST_LOOKAHEAD_M + 4.0 * gaps, longest_m * np.sqrt(np.minimum(0.5 * gaps, _BULGE_M) / (bulge + 1e-9))
    )
    reach = np.minimum(np.maximum(reach, _SHORTEST_LOOKAHEAD_M), longest_m)
    # It shrinks gradually before such a place.
    slope = 0.4 * along_m
    return np.asarray(np.minimum.accumulate((reach + slope)[::-1])[::-1] - slope)


def plan(terrain: Terrain, start: Vec3, goal: Vec3) -> tuple[np.ndarray, np.ndarray] | None:
    """Evenly spaced points, each with how far to look ahead; or None if no way leads to within the arrival radius."""
    space = space_of(terrain)
    first = _nearest_free(space, terrain.floor_m, start, 1.0 + terrain.floor_m)
    last = _nearest_free(space, terrain.floor_m, goal, 0.86 * ARRIVAL_RADIUS_M)
    found = None if first is None or last is None else _path(terrain, space, np.concatenate([first, last], axis=1))
    if found is None:
        return None
    marks = distances(found[0])
    along_m = np.linspace(0.0, marks[-1], int(marks[-1] / _SPACING_M) + 2)
    points = polyline.sampled(found[0], marks, along_m)
    gaps = found[1].clip(0.0, _OPEN_M)[marks[1:-1].searchsorted(along_m)]
    return points, _lookaheads(terrain.lookahead_m, points, along_m, gaps)
