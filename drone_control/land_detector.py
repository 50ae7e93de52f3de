"""Detects a landing from thrust and motion, in the three stages of PX4's MulticopterLandDetector.

1. Ground contact: a descent is asked for and the thrust is low, but the vehicle neither sinks nor moves.
2. Maybe landed: it stays still with the thrust at half its weight.
3. Landed: it stays still with the rotors idling.

Any movement starts it again. An updraft can carry a vehicle at one thrust but not at two: in the air, the
step between the last two stages shows in the accelerometer and the climb rate. The height estimate plays no part.
"""

import math
from typing import NamedTuple

from flight_core import airframe
from flight_core.block import Setup
from flight_core.filters import smoothing
from flight_core.scalar import NAN, finite_or, kernel, maximum, negate, where
from flight_core.signals import Imu, Odometry, Setpoint, idling, world_velocity
from flight_core.vector import horizontal, norm

PARAMETERS = airframe.AIRFRAME

_CONTACT_S, _MAYBE_LANDED_S, _LANDED_S = 0.25, 0.55, 1.0
"""When each stage ends. Together they take PX4's LNDMC_TRIG_TIME."""
_MAYBE_LANDED_WEIGHTS, _IDLE_WEIGHTS = 0.5, 0.05
LOW_WEIGHTS = 0.7
"""PX4's low thrust, 60 % of the way from the least thrust to hover, where the least is a quarter of the weight."""
_WEAK_EVIDENCE = 0.25
"""Between low thrust and hover, time counts this much. A soft velocity loop takes long to reach low thrust."""
_LEVEL_M_S, _TILTING_RAD_S = 1.5, math.radians(20.0)
"""PX4's LNDMC_XY_VEL_MAX and LNDMC_ROT_MAX."""
_VERTICAL_M_S, _VERTICAL_CHANGE_M_S = 0.4, 0.2
"""The first leaves room for a bias in the sensed velocity, which the second does not see."""
_LEAST_DESCENT_M_S = 0.02
_FALLING_G, _LOAD_CHANGE_G = 0.5, 0.15
_SMOOTHING_S = 0.1


class Params(NamedTuple):
    hover: float
    """The weight, as a share of the most thrust."""
    gravity: float
    alpha: float
    dt: float


class Vertical(NamedTuple):
    climb_m_s: float
    load_g: float
    """The size of the specific force. Unset without an accelerometer."""


class Detector(NamedTuple):
    smoothed: Vertical
    before: Vertical
    """What that was as the present stage began."""
    still_s: float


class Evidence(NamedTuple):
    state: Odometry
    imu: Imu
    weights: float
    """The thrust over the weight."""
    wanted_climb: float
    allowed_climb: float
    """What the safety filter made of that, if it saw it."""


IN_THE_AIR = Detector(Vertical(NAN, NAN), Vertical(NAN, NAN), 0.0)


@kernel
def _smoothed(last: float, now: float, alpha: float) -> float:
    return finite_or(last + alpha * (now - last), now)


@kernel
def watch(params: Params, last: Detector, seen: Evidence) -> Detector:
    velocity = world_velocity(seen.state)
    climb = _smoothed(last.smoothed.climb_m_s, velocity.z, params.alpha)
    load_g = _smoothed(last.smoothed.load_g, norm(seen.imu.linear_acceleration) / params.gravity, params.alpha)
    asked = maximum(seen.wanted_climb, finite_or(seen.allowed_climb, seen.wanted_climb))
    moves = (
        negate(abs(climb) < _VERTICAL_M_S)
        | (norm(horizontal(velocity)) > _LEVEL_M_S)
        | (norm(horizontal(seen.state.angular)) > _TILTING_RAD_S)
        | (load_g < _FALLING_G)
    )
    testing = in_contact(last)
    gives_way = (abs(climb - last.before.climb_m_s) > _VERTICAL_CHANGE_M_S) | (
        abs(load_g - last.before.load_g) > _LOAD_CHANGE_G
    )
    sinks = (testing & gives_way) | (negate(testing) & (climb < 0.5 * asked))
    rests = (asked < -_LEAST_DESCENT_M_S) & negate(moves | sinks | (seen.weights >= 1.0))
    counted = where(testing | (seen.weights < LOW_WEIGHTS), 1.0, _WEAK_EVIDENCE)
    still_s = where(rests, last.still_s + counted * params.dt, 0.0)
    new_stage = negate(testing) | ((last.still_s < _MAYBE_LANDED_S) & (still_s >= _MAYBE_LANDED_S))
    return Detector(Vertical(climb, load_g), where(new_stage, Vertical(climb, load_g), last.before), still_s)


@kernel
def in_contact(detector: Detector) -> bool:
    """Return whether the first stage has passed. The vehicle must then fly `unloading`."""
    return detector.still_s >= _CONTACT_S


@kernel
def has_landed(detector: Detector) -> bool:
    return detector.still_s >= _LANDED_S


@kernel
def unloading(params: Params, detector: Detector) -> Setpoint:
    """No turning, and the thrust of the present stage."""
    weights = where(detector.still_s < _MAYBE_LANDED_S, _MAYBE_LANDED_WEIGHTS, _IDLE_WEIGHTS)
    return idling(weights * params.gravity)


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(airframe.hover_share(values), values["gravity"], smoothing(_SMOOTHING_S, setup.dt), setup.dt)
