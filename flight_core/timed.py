"""Setpoints at given times, and the smooth way between them.

Between two positions the way is the cubic that meets their velocities, or the quintic if both have an acceleration.
Everything else changes linearly, as does the velocity along an axis that has no position.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from flight_core.quaternion import add_scaled_quat, conjugate, multiply, normalised
from flight_core.scalar import is_finite, kernel, where
from flight_core.signals import Setpoint
from flight_core.vector import ZERO, Vec3, add_scaled, all_finite, scale, set_or, sub


class Timed(NamedTuple):
    time_s: float
    setpoint: Setpoint


@kernel
def _hermite(start: Vec3, end: Vec3, span_s: float, u: float) -> Vec3:
    """Return one axis's position, velocity and acceleration at the share u of the way. Both ends are such triples."""
    c1, rise, end_slope = start.y * span_s, end.x - start.x, end.y * span_s
    c2 = 0.5 * start.z * span_s * span_s
    d, dv, da = rise - c1 - c2, end_slope - c1 - 2.0 * c2, end.z * span_s * span_s - 2.0 * c2
    quintic = (c2, 10.0 * d - 4.0 * dv + 0.5 * da, 7.0 * dv - 15.0 * d - da, 6.0 * d - 3.0 * dv + 0.5 * da)
    cubic = (3.0 * rise - 2.0 * c1 - end_slope, c1 + end_slope - 2.0 * rise, 0.0, 0.0)
    c2, c3, c4, c5 = where(is_finite(da), quintic, cubic)
    return Vec3(
        start.x + u * (c1 + u * (c2 + u * (c3 + u * (c4 + u * c5)))),
        (c1 + u * (2.0 * c2 + u * (3.0 * c3 + u * (4.0 * c4 + u * 5.0 * c5)))) / span_s,
        (2.0 * c2 + u * (6.0 * c3 + u * (12.0 * c4 + u * 20.0 * c5))) / (span_s * span_s),
    )


@kernel
def between(first: Timed, second: Timed, time_s: float) -> Setpoint:
    """Return the setpoint at a time between two points. Those with a position need a velocity."""
    a, b, span_s = first.setpoint, second.setpoint, second.time_s - first.time_s
    u = (time_s - first.time_s) / span_s

    def blend(start: Vec3, end: Vec3) -> Vec3:
        return add_scaled(start, sub(end, start), u)

    starts, ends = (map(Vec3, each.position, each.velocity, each.acceleration) for each in (a, b))
    curved = tuple(map(Vec3, *(_hermite(start, end, span_s, u) for start, end in zip(starts, ends, strict=True))))
    straight = (a.position, blend(a.velocity, b.velocity), blend(a.acceleration, b.acceleration))
    position, velocity, acceleration = map(set_or, curved, straight)
    shorter = where(multiply(conjugate(a.rotation), b.rotation).w < 0.0, -u, u)
    rotation = normalised(add_scaled_quat(add_scaled_quat(a.rotation, a.rotation, -u), b.rotation, shorter))
    return Setpoint(position, rotation, velocity, blend(a.rates, b.rates), acceleration)


def _gentler(before: float, after: float) -> float:
    """Return the harmonic mean of two slopes, or 0 at a turning point, so that a cubic overshoots neither end."""
    return 2.0 * before * after / (before + after) if before * after > 0.0 else 0.0


def with_velocities(points: Sequence[Timed]) -> list[Timed]:
    """Give each position that lacks one a velocity. The first and the last are then at rest."""
    slopes = [
        scale(sub(b.setpoint.position, a.setpoint.position), 1.0 / (b.time_s - a.time_s)) for a, b in pairwise(points)
    ]
    return [
        Timed(time_s, own._replace(velocity=set_or(own.velocity, Vec3(*map(_gentler, before, after)))))
        if all_finite(own.position)
        else Timed(time_s, own)
        for (time_s, own), (before, after) in zip(points, pairwise([ZERO, *slopes, ZERO]), strict=True)
    ]
