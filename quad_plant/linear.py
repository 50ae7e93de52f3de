"""The model's Jacobians in free flight, exact to rounding: its own kernels, run on dual numbers.

A deviation from a nominal state has 12 coordinates, and one for each rotor: δp and δv in the world, δθ in the body with
q = q̄ ⊗ exp(δθ / 2), δω and δΩ. The energy drawn is taken as it is in the nominal state.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from flight_core.dual import jacobian, variables
from flight_core.quaternion import Quat, conjugate, from_small_rotation, multiply
from flight_core.rotors import add_scaled_n, rotors
from flight_core.signals import Rotors
from flight_core.table import leaves, rebuild
from flight_core.vector import Vec3, add, scale
from quad_plant.kernels import kernels_of
from quad_plant.model import Motion, Quadrotor
from quad_plant.rollout import flown, longest_step, without_ground

OF_THE_BODY = tuple(f"{part}_{axis}" for part in ("p", "v", "θ", "ω") for axis in "xyz")


class Linearization(NamedTuple):
    """δẋ = A δx + B δu, and δx(t + dt) = Ad δx(t) + Bd δu, about the flight from the state to `next`."""

    A: np.ndarray
    B: np.ndarray
    Ad: np.ndarray
    Bd: np.ndarray
    dt: float
    next: Motion


def coordinate_names(x: Motion) -> tuple[str, ...]:
    return (*OF_THE_BODY, *(f"Ω_{index}" for index in range(len(x.rotor_speeds))))


def displaced(x: Motion, delta: Sequence[float]) -> Motion:
    """The state at this deviation from x. The rotation is that of exp(δθ / 2) up to third order."""
    p, v, theta, w = (Vec3(*delta[first : first + 3]) for first in range(0, 12, 3))
    q = multiply(x.q_world_body, from_small_rotation(theta))
    speeds = add_scaled_n(x.rotor_speeds, rotors(delta[12:]), 1.0)
    return Motion(add(x.p_world, p), add(x.v_world, v), q, add(x.w_body, w), speeds, x.energy)


def deviation(x: Motion, nominal: Motion) -> np.ndarray:
    """The inverse of `displaced`, for attitudes less than a half turn apart."""
    w, *axis = multiply(conjugate(nominal.q_world_body), x.q_world_body)
    theta = scale(Vec3(*axis), 2.0 / w)
    return np.subtract(leaves(coordinates(x, theta)), leaves(coordinates(nominal, Vec3(0.0, 0.0, 0.0))))


def coordinates(x: Motion, theta: Vec3) -> tuple[Any, ...]:
    return x.p_world, x.v_world, theta, x.w_body, x.rotor_speeds


def turn(nominal: Quat, q: Quat) -> Vec3:
    """2 vec(q̄* ⊗ q), which is δθ to first order, and is linear in each argument."""
    return scale(Vec3(*multiply(conjugate(nominal), q)[1:]), 2.0)


def _value(x: Motion) -> Motion:
    return rebuild(x, map(float, leaves(x)))


def _varied(x: Motion, command: Rotors) -> tuple[Motion, Rotors]:
    states = len(coordinate_names(x))
    delta = variables([0.0] * states + list(command))
    return displaced(x, delta[:states]), rotors(delta[states:])


def _split(varied: tuple[Any, ...]) -> tuple[np.ndarray, np.ndarray]:
    states = len(leaves(varied))
    both = jacobian(varied, states + len(varied[-1])) + 0.0  # No negative zeros.
    return both[:, :states], both[:, states:]


def continuous(quad: Quadrotor, x: Motion, command: Rotors, wind: Vec3) -> tuple[np.ndarray, np.ndarray]:
    """A and B. The nominal attitude turns too, so δθ̇ has a term from each factor of q̄* ⊗ q."""
    varied, varied_command = _varied(x, command)
    rate = kernels_of(quad).derivative(quad, varied, varied_command, wind)
    turning = add(turn(x.q_world_body, rate.q_world_body), turn(_value(rate).q_world_body, varied.q_world_body))
    return _split(coordinates(rate, turning))


def discrete(
    quad: Quadrotor, x: Motion, command: Rotors, wind: Vec3, dt: float
) -> tuple[np.ndarray, np.ndarray, Motion]:
    """Ad, Bd and the nominal end of as few equal steps as make up dt."""
    steps = substeps(quad, dt)
    varied, varied_command = _varied(x, command)
    end = flown(without_ground(quad), varied, [varied_command] * steps, dt / steps, wind)
    nominal = _value(end)
    return *_split(coordinates(end, turn(nominal.q_world_body, end.q_world_body))), nominal


def substeps(quad: Quadrotor, dt: float) -> int:
    return max(math.ceil(dt / longest_step(quad) - 1e-9), 1)


def linearize(quad: Quadrotor, x: Motion, command: Rotors, wind: Vec3, dt: float) -> Linearization:
    a_discrete, b_discrete, end = discrete(quad, x, command, wind, dt)
    return Linearization(*continuous(quad, x, command, wind), a_discrete, b_discrete, dt, end)
