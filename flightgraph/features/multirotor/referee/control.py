"""Whether a multirotor has come to harm, and whether it is under control."""

import math
from typing import NamedTuple

from drone_control.position import SPEED_LIMITS
from flight_core import airframe, verdict
from flight_core.limits import TILT_MAX
from flight_core.parameters import Values
from flight_core.quaternion import is_rotation, z_axis
from flight_core.rotors import within_n
from flight_core.scalar import is_finite, kernel, maximum, negate, when, where
from flight_core.scene import Box
from flight_core.signals import at_velocity_level, is_valid, world_velocity
from flight_core.status import MODE
from flight_core.trig import atan2
from flight_core.vector import UP, ZERO, Vec3, all_finite, cross, dot, norm, sub
from flight_core.verdict import FLYING, Finding, found
from flightgraph.features.multirotor.referee.inputs import GROUND_M, Inputs, on_ground

PARAMETERS = (TILT_MAX, SPEED_LIMITS[-1], *airframe.AIRFRAME)

HARD_LANDING_M_S = 2.5
UPRIGHT_COS = 0.7
_DEGREES = 180.0 / math.pi
_FASTEST_TURN_DEG_S = 360.0
_MOST_TILT_DEG, _TILT_ALLOWANCE_DEG = 60.0, 15.0
_FASTEST_SINK_M_S, _SINK_ALLOWANCE_M_S = 4.0, 1.5
_STOPPED_SHARE = 0.05
"""The share of the hover speed below which a rotor counts as stopped."""
_CLIMB_M_S, _CLIMB_WEIGHTS = 0.1, 1.1
"""A setpoint asks for a climb from this speed, or else from this thrust."""
_LIFT_OFF_S = 2.0


class Limits(NamedTuple):
    bounds: Box
    tilt_deg: float
    sink_m_s: float
    stopped_rad_s: float
    climb_m_s2: float
    dt: float


class Past(NamedTuple):
    """The true state at the last sample."""

    position: Vec3
    speed_m_s: float
    emptied_s: float
    """When the battery ran out; unset until then."""
    unlifted_s: float
    """How long it has lain on the ground while asked to climb."""


def limits(values: Values, bounds: Box, dt: float) -> Limits:
    """Return the limits of control. A vehicle allowed to lean further or descend faster than most gets wider ones."""
    return Limits(
        bounds,
        max(_MOST_TILT_DEG, values["MPC_TILTMAX_AIR"] + _TILT_ALLOWANCE_DEG),
        max(_FASTEST_SINK_M_S, values["MPC_Z_VEL_MAX_DN"] + _SINK_ALLOWANCE_M_S),
        _STOPPED_SHARE * airframe.hover_rotor_speed(values),
        _CLIMB_WEIGHTS * values["gravity"],
        dt,
    )


@kernel
def remembered(limit: Limits, past: Past, inputs: Inputs) -> Past:
    truth, asked = inputs.truth, inputs.selected
    empties = (inputs.battery.percentage <= 0.0) & negate(is_finite(past.emptied_s))
    climbs = where(at_velocity_level(asked), asked.velocity.z > _CLIMB_M_S, asked.acceleration.z > limit.climb_m_s2)
    unlifted_s = where(on_ground(truth) & climbs, past.unlifted_s + limit.dt, 0.0)
    return Past(truth.position, norm(truth.linear), where(empties, inputs.time_s, past.emptied_s), unlifted_s)


@kernel
def degrees_between(a: Vec3, b: Vec3) -> float:
    return _DEGREES * atan2(norm(cross(a, b)), dot(a, b))


@kernel
def rotors_stopped(limit: Limits, inputs: Inputs) -> bool:
    return within_n(inputs.rotors, limit.stopped_rad_s)


@kernel
def _inside(box: Box, p: Vec3) -> bool:
    above = (p.x >= box.low.x) & (p.y >= box.low.y) & (p.z >= box.low.z)
    return above & (p.x <= box.high.x) & (p.y <= box.high.y) & (p.z <= box.high.z)


