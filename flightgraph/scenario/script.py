"""A scenario's `events`: requests that reach the gateway at set times, as if from outside."""

from typing import Any, NamedTuple

from flight_core.errors import InputError, known
from flight_core.radio import RECEIVERS, Radio, Sticks
from flight_core.requests import Request, Steer, go_event
from flight_core.scene import WORLD_M
from flight_core.signals import Event, move_at
from flight_core.transmitters import Move
from flightgraph.base.document import flag, mapping, number, text, vector
from flightgraph.scenario.world import MAX_SPEED_M_S, read_place, seconds

_FLIGHT_KINDS = ("set", "goto", "takeoff", "velocity", "hold", "follow", "track", "land", "kill", "reset")
_RADIO_KINDS = ("sticks", "radio")
_KINDS = (*_FLIGHT_KINDS, *_RADIO_KINDS, "console")
_POSITIONS = {"left": -1.0, "bottom": -1.0, "low": -1.0, "center": 0.0, "right": 1.0, "top": 1.0, "high": 1.0}


class Change(NamedTuple):
    """Parameter values, to be checked against the graph's declarations."""

    vehicle: str
    values: dict[str, Any]


class Cue(NamedTuple):
    time_s: float
    request: Request | Change


def _position(name: str, value: object) -> float:
    return _POSITIONS[known(value, _POSITIONS, "position")] if isinstance(value, str) else number(name, value, -1, 1)


def _move(kind: str, value: Any, vehicle: str, receiver: object) -> Move:
    index = RECEIVERS.index(known(receiver, RECEIVERS, "receiver"))
    if kind == "radio":
        on = value if isinstance(value, bool) else known(value, ("on", "off"), "state of the radio") == "on"
        return Move(vehicle, index, {}, on)
    positions = mapping(value, (*Sticks._fields, *Radio._fields))
    return Move(vehicle, index, {name: _position(name, each) for name, each in positions.items()})


def _request(kind: str, value: Any, vehicle: str, duration_s: float) -> Request | Change:
    if kind == "set":
        return Change(vehicle, mapping(value))
    if kind == "console":
        return Event("console", vehicle=vehicle, message=text("console", value))
    if kind == "goto":
        return go_event(read_place("goto", value), vehicle)
    if kind == "takeoff":
        return Event("takeoff", (("z", repr(number("takeoff", value, 0.5, WORLD_M, "m"))),), vehicle)
    if kind == "velocity":
        return Steer(vehicle, move_at(vector("velocity", value, MAX_SPEED_M_S, "m/s")), duration_s)
    if not flag(kind, value):
        raise InputError(f"`{kind}: false` does nothing; remove the event")
    return Event(kind, vehicle=vehicle)


def read_cue(entry: object, fleet: list[str]) -> Cue:
    entries = mapping(entry, ("at", "for", "vehicle", "receiver", *_KINDS), required=("at",))
    kinds = [kind for kind in _KINDS if kind in entries]
    if len(kinds) != 1:
        raise InputError(f"an event has `at` and exactly one of: {', '.join(_KINDS)}")
    if ("for" in entries) != ("velocity" in entries):
        raise InputError("`velocity` needs `for`, the seconds that it lasts, and no other event takes it")
    if "vehicle" in entries and not fleet:
        raise InputError("`vehicle` names a member of a `fleet`, and there is none; remove it")
    vehicle = known(entries["vehicle"], fleet, "vehicle") if "vehicle" in entries else ""
    kind, time_s = kinds[0], seconds("at", entries["at"])
    if kind in _RADIO_KINDS:
        return Cue(time_s, _move(kind, entries[kind], vehicle, entries.get("receiver", RECEIVERS[0])))
    if "receiver" in entries:
        raise InputError("only `sticks` and `radio` take a `receiver`; remove it")
    return Cue(time_s, _request(kind, entries[kind], vehicle, seconds("for", entries.get("for", 0))))
