"""A barrier filter on the velocity setpoint, over obstacles, ground and bounds.

Each sphere gives a plane that parts it from the line on which the vehicle would brake to a stop.
Towards a plane at a gap d, with closing speed c, the setpoint may have at most the speed

    s = sqrt((a τ)² + 2 a d') - a τ,    d' = d - margin - T c

from which braking at a still stops in time. a is a share of what the thrust and the tilt limit
give in that direction, T is the lag of the velocity and attitude loops, and τ makes the last
stretch gentle. Inside the margin the vehicle is pushed out.

A saturated loop does not accelerate towards its setpoint, so the limits are also tested on the part
of the setpoint that the loop can follow, and it is that part which is corrected.

An acceleration that is fed forward counts as the velocity error that would ask for as much, and is
dropped once that sum has been corrected.

In a take-off, a landing or a pilot's hold, the ground never opposes the descent that is asked for.
It still keeps the filter from adding to that. In a landing, a ceiling does not push down.

A setpoint that keeps every limit passes bit for bit. So do those at the attitude and rate levels,
and any while the state is invalid, when the modes are in failsafe, or while the vehicle is adrift.
"""

from typing import Any, NamedTuple

import numpy as np

from drone_vff.braking import BRAKING_PARAMETERS, Braking, braking_of, deceleration, spare_lift, stoppable_speed
from drone_vff.obstacles import barriers
from drone_vff.planes import Plane, nearest_within, slack
from flight_core.block import Block, Setup
from flight_core.estimation import NAVIGATION, NO_ESTIMATOR, Health
from flight_core.filters import low_pass, smoothing
from flight_core.limits import CLIMB_GAIN, SAFE_MARGIN, VELOCITY_GAIN
from flight_core.parameters import Parameter
from flight_core.piloting import COMING_HOME, NO_PILOT, POSITION_HOLD, FlightStatus
from flight_core.scalar import clip, finite_or, kernel, maximum, minimum, sqrt, when, where
from flight_core.signals import Odometry, Setpoint, is_valid, world_velocity
from flight_core.status import MODE, ModeStatus
from flight_core.table import least_over, map_over
from flight_core.vector import (
    NO_VECTOR,
    ZERO,
    Vec3,
    add,
    add_scaled,
    all_finite,
    dot,
    horizontal,
    limit_norm,
    norm,
    set_or,
    sub,
    times,
    unit,
    with_z,
)

PARAMETERS = (
    SAFE_MARGIN,
    Parameter("SAFE_SPEED_MARGIN", 0.06, "s", 0.0, 1.0, "Gap added to SAFE_MARGIN for each m/s of speed"),
    Parameter("SAFE_BRAKE_SHARE", 0.55, "", 0.05, 1.0, "Share of full braking that the safety filter counts on"),
    Parameter("SAFE_APPROACH_TIME", 0.5, "s", 0.1, 5.0, "Time constant of the last approach to SAFE_MARGIN"),
)

_GRAZE_M = 0.3
"""Rounds off the square root where the course only grazes a sphere, which would magnify noise."""
_COURSE_SMOOTHING_S = 0.1
_TORQUE_RESERVE = 0.45
"""Share of the spare thrust that goes to making torque in a hard manoeuvre (measured on the x500)."""
_FASTEST_PUSH_M_S = 3.0
_FASTEST_GUESS_M_S = 100.0
_DROP_SHARE = 0.2
"""The hardest downward acceleration, in g. Dropping faster leaves too little thrust to steer with."""
_GROUND_SLACK_M_S = 0.01
_LANDING_PUSH_M_S = 0.5
"""The most that the filter adds to a landing's descent, since the ground may be nearer than it seems."""
_OVERHEAD = -0.99


class Reach(NamedTuple):
    """The velocity errors, in m/s, at which the loop asks for all that there is."""

    level: float
    up: float
    down: float


class Barrier(NamedTuple):
    center: Vec3
    radius: float
    is_ground: float


class Params(NamedTuple):
    braking: Braking
    reach: Reach
    loop_time_s: Vec3
    """1 / the velocity loop's P gain."""
    margin_m: float
    speed_margin_s: float
    course_alpha: float
    vertical_cost: float
    barriers: Barrier
    widens: bool = False
    """Whether an estimate's uncertainty adds to the margin, from all but the ground."""


class State(NamedTuple):
    velocity: Vec3
    """Smoothed. It only chooses the planes, and any plane that touches its sphere is a safe one."""
    guess: Vec3


class Inputs(NamedTuple):
    state: Odometry
    mode: ModeStatus
    wanted: Setpoint
    flight: FlightStatus = NO_PILOT
    health: Health = NO_ESTIMATOR


class Outputs(NamedTuple):
    safe: Setpoint


class _Situation(NamedTuple):
    braking: Braking
    position: Vec3
    velocity: Vec3
    course: Vec3
    stopping_m: float
    margin_m: float
    sink_m_s: float
    """The ground allows this descent, however near it seems."""
    ceiling_m_s: float
    """What is straight overhead allows this climb, however near it seems."""
    unsure_m: float | None


