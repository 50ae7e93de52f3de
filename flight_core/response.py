"""How a whole multirotor answers its commands and the air. Gains, limits and margins are derived from this."""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.parameters import Values
from flight_core.vector import ZERO, Vec3


class Response(NamedTuple):
    """Thrust and torque are commands: shares of the most that the nominal airframe gives."""

    hover: float
    """The mean of the rotors' commands in a hover."""
    busiest: float
    """The largest of those commands."""
    idlest: float
    """The smallest of those commands."""
    authority: Vec3
    """Angular acceleration at a torque command of 1, in rad/s²."""
    motor_lag_s: float
    """Averaged over speeding up and slowing down."""
    motor_rise_s: float
    """One over the same average of the motors' first rate of change, which is what a fast loop feels."""
    drag_linear: float
    """Level deceleration per airspeed along the worse axis, in 1/s."""
    drag_quadratic: float
    """Level deceleration per squared airspeed along the worse axis, in 1/m."""
    balance: Vec3 = ZERO
    """The size of the torque command that a hover needs."""
    flapping: float = 0.0
    """Angular acceleration in roll or pitch per level airspeed, in rad/s² per m/s."""
    damping: Vec3 = ZERO
    """Angular deceleration per body rate, in 1/s."""
    yaw_lead_s: float = 0.0
    """The time constant of the zero that the rotors' inertia adds to yaw."""
    top_braking_speed: float = math.inf
    """The airspeed at which the air's torque leaves a level vehicle too little thrust, in m/s."""
    top_airspeed: float = math.inf
    """The airspeed at which too little thrust is left in steady flight, leaning into the air, in m/s."""


def base_response(values: Values) -> Response:
    """The response of the base model, which has no optional terms."""
    hover, mass = airframe.hover_share(values), values["mass"]
    outputs = airframe.hover_outputs(values)
    torques = zip(airframe.max_torque(values), values["inertia"], strict=True)
    return Response(
        hover=hover,
        busiest=max(outputs),
        idlest=min(outputs),
        authority=Vec3(*(torque / moment for torque, moment in torques)),
        motor_lag_s=values["motor_time_constant"],
        motor_rise_s=values["motor_time_constant"],
        drag_linear=max(values["drag_linear"][:2]) / mass,
        drag_quadratic=max(values["drag_quadratic"][:2]) / mass,
    )
