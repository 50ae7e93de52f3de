"""Picks who flies, in the order kill, failsafe, pilot, autonomy, and closes the position loop.

When the mode changes, the step in the velocity setpoint is faded out, so there is no bump.
Without a valid state the failsafe holds the body rates at zero, and after a second lets the
vehicle sink. A goal with no way to it, or a take-off or landing that the safety filter has
stopped, leaves the vehicle where it is, as `blocked`. While Follow or a trajectory has no
setpoint to give, the vehicle holds. A pilot who asks for negative thrust has switched the motors off.
"""

from typing import NamedTuple

from drone_control import position
from drone_control.position import PositionGains, velocity_setpoint
from flight_core.airframe import GRAVITY
from flight_core.block import Block, Setup
from flight_core.filters import smoothing
from flight_core.parameters import Parameter
from flight_core.quaternion import NO_ROTATION
from flight_core.scalar import clip, finite_or, kernel, maximum, minimum, negate, where
from flight_core.signals import (
    INACTIVE,
    Odometry,
    Setpoint,
    at_velocity_level,
    go_to,
    is_active,
    is_valid,
    with_velocity,
    world_velocity,
)
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.vector import (
    NO_VECTOR,
    ZERO,
    Vec3,
    add,
    add_scaled,
    all_finite,
    horizontal,
    norm,
    scale,
    set_or,
    sub,
    with_z,
)

BRAKING = Parameter("MPC_ACC_HOR", 3.0, "m/s²", 0.2, 15.0, "Braking assumed in choosing where to hold")
PARAMETERS = (
    *position.PARAMETERS,
    Parameter("MPC_TKO_SPEED", 1.5, "m/s", 0.1, 5.0, "Fastest climb in a take-off"),
    Parameter("MPC_LAND_SPEED", 0.7, "m/s", 0.3, 2.0, "Descent rate at touch-down"),
    BRAKING,
    Parameter("MODE_BLEND_TIME", 0.2, "s", 0.0, 2.0, "Time constant with which a change of mode fades in"),
    GRAVITY,
)

_CLEAR_OF_GROUND_M = 0.4
"""A take-off for a goal or a pilot hands over at this height."""
_RESTING_M_S = 0.2
_RESTING_S = 0.3
_STALLED_S = 2.0
_FUNNEL_M, _DRIFT_S = 0.3, 0.3
_COMMITTED_M = 0.15
"""Below this height a landing goes on whatever the drift."""
_BLIND_HOVER_S = 1.0
_BLIND_SINK_SHARE = 0.95


class Params(NamedTuple):
    position: PositionGains
    takeoff_speed: float
    land_speed: float
    braking: float
    blend_kept: float
    gravity: float
    dt: float


class State(NamedTuple):
    mode: float
    anchor: Vec3
    """Where to hold."""
    commanded: Vec3
    offset: Vec3
    """What is left of the step at the last change of mode."""
    stalled_s: float
    """How long a take-off or landing has asked to move without moving."""
    action: float
    blind_s: float


class Inputs(NamedTuple):
    state: Odometry
    task: Task
    goal: Setpoint
    guidance: Setpoint
    follow: Setpoint
    trajectory: Setpoint
    pilot: Setpoint


class Outputs(NamedTuple):
    setpoint: Setpoint
    status: ModeStatus


@kernel
def _choose(state: State, inputs: Inputs) -> tuple[float, bool]:
    """The mode, and whether the task cannot be done."""
    action, pilot, valid = inputs.task.action, inputs.pilot, is_valid(inputs.state)
    piloted, vertical = is_active(pilot), (action == ACTION.takeoff) | (action == ACTION.land)
    stalled = (state.stalled_s >= _STALLED_S) & (action == state.action)
    blocked = (
        negate(piloted)
        & valid
        & (((action == ACTION.goto) & negate(is_active(inputs.guidance))) | (vertical & stalled))
    )
    mode = where(action == ACTION.goto, MODE.goto, MODE.hold)
    mode = where((action == ACTION.follow) & is_active(inputs.follow), MODE.follow, mode)
    mode = where((action == ACTION.track) & is_active(inputs.trajectory), MODE.track, mode)
    mode = where(action == ACTION.takeoff, MODE.takeoff, where(action == ACTION.land, MODE.land, mode))
    mode = where(piloted, MODE.pilot, where(blocked, MODE.blocked, mode))

    pilot_climbs = (pilot.velocity.z > 0.0) | (pilot.position.z > 0.0)
    guided = (mode == MODE.goto) | (mode == MODE.follow)
    leaves = guided | (mode == MODE.track) | (mode == MODE.takeoff)
    leaves = leaves | (piloted & (pilot_climbs | negate(at_velocity_level(pilot))))
    near_ground = inputs.state.position.z < _CLEAR_OF_GROUND_M
    lifting = (state.mode == MODE.landed) | ((state.mode == MODE.takeoff) & near_ground & negate(stalled))
    mode = where(lifting & (guided | (piloted & pilot_climbs)), MODE.takeoff, mode)
    mode = where(valid, mode, MODE.failsafe)
    resting = (state.mode == MODE.land) & near_ground & (state.stalled_s >= _RESTING_S)
    landed = ((state.mode == MODE.landed) & negate(leaves & valid)) | resting
    landed = landed | (piloted & negate(at_velocity_level(pilot)) & (pilot.acceleration.z < 0.0))
    return where(action == ACTION.kill, MODE.killed, where(landed, MODE.landed, mode)), blocked


