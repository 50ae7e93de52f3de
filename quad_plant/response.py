"""Measures a vehicle's Response on its own model, with its optional terms."""

import math

import numpy as np

from flight_core import airframe
from flight_core.parameters import Values
from flight_core.response import Response, base_response
from flight_core.rotors import each, rotors
from flight_core.signals import Rotors
from flight_core.vector import UP, ZERO, Vec3
from quad_plant import detailed, effects
from quad_plant.detailed import Detailed
from quad_plant.rollout import hovering

_COMMAND_RANGE = (0.005, 0.97)
"""A vehicle that needs a command outside this cannot hover. It is still given gains, as if it just could."""
_NUDGE = 1e-3
_BEARINGS_RAD, _SPEEDS_M_S = (
    grid.ravel() for grid in np.meshgrid(np.arange(8) * (math.pi / 4.0), np.arange(1.0, 25.1, 0.25))
)
"""The airspeeds that are tried, from eight sides."""
_ROOM_SHARE = 0.85
"""The share of a rotor's room above or below its hover command that the air may take (estimate)."""
_TRIM_STEPS = 6
_MOST_SINE = 0.8


def _accelerations(
    quad: Detailed, commands: np.ndarray, velocity: Vec3 = ZERO, rates: Vec3 = ZERO, spin_up: Rotors | None = None
) -> np.ndarray:
    """Return a level vehicle's specific force, then its angular acceleration, in six rows. A column is one case."""
    x = hovering(quad)._replace(v_world=velocity, w_body=rates, rotor_speeds=rotors(quad.max_speed * np.sqrt(commands)))
    rate = detailed.driven(quad, x, spin_up or each(0.0, len(commands)), ZERO)
    return np.array(np.broadcast_arrays(*rate.v_world[:2], rate.v_world.z + quad.gravity, *rate.w_body))


def _first_overload(hover: np.ndarray, commands: np.ndarray) -> float:
    """The least of the tried airspeeds at which some rotor has used up most of its room."""
    change = commands - hover[:, None]
    room = np.where(change > 0.0, 1.0 - hover[:, None], hover[:, None])
    return float(_SPEEDS_M_S[(np.abs(change) > _ROOM_SHARE * room).any(axis=0)].min(initial=math.inf))


def _top_speeds(quad: Detailed, hover: np.ndarray, inverse: np.ndarray) -> tuple[float, float]:
    """Return the top airspeeds when level, as at the start of braking, and in steady flight. Yaw gives way.

    `inverse` holds the commands for a unit of lift, of roll acceleration and of pitch acceleration.
    """
    ahead = np.array([np.cos(_BEARINGS_RAD), np.sin(_BEARINGS_RAD), np.zeros_like(_BEARINGS_RAD)])
    found = _accelerations(quad, hover, Vec3(*ahead * _SPEEDS_M_S))
    level = hover[:, None] - inverse[:, 1:] @ (found[3:5] - _accelerations(quad, hover)[3:5, None])

    commands = np.clip(level, 0.0, 1.0)
    for _ in range(_TRIM_STEPS):
        sine = np.clip(-(found[:3] * ahead).sum(axis=0) / quad.gravity, -_MOST_SINE, _MOST_SINE)
        cosine = np.sqrt(1.0 - sine * sine)
        found = _accelerations(quad, commands, Vec3(*(ahead * cosine + np.outer(UP, sine)) * _SPEEDS_M_S))
        commands = np.clip(commands + inverse @ np.array([quad.gravity * cosine - found[2], *-found[3:5]]), 0.0, 1.0)
    return _first_overload(hover, level), _first_overload(hover, commands)


def _torque_commands(values: Values) -> tuple[np.ndarray, np.ndarray]:
    """Return, by rotor and axis, its command for a torque command of 1, and the torque command that it meets."""
    mixing = airframe.mixing_of(values)
    units = np.divide(mixing.max_torque, mixing.torque_unit)
    return np.round(np.transpose(mixing.mixer[:3]) * units, 12), np.round(np.transpose(mixing.effect[:3]) / units, 12)


def response_of(values: Values) -> Response:
    base = base_response(values)
    if not effects.any_on(values):
        return base
    quad, (mixer, effect) = detailed.in_free_flight(values), _torque_commands(values)
    # At rest, lift and the three angular accelerations are linear in the commands.
    effectiveness = _accelerations(quad, np.eye(len(mixer)))[2:]
    inverse = np.linalg.pinv(effectiveness)
    hover = np.clip(inverse[:, 0] * quad.gravity, *_COMMAND_RANGE)
    authority = np.abs(np.diag(effectiveness[1:] @ mixer))

    still, nudges = _accelerations(quad, hover)[:, None], Vec3(*_NUDGE * np.eye(3))
    per_speed = (_accelerations(quad, hover, velocity=nudges) - still) / _NUDGE
    per_rate = (_accelerations(quad, hover, rates=nudges) - still) / _NUDGE
    # A command that changes by 1 a second changes its rotor's speed by Ω_max / 2√u a second.
    spin_up = rotors(mixer[:, 2] * quad.max_speed / (2.0 * np.sqrt(hover)))
    reaction = _accelerations(quad, hover, spin_up=spin_up)[5] - still[5, 0]
    braking, steady = _top_speeds(quad, hover, inverse[:, :3])
    return base._replace(
        hover=float(hover.mean()),
        busiest=float(hover.max()),
        idlest=float(hover.min()),
        authority=Vec3(*authority.tolist()),
        motor_lag_s=0.5 * quad.tau * (1.0 + quad.effects.motor_spin_down_ratio),
        motor_rise_s=2.0 * quad.tau / (1.0 + 1.0 / quad.effects.motor_spin_down_ratio),
        drag_linear=float(-np.diag(per_speed)[:2].min()),
        balance=Vec3(*np.abs(hover @ effect).tolist()),
        flapping=float(np.linalg.norm(per_speed[3:5, :2], 2)),
        damping=Vec3(*np.maximum(-np.diag(per_rate[3:]), 0.0).tolist()),
        yaw_lead_s=float(reaction / authority[2]),
        top_braking_speed=braking,
        top_airspeed=steady,
    )
