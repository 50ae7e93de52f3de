"""Piloted flight: the flight states, and who steers. Its setpoint is inactive while the mission flies.

    landed → (motors on) → spinup → (CTRL.spinup.time) → flying → (motors off, or a landing is detected) → landed

A hold or a rule's stick override takes the vehicle from the mission for as long as it lasts. The
right stick takes it for good, into position hold. Without a radio the vehicle levels itself, and
the throttle stays where it was. A rule's descent that nobody steers becomes a landing, which the modes fly.

The flight states go by thrust and motion, so they stay right when the height estimate is wrong.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from drone_control import land_detector, stick_laws
from drone_control.descent import SLOW_BELOW_M
from drone_control.land_detector import IN_THE_AIR, Detector, Evidence
from drone_control.stick_laws import Demand, Holds
from flight_core.block import Block, Setup
from flight_core.parameters import Parameter
from flight_core.piloting import (
    AUTO_ARM,
    BY_RULE,
    COMPASS,
    CONTROLS,
    FLYING,
    LANDED,
    SPINUP,
    FlightStatus,
    Override,
    refusal,
)
from flight_core.radio import Sticks, is_heard
from flight_core.scalar import NAN
from flight_core.scene import ARRIVAL_RADIUS_M
from flight_core.signals import (
    INACTIVE,
    Event,
    Events,
    Imu,
    Odometry,
    Setpoint,
    at_velocity_level,
    idling,
    is_active,
    is_valid,
    world_velocity,
)
from flight_core.status import ACTION, MODE, ModeStatus, Task
from flight_core.vector import NO_VECTOR, Vec3, dot, horizontal, norm, sub, unit

PARAMETERS = (
    *stick_laws.PARAMETERS,
    *land_detector.PARAMETERS,
    COMPASS,
    Parameter("CTRL.spinup.time", 1.0, "s", 0.1, 10.0, "How long the motors idle before they follow the throttle"),
    AUTO_ARM,
    Parameter("CTRL.idle.timeout", 10.0, "s", 1.0, 3600.0, "Time of idling on the ground after which the motors stop"),
)

_GROUND_M, _AIRBORNE_M = 0.15, 0.3
_RESTING_M_S, _RESTING_S = 0.25, 0.5
_CLOSED_THROTTLE_SHARE = 0.3
"""By hand, thrust under this share of the way from idle to the weight asks for a descent, as in PX4."""
_BY_HAND_SINK_M_S = 0.3
_AT_PLACE_M, _STOPPED_S = 0.25, 3.0
_TAKEOVER_TRAVEL, _UNPARKING_TRAVEL = 0.3, 0.1
_CENTRED = Sticks(*[0.0] * len(Sticks._fields))
_MOTORS_OFF = idling(-1.0)
_LEAVING = ("goto", "takeoff", "follow", "track")
"""The mission's commands that leave the ground."""


class Params(NamedTuple):
    laws: stick_laws.Params
    detector: land_detector.Params
    compass: bool
    steers_descents: bool
    """Without the compass the heading may be far off, so it steers only if there is something to keep clear of."""
    spinup_s: float
    auto_arm: bool
    idle_timeout_s: float


@dataclass
class State:
    flight_state: float
    airborne: bool
    """Whether it has left the ground, and has not been seen to rest on it since."""
    mission_flies: bool
    awaits_radio: bool
    """Whether it started in the air with nothing to do, so that the first radio that is heard takes over."""
    throttle: float
    home: Vec3
    commands: list[Event]
    target: Vec3 = NO_VECTOR
    navigation: str = ""
    """`position_hold`, `coming_home` or neither."""
    altitude_hold: bool = False
    heading_hold: bool = False
    spun_s: float = 0.0
    resting_s: float = 0.0
    risen_m: float = 0.0
    """The climb rate's integral, until it is airborne."""
    restarted: bool = False
    """The motors were started in the air at this tick."""
    landing: bool = False
    stopped_s: float = 0.0
    """How long a descent on the way to a place has made no headway, in all."""
    detector: Detector = IN_THE_AIR
    right_stick: Vec3 | None = None
    """Where it was when the mission began to fly."""
    parked_throttle: float = NAN
    """Where it was while the mission flew. A hold takes it for hover until it moves."""
    holds: Holds = field(default_factory=Holds)


class Inputs(NamedTuple):
    state: Odometry
    sticks: Sticks
    override: Override
    steering: Setpoint
    task: Task
    mode: ModeStatus
    imu: Imu
    thrust: Vec3
    safe: Setpoint


class Outputs(NamedTuple):
    setpoint: Setpoint
    flight: FlightStatus
    events: Events


