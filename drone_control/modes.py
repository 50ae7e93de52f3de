"""Picks who flies, in the order kill, failsafe, pilot, autonomy, and closes the position loop.

When the mode changes, the step in the velocity setpoint is faded out, so there is no bump.
Without a valid state the failsafe holds the body rates at zero, and after a second lets the
vehicle sink. A goal with no way to it, or a take-off or landing that the safety filter has
stopped, leaves the vehicle where it is, as `blocked`. While Follow or a trajectory has no
setpoint to give, the vehicle holds. A pilot who asks for negative thrust has switched the motors off.

A landing is the mission's, or one that the pilot's block asks for. It first follows the route's
sub-goal, if there is one, to above a clear spot. It ends when the land detector says so. A vehicle whose estimator
has lost the position lands on dead reckoning, unless a pilot flies it by attitude or rates. Once it is adrift, it
asks for the level velocity that it seems to have, so that it keeps its lean into the wind and chases no error.
"""

from typing import NamedTuple

from drone_control import land_detector, position
from drone_control.descent import funnel, is_held_back, landing_speed
from drone_control.land_detector import IN_THE_AIR, Detector, Evidence, has_landed, in_contact, unloading, watch
from drone_control.position import PositionGains, velocity_setpoint
from flight_core.block import Block, Setup
from flight_core.estimation import NAVIGATION, NO_ESTIMATOR, Health
from flight_core.filters import smoothing
from flight_core.parameters import Parameter
from flight_core.piloting import LANDING, FlightStatus
from flight_core.quaternion import NO_ROTATION, unrotate
from flight_core.scalar import NAN, finite_or, is_finite, kernel, maximum, minimum, negate, when, where
from flight_core.signals import (
    INACTIVE,
    Imu,
    Odometry,
    Setpoint,
    at_velocity_level,
    go_to,
    idling,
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

BRAKING = Parameter("MPC_ACC_HOR", 3.0, "m/s²", 0.2, 15.0, "Deceleration assumed in choosing where to hold")
PARAMETERS = (
    *position.PARAMETERS,
    Parameter("MPC_TKO_SPEED", 1.5, "m/s", 0.1, 5.0, "Fastest climb in a take-off"),
    Parameter("MPC_LAND_SPEED", 0.7, "m/s", 0.3, 2.0, "Descent rate at touch-down"),
    BRAKING,
    Parameter("MODE_BLEND_TIME", 0.2, "s", 0.0, 2.0, "Time constant with which a change of mode fades in"),
    *land_detector.PARAMETERS,
)

_CLEAR_OF_GROUND_M = 0.4
"""A take-off for a goal or a pilot hands over at this height."""
_STALLED_S = 2.0
_BLIND_HOVER_S = 1.0
_BLIND_SINK_SHARE = 0.95


class Params(NamedTuple):
    position: PositionGains
    takeoff_speed: float
    land_speed: float
    braking: float
    blend_kept: float
    detector: land_detector.Params
    dt: float


class State(NamedTuple):
    mode: float
    anchor: Vec3
    """Where to hold."""
    commanded: Vec3
    offset: Vec3
    """What is left of the step at the last change of mode."""
    stalled_s: float
    """How long a take-off or landing has been held back by an obstacle."""
    action: float
    blind_s: float
    waited_s: float
    detector: Detector


class Inputs(NamedTuple):
    state: Odometry
    task: Task
    goal: Setpoint
    guidance: Setpoint
    follow: Setpoint
    trajectory: Setpoint
    pilot: Setpoint
    flight: FlightStatus
    subgoal: Setpoint
    imu: Imu
    thrust: Vec3
    safe: Setpoint
    health: Health = NO_ESTIMATOR


class Outputs(NamedTuple):
    setpoint: Setpoint
    status: ModeStatus


@kernel
def _choose(state: State, inputs: Inputs) -> tuple[float, bool]:
    """The mode, and whether the task cannot be done."""
    action, pilot, valid = inputs.task.action, inputs.pilot, is_valid(inputs.state)
    piloted, vertical = is_active(pilot), (action == ACTION.takeoff) | (action == ACTION.land)
    stalled = (state.stalled_s >= _STALLED_S) & (action == state.action)
    was_landing = state.mode == MODE.land  # The route and guidance then still serve the landing, for one tick.
    blocked = (
        negate(piloted)
        & valid
        & (((action == ACTION.goto) & negate(is_active(inputs.guidance) | was_landing)) | (vertical & stalled))
    )
    mode = where((action == ACTION.goto) & negate(was_landing), MODE.goto, MODE.hold)
    mode = where((action == ACTION.follow) & is_active(inputs.follow), MODE.follow, mode)
    mode = where((action == ACTION.track) & is_active(inputs.trajectory), MODE.track, mode)
    mode = where(action == ACTION.takeoff, MODE.takeoff, where(action == ACTION.land, MODE.land, mode))
    mode = where(piloted, MODE.pilot, where(blocked, MODE.blocked, mode))
    mode = where(piloted & (inputs.flight.control == LANDING), MODE.land, mode)

    pilot_climbs = (pilot.velocity.z > 0.0) | (pilot.position.z > 0.0)
    guided = (mode == MODE.goto) | (mode == MODE.follow)
    leaves = guided | (mode == MODE.track) | (mode == MODE.takeoff)
    leaves = leaves | (piloted & (pilot_climbs | negate(at_velocity_level(pilot))))
    near_ground = inputs.state.position.z < _CLEAR_OF_GROUND_M
    lifting = (state.mode == MODE.landed) | ((state.mode == MODE.takeoff) & near_ground & negate(stalled))
    mode = where(lifting & (guided | (piloted & pilot_climbs)), MODE.takeoff, mode)
    mode = where(valid, mode, MODE.failsafe)
    landed = ((state.mode == MODE.landed) & negate(leaves & valid)) | has_landed(state.detector)
    landed = landed | (piloted & negate(at_velocity_level(pilot)) & (pilot.acceleration.z < 0.0))
    return where(action == ACTION.kill, MODE.killed, where(landed, MODE.landed, mode)), blocked


@kernel
def is_called_off(last_action: float, action: float) -> bool:
    """Return whether the target of a take-off or a trajectory has just ceased to be the place to hold."""
    moves_on = (action == ACTION.wait) | (action == ACTION.land) | (action == ACTION.takeoff)
    return ((last_action == ACTION.takeoff) & (action == ACTION.wait)) | ((last_action == ACTION.track) & moves_on)


@kernel
def _anchor(params: Params, state: State, mode: float, source: Setpoint, inputs: Inputs) -> Vec3:
    """While another source flies, the place to hold is the one it names, or where braking would end."""
    here, velocity = inputs.state.position, world_velocity(inputs.state)
    stop = add_scaled(here, velocity, 0.5 * norm(velocity) / params.braking)
    stop = with_z(stop, maximum(stop.z, _CLEAR_OF_GROUND_M))
    begins_landing = (mode == MODE.land) & (state.mode != MODE.land)
    led = is_active(source) | negate(all_finite(state.anchor)) | (begins_landing & is_active(inputs.pilot))
    anchor = where(led | is_called_off(state.action, inputs.task.action), set_or(source.position, stop), state.anchor)
    takeoff_z = where(inputs.task.action == ACTION.takeoff, finite_or(inputs.goal.position.z, 1.0), 1.0)
    anchor = where(begins_landing & (inputs.task.action == ACTION.land), set_or(inputs.goal.position, anchor), anchor)
    anchor = with_z(anchor, where(mode == MODE.takeoff, takeoff_z, where(mode == MODE.land, stop.z, anchor.z)))
    return where(mode == MODE.failsafe, NO_VECTOR, anchor)


@kernel
def _descend(params: Params, state: State, anchor: Vec3, aside: float, inputs: Inputs) -> tuple[float, float, Detector]:
    """A landing's climb rate, how long it has waited, and its detector. A pilot may ask for a slower descent.

    `aside` is the climb rate on the way to a better spot, if it is on that way.
    """
    here, velocity = inputs.state.position, world_velocity(inputs.state)
    share, waited_s = funnel(sub(here, with_z(anchor, 0.0)), velocity, state.waited_s, params.dt)
    speed = landing_speed(params.land_speed, params.position.max_down, here.z)
    speed = minimum(speed, finite_or(-inputs.pilot.velocity.z, speed))
    climb = where(in_contact(state.detector), -speed, finite_or(aside, -speed * share))
    seen = Evidence(inputs.state, inputs.imu, inputs.thrust.z / params.detector.hover, climb, inputs.safe.velocity.z)
    return climb, where(is_finite(aside), 0.0, waited_s), watch(params.detector, state.detector, seen)


def _without_position(inputs: Inputs) -> Inputs:
    """Return the inputs with a landing in place of the job, if the position is lost."""
    lost, action = inputs.health.navigation > NAVIGATION.good, inputs.task.action
    replaced = lost & (action != ACTION.kill) & (action != ACTION.land)
    return inputs._replace(
        task=inputs.task._replace(action=where(replaced, ACTION.land, action)),
        goal=where(replaced, INACTIVE, inputs.goal),
        pilot=where(lost & at_velocity_level(inputs.pilot), INACTIVE, inputs.pilot),
    )


def _over(anchor: Vec3, sensed: Odometry) -> Odometry:
    """Return the state of a vehicle that is over the anchor, and only climbs or sinks."""
    position = with_z(set_or(anchor, sensed.position), sensed.position.z)
    return sensed._replace(
        position=position, linear=unrotate(sensed.orientation, with_z(ZERO, world_velocity(sensed).z))
    )


@kernel
def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    inputs = _without_position(inputs)
    adrift, drift = inputs.health.navigation == NAVIGATION.adrift, horizontal(world_velocity(inputs.state))
    sensed, subgoal = when(
        adrift, lambda: (_over(state.anchor, inputs.state), INACTIVE), (inputs.state, inputs.subgoal)
    )
    inputs = inputs._replace(state=sensed, subgoal=subgoal)
    mode, blocked = _choose(state, inputs)
    here, velocity = inputs.state.position, world_velocity(inputs.state)
    source = where(mode == MODE.pilot, inputs.pilot, where(mode == MODE.goto, inputs.guidance, INACTIVE))
    source = where(mode == MODE.follow, inputs.follow, where(mode == MODE.track, inputs.trajectory, source))
    lands = mode == MODE.land
    moves_aside = lands & (state.mode == MODE.land) & is_active(inputs.subgoal)
    anchor = where(moves_aside, inputs.subgoal.position, _anchor(params, state, mode, source, inputs))
    held = Setpoint(anchor, NO_ROTATION, NO_VECTOR, inputs.pilot.rates, inputs.pilot.acceleration)
    source = where(is_active(source), source, where(lands & is_active(inputs.pilot), held, go_to(anchor)))

    wanted = velocity_setpoint(params.position, here, source.position, source.velocity)
    climb = where(mode == MODE.takeoff, minimum(wanted.z, params.takeoff_speed), wanted.z)
    climb, waited_s, detector = when(
        lands, lambda: _descend(params, state, anchor, where(moves_aside, climb, NAN), inputs), (climb, 0.0, IN_THE_AIR)
    )
    wanted = with_z(wanted, climb)
    offset = where(mode == state.mode, state.offset, sub(set_or(state.commanded, velocity), wanted))
    offset = scale(set_or(offset, ZERO), params.blend_kept)
    setpoint = where(at_velocity_level(source), with_velocity(source, add(wanted, offset)), source)
    setpoint = where(in_contact(detector), unloading(params.detector, detector), setpoint)

    blind_s = where(mode == MODE.failsafe, state.blind_s + params.dt, 0.0)
    blind_thrust = params.detector.gravity * where(blind_s > _BLIND_HOVER_S, _BLIND_SINK_SHARE, 1.0)
    setpoint = where(mode == MODE.failsafe, idling(blind_thrust), setpoint)
    setpoint = where((mode == MODE.landed) | (mode == MODE.killed), INACTIVE, setpoint)

    vertical, action = lands | (mode == MODE.takeoff), inputs.task.action
    stalled = vertical & is_held_back(state.commanded, inputs.safe.velocity, velocity)
    stalled = stalled | (blocked & (action != ACTION.goto))
    # A gust that frees the vehicle for a moment takes back only that moment.
    eased_s = where(vertical & (action == state.action), maximum(state.stalled_s - params.dt, 0.0), 0.0)
    stalled_s = where(stalled, minimum(state.stalled_s + params.dt, _STALLED_S), eased_s)
    shown = where(blocked & (mode == MODE.landed), MODE.blocked, mode)
    state = State(mode, anchor, setpoint.velocity, offset, stalled_s, action, blind_s, waited_s, detector)
    setpoint = with_velocity(setpoint, where(adrift, add(setpoint.velocity, drift), setpoint.velocity))
    return state, Outputs(setpoint, ModeStatus(shown))


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(
        position.position_gains(values),
        values["MPC_TKO_SPEED"],
        values["MPC_LAND_SPEED"],
        values["MPC_ACC_HOR"],
        1.0 - smoothing(values["MODE_BLEND_TIME"], setup.dt),
        land_detector.configure(setup),
        setup.dt,
    )


def initial(setup: Setup) -> State:
    mode = MODE.landed if setup.scene.starts_landed else MODE.hold
    return State(mode, setup.scene.start, ZERO, ZERO, 0.0, ACTION.wait, 0.0, 0.0, IN_THE_AIR)


BLOCK = Block("modes", "position_hz", Inputs, Outputs, step, PARAMETERS, configure, initial)
