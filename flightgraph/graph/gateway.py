"""The one door for outside inputs. It gives each a tick, so that a recording replays exactly.

Every block reads its events before it fires. `set` changes parameters, `reset` restores initial
states, and `end` announces the last tick. Steering is checked, and lapses when it is not renewed.
So does a joystick, which a vehicle with a receiver then hears as a lost signal.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from typing import Any, NamedTuple, get_type_hints

from flight_core.block import Block, Setup
from flight_core.errors import InputError
from flight_core.parameters import fixed
from flight_core.radio import Radio
from flight_core.requests import COMMANDS, Cancel, Goal, Request, Steer, Trajectory, is_reset, path_event, set_values
from flight_core.scene import Box
from flight_core.signals import WARNING, Event, Events, Setpoint
from flight_core.status import ACTION, OUTCOME, Verdict
from flight_core.transmitters import TOPICS, Move, Transmitter
from flightgraph.graph.goals import ABORTED, CANCELED, EXECUTING, Progress, Pursuit, Situation, pursued, pursuit_of
from flightgraph.graph.steering import EARLY_S, Steering, begun, setpoint_of, steering_of

PARAMETERS = (fixed("CMD_TIMEOUT", 0.5, "s", 0.02, 60.0, "How long steering from outside lasts unless it is renewed"),)

REFUSED = "refused"
SOURCES = {"follow": ("setpoint/follow", "follow"), "track": ("setpoint/trajectory", "trajectory")}
"""By command: the topic that it steers by, and the scenario key that provides that."""
_PORTS = len(Situation._fields)


class Params(NamedTuple):
    vehicles: tuple[str, ...]
    bounds: Box
    askers: tuple[str, ...]
    unable: Collection[tuple[str, str]]
    script: tuple[tuple[float, Request], ...]
    timeout_s: float
    last_s: float
    open_ended: bool
    outputs: Any


@dataclass
class State:
    """Steps change it in place."""

    radios: dict[tuple[str, int], Transmitter]
    """By vehicle and receiver."""
    cues_given: int = 0
    held_back: Sequence[Request] = ()
    """The first tick and that of a reset know no pose, so requests that need one wait for the next."""
    steering: dict[str, Steering] = field(default_factory=dict)
    goals: dict[str, Pursuit] = field(default_factory=dict)
    results: list[Progress] = field(default_factory=list)
    """The goals that have ended, until whoever sent them takes them away."""
    commands: dict[str, tuple[float, str]] = field(default_factory=dict)
    """By vehicle, the time and name of its last command or reset. Only a reset replaces a kill."""
    changes: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By vehicle, the parameter values that have been set in flight."""


def lack_of(command: str) -> str:
    return f"{command} needs the key `{SOURCES[command][1]}` in the scenario"


def _commands(params: Params, command: Event, vehicles: Sequence[str]) -> list[Event]:
    """For those vehicles that can obey it. The others keep their mission."""
    able = [vehicle for vehicle in vehicles if (vehicle, command.name) not in params.unable]
    if len(able) == len(vehicles):
        return [command]
    refusal = Event(REFUSED, (), command.vehicle, lack_of(command.name), WARNING)
    return [command._replace(vehicle=each) for each in able] or [refusal]


def _conclude(state: State, vehicle: str, status: str, reason: str) -> list[Event]:
    """End a vehicle's goal, if it has one."""
    if (pursuit := state.goals.pop(vehicle, None)) is None:
        return []
    state.results.append(pursuit.progress._replace(status=status, reason=reason))
    return [state.results[-1].event]


def _announce(params: Params, state: State, request: Event, time_s: float) -> list[Event]:
    """Return the events that pass a request on. A new mission ends a goal and a trajectory."""
    events = _commands(params, request, [request.vehicle] if request.vehicle else params.vehicles)
    for event in list(events):
        for vehicle in [event.vehicle] if event.vehicle else params.vehicles:
            if event.name == "set":
                state.changes[vehicle] = state.changes.get(vehicle, {}) | set_values(event)
            elif event.name in (*COMMANDS, "reset"):
                events += _conclude(state, vehicle, ABORTED, f"`{event.name}` replaced it")
                if vehicle in state.steering and (event.name == "reset" or state.steering[vehicle].is_timed):
                    del state.steering[vehicle]
                if event.name == "reset" or state.commands.get(vehicle, (0.0, ""))[1] != "kill":
                    state.commands[vehicle] = time_s, event.name
    return events


