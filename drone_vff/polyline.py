"""Shortens and rounds a path among spheres without giving up its clearance. A path is a (3, n) array."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from drone_vff.obstacles import gap_to
from flight_core.scene import Sphere
from flight_core.vector import Vec3

_RELAXATIONS = 8
_LONGEST_MOVE_M = 0.35
_BATCH = 30_000
"""The most pairs of a segment and a sphere in memory at once."""
_SLAB = 48


def lengths(steps: np.ndarray, climb_cost: float = 1.0) -> Any:
    x, y, z = steps
    return np.sqrt(x * x + y * y + climb_cost * climb_cost * z * z)


def distances(path: np.ndarray) -> np.ndarray:
    """Return the distance of each point from the first, along the path."""
    return np.concatenate([[0.0], np.cumsum(lengths(path[:, 1:] - path[:, :-1]))])


def sampled(path: np.ndarray, marks: np.ndarray, at: np.ndarray) -> np.ndarray:
    return np.array([np.interp(at, marks, axis) for axis in path])


def subdivided(path: np.ndarray, spacing_m: float) -> np.ndarray:
    """Return the same line, corners kept, with no segment longer than the spacing."""
    corners = np.concatenate([[0.0], np.cumsum(np.floor(lengths(path[:, 1:] - path[:, :-1]) / spacing_m) + 1.0)])
    return sampled(path, corners, np.arange(corners[-1] + 1.0))


def table_of(centers: np.ndarray, radii: Any) -> Sphere:
    """Uncharged spheres."""
    return Sphere(Vec3(*centers), radii, 0.0)


def rows_of(table: Sphere, rows: np.ndarray) -> Sphere:
    """Return these rows of a table of spheres, without their charges."""
    return table_of(np.array(table.center)[:, rows], np.asarray(table.radius)[rows])


def _slabs(table: Sphere, starts: np.ndarray, ends: np.ndarray, within_m: float) -> Iterator[tuple[np.ndarray, Any]]:
    """The spheres in groups along the path, each with whether each segment may come this near to it."""
    if np.size(table.radius) * starts.shape[1] <= _BATCH:
        yield np.arange(np.size(table.radius)), np.ones(starts.shape[1], bool)
        return
    centers, reaches_m = np.array(table.center), np.asarray(table.radius) + within_m + 1e-3
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    order = centers[(high.max(axis=1) - low.min(axis=1)).argmax()].argsort()
    for spheres in np.array_split(order, -(-len(order) // _SLAB)):
        least = (centers[:, spheres] - reaches_m[spheres]).min(axis=1, keepdims=True)
        most = (centers[:, spheres] + reaches_m[spheres]).max(axis=1, keepdims=True)
        yield spheres, ((low <= most) & (high >= least)).all(axis=0)


def _gap_rows(
    table: Sphere, spheres: np.ndarray, starts: np.ndarray, ends: np.ndarray, chosen: np.ndarray
) -> Iterator[tuple[np.ndarray, Any]]:
    """Blocks of the chosen segments, each with its matrix of gaps to these spheres."""
    part = rows_of(table, spheres)
    segments, block = np.flatnonzero(chosen), max(_BATCH // len(spheres), 1)
    for first in range(0, len(segments), block):
        rows = segments[first : first + block]
        yield rows, gap_to(part, (Vec3(*starts[:, rows, None]), Vec3(*ends[:, rows, None])))


def clearances(table: Sphere, starts: np.ndarray, ends: np.ndarray, most_m: float, blocked_m: Any = -np.inf) -> Any:
    """Each segment's least gap, up to `most_m`. Once one is under its `blocked_m`, no smaller gap is looked for."""
    least_m = np.full(starts.shape[1], most_m)
    for spheres, near in _slabs(table, starts, ends, most_m):
        for rows, gaps in _gap_rows(table, spheres, starts, ends, near & (least_m >= blocked_m)):
            least_m[rows] = np.minimum(least_m[rows], gaps.min(axis=1))
    return least_m


