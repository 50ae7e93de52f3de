"""Strapdown navigation: the IMU's samples are summed into increments, and an increment moves a state on."""

from typing import NamedTuple

from flight_core.quaternion import LEVEL, Quat, from_small_rotation, multiply, normalised, rotate
from flight_core.signals import Imu
from flight_core.vector import UP, ZERO, Vec3, add, add_scaled, cross, dot, scale


class Motion(NamedTuple):
    q_world_body: Quat
    v_world: Vec3
    p_world: Vec3


class Increment(NamedTuple):
    """What the IMU measured over a stretch of time, in the body frame at its start, with gravity and biases left in."""

    turn: Quat
    velocity: Vec3
    position: Vec3
    seconds: float
    turn_variance: float
    """With the next, the error that this stretch has beyond the IMU's usual noise."""
    velocity_variance: float
    clipped: Vec3
    """By axis, how many of its samples were at the accelerometer's limit."""


NOTHING = Increment(LEVEL, ZERO, ZERO, 0.0, 0.0, 0.0, ZERO)
UNBIASED = Imu(ZERO, ZERO)


def between(first: Imu, second: Imu, dt: float) -> Increment:
    """Integrate between two samples, through which the rates and the force change evenly."""
    (w0, f0), (w1, f1) = first, second
    angle = add_scaled(scale(add(w0, w1), 0.5 * dt), cross(w0, w1), dt * dt / 12.0)
    turn = from_small_rotation(scale(angle, 1.0 + dot(angle, angle) / 12.0))  # The series of 2 tan(θ/2).
    f1 = rotate(turn, f1)
    return Increment(
        turn, scale(add(f0, f1), 0.5 * dt), scale(add_scaled(f1, f0, 2.0), dt * dt / 6.0), dt, 0.0, 0.0, ZERO
    )


def joined(first: Increment, second: Increment) -> Increment:
    return Increment(
        multiply(first.turn, second.turn),
        add(first.velocity, rotate(first.turn, second.velocity)),
        add(add_scaled(first.position, first.velocity, second.seconds), rotate(first.turn, second.position)),
        first.seconds + second.seconds,
        first.turn_variance + second.turn_variance,
        first.velocity_variance + second.velocity_variance,
        add(first.clipped, second.clipped),
    )


def advanced(motion: Motion, increment: Increment, bias: Imu, gravity: float) -> Motion:
    (q, v, p), t = motion, increment.seconds
    untwist = scale(bias.angular_velocity, -t)
    dv = add_scaled(
        add_scaled(increment.velocity, cross(untwist, increment.velocity), 0.5), bias.linear_acceleration, -t
    )
    dp = add_scaled(increment.position, bias.linear_acceleration, -0.5 * t * t)
    return Motion(
        normalised(multiply(multiply(q, increment.turn), from_small_rotation(untwist))),
        add_scaled(add(v, rotate(q, dv)), UP, -gravity * t),
        add_scaled(add(add_scaled(p, v, t), rotate(q, dp)), UP, -0.5 * gravity * t * t),
    )
