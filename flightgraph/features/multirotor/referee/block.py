"""The multirotor's referee. It judges the true state against the job, and its first failure stands until a reset.

Contact is tested along the straight line between samples, so no speed can skip an obstacle. A vehicle that has
passed can still come to harm or lose control while others of its fleet fly on, and a new command gives it a new job.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from drone_control.modes import BRAKING, is_called_off
from drone_control.trajectory import Segment
from drone_vff.obstacles import swept_gap
from flight_core import verdict
from flight_core.block import Block, Setup
from flight_core.limits import SAFE_MARGIN, TOLERANCE
from flight_core.requests import COMMAND_S, COMMANDS
from flight_core.scalar import NAN, is_finite, kernel, minimum, negate, when, where
from flight_core.scene import ARRIVAL_RADIUS_M, Sphere, obstacle_table
from flight_core.signals import Event, is_valid
from flight_core.status import ACTION, MODE
from flight_core.vector import Vec3, all_finite, norm, sub
from flight_core.verdict import (
    ARRIVED,
    COMPLETED,
    FAR_M,
    FLYING,
    OUTCOME,
    Finding,
    Verdict,
    found,
    is_failure,
    is_pass,
    reported,
    verdict_of,
)
from flightgraph.features.multirotor.referee import control, mission, station, tracking, way
from flightgraph.features.multirotor.referee.inputs import Inputs, on_ground

BLOCKED_S = 3.0
"""How long a vehicle that has stopped for want of a way is watched before that way is looked into."""
_ROUNDING_M = 1e-6
_NEW_PLACE = ("target", "position_hold", "coming_home")
"""The commands that send a piloted vehicle to another place."""


class Params(NamedTuple):
    obstacles: Sphere
    limits: control.Limits
    radius: float
    braking_m_s2: float
    last_s: float
    open_ended: float
    dt: float
    slack_m: float
    last_segment_s: float = 0.0
    """How far into the trajectory its last segment begins."""


class Job(NamedTuple):
    progress: mission.Progress
    station: station.Station
    tracking: tracking.Tracking
    following: tracking.Following


class State(NamedTuple):
    finding: Finding
    past: control.Past
    job: Job
    clearance_m: float
    room_m: float
    """The present clearance is at least this."""
    there_s: float
    """How long it has been where its mission ends."""
    blocked_s: float
    blockage: Finding
    """Whether the way is really blocked; unset until it has been looked into."""
    stopped: float


class Outputs(NamedTuple):
    verdict: Verdict


_NOT_LOOKED_INTO = Finding(NAN)


@kernel
def _first(finding: Finding, otherwise: Finding) -> Finding:
    return where(is_failure(finding), finding, otherwise)


@kernel
def _watched(params: Params, job: Job, inputs: Inputs) -> Job:
    following = tracking.followed(job.following, inputs, job.progress.replaced > 0.0, params.dt)
    progress = mission.progressed(job.progress, inputs)
    called_off = is_called_off(job.progress.action, inputs.task.action)
    return Job(
        progress,
        station.kept(params.braking_m_s2, job.station, inputs, progress.goal, following.lost_s, called_off),
        tracking.tracked(job.tracking, inputs, params.dt, params.slack_m),
        following,
    )


@kernel
def _clearance(params: Params, state: State, here: Vec3) -> tuple[float, float]:
    """Return the least clearance so far, and the room. Obstacles are searched only if one could be the nearest yet."""
    room_m = state.room_m - norm(sub(here, state.past.position)) - _ROUNDING_M
    unsure = negate(room_m > state.clearance_m)
    room_m = when(unsure, lambda: swept_gap(params.obstacles, state.past.position, here) - params.radius, room_m)
    return minimum(state.clearance_m, room_m), room_m


@kernel
def _may_be_over(job: Job, inputs: Inputs, slack_m: float) -> bool:
    """Return whether the mission is done or at its `kill` step, or the vehicle is at its last goal.

    A wide tolerance excuses an error of the estimate. It does not end a flight that is still on its way.
    """
    action, steps_left = inputs.task
    at_goal = norm(sub(inputs.truth.position, job.progress.goal)) <= ARRIVAL_RADIUS_M + minimum(slack_m, 0.0)
    kills_as_planned = (action == ACTION.kill) & (job.progress.replaced == 0.0)
    return (action == ACTION.done) | kills_as_planned | ((action == ACTION.goto) & (steps_left == 0.0) & at_goal)


@kernel
def _judged(params: Params, state: State, job: Job, inputs: Inputs, ending: bool) -> tuple[Finding, bool]:
    """Return the job's outcome, if any yet, and whether the vehicle is where its mission ends, under control."""
    progress, action = job.progress, inputs.task.action
    loss = control.loss_of_control(params.limits, state.past, inputs)
    miss = _first(
        mission.final_miss(progress, inputs, params.slack_m), station.off_now(job.station, inputs, params.slack_m)
    )
    landed, has_goal = progress.landed > 0.0, all_finite(progress.goal)
    shut_down = on_ground(inputs.truth) & control.rotors_stopped(params.limits, inputs)
    still = where(landed, shut_down, negate(has_goal) | (norm(inputs.truth.linear) <= mission.ARRIVAL_M_S))
    over = _may_be_over(job, inputs, params.slack_m)
    there = over & negate(is_failure(_first(loss, miss)))
    settled = there & still
    travelled = (progress.last_step == ACTION.goto) | (progress.last_step == ACTION.takeoff)
    stayed = state.there_s >= where(travelled, mission.ARRIVAL_S - 1e-9, 0.0)

    earlier = _first(job.following.miss, station.off_earlier(job.station, params.slack_m))
    done = _first(earlier, where(has_goal, ARRIVED, COMPLETED))
    finding = where(settled & stayed, done, where(over & landed & shut_down, miss, FLYING))

    endless = (action == ACTION.wait) | (action == ACTION.follow) | (action == ACTION.track)
    kept_up = _first(miss, _first(mission.unfinished_landing(inputs), done))
    kept_up = _first(tracking.cut_off(job.tracking, inputs, params.last_segment_s), _first(job.tracking.miss, kept_up))
    kept_up = _first(job.following.miss, kept_up)
    late = _first(where(action == ACTION.done, miss, FLYING), mission.out_of_time(progress, inputs))
    late = where(state.blocked_s > 0.0, found(verdict.STUCK, inputs.time_s, state.blocked_s, 0.0), late)
    at_the_end = where((endless & (inputs.task.steps_left == 0.0)) | (settled & negate(has_goal)), kept_up, late)
    at_the_end = _first(loss, where(params.open_ended > 0.0, COMPLETED, at_the_end))

    undecided = (finding.outcome == OUTCOME.flying) | (params.open_ended > 0.0)
    finding = where(undecided, where(ending, at_the_end, FLYING), finding)
    return where(is_pass(state.finding), _first(loss, state.finding), finding), there


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs, bool]:
    """Judge one sample. The last result says that the way is to be looked into, in which case the rest is void."""
    has_job, last = params.open_ended == 0.0, state.job
    ending = (inputs.time_s > params.last_s) | (negate(has_job) & (state.stopped > 0.0))
    job = _watched(params, last, inputs)

    due = ending | _may_be_over(job, inputs, params.slack_m) | is_pass(state.finding)
    judged, there = when(due, lambda: _judged(params, state, job, inputs, ending), (FLYING, False))
    moved_on = has_job & mission.step_has_ended(last.progress, inputs)
    finding = when(
        moved_on,
        lambda: _first(_first(last.tracking.miss, mission.step_miss(last.progress, inputs, params.slack_m)), judged),
        judged,
    )
    finding = where(has_job, _first(mission.position_lost(job.progress, inputs, ending), finding), finding)
    blocked = has_job & (inputs.mode.mode == MODE.blocked)
    blocked_s = where(blocked, state.blocked_s + params.dt, 0.0)
    blockage = where(blocked, state.blockage, _NOT_LOOKED_INTO)
    clearance_m, room_m = _clearance(params, state, inputs.truth.position)
    harm = control.harm(params.limits, state.past, inputs, clearance_m)
    finding = _first(state.finding, _first(harm, _first(blockage, finding)))

    there_s = where(there, state.there_s + params.dt, minimum(state.there_s + params.dt, 0.0))
    past = control.remembered(params.limits, state.past, inputs)
    watched = blocked & (ending | (blocked_s >= BLOCKED_S)) & is_valid(inputs.truth) & negate(is_failure(state.finding))
    return (
        State(finding, past, job, clearance_m, room_m, there_s, blocked_s, blockage, state.stopped),
        Outputs(verdict_of(finding, reported(clearance_m, finding.outcome, state.stopped), NAN)),
        watched & negate(is_finite(blockage.outcome)),
    )