def _accept(
    params: Params, state: State, request: Request, seen: Mapping[str, Situation], time_s: float
) -> list[Event]:
    """Return the events that a request gives, or refuse it."""
    vehicle, vehicles = request.vehicle, [request.vehicle] if request.vehicle else params.vehicles
    if isinstance(request, Event):
        return _announce(params, state, request, time_s)
    if isinstance(request, Goal):
        pursuit = pursuit_of(request, seen[vehicle], params.bounds, time_s)
        events = _announce(params, state, path_event(pursuit.steps, vehicle), time_s)
        state.goals[vehicle] = pursuit
        return [*events, pursuit.progress.event]
    if isinstance(request, Cancel):
        if vehicle in state.goals and state.goals[vehicle].progress.id == request.id:
            return _conclude(state, vehicle, CANCELED, "") + _announce(
                params, state, Event("hold", (), vehicle), time_s
            )
    elif isinstance(request, Trajectory) and not request.points:
        state.steering.pop(vehicle, None)
    elif isinstance(request, Steer | Trajectory):
        state.steering |= {
            each: steering_of(request, seen[each].state, params.bounds, time_s, params.timeout_s) for each in vehicles
        }
    else:
        for key in state.radios.keys() & {(each, request.receiver) for each in vehicles}:
            state.radios[key] = state.radios[key].after(request, time_s + params.timeout_s - EARLY_S)
    return []


def _refuse(state: State, request: Request, error: InputError) -> list[Event]:
    refusal = Event(REFUSED, (), request.vehicle, str(error), WARNING)
    if not isinstance(request, Goal):
        return [refusal]
    state.results.append(Progress(request.vehicle, request.id, ABORTED, str(error)))
    return [refusal, state.results[-1].event]


def _follow_goals(params: Params, state: State, seen: Mapping[str, Situation], time_s: float) -> list[Event]:
    """A vehicle whose goal is given up holds. In a flight with a job it keeps the goal, for the verdict."""
    events = []
    for vehicle in list(state.goals):
        pursuit = state.goals[vehicle] = pursued(state.goals[vehicle], seen[vehicle], params.vehicles, time_s)
        if (status := pursuit.progress.status) != EXECUTING:
            events += _conclude(state, vehicle, status, pursuit.progress.reason)
            if status == ABORTED and params.open_ended and seen[vehicle].task.action == ACTION.goto:
                events += _announce(params, state, Event("hold", (), vehicle), time_s)
    return events


def _due(params: Params, state: State, outside: Sequence[Request], time_s: float) -> list[Request]:
    """Return this tick's requests in order: the script's, then the others."""
    first = state.cues_given
    while state.cues_given < len(params.script) and params.script[state.cues_given][0] <= time_s + EARLY_S:
        state.cues_given += 1
    due = [*(request for _, request in params.script[first : state.cues_given]), *state.held_back, *outside]
    state.held_back, has_pose = (), time_s > 0.0
    for index, each in enumerate(due):
        if not has_pose and (isinstance(each, Goal | Trajectory) or (isinstance(each, Steer) and each.in_body)):
            due, state.held_back = due[:index], due[index:]
            break
        has_pose &= not is_reset(each)
    return due


def situations(params: Params, inputs: Sequence[Any]) -> dict[str, Situation]:
    ports = inputs[2 + len(params.askers) :]
    return {name: Situation(*ports[_PORTS * k : _PORTS * (k + 1)]) for k, name in enumerate(params.vehicles)}


def step(params: Params, state: State, inputs: Any) -> tuple[State, Any]:
    time_s, outside, asked, seen = inputs[0], inputs[1], inputs[2 : 2 + len(params.askers)], situations(params, inputs)
    if any(asked):
        own = zip(params.askers, asked, strict=True)
        outside = [*(event._replace(vehicle=vehicle) for vehicle, events in own for event in events), *outside]
    events = _follow_goals(params, state, seen, time_s)
    for request in _due(params, state, outside, time_s):
        try:
            events += _accept(params, state, request, seen, time_s)
        except InputError as error:
            events += _refuse(state, request, error)

    names = [event.name for event in events]
    ends_when_decided = not (params.open_ended or names or state.goals)
    if "stop" in names or _is_over(time_s, params.last_s, ends_when_decided, [each.verdict for each in seen.values()]):
        events += [x for vehicle in params.vehicles for x in _conclude(state, vehicle, ABORTED, "the flight ended")]
        events += END
    for vehicle, steering in state.steering.items():
        if time_s >= steering.waits_until_s:
            state.steering[vehicle] = begun(steering, seen[vehicle].state, time_s)
    pilots = [setpoint_of(state.steering.get(vehicle), own.state, time_s) for vehicle, own in seen.items()]
    radios = [each.heard(time_s) for each in state.radios.values()]
    return state, params.outputs(tuple(events), *pilots, *radios)


