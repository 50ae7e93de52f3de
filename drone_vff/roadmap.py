"""A way between spheres inside a box, along the edges of their power diagram.

Within its own cell a point can move straight away from the cell's sphere, so free space is
connected exactly where the diagram's free edges are. No gap is missed for want of resolution,
and the cost depends on the number of spheres, not on the size of the world.

The diagram is the shadow of the polytope {(x, t): t ≥ 2 c·x - |c|² + r² for each sphere, x in the
box}. Its vertices and edges are the facets and ridges of the convex hull of its dual points.
"""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull

from drone_vff.obstacles import gap_to
from flight_core.scene import Sphere
from flight_core.vector import Vec3

_CLIMB_COST = 2.0
"""A metre up or down costs as much as this many on the level."""
_TIGHTNESS_COST = 3.0
"""A metre at half the preferred gap costs this many extra."""


def _diagram(
    centers: np.ndarray, radii: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each vertex's position, its four faces and its four neighbours; edge k leaves face k.

    Faces are numbered by sphere, then come the six walls, and last a lid that closes the polytope.
    """
    middle, size = 0.5 * (low + high), float(np.linalg.norm(high - low))
    c, half = (centers - middle) / size, 0.5 * (high - low) / size
    offsets = (radii / size) ** 2 - (c * c).sum(axis=1)
    lid = float(np.max(offsets + 2.0 * np.abs(c) @ half)) + 2.0
    walls = np.hstack([np.vstack([np.eye(3), -np.eye(3)]) / np.tile(half, 2)[:, None], np.zeros((6, 1))])
    spheres = np.column_stack([2.0 * c, -np.ones(len(c))]) / (lid - 1.0 - offsets)[:, None]
    # Stretching each axis to the box keeps the hull well shaped when the box is thin.
    dual = np.vstack([spheres, walls, [0.0, 0.0, 0.0, 1.0]]) * np.append(half, 1.0)
    hull = ConvexHull(dual, qhull_options="QJ Pp")
    vertices = -hull.equations[:, :3] / hull.equations[:, 4:] * half * size + middle
    return vertices, hull.simplices, hull.neighbors


def find_way(
    centers: np.ndarray,
    radii: np.ndarray,
    box: tuple[np.ndarray, np.ndarray],
    ends: np.ndarray,
    floor_m: float,
    preferred_m: float,
) -> np.ndarray | None:
    """Points from `ends[0]` to `ends[1]` that keep `floor_m` from every sphere, or None if there are none.

    Both ends must be that clear, and inside the box.
    """
    grown = radii + floor_m
    vertices, faces, neighbours = _diagram(centers, grown, *box)
    count = len(vertices)
    real = (faces != len(radii) + 6).all(axis=1)
    tails, sides = np.nonzero((neighbours > np.arange(count)[:, None]) & real[:, None] & real[neighbours])
    heads = neighbours[tails, sides]
    beside = faces[tails[:, None], (sides[:, None] + np.arange(1, 4)) % 4]

    for index, end in enumerate(ends):
        cell = np.argmin(((centers - end) ** 2).sum(axis=1) - grown**2)
        corners = np.flatnonzero(real & (faces == cell).any(axis=1))
        tails, heads = np.append(tails, corners), np.append(heads, np.full(len(corners), count + index))
        beside = np.vstack([beside, np.full((len(corners), 3), cell)])

    points = np.vstack([vertices, ends])
    on_wall = (beside >= len(radii)).any(axis=1)
    beside = np.where(beside < len(radii), beside, beside.min(axis=1, keepdims=True))
    spheres = Sphere(Vec3(*centers.T[:, beside]), radii[beside], 0.0)
    gaps = np.min(gap_to(spheres, (Vec3(*points[tails].T[..., None]), Vec3(*points[heads].T[..., None]))), axis=1)
    free = gaps >= floor_m - 1e-6
    # An edge along a wall has to share its gap with that wall.
    tails, heads, gaps = tails[free], heads[free], np.where(on_wall, 0.5 * (gaps + floor_m), gaps)[free]
    lengths = np.linalg.norm((points[heads] - points[tails]) * (1.0, 1.0, _CLIMB_COST), axis=1)
    costs = lengths + 1e-9 + _TIGHTNESS_COST * np.minimum(lengths, 3.0) * np.maximum(preferred_m / gaps - 1.0, 0.0)

    graph = csr_matrix((costs, (tails, heads)), shape=(count + 2, count + 2))
    _, towards_goal = dijkstra(graph, directed=False, indices=count + 1, return_predecessors=True)
    if towards_goal[count] < 0:
        return None
    way = [count]
    while way[-1] != count + 1:
        way.append(towards_goal[way[-1]])
    found: np.ndarray = points[way]
    return found
