"""Works through the mission's steps. A command from the gateway replaces the steps that are left.

A step ends on the sensed state, so none ends while that is invalid, except a timed one.
Follow can end itself: the vehicle then holds, returns to its start or lands, and the steps that are left are dropped.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from drone_control.velocity import YAW_RATE_MAX
from flight_core.block import Block, Setup
from flight_core.follow import PHASE, FollowStatus
from flight_core.limits import TAKEOFF_HEIGHT
from flight_core.quaternion import NO_ROTATION, from_yaw, yaw_of
from flight_core.requests import COMMANDS, path_steps
from flight_core.scalar import NAN, clip, finite_or, is_finite, kernel, maximum, minimum, when, where, wrap_angle
from flight_core.scene import ARRIVAL_RADIUS_M, Scene, Step
from flight_core.signals import Event, Odometry, Setpoint
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.table import row_at, stack
from flight_core.vector import NO_VECTOR, Vec3, all_finite, distance_to_segment, dot, norm, sub, with_z
from flight_core.waypoints import LOWEST_GOAL_M, PASSING_RAD

_REACHED_M = 0.8 * ARRIVAL_RADIUS_M
"""Inside the arrival radius by more than the sensed state's error."""
_HEIGHT_REACHED_M = 0.15
_PASSED_M = 2.0 * _REACHED_M
"""A waypoint that is missed by less than this is not turned back for."""
_FACING_RAD = 0.05
_HIGHEST_APPROACH_M, _ROOM_M = 6.0, 1.5


class Params(NamedTuple):
    home: Vec3
    takeoff_m: float
    max_yaw_rate: float
    dt: float


class State(NamedTuple):
    current: Step
    steps_left: float
    elapsed_s: float
    steps: Step
    """A table, of which the last `steps_left` rows are to come."""
    length: float


class Inputs(NamedTuple):
    state: Odometry
    mode: ModeStatus
    follow: FollowStatus


class Outputs(NamedTuple):
    task: Task
    goal: Setpoint


@kernel
def _turn_left_rad(params: Params, current: Step, sensed: Odometry) -> float:
    """Return how far the vehicle is from its step's heading, or 0 if it has none or may not turn."""
    turns = is_finite(current.heading_rad) & (params.max_yaw_rate > 0.0)
    return when(turns, lambda: abs(wrap_angle(current.heading_rad - yaw_of(sensed.orientation))), 0.0)


@kernel
def _is_over(params: Params, state: State, inputs: Inputs) -> bool:
    action, target, seconds, _, through = state.current
    off = sub(inputs.state.position, target)
    reached = (norm(off) < _REACHED_M) | ((norm(off) < _PASSED_M) & (dot(off, through) > 0.0))
    facing = _turn_left_rad(params, state.current, inputs.state) < where(all_finite(through), PASSING_RAD, _FACING_RAD)
    timed = (action == ACTION.hold) | (action == ACTION.follow) | (action == ACTION.track)
    return (state.elapsed_s > 0.0) & (
        ((action == ACTION.takeoff) & (abs(off.z) < _HEIGHT_REACHED_M))
        | ((action == ACTION.goto) & reached & facing)
        | (timed & (state.elapsed_s > seconds - 0.5 * params.dt))
        | ((action == ACTION.land) & (inputs.mode.mode == MODE.landed))
    )


@kernel
def _next_step(state: State) -> tuple[Step, float, float]:
    following = row_at(state.steps, minimum(state.length - state.steps_left, state.length - 1.0))
    following = where(state.steps_left > 0.0, following, Step(ACTION.done, state.current.target, 0.0))
    return following, maximum(state.steps_left - 1.0, 0.0), 0.0


@kernel
def _goal(params: Params, current: Step, sensed: Odometry) -> Setpoint:
    """Return the step's place and heading. A vehicle that has yet to turn to that is not to fly through."""
    rotation = when(is_finite(current.heading_rad), lambda: from_yaw(current.heading_rad), NO_ROTATION)
    through = where(_turn_left_rad(params, current, sensed) < PASSING_RAD, current.through, NO_VECTOR)
    return Setpoint(current.target, rotation, through)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    current, steps_left, elapsed_s = when(_is_over(params, state, inputs), lambda: _next_step(state), state[:3])
    phase = inputs.follow.follow
    instead = Step(where(phase == PHASE.landing, ACTION.land, ACTION.wait), NO_VECTOR, 0.0)
    instead = where(phase == PHASE.returning, Step(ACTION.goto, params.home, 0.0), instead)
    given_up = (current.action == ACTION.follow) & (elapsed_s > 0.0) & (phase >= PHASE.too_far)
    current, steps_left, elapsed_s = where(given_up, (instead, 0.0, 0.0), (current, steps_left, elapsed_s))
    usual_m = where(current.action == ACTION.goto, maximum(inputs.state.position.z, LOWEST_GOAL_M), NAN)
    usual_m = where(current.action == ACTION.takeoff, params.takeoff_m, usual_m)
    current = current._replace(target=with_z(current.target, finite_or(current.target.z, usual_m)))
    outputs = Outputs(Task(current.action, steps_left), _goal(params, current, inputs.state))
    return State(current, steps_left, elapsed_s + params.dt, state.steps, state.length), outputs


def _approach(scene: Scene, low: Vec3, from_height_m: float) -> Vec3:
    """Return where to go before landing on a goal: over it at the height flown so far, if the way down is clear.

    The landing takes over from there, so a height estimate that is too high does not fly the vehicle into the ground.
    """
    high = with_z(low, clip(from_height_m, low.z, _HIGHEST_APPROACH_M))
    in_the_way = any(distance_to_segment(center, low, high) < radius + _ROOM_M for center, radius, _ in scene.obstacles)
    return low if in_the_way else high


def _steps(setup: Setup) -> tuple[Step, ...]:
    scene, height_m = setup.scene, setup.scene.start.z
    steps = list(scene.mission)
    for index, (step, following) in enumerate(pairwise(scene.mission)):
        if step.action == ACTION.goto and following.action == ACTION.land and all_finite(following.target):
            steps[index] = step._replace(target=_approach(scene, step.target, height_m))
        height_m = 0.0 if step.action == ACTION.land else finite_or(step.target.z, height_m)
    return tuple(steps) or (Step(ACTION.wait),)


def configure(setup: Setup) -> Params:
    home = with_z(setup.scene.start, setup.scene.start.z or NAN)
    return Params(home, setup.values[TAKEOFF_HEIGHT.name], setup.values[YAW_RATE_MAX.name], setup.dt)


def _at_the_first(steps: Sequence[Step]) -> State:
    return State(steps[0], len(steps) - 1.0, 0.0, stack(steps), float(len(steps)))


def initial(setup: Setup) -> State:
    return _at_the_first(_steps(setup))


def on_event(state: State, event: Event) -> State:
    """Only a reset undoes a kill."""
    if event.name not in COMMANDS or state.current.action == ACTION.kill:
        return state
    given = dict(event.values)
    target = Vec3(*(float(given.get(axis, NAN)) for axis in "xyz"))
    action = ACTION.wait if event.name == "hold" else getattr(ACTION, event.name)
    return _at_the_first(path_steps(event) or [Step(action, target)])


PARAMETERS = (TAKEOFF_HEIGHT, YAW_RATE_MAX)
BLOCK = Block("mission", "position_hz", Inputs, Outputs, step, PARAMETERS, configure, initial, on_event=on_event)
