"""Shortens and rounds a path among spheres without giving up its clearance. A path is an (n, 3) array."""

import itertools
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from drone_vff.obstacles import gap_to
from flight_core.scene import Sphere
from flight_core.vector import Vec3

_RELAXATIONS = 25
_LONGEST_MOVE_M = 0.25


def rows_of(table: Sphere, rows: Any) -> Sphere:
    return Sphere(Vec3(*np.array(table.center)[:, rows]), np.asarray(table.radius)[rows], 0.0)


def evenly(path: np.ndarray, spacing_m: float) -> np.ndarray:
    """The same line with points at equal distances along it, at most the spacing."""
    along = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
    wanted = np.linspace(0.0, along[-1], int(along[-1] / spacing_m) + 2)
    return np.column_stack([np.interp(wanted, along, axis) for axis in path.T])


def subdivided(path: np.ndarray, spacing_m: float) -> np.ndarray:
    """The same line, corners kept, with no segment longer than the spacing."""
    pieces = np.ceil(np.linalg.norm(np.diff(path, axis=0), axis=1) / spacing_m + 1e-9)
    corners = np.append(0.0, np.cumsum(pieces))
    return np.column_stack([np.interp(np.arange(corners[-1] + 1), corners, axis) for axis in path.T])


def _near(table: Sphere, path: np.ndarray, within_m: float) -> tuple[np.ndarray, Sphere]:
    """Pairs of a segment's index and a sphere, among them all that are within this distance."""
    half_m = 0.5 * np.linalg.norm(np.diff(path, axis=0), axis=1).max()
    found = cKDTree(0.5 * (path[:-1] + path[1:])).query_ball_point(
        np.transpose(table.center), table.radius + within_m + half_m
    )
    segments = np.fromiter(itertools.chain.from_iterable(found), dtype=np.intp)
    return segments, rows_of(table, np.repeat(np.arange(len(found)), [len(each) for each in found]))


def clearances(table: Sphere, path: np.ndarray, enough_m: float) -> np.ndarray:
    """Of each segment, up to `enough_m`."""
    segments, spheres = _near(table, path, enough_m)
    gaps = np.full(len(path) - 1, enough_m)
    np.minimum.at(gaps, segments, gap_to(spheres, (Vec3(*path[segments].T), Vec3(*path[segments + 1].T))))
    return gaps


def shortened(table: Sphere, path: np.ndarray, preferred_m: float) -> np.ndarray:
    """Takes each chord that has the preferred clearance, or no less than the stretch that it replaces."""
    path = subdivided(path, 1.0)
    gaps, last = clearances(table, path, preferred_m), len(path) - 1
    strides = np.unique(np.geomspace(1, last, 16).round().astype(int))
    kept = [0]
    while kept[-1] < last:
        here = kept[-1]
        ends = np.minimum(here + strides, last)
        chords = np.min(gap_to(table, (Vec3(*path[here]), Vec3(*path[ends].T[..., None]))), axis=1)
        good = chords >= np.minimum.accumulate(gaps[here:])[ends - here - 1] - 1e-3
        good[0] = True
        kept.append(ends[good][-1])
    return path[kept]


def relaxed(table: Sphere, path: np.ndarray, preferred_m: float, floor_m: float) -> np.ndarray:
    """An elastic band: tension rounds the corners, and spheres nearer than preferred push it sideways."""
    band = subdivided(path, 1.5)
    least_m = min(clearances(table, band, preferred_m).min(), 3.0 * floor_m)
    segments, spheres = _near(table, band, preferred_m + 1.0)
    centers = np.transpose(spheres.center)
    for _ in range(_RELAXATIONS):
        along, offset = band[segments + 1] - band[segments], band[segments] - centers
        fraction = np.clip(-(offset * along).sum(axis=1) / ((along * along).sum(axis=1) + 1e-12), 0.0, 1.0)[:, None]
        away = offset + fraction * along
        distance = np.linalg.norm(away, axis=1)
        gap = np.maximum(distance - spheres.radius, 0.01)
        weight = np.maximum(preferred_m / gap - 1.0, 0.0)
        push, stiffness = np.zeros_like(band), np.full(len(band), 2.5)
        for end, share in ((segments, 1.0 - fraction), (segments + 1, fraction)):
            np.add.at(push, end, share * away * (0.5 * weight / distance)[:, None])
            np.add.at(stiffness, end, share[:, 0] * 0.5 * (weight > 0.0) * preferred_m / gap**2)
        tangent = band[2:] - band[:-2]
        tangent /= np.linalg.norm(tangent, axis=1, keepdims=True) + 1e-12
        push = push[1:-1] - tangent * (push[1:-1] * tangent).sum(axis=1, keepdims=True)
        move = (band[2:] + band[:-2] - 2.0 * band[1:-1] + push) / stiffness[1:-1, None]
        band[1:-1] += move * np.minimum(1.0, _LONGEST_MOVE_M / (np.linalg.norm(move, axis=1, keepdims=True) + 1e-12))
    return band if clearances(table, band, preferred_m).min() >= min(least_m, floor_m) else path
