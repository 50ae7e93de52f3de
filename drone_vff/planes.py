"""The velocity nearest to a wanted one that keeps a table of speed limits, n·u ≥ -s.

It minimises |u - wanted|² + W Σ min(n·u + s, 0)², where a vertical change may count for more than
a level one. Unlike an exact projection this has an answer when limits conflict, the middle of a
gap, and moves smoothly as the planes do: a setpoint that chatters would cost the vehicle its
thrust. Newton steps start from the last answer, and each stops just past the first limit that it
newly breaks, so they cannot cycle. Plain projections then remove the little that is left.
"""

from typing import NamedTuple

from flight_core.scalar import TINY, kernel, maximum, minimum, repeat, where
from flight_core.table import least_over, sum_over
from flight_core.vector import Vec3, add_scaled, all_finite, cross, dot, norm, scale, sub, times

_WEIGHT = 60.0
_NEWTON_STEPS = 5
_SETTLED_M_S = 0.01
_SMALL_MOVE_M_S = 0.3
"""After a whole step this short, the next tick's steps will do."""
_PROJECTIONS = 2
_ALLOWED_M_S = 0.02


class Plane(NamedTuple):
    normal: Vec3
    speed: float
    """The fastest that a velocity may close on it. If negative, it must leave."""


class _Moments(NamedTuple):
    """Σ n nᵀ and Σ slack n, over the limits that are broken."""

    xx: float
    xy: float
    xz: float
    yy: float
    yz: float
    zz: float
    x: float
    y: float
    z: float


@kernel
def slack(plane: Plane, velocity: Vec3) -> float:
    return plane.speed + dot(plane.normal, velocity)


@kernel
def _moments(plane: Plane, velocity: Vec3) -> _Moments:
    room, n = slack(plane, velocity), plane.normal
    x, y, z = scale(n, where(room < 0.0, 1.0, 0.0))
    return _Moments(x * n.x, x * n.y, x * n.z, y * n.y, y * n.z, z * n.z, x * room, y * room, z * room)


@kernel
def _newton_step(planes: Plane, wanted: Vec3, ease: Vec3, velocity: Vec3) -> Vec3:
    m = sum_over(_moments, planes, velocity)
    downhill = sub(times(ease, sub(wanted, velocity)), Vec3(m.x, m.y, m.z))
    a, b, c = Vec3(m.xx + ease.x, m.xy, m.xz), Vec3(m.xy, m.yy + ease.y, m.yz), Vec3(m.xz, m.yz, m.zz + ease.z)
    bc = cross(b, c)
    return scale(Vec3(dot(bc, downhill), dot(cross(c, a), downhill), dot(cross(a, b), downhill)), 1.0 / dot(a, bc))


class _Worst(NamedTuple):
    slack: float
    normal: Vec3


@kernel
def _worst(plane: Plane, velocity: Vec3) -> _Worst:
    return _Worst(slack(plane, velocity), plane.normal)


@kernel
def _free_share(plane: Plane, motion: tuple[Vec3, Vec3]) -> float:
    """Return how much of a move takes the velocity just past a limit that it now keeps."""
    room, closing = slack(plane, motion[0]), -dot(plane.normal, motion[1])
    return where(room < 0.0, 1.0, (room + _SETTLED_M_S) / maximum(closing, TINY))


@kernel
def nearest_within(planes: Plane, wanted: Vec3, guess: Vec3, vertical_cost: float) -> tuple[Vec3, Vec3]:
    """The answer, and the guess for next time."""
    ease = scale(Vec3(1.0, 1.0, vertical_cost), 1.0 / _WEIGHT)

    def newton(search: tuple[Vec3, bool]) -> tuple[Vec3, bool]:
        move = _newton_step(planes, wanted, ease, search[0])
        share = minimum(least_over(_free_share, planes, (search[0], move)), 1.0)
        return add_scaled(search[0], move, share), (share < 1.0) | (dot(move, move) > _SMALL_MOVE_M_S * _SMALL_MOVE_M_S)

    guess, _ = repeat(_NEWTON_STEPS, newton, (guess, all_finite(wanted)), lambda search: search[1])
    # The penalty leaves at most this much of a limit that does not conflict with another.
    residue = 2.0 * norm(times(ease, sub(wanted, guess)))

    def projection(search: tuple[Vec3, bool]) -> tuple[Vec3, bool]:
        room, normal = least_over(_worst, planes, search[0])
        outside = room < -_ALLOWED_M_S
        return where(outside, add_scaled(search[0], normal, minimum(-room - _ALLOWED_M_S, residue)), search[0]), outside

    velocity, _ = repeat(_PROJECTIONS, projection, (guess, True), lambda search: search[1])
    return velocity, guess
