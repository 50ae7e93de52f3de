"""PX4's attitude loop: ω = K · 2 vec(q⁻¹ ⊗ q'), where q' has all the wanted tilt and part of the yaw.

Without an attitude setpoint or a valid attitude it passes on the source's body rates, or zero.
"""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.limits import ATTITUDE_GAINS
from flight_core.parameters import Parameter
from flight_core.quaternion import (
    Quat,
    conjugate,
    is_rotation,
    multiply,
    normalised,
    unrotate,
)
from flight_core.scalar import finite_or, kernel, where
from flight_core.signals import Odometry, Setpoint
from flight_core.trig import atan2, sin_cos
from flight_core.vector import UP, ZERO, Vec3, add_scaled, all_finite, limit_axes, scale, times

PARAMETERS = (
    *ATTITUDE_GAINS,
    Parameter("MC_YAW_P", 2.8, "1/s", 0.0, 15.0, "Yaw attitude gain"),
    Parameter("MC_YAW_WEIGHT", 0.4, "", 0.0, 1.0, "Priority of yaw against tilt in the attitude loop"),
    Parameter("MC_ROLLRATE_MAX", 220.0, "deg/s", 0.0, 1800.0, "Highest roll rate that may be commanded"),
    Parameter("MC_PITCHRATE_MAX", 220.0, "deg/s", 0.0, 1800.0, "Highest pitch rate that may be commanded"),
    Parameter("MC_YAWRATE_MAX", 200.0, "deg/s", 0.0, 1800.0, "Highest yaw rate that may be commanded"),
)

_UPSIDE_DOWN = 1e-9


class Params(NamedTuple):
    p: Vec3
    yaw_weight: float
    max_rate: Vec3


class Inputs(NamedTuple):
    state: Odometry
    attitude: Quat
    setpoint: Setpoint


class Outputs(NamedTuple):
    rates: Vec3


@kernel
def rates_for(params: Params, q: Quat, q_wanted: Quat, yaw_rate: float) -> Vec3:
    """The whole error is a tilt followed by a yaw of δ = 2 atan(z / w), and 1 - weight of that yaw is taken back.

    Upside down, δ is undefined and the whole error is used.
    """
    whole = multiply(conjugate(q), q_wanted)
    half_yaw = atan2(where(whole.w < 0.0, -whole.z, whole.z), abs(whole.w))
    half_yaw = where(whole.w * whole.w + whole.z * whole.z < _UPSIDE_DOWN, 0.0, half_yaw)
    sine, cosine = sin_cos((params.yaw_weight - 1.0) * half_yaw)
    e = multiply(whole, Quat(cosine, 0.0, 0.0, sine))
    leading = where(abs(e.w) > 1.2e-7, e.w, where(abs(e.x) > 1.2e-7, e.x, where(abs(e.y) > 1.2e-7, e.y, e.z)))
    error = scale(Vec3(e.x, e.y, e.z), where(leading < 0.0, -2.0, 2.0))
    gain = Vec3(params.p.x, params.p.y, params.p.z / where(params.yaw_weight > 1e-4, params.yaw_weight, 1.0))
    return limit_axes(add_scaled(times(gain, error), unrotate(q, UP), yaw_rate), params.max_rate)


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    q, source_rates = inputs.state.orientation, inputs.setpoint.rates
    rates = rates_for(params, q, normalised(inputs.attitude), finite_or(source_rates.z, 0.0))
    passed = where(all_finite(source_rates), limit_axes(source_rates, params.max_rate), ZERO)
    return state, Outputs(where(is_rotation(q) & is_rotation(inputs.attitude), rates, passed))


def configure(setup: Setup) -> Params:
    values, axes = setup.values, ("ROLL", "PITCH", "YAW")
    return Params(
        Vec3(*(values[f"MC_{axis}_P"] for axis in axes)),
        values["MC_YAW_WEIGHT"],
        Vec3(*(math.radians(values[f"MC_{axis}RATE_MAX"]) for axis in axes)),
    )


BLOCK = Block("attitude_controller", "attitude_hz", Inputs, Outputs, step, PARAMETERS, configure)