def _start_motors(state: State, sensed: Odometry) -> None:
    """Start the motors if they are off. In the air there is no time for a spinup."""
    if state.flight_state == LANDED:
        state.restarted, state.risen_m = state.airborne, 0.0
        state.flight_state, state.spun_s, state.resting_s = FLYING if state.airborne else SPINUP, 0.0, 0.0
        if is_valid(sensed) and not state.airborne:
            state.home = sensed.position


def _stop_motors(state: State) -> None:
    """The next flight starts by hand: it must not leave for a place that the last one was going to."""
    state.flight_state, state.throttle, state.holds = LANDED, -1.0, Holds()
    state.mission_flies = state.awaits_radio = state.landing = False
    state.parked_throttle, state.resting_s, state.detector = NAN, 0.0, IN_THE_AIR
    if state.navigation == "coming_home":
        state.navigation = ""


def _motors(params: Params, state: State, given: dict[str, str], inputs: Inputs) -> str | None:
    if given["to"] == "off":
        _stop_motors(state)
    elif inputs.mode.mode == MODE.killed:
        return "only a reset undoes a kill"
    else:
        _start_motors(state, inputs.state)
    return None


def _navigate(kind: str) -> Callable[[Params, State, dict[str, str], Inputs], str | None]:
    def command(params: Params, state: State, given: dict[str, str], inputs: Inputs) -> str | None:
        if given["to"] == "off":
            state.navigation = "" if state.navigation == kind else state.navigation
        elif not params.compass:
            return f"it needs the compass; set {COMPASS.name} to 1"
        else:
            state.navigation, state.holds.place = kind, state.home if kind == "coming_home" else state.target
        return None

    return command


def _target(params: Params, state: State, given: dict[str, str], inputs: Inputs) -> str | None:
    if "x" not in given and not is_valid(inputs.state):
        return "the position is not known"
    state.target = Vec3(float(given["x"]), float(given["y"]), 0.0) if "x" in given else inputs.state.position
    if state.navigation == "position_hold":
        state.holds.place = state.target
    return None


def _switch(name: str) -> Callable[[Params, State, dict[str, str], Inputs], None]:
    return lambda params, state, given, inputs: setattr(state, name, given["to"] == "on")


def _manual(params: Params, state: State, given: dict[str, str], inputs: Inputs) -> None:
    state.mission_flies, state.navigation = False, ""


def _to_mission(leaves: bool) -> Callable[[Params, State, dict[str, str], Inputs], str | None]:
    def command(params: Params, state: State, given: dict[str, str], inputs: Inputs) -> str | None:
        if leaves and params.auto_arm and BY_RULE not in given and inputs.mode.mode != MODE.killed:
            _start_motors(state, inputs.state)
        if state.flight_state == LANDED:
            return "the motors are off" if leaves else None
        state.mission_flies, state.awaits_radio, state.navigation, state.right_stick = True, False, "", None
        return None

    return command


_COMMANDS: dict[str, Callable[[Params, State, dict[str, str], Inputs], str | None]] = {
    "motors": _motors,
    "position_hold": _navigate("position_hold"),
    "coming_home": _navigate("coming_home"),
    "target": _target,
    "altitude_hold": _switch("altitude_hold"),
    "heading_hold": _switch("heading_hold"),
    "manual": _manual,
    **{name: _to_mission(name in _LEAVING) for name in (*_LEAVING, "hold", "land")},
}
"""Each event's handler, which returns the reason if it refuses."""


def _read_sticks(state: State, sticks: Sticks) -> None:
    state.throttle = sticks.throttle
    right_stick = Vec3(sticks.roll, sticks.nick, 0.0)
    if state.awaits_radio:
        state.mission_flies = state.awaits_radio = False
    elif not state.mission_flies or state.right_stick is None or norm(right_stick) < norm(state.right_stick):
        state.right_stick = right_stick
    elif norm(sub(right_stick, state.right_stick)) > _TAKEOVER_TRAVEL:
        state.mission_flies, state.navigation = False, state.navigation or "position_hold"


def _control(state: State, inputs: Inputs) -> str:
    if state.flight_state == LANDED:
        return "off"
    if not state.navigation and (state.mission_flies or is_active(inputs.steering)):
        return "position_hold" if any(map(math.isfinite, inputs.override)) else "mission"
    return state.navigation or ("altitude_hold" if state.altitude_hold else "manual")


def _on_the_ground(state: State) -> bool:
    """Return whether the vehicle has yet to take off."""
    return not state.airborne and state.risen_m < _GROUND_M


