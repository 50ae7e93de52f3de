"""Where the lead is now, from fixes that come late, twice, out of order, noisy or plain wrong.

- It takes one sender: FOLL_SYSID, or else the first that it hears, for good.
- A position further off than the lead could have moved is a jump. It is ignored while the
  velocity is still used, and believed only if it lasts for FOLL_TIMEOUT.
- A track counts once two fixes agree, so one bad fix cannot start it.
- Without a heading it takes the course, which is frozen while the lead is too slow to have one.
- Each correction is faded in, more slowly the more of it is noise, so a fix causes no lurch.
"""

from typing import NamedTuple

from drone_control.follow.clock import UNSET_CLOCK, Clock, synchronised
from drone_control.follow.kalman import POSITION, VELOCITY, Filter, Tuning, predicted, started, updated
from drone_control.follow.motion import STILL, Motion, along_x, at_rest
from drone_control.follow.smoothing import Smoothed, faded, replaced, shown
from flight_core.follow import Fix
from flight_core.scalar import (
    NAN,
    finite_or,
    is_finite,
    kernel,
    maximum,
    negate,
    sqrt,
    when,
    where,
    wrap_angle,
)
from flight_core.scene import WORLD_M
from flight_core.trig import atan2
from flight_core.vector import NO_VECTOR, Vec3, all_finite, horizontal, norm, sub

_PLACE = Tuning(3.0, Vec3(0.5, 0.02, 0.25), Vec3(4e-4, 1e-3, 0.0), Vec3(1e4, 25.0, 1.0), 3e-3, 100.0, 6.0)
_HEADING = Tuning(1.0, Vec3(1e-3, 1e-3, 1.0), Vec3(2e-5, 1e-4, 0.0), Vec3(10.0, 0.25, 0.05), 0.1, 20.0, 0.3)

_JUMP_M, _JUMP_SIGMAS, _HARDEST_M_S2 = 3.0, 5.0, 10.0
_FASTEST_M_S, _FASTEST_TURN_RAD_S = 150.0, 20.0
"""A velocity or a rate beyond these is garbage, and so is an acceleration of ten times the hardest."""
_COURSE_M_S, _COURSE_SIGMAS = 0.7, 1.5
_NOISE_M_S, _NOISE_RAD_S = 0.5, 0.3
"""How fast noise may move the estimates of a steady lead."""


class Params(NamedTuple):
    sysid: float
    above_home: float
    latency_s: float
    timeout_s: float
    dt: float


class Lead(NamedTuple):
    sysid: float
    clock: Clock
    place: Smoothed
    heading: Smoothed
    taken_s: float
    """When the fix that the filters stand at was taken."""
    heard_s: float
    agreeing: float
    """Fixes since the track started."""
    has_heading: float
    jumped_s: float
    """Since when the positions have been off the track; unset if they are not."""
    jumps: float


NO_LEAD = Lead(
    0.0,
    UNSET_CLOCK,
    Smoothed(started(_PLACE, STILL), STILL, STILL, 1.0),
    Smoothed(started(_HEADING, STILL), STILL, STILL, 1.0),
    NAN,
    NAN,
    0.0,
    0.0,
    NAN,
    0.0,
)


@kernel
def _within(vector: Vec3, longest: float) -> Vec3:
    return where(norm(vector) <= longest, vector, NO_VECTOR)


@kernel
def _reading(params: Params, fix: Fix) -> Motion:
    z = where(params.above_home > 0.0, finite_or(fix.above_home, fix.z), finite_or(fix.z, fix.above_home))
    return Motion(
        _within(Vec3(fix.x, fix.y, z), 1e3 * WORLD_M),
        _within(Vec3(fix.vx, fix.vy, fix.vz), _FASTEST_M_S),
        _within(Vec3(fix.ax, fix.ay, fix.az), 10.0 * _HARDEST_M_S2),
    )


@kernel
def _heading_reading(fix: Fix, place: Filter, expected_rad: float) -> Motion:
    velocity = place.belief.motion.velocity
    doubt = _COURSE_SIGMAS * sqrt(maximum(place.belief.covariance[VELOCITY, VELOCITY], 0.0))
    course = where(norm(horizontal(velocity)) > maximum(_COURSE_M_S, doubt), atan2(velocity.y, velocity.x), NAN)
    yaw = where(abs(fix.yaw) < 1e3, fix.yaw, course)
    rate = where(is_finite(yaw), fix.yaw_rate, 0.0)
    return Motion(
        along_x(expected_rad + wrap_angle(yaw - expected_rad)), _within(along_x(rate), _FASTEST_TURN_RAD_S), NO_VECTOR
    )


