"""Whether a multirotor that has been told to stay in one place does so.

Its station is the place that the job names, or else the point where braking would have ended when the hold began.
A vehicle may take its time to get there, so it is off station by how much further away it is than it has been.
"""

from typing import NamedTuple

from flight_core import verdict
from flight_core.follow import PHASE
from flight_core.piloting import COMING_HOME, LANDING, POSITION_HOLD
from flight_core.scalar import NAN, is_finite, kernel, minimum, negate, where
from flight_core.signals import is_active, world_velocity
from flight_core.status import ACTION, MODE
from flight_core.vector import NO_VECTOR, Vec3, add_scaled, norm, set_or, sub, with_z
from flight_core.verdict import FLYING, Finding, found
from flightgraph.features.multirotor.referee.inputs import Inputs, on_ground

AT_THE_END_M, ON_THE_WAY_M = 1.0, 5.0
"""How far from its place a vehicle may be when the job ends, and at any time before that.

These and the arrival radius grow by `slack_m`: how much more than that radius the job's tolerance is.
"""
_ALOFT_M = 0.3
"""A station this high cannot be kept on the ground."""
_MAKING_WAY_S = 10.0
"""How long a follower has to get out of a lost lead's way."""
_ADRIFT_M_S = 2.0
"""The velocity error from which a follower is not making way, but drifting."""
_STICK_MOVED = 0.02


class Station(NamedTuple):
    place: Vec3
    nearest_m: float
    off_m: float
    worst_m: float
    worst_s: float
    held_by_pilot: float


def at_start(start: Vec3) -> Station:
    return Station(start, 0.0, 0.0, 0.0, NAN, 0.0)


@kernel
def _pilot_holds(station: Station, inputs: Inputs) -> bool:
    """Return whether position hold or coming home has got there, and no stick or rule has moved it since."""
    control, sticks, override = inputs.flight.control, inputs.sticks, inputs.override
    moved = (abs(sticks.roll) > _STICK_MOVED) | (abs(sticks.nick) > _STICK_MOVED)
    overridden = is_finite(override.throttle) | is_finite(override.wink_nick) | is_finite(override.wink_roll)
    there = (station.held_by_pilot > 0.0) | (inputs.flight.at_target > 0.0)
    return ((control == POSITION_HOLD) | (control == COMING_HOME)) & there & negate(moved | overridden)


@kernel
def _is_led(inputs: Inputs, lost_s: float) -> bool:
    """Return whether the job is to go somewhere. Without modes, as under PX4, nothing tells the vehicle to stay."""
    action, phase = inputs.task.action, inputs.follow.follow
    adrift = norm(sub(world_velocity(inputs.truth), inputs.selected.velocity)) > _ADRIFT_M_S
    stays = (lost_s >= _MAKING_WAY_S) | ((lost_s > 0.0) & adrift)
    follows = (action == ACTION.follow) & (phase != PHASE.off) & (phase != PHASE.waiting) & negate(stays)
    travels = (action == ACTION.goto) | (action == ACTION.land) | (action == ACTION.kill)
    return travels | follows | is_active(inputs.trajectory) | negate(is_finite(inputs.mode.mode))


@kernel
def kept(braking_m_s2: float, station: Station, inputs: Inputs, goal: Vec3, lost_s: float, called_off: bool) -> Station:
    here, velocity, action = inputs.truth.position, world_velocity(inputs.truth), inputs.task.action
    piloted = (inputs.mode.mode == MODE.pilot) | (inputs.flight.control == LANDING)
    pilot_holds = _pilot_holds(station, inputs)
    led = where(piloted, negate(pilot_holds), called_off | _is_led(inputs, lost_s))
    stop = add_scaled(here, velocity, 0.5 * norm(velocity) / braking_m_s2)
    named = where((action == ACTION.goto) | (action == ACTION.land), NO_VECTOR, goal)
    named = where(piloted, inputs.selected.position, set_or(inputs.trajectory.position, named))
    place = set_or(named, where(led, stop, station.place))

    # A pilot's hold leaves the height to the throttle.
    place = with_z(place, where(piloted & pilot_holds, here.z, place.z))
    moved = led | (negate(piloted) & (norm(sub(place, station.place)) > 0.0))
    distance_m = norm(sub(here, place))
    nearest_m = where(moved, distance_m, minimum(station.nearest_m, distance_m))
    off_m = distance_m - nearest_m
    # A trajectory may name a place behind a vehicle, which must first brake.
    worse = (off_m > station.worst_m) & ((nearest_m <= AT_THE_END_M) | (action != ACTION.track))
    worst_m, worst_s = where(worse, (off_m, inputs.time_s), (station.worst_m, station.worst_s))
    return Station(place, nearest_m, off_m, worst_m, worst_s, where(pilot_holds, 1.0, 0.0))


@kernel
def off_now(station: Station, inputs: Inputs, slack_m: float) -> Finding:
    grounded = on_ground(inputs.truth) & (station.place.z > _ALOFT_M)
    finding = where(grounded, found(verdict.GROUNDED, inputs.time_s, station.place.z, 0.0), FLYING)
    off = found(verdict.OFF_STATION, inputs.time_s, station.off_m, AT_THE_END_M + slack_m)
    return where(station.off_m > AT_THE_END_M + slack_m, off, finding)


@kernel
def off_earlier(station: Station, slack_m: float) -> Finding:
    off = found(verdict.OFF_STATION, station.worst_s, station.worst_m, ON_THE_WAY_M + slack_m)
    return where(station.worst_m > ON_THE_WAY_M + slack_m, off, FLYING)
