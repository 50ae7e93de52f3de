"""A way between spheres inside a box, along the edges of their power diagram.

Within its own cell a point can move straight away from the cell's sphere, so free space is
connected exactly where the diagram's free edges are. No gap is missed for want of resolution,
and the cost depends on the number of spheres, not on the size of the world.

The diagram is the shadow of the polytope {(x, t): t ≥ 2 c·x - |c|² + r² for each sphere, x in the
box}. Its vertices and edges are the facets and ridges of the convex hull of its dual points.
Points are the columns of arrays with three rows.
"""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull

from drone_vff.obstacles import WALLS, gap_to
from drone_vff.polyline import clearances, lengths, table_of
from flight_core.vector import Vec3

_TIGHTNESS_COST = 1.0
"""A metre at half the preferred gap costs this many extra."""
_SQUEEZE, _SQUEEZE_COST = 4.0, 8.0
"""Once the preferred gap is this many times the gap, the cost rises this much more steeply."""
_TIE = 1e-7
"""Powers that differ by less than this share of the world's squared size may change places in the hull."""
_GRAZE_M = 1e-6
_WALLS_AND_LID = np.vstack([np.eye(4)[:3], -np.eye(4)[:3], np.eye(4)[3]])
_OTHER_FACES = (np.arange(4) + np.arange(1, 4)[:, None]) % 4


def _diagram(centers: np.ndarray, radii: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
    """The vertices, and of each its four faces and its four neighbours; edge k leaves face k.

    Faces are numbered by sphere, then come the six walls, and last a lid that closes the polytope.
    The box is stretched to a cube, which keeps the hull well shaped when it is thin.
    """
    middle, half = 0.5 * (low + high)[:, None], 0.5 * (high - low)[:, None]
    c, size_squared = centers - middle, 4.0 * (half * half).sum()
    slopes, offsets = 2.0 * c * half / size_squared, (radii * radii - (c * c).sum(axis=0)) / size_squared
    inside = (offsets + np.abs(slopes).sum(axis=0)).max() + 1.0
    dual = np.vstack([slopes, np.full(len(radii), -1.0)]) / (inside - offsets)
    hull = ConvexHull(np.vstack([dual.T, _WALLS_AND_LID]), qhull_options="QJ Pp")
    planes = hull.equations.T
    return middle - half * planes[:3] / planes[4], hull.simplices, hull.neighbors


def _corners_around(
    point: np.ndarray,
    centers: np.ndarray,
    radii: np.ndarray,
    box: tuple[np.ndarray, np.ndarray],
    vertices: np.ndarray,
    faces: np.ndarray,
) -> tuple[int, np.ndarray]:
    """The sphere whose cell holds the point, and the vertices to join it to. Only that sphere can block those joins.

    The hull is made from jiggled points. Where spheres tie, as copies do, it may have given the point to any of them,
    so the corners of all their cells are taken, but for those that cannot be reached in a straight line.
    """
    powers = ((centers - point) ** 2).sum(axis=0) - radii * radii
    tied = np.flatnonzero(powers <= powers.min() + _TIE * max(((box[1] - box[0]) ** 2).sum(), (radii * radii).max()))
    corners = np.flatnonzero(np.isin(faces, tied).any(axis=1))
    if len(tied) > 1:
        starts = np.repeat(point, len(corners), axis=1)
        gaps = clearances(table_of(centers, radii), starts, vertices[:, corners], 0.0, -_GRAZE_M)
        corners = corners[gaps >= -_GRAZE_M]
    return int(powers.argmin()), corners


def find_way(
    centers: np.ndarray,
    radii: np.ndarray,
    box: tuple[np.ndarray, np.ndarray],
    ends: np.ndarray,
    floor_m: float,
    preferred_m: float,
    climb_cost: float,
) -> tuple[np.ndarray, float] | None:
    """A path between the two ends that keeps `floor_m` from every sphere, and its least gap; or None.

    Both ends must be that clear, and inside the box.
    """
    grown = radii + floor_m
    vertices, faces, neighbours = _diagram(centers, grown, *box)
    count = len(faces)
    real = faces.max(axis=1) < len(radii) + WALLS
    inner_tails, sides = np.nonzero((neighbours > np.arange(count)[:, None]) & real[:, None] & real[neighbours])
    edges = [np.vstack([inner_tails, neighbours[inner_tails, sides], faces[inner_tails, _OTHER_FACES[:, sides]]])]
    for end, point in enumerate(ends.T, count):
        cell, corners = _corners_around(point[:, None], centers, grown, box, vertices[:, real], faces[real])
        corners = np.flatnonzero(real)[corners]
        edges.append(np.vstack([corners, np.repeat([[end], [cell], [cell], [cell]], len(corners), axis=1)]))
    tails, heads, *_ = joined = np.hstack(edges)

    # An edge is equally near, by power, to all its spheres. So the smallest number, a sphere's, tells if it is free.
    points, beside = np.hstack([vertices, ends]), joined[2:].min(axis=0)
    starts, stops = points[:, tails], points[:, heads]
    gaps = np.asarray(gap_to(table_of(centers[:, beside], radii[beside]), (Vec3(*starts), Vec3(*stops))))
    free = np.flatnonzero(gaps >= floor_m - _GRAZE_M)
    # An edge along a wall has to share its gap with that wall.
    gaps = np.where(joined[2:].max(axis=0) >= len(radii), 0.5 * (gaps + floor_m), gaps)[free]
    spans = lengths(stops - starts, climb_cost)[free]
    tightness = preferred_m / gaps
    extra = _TIGHTNESS_COST * np.maximum(tightness - 1.0, 0.0) + _SQUEEZE_COST * np.maximum(tightness - _SQUEEZE, 0.0)
    costs = spans + 1e-9 + np.minimum(spans, 3.0) * extra

    tails, heads = np.concatenate([tails[free], heads[free]]), np.concatenate([heads[free], tails[free]])
    order = tails.argsort(kind="stable")
    rows = np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=count + 2))])
    graph = csr_matrix(
        (np.tile(costs, 2)[order], heads[order].astype(np.int32), rows.astype(np.int32)), shape=(count + 2, count + 2)
    )
    towards_goal = dijkstra(graph, indices=count + 1, return_predecessors=True)[1]
    if towards_goal[count] < 0:
        return None
    way = [count]
    while way[-1] != count + 1:
        way.append(towards_goal[way[-1]])
    on_way = np.zeros(count + 2, bool)
    on_way[way[1:-1]] = True
    taken = on_way[tails] & (towards_goal[tails] == heads) & on_way[heads]
    return points[:, way], float(np.tile(gaps, 2)[taken].min(initial=preferred_m))
