"""A way between spheres inside a box, along the edges of their power diagram.

Within its own cell a point can move straight away from the cell's sphere, so free space is
connected exactly where the diagram's free edges are. No gap is missed for want of resolution,
and the cost depends on the number of spheres, not on the size of the world.

The diagram is the shadow of the polytope {(x, t): t ≥ 2 c·x - |c|² + r² for each sphere, x in the
box}. Its vertices and edges are the facets and ridges of the convex hull of its dual points.
Points are the columns of arrays with three rows.
"""

from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull

from drone_vff.obstacles import WALLS
from drone_vff.polyline import clearances, dots, gaps_to, lengths

_TIGHTNESS_COST = 1.0
"""A metre at half the preferred gap costs this many extra."""
_SQUEEZE, _SQUEEZE_COST = 4.0, 8.0
"""Once the preferred gap is this many times the gap, the cost rises this much more steeply."""
_TIE = 1e-7
"""Powers that differ by less than this share of the world's squared size may change places in the hull."""
_GRAZE_M = 1e-6
_WALLS_AND_LID = np.vstack([np.eye(4)[:3], -np.eye(4)[:3], np.eye(4)[3]])
_OTHER_FACES = np.arange(1, 4)[:, None]
"""An exclusive or with these turns the place of a face, in a flat array of fours, into those of the other three."""


def _diagram(spheres: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, ...]:
    """The vertices, and of each its four faces and its four neighbours; edge k leaves face k.

    Faces are numbered by sphere, then come the six walls, and last a lid that closes the polytope.
    The box is stretched to a cube, which keeps the hull well shaped when it is thin.
    """
    middle, half = 0.5 * (low + high)[:, None], 0.5 * (high - low)[:, None]
    c, radii, size_squared = spheres[:3] - middle, spheres[3], 4.0 * (half * half).sum()
    slopes, offsets = 2.0 * c * half / size_squared, (radii * radii - dots(c, c)) / size_squared
    inside = (offsets + np.abs(slopes).sum(axis=0)).max() + 1.0
    dual = np.concatenate([slopes, np.full((1, len(radii)), -1.0)]) / (inside - offsets)
    hull = ConvexHull(np.concatenate([dual.T, _WALLS_AND_LID]), qhull_options="QJ Pp")
    planes = hull.equations.T.copy()
    return middle - half * planes[:3] / planes[4], hull.simplices, hull.neighbors


def _corners_around(
    point: np.ndarray, spheres: np.ndarray, tie: float, vertices: np.ndarray, faces: np.ndarray, real: np.ndarray
) -> tuple[int, np.ndarray]:
    """The sphere whose cell holds the point, and the vertices to join it to. Only that sphere can block those joins.

    The hull is made from jiggled points. Where spheres tie, as copies do, it may have given the point to any of them,
    so the corners of all their cells are taken, but for those that cannot be reached in a straight line.
    """
    offsets = spheres[:3] - point
    powers = dots(offsets, offsets) - spheres[3] * spheres[3]
    cell = int(powers.argmin())
    tied = powers <= powers[cell] + tie
    if np.count_nonzero(tied) == 1:
        corners = (faces.ravel() == cell).nonzero()[0] >> 2
        return cell, corners[real[corners]]
    corners = np.flatnonzero(np.isin(faces, np.flatnonzero(tied)).any(axis=1) & real)
    gaps = clearances(spheres, np.repeat(point, len(corners), axis=1), vertices[:, corners], 0.0, -_GRAZE_M)
    return cell, corners[gaps >= -_GRAZE_M]


@lru_cache(64)
def _empty_graph(count: int) -> Any:
    return csr_matrix((count, count))


def _towards(goal: int, tails: np.ndarray, heads: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Return each vertex's next on its cheapest way to the last one, or a negative number. Edges go one way."""
    count = (goal | 63) + 1
    order = tails.astype(np.min_scalar_type(count)).argsort(kind="stable")  # Short integers get a radix sort.
    # The constructor's checks take as long as the search, so an empty matrix of a round size is filled.
    graph = copy(_empty_graph(count))
    graph.data, graph.indices = costs[order], heads[order].astype(np.int32)
    graph.indptr = np.bincount(tails + 1, minlength=count + 1).cumsum(dtype=np.int32)
    return np.asarray(dijkstra(graph, indices=goal, return_predecessors=True)[1])


def find_way(
    spheres: np.ndarray,
    box: tuple[np.ndarray, np.ndarray],
    ends: np.ndarray,
    floor_m: float,
    preferred_m: float,
    climb_cost: float,
) -> tuple[np.ndarray, float] | None:
    """A path between the two ends that keeps `floor_m` from every sphere, and its least gap; or None.

    Both ends must be that clear, and inside the box.
    """
    grown, first_wall = spheres.copy(), spheres.shape[1]
    grown[3] += floor_m
    vertices, faces, neighbours = _diagram(grown, *box)
    count = len(faces)
    real = np.ones(count, bool)
    real[(faces.ravel() == first_wall + WALLS).nonzero()[0] >> 2] = False
    # Each edge is taken once, from its lower vertex. None leads to the lid.
    neighbours = neighbours.ravel().astype(np.intp)
    own = np.arange(4 * count) >> 2
    sides = ((neighbours > own) & real[own] & real[neighbours]).nonzero()[0]
    around = faces.take(sides ^ _OTHER_FACES)
    edges = [(sides >> 2, neighbours[sides], around.min(axis=0), around.max(axis=0))]
    tie = _TIE * max(((box[1] - box[0]) ** 2).sum(), (grown[3] * grown[3]).max())
    for end in range(2):
        cell, corners = _corners_around(ends[:, end, None], grown, tie, vertices, faces, real)
        cells = np.full(len(corners), cell)
        edges.append((corners, np.full(len(corners), count + end), cells, cells))
    tails, heads, beside, last_face = map(np.concatenate, zip(*edges, strict=True))

    # An edge is equally near, by power, to all its spheres. So the smallest number, a sphere's, tells if it is free.
    points = np.concatenate([vertices, ends], axis=1)
    starts, stops = points.take(tails, axis=1), points.take(heads, axis=1)
    gaps = gaps_to(spheres.take(beside, axis=1), starts, stops)
    free = (gaps >= floor_m - _GRAZE_M).nonzero()[0]
    # An edge along a wall has to share its gap with that wall.
    gaps = np.where(last_face >= first_wall, 0.5 * (gaps + floor_m), gaps)[free]
    spans = lengths(stops - starts, climb_cost)[free]
    tightness = preferred_m / gaps
    extra = _TIGHTNESS_COST * np.maximum(tightness - 1.0, 0.0) + _SQUEEZE_COST * np.maximum(tightness - _SQUEEZE, 0.0)
    costs = spans + 1e-9 + np.minimum(spans, 3.0) * extra

    tails, heads = tails[free], heads[free]
    tails, heads = np.concatenate([tails, heads]), np.concatenate([heads, tails])
    towards_goal = _towards(count + 1, tails, heads, np.concatenate([costs, costs]))
    if towards_goal[count] < 0:
        return None
    way = [count]
    while way[-1] != count + 1:
        way.append(towards_goal.item(way[-1]))
    following = np.full(count + 2, -1)
    following[way[1:-2]] = way[2:-1]
    taken = (following[tails] == heads).nonzero()[0]
    return points.take(way, axis=1), float(gaps.take(taken, mode="wrap").min(initial=preferred_m))