def _near_pairs(table: Sphere, starts: np.ndarray, ends: np.ndarray, within_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Segments and spheres that are nearer than this, in the order of both."""
    count, pairs = np.size(table.radius), [np.empty(0, int)]
    for spheres, near in _slabs(table, starts, ends, within_m):
        for rows, gaps in _gap_rows(table, spheres, starts, ends, near):
            down, across = np.nonzero(gaps < within_m)
            pairs.append(rows[down] * count + spheres[across])
    return np.divmod(np.sort(np.concatenate(pairs)), count)


def shortened(table: Sphere, path: np.ndarray, enough_m: float, climb_cost: float) -> np.ndarray:
    """The shortest way by chords that each have enough clearance, or no less than the stretch that they replace."""
    path = subdivided(path, 3.0)
    last = path.shape[1] - 1
    strides = 1 << np.arange(last.bit_length() + 1)
    tails = np.arange(last)
    heads = np.minimum(tails + strides[:, None], last)
    needed = [clearances(table, path[:, :-1], path[:, 1:], enough_m) - 1e-3]
    for stride in strides[:-1]:
        needed.append(np.minimum(needed[-1], needed[-1][np.minimum(tails + stride, last - 1)]))
    starts, ends = np.tile(path[:, :-1], len(strides)), path[:, heads.ravel()]
    needed_m = np.concatenate(needed[1:])
    costs = lengths(ends - starts, climb_cost)
    costs[last:][clearances(table, starts[:, last:], ends[:, last:], enough_m, needed_m) < needed_m] = np.inf
    costs = costs.reshape(heads.shape)

    to_go, following = [0.0] * (last + 1), [last] * last
    for tail, own_costs, own_heads in zip(
        range(last - 1, -1, -1), costs.T[::-1].tolist(), heads.T[::-1].tolist(), strict=True
    ):
        to_go[tail], following[tail] = min(
            [(cost + to_go[head] + 1e-6, head) for cost, head in zip(own_costs, own_heads, strict=True)]
        )
    kept = [0]
    while kept[-1] < last:
        kept.append(following[kept[-1]])
    return path[:, kept]


def relaxed(table: Sphere, band: np.ndarray, preferred_m: float) -> np.ndarray:
    """An elastic band: tension rounds the corners, and spheres nearer than preferred push it sideways."""
    segments, spheres = _near_pairs(table, band[:, :-1], band[:, 1:], preferred_m + 0.7)
    centers, radii = np.array(table.center)[:, spheres], np.asarray(table.radius)[spheres]
    band, count = band.copy(), band.shape[1]
    # Each pair acts on both ends of its segment, with a push along three axes and a stiffness.
    targets = (np.array([segments, segments + 1])[:, None] + count * np.arange(4)[:, None]).ravel()
    effects = np.empty((4, len(segments)))
    for _ in range(_RELAXATIONS):
        steps = band[:, 1:] - band[:, :-1]
        along, offset = steps[:, segments], band[:, segments] - centers
        fraction = np.minimum(
            np.maximum(-(offset * along).sum(axis=0) / ((along * along).sum(axis=0) + 1e-12), 0.0), 1.0
        )
        away = offset + fraction * along
        distance = lengths(away)
        tightness = preferred_m / np.maximum(distance - radii, 0.01)
        effects[:3] = away * (0.5 * np.maximum(tightness - 1.0, 0.0) / distance)
        effects[3] = (tightness > 1.0) * tightness * tightness * (0.5 / preferred_m)
        at_heads = effects * fraction
        sums = np.bincount(targets, np.concatenate([effects - at_heads, at_heads]).ravel(), 4 * count).reshape(
            4, count
        )[:, 1:-1]

        tangent = steps[:, 1:] + steps[:, :-1]
        sideways = sums[:3] - tangent * ((sums[:3] * tangent).sum(axis=0) / ((tangent * tangent).sum(axis=0) + 1e-12))
        move = (steps[:, 1:] - steps[:, :-1] + sideways) / (2.5 + sums[3])
        band[:, 1:-1] += move * (_LONGEST_MOVE_M / np.maximum(lengths(move), _LONGEST_MOVE_M))
    return band
