"""From sticks to a setpoint: by hand in angle or rate, with the height held, or with the place held too.

Thrust is per mass, in m/s². By hand it is linear from idle at the bottom, through the weight at the
centre, to the most at the top. Held, the throttle asks for a climb rate, or at its hover position

    climb = P.z e + I.z ∫e,   thrust = g + K_p (climb - ż) + K_i ∫(climb - ż)
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from drone_control import modes, velocity
from drone_control.descent import landing_speed
from drone_control.thrust import attitude_for
from flight_core import piloting
from flight_core.block import Setup
from flight_core.parameters import Parameter
from flight_core.piloting import FACTORS, TRIMS, Override
from flight_core.quaternion import NO_ROTATION, from_yaw, rotate, unrotate, yaw_of, z_axis
from flight_core.radio import RC_STEP, Sticks
from flight_core.scalar import NAN, clip, finite_or, wrap_angle
from flight_core.signals import Odometry, Setpoint, is_valid, world_velocity
from flight_core.vector import (
    NO_VECTOR,
    UP,
    ZERO,
    Vec3,
    add,
    add_scaled,
    all_finite,
    horizontal,
    limit_norm,
    norm,
    scale,
    sub,
    unit,
    with_z,
)

_SHARED = (
    *("MPC_THR_HOVER", "MPC_THR_MIN", "MPC_THR_MAX", "MPC_TILTMAX_AIR", "MPC_LAND_SPEED", "MPC_ACC_HOR"),
    *("MPC_XY_P", "MPC_Z_VEL_P_ACC", "MPC_Z_VEL_I_ACC", "MPC_Z_VEL_MAX_UP", "MPC_Z_VEL_MAX_DN"),
)
PARAMETERS = (
    *TRIMS,
    *FACTORS,
    piloting.HOVER,
    piloting.LAYOUT,
    piloting.CONTROLLER,
    Parameter("P.z", 200, "× 0.005/s", 0, 1000, "Climb rate per height error in a hold"),
    Parameter("I.z", 20, "× 0.001/s²", 0, 1000, "Climb rate per integrated height error in a hold"),
    Parameter("CTRL.max.tilt", 25.0, "deg", 1.0, 80.0, "Tilt at full stick, within MPC_TILTMAX_AIR"),
    Parameter("CTRL.max.rate", 120.0, "deg/s", 1.0, 1800.0, "Roll and pitch rate at full stick, under rate control"),
    Parameter("CTRL.max.yaw.rate", 60.0, "deg/s", 1.0, 720.0, "Yaw rate at full stick"),
    Parameter("NAV.speed", 4.0, "m/s", 0.1, 30.0, "Speed at full stick in position hold, and on the way to a target"),
    *{each.name: each for each in (*modes.PARAMETERS, *velocity.PARAMETERS) if each.name in _SHARED}.values(),
)

_FRONT_RAD = (0.0, 0.25 * math.pi, 1.25 * math.pi)
"""The front that the pilot steers in each layout, anticlockwise from body x. A plus has a rotor there."""
_DEADBAND = 0.1
_CLIMB_PER_RC_STEP_M_S = 0.07
"""So that descend(10) comes down at the usual landing speed."""
_MOST_TRIM_CLIMB_M_S = 0.5
_HEADING_LEAD_RAD = 0.8
_HEADING_GAIN_PER_S = 1.0


class Params(NamedTuple):
    trims: Vec3
    factors: Vec3
    hover: float
    front_rad: float
    rate_control: bool
    tilt_rad: float
    most_tilt_rad: float
    rate_rad_s: float
    yaw_rate_rad_s: float
    gravity: float
    idle: float
    most: float
    height_p: float
    height_i: float
    climb_p: float
    climb_i: float
    max_up: float
    max_down: float
    land_speed: float
    speed: float
    position_p: float
    braking: float
    dt: float


class Demand(NamedTuple):
    """The right stick as forward and left in the body frame, the rules' part of it, and the left stick."""

    level: Vec3
    wink: Vec3
    turn_rad_s: float
    throttle: float
    wobble: float
    overridden: bool


@dataclass
class Holds:
    """What is being held. Unset means that the next step takes it from the vehicle."""

    heading_rad: float = NAN
    height_m: float = NAN
    place: Vec3 = NO_VECTOR
    trim_climb: float = 0.0
    trim_thrust: float = 0.0


def demand_of(params: Params, sticks: Sticks, override: Override) -> Demand:
    roll, nick, yaw = (
        (stick + trim) * factor
        for stick, trim, factor in zip(
            (sticks.roll, sticks.nick, sticks.yaw), params.trims, params.factors, strict=True
        )
    )
    front, overridden = from_yaw(params.front_rad), math.isfinite(override.throttle)
    return Demand(
        rotate(front, Vec3(nick, -roll, 0.0)),
        rotate(front, Vec3(finite_or(override.wink_nick, 0.0), -finite_or(override.wink_roll, 0.0), 0.0)),
        -yaw * params.yaw_rate_rad_s,
        clip(params.hover + override.throttle, -1.0, 1.0) if overridden else sticks.throttle,
        finite_or(override.wobble, 0.0),
        overridden,
    )


