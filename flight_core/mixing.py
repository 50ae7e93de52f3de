"""A geometry's mixer, as PX4 makes it: the pseudo-inverse of what each rotor does, with its columns scaled.

A rotor's output u is its thrust as a share of its most. A command is a torque or a thrust as a share of its unit.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from flight_core.errors import InputError
from flight_core.geometry import Rotor
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN, YAW_SIGN, each, rotors, scale_n
from flight_core.signals import Rotors
from flight_core.vector import Vec3, scale, with_z

_PX4_THRUST, _PX4_NEGLIGIBLE = 6.5, 1e-3
"""The default of CA_ROTOR0_CT, and the size up to which PX4 takes an entry of its mixer for zero."""
_WEAKEST = 0.02
"""A combination of the axes that the rotors drive with less than this share of the strongest cannot be steered."""
_IDLEST = 0.1
"""The least share of the mean thrust that a rotor may have in a hover."""
_MOST_LEAN_DEG = 10.0
_YAW = 2


class Mixer(NamedTuple):
    """A value for each axis and rotor."""

    roll: Rotors
    pitch: Rotors
    yaw: Rotors
    thrust: Rotors


class Mixing(NamedTuple):
    mixer: Mixer
    """Each rotor's output for a command of 1."""
    effect: Mixer
    """The command that each rotor meets at full output."""
    torque_unit: Vec3
    """The torque, in N m, of a command of 1."""
    thrust_unit: float
    """The thrust, in N, of a command of 1, at which the mean output is 1."""
    max_torque: Vec3
    """With the rotors that help at full thrust and the others stopped, averaged over both directions."""


QUAD_X = Mixer(scale_n(ROLL_SIGN, math.sqrt(0.5)), scale_n(PITCH_SIGN, math.sqrt(0.5)), YAW_SIGN, each(1.0))
_QUAD_X_EFFECT = Mixer(*map(scale_n, QUAD_X, (0.5, 0.5, 0.25, 0.25)))


def of_quad_x(rotor_offset_m: float, max_thrust_n: float, torque_coefficient_m: float) -> Mixing:
    """Return what `of_rotors` gives for a symmetric quad X, in closed form."""
    tilting = 2.0 * max_thrust_n * rotor_offset_m
    most = Vec3(tilting, tilting, 2.0 * max_thrust_n * torque_coefficient_m)
    return Mixing(QUAD_X, _QUAD_X_EFFECT, with_z(scale(most, math.sqrt(2.0)), 2.0 * most.z), 4.0 * max_thrust_n, most)


def _as_mixer(rows: np.ndarray) -> Mixer:
    return Mixer(*map(rotors, (rows + 0.0).tolist()))


def _is_steerable(rows: np.ndarray) -> bool:
    strengths = np.linalg.svd(rows, compute_uv=False)
    return bool(strengths[-1] > _WEAKEST * strengths[0])


def _idle_rotor(rows: np.ndarray) -> int | None:
    """Return the rotor, if any, that has next to no thrust when all rows but the last come to zero."""
    hover = np.linalg.pinv(rows)[:, -1]
    return int(hover.argmin()) if hover.min() < _IDLEST * np.abs(hover).mean() else None


def _why_not_hovering(found: tuple[Rotor, ...], wrench: np.ndarray, forces: np.ndarray) -> str:
    size_m = max(max(math.hypot(*each.position) for each in found), 1e-9)
    rows = wrench / np.array([[size_m], [size_m], [max(np.abs(wrench[_YAW]).max(), 1e-9)], [1.0]])
    without_yaw = np.delete(rows, _YAW, 0)
    if not _is_steerable(without_yaw):
        return "they lie on one line, or close together far from the centre of mass; spread them around it"
    if (idle := _idle_rotor(without_yaw)) is not None:
        return f"the centre of mass is so far off their middle that rotor {idle} would have to stop; move it"
    if np.abs(wrench[_YAW]).max() < 1e-9:
        return "nothing turns the vehicle in yaw; give them a torque_gain, or cant their axes"
    if not _is_steerable(rows) or _idle_rotor(rows) is not None:
        if len({each.spin for each in found}) == 1:
            return "they all spin the same way, so nothing balances their torque; reverse every other one"
        return "with these spins, yaw cannot be held apart from roll and pitch; let neighbours spin opposite ways"
    *sideways, up = forces @ np.linalg.pinv(rows)[:, -1]
    if (lean_deg := math.degrees(math.atan2(math.hypot(*sideways), up))) > _MOST_LEAN_DEG:
        return f"their thrust leans {lean_deg:.0f}° from the body's z axis, over {_MOST_LEAN_DEG:g}°; check each axis"
    return ""


@lru_cache(64)
def of_rotors(found: tuple[Rotor, ...], max_thrust_n: float, torque_coefficient_m: float) -> Mixing:
    """Return the mixing of any rotors, or refuse those that cannot hover."""
    positions, spins, axes, thrust_gains, torque_gains = map(np.array, zip(*found, strict=True))
    forces = thrust_gains * axes.T
    torques = np.cross(positions, forces.T).T - torque_coefficient_m * spins * torque_gains * axes.T
    wrench = np.vstack([torques, forces[2]])
    if reason := _why_not_hovering(found, wrench, forces):
        raise InputError(f"these {len(found)} rotors cannot hover: {reason}")

    inverse = np.linalg.pinv(wrench).T
    counts = np.maximum((np.abs(inverse[:2]) > _PX4_NEGLIGIBLE * _PX4_THRUST).sum(axis=1), 1)
    tilting = np.sqrt((inverse[:2] ** 2).sum(axis=1) / (counts / 2.0)).max()
    # PX4 takes the largest entry for yaw, and its yaw is about z down.
    scales = np.array([[tilting], [tilting], [-inverse[_YAW].min()], [inverse[3].mean()]])
    mixer, (*torque_unit, thrust_unit) = inverse / scales, (max_thrust_n / scales[:, 0]).tolist()
    mixer[np.abs(mixer) < _PX4_NEGLIGIBLE] = 0.0
    most = 0.5 * max_thrust_n * np.abs(torques).sum(axis=1)
    return Mixing(_as_mixer(mixer), _as_mixer(wrench * scales), Vec3(*torque_unit), thrust_unit, Vec3(*most.tolist()))


@lru_cache(64)
def without_each_rotor(effect: Mixer) -> tuple[Mixer, ...]:
    """Return, for each rotor, the mixer that does without it. Commands keep their units, as in PX4."""
    kept = 1.0 - np.eye(len(effect.thrust))
    return tuple(_as_mixer(np.linalg.pinv(np.array(effect) * others, _WEAKEST).T * others) for others in kept)
