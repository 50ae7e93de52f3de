"""Three-vectors."""

from typing import NamedTuple

from flight_core.scalar import NAN, TINY, clip, finite_or, is_finite, kernel, maximum, sqrt, where


class Vec3(NamedTuple):
    x: float
    y: float
    z: float


ZERO = Vec3(0.0, 0.0, 0.0)
UP = Vec3(0.0, 0.0, 1.0)
NO_VECTOR = Vec3(NAN, NAN, NAN)


@kernel
def add(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x + b.x, a.y + b.y, a.z + b.z)


@kernel
def sub(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x - b.x, a.y - b.y, a.z - b.z)


@kernel
def scale(a: Vec3, k: float) -> Vec3:
    return Vec3(a.x * k, a.y * k, a.z * k)


@kernel
def add_scaled(a: Vec3, b: Vec3, k: float) -> Vec3:
    """a + k b."""
    return Vec3(a.x + b.x * k, a.y + b.y * k, a.z + b.z * k)


@kernel
def times(a: Vec3, b: Vec3) -> Vec3:
    """Multiply two vectors axis by axis."""
    return Vec3(a.x * b.x, a.y * b.y, a.z * b.z)


@kernel
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def norm(a: Vec3) -> float:
    return sqrt(dot(a, a))


@kernel
def unit(a: Vec3) -> Vec3:
    """The direction of a; zero for zero."""
    return scale(a, 1.0 / maximum(norm(a), TINY))


@kernel
def horizontal(a: Vec3) -> Vec3:
    return Vec3(a.x, a.y, 0.0)


@kernel
def with_z(a: Vec3, z: float) -> Vec3:
    return Vec3(a.x, a.y, z)


@kernel
def limit_norm(a: Vec3, longest: float) -> Vec3:
    length = norm(a)
    return where(length > longest, scale(a, longest / maximum(length, TINY)), a)


@kernel
def limit_axes(a: Vec3, limit: Vec3) -> Vec3:
    return Vec3(clip(a.x, -limit.x, limit.x), clip(a.y, -limit.y, limit.y), clip(a.z, -limit.z, limit.z))


@kernel
def all_finite(a: Vec3) -> bool:
    return is_finite(a.x + a.y + a.z)


@kernel
def set_or(a: Vec3, fallback: Vec3) -> Vec3:
    """Fill each unset axis from the fallback."""
    return Vec3(finite_or(a.x, fallback.x), finite_or(a.y, fallback.y), finite_or(a.z, fallback.z))


@kernel
def distance_to_segment(point: Vec3, start: Vec3, end: Vec3) -> float:
    along = sub(end, start)
    offset = sub(point, start)
    fraction = clip(dot(offset, along) * (1.0 / maximum(dot(along, along), TINY)), 0.0, 1.0)
    return norm(add_scaled(offset, along, -fraction))
