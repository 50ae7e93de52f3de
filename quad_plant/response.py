"""Measures a vehicle's Response on its own model, with its optional terms."""

import math

import numpy as np

from flight_core.parameters import Values
from flight_core.response import Response, base_response
from flight_core.rotors import PITCH_SIGN, ROLL_SIGN, STOPPED, YAW_SIGN
from flight_core.signals import Rotors
from flight_core.vector import ZERO, Vec3
from quad_plant import detailed, effects
from quad_plant.detailed import Detailed
from quad_plant.rollout import hovering

_MIXER = 0.5 * np.transpose([ROLL_SIGN, PITCH_SIGN, YAW_SIGN])
"""Each rotor's command for a torque command of 1 about each axis."""
_COMMAND_RANGE = (0.005, 0.97)
"""A vehicle that needs a command outside this cannot hover. It is still given gains, as if it just could."""
_NUDGE = 1e-3
_SPEEDS_M_S = np.arange(1.0, 50.1, 0.25)
_BEARINGS_RAD = np.arange(8) * (math.pi / 4.0)
_TORQUE_SHARE = 0.85
"""Of a rotor's spare thrust, how much may go to holding the attitude against the air (estimate)."""


def _accelerations(
    quad: Detailed, commands: np.ndarray, velocity: Vec3 = ZERO, rates: Vec3 = ZERO, spin_up: Rotors = STOPPED
) -> np.ndarray:
    """Of a level vehicle: three rows of specific force, then three of angular acceleration. A column is one case."""
    x = hovering(quad)._replace(
        v_world=velocity, w_body=rates, rotor_speeds=Rotors(*quad.max_speed * np.sqrt(commands))
    )
    rate = detailed.driven(quad, x, spin_up, ZERO)
    return np.array(np.broadcast_arrays(*rate.v_world[:2], rate.v_world.z + quad.gravity, *rate.w_body))


def _top_speed(quad: Detailed, hover: np.ndarray, per_tilting: np.ndarray) -> float:
    """The least airspeed, from any side, at which staying level takes most of some rotor's room.

    `per_tilting` holds the commands for a unit angular acceleration in roll and in pitch.
    """
    bearings, speeds = (grid.ravel() for grid in np.meshgrid(_BEARINGS_RAD, _SPEEDS_M_S))
    velocity = Vec3(speeds * np.cos(bearings), speeds * np.sin(bearings), 0.0)
    tilting = _accelerations(quad, hover, velocity)[3:5] - _accelerations(quad, hover)[3:5, None]
    change = -per_tilting @ tilting
    room = np.where(change > 0.0, 1.0 - hover[:, None], hover[:, None])
    return float(speeds[(np.abs(change) > _TORQUE_SHARE * room).any(axis=0)].min(initial=math.inf))


def response_of(values: Values) -> Response:
    base = base_response(values)
    if not effects.any_on(values):
        return base
    quad = detailed.in_free_flight(values)
    # At rest, lift and the three angular accelerations are linear in the commands.
    effectiveness = _accelerations(quad, np.eye(4))[2:]
    inverse = np.linalg.pinv(effectiveness)
    hover = np.clip(inverse[:, 0] * quad.gravity, *_COMMAND_RANGE)
    authority = np.abs(np.diag(effectiveness[1:] @ _MIXER))

    still, nudges = _accelerations(quad, hover)[:, None], Vec3(*_NUDGE * np.eye(3))
    per_speed = (_accelerations(quad, hover, velocity=nudges) - still) / _NUDGE
    per_rate = (_accelerations(quad, hover, rates=nudges) - still) / _NUDGE
    # A command that changes by 1 a second changes its rotor's speed by Ω_max / 2√u a second.
    spin_up = Rotors(*_MIXER[:, 2] * quad.max_speed / (2.0 * np.sqrt(hover)))
    reaction = _accelerations(quad, hover, spin_up=spin_up)[5] - still[5, 0]
    return base._replace(
        hover=float(hover.mean()),
        busiest=float(hover.max()),
        idlest=float(hover.min()),
        authority=Vec3(*authority.tolist()),
        motor_lag_s=0.5 * quad.tau * (1.0 + quad.effects.motor_spin_down_ratio),
        motor_rise_s=2.0 * quad.tau / (1.0 + 1.0 / quad.effects.motor_spin_down_ratio),
        drag_linear=float(-np.diag(per_speed)[:2].min()),
        balance=Vec3(*np.abs(hover @ _MIXER).tolist()),
        flapping=float(np.linalg.norm(per_speed[3:5, :2], 2)),
        damping=Vec3(*np.maximum(-np.diag(per_rate[3:]), 0.0).tolist()),
        yaw_lead_s=float(reaction / authority[2]),
        top_speed=_top_speed(quad, hover, inverse[:, 1:3]),
    )
