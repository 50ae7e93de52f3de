"""A path that chases a moving target within limits of speed, acceleration and jerk.

    wanted velocity     = target's + root(position error, k/3.5, A/2)
    wanted acceleration = target's + root(velocity error, k, 0.7 J),  k = 1.5 J/A

where root(e, k, L) is k e near zero and, further out, the rate from which braking at L ends at
zero. The acceleration is limited to A and moves by at most J dt, so both limits hold whatever the
target does.
"""

from typing import NamedTuple

from flight_core.scalar import TINY, kernel, maximum, sqrt, where
from flight_core.vector import Vec3, add, limit_norm, norm, scale, sub

_MOST_GAIN = 5.0


class Limits(NamedTuple):
    acceleration: float
    jerk: float
    gain: float
    """The gain from velocity error to acceleration, in 1/s."""


def limits(acceleration: float, jerk: float) -> Limits:
    return Limits(acceleration, jerk, min(1.5 * jerk / acceleration, _MOST_GAIN))


@kernel
def _root(error: float, gain: float, braking: float) -> float:
    """Negative errors stay on the straight part."""
    knee = braking / (gain * gain)
    return where(error <= knee, gain * error, sqrt(maximum(braking * (2.0 * error - knee), 0.0)))


@kernel
def closing_speed(limit: Limits, gap: float) -> float:
    """The speed from which the path stops within the gap."""
    return _root(gap, limit.gain / 3.5, 0.5 * limit.acceleration)


@kernel
def approach(limit: Limits, error: Vec3) -> Vec3:
    size = norm(error)
    return scale(error, closing_speed(limit, size) / maximum(size, TINY))


@kernel
def wanted_acceleration(limit: Limits, error: Vec3, feed_forward: Vec3) -> Vec3:
    """Return the limited acceleration that closes a velocity error, with the feed-forward added."""
    size = norm(error)
    correction = scale(error, _root(size, limit.gain, 0.7 * limit.jerk) / maximum(size, TINY))
    return limit_norm(add(feed_forward, correction), limit.acceleration)


@kernel
def next_acceleration(limit: Limits, present: Vec3, wanted: Vec3, dt: float) -> Vec3:
    """Move the acceleration towards the wanted one at the most jerk, even after its limit has been lowered."""
    return add(present, limit_norm(sub(wanted, present), limit.jerk * dt))
