"""Velocity loop: a = a_ff + P e + I - D dv/dt, turned into a thrust and an attitude.

The thrust is projected on the present body z axis. Unless the setpoint gives a heading or a yaw
rate, the nose turns slowly towards the direction of flight.

A setpoint at the attitude or rate level passes through, and the loop restarts from the vehicle's
own heading afterwards. An inactive setpoint stops the motors. Without a valid state, a velocity
setpoint gets hover thrust and no attitude. So does a position without a velocity: the position
loop is closed before this block.
"""

import math
from typing import NamedTuple

from drone_control.thrust import ThrustLimits, attitude_for, saturate, thrust_for
from flight_core import airframe
from flight_core.block import Block, Setup
from flight_core.filters import low_pass, smoothing_at
from flight_core.limits import CLIMB_GAIN, THRUST_MAX, TILT_MAX, VELOCITY_GAIN
from flight_core.parameters import Parameter
from flight_core.quaternion import NO_ROTATION, Quat, is_rotation, yaw_of, z_axis
from flight_core.scalar import TINY, clip, is_finite, kernel, maximum, where, wrap_angle
from flight_core.signals import Odometry, Setpoint, at_velocity_level, is_active, is_valid, world_velocity
from flight_core.trig import atan2
from flight_core.vector import (
    ZERO,
    Vec3,
    add,
    add_scaled,
    all_finite,
    dot,
    horizontal,
    norm,
    scale,
    set_or,
    sub,
    times,
    with_z,
)

YAW_RATE_MAX = Parameter(
    "MPC_YAWRAUTO_MAX", 45.0, "deg/s", 0.0, 360.0, "How fast the heading setpoint turns; 0 holds it"
)
PARAMETERS = (
    VELOCITY_GAIN,
    Parameter("MPC_XY_VEL_I_ACC", 0.4, "1/s²", 0.0, 60.0, "Horizontal velocity I gain"),
    Parameter("MPC_XY_VEL_D_ACC", 0.2, "", 0.0, 2.0, "Horizontal velocity D gain"),
    Parameter("MPC_Y_VEL_P_SCALE", 1.0, "", 0.1, 10.0, "Velocity P gain along world y, over MPC_XY_VEL_P_ACC"),
    Parameter("MPC_Y_VEL_I_SCALE", 1.0, "", 0.0, 10.0, "Velocity I gain along world y, over MPC_XY_VEL_I_ACC"),
    Parameter("MPC_Y_VEL_D_SCALE", 1.0, "", 0.0, 10.0, "Velocity D gain along world y, over MPC_XY_VEL_D_ACC"),
    CLIMB_GAIN,
    Parameter("MPC_Z_VEL_I_ACC", 2.0, "1/s²", 0.0, 60.0, "Vertical velocity I gain"),
    Parameter("MPC_Z_VEL_D_ACC", 0.0, "", 0.0, 2.0, "Vertical velocity D gain"),
    Parameter("MPC_VELD_LP", 5.0, "Hz", 0.0, 50.0, "Cutoff of the velocity derivative's filter; 0 is off"),
    Parameter("MPC_THR_HOVER", 0.5, "", 0.01, 0.99, "Share of full thrust at which the vehicle hovers"),
    Parameter("MPC_THR_MIN", 0.12, "", 0.001, 0.9, "Least thrust in flight, as a share of full thrust"),
    THRUST_MAX,
    Parameter("MPC_THR_XY_MARG", 0.3, "", 0.0, 0.5, "Thrust kept for the horizontal when the vertical saturates"),
    TILT_MAX,
    Parameter("MPC_ACC_DECOUPLE", 1, "", 0, 1, "1 makes the tilt independent of the vertical acceleration"),
    YAW_RATE_MAX,
    *airframe.AIRFRAME,
)

_HEADING_SPEED_M_S = 1.0
"""Slower than this, the direction of flight is mostly gusts, and the heading is held."""
_HEADING_LEAD_RAD = 0.8
"""How far the heading setpoint may run ahead of a vehicle that has no yaw torque to spare."""


class VelocityGains(NamedTuple):
    p: Vec3
    i: Vec3
    d: Vec3
    limits: ThrustLimits


class Params(NamedTuple):
    gains: VelocityGains
    derivative_alpha: float
    max_yaw_rate: float
    dt: float


class State(NamedTuple):
    integral: Vec3
    velocity: Vec3
    acceleration: Vec3
    yaw_rad: float
    engaged: float


class Inputs(NamedTuple):
    state: Odometry
    setpoint: Setpoint


class Outputs(NamedTuple):
    attitude: Quat
    thrust: Vec3


