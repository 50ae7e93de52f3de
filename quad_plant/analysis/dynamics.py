"""What the vehicle can do: its motor's step, its hover linearisation, its limits, and what each parameter is worth."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from flight_core.dual import jacobian, variables
from flight_core.quaternion import conjugate, multiply
from flight_core.rotors import each, rotors
from flight_core.signals import Rotors
from flight_core.table import leaf_names, leaves, rebuild
from flight_core.vector import ZERO
from quad_plant import model
from quad_plant.analysis.scalars import converted
from quad_plant.linear import OF_THE_BODY
from quad_plant.model import Motion, Quadrotor, State
from quad_plant.rollout import effectiveness, flown, hover_speed, hovering, rollout, torque_patterns

CHANNELS = {"roll rate": "ω_x", "pitch rate": "ω_y", "yaw rate": "ω_z", "vertical acceleration": "v_z"}
"""The coordinate that shows each."""

_FILE_KEYS = {
    "rotor_offset": "arm_length",
    "k_f": "thrust_coefficient",
    "k_m": "torque_coefficient",
    "max_speed": "top rotor speed",
    "tau": "motor_time_constant",
    "capacity": "battery_capacity",
    "sag": "battery_sag",
    "k_p": "power_coefficient",
}


class MotorStep(NamedTuple):
    time_s: np.ndarray
    speed: np.ndarray
    time_constant_s: float
    """When it had gone 1 - 1/e of the way."""


def motor_step(quad: Quadrotor) -> MotorStep:
    """Return a rotor's step response from stopped to the hover speed."""
    dt, hover = min(quad.tau / 40.0, model.LONGEST_STEP_S), hover_speed(quad)
    count = len(model.layout_of(quad).gain)
    start = State(hovering(quad)._replace(rotor_speeds=each(0.0, count)), 0.0)
    states = rollout(quad, start, [each(hover, count)] * round(6.0 * quad.tau / dt), dt)
    time_s, speed = dt * np.arange(len(states)), np.array([state.motion.rotor_speeds[0] for state in states])
    return MotorStep(time_s, speed, float(np.interp(-np.expm1(-1.0) * hover, speed, time_s)))


def eigenvalues(a: np.ndarray) -> np.ndarray:
    """Return the eigenvalues of a hover's A. It is triangular when its coordinates are in order, so all are real."""
    return np.sort(np.linalg.eigvals(a).real)


def controllability_rank(a: np.ndarray, b: np.ndarray) -> int:
    """Return the rank of [B, AB, ...], by elimination in fractions: its entries span too many decades for floats."""
    exact = np.vectorize(Fraction, otypes=[object])
    a, waiting, basis = exact(a), list(exact(b).T), dict[int, np.ndarray]()
    while waiting:
        column = waiting.pop()
        for pivot, known in basis.items():
            column = column - known * (column[pivot] / known[pivot])
        if pivots := [row for row, entry in enumerate(column) if entry]:
            basis[pivots[0]] = column
            waiting.append(a @ column)
    return len(basis)


def frequency_response(quad: Quadrotor, a: np.ndarray, b: np.ndarray, hertz: np.ndarray) -> dict[str, np.ndarray]:
    """Return the complex gain of each of CHANNELS, per rad/s of command on the rotor that does most for it."""
    s = 2j * np.pi * hertz
    gains = np.linalg.solve(s[:, None, None] * np.eye(len(a)) - a, np.broadcast_to(b, (len(s), *b.shape)))
    patterns = [*torque_patterns(quad), each(1.0, b.shape[1])]
    return {
        name: gains[:, OF_THE_BODY.index(shown)] @ np.array(pattern) * (s if shown == "v_z" else 1.0)
        for (name, shown), pattern in zip(CHANNELS.items(), patterns, strict=True)
    }


class Limits(NamedTuple):
    hover_speed: float
    thrust_to_weight: float
    climb: float
    """The acceleration from rest at the most thrust that comes with no torque."""
    angular: tuple[float, ...]
    """The acceleration about each axis with the rotors that help at full speed and the others stopped."""


def limits(quad: Quadrotor, share_used: float) -> Limits:
    x = hovering(quad, energy=share_used * quad.capacity)

    def rates_at(speeds: Rotors) -> Motion:
        return model.derivative(quad, x._replace(rotor_speeds=speeds), speeds, ZERO)

    busiest = max(x.rotor_speeds)
    climb = rates_at(rotors(quad.max_speed * (speed / busiest) for speed in x.rotor_speeds)).v_world.z
    angular = tuple(
        rates_at(rotors((quad.max_speed * (torques > 0.0)).tolist())).w_body[axis]
        for axis, torques in enumerate(effectiveness(quad)[:3])
    )
    return Limits(hover_speed(quad, x.energy), 1.0 + climb / quad.gravity, climb, angular)


def sensitivity(quad: Quadrotor, x: Motion, commands: list[Rotors], dt: float) -> dict[str, tuple[float, float]]:
    """Return how far the last position (m) and attitude (rad) move per relative change of each parameter."""
    names, values = leaf_names(quad), leaves(quad)
    factors = variables([1.0] * len(names))
    varied = (value * factor if np.isfinite(value) else value for value, factor in zip(values, factors, strict=True))
    end = flown(rebuild(quad, varied), x, commands, dt)
    turn = multiply(conjugate(converted(end.q_world_body, float)), end.q_world_body)[1:]
    moved = np.linalg.norm(jacobian(end.p_world, len(names)), axis=0)
    turned = 2.0 * np.linalg.norm(jacobian(turn, len(names)), axis=0)
    return {
        _FILE_KEYS.get(name, name): (float(metres), float(radians))
        for name, metres, radians in zip(names, moved, turned, strict=True)
        if name != "ground_z" and not name.startswith("layout")
    }
