"""How fast a landing goes down, and whether an obstacle has stopped a take-off or a landing."""

from flight_core.scalar import clip, kernel, maximum, minimum, where
from flight_core.vector import Vec3, dot, horizontal, norm, unit

SLOW_BELOW_M, _FAST_ABOVE_M = 5.0, 10.0
"""PX4's MPC_LAND_ALT2 and MPC_LAND_ALT1."""
_SLOW_FACTOR = 1.5
"""A factor on the landing speed: the fastest touch-down with a height estimate up to SLOW_BELOW_M too high."""
_FUNNEL_M, _DRIFT_S = 0.3, 0.3
_NEAR_GROUND_M = 0.15
_PATIENCE_S = 10.0
_STANDING_WEIGHT = 5.0
"""Time without any motion counts this much against that patience."""
_NEARING_M_S = 0.2
_MOVING_M_S = 0.1


@kernel
def landing_speed(land_speed: float, max_down: float, height_m: float) -> float:
    high = clip((height_m - SLOW_BELOW_M) / (_FAST_ABOVE_M - SLOW_BELOW_M), 0.0, 1.0)
    slow = _SLOW_FACTOR * land_speed
    return minimum(clip(0.5 * height_m, land_speed, slow + high * maximum(max_down - slow, 0.0)), max_down)


@kernel
def funnel(from_spot: Vec3, velocity: Vec3, waited_s: float, dt: float) -> tuple[float, float]:
    """The share of its speed at which a landing goes down, and how long it has waited without getting nearer.

    It waits outside a funnel over its spot, but not for ever: the wind may be too strong, or it may be on the ground.
    """
    aside = horizontal(from_spot)
    drift = norm(aside) + _DRIFT_S * norm(horizontal(velocity))
    centred = clip(2.0 - 2.0 * drift / (_FUNNEL_M + 0.5 * maximum(from_spot.z, 0.0)), 0.0, 1.0)
    share = where((abs(from_spot.z) < _NEAR_GROUND_M) | (waited_s >= _PATIENCE_S), 1.0, centred)
    nearing = dot(unit(aside), velocity) < -_NEARING_M_S
    weight = where(nearing, 0.0, where(norm(velocity) < _MOVING_M_S, _STANDING_WEIGHT, 1.0))
    return share, waited_s + weight * (1.0 - share) * dt


@kernel
def is_held_back(wanted: Vec3, safe: Vec3, velocity: Vec3) -> bool:
    """Return whether the safety filter takes most of the wanted velocity away, and the vehicle makes no headway."""
    speed, along = norm(wanted), unit(wanted)
    return (speed > 2.0 * _MOVING_M_S) & (dot(safe, along) < 0.5 * speed) & (dot(velocity, along) < _MOVING_M_S)