@kernel
def _anchor(params: Params, anchor: Vec3, mode: float, source: Setpoint, inputs: Inputs) -> Vec3:
    """While another source flies, the place to hold is the one it names, or where braking would end."""
    here, velocity = inputs.state.position, world_velocity(inputs.state)
    stop = add_scaled(here, velocity, 0.5 * norm(velocity) / params.braking)
    stop = with_z(stop, maximum(stop.z, _CLEAR_OF_GROUND_M))
    led = is_active(source) | negate(all_finite(anchor))
    anchor = where(led, set_or(source.position, stop), anchor)
    takeoff_z = where(inputs.task.action == ACTION.takeoff, finite_or(inputs.goal.position.z, 1.0), 1.0)
    anchor = where(mode == MODE.land, set_or(inputs.goal.position, anchor), anchor)
    anchor = with_z(anchor, where(mode == MODE.takeoff, takeoff_z, where(mode == MODE.land, stop.z, anchor.z)))
    return where(mode == MODE.failsafe, NO_VECTOR, anchor)


@kernel
def _descent(params: Params, from_spot: Vec3, velocity: Vec3) -> float:
    """A landing goes down only inside a funnel over its spot."""
    drift = norm(horizontal(from_spot)) + _DRIFT_S * norm(horizontal(velocity))
    centred = clip(2.0 - 2.0 * drift / (_FUNNEL_M + 0.5 * maximum(from_spot.z, 0.0)), 0.0, 1.0)
    committed = from_spot.z < _COMMITTED_M
    return where(committed, 1.0, centred) * clip(0.5 * from_spot.z, params.land_speed, params.position.max_down)


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    mode, blocked = _choose(state, inputs)
    here, velocity = inputs.state.position, world_velocity(inputs.state)
    source = where(mode == MODE.pilot, inputs.pilot, where(mode == MODE.goto, inputs.guidance, INACTIVE))
    source = where(mode == MODE.follow, inputs.follow, where(mode == MODE.track, inputs.trajectory, source))
    anchor = _anchor(params, state.anchor, mode, source, inputs)
    source = where(is_active(source), source, go_to(anchor))

    wanted = velocity_setpoint(params.position, here, source.position, source.velocity)
    descent = _descent(params, sub(here, with_z(anchor, 0.0)), velocity)
    climb = where(mode == MODE.takeoff, minimum(wanted.z, params.takeoff_speed), wanted.z)
    wanted = with_z(wanted, where(mode == MODE.land, -descent, climb))
    offset = where(mode == state.mode, state.offset, sub(set_or(state.commanded, velocity), wanted))
    offset = scale(set_or(offset, ZERO), params.blend_kept)
    setpoint = where(at_velocity_level(source), with_velocity(source, add(wanted, offset)), source)

    blind_s = where(mode == MODE.failsafe, state.blind_s + params.dt, 0.0)
    blind_thrust = params.gravity * where(blind_s > _BLIND_HOVER_S, _BLIND_SINK_SHARE, 1.0)
    blind = Setpoint(NO_VECTOR, NO_ROTATION, NO_VECTOR, ZERO, with_z(NO_VECTOR, blind_thrust))
    setpoint = where(mode == MODE.failsafe, blind, setpoint)
    setpoint = where((mode == MODE.landed) | (mode == MODE.killed), INACTIVE, setpoint)

    vertical, action = (mode == MODE.land) | (mode == MODE.takeoff), inputs.task.action
    stalled = vertical & (abs(setpoint.velocity.z) > _RESTING_M_S) & (abs(velocity.z) < 0.5 * _RESTING_M_S)
    stalled_s = where(stalled | (blocked & (action != ACTION.goto)), state.stalled_s + params.dt, 0.0)
    shown = where(blocked & (mode == MODE.landed), MODE.blocked, mode)
    return State(mode, anchor, setpoint.velocity, offset, stalled_s, action, blind_s), Outputs(
        setpoint, ModeStatus(shown)
    )


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(
        position.position_gains(values),
        values["MPC_TKO_SPEED"],
        values["MPC_LAND_SPEED"],
        values["MPC_ACC_HOR"],
        1.0 - smoothing(values["MODE_BLEND_TIME"], setup.dt),
        values["gravity"],
        setup.dt,
    )


def initial(setup: Setup) -> State:
    return State(
        MODE.landed if setup.scene.starts_landed else MODE.hold, setup.scene.start, ZERO, ZERO, 0.0, ACTION.wait, 0.0
    )


BLOCK = Block("modes", "position_hz", Inputs, Outputs, step, PARAMETERS, configure, initial)
