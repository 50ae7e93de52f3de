"""Works through the mission's steps. A command from the gateway replaces the steps that are left.

A step ends on the sensed state, so none ends while that is invalid, except a timed one.
Follow can end itself: the vehicle then holds, returns to its start or lands, and the steps that are left are dropped.
"""

from itertools import pairwise
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.follow import PHASE, FollowStatus
from flight_core.scalar import NAN, clip, finite_or, is_finite, kernel, maximum, minimum, negate, when, where
from flight_core.scene import ARRIVAL_RADIUS_M, Scene, Step
from flight_core.signals import Event, Odometry, Setpoint, go_to
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.table import row_at, stack
from flight_core.vector import NO_VECTOR, Vec3, all_finite, distance_to_segment, norm, sub, with_z

_REACHED_M = 0.8 * ARRIVAL_RADIUS_M
"""Inside the arrival radius by more than the sensed state's error."""
_HEIGHT_REACHED_M = 0.15
_LOWEST_GOAL_M = 1.0
_HIGHEST_APPROACH_M, _ROOM_M = 6.0, 1.5
COMMANDS = ("goto", "takeoff", "hold", "land", "kill", "follow", "track")


class Params(NamedTuple):
    steps: Step
    length: float
    home: Vec3
    dt: float


class State(NamedTuple):
    current: Step
    steps_left: float
    elapsed_s: float


class Inputs(NamedTuple):
    state: Odometry
    mode: ModeStatus
    follow: FollowStatus


class Outputs(NamedTuple):
    task: Task
    goal: Setpoint


@kernel
def _is_over(state: State, position: Vec3, mode: float, dt: float) -> bool:
    action, target, seconds = state.current
    timed = (action == ACTION.hold) | (action == ACTION.follow) | (action == ACTION.track)
    return (state.elapsed_s > 0.0) & (
        ((action == ACTION.takeoff) & (abs(position.z - target.z) < _HEIGHT_REACHED_M))
        | ((action == ACTION.goto) & (norm(sub(position, target)) < _REACHED_M))
        | (timed & (state.elapsed_s > seconds - 0.5 * dt))
        | ((action == ACTION.land) & (mode == MODE.landed))
    )


def _next_step(params: Params, state: State) -> State:
    following = row_at(params.steps, minimum(params.length - state.steps_left, params.length - 1.0))
    following = where(state.steps_left > 0.0, following, Step(ACTION.done, state.current.target, 0.0))
    return State(following, maximum(state.steps_left - 1.0, 0.0), 0.0)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    over = _is_over(state, inputs.state.position, inputs.mode.mode, params.dt)
    state = when(over, lambda: _next_step(params, state), state)
    phase = inputs.follow.follow
    instead = Step(where(phase == PHASE.landing, ACTION.land, ACTION.wait), NO_VECTOR, 0.0)
    instead = where(phase == PHASE.returning, Step(ACTION.goto, params.home, 0.0), instead)
    given_up = (state.current.action == ACTION.follow) & (state.elapsed_s > 0.0) & (phase >= PHASE.too_far)
    state = where(given_up, State(instead, 0.0, 0.0), state)
    action, target, seconds = state.current
    at_present_height = (action == ACTION.goto) & negate(is_finite(target.z))
    target = with_z(target, where(at_present_height, maximum(inputs.state.position.z, _LOWEST_GOAL_M), target.z))
    outputs = Outputs(Task(action, state.steps_left), go_to(target))
    return State(Step(action, target, seconds), state.steps_left, state.elapsed_s + params.dt), outputs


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
    steps = _steps(setup)
    return Params(stack(steps), float(len(steps)), home, setup.dt)


def initial(setup: Setup) -> State:
    steps = _steps(setup)
    return State(steps[0], len(steps) - 1.0, 0.0)


def on_event(state: State, event: Event) -> State:
    """Only a reset undoes a kill."""
    if event.name not in COMMANDS or state.current.action == ACTION.kill:
        return state
    given = dict(event.values)
    target = Vec3(*(float(given.get(axis, NAN)) for axis in "xyz"))
    return State(Step(ACTION.wait if event.name == "hold" else getattr(ACTION, event.name), target), 0.0, 0.0)


BLOCK = Block("mission", "position_hz", Inputs, Outputs, step, (), configure, initial, on_event=on_event)
