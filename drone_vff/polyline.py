"""Shortens and rounds a path among spheres without giving up its clearance.

A path is a (3, n) array, and spheres are the columns of an array whose rows are x, y, z and radius.
A sweep plans a route for each flight, and most of that time is NumPy's cost for each call, so the calls are few.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from flight_core.scalar import TINY

_RELAXATIONS = 8
_BATCH = 30_000
"""The most pairs of a segment and a sphere in memory at once."""
_SLAB = 48
# NumPy would convert a Python float anew in each call, which is half the cost of a call on a small array.
_ZERO, _HALF, _ONE, _TINY = map(np.array, (0.0, 0.5, 1.0, TINY))
_LONGEST_MOVE_M, _LEAST_GAP_M, _LEAST_SQUARE, _TENSION = map(np.array, (0.35, 0.01, 1e-12, 2.5))


def dots(a: np.ndarray, b: np.ndarray) -> Any:
    products = a * b
    total = products[0] + products[1]
    total += products[2]
    return total


def lengths(steps: np.ndarray, climb_cost: float = 1.0) -> Any:
    if climb_cost == 1.0:
        return np.sqrt(dots(steps, steps))
    x, y, z = steps[0], steps[1], steps[2]
    return np.sqrt(x * x + y * y + climb_cost * climb_cost * z * z)


def distances(path: np.ndarray) -> np.ndarray:
    """Return the distance of each point from the first, along the path."""
    return _running_sums(lengths(path[:, 1:] - path[:, :-1]))


def _running_sums(terms: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(terms) + 1)
    np.add.accumulate(terms, out=sums[1:])
    return sums


def sampled(path: np.ndarray, marks: np.ndarray, at: np.ndarray) -> np.ndarray:
    return np.array([np.interp(at, marks, path[axis]) for axis in range(3)])


def subdivided(path: np.ndarray, spacing_m: float) -> np.ndarray:
    """Return the same line, corners kept, with no segment longer than the spacing."""
    corners = _running_sums(np.floor(lengths(path[:, 1:] - path[:, :-1]) / spacing_m) + _ONE)
    return sampled(path, corners, np.arange(corners[-1] + 1.0))


def gaps_to(spheres: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Any:
    """Return each segment's gap to its sphere. The arrays broadcast, and the bits are those of the kernel `gap_to`."""
    along, offset = ends - starts, spheres[:3] - starts
    fraction = dots(offset, along)
    fraction *= _ONE / np.maximum(dots(along, along), _TINY)
    offset -= along * fraction.clip(_ZERO, _ONE, out=fraction)
    return lengths(offset) - spheres[3]


def near_box(spheres: np.ndarray, low: np.ndarray, high: np.ndarray, within_m: float) -> np.ndarray:
    """Return the numbers of the spheres that come this near to a box."""
    centers = spheres[:3]
    outside = np.maximum(np.maximum(low[:, None] - centers, centers - high[:, None]), _ZERO)
    return np.asarray((lengths(outside) <= spheres[3] + within_m).nonzero()[0])


def near_path(spheres: np.ndarray, path: np.ndarray, within_m: float) -> np.ndarray:
    """Return the spheres that come this near to the box around a path."""
    return spheres.take(near_box(spheres, path.min(axis=1), path.max(axis=1), within_m), axis=1)


