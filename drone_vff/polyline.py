"""Shortens and rounds a path among spheres without giving up its clearance. A path is a (3, n) array."""

from typing import Any

import numpy as np

from drone_vff.obstacles import gap_to
from flight_core.scene import Sphere
from flight_core.vector import Vec3

CLIMB_COST = 2.0
"""A metre up or down costs as much as this many on the level."""
_RELAXATIONS = 8
_LONGEST_MOVE_M = 0.35
_BATCH = 30_000
"""The most pairs of a segment and a sphere in memory at once."""


def lengths(steps: np.ndarray, climb_cost: float = 1.0) -> Any:
    x, y, z = steps
    return np.sqrt(x * x + y * y + climb_cost * climb_cost * z * z)


def distances(path: np.ndarray) -> np.ndarray:
    """Of each point from the first, along the path."""
    return np.concatenate([[0.0], np.cumsum(lengths(path[:, 1:] - path[:, :-1]))])


def sampled(path: np.ndarray, marks: np.ndarray, at: np.ndarray) -> np.ndarray:
    return np.array([np.interp(at, marks, axis) for axis in path])


def subdivided(path: np.ndarray, spacing_m: float) -> np.ndarray:
    """The same line, corners kept, with no segment longer than the spacing."""
    corners = np.concatenate([[0.0], np.cumsum(np.floor(lengths(path[:, 1:] - path[:, :-1]) / spacing_m) + 1.0)])
    return sampled(path, corners, np.arange(corners[-1] + 1.0))


def _gap_rows(table: Sphere, starts: np.ndarray, ends: np.ndarray) -> Any:
    """Blocks of the matrix of each segment's gap to each sphere."""
    block = max(_BATCH // np.size(table.radius), 1)
    for first in range(0, starts.shape[1], block):
        rows = np.s_[:, first : first + block, None]
        yield first, gap_to(table, (Vec3(*starts[rows]), Vec3(*ends[rows])))


def clearances(table: Sphere, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return np.concatenate([gaps.min(axis=1) for _, gaps in _gap_rows(table, starts, ends)])


def shortened(table: Sphere, path: np.ndarray, enough_m: float) -> np.ndarray:
    """The shortest way by chords that each have enough clearance, or no less than the stretch that they replace."""
    path = subdivided(path, 3.0)
    last = path.shape[1] - 1
    strides = 1 << np.arange(last.bit_length() + 1)
    tails = np.arange(last)
    heads = np.minimum(tails + strides[:, None], last)
    starts, ends = np.tile(path[:, :-1], len(strides)), path[:, heads.ravel()]
    gaps = clearances(table, starts, ends).reshape(heads.shape)
    costs = lengths(ends - starts, CLIMB_COST).reshape(heads.shape)
    needed = np.minimum(gaps[0], enough_m) - 1e-3
    for level, stride in enumerate(strides[:-1], 1):
        needed = np.minimum(needed, needed[np.minimum(tails + stride, last - 1)])
        costs[level, gaps[level] < needed] = np.inf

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
    near = [
        (np.nonzero(gaps < preferred_m + 0.7), first) for first, gaps in _gap_rows(table, band[:, :-1], band[:, 1:])
    ]
    segments = np.concatenate([rows + first for (rows, _), first in near])
    spheres = np.concatenate([columns for (_, columns), _ in near])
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
