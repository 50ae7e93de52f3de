"""A scenario's `events`: requests that reach the gateway at set times, as if from outside."""

from typing import Annotated, Any, NamedTuple

from flight_core.errors import InputError, known
from flight_core.radio import RECEIVERS, Radio, Sticks
from flight_core.requests import Request, Steer, go_event
from flight_core.signals import Event, move_at
from flight_core.transmitters import Move
from flight_core.vector import Vec3
from flightgraph.base.document import mapping
from flightgraph.scenario.declare import Keys, Text, about, checked_later, given, keyed, names_of, one_of, within
from flightgraph.scenario.world import At, Point, Seconds, Takeoff, Velocity, read_place

Parameters = Annotated[Any, checked_later(**{"$ref": "#/definitions/Parameters"})]
"""Parameter values, left as they are so that they keep their lines. The resolver checks them."""
_POSITIONS = {"left": -1.0, "bottom": -1.0, "low": -1.0, "center": 0.0, "right": 1.0, "top": 1.0, "high": 1.0}
_CHANNELS = dict.fromkeys(Sticks._fields, "A stick, knob or switch") | dict.fromkeys(Radio._fields, "A radio channel")
_Sticks: Any = keyed(
    _CHANNELS, Annotated[float, within(-1, 1)] | Annotated[one_of(_POSITIONS), about(called="position")]
)
_Switch: Any = Annotated[one_of(("on", "off")), about(called="state of the radio")] | bool
_Receiver: Any = one_of(RECEIVERS)


class Change(NamedTuple):
    """Parameter values, to be checked against the graph's declarations."""

    vehicle: str
    values: dict[str, Any]


class Cue(NamedTuple):
    time_s: float
    request: Request | Change


class EventKeys(Keys):
    at: At
    for_: Annotated[Seconds | None, about("How long `velocity` lasts")] = None
    vehicle: Annotated[Any, checked_later("The member of the fleet that it is for; by default all")] = None
    receiver: Annotated[_Receiver | None, about("The radio that `sticks` or `radio` is for")] = None
    set: Annotated[Parameters, about("Changes parameters")] = None
    goto: Annotated[Point | None, about("Flies to this place")] = None
    takeoff: Takeoff | None = None
    velocity: Annotated[Velocity | None, about("Steers as a pilot, in the world frame, `for` some seconds")] = None
    hold: Annotated[bool | None, about("Stays in place")] = None
    follow: Annotated[bool | None, about("Follows the lead")] = None
    track: Annotated[bool | None, about("Flies the trajectory")] = None
    land: Annotated[bool | None, about("Lands where it is")] = None
    kill: Annotated[bool | None, about("Stops the rotors until a reset")] = None
    reset: Annotated[bool | None, about("Returns the blocks to their initial state")] = None
    sticks: Annotated[_Sticks | None, about("Moves the radio's sticks", called="")] = None
    radio: Annotated[_Switch | None, about("Turns the radio on or off")] = None
    console: Annotated[Text | None, about("Runs a console line")] = None

    def build(self, fleet: list[str]) -> Cue:
        actions = [each for each in given(self).items() if each[0] in _ACTIONS]
        if len(actions) != 1:
            raise InputError(f"an event has `at` and exactly one of: {', '.join(_ACTIONS)}")
        if (self.for_ is None) != (self.velocity is None):
            raise InputError("`velocity` needs `for`, the seconds that it lasts, and no other event takes it")
        if self.vehicle is not None and not fleet:
            raise InputError("`vehicle` names a member of a `fleet`, and there is none; remove it")
        vehicle = "" if self.vehicle is None else known(self.vehicle, fleet, "vehicle")
        return Cue(self.at, self._request(*actions[0], vehicle))

    def _request(self, action: str, value: Any, vehicle: str) -> Request | Change:
        receiver = RECEIVERS.index(self.receiver or RECEIVERS[0])
        if action == "sticks":
            return Move(vehicle, receiver, {name: _POSITIONS.get(each, each) for name, each in value.items()})
        if action == "radio":
            return Move(vehicle, receiver, {}, value in (True, "on"))
        if self.receiver:
            raise InputError("only `sticks` and `radio` take a `receiver`; remove it")
        if action == "set":
            return Change(vehicle, mapping(value))
        if action == "console":
            return Event("console", vehicle=vehicle, message=value)
        if action == "goto":
            return go_event(read_place("goto", value), vehicle)
        if action == "takeoff":
            return Event("takeoff", (("z", repr(value)),), vehicle)
        if action == "velocity":
            return Steer(vehicle, move_at(Vec3(*value)), self.for_ or 0.0)
        if not value:
            raise InputError(f"`{action}: false` does nothing; remove the event")
        return Event(action, vehicle=vehicle)


_ACTIONS = [key for key in names_of(EventKeys) if key not in ("at", "for", "vehicle", "receiver")]