@kernel
def _with_fix(params: Params, lead: Lead, fix: Fix, now_s: float) -> Lead:
    stamp_s = finite_or(fix.stamp_s, now_s)
    clock, quickest_s = synchronised(lead.clock, stamp_s, now_s)
    taken_s = quickest_s - finite_or(fix.latency_s, 0.0) - params.latency_s
    by_sender_s, by_us_s = stamp_s - lead.clock.stamp_s, maximum(taken_s - lead.taken_s, 0.0)
    interval_s = where(abs(by_sender_s - by_us_s) < 1.0, by_sender_s, by_us_s)

    reading, last = _reading(params, fix), lead.place.filter
    belief = predicted(_PLACE, last.belief, last.jerk, interval_s)
    doubt = sqrt(belief.covariance[POSITION, POSITION] + last.position.noise)
    reach = _JUMP_M + _JUMP_SIGMAS * doubt + 0.5 * _HARDEST_M_S2 * interval_s * interval_s
    jumped = norm(sub(reading.position, belief.motion.position)) > reach
    jumped_s = where(jumped, finite_or(lead.jumped_s, now_s), NAN)
    heard = now_s - lead.heard_s <= params.timeout_s
    afresh = negate(heard) | (jumped & (lead.agreeing < 2.0)) | (now_s - jumped_s >= params.timeout_s)
    believed = Motion(where(jumped, NO_VECTOR, reading.position), reading.velocity, reading.acceleration)
    place = where(afresh, started(_PLACE, reading), updated(_PLACE, last, belief, believed))

    last = lead.heading.filter
    belief = predicted(_HEADING, last.belief, last.jerk, interval_s)
    kept = last.belief.motion.position
    reading = _heading_reading(fix, place, where(afresh, kept.x, belief.motion.position.x))
    found = all_finite(reading.position)
    anew = afresh | (found & (lead.has_heading == 0.0))
    heading = where(anew, started(_HEADING, reading), updated(_HEADING, last, belief, reading))
    heading = where(afresh & negate(found), started(_HEADING, at_rest(kept)), heading)

    ages = now_s - lead.taken_s, now_s - taken_s
    better = Lead(
        fix.sysid,
        clock,
        replaced(_PLACE, lead.place, place, ages, afresh | (lead.agreeing < 2.0), _NOISE_M_S),
        replaced(_HEADING, lead.heading, heading, ages, anew, _NOISE_RAD_S),
        taken_s,
        now_s,
        where(afresh & negate(heard & (lead.agreeing >= 2.0)), 1.0, lead.agreeing + 1.0),
        where(found, 1.0, lead.has_heading),
        where(afresh, NAN, jumped_s),
        lead.jumps + where(heard & jumped & negate(is_finite(lead.jumped_s)), 1.0, 0.0),
    )
    dropped = Lead(lead[0], clock, lead[2], lead[3], lead[4], lead[5], lead[6], lead[7], lead[8], lead[9])
    return where(is_finite(quickest_s), better, dropped)


@kernel
def track(params: Params, lead: Lead, fix: Fix, now_s: float) -> Lead:
    """Advance the estimate of the lead by one period, and take the fix if it is the lead's."""
    lead = where((params.sysid > 0.0) & (params.sysid != lead.sysid), NO_LEAD, lead)
    place, heading = faded(lead.place, params.dt), faded(lead.heading, params.dt)
    lead = Lead(lead[0], lead[1], place, heading, lead[4], lead[5], lead[6], lead[7], lead[8], lead[9])
    wanted = where(params.sysid > 0.0, params.sysid, lead.sysid)
    ours = (fix.sysid > 0.0) & ((wanted == 0.0) | (fix.sysid == wanted))
    usable = when(ours, lambda: all_finite(_reading(params, fix).position), False)
    return when(usable, lambda: _with_fix(params, lead, fix, now_s), lead)


@kernel
def is_tracked(params: Params, lead: Lead, now_s: float) -> bool:
    return (lead.agreeing >= 2.0) & (now_s - lead.heard_s <= params.timeout_s)


@kernel
def present(lead: Lead, now_s: float) -> tuple[Motion, Motion]:
    """Return the lead's motion and its heading's motion, as estimated for now."""
    return shown(_PLACE, lead.place, now_s - lead.taken_s), shown(_HEADING, lead.heading, now_s - lead.taken_s)
