"""The person in the boat: runs up to speed, steers a heading, and works the enable switch."""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.boat import Helm, Pin
from flight_core.parameters import Parameter, Values
from flight_core.quaternion import yaw_of
from flight_core.scalar import clip, finite_or, kernel, maximum, where, wrap_angle
from flight_core.signals import Odometry
from foil_control import sheet
from foil_control.plant import TOP_SPEED_M_S

SPEED = Parameter("HELM_SPEED", 8.0, "m/s", 0.0, TOP_SPEED_M_S, "Speed that the boat's pilot runs at")
PARAMETERS = (
    SPEED,
    Parameter("HELM_ACCEL", 1.0, "m/s²", 0.01, 10.0, "Acceleration with which the boat's pilot changes speed"),
    Parameter("HELM_HEADING", 0.0, "deg", -36_000.0, 36_000.0, "New heading, left from east; 360 is a circle"),
    Parameter("HELM_TURN_AT", 0.0, "s", 0.0, 86_400.0, "Time at which the turn to HELM_HEADING starts"),
    Parameter("HELM_TURN_RATE", 8.0, "deg/s", 0.1, 45.0, "Rate of the turn to HELM_HEADING"),
    Parameter("HELM_ENABLE", 1, "", 0, 1, "1 closes the foils' enable switch, which pulls its line low"),
)
HEADING_GAIN = 0.8
"""The pilot's rate of turn per heading error, in 1/s."""
HAND_S = 0.4
_STEERAGE_M_S = 3.0
_SETTLING_S = 10.0


class Params(NamedTuple):
    speed_m_s: float
    speed_step: float
    heading_rad: float
    turn_at_s: float
    turn_step_rad: float
    steering_m: float
    """Steering per curvature, if no strut slipped."""
    level: float
    dt: float


class State(NamedTuple):
    speed_m_s: float
    heading_rad: float
    steering: float


class Inputs(NamedTuple):
    time_s: float
    truth: Odometry


class Outputs(NamedTuple):
    helm: Helm
    enable: Pin


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    speed_m_s = state.speed_m_s + clip(params.speed_m_s - state.speed_m_s, -params.speed_step, params.speed_step)
    to_turn_rad = where(inputs.time_s >= params.turn_at_s, params.heading_rad - state.heading_rad, 0.0)
    turn_rad = clip(to_turn_rad, -params.turn_step_rad, params.turn_step_rad)
    heading_rad = state.heading_rad + turn_rad
    error_rad = finite_or(wrap_angle(heading_rad - yaw_of(inputs.truth.orientation)), 0.0)
    curvature = (turn_rad / params.dt + HEADING_GAIN * error_rad) / maximum(speed_m_s, _STEERAGE_M_S)
    wanted = clip(-params.steering_m * curvature, -1.0, 1.0)
    steering = state.steering + (wanted - state.steering) * params.dt / HAND_S
    return State(speed_m_s, heading_rad, steering), Outputs(Helm(speed_m_s, steering), Pin(params.level))


def configure(setup: Setup) -> Params:
    values, dt = setup.values, setup.dt
    return Params(
        values["HELM_SPEED"],
        values["HELM_ACCEL"] * dt,
        math.radians(values["HELM_HEADING"]),
        values["HELM_TURN_AT"],
        math.radians(values["HELM_TURN_RATE"]) * dt,
        (values["front_arm"] + values["rear_arm"]) / math.radians(max(values["rudder_travel"], 0.1)),
        1.0 - values["HELM_ENABLE"],
        dt,
    )


_GEOMETRY = tuple(each for each in sheet.CONSTANTS if each.name in ("front_arm", "rear_arm", "rudder_travel"))
BLOCK = Block(
    "helm", sheet.LOOP, Inputs, Outputs, step, PARAMETERS + _GEOMETRY, configure, lambda setup: State(0.0, 0.0, 0.0)
)


def settled_at(values: Values) -> float:
    """Return when the ride starts to count: the run-up is over, and the loops have had time to trim."""
    return float(values["HELM_SPEED"] / values["HELM_ACCEL"] + _SETTLING_S)
