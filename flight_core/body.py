"""A vehicle's shape for collisions, and the gap between two such shapes."""

from typing import NamedTuple

from flight_core.quaternion import rotate
from flight_core.scalar import TINY, clip, kernel, maximum
from flight_core.signals import Odometry, world_velocity
from flight_core.vector import ZERO, Vec3, add_scaled, distance_to_segment, dot, sub

_FORWARD = Vec3(1.0, 0.0, 0.0)


class Body(NamedTuple):
    """All points within `radius_m` of a stretch of the body's x axis: a sphere, or a boat's hull."""

    radius_m: float
    half_length_m: float = 0.0


@kernel
def gap_between(a: Body, at_a: Odometry, b: Body, at_b: Odometry, dt: float) -> float:
    """Return the least gap between two bodies in the last dt, so that no speed can skip a contact."""
    along_a, along_b = rotate(at_a.orientation, _FORWARD), rotate(at_b.orientation, _FORWARD)
    apart, cosine = sub(at_a.position, at_b.position), dot(along_a, along_b)
    on_a, on_b = dot(apart, along_a), dot(apart, along_b)
    # The nearest points of the two axes, each in turn kept within its body.
    s = clip((cosine * on_b - on_a) / maximum(1.0 - cosine * cosine, TINY), -a.half_length_m, a.half_length_m)
    t = clip(on_b + cosine * s, -b.half_length_m, b.half_length_m)
    s = clip(cosine * t - on_a, -a.half_length_m, a.half_length_m)
    nearest = add_scaled(add_scaled(apart, along_a, s), along_b, -t)
    before = add_scaled(nearest, sub(world_velocity(at_a), world_velocity(at_b)), -dt)
    return distance_to_segment(ZERO, before, nearest) - a.radius_m - b.radius_m
