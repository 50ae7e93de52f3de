"""PX4's position loop: v = P (p_sp - p) + v_ff, limited so that the position term goes first."""

from typing import NamedTuple

from flight_core.limits import XY_SPEED_MAX
from flight_core.parameters import Parameter, Values
from flight_core.scalar import clip, kernel, maximum, sqrt, where
from flight_core.vector import (
    ZERO,
    Vec3,
    add,
    add_scaled,
    dot,
    horizontal,
    norm,
    scale,
    set_or,
    sub,
    times,
    unit,
    with_z,
)

SPEED_LIMITS = (
    XY_SPEED_MAX,
    Parameter("MPC_Z_VEL_MAX_UP", 3.0, "m/s", 0.1, 20.0, "Fastest climb"),
    Parameter("MPC_Z_VEL_MAX_DN", 1.5, "m/s", 0.1, 20.0, "Fastest descent"),
)
PARAMETERS = (
    Parameter("MPC_XY_P", 0.95, "1/s", 0.0, 10.0, "Horizontal position gain"),
    Parameter("MPC_Z_P", 1.0, "1/s", 0.0, 10.0, "Vertical position gain"),
    *SPEED_LIMITS,
)


class PositionGains(NamedTuple):
    p: Vec3
    max_xy: float
    max_up: float
    max_down: float


def position_gains(values: Values) -> PositionGains:
    p = Vec3(values["MPC_XY_P"], values["MPC_XY_P"], values["MPC_Z_P"])
    return PositionGains(p, values["MPC_XY_VEL_MAX"], values["MPC_Z_VEL_MAX_UP"], values["MPC_Z_VEL_MAX_DN"])


@kernel
def limit_sum(first: Vec3, second: Vec3, longest: float) -> Vec3:
    """first + second, with the second shortened so that the sum is no longer than `longest`."""
    both, direction = add(first, second), unit(second)
    along = dot(direction, first)
    room = sqrt(maximum(along * along - dot(first, first) + longest * longest, 0.0)) - along
    limited = where(norm(first) >= longest, scale(unit(first), longest), add_scaled(first, direction, room))
    return where(norm(both) <= longest, both, limited)


@kernel
def velocity_setpoint(gains: PositionGains, position: Vec3, position_sp: Vec3, feed_forward: Vec3) -> Vec3:
    """An unset axis of either setpoint adds nothing."""
    correction = set_or(times(gains.p, sub(position_sp, position)), ZERO)
    feed_forward = set_or(feed_forward, ZERO)
    level = limit_sum(horizontal(correction), horizontal(feed_forward), gains.max_xy)
    return with_z(level, clip(correction.z + feed_forward.z, -gains.max_down, gains.max_up))