def _is_under_way(params: Params, state: State, sensed: Odometry) -> bool:
    """Return whether a hold has yet to reach its place, and is not stuck before an obstacle."""
    away = horizontal(sub(state.holds.place, sensed.position))
    state.stopped_s += params.laws.dt * (dot(unit(away), world_velocity(sensed)) < _RESTING_M_S)
    return norm(away) > _AT_PLACE_M and state.stopped_s < _STOPPED_S


def _steer(params: Params, state: State, control: str, demand: Demand, sensed: Odometry) -> tuple[str, Setpoint]:
    laws, holds, valid = params.laws, state.holds, is_valid(sensed)
    steered = control != "coming_home" and stick_laws.is_steered(demand)
    sinks = demand.overridden and stick_laws.ruled_climb(laws, demand) < 0.0
    lands = sinks and not steered and valid and params.steers_descents and not _on_the_ground(state)
    if not lands:
        state.stopped_s = 0.0
    elif state.landing or not _is_under_way(params, state, sensed):
        holds.place = holds.place if control == "coming_home" else NO_VECTOR
        return "landing", stick_laws.coming_down(laws, holds, demand, sensed, held=control != "manual")
    if control == "manual" or not valid:
        thrust = stick_laws.hand_thrust(laws, holds, demand, sensed)
        return control, stick_laws.by_hand(laws, holds, demand, thrust, sensed, state.heading_hold)
    climb = stick_laws.climb_rate(laws, holds, demand, sensed)
    if lands and sensed.position.z < SLOW_BELOW_M:
        climb = 0.0  # It must not meet the ground at speed.
    if _on_the_ground(state) and math.isfinite(holds.height_m) | (climb < 0.0):
        state.holds = Holds(place=holds.place if control == "coming_home" else NO_VECTOR)
        return control, idling(laws.idle)
    if control == "altitude_hold":
        thrust = stick_laws.held_thrust(laws, holds, demand, climb, sensed)
        return control, stick_laws.by_hand(laws, holds, demand, thrust, sensed, state.heading_hold)
    return control, stick_laws.in_place(laws, holds, demand, climb, sensed, steerable=control == "position_hold")


def _setpoint(params: Params, state: State, control: str, inputs: Inputs) -> tuple[str, Setpoint]:
    """Return the control and its setpoint. A rule's descent changes the control to `landing`."""
    if state.flight_state != FLYING:
        return control, _MOTORS_OFF if state.flight_state == LANDED else idling(params.laws.idle)
    if state.restarted:  # The modes leave `landed` for a thrust, but not for a hold.
        return control, idling(params.laws.gravity)
    if control == "mission":
        state.holds, state.parked_throttle = Holds(), state.throttle
        # The modes take off from `landed` alone, which a tick without motors puts them in.
        on_ground = not state.airborne and inputs.mode.mode == MODE.pilot and not is_active(inputs.steering)
        return control, _MOTORS_OFF if on_ground else inputs.steering if is_active(inputs.steering) else INACTIVE
    sticks = inputs.sticks
    if not is_heard(sticks):
        sticks = _CENTRED._replace(throttle=state.throttle)
        params = params._replace(laws=params.laws._replace(rate_control=False))
    if control == "manual" or abs(state.throttle - state.parked_throttle) > _UNPARKING_TRAVEL:
        state.parked_throttle = NAN
    if state.mission_flies and not state.navigation:
        sticks = _CENTRED._replace(throttle=params.laws.hover)
    elif math.isfinite(state.parked_throttle):
        sticks = sticks._replace(throttle=params.laws.hover)
    return _steer(params, state, control, stick_laws.demand_of(params.laws, sticks, inputs.override), inputs.state)


def _track_airborne(params: Params, state: State, inputs: Inputs) -> None:
    """Update `airborne` from how far it has risen. With the motors off, one that does not fall is on the ground."""
    climb = world_velocity(inputs.state).z
    still = abs(climb) < _RESTING_M_S
    if state.flight_state == LANDED:
        state.resting_s = state.resting_s + params.laws.dt if still else 0.0
        state.airborne &= state.resting_s <= _RESTING_S
    elif still and inputs.thrust.z < land_detector.LOW_WEIGHTS * params.detector.hover:
        state.risen_m = 0.0
    elif math.isfinite(climb):
        state.risen_m = max(state.risen_m + climb * params.laws.dt, 0.0)
        state.airborne |= max(state.risen_m, inputs.state.position.z - state.home.z) > _AIRBORNE_M


