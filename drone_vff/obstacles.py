"""Worlds of spheres."""

from collections.abc import Sequence

import numpy as np

from flight_core.errors import InputError
from flight_core.scalar import kernel
from flight_core.scene import Box, Sphere
from flight_core.table import least, stack
from flight_core.vector import Vec3, distance_to_segment

FOREST_CLEARING_M = 3.0
FAR_M = 1e9
_NOWHERE = Sphere(Vec3(0.0, 0.0, -10.0 * FAR_M), 0.0, 0.0)


def default_charge(radius_m: float) -> float:
    """In proportion to the radius, up to the most that a charge may be, at 1.5 m."""
    return min(radius_m / 1.5, 1.0)


def obstacle_table(obstacles: Sequence[Sphere]) -> Sphere:
    """An empty world gets one uncharged row out of reach, so that reductions have a value."""
    return stack(obstacles or [_NOWHERE])


@kernel
def swept_gap(obstacles: Sphere, start: Vec3, end: Vec3) -> float:
    """The least distance from a straight path to any surface."""
    return least(distance_to_segment(obstacles.center, start, end) - obstacles.radius)[0]


def forest(
    random: np.random.Generator, count: int, radii: tuple[float, float], region: Box, keep_clear: Sequence[Vec3]
) -> list[Sphere]:
    """Spheres with uniform radii and centres, whose surfaces stay clear of the given points."""
    rows = np.empty((0, 4))
    for _ in range(100):
        drawn = random.uniform((*region.low, radii[0]), (*region.high, radii[1]), (count, 4))
        for point in keep_clear:
            drawn = drawn[np.linalg.norm(drawn[:, :3] - point, axis=1) - drawn[:, 3] >= FOREST_CLEARING_M]
        rows = np.vstack([rows, drawn])
        if len(rows) >= count:
            return [Sphere(Vec3(x, y, z), radius, default_charge(radius)) for x, y, z, radius in rows[:count].tolist()]
    raise InputError(f"the region has no room {FOREST_CLEARING_M:g} m clear of the start and goals; make it larger")