def _throttle_to_thrust(params: Params, throttle: float) -> float:
    throttle = clip(throttle, -1.0, 1.0)
    return params.gravity + throttle * (params.most - params.gravity if throttle > 0 else params.gravity - params.idle)


def _fastest_sink(params: Params, height_m: float) -> float:
    return clip(0.5 * height_m, params.land_speed, params.max_down)


def _rule_sink_limit(params: Params, sensed: Odometry) -> float:
    return landing_speed(params.land_speed, params.max_down, sensed.position.z)


def ruled_climb(params: Params, demand: Demand) -> float:
    return (demand.throttle - params.hover) / RC_STEP * _CLIMB_PER_RC_STEP_M_S


def hand_thrust(params: Params, holds: Holds, demand: Demand, sensed: Odometry) -> float:
    """No pilot corrects a rule's throttle. So it sinks no faster than a landing, and a descent no slower than held."""
    holds.height_m = NAN
    thrust = _throttle_to_thrust(params, demand.throttle + demand.wobble)
    if demand.overridden and is_valid(sensed):
        rising = world_velocity(sensed).z
        if (climb := ruled_climb(params, demand)) < 0.0:
            thrust = min(thrust, params.gravity + params.climb_p * (climb - rising))
        too_fast = -rising - _rule_sink_limit(params, sensed)
        thrust = max(thrust, params.gravity + params.climb_p * too_fast)
    return thrust


def _past_deadband(stick: float, travel: float = 1.0) -> float:
    return max(stick - _DEADBAND, 0.0) / (travel - _DEADBAND)


def climb_rate(params: Params, holds: Holds, demand: Demand, sensed: Odometry) -> float:
    height_m, over = sensed.position.z, demand.throttle - params.hover
    if demand.overridden:
        climb = max(ruled_climb(params, demand), -_rule_sink_limit(params, sensed))
    else:
        climb = params.max_up * _past_deadband(over, 1.0 - params.hover)
        climb -= params.max_down * _past_deadband(-over, 1.0 + params.hover)
    if climb:
        holds.height_m = NAN
    else:
        holds.height_m = finite_or(holds.height_m, height_m + world_velocity(sensed).z / max(params.climb_p, 1.0))
        error_m = holds.height_m - height_m
        trim = holds.trim_climb + params.height_i * error_m * params.dt
        holds.trim_climb = clip(trim, -_MOST_TRIM_CLIMB_M_S, _MOST_TRIM_CLIMB_M_S)
        climb = params.height_p * error_m + holds.trim_climb
    return clip(climb, -_fastest_sink(params, height_m), params.max_up)


def _wobble_thrust(params: Params, demand: Demand) -> float:
    return _throttle_to_thrust(params, demand.wobble) - params.gravity


def held_thrust(params: Params, holds: Holds, demand: Demand, climb: float, sensed: Odometry) -> float:
    """The integral pauses at the limits."""
    error = climb - world_velocity(sensed).z
    thrust = params.gravity + params.climb_p * error + holds.trim_thrust
    if params.idle < thrust < params.most:
        holds.trim_thrust += params.climb_i * error * params.dt
    return thrust + _wobble_thrust(params, demand)


def _heading(params: Params, holds: Holds, demand: Demand, yaw_rad: float, held: bool) -> float:
    ahead = wrap_angle(finite_or(holds.heading_rad, yaw_rad) + demand.turn_rad_s * params.dt - yaw_rad) if held else 0.0
    holds.heading_rad = yaw_rad + clip(ahead, -_HEADING_LEAD_RAD, _HEADING_LEAD_RAD)
    return holds.heading_rad


def _leaning(params: Params, up: Vec3, heading_rad: float, turn_rad_s: float, thrust: float, now: Odometry) -> Setpoint:
    """The thrust makes up for the present tilt."""
    thrust = clip(thrust / max(z_axis(now.orientation).z, 0.5), params.idle, params.most)
    return Setpoint(
        rotation=attitude_for(up, heading_rad), rates=Vec3(NAN, NAN, turn_rad_s), acceleration=with_z(NO_VECTOR, thrust)
    )


