"""How exact the integration is: against the step size, at the stability limit, and in narrower numbers."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from flight_core.quaternion import from_angles
from flight_core.rotors import add_scaled_n, rotors, scale_n
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3
from quad_plant import model
from quad_plant.analysis.scalars import SCALARS, Scalar, converted
from quad_plant.detailed import runge_kutta
from quad_plant.invariants import violation
from quad_plant.model import Motion, Quadrotor, State
from quad_plant.rollout import errors, flown, hover_speed, hovering, longest_step, rollout, torque_patterns

ORDER_BAND = (3.7, 4.4)
RK4_LIMIT = 2.785293563405282
"""The real root of 1 - z + z²/2 - z³/6 + z⁴/24 = 1."""
UNEVEN = Rotors(1.05, 0.97, 1.02, 0.96)
"""A command that turns the vehicle about every axis, as shares of the hover speed."""
FINEST = 1024
CRUISE_M_S = 3.0
_HALVINGS = 6
_ABOVE_ROUNDOFF = 1e3
_HOVER_S = 0.05
_DEEP_M = -1e6
"""A ground that is out of reach, and that every scalar type can hold."""


class Convergence(NamedTuple):
    steps_s: np.ndarray
    errors: np.ndarray
    """A row for each step size, and a column for each group of the state."""
    floors: np.ndarray
    """Each group's floor of error, 1000 roundings of its size. Smaller errors say nothing of the method."""

    def orders(self, group: int) -> np.ndarray:
        """Return the orders between neighbouring step sizes, while the error is above the floor."""
        return np.asarray(-np.diff(np.log2(self._above_floor(group))))

    def fitted_order(self, group: int) -> float:
        """The least-squares slope; NaN if fewer than two errors are above the floor."""
        telling = np.log2(self._above_floor(group))
        return float(-np.polyfit(range(len(telling)), telling, 1)[0]) if len(telling) > 1 else math.nan

    def _above_floor(self, group: int) -> np.ndarray:
        column = self.errors[:, group]
        return np.asarray(column[np.logical_and.accumulate(column > self.floors[group])])


def uneven_command(quad: Quadrotor) -> Rotors:
    return rotors(speed * share for speed, share in zip(hovering(quad).rotor_speeds, itertools.cycle(UNEVEN)))


def tumbling(quad: Quadrotor) -> Motion:
    """No part of the airspeed is near zero, where quadratic drag has a kink that would lower the order."""
    return hovering(quad)._replace(v_world=Vec3(3.0, -2.0, 1.5), w_body=Vec3(2.0, -1.0, 3.0))


def cruising(quad: Quadrotor) -> Motion:
    return hovering(quad)._replace(v_world=Vec3(CRUISE_M_S, 0.0, 0.0), q_world_body=from_angles(Vec3(0.0, 0.1, 0.0)))


def convergence(quad: Quadrotor, x: Motion, scalar: Scalar = SCALARS["float64"]) -> Convergence:
    """Measure the error by step size at 2 τ, while the rotors still move, or after 8 longest steps if sooner."""
    coarsest, command = longest_step(quad), uneven_command(quad)
    count = min(math.ceil(2.0 * quad.tau / coarsest - 1e-9), 8)
    exact = flown(quad, x, [command] * (count * FINEST), coarsest / FINEST)
    narrow_quad, narrow_x, narrow_command = scalar.convert((quad, x, command))
    steps_s = coarsest / 2.0 ** np.arange(_HALVINGS)
    ends = [
        flown(narrow_quad, narrow_x, [narrow_command] * (count << halvings), scalar.convert(dt))
        for halvings, dt in enumerate(steps_s.tolist())
    ]
    sizes = np.array([np.abs(part).max() for part in exact[:5]])
    table = np.array([errors(converted(end, float), exact) for end in ends])
    return Convergence(steps_s, table, _ABOVE_ROUNDOFF * scalar.epsilon * sizes)


def unclamped_rotor_speeds(quad: Quadrotor, x: Motion, command: Rotors, dt: float) -> Rotors:
    """Return the rotor speeds after one RK4 step of any length. `step` would hide a divergence with its clamp."""
    stages = (command, command, command)
    return runge_kutta(lambda u, at: model.derivative(quad, at, u, ZERO), stages, x, dt).rotor_speeds


def amplification(quad: Quadrotor, dt: float) -> float:
    """The share of a rotor's error that one step leaves."""
    x = hovering(quad)
    command = scale_n(x.rotor_speeds, 0.9)
    return (unclamped_rotor_speeds(quad, x, command, dt)[0] - command[0]) / (x.rotor_speeds[0] - command[0])


def stability_limit(quad: Quadrotor) -> float:
    """The longest step, in τ, at which a rotor's error still decays."""
    from scipy.optimize import bisect

    return float(bisect(lambda ratio: abs(amplification(quad, ratio * quad.tau)) - 1.0, 0.1, 10.0))


def manoeuvre(quad: Quadrotor, seconds: float, dt: float, together: bool = False) -> list[Rotors]:
    """A short hover, then a roll, a pitch and a yaw, in turn or together, over and over.

    Each takes 2 s. Its torque follows the fourth derivative of sin⁴, so that rate, angle and
    velocity all come back, and is sized for a few degrees on any vehicle.
    """
    hover, weight = hover_speed(quad), quad.mass * quad.gravity
    levers = (quad.rotor_offset, quad.rotor_offset, quad.k_m)
    level, patterns, commands = hovering(quad).rotor_speeds, torque_patterns(quad), []
    for time_s in ((np.arange(round(seconds / dt)) + 0.5) * dt - _HOVER_S).tolist():
        shape = (4.0 * math.cos(math.tau * time_s) - math.cos(math.pi * time_s)) / 3.0 if time_s > 0.0 else 0.0
        command = level
        for axis in range(3) if together else [int(time_s // 2.0) % 3]:
            most = min(quad.inertia[axis] / (weight * levers[axis]), 0.02)
            changes = rotors(share * (hover / speed) for share, speed in zip(patterns[axis], level, strict=True))
            command = add_scaled_n(command, changes, hover * most * shape)
        commands.append(command)
    return commands


class Drift(NamedTuple):
    """How a flight in one scalar type parts from the same flight in doubles, at each step."""

    time_s: np.ndarray
    errors: np.ndarray
    violations: int
    """Steps whose result broke an invariant, with I2 at 8 ε of that type."""


def drift(quad: Quadrotor, x: Motion, commands: list[Rotors], dt: float, scalar: Scalar) -> Drift:
    quad, start = quad._replace(ground_z=_DEEP_M), State(x, 0.0)
    exact = rollout(quad, start, commands, dt)
    narrow_quad, narrow_start, narrow_dt, calm = scalar.convert((quad, start, dt, ZERO))
    with np.errstate(all="ignore"):
        states = rollout(narrow_quad, narrow_start, map(scalar.convert, commands), narrow_dt, calm)[1:]
        broken = sum(float(violation(narrow_quad, state.motion, scalar.epsilon)) != 0.0 for state in states)
    table = [
        errors(converted(ours.motion, float), theirs.motion) for ours, theirs in zip(states, exact[1:], strict=True)
    ]
    return Drift(dt * np.arange(1, len(states) + 1), np.array(table), broken)