def configure(setup: Setup) -> Params:
    scene, values = setup.scene, setup.values
    return Params(
        obstacle_table(scene.obstacles),
        control.limits(values, scene.bounds, setup.dt),
        values["radius"],
        values[BRAKING.name],
        scene.last_tick_after(setup.dt),
        float(scene.open_ended),
        setup.dt,
        values[TOLERANCE.name] - ARRIVAL_RADIUS_M,
    )


def initial(setup: Setup) -> State:
    start = setup.scene.start
    job = Job(mission.NOT_STARTED, station.at_start(start), tracking.NOT_TRACKING, tracking.NOT_FOLLOWING)
    return State(FLYING, control.Past(start, 0.0, NAN, 0.0), job, FAR_M, 0.0, 0.0, 0.0, _NOT_LOOKED_INTO, 0.0)


def on_event(state: State, event: Event) -> State:
    job = state.job
    if event.name in COMMANDS:
        finding = FLYING if is_pass(state.finding) else state.finding
        job = job._replace(progress=job.progress._replace(replaced=1.0))
        if event.name == "track":
            job = job._replace(tracking=tracking.NOT_TRACKING)
        return state._replace(finding=finding, job=job, there_s=-COMMAND_S)
    if event.name in _NEW_PLACE:
        return state._replace(job=job._replace(station=job.station._replace(held_by_pilot=0.0)))
    return state._replace(stopped=1.0) if event.name == "stop" else state


def _looked_into(setup: Setup, state: State, inputs: Inputs) -> State:
    return state._replace(blockage=way.blockage(setup, inputs))


BLOCK = Block(
    "referee",
    "position_hz",
    Inputs,
    Outputs,
    step,
    (*control.PARAMETERS, BRAKING, SAFE_MARGIN, TOLERANCE),
    configure,
    initial,
    on_event=on_event,
    renew=_looked_into,
)


def of_trajectory(segments: Sequence[Segment]) -> Block:
    """Return the referee of a vehicle that has this trajectory to fly."""
    last_segment_s = float(sum(segment.seconds for segment in segments[:-1]))
    return replace(BLOCK, configure=lambda setup: configure(setup)._replace(last_segment_s=last_segment_s))
