"""The output predictor: the filter's state brought from its horizon to now, without a step.

At each of the filter's steps the buffered increments carry its state to the present. What that moves is kept as a lag,
which dies away. What a reset moves is kept as an offset, which is worked off only while the vehicle travels, so a
hovering vehicle stays where it is. Both are known errors, and so are added to the covariance.
"""

from typing import NamedTuple

from drone_control.estimation.belief import (
    ATTITUDE,
    GYRO_BIAS,
    POSITION,
    VELOCITY,
    Triangle,
    matrix_of,
    packed,
    unpacked,
)
from drone_control.estimation.inertial import Increment, Motion, advanced
from drone_control.estimation.tuning import Tuning
from flight_core.estimation import LOST_VARIANCE, Covariance, Estimate
from flight_core.matrix import Matrix, blocks, diagonal, identity, outer, skew
from flight_core.quaternion import conjugate, from_small_rotation, multiply, rotate, to_small_rotation, unrotate
from flight_core.scalar import maximum, where
from flight_core.signals import Imu
from flight_core.vector import UP, ZERO, Vec3, add, add_scaled, cross, horizontal, limit_norm, norm, scale, sub

_TRAVELLING_M_S = 0.5


class Errors(NamedTuple):
    attitude: Vec3
    velocity: Vec3
    position: Vec3


class Spreads(NamedTuple):
    """Covariances along the world's axes."""

    attitude: Triangle
    velocity: Triangle
    """Of the velocity in the body frame, which an error of attitude also turns."""
    position: Triangle


class Output(NamedTuple):
    motion: Motion
    spreads: Spreads
    lag: Errors = Errors(ZERO, ZERO, ZERO)
    offset: Vec3 = ZERO


def spreads_of(p: Matrix, v_world: Vec3) -> Spreads:
    to_body = blocks([[skew(v_world), identity(3)]])
    velocity = to_body @ p[:POSITION, :POSITION] @ to_body.T
    return Spreads(
        packed(p[ATTITUDE:VELOCITY, ATTITUDE:VELOCITY]),
        packed(velocity),
        packed(p[POSITION:GYRO_BIAS, POSITION:GYRO_BIAS]),
    )


def moved_on(tuning: Tuning, output: Output, increment: Increment, bias: Imu) -> Output:
    """Return the output one IMU sample later."""
    motion = advanced(output.motion, increment, bias, tuning.gravity)
    flown_m = maximum(norm(horizontal(motion.v_world)) - _TRAVELLING_M_S, 0.0) * tuning.dt
    offset = sub(output.offset, limit_norm(output.offset, tuning.reset_share * flown_m))
    return Output(motion, output.spreads, Errors(*map(scale, output.lag, tuning.kept)), offset)


def corrected(output: Output, now: Motion, p_now: Matrix, shift: Vec3) -> Output:
    """Return the same output, about the filter's new state. `shift` is the part of its move that is a reset."""
    (q, v, p), lag = output.motion, output.lag
    lag = Errors(
        add(lag.attitude, to_small_rotation(multiply(q, conjugate(now.q_world_body)))),
        add(lag.velocity, sub(v, now.v_world)),
        add(add(lag.position, sub(p, now.p_world)), shift),
    )
    return Output(now, spreads_of(p_now, now.v_world), lag, sub(output.offset, shift))


def _covariance(matrix: Matrix) -> Covariance:
    return Covariance(*(entry for row in matrix.mirrored() for entry in row))


def estimate(tuning: Tuning, output: Output, imu: Imu, level_lost: bool, height_lost: bool) -> Estimate:
    """`imu` is the newest sample less its bias, which carries the state over that sample's own age."""
    (q, v, p), spreads, lag, age_s = output.motion, output.spreads, output.lag, tuning.imu_delay_s
    p_error, v_error = add(lag.position, output.offset), add(lag.velocity, cross(v, lag.attitude))
    p = add(add_scaled(p, v, age_s), p_error)
    v = add(add_scaled(v, add_scaled(rotate(q, imu.linear_acceleration), UP, -tuning.gravity), age_s), lag.velocity)
    q = multiply(
        multiply(from_small_rotation(lag.attitude), q), from_small_rotation(scale(imu.angular_velocity, age_s))
    )
    lost = diagonal([where(each, LOST_VARIANCE, 0.0) for each in (level_lost, level_lost, height_lost)])
    r = matrix_of(q)
    return Estimate(
        p,
        q,
        unrotate(q, v),
        imu.angular_velocity,
        _covariance(unpacked(spreads.position) + outer(p_error, p_error) + lost),
        _covariance(unpacked(spreads.attitude) + outer(lag.attitude, lag.attitude)),
        _covariance(r.T @ (unpacked(spreads.velocity) + outer(v_error, v_error)) @ r),
    )
