"""The one door for outside inputs. It gives each a tick, so that a recording replays exactly.

Every block reads its events before it fires. `set` changes parameters, `reset` restores initial
states, and `end` announces the last tick. Steering is checked, and lapses when it is not renewed.
So does a joystick, which a vehicle with a receiver then hears as a lost signal.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from flight_core.block import Block, Setup
from flight_core.errors import InputError
from flight_core.parameters import fixed
from flight_core.quaternion import from_yaw, rotate, yaw_of
from flight_core.radio import Radio
from flight_core.requests import Request, Steer
from flight_core.scene import WORLD_M
from flight_core.signals import INACTIVE, WARNING, Event, Events, Odometry, Setpoint, is_active
from flight_core.status import OUTCOME, Verdict
from flight_core.table import leaves
from flight_core.transmitters import TOPICS, Move, Transmitter

PARAMETERS = (fixed("CMD_TIMEOUT", 0.5, "s", 0.02, 60.0, "How long steering from outside lasts unless it is renewed"),)

_EARLY_S = 1e-9
"""So that a time that is a whole number of ticks is not missed by rounding."""
REFUSED = "refused"
SOURCES = {"follow": ("setpoint/follow", "follow"), "track": ("setpoint/trajectory", "trajectory")}
"""By command: the topic that it steers by, and the scenario key that provides that."""


class Params(NamedTuple):
    vehicles: tuple[str, ...]
    askers: tuple[str, ...]
    unable: Collection[tuple[str, str]]
    script: tuple[tuple[float, Request], ...]
    timeout_s: float
    last_s: float
    open_ended: bool
    outputs: Any


class State(NamedTuple):
    cues_given: int
    steering: dict[str, tuple[Steer, float]]
    """By vehicle: the newest, and when it lapses."""
    radios: dict[tuple[str, int], Transmitter]
    """By vehicle and receiver."""


def _pilot(state: State, vehicle: str, time_s: float, sensed: Odometry) -> Setpoint:
    if vehicle not in state.steering or time_s >= state.steering[vehicle][1]:
        return INACTIVE
    steer = state.steering[vehicle][0]
    if steer.along_heading:
        return steer.setpoint._replace(velocity=rotate(from_yaw(yaw_of(sensed.orientation)), steer.setpoint.velocity))
    return steer.setpoint


def lack_of(command: str) -> str:
    return f"{command} needs the key `{SOURCES[command][1]}` in the scenario"


def _commands(params: Params, command: Event, vehicles: Sequence[str]) -> list[Event]:
    """For those vehicles that can obey it. The others keep their mission."""
    able = [vehicle for vehicle in vehicles if (vehicle, command.name) not in params.unable]
    if len(able) == len(vehicles):
        return [command]
    refusal = Event(REFUSED, (), command.vehicle, lack_of(command.name), WARNING)
    return [command._replace(vehicle=each) for each in able] or [refusal]


def _accept(params: Params, state: State, requests: Sequence[Request], time_s: float) -> tuple[State, list[Event]]:
    events, steering, radios = [], dict(state.steering), dict(state.radios)
    for request in requests:
        vehicles = [request.vehicle] if request.vehicle else params.vehicles
        if isinstance(request, Event):
            events += _commands(params, request, vehicles)
            if request.name == "reset":
                steering = {vehicle: steer for vehicle, steer in steering.items() if vehicle not in vehicles}
        elif not isinstance(request, Steer):
            for key in radios.keys() & {(vehicle, request.receiver) for vehicle in vehicles}:
                radios[key] = radios[key].after(request, time_s + params.timeout_s - _EARLY_S)
        elif is_active(request.setpoint) and not any(abs(x) > WORLD_M for x in leaves(request.setpoint)):
            lapses_s = time_s + (params.timeout_s if request.seconds is None else request.seconds) - _EARLY_S
            steering.update(dict.fromkeys(vehicles, (request, lapses_s)))
        else:
            events.append(Event(REFUSED, (), request.vehicle, "steering that is unset, not finite or absurd", WARNING))
    return State(state.cues_given, steering, radios), events


def step(params: Params, state: State, inputs: Any) -> tuple[State, Any]:
    time_s, outside, *ports = inputs
    asked, sensed = ports[: len(params.askers)], ports[len(params.askers) :]
    if any(asked):
        own = zip(params.askers, asked, strict=True)
        outside = [*(event._replace(vehicle=vehicle) for vehicle, events in own for event in events), *outside]
    given = state.cues_given
    while given < len(params.script) and params.script[given][0] <= time_s + _EARLY_S:
        given += 1
    events: list[Event] = []
    if outside or given > state.cues_given:
        requests = [*(request for _, request in params.script[state.cues_given : given]), *outside]
        state, events = _accept(params, state._replace(cues_given=given), requests, time_s)

    names = [event.name for event in events]
    if time_s > params.last_s or "stop" in names or (_decided(sensed[1::2]) and not params.open_ended and not names):
        events.append(Event("end"))
    pilots = [_pilot(state, vehicle, time_s, own) for vehicle, own in zip(params.vehicles, sensed[::2], strict=True)]
    radios = [each.heard(time_s) for each in state.radios.values()]
    return state, params.outputs(tuple(events), *pilots, *radios)


class Rest(NamedTuple):
    """Until when a step without requests would only repeat the last outputs, unless it ends the flight."""

    until_s: float
    ends_when_decided: float


AWAKE = Rest(-math.inf, 0.0)


def rest(params: Params, state: State, time_s: float) -> Rest:
    """Return the rest that the gateway may take after its step at this time."""
    if params.askers or state.radios or any(time_s < lapses_s for _, lapses_s in state.steering.values()):
        return AWAKE
    cues_s = [cue_s - 2.0 * _EARLY_S for cue_s, _ in params.script[state.cues_given : state.cues_given + 1]]
    return Rest(min([params.last_s, *cues_s]), float(not params.open_ended))


def _decided(verdicts: Sequence[Verdict]) -> bool:
    return reduce(and_, (verdict.outcome > OUTCOME.flying for verdict in verdicts), True)


def wakes(params: Rest, state: tuple[()], inputs: tuple[Any, ...]) -> tuple[Any, Any, bool]:
    """A kernel that asks for the gateway's step when its rest is over. Its inputs are the time and each verdict."""
    time_s, *verdicts = inputs
    return state, (), (time_s >= params.until_s) | (_decided(verdicts) & (params.ends_when_decided > 0.0))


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
    """Vehicle i has the ports `state_i`, `verdict_i` and `pilot_i`. Port `requests_j` speaks for `askers[j]`.

    Each vehicle in `radios` has a port `radio_k` for each of its receivers. `unable` pairs a vehicle with each of
    the SOURCES that it lacks.
    """
    _check_listeners(script, radios)
    transmitters = {(vehicle, index): each for vehicle, each in radios.items() for index in range(len(TOPICS))}
    indices = range(len(vehicles))
    sensed = [(f"{port}_{i}", kind) for i in indices for port, kind in (("state", Odometry), ("verdict", Verdict))]
    asked = [(f"requests_{j}", Events) for j in range(len(askers))]
    inputs = NamedTuple("inputs", [("time_s", float), ("outside", Sequence[Request]), *asked, *sensed])  # type: ignore[misc]
    steered = [(f"pilot_{i}", Setpoint) for i in indices] + [(f"radio_{k}", Radio) for k in range(len(transmitters))]
    outputs = NamedTuple("outputs", [("events", Events), *steered])  # type: ignore[misc]

    def configure(setup: Setup) -> Params:
        in_order = tuple(sorted(script, key=lambda cue: cue[0]))
        last_s = setup.scene.last_tick_after(setup.dt)
        return Params(
            tuple(vehicles),
            tuple(askers),
            unable,
            in_order,
            setup.values["CMD_TIMEOUT"],
            last_s,
            setup.scene.open_ended,
            outputs,
        )

    return Block(
        "gateway", "position_hz", inputs, outputs, step, PARAMETERS, configure, lambda setup: State(0, {}, transmitters)
    )