@kernel
def velocity_step(
    gains: VelocityGains, integral: Vec3, error: Vec3, measured_acceleration: Vec3, feed_forward: Vec3, dt: float
) -> tuple[Vec3, Vec3, Vec3]:
    """PX4's velocity PID and anti-windup. Gives the new integral, the acceleration and the world thrust."""
    limits = gains.limits
    integral = with_z(integral, clip(integral.z, -limits.gravity, limits.gravity))
    wanted = add(feed_forward, sub(add(times(gains.p, error), integral), times(gains.d, measured_acceleration)))
    unlimited = thrust_for(limits, wanted)
    thrust = saturate(limits, unlimited)

    pinned = ((unlimited.z <= limits.least) & (error.z <= 0.0)) | ((unlimited.z >= limits.most) & (error.z >= 0.0))
    asked, given = horizontal(wanted), scale(horizontal(thrust), limits.gravity / limits.hover)
    unwinding = where(dot(asked, asked) > dot(given, given), 2.0 / maximum(gains.p.x, TINY), 0.0)
    error = with_z(add_scaled(error, sub(given, asked), unwinding), where(pinned, 0.0, error.z))
    return add_scaled(integral, times(gains.i, error), dt), wanted, thrust


@kernel
def _heading(params: Params, last_rad: float, actual_rad: float, setpoint: Setpoint, velocity: Vec3) -> float:
    moving = norm(horizontal(velocity)) > _HEADING_SPEED_M_S
    target = where(moving, atan2(velocity.y, velocity.x), last_rad)
    target = where(is_rotation(setpoint.rotation), yaw_of(setpoint.rotation), target)
    most = params.max_yaw_rate * params.dt
    turn = where(
        is_finite(setpoint.rates.z), setpoint.rates.z * params.dt, clip(wrap_angle(target - last_rad), -most, most)
    )
    lead = clip(wrap_angle(last_rad + turn - actual_rad), -_HEADING_LEAD_RAD, _HEADING_LEAD_RAD)
    return actual_rad + lead


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    sensed, setpoint, limits = inputs.state, inputs.setpoint, params.gains.limits
    velocity, yaw_now = world_velocity(sensed), yaw_of(sensed.orientation)
    last = where(state.engaged > 0.0, state, State(state.integral, velocity, ZERO, yaw_now, 1.0))

    acceleration = low_pass(
        last.acceleration, scale(sub(velocity, last.velocity), 1.0 / params.dt), params.derivative_alpha
    )
    integral, _, thrust = velocity_step(
        params.gains,
        last.integral,
        sub(setpoint.velocity, velocity),
        acceleration,
        set_or(setpoint.acceleration, ZERO),
        params.dt,
    )
    yaw_rad = _heading(params, last.yaw_rad, yaw_now, setpoint, velocity)
    projected = clip(dot(thrust, z_axis(sensed.orientation)), limits.least, limits.most)
    closed_loop = Outputs(attitude_for(thrust, yaw_rad), with_z(ZERO, projected))

    active, wanted = is_active(setpoint), at_velocity_level(setpoint)
    direct = clip(setpoint.acceleration.z * limits.hover / limits.gravity, 0.0, limits.most)
    collective = where(active, where(wanted, limits.hover, direct), 0.0)
    open_loop = Outputs(where(wanted, NO_ROTATION, setpoint.rotation), with_z(ZERO, collective))

    engaged = all_finite(setpoint.velocity) & is_valid(sensed) & all_finite(add(integral, thrust))
    resting = State(where(active, state.integral, ZERO), ZERO, ZERO, 0.0, 0.0)
    return where(engaged, State(integral, velocity, acceleration, yaw_rad, 1.0), resting), where(
        engaged, closed_loop, open_loop
    )


def configure(setup: Setup) -> Params:
    values = setup.values

    def axes(term: str) -> Vec3:
        x = values[f"MPC_XY_VEL_{term}_ACC"]
        return Vec3(x, x * values[f"MPC_Y_VEL_{term}_SCALE"], values[f"MPC_Z_VEL_{term}_ACC"])

    tilt_rad = math.radians(values["MPC_TILTMAX_AIR"])
    limits = ThrustLimits(
        hover=values["MPC_THR_HOVER"],
        least=values["MPC_THR_MIN"],
        most=values["MPC_THR_MAX"],
        xy_margin=values["MPC_THR_XY_MARG"],
        cos_tilt=math.cos(tilt_rad),
        sin_tilt=math.sin(tilt_rad),
        decouple=float(values["MPC_ACC_DECOUPLE"]),
        gravity=values["gravity"],
    )
    gains = VelocityGains(axes("P"), axes("I"), axes("D"), limits)
    return Params(
        gains, smoothing_at(values["MPC_VELD_LP"], setup.dt), math.radians(values["MPC_YAWRAUTO_MAX"]), setup.dt
    )


def initial(setup: Setup) -> State:
    return State(airframe.trim(setup.values, setup.scene), ZERO, ZERO, 0.0, 0.0)


BLOCK = Block("velocity_controller", "position_hz", Inputs, Outputs, step, PARAMETERS, configure, initial)
