"""Open-loop flights of the model, and the distance between two of its states."""

import math
from collections.abc import Iterable

import numpy as np

from flight_core.quaternion import LEVEL, Quat, conjugate, multiply
from flight_core.rotors import rotors, sum_n, times_n
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3
from quad_plant import model
from quad_plant.kernels import kernels_of
from quad_plant.model import Motion, Quadrotor, State

GROUPS = {"position": "m", "velocity": "m/s", "attitude": "rad", "body rates": "rad/s", "rotor speeds": "rad/s"}
"""The parts of the state that `errors` compares, with their units."""


def longest_step(quad: Quadrotor) -> float:
    return min(model.LONGEST_STEP_S, quad.tau)


def effectiveness(quad: Quadrotor) -> np.ndarray:
    """Return the three torques and the thrust along z, in rows, for 1 N of k_f Ω² on each rotor."""
    gain = model.layout_of(quad).gain
    thrust = times_n(rotors(np.eye(len(gain))), gain)
    up = model.upward(quad, thrust)
    return np.array([*model.with_cant(quad, thrust, ZERO, model.upward_torque(quad, up, up, up))[1], sum_n(up)])


def torque_patterns(quad: Quadrotor) -> list[Rotors]:
    """Return, for each axis, the changes of thrust that turn the vehicle about it alone. The largest is 1."""
    columns = np.linalg.pinv(effectiveness(quad)).T[:3]
    return [rotors((np.round(column / np.abs(column).max(), 12) + 0.0).tolist()) for column in columns]


def _weight_shares(quad: Quadrotor) -> list[float]:
    """Return each rotor's k_f Ω² in a hover, over the weight."""
    return np.linalg.pinv(effectiveness(quad))[:, 3].tolist() if quad.layout else [0.25] * 4


def _speed(quad: Quadrotor, energy: float, share: float) -> float:
    return math.sqrt(share * quad.mass * quad.gravity / (quad.k_f * model.sag_factor(quad, energy)))


def hover_speed(quad: Quadrotor, energy: float = 0.0) -> float:
    """Return the root mean square of the rotor speeds in a hover."""
    shares = _weight_shares(quad)
    return _speed(quad, energy, sum(shares) / len(shares))


def hovering(quad: Quadrotor, position: Vec3 = ZERO, energy: float = 0.0) -> Motion:
    return Motion(position, ZERO, LEVEL, ZERO, rotors(_speed(quad, energy, x) for x in _weight_shares(quad)), energy)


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
