"""PX4's rate loop on the gyro: τ = K (P e + ∫ I e - D dω/dt) + FF ω_sp.

The derivative passes a Butterworth filter and the yaw torque a first-order one. A torque of 1 is
the most that the airframe can make about that axis.

While the gyro is invalid the loop gives only its integral and feed-forward. An invalid rate
setpoint counts as zero. A thrust of zero means motors off: no torque, and the integral is cleared.

The integral is also cleared when the ground holds the vehicle at a tilt. It would otherwise grow
until its torque took the thrust that the vehicle needs to leave the ground.
"""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.filters import Biquad, BiquadState, biquad_step, butterworth, smoothing_at
from flight_core.parameters import Parameter
from flight_core.scalar import clip, kernel, maximum, minimum, where
from flight_core.signals import Imu, Wrench
from flight_core.vector import NO_VECTOR, ZERO, Vec3, all_finite, limit_axes, norm, scale, sub, times, with_z

_AXES = ("ROLL", "PITCH", "YAW")


def _axis_parameters(axis: str, p: float, i: float, d: float) -> tuple[Parameter, ...]:
    name = axis.capitalize()
    return (
        Parameter(f"MC_{axis}RATE_P", p, "s/rad", 0.0, 20.0, f"{name} rate P gain"),
        Parameter(f"MC_{axis}RATE_I", i, "1/rad", 0.0, 50.0, f"{name} rate I gain"),
        Parameter(f"MC_{axis}RATE_D", d, "s²/rad", 0.0, 1.0, f"{name} rate D gain"),
        Parameter(f"MC_{axis}RATE_FF", 0.0, "s/rad", 0.0, 5.0, f"{name} rate feed-forward"),
        Parameter(f"MC_{axis}RATE_K", 1.0, "", 0.0, 10.0, f"Multiplies the {axis.lower()} rate P, I and D gains"),
        Parameter(f"MC_{axis[0]}R_INT_LIM", 0.3, "", 0.0, 1.0, f"Limit of the {axis.lower()} rate integral"),
    )


PARAMETERS = (
    *_axis_parameters("ROLL", 0.15, 0.2, 0.003),
    *_axis_parameters("PITCH", 0.15, 0.2, 0.003),
    *_axis_parameters("YAW", 0.2, 0.1, 0.0),
    Parameter("IMU_DGYRO_CUTOFF", 20.0, "Hz", 0.0, 1000.0, "Cutoff of the gyro derivative's filter; 0 is off"),
    Parameter("MC_YAW_TQ_CUTOFF", 2.0, "Hz", 0.0, 100.0, "Cutoff of the yaw torque's filter; 0 is off"),
)

_INTEGRAL_FADE_RAD_S = math.radians(400.0)
_FASTEST_RAD_S = Vec3(1e3, 1e3, 1e3)
"""Beyond any gyro. Clipping to it keeps garbage from overflowing the filters for good."""
_STILL_RAD_S, _PINNED_THRUST_SHARE, _PINNED_S = 0.05, 0.15, 0.3
"""A vehicle is pinned if it has not turned for so long, although torque has taken this share of its thrust."""


class AxisGains(NamedTuple):
    p: float
    i: float
    d: float
    ff: float
    k: float
    integral_limit: float


class Params(NamedTuple):
    roll: AxisGains
    pitch: AxisGains
    yaw: AxisGains
    derivative_filter: Biquad
    yaw_alpha: float
    max_torque: Vec3
    max_thrust: float
    dt: float


class State(NamedTuple):
    integral: Vec3
    derivative_filter: BiquadState
    yaw_torque: float
    last_gyro: Vec3
    pinned_s: float


class Inputs(NamedTuple):
    imu: Imu
    rates: Vec3
    thrust: Vec3
    unallocated: Wrench


class Outputs(NamedTuple):
    wrench: Wrench


