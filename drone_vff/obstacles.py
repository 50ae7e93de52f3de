"""Worlds of spheres."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any, cast

import numpy as np

from flight_core.errors import InputError
from flight_core.scalar import kernel
from flight_core.scene import Box, Obstacles, Scene, Sphere, obstacle_table
from flight_core.table import least_over
from flight_core.vector import Vec3, distance_to_segment, norm, sub, with_z

FOREST_CLEARING_M = 3.0
WALLS = 6
_WALL_RADIUS_M = 1e12
"""A sphere this large is flat to 1 cm over the whole world, and its distances are still good to 0.3 mm."""
_OUTWARDS = np.repeat((-_WALL_RADIUS_M, _WALL_RADIUS_M), 3)
_GROUND_LAYER_M = 0.2
_FULLY_CHARGED_M = 1.5


def default_charge(radius_m: float) -> float:
    """Return a sphere's charge: in proportion to its radius, up to the most that a charge may be, at 1.5 m."""
    return min(radius_m / _FULLY_CHARGED_M, 1.0)


def _without_repeats(rows: np.ndarray) -> np.ndarray:
    """Keep only the largest of spheres that share a centre to the millimetre. Each is a column: x, y, z, radius..."""
    across = np.sort(rows[0].round(3))
    if (across[1:] - across[:-1]).all():
        return rows
    centers = np.round(rows[:3], 3)
    order = np.lexsort((-rows[3], *centers))
    first = np.append(True, (centers[:, order[1:]] != centers[:, order[:-1]]).any(axis=0))
    return rows[:, np.sort(order[first])]


@lru_cache(16)
def _walls(box: Box) -> np.ndarray:
    (low, high), walls = box, np.zeros((5, WALLS))
    walls[(2, 0, 1, 2, 0, 1), range(WALLS)] = np.add((low.z, low.x, low.y, high.z, high.x, high.y), _OUTWARDS)
    walls[3] = _WALL_RADIUS_M
    return walls


def barriers(scene: Scene, radius_m: float) -> Sphere:
    """Return all that the centre of a vehicle must stay out of, as one table of spheres.

    The ground is first, then the other five walls, then the obstacles, grown by the vehicle's radius.
    An obstacle that is listed twice is there once, or it would push twice as hard as its neighbour.
    """
    kept = scene.obstacles.derived if isinstance(scene.obstacles, Obstacles) else {}
    made_for, table = kept.get(barriers, (None, None))
    if made_for != (scene.bounds, radius_m):
        center, radius, charge = obstacle_table(scene.obstacles)
        grown = _without_repeats(np.array([*center, radius + radius_m, charge]))
        x, y, z, radius, charge = np.concatenate([_walls(flyable(scene)), grown], axis=1)
        kept[barriers] = (scene.bounds, radius_m), (table := Sphere(Vec3(x, y, z), radius, charge))
    return cast(Sphere, table)


def flyable(scene: Scene) -> Box:
    """The bounds, less a layer over the ground."""
    low, high = scene.bounds
    return Box(with_z(low, max(low.z, min(_GROUND_LAYER_M, 0.5 * high.z))), high)


@kernel
def gap_to(sphere: Sphere, path: tuple[Vec3, Vec3]) -> float:
    """The least distance from a straight path to the surface."""
    return distance_to_segment(sphere.center, path[0], path[1]) - sphere.radius


@kernel
def swept_gap(obstacles: Sphere, start: Vec3, end: Vec3) -> float:
    """The least distance from a straight path to any surface."""
    return least_over(gap_to, obstacles, (start, end))


def _spheres(columns: np.ndarray) -> Obstacles:
    """Return spheres with default charges, from the rows x, y, z and radius."""
    x, y, z, radius = columns
    charge: Any = np.minimum(radius / _FULLY_CHARGED_M, 1.0)
    new: Any = tuple.__new__  # Several times as quick as the constructors, which counts in a sweep.
    centers = map(new, repeat(Vec3), zip(x.tolist(), y.tolist(), z.tolist(), strict=True))
    spheres = Obstacles(map(new, repeat(Sphere), zip(centers, radius.tolist(), charge.tolist(), strict=True)))
    if spheres:
        spheres.table = Sphere(Vec3(x, y, z), radius, charge)
    return spheres


def forest(
    random: np.random.Generator, count: int, radii: tuple[float, float], region: Box, keep_clear: Sequence[Vec3]
) -> Obstacles:
    """Spheres with uniform radii and centres, whose surfaces stay clear of the given points."""
    low, high = (*region.low, radii[0]), (*region.high, radii[1])
    kept = np.empty((4, 0))
    for _ in range(100):
        drawn = random.uniform(low, high, (count, 4)).T.copy()
        clear = np.ones(count, bool)
        for point in keep_clear:
            clear &= norm(sub(Vec3(*drawn[:3]), point)) - drawn[3] >= FOREST_CLEARING_M
        kept = np.concatenate([kept, drawn.compress(clear, axis=1)], axis=1)
        if kept.shape[1] >= count:
            return _spheres(kept[:, :count])
    raise InputError(f"the region has no room {FOREST_CLEARING_M:g} m clear of the start and goals; make it larger")
