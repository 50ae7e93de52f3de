"""Keeps the path away from the lead: by the velocity that it wants, and when that is too late, by its acceleration.

A lead that could turn back on the path sooner than the path can get out of its way is followed from above.
"""

from typing import NamedTuple

from drone_control.follow.motion import Motion, combined
from drone_control.follow.placement import Placement
from drone_control.follow.shaper import Limits, closing_speed
from flight_core.scalar import TINY, clip, kernel, maximum, minimum, sqrt, where
from flight_core.vector import UP, ZERO, Vec3, add_scaled, dot, horizontal, limit_norm, norm, scale, sub, unit

_SOONEST_S, _LATEST_S = 0.5, 1.2
"""How far ahead it looks for the nearest pass."""
_SLOW_M2_S2 = 0.1
_CAUTION = 24.0
"""A lead that turns towards the path is seen late, and may soon turn harder than the path can. Tuned on the x500."""
_AGILE_M_S2, _AGILE_SHARE = 2.5, 0.5
"""A lead counts as agile once its speed has changed faster than this, and than this share of the path's limit."""
_SURGE_SMOOTHING_S, _MOVING_M_S = 0.15, 0.5
_REMEMBERED_S, _REMEMBERED_AT_REST_S, _SETTLING_S = 120.0, 3.0, 2.0
_REACTION_S = 0.5
"""The delay from a lead's manoeuvre to the vehicle's answer: a usual link, the filter and the cascade."""
_ROOM_SHARE = 0.75
"""The room that is kept over a lead that could turn back, as a share of the keep-out."""


class Wariness(NamedTuple):
    surge_m_s2: float
    """How fast the lead's speed is changing, smoothed."""
    agility_m_s2: float
    """The most of that lately."""
    course: Vec3
    """The level direction in which it last moved."""
    rise_m: float
    """How far over the lead the path stays."""


UNWARY = Wariness(0.0, 0.0, ZERO, 0.0)


@kernel
def _left_of(line: Vec3) -> Vec3:
    return where(norm(horizontal(line)) > 0.0, unit(Vec3(-line.y, line.x, 0.0)), Vec3(1.0, 0.0, 0.0))


@kernel
def watched(
    limit: Limits, climb: Limits, keep_out_m: float, last: Wariness, path: Motion, lead: Motion, dt: float
) -> Wariness:
    """The path rises while it is on the lead's line, and the lead could get to it in the time T that rising takes:

    distance < keep-out + closing speed T + ½ agility T²
    """
    velocity = horizontal(lead.velocity)
    moving = norm(velocity) > _MOVING_M_S
    course = where(moving, unit(velocity), last.course)
    surge = last.surge_m_s2 + (dot(course, lead.acceleration) - last.surge_m_s2) * dt / (dt + _SURGE_SMOOTHING_S)
    agility = maximum(abs(surge), last.agility_m_s2 * (1.0 - dt / where(moving, _REMEMBERED_S, _REMEMBERED_AT_REST_S)))

    room_m, away = _ROOM_SHARE * keep_out_m, horizontal(sub(path.position, lead.position))
    rise_s = _REACTION_S + 0.5 * climb.acceleration / climb.jerk + sqrt(2.0 * room_m / climb.acceleration)
    closing = maximum(dot(unit(away), sub(lead.velocity, path.velocity)), 0.0)
    reach_m = keep_out_m + rise_s * (closing + 0.5 * agility * rise_s)
    exposed = (agility > maximum(_AGILE_M_S2, _AGILE_SHARE * limit.acceleration)) & (norm(away) < reach_m)
    beside_m = dot(_left_of(course), away)
    rise_m = where(exposed, minimum(sqrt(maximum(keep_out_m * keep_out_m - beside_m * beside_m, 0.0)), room_m), 0.0)
    return Wariness(surge, agility, course, maximum(rise_m, last.rise_m - dt * room_m / _SETTLING_S))


@kernel
def over_the_lead(place: Placement, rise_m: float, height_m: float, lead_height_m: float) -> Placement:
    """A lead may go any way, but seldom up or down. So the floor rises over it, unless the path is well under."""
    rises = (rise_m > 0.0) & (height_m > lead_height_m - 0.5 * place.keep_out_m)
    floor_m = maximum(place.floor_m, where(rises, lead_height_m + rise_m, 0.0))
    return Placement(place.offset, place.turns, floor_m, place.keep_out_m)


@kernel
def round_the_lead(limit: Limits, keep_out_m: float, path: Motion, lead: Motion, velocity: Vec3) -> Vec3:
    """Turns aside what would close on the lead too fast, to go round it."""
    away = sub(path.position, lead.position)
    distance = norm(away)
    normal, relative = where(distance > 0.0, unit(away), UP), sub(velocity, lead.velocity)
    closing = -dot(normal, sub(path.velocity, lead.velocity))
    gap = distance - keep_out_m - maximum(closing, 0.0) / limit.gain
    excess = maximum(-dot(normal, relative) - closing_speed(limit, gap), 0.0)
    excess = where(keep_out_m > 0.0, excess, 0.0)
    left = _left_of(normal)
    side = where(dot(left, relative) < 0.0, -1.0, 1.0)
    beyond = clip(norm(relative) / maximum(distance, TINY) * 2.0 / limit.gain - 0.2, 0.0, 1.0)
    return add_scaled(add_scaled(velocity, normal, excess), left, side * minimum(excess, 3.0) * beyond)


@kernel
def evading(limit: Limits, top_speed: float, keep_out_m: float, path: Motion, lead: Motion, wanted: Vec3) -> Vec3:
    """The level acceleration that widens the nearest pass to the keep-out comes first. Following gets what is left.

    Along the miss m at the time t of that pass, with the lead's acceleration p and the path's limit A:

        acceleration ≥ p + caution max(p, 0)² / A + 2 (keep-out - |m|) / t²
    """
    away = combined(path, lead, -1.0)
    gap, drift = horizontal(away.position), horizontal(away.velocity)
    t = clip((_SLOW_M2_S2 * _LATEST_S - dot(gap, drift)) / (_SLOW_M2_S2 + dot(drift, drift)), _SOONEST_S, _LATEST_S)
    miss, height = add_scaled(gap, drift, t), away.position.z + away.velocity.z * t
    room = sqrt(maximum(keep_out_m * keep_out_m - height * height, 0.0))
    outward = where(norm(miss) > 0.0, unit(miss), _left_of(drift))
    push = dot(outward, lead.acceleration)
    push += _CAUTION * push * maximum(push, 0.0) / limit.acceleration
    needed = minimum(push + 2.0 * (room - norm(miss)) / (t * t), limit.acceleration)
    across = add_scaled(wanted, outward, -dot(outward, wanted))
    left_over = sqrt(maximum(limit.acceleration * limit.acceleration - needed * needed, 0.0))
    evasive = add_scaled(limit_norm(across, left_over), outward, needed)

    # What it cannot flee for the speed limit, it steps aside.
    forward, speed = unit(horizontal(path.velocity)), norm(horizontal(path.velocity))
    too_fast = dot(forward, evasive) - maximum(dot(forward, wanted), limit.gain * (top_speed - speed))
    aside = scale(_left_of(forward), where(dot(_left_of(forward), miss) < 0.0, -1.0, 1.0))
    evasive = limit_norm(add_scaled(evasive, sub(aside, forward), maximum(too_fast, 0.0)), limit.acceleration)
    return where((room > 0.0) & (dot(outward, wanted) < needed), evasive, wanted)