class Rest(NamedTuple):
    """Until when a step without requests would only repeat the last outputs, and give END if the flight is over."""

    until_s: float
    last_s: float
    ends_when_decided: float


AWAKE = Rest(-math.inf, math.inf, 0.0)
END = (Event("end"),)


def rest(params: Params, state: State, time_s: float) -> Rest:
    """Return the rest that the gateway may take after its step at this time."""
    steers = any(time_s < each.lapses_s for each in state.steering.values())
    if params.askers or state.radios or state.goals or state.held_back or steers:
        return AWAKE
    cues_s = [cue_s - 2.0 * EARLY_S for cue_s, _ in params.script[state.cues_given : state.cues_given + 1]]
    return Rest(min(cues_s, default=math.inf), params.last_s, float(not params.open_ended))


def _is_over(time_s: float, last_s: float, ends_when_decided: bool, verdicts: Sequence[Verdict]) -> bool:
    return (time_s > last_s) | reduce(and_, (each.outcome > OUTCOME.flying for each in verdicts), ends_when_decided)


def wakes(params: Rest, state: tuple[()], inputs: tuple[Any, ...]) -> tuple[Any, Any, bool]:
    """A kernel that asks for Python when the rest or the flight is over. Its inputs are the time and each verdict."""
    time_s, *verdicts = inputs
    return (
        state,
        (),
        (time_s >= params.until_s) | _is_over(time_s, params.last_s, params.ends_when_decided > 0.0, verdicts),
    )


def _check_listeners(script: Sequence[tuple[float, Request]], radios: Mapping[str, Transmitter]) -> None:
    for time_s, request in script:
        if isinstance(request, Move) or (isinstance(request, Event) and request.name == "console"):
            if not (listeners := [each for vehicle, each in radios.items() if request.vehicle in ("", vehicle)]):
                raise InputError(f"events: at {time_s:g}: only a vehicle with `rules` takes this; add `rules: default`")
            for each in listeners:
                each.moved(request.positions if isinstance(request, Move) else {})


def gateway_block(
    vehicles: Sequence[str],
    script: Sequence[tuple[float, Request]],
    askers: Sequence[str],
    radios: Mapping[str, Transmitter] = {},
    unable: Collection[tuple[str, str]] = (),
) -> Block:
    """Vehicle i has the port `pilot_i`, and one such as `state_i` for each part of a Situation.

    Port `requests_j` speaks for `askers[j]`. Each vehicle in `radios` has a port `radio_k` for each of its receivers.
    `unable` pairs a vehicle with each of the SOURCES that it lacks.
    """
    _check_listeners(script, radios)
    transmitters = {(vehicle, index): each for vehicle, each in radios.items() for index in range(len(TOPICS))}
    indices = range(len(vehicles))
    sensed = [(f"{port}_{i}", kind) for i in indices for port, kind in get_type_hints(Situation).items()]
    asked = [(f"requests_{j}", Events) for j in range(len(askers))]
    inputs = NamedTuple("inputs", [("time_s", float), ("outside", Sequence[Request]), *asked, *sensed])  # type: ignore[misc]
    steered = [(f"pilot_{i}", Setpoint) for i in indices] + [(f"radio_{k}", Radio) for k in range(len(transmitters))]
    outputs = NamedTuple("outputs", [("events", Events), *steered])  # type: ignore[misc]

    def configure(setup: Setup) -> Params:
        in_order = tuple(sorted(script, key=lambda cue: cue[0]))
        last_s = setup.scene.last_tick_after(setup.dt)
        return Params(
            tuple(vehicles),
            setup.scene.bounds,
            tuple(askers),
            unable,
            in_order,
            setup.values["CMD_TIMEOUT"],
            last_s,
            setup.scene.open_ended,
            outputs,
        )

    return Block(
        "gateway", "position_hz", inputs, outputs, step, PARAMETERS, configure, lambda _: State({**transmitters})
    )
