"""Plans a route, and how far along it to look ahead from each point."""

import itertools
from typing import NamedTuple

import numpy as np

from drone_vff import polyline
from drone_vff.obstacles import WALLS, swept_gap
from drone_vff.roadmap import find_way
from flight_core.scene import ARRIVAL_RADIUS_M, Box, Sphere
from flight_core.vector import Vec3

SPACING_M = 0.25
_SHORTEST_LOOKAHEAD_M = 0.6
_DIRECTIONS = np.array([each for each in itertools.product((-1.0, 0.0, 1.0), repeat=3) if any(each)])


class Terrain(NamedTuple):
    barriers: Sphere
    box: Box
    floor_m: float
    """The least clearance that counts as a way through."""
    preferred_m: float
    lookahead_m: float


def _room(terrain: Terrain) -> tuple[np.ndarray, np.ndarray]:
    """The box less the floor, or its middle half where it is too thin for that."""
    low, high = np.array(terrain.box)
    inset = np.minimum(terrain.floor_m, 0.25 * (high - low))
    return low + inset - 1e-4, high - inset + 1e-4


def _spheres(terrain: Terrain) -> Sphere:
    return polyline.rows_of(terrain.barriers, slice(WALLS, None))


def _obstacles(terrain: Terrain) -> tuple[np.ndarray, np.ndarray]:
    return np.transpose(terrain.barriers.center)[WALLS:], np.asarray(terrain.barriers.radius)[WALLS:]


def _nearest_free(terrain: Terrain, point: np.ndarray, within_m: float) -> np.ndarray | None:
    (low, high), (centers, radii) = _room(terrain), _obstacles(terrain)
    away = point - centers
    distance = np.linalg.norm(away, axis=1)
    if (distance - radii >= terrain.floor_m).all() and (low <= point).all() and (point <= high).all():
        return point
    near = np.argsort(distance - radii)[:200]
    normals = away[near[:3]] / (distance[near[:3], None] + 1e-12)
    directions = np.vstack([np.cumsum(normals, axis=0), _DIRECTIONS])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-12
    tries = np.clip(point + (np.linspace(0.0, within_m, 30)[:, None, None] * directions).reshape(-1, 3), low, high)
    gaps = np.linalg.norm(tries[:, None] - centers[near], axis=2) - radii[near]
    moved = np.where((gaps >= terrain.floor_m).all(axis=1), np.linalg.norm(tries - point, axis=1), np.inf)
    return tries[moved.argmin()] if moved.min() <= within_m + 1e-9 else None


def _path(terrain: Terrain, ends: np.ndarray) -> np.ndarray | None:
    (low, high), (centers, radii) = _room(terrain), _obstacles(terrain)
    spheres = _spheres(terrain)
    if not len(radii) or swept_gap(spheres, Vec3(*ends[0]), Vec3(*ends[1])) >= terrain.preferred_m:
        return ends
    # Beyond the outermost obstacle one way is as good as another.
    spread = radii[:, None] + 2.0 * terrain.preferred_m
    outline = np.vstack([centers - spread, centers + spread, ends - 1.0, ends + 1.0])
    box = np.maximum(low, outline.min(axis=0)), np.minimum(high, outline.max(axis=0))
    path = find_way(centers, radii, box, ends, terrain.floor_m, terrain.preferred_m)
    if path is None:
        return None
    for _ in range(2):
        path = polyline.shortened(terrain.barriers, path, 0.7 * terrain.preferred_m)[::-1]
    return polyline.relaxed(terrain.barriers, path, terrain.preferred_m, terrain.floor_m)


def _reaches(terrain: Terrain, points: np.ndarray) -> np.ndarray:
    """Less where the route is tight or bends. The field then flies slower and cuts less."""
    index, spacing_m = np.arange(len(points)), max(float(np.linalg.norm(points[1] - points[0])), 0.5 * SPACING_M)

    def ahead(distance_m: np.ndarray | float) -> np.ndarray:
        return np.column_stack([np.interp(index + distance_m / spacing_m, index, axis) for axis in points.T])

    longest_m = terrain.lookahead_m
    table = _spheres(terrain) if len(_obstacles(terrain)[1]) else terrain.barriers
    gaps = np.maximum(polyline.clearances(table, np.vstack([points, points[-1]]), 2.0), 0.0)
    bulge = np.linalg.norm(points - 0.5 * (ahead(-0.5 * longest_m) + ahead(0.5 * longest_m)), axis=1)
    bulge[(index * spacing_m < 0.5 * longest_m) | (index[::-1] * spacing_m < 0.5 * longest_m)] = 0.0
    reach = np.minimum(_SHORTEST_LOOKAHEAD_M + 4.0 * gaps, longest_m * np.sqrt(0.5 * gaps / (bulge + 1e-9)))
    reach = np.clip(reach, min(_SHORTEST_LOOKAHEAD_M, longest_m), longest_m)
    slope = 0.7 * spacing_m * index
    return np.asarray(np.minimum.accumulate((reach + slope)[::-1])[::-1] - slope)


def plan(terrain: Terrain, start: Vec3, goal: Vec3) -> tuple[np.ndarray, np.ndarray] | None:
    """Evenly spaced points, each with how far to look ahead, or None if no way leads to within the arrival radius."""
    first = _nearest_free(terrain, np.array(start), 1.0 + terrain.floor_m)
    last = _nearest_free(terrain, np.array(goal), 0.86 * ARRIVAL_RADIUS_M)
    path = None if first is None or last is None else _path(terrain, np.array([first, last]))
    if path is None:
        return None
    points = polyline.evenly(path, SPACING_M)
    return points, _reaches(terrain, points)