@kernel
def _plane(barrier: Barrier, now: _Situation) -> Plane:
    braking, r = now.braking, sub(now.position, barrier.center)
    reach = barrier.radius + now.margin_m
    if now.unsure_m is not None:
        reach = reach + now.unsure_m * (1.0 - barrier.is_ground)
    abeam = -dot(r, now.course)
    half_chord_squared = maximum(reach * reach - dot(r, r) + abeam * abeam, 0.0)
    entry = abeam - sqrt(half_chord_squared + _GRAZE_M * _GRAZE_M) + _GRAZE_M
    normal = unit(add_scaled(r, now.course, clip(entry, 0.0, now.stopping_m)))

    gap = dot(normal, r) - reach + braking.lag_s * minimum(dot(normal, now.velocity), 0.0)
    outside = maximum(gap, 0.0)
    push = minimum((outside - gap) * (1.0 / braking.approach_s), _FASTEST_PUSH_M_S)
    speed = stoppable_speed(braking, normal.z, outside) - push
    least = where(barrier.is_ground > 0.0, now.sink_m_s, where(normal.z < _OVERHEAD, now.ceiling_m_s, speed))
    return Plane(normal, maximum(speed, least))


@kernel
def _unsaturated(reach: Reach, velocity: Vec3, setpoint: Vec3) -> Vec3:
    """The setpoint, brought near enough to the velocity that the loop follows it without saturating."""
    error = sub(setpoint, velocity)
    return add(velocity, with_z(limit_norm(horizontal(error), reach.level), clip(error.z, -reach.down, reach.up)))


@kernel
def _lesser_slack(plane: Plane, velocities: tuple[Vec3, Vec3]) -> float:
    return minimum(slack(plane, velocities[0]), slack(plane, velocities[1]))


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    wanted, velocity, valid = inputs.wanted, world_velocity(inputs.state), is_valid(inputs.state)
    smoothed = where(valid, low_pass(state.velocity, velocity, params.course_alpha), state.velocity)
    speed, course = norm(smoothed), unit(smoothed)
    asked = set_or(add(wanted.velocity, times(params.loop_time_s, wanted.acceleration)), wanted.velocity)
    followed = _unsaturated(params.reach, velocity, asked)
    mode, control = inputs.mode.mode, inputs.flight.control
    may_touch = (mode == MODE.land) | (mode == MODE.takeoff) | (control == POSITION_HOLD) | (control == COMING_HOME)
    now = _Situation(
        params.braking,
        inputs.state.position,
        velocity,
        course,
        speed * (params.braking.lag_s + 0.5 * speed / deceleration(params.braking, -course.z)),
        params.margin_m + params.speed_margin_s * speed,
        where(may_touch, _GROUND_SLACK_M_S - minimum(asked.z, followed.z), -_FASTEST_PUSH_M_S),
        where(mode == MODE.land, 0.0, -_FASTEST_PUSH_M_S),
        finite_or(inputs.health.margin_m, 0.0) if params.widens else None,
    )
    planes = map_over(_plane, params.barriers, now)
    valid = valid & (inputs.health.navigation != NAVIGATION.adrift)
    unsafe = valid & all_finite(asked) & (least_over(_lesser_slack, planes, (asked, followed)) < 0.0)
    # A lane that is safe asks for nothing, so that it does not keep the solver going.
    safe, guess = when(
        unsafe,
        lambda: nearest_within(planes, where(unsafe, followed, NO_VECTOR), state.guess, params.vertical_cost),
        (followed, followed),
    )
    guess = where(all_finite(guess), limit_norm(guess, _FASTEST_GUESS_M_S), ZERO)
    safe = with_z(safe, where(mode == MODE.land, maximum(safe.z, minimum(asked.z, 0.0) - _LANDING_PUSH_M_S), safe.z))
    corrected = Setpoint(wanted.position, wanted.rotation, safe, wanted.rates, NO_VECTOR)
    return State(smoothed, guess), Outputs(where(unsafe, corrected, wanted))


def configure(setup: Setup) -> Params:
    values = setup.values
    gravity, spare = values["gravity"], spare_lift(values)
    braking = braking_of(values, setup.dt, values["SAFE_BRAKE_SHARE"], values["SAFE_APPROACH_TIME"], _TORQUE_RESERVE)
    # A vehicle that can hardly climb should brake rather than dodge up or down.
    vertical_cost = min(max(deceleration(braking, 0.0) / deceleration(braking, 1.0), 1.0), 8.0)
    level, climb = deceleration(braking, 0.0) / braking.share, values["MPC_Z_VEL_P_ACC"]
    reach = Reach(level / values["MPC_XY_VEL_P_ACC"], spare / climb, _DROP_SHARE * gravity / climb)
    center, radius, _ = barriers(setup.scene, values["radius"])
    is_ground: Any = np.zeros_like(radius)
    is_ground[0] = setup.scene.bounds.low.z <= 0.0
    return Params(
        braking,
        reach,
        Vec3(1.0 / values["MPC_XY_VEL_P_ACC"], 1.0 / values["MPC_XY_VEL_P_ACC"], 1.0 / climb),
        values["SAFE_MARGIN"],
        values["SAFE_SPEED_MARGIN"],
        smoothing(_COURSE_SMOOTHING_S, setup.dt),
        vertical_cost,
        Barrier(center, radius, is_ground),
        "health" in setup.clocks,
    )


BLOCK = Block(
    "safety",
    "position_hz",
    Inputs,
    Outputs,
    step,
    tuple(dict.fromkeys((*PARAMETERS, VELOCITY_GAIN, CLIMB_GAIN, *BRAKING_PARAMETERS))),
    configure,
    lambda setup: State(ZERO, ZERO),
)
