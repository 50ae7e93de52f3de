"""Open-loop flights of the model, and the distance between two of its states."""

import math
from collections.abc import Iterable

from flight_core.quaternion import LEVEL, Quat, conjugate, multiply
from flight_core.rotors import each
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3
from quad_plant import model
from quad_plant.kernels import kernels_of
from quad_plant.model import Motion, Quadrotor, State

GROUPS = {"position": "m", "velocity": "m/s", "attitude": "rad", "body rates": "rad/s", "rotor speeds": "rad/s"}
"""The parts of the state that `errors` compares, with their units."""


def longest_step(quad: Quadrotor) -> float:
    return min(model.LONGEST_STEP_S, quad.tau)


def hover_speed(quad: Quadrotor, energy: float = 0.0) -> float:
    return math.sqrt(quad.mass * quad.gravity / (4.0 * quad.k_f * model.sag_factor(quad, energy)))


def hovering(quad: Quadrotor, position: Vec3 = ZERO, energy: float = 0.0) -> Motion:
    return Motion(position, ZERO, LEVEL, ZERO, each(hover_speed(quad, energy)), energy)


def without_ground(quad: Quadrotor) -> Quadrotor:
    return quad._replace(ground_z=-math.inf)


def rollout(quad: Quadrotor, state: State, commands: Iterable[Rotors], dt: float, wind: Vec3 = ZERO) -> list[State]:
    """The start, and the state after each command."""
    states = [state]
    for command in commands:
        states.append(kernels_of(quad).step(quad, states[-1], command, wind, dt))
    return states


def flown(quad: Quadrotor, x: Motion, commands: Iterable[Rotors], dt: float, wind: Vec3 = ZERO) -> Motion:
    """The end of a flight that starts in the air."""
    return rollout(quad, State(x, 0.0), commands, dt, wind)[-1].motion


def attitude_error(a: Quat, b: Quat) -> float:
    """The angle between them. Unlike the arc cosine of a dot product, this resolves angles below 10⁻⁸ rad."""
    w, *axis = multiply(conjugate(a), b)
    return 2.0 * math.atan2(math.hypot(*axis), abs(w))


def errors(a: Motion, b: Motion) -> tuple[float, ...]:
    """Return the error in each of GROUPS: the largest of a component, or the angle between the attitudes."""
    p, v, _, w, speeds = (max(abs(i - j) for i, j in zip(x, y, strict=True)) for x, y in zip(a[:5], b[:5], strict=True))
    return p, v, attitude_error(a.q_world_body, b.q_world_body), w, speeds