@kernel
def _crash(limit: Limits, past: Past, inputs: Inputs) -> Finding:
    """Judge a touch of the ground. That stops a vehicle dead, so its speed is that of the sample before."""
    now_s, mode, up = inputs.time_s, inputs.mode.mode, z_axis(inputs.truth.orientation)
    speed_m_s = maximum(past.speed_m_s, (past.position.z - inputs.truth.position.z) / limit.dt)
    stays_aloft = (mode == MODE.goto) | (mode == MODE.hold) | (mode == MODE.blocked) | (mode == MODE.follow)
    crash = where(stays_aloft & (past.position.z > GROUND_M), found(verdict.CAME_DOWN, now_s, speed_m_s, 0.0), FLYING)
    crash = where(up.z < UPRIGHT_COS, found(verdict.HIT_GROUND_TILTED, now_s, degrees_between(up, UP), 0.0), crash)
    crash = where(speed_m_s > HARD_LANDING_M_S, found(verdict.HIT_GROUND, now_s, speed_m_s, 0.0), crash)
    unpowered = verdict.is_failure(crash) & is_finite(past.emptied_s)
    return where(unpowered, found(verdict.BATTERY_CRASH, now_s, speed_m_s, past.emptied_s), crash)


@kernel
def harm(limit: Limits, past: Past, inputs: Inputs, clearance_m: float) -> Finding:
    """Return the failures that end a flight at once, whatever its job."""
    truth, now_s = inputs.truth, inputs.time_s
    inside, valid = _inside(limit.bounds, truth.position), is_valid(truth)
    speed_m_s = norm(truth.linear)
    finding = where(inside, FLYING, found(verdict.LEFT_BOUNDS, now_s, speed_m_s, 0.0))
    crash = when(on_ground(truth), lambda: _crash(limit, past, inputs), FLYING)
    finding = where(verdict.is_failure(crash), crash, finding)
    finding = where(clearance_m <= 0.0, found(verdict.HIT_OBSTACLE, now_s, speed_m_s, 0.0), finding)
    return where(valid, finding, found(verdict.INVALID, now_s, 0.0, 0.0))


@kernel
def loss_of_control(limit: Limits, past: Past, inputs: Inputs) -> Finding:
    """Return how control is lost, if it is. Tilt and turn count from any attitude or body rates that are asked for."""
    truth, asked, now_s = inputs.truth, inputs.selected, inputs.time_s
    by_hand = ((inputs.mode.mode == MODE.pilot) | (inputs.mode.mode == MODE.track)) & negate(at_velocity_level(asked))
    leans, turns = by_hand & is_rotation(asked.rotation), by_hand & all_finite(asked.rates)
    up, sink_m_s, height_m = z_axis(truth.orientation), -world_velocity(truth).z, truth.position.z
    tilt_deg = degrees_between(up, UP)
    as_asked = where(leans, degrees_between(up, z_axis(asked.rotation)) <= limit.tilt_deg, turns)
    turn_deg_s = _DEGREES * norm(truth.angular)
    spins = (turn_deg_s > _FASTEST_TURN_DEG_S) & (
        _DEGREES * norm(sub(truth.angular, where(turns, asked.rates, ZERO))) > _FASTEST_TURN_DEG_S
    )

    tumbles = spins | ((tilt_deg > limit.tilt_deg) & negate(as_asked))
    loss = where(tumbles, found(verdict.TUMBLING, now_s, turn_deg_s, tilt_deg), FLYING)
    loss = where(sink_m_s > limit.sink_m_s, found(verdict.SINKING, now_s, sink_m_s, tilt_deg), loss)
    stopped = found(verdict.ROTORS_STOPPED, now_s, height_m, norm(truth.linear))
    loss = where(rotors_stopped(limit, inputs), stopped, loss)
    loss = where(is_finite(past.emptied_s), found(verdict.BATTERY_FALL, now_s, height_m, past.emptied_s), loss)
    unlifted = where(past.unlifted_s > _LIFT_OFF_S, found(verdict.NOT_LIFTED, now_s, past.unlifted_s, 0.0), FLYING)
    return where(on_ground(truth), unlifted, loss)
