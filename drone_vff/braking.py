"""How hard a vehicle can brake, and so how fast it may close on a place where it has to stop."""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.limits import ATTITUDE_GAINS, THRUST_MAX, TILT_MAX, USABLE_THRUST, VELOCITY_GAIN
from flight_core.parameters import Values
from flight_core.scalar import kernel, minimum, sqrt

BRAKING_PARAMETERS = (VELOCITY_GAIN, *ATTITUDE_GAINS, THRUST_MAX, TILT_MAX, USABLE_THRUST, *airframe.AIRFRAME)


class Braking(NamedTuple):
    thrust_squared: float
    """(T_max / m)² - g²."""
    tilted: float
    """g tan(most tilt)."""
    gravity: float
    share: float
    lag_s: float
    approach_s: float


@kernel
def deceleration(braking: Braking, upward: float) -> float:
    """Return the braking that is counted on along a unit vector with this vertical part."""
    weight = braking.gravity * upward
    return braking.share * minimum(sqrt(weight * weight + braking.thrust_squared) - weight, braking.tilted)


@kernel
def stoppable_speed(braking: Braking, upward: float, distance_m: float) -> float:
    """sqrt((a τ)² + 2 a d) - a τ: braking at a from afar, and closing with the time constant τ at the last."""
    a = deceleration(braking, upward)
    gentle = a * braking.approach_s
    return sqrt(gentle * gentle + 2.0 * a * distance_m) - gentle


def spare_lift(values: Values) -> float:
    """The upward acceleration at full thrust."""
    most = values["MPC_THR_MAX"] * values[USABLE_THRUST.name]
    return float(values["gravity"] * (most / airframe.hover_share(values) - 1.0))


def braking_of(values: Values, dt: float, share: float, approach_s: float, torque_reserve: float) -> Braking:
    """`torque_reserve` is the share of the spare thrust that is kept for making torque."""
    gravity = values["gravity"]
    most = gravity + (1.0 - torque_reserve) * max(spare_lift(values), 0.0)
    slowest_tilt = max(min(values["MC_ROLL_P"], values["MC_PITCH_P"]), 0.1)
    return Braking(
        thrust_squared=max(most * most - gravity * gravity, 0.01),
        tilted=gravity * math.tan(math.radians(min(values["MPC_TILTMAX_AIR"], 45.0))),
        gravity=gravity,
        share=share,
        lag_s=1.0 / values["MPC_XY_VEL_P_ACC"] + 1.0 / slowest_tilt + values["motor_time_constant"] + dt,
        approach_s=approach_s,
    )