def _gap_blocks(
    spheres: np.ndarray, starts: np.ndarray, ends: np.ndarray, within_m: float, wanted: Callable[[], Any]
) -> Iterator[tuple[np.ndarray, np.ndarray, Any]]:
    """Yield some segments, some spheres and their matrix of gaps, until all pairs that may be this near have come.

    The spheres come in slabs along the path. Before each, `wanted` says which segments still matter.
    """
    centers, reaches_m = spheres[:3], spheres[3] + within_m + 1e-3
    low, high = np.minimum(starts, ends), np.maximum(starts, ends)
    order = centers[(high.max(axis=1) - low.min(axis=1)).argmax()].argsort()
    for slab in np.array_split(order, -(-len(order) // _SLAB)):
        least = (centers[:, slab] - reaches_m[slab]).min(axis=1, keepdims=True)
        most = (centers[:, slab] + reaches_m[slab]).max(axis=1, keepdims=True)
        segments = np.flatnonzero(((low <= most) & (high >= least)).all(axis=0) & wanted())
        for first in range(0, len(segments), block := max(_BATCH // len(slab), 1)):
            rows = segments[first : first + block]
            yield rows, slab, _gap_matrix(spheres.take(slab, axis=1), starts.take(rows, 1), ends.take(rows, 1))


def _gap_matrix(spheres: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Any:
    """Return the gaps, with a row for each segment. NumPy is quicker with the longer axis innermost."""
    if starts.shape[1] > spheres.shape[1]:
        return gaps_to(spheres[:, :, None], starts[:, None], ends[:, None]).T
    return gaps_to(spheres[:, None], starts[:, :, None], ends[:, :, None])


def clearances(
    spheres: np.ndarray, starts: np.ndarray, ends: np.ndarray, most_m: float, blocked_m: Any = -np.inf
) -> Any:
    """Each segment's least gap, up to `most_m`. Once one is under its `blocked_m`, no smaller gap need be found."""
    if spheres.shape[1] * starts.shape[1] <= _BATCH:
        return np.minimum.reduce(_gap_matrix(spheres, starts, ends), axis=1, initial=most_m)
    least_m = np.full(starts.shape[1], most_m)
    for rows, _, gaps in _gap_blocks(spheres, starts, ends, most_m, lambda: least_m >= blocked_m):
        least_m[rows] = np.minimum(least_m[rows], gaps.min(axis=1))
    return least_m


def _near_pairs(spheres: np.ndarray, starts: np.ndarray, ends: np.ndarray, within_m: float) -> tuple[np.ndarray, ...]:
    """Segments and spheres that are nearer than this, in the order of both."""
    if (count := spheres.shape[1]) * starts.shape[1] <= _BATCH:
        return np.divmod((_gap_matrix(spheres, starts, ends) < within_m).ravel().nonzero()[0], count)
    pairs = [np.empty(0, int)]
    for rows, slab, gaps in _gap_blocks(spheres, starts, ends, within_m, lambda: True):
        down, across = np.nonzero(gaps < within_m)
        pairs.append(rows[down] * count + slab[across])
    return np.divmod(np.sort(np.concatenate(pairs)), count)


@lru_cache(64)
def _chords(last: int) -> tuple[np.ndarray, np.ndarray, list[list[tuple[int, int]]]]:
    """Return the tails and heads of chords over 1, 2, 4... segments, and by tail each one's number and head.

    The first chords are the segments themselves.
    """
    strides = [1 << power for power in range(last.bit_length() + 1)]
    pairs = dict.fromkeys((tail, min(tail + stride, last)) for stride in strides for tail in range(last))
    by_tail: list[list[tuple[int, int]]] = [[] for _ in range(last)]
    for chord, (tail, head) in enumerate(pairs):
        by_tail[tail].append((chord, head))
    tails, heads = np.array(list(pairs)).T.copy()
    return tails, heads, by_tail


def shortened(spheres: np.ndarray, path: np.ndarray, enough_m: float, climb_cost: float) -> np.ndarray:
    """The shortest way by chords that each have enough clearance, or no less than the stretch that they replace."""
    path = subdivided(path, 3.0)
    spheres, last = near_path(spheres, path, enough_m + 1e-3), path.shape[1] - 1
    tails, heads, by_tail = _chords(last)
    starts, ends = path.take(tails, axis=1), path.take(heads, axis=1)
    is_small = spheres.shape[1] * len(tails) <= _BATCH
    first = len(tails) if is_small else last
    gaps = clearances(spheres, starts[:, :first], ends[:, :first], enough_m)
    needed_m = np.minimum.reduceat(np.append(gaps[:last], 0.0), np.array([tails, heads]).T.ravel())[::2] - 1e-3
    if not is_small:
        gaps = np.append(gaps, clearances(spheres, starts[:, last:], ends[:, last:], enough_m, needed_m[last:]))
    costs = np.where(gaps < needed_m, np.inf, lengths(ends - starts, climb_cost)).tolist()

    to_go, following = [np.inf] * last + [0.0], list(range(1, last + 1))
    for tail in range(last - 1, -1, -1):
        for chord, head in by_tail[tail]:
            if (cost := costs[chord] + to_go[head] + 1e-6) < to_go[tail]:
                to_go[tail], following[tail] = cost, head
    kept = [0]
    while kept[-1] < last:
        kept.append(following[kept[-1]])
    return path.take(kept, axis=1)


def relaxed(spheres: np.ndarray, band: np.ndarray, preferred_m: float) -> np.ndarray:
    """An elastic band: tension rounds the corners, and spheres nearer than preferred push it sideways."""
    spheres = near_path(spheres, band, preferred_m + 0.71)
    segments, pushing = _near_pairs(spheres, band[:, :-1], band[:, 1:], preferred_m + 0.7)
    spheres, band, count = spheres.take(pushing, axis=1), band.copy(), band.shape[1]
    centers, radii = spheres[:3], spheres[3]
    preferred, stiffness = np.array(preferred_m), np.array(0.5 / preferred_m)
    # Each pair acts on both ends of its segment, with a push along three axes and a stiffness.
    targets = np.array([segments, segments + 1])[:, None] + count * np.arange(4)[:, None]
    tails, heads, targets = targets[0, :3], targets[1, :3], targets.ravel()
    effects = np.empty((2, 4, len(segments)))
    at_tails, at_heads, pushes, stiffnesses = effects[0], effects[1], effects[0, :3], effects[0, 3]
    # Flat arrays are quicker. They make a step from the end of one axis to the start of the next, which moves nothing.
    points, weights, steps = band.ravel(), effects.ravel(), np.zeros(3 * count + 1)
    before, after = steps[:-1].reshape(3, count), steps[1:].reshape(3, count)
    inner_steps, later, earlier, inner = steps[1:-1], points[1:], points[:-1], band[:, 1:-1]
    for _ in range(_RELAXATIONS):
        np.subtract(later, earlier, inner_steps)
        along, offset = steps[heads], points[tails] - centers
        fraction = np.minimum(np.maximum(-dots(offset, along) / (dots(along, along) + _LEAST_SQUARE), _ZERO), _ONE)
        away = offset + fraction * along
        distance = lengths(away)
        tightness = preferred / np.maximum(distance - radii, _LEAST_GAP_M)
        np.multiply(away, _HALF * np.maximum(tightness - _ONE, _ZERO) / distance, pushes)
        np.multiply(np.where(tightness > _ONE, tightness * tightness, _ZERO), stiffness, stiffnesses)
        at_tails -= np.multiply(at_tails, fraction, at_heads)
        sums = np.bincount(targets, weights, 4 * count).reshape(4, count)

        tangent, push = after + before, sums[:3]
        sideways = push - tangent * (dots(push, tangent) / (dots(tangent, tangent) + _LEAST_SQUARE))
        move = (after - before + sideways) / (_TENSION + sums[3])
        move *= _LONGEST_MOVE_M / np.maximum(lengths(move), _LONGEST_MOVE_M)
        inner += move[:, 1:-1]
    return band
