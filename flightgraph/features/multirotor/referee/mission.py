"""Whether a multirotor has truly done its mission's steps. The mission itself moves on by the sensed state."""

from typing import NamedTuple

from flight_core import verdict
from flight_core.estimation import NAVIGATION
from flight_core.piloting import LANDED, LANDING
from flight_core.scalar import NAN, is_finite, kernel, negate, where
from flight_core.scene import ARRIVAL_RADIUS_M
from flight_core.status import ACTION, MODE
from flight_core.vector import NO_VECTOR, Vec3, all_finite, norm, sub
from flight_core.verdict import FLYING, Finding, found
from flightgraph.features.multirotor.referee.inputs import Inputs, on_ground
from flightgraph.features.multirotor.referee.station import AT_THE_END_M, ON_THE_WAY_M

ARRIVAL_M_S = 0.5
ARRIVAL_S = 0.3
"""A vehicle has arrived when it has been at its goal this long, under control, and is no faster than ARRIVAL_M_S."""
_LANDED_M = 0.1


class Progress(NamedTuple):
    action: float
    steps_left: float
    goal: Vec3
    last_step: float
    """The action of the present step, or of the one before `done`."""
    landed: float
    """Whether the last step that was not a hold is a landing or a kill."""
    replaced: float
    """Whether a command has replaced the mission. A step that then ends was not meant to be finished."""
    steered: float
    """Whether a pilot has flown during the mission's `hold`, after which the goal before it no longer counts."""


NOT_STARTED = Progress(ACTION.wait, NAN, NO_VECTOR, ACTION.wait, 0.0, 0.0, 0.0)


@kernel
def progressed(last: Progress, inputs: Inputs) -> Progress:
    action, steps_left = inputs.task
    done, grounds = action == ACTION.done, (action == ACTION.land) | (action == ACTION.kill)
    landed = where(done | (action == ACTION.hold), last.landed, where(grounds, 1.0, 0.0))
    last_step = where(done, last.last_step, action)
    steered = (last_step == ACTION.hold) & ((last.steered > 0.0) | (inputs.mode.mode == MODE.pilot))
    goal = where(steered, NO_VECTOR, inputs.goal.position)
    return Progress(action, steps_left, goal, last_step, landed, last.replaced, where(steered, 1.0, 0.0))


@kernel
def step_has_ended(last: Progress, inputs: Inputs) -> bool:
    """Return whether the mission has just moved on by itself."""
    finished = (inputs.task.action == ACTION.done) & (last.action != ACTION.done)
    return finished | ((inputs.task.steps_left < last.steps_left) & (last.replaced == 0.0))


@kernel
def _miss(goal: Vec3, lands: bool, reach_m: float, height_m: float, inputs: Inputs) -> Finding:
    """Return how the vehicle misses a goal or the ground, if it does. A goal of a height alone is a take-off's."""
    here, now_s = inputs.truth.position, inputs.time_s
    off_m = norm(sub(here, goal))
    off_height = (
        is_finite(goal.z) & negate(all_finite(goal)) & (on_ground(inputs.truth) | (abs(here.z - goal.z) > height_m))
    )
    miss = where(off_height, found(verdict.MISSED_HEIGHT, now_s, here.z, goal.z), FLYING)
    miss = where(off_m > reach_m, found(verdict.MISSED_GOAL, now_s, off_m, reach_m), miss)
    return where(lands & (here.z > _LANDED_M), found(verdict.MISSED_GROUND, now_s, here.z, 0.0), miss)


@kernel
def step_miss(last: Progress, inputs: Inputs, slack_m: float) -> Finding:
    """Judge a step that has just ended with more to come. A goal before a landing is only its approach."""
    reach_m = where(inputs.task.action == ACTION.land, ON_THE_WAY_M, AT_THE_END_M)
    moved = (last.action == ACTION.goto) | (last.action == ACTION.takeoff) | (last.action == ACTION.land)
    miss = _miss(last.goal, last.action == ACTION.land, reach_m + slack_m, ON_THE_WAY_M + slack_m, inputs)
    return where(moved & (inputs.task.action != ACTION.done), miss, FLYING)


@kernel
def final_miss(now: Progress, inputs: Inputs, slack_m: float) -> Finding:
    """Return how the vehicle misses the place where its mission ends, if it does."""
    return _miss(now.goal, now.landed > 0.0, ARRIVAL_RADIUS_M + slack_m, AT_THE_END_M + slack_m, inputs)


@kernel
def unfinished_landing(inputs: Inputs) -> Finding:
    """Return a failure if a landing that is no step of the mission, such as the radio failsafe's, is still aloft."""
    aloft = (inputs.flight.control == LANDING) & negate(on_ground(inputs.truth))
    return where(aloft, found(verdict.STILL_LANDING, inputs.time_s, inputs.truth.position.z, 0.0), FLYING)


@kernel
def position_lost(now: Progress, inputs: Inputs, ending: bool) -> Finding:
    """Return a failure once a vehicle without a position has landed or run out of time, unless landing was its job."""
    navigation, mode = inputs.health.navigation, inputs.mode.mode
    over = where(navigation >= NAVIGATION.lost, ending | (mode == MODE.landed), ending & (navigation > NAVIGATION.good))
    failure = found(verdict.POSITION_LOST, inputs.time_s, inputs.truth.position.z, 0.0)
    return where(over & (now.landed == 0.0) & (mode != MODE.pilot), failure, FLYING)


@kernel
def out_of_time(now: Progress, inputs: Inputs) -> Finding:
    truth, now_s = inputs.truth, inputs.time_s
    off_m = norm(sub(truth.position, now.goal))
    parked = (now.action == ACTION.goto) & on_ground(truth) & (inputs.flight.flight_state == LANDED)
    short = found(verdict.SHORT_OF_GOAL, now_s, off_m, norm(truth.linear))
    short = where(parked, found(verdict.LANDED_SHORT, now_s, off_m, 0.0), short)
    unfinished = found(verdict.UNFINISHED, now_s, truth.position.z, now.steps_left + 1.0)
    finding = where(all_finite(now.goal) & (now.action != ACTION.hold), short, unfinished)
    return where(now.action == ACTION.kill, found(verdict.KILLED, now_s, 0.0, 0.0), finding)