def by_hand(params: Params, holds: Holds, demand: Demand, thrust: float, sensed: Odometry, hold: bool) -> Setpoint:
    """`hold` is for the heading. Without a valid state there is no attitude to ask for, so it asks for rates."""
    level, valid = add(demand.level, demand.wink), is_valid(sensed)
    holds.place = NO_VECTOR
    yaw_rad = yaw_of(sensed.orientation) if valid else NAN
    heading_rad = _heading(params, holds, demand, yaw_rad, hold and valid)
    if params.rate_control or not valid:
        rates = Vec3(-level.y * params.rate_rad_s, level.x * params.rate_rad_s, demand.turn_rad_s)
        if valid:
            rates = add_scaled(rates, unrotate(sensed.orientation, UP), _HEADING_GAIN_PER_S * (heading_rad - yaw_rad))
        return Setpoint(rates=rates, acceleration=with_z(NO_VECTOR, clip(thrust, params.idle, params.most)))
    tilt_rad = min(norm(level) * params.tilt_rad, params.most_tilt_rad)
    up = with_z(scale(unit(rotate(from_yaw(yaw_rad), level)), math.sin(tilt_rad)), math.cos(tilt_rad))
    return _leaning(params, up, heading_rad, demand.turn_rad_s, thrust, sensed)


def _level_velocity(params: Params, holds: Holds, demand: Demand, sensed: Odometry, steerable: bool) -> Vec3:
    """A stick moves the vehicle, which then holds where braking ends."""
    here, moving = horizontal(sensed.position), horizontal(world_velocity(sensed))
    if steerable and (push := _past_deadband(norm(demand.level))):
        holds.place = NO_VECTOR
        return scale(unit(rotate(from_yaw(yaw_of(sensed.orientation)), demand.level)), push * params.speed)
    if not all_finite(holds.place):
        holds.place = add_scaled(here, moving, 0.5 * norm(moving) / params.braking)
    away = sub(horizontal(holds.place), here)
    return limit_norm(scale(away, params.position_p), min(params.speed, math.sqrt(params.braking * norm(away))))


def _flying_at(params: Params, holds: Holds, demand: Demand, velocity: Vec3, sensed: Odometry) -> Setpoint:
    holds.heading_rad = NAN
    wink = scale(rotate(from_yaw(yaw_of(sensed.orientation)), demand.wink), params.gravity * params.tilt_rad)
    ahead = with_z(wink, _wobble_thrust(params, demand))
    return Setpoint(NO_VECTOR, NO_ROTATION, velocity, Vec3(NAN, NAN, demand.turn_rad_s), ahead)


def in_place(params: Params, holds: Holds, demand: Demand, climb: float, sensed: Odometry, steerable: bool) -> Setpoint:
    """Return position hold's setpoint. It is at the velocity level, so that it passes the safety filter."""
    level = _level_velocity(params, holds, demand, sensed, steerable)
    return _flying_at(params, holds, demand, with_z(level, climb), sensed)


def coming_down(params: Params, holds: Holds, demand: Demand, sensed: Odometry, held: bool) -> Setpoint:
    """The descent that a rule asks for. The modes choose the spot. By hand it is faster high up, as a landing is."""
    climb, holds.height_m = ruled_climb(params, demand), NAN
    if not held:
        climb *= _rule_sink_limit(params, sensed) / params.land_speed
    return _flying_at(params, holds, demand, with_z(ZERO, climb), sensed)


def is_steered(demand: Demand) -> bool:
    return norm(demand.level) > _DEADBAND


def configure(setup: Setup) -> Params:
    values = setup.values
    per_share = values["gravity"] / values["MPC_THR_HOVER"]
    return Params(
        trims=Vec3(*(values[each.name] for each in TRIMS)),
        factors=Vec3(*(values[each.name] / 100.0 for each in FACTORS)),
        hover=values[piloting.HOVER.name],
        front_rad=_FRONT_RAD[values[piloting.LAYOUT.name]],
        rate_control=bool(values[piloting.CONTROLLER.name]),
        tilt_rad=math.radians(min(values["CTRL.max.tilt"], values["MPC_TILTMAX_AIR"])),
        most_tilt_rad=math.radians(values["MPC_TILTMAX_AIR"]),
        rate_rad_s=math.radians(values["CTRL.max.rate"]),
        yaw_rate_rad_s=math.radians(values["CTRL.max.yaw.rate"]),
        gravity=values["gravity"],
        idle=values["MPC_THR_MIN"] * per_share,
        most=values["MPC_THR_MAX"] * per_share,
        height_p=0.005 * values["P.z"],
        height_i=0.001 * values["I.z"],
        climb_p=values["MPC_Z_VEL_P_ACC"],
        climb_i=values["MPC_Z_VEL_I_ACC"],
        max_up=values["MPC_Z_VEL_MAX_UP"],
        max_down=values["MPC_Z_VEL_MAX_DN"],
        land_speed=min(values["MPC_LAND_SPEED"], values["MPC_Z_VEL_MAX_DN"]),
        speed=values["NAV.speed"],
        position_p=values["MPC_XY_P"],
        braking=values["MPC_ACC_HOR"],
        dt=setup.dt,
    )