def _evidence(params: Params, state: State, control: str, setpoint: Setpoint, inputs: Inputs) -> Evidence:
    """A held height asks for no descent. By hand a closed throttle does, and near the ground any throttle does."""
    laws, thrust, holds_height = params.laws, setpoint.acceleration.z, math.isfinite(state.holds.height_m)
    if at_velocity_level(setpoint):
        weights, climb = inputs.thrust.z / params.detector.hover, 0.0 if holds_height else setpoint.velocity.z
        return Evidence(inputs.state, inputs.imu, weights, climb, inputs.safe.velocity.z)
    closed = thrust < laws.idle + _CLOSED_THROTTLE_SHARE * (laws.gravity - laws.idle)
    by_hand = closed or inputs.override.throttle < 0.0 or abs(inputs.state.position.z) < _GROUND_M
    descends = not holds_height if control == "altitude_hold" else by_hand
    return Evidence(inputs.state, inputs.imu, thrust / laws.gravity, -_BY_HAND_SINK_M_S * descends, NAN)


def _has_landed(params: Params, state: State, control: str, setpoint: Setpoint, inputs: Inputs) -> bool:
    """The modes detect the landings that they fly. A mission has landed when it has no step left."""
    detector, state.detector = state.detector, IN_THE_AIR
    stopped = inputs.mode.mode == MODE.landed and not state.restarted
    if control == "landing" and (stopped or inputs.mode.mode == MODE.land):
        return stopped
    if control == "mission":
        resting = stopped and inputs.task.action in (ACTION.done, ACTION.wait)
        if resting and state.airborne:
            return True
    elif _on_the_ground(state):
        still = abs(world_velocity(inputs.state).z) < _RESTING_M_S
        resting = still and not at_velocity_level(setpoint) and setpoint.acceleration.z < 0.995 * params.laws.gravity
    else:
        seen = _evidence(params, state, control, setpoint, inputs)
        state.detector, state.resting_s = land_detector.watch(params.detector, detector, seen), 0.0
        return land_detector.has_landed(state.detector)
    state.resting_s = state.resting_s + params.laws.dt if resting else 0.0
    return state.resting_s > (_RESTING_S if inputs.override.throttle < 0 else params.idle_timeout_s)


def step(params: Params, state: State, inputs: Inputs) -> tuple[State, Outputs]:
    events, state.restarted = [], False
    for command in state.commands:
        if why := _COMMANDS[command.name](params, state, dict(command.values), inputs):
            events.append(refusal(command.name, why))
    state.commands.clear()
    if inputs.mode.mode == MODE.killed:
        _stop_motors(state)
    if is_heard(inputs.sticks):
        _read_sticks(state, inputs.sticks)
    if state.flight_state == SPINUP:
        state.flight_state = FLYING if state.spun_s >= params.spinup_s - 1e-9 else SPINUP
        state.spun_s += params.laws.dt
    _track_airborne(params, state, inputs)

    control, setpoint = _setpoint(params, state, _control(state, inputs), inputs)
    state.landing = control == "landing"
    if state.flight_state == FLYING and _has_landed(params, state, control, setpoint, inputs):
        events.append(Event("landed", message="the motors stop" if state.airborne else "it never took off"))
        _stop_motors(state)
        control, setpoint, state.airborne = "off", _MOTORS_OFF, False
    elif land_detector.in_contact(state.detector):
        setpoint = land_detector.unloading(params.detector, state.detector)
    at_target = bool(state.navigation) and (
        norm(horizontal(sub(state.holds.place, inputs.state.position))) < ARRIVAL_RADIUS_M
    )
    status = FlightStatus(state.flight_state, float(CONTROLS.index(control)), float(at_target))
    return state, Outputs(setpoint, status, tuple(events))


def configure(setup: Setup) -> Params:
    values = setup.values
    return Params(
        stick_laws.configure(setup),
        land_detector.configure(setup),
        bool(values[COMPASS.name]),
        bool(values[COMPASS.name] or setup.scene.obstacles),
        values["CTRL.spinup.time"],
        bool(values[AUTO_ARM.name]),
        values["CTRL.idle.timeout"],
    )


def initial(setup: Setup) -> State:
    scene = setup.scene
    if scene.starts_landed:
        leaves = scene.mission and setup.values[AUTO_ARM.name]
        return State(LANDED, False, False, False, -1.0, scene.start, [Event("takeoff")] if leaves else [])
    return State(FLYING, True, True, not scene.mission, setup.values["RC.hover"], scene.start, [])


def on_event(state: State, event: Event) -> State:
    if event.name in _COMMANDS:
        state.commands.append(event)
    return state


BLOCK = Block("pilot", "position_hz", Inputs, Outputs, step, PARAMETERS, configure, initial, on_event=on_event)
