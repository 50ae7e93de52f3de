"""Judges the flight on the true state. The first outcome stands until a reset.

Contact is tested along the straight line between samples, so no speed can skip an obstacle.
"""

from typing import NamedTuple

from drone_vff.obstacles import FAR_M, obstacle_table, swept_gap
from flight_core.airframe import RADIUS
from flight_core.block import Block, Setup
from flight_core.quaternion import z_axis
from flight_core.scalar import NAN, kernel, maximum, minimum, negate, where
from flight_core.scene import ARRIVAL_RADIUS_M, Box, Sphere
from flight_core.signals import Event, Odometry, Setpoint, is_valid
from flight_core.status import ACTION, MODE, OUTCOME, ModeStatus, Task, Verdict
from flight_core.vector import Vec3, all_finite, norm, sub

HARD_LANDING_M_S = 2.5
UPRIGHT_COS = 0.7
_GROUND_M = 0.01
"""A vehicle can touch the ground and rise this far again between two samples."""
BLOCKED_S = 3.0
"""How long a vehicle with no way through is watched holding before the goal is called unreachable."""


class Params(NamedTuple):
    obstacles: Sphere
    bounds: Box
    radius: float
    last_s: float
    open_ended: float
    dt: float


class State(NamedTuple):
    outcome: float
    position: Vec3
    speed: float
    clearance_m: float
    blocked_s: float
    stopped: float


class Inputs(NamedTuple):
    time_s: float
    truth: Odometry
    task: Task
    goal: Setpoint
    mode: ModeStatus


class Outputs(NamedTuple):
    verdict: Verdict


@kernel
def _inside(box: Box, p: Vec3) -> bool:
    above = (p.x >= box.low.x) & (p.y >= box.low.y) & (p.z >= box.low.z)
    return above & (p.x <= box.high.x) & (p.y <= box.high.y) & (p.z <= box.high.z)


@kernel
def _mission_outcome(params: Params, inputs: Inputs, blocked_s: float) -> float:
    task, goal = inputs.task, inputs.goal.position
    done = task.action == ACTION.done
    last_leg = done | ((task.action == ACTION.goto) & (task.steps_left == 0.0))
    outcome = where(blocked_s >= BLOCKED_S, OUTCOME.unreachable, OUTCOME.flying)
    outcome = where(done & (inputs.mode.mode == MODE.landed), OUTCOME.missed, outcome)
    outcome = where(done & negate(all_finite(goal)), OUTCOME.completed, outcome)
    outcome = where(last_leg & (norm(sub(inputs.truth.position, goal)) <= ARRIVAL_RADIUS_M), OUTCOME.arrived, outcome)
    outcome = where(params.open_ended > 0.0, OUTCOME.flying, outcome)

    unfinished = where(blocked_s > 0.0, OUTCOME.unreachable, OUTCOME.timeout)
    endless = ((task.action == ACTION.follow) | (task.action == ACTION.track)) & (task.steps_left == 0.0)
    at_the_end = where(
        (params.open_ended > 0.0) | (task.action == ACTION.wait) | endless, OUTCOME.completed, unfinished
    )
    return where((outcome == OUTCOME.flying) & (inputs.time_s > params.last_s), at_the_end, outcome)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    truth, here = inputs.truth, inputs.truth.position
    clearance_m = minimum(state.clearance_m, swept_gap(params.obstacles, state.position, here) - params.radius)
    blocked_s = where(inputs.mode.mode == MODE.blocked, state.blocked_s + params.dt, 0.0)
    mode = inputs.mode.mode
    stays_aloft = (mode == MODE.goto) | (mode == MODE.hold) | (mode == MODE.blocked) | (mode == MODE.follow)
    too_fast = maximum(state.speed, (state.position.z - here.z) / params.dt) > HARD_LANDING_M_S
    came_down = stays_aloft & (state.position.z > _GROUND_M)
    crashed = (here.z <= _GROUND_M) & (too_fast | came_down | (z_axis(truth.orientation).z < UPRIGHT_COS))

    outcome = _mission_outcome(params, inputs, blocked_s)
    outcome = where(_inside(params.bounds, here), outcome, OUTCOME.out_of_bounds)
    outcome = where(crashed, OUTCOME.crashed, outcome)
    outcome = where(clearance_m <= 0.0, OUTCOME.collided, outcome)
    outcome = where(is_valid(truth), outcome, OUTCOME.invalid_state)

    # A vehicle that has finished can still come to harm while others of its fleet fly on.
    harmed = negate(is_valid(truth) & _inside(params.bounds, here)) | crashed | (clearance_m <= 0.0)
    passed = (state.outcome == OUTCOME.arrived) | (state.outcome == OUTCOME.completed)
    outcome = where((state.outcome == OUTCOME.flying) | (passed & harmed), outcome, state.outcome)
    reported_m = where(((outcome != OUTCOME.flying) | (state.stopped > 0.0)) & (clearance_m < FAR_M), clearance_m, NAN)
    return State(outcome, here, norm(truth.linear), clearance_m, blocked_s, state.stopped), Outputs(
        Verdict(outcome, reported_m, NAN, NAN, NAN, NAN, NAN)
    )


def configure(setup: Setup) -> Params:
    scene = setup.scene
    last_s = scene.last_tick_after(setup.dt)
    return Params(
        obstacle_table(scene.obstacles), scene.bounds, setup.values["radius"], last_s, float(scene.open_ended), setup.dt
    )


def initial(setup: Setup) -> State:
    return State(OUTCOME.flying, setup.scene.start, 0.0, FAR_M, 0.0, 0.0)


def on_event(state: State, event: Event) -> State:
    return state._replace(stopped=1.0) if event.name == "stop" else state


BLOCK = Block("referee", "position_hz", Inputs, Outputs, step, (RADIUS,), configure, initial, on_event=on_event)