@kernel
def axis_step(
    gains: AxisGains, integral: float, rate: float, rate_sp: float, acceleration: float, shortfall: float, dt: float
) -> tuple[float, float]:
    """The integral fades for large errors, and does not grow towards torque that was not allocated."""
    error = rate_sp - rate
    torque = gains.k * (gains.p * error - gains.d * acceleration) + integral + gains.ff * rate_sp
    error = where(shortfall > 0.0, minimum(error, 0.0), where(shortfall < 0.0, maximum(error, 0.0), error))
    fade = maximum(1.0 - error * error * (1.0 / (_INTEGRAL_FADE_RAD_S * _INTEGRAL_FADE_RAD_S)), 0.0)
    return clip(integral + fade * gains.k * gains.i * error * dt, -gains.integral_limit, gains.integral_limit), torque


@kernel
def _shortfall(params: Params, unallocated: Vec3) -> Vec3:
    """The unallocated torque on each axis where it is more than a thousandth of the most, else zero."""
    small = scale(params.max_torque, 1e-3)
    return Vec3(
        where(abs(unallocated.x) >= small.x, unallocated.x, 0.0),
        where(abs(unallocated.y) >= small.y, unallocated.y, 0.0),
        where(abs(unallocated.z) >= small.z, unallocated.z, 0.0),
    )


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    sensing = all_finite(inputs.imu.angular_velocity)
    measured = where(sensing, limit_axes(inputs.imu.angular_velocity, _FASTEST_RAD_S), NO_VECTOR)
    wanted = where(all_finite(inputs.rates), limit_axes(inputs.rates, _FASTEST_RAD_S), ZERO)
    rates = where(sensing, measured, wanted)
    change = scale(sub(measured, state.last_gyro), 1.0 / params.dt)
    derivative_filter, acceleration = biquad_step(
        params.derivative_filter, state.derivative_filter, where(all_finite(change), change, ZERO)
    )
    acceleration = where(sensing, acceleration, ZERO)

    short, dt = _shortfall(params, inputs.unallocated.torque), params.dt
    roll_integral, roll = axis_step(params.roll, state.integral.x, rates.x, wanted.x, acceleration.x, short.x, dt)
    pitch_integral, pitch = axis_step(params.pitch, state.integral.y, rates.y, wanted.y, acceleration.y, short.y, dt)
    yaw_integral, yaw = axis_step(params.yaw, state.integral.z, rates.z, wanted.z, acceleration.z, short.z, dt)
    yaw = state.yaw_torque + params.yaw_alpha * (yaw - state.yaw_torque)

    off = inputs.thrust.z <= 0.0
    starved = inputs.unallocated.force.z > _PINNED_THRUST_SHARE * inputs.thrust.z * params.max_thrust
    pinned_s = where(starved & (norm(measured) < _STILL_RAD_S), state.pinned_s + dt, 0.0)
    integral = where(off | (pinned_s > _PINNED_S), ZERO, Vec3(roll_integral, pitch_integral, yaw_integral))
    torque = where(off, ZERO, Vec3(roll, pitch, yaw))
    wrench = Wrench(with_z(ZERO, inputs.thrust.z * params.max_thrust), times(torque, params.max_torque))
    return State(integral, derivative_filter, torque.z, measured, pinned_s), Outputs(wrench)


def configure(setup: Setup) -> Params:
    values = setup.values

    def gains(axis: str) -> AxisGains:
        p, i, d, ff, k = (values[f"MC_{axis}RATE_{term}"] for term in ("P", "I", "D", "FF", "K"))
        return AxisGains(p, i, d, ff, k, values[f"MC_{axis[0]}R_INT_LIM"])

    roll, pitch, yaw = map(gains, _AXES)
    return Params(
        roll,
        pitch,
        yaw,
        butterworth(values["IMU_DGYRO_CUTOFF"], setup.dt),
        smoothing_at(values["MC_YAW_TQ_CUTOFF"], setup.dt),
        airframe.max_torque(values),
        airframe.full_thrust(values),
        setup.dt,
    )


def initial(setup: Setup) -> State:
    return State(ZERO, BiquadState(ZERO, ZERO), 0.0, NO_VECTOR, 0.0)


BLOCK = Block("rate_controller", "rate_hz", Inputs, Outputs, step, PARAMETERS + airframe.AIRFRAME, configure, initial)
