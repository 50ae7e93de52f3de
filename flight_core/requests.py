"""What the outside, a scenario or a block may ask the gateway for."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flight_core.scalar import NAN
from flight_core.scene import Step
from flight_core.signals import Event, Setpoint
from flight_core.status import ACTION
from flight_core.table import leaves
from flight_core.timed import Timed
from flight_core.transmitters import Frame, Move
from flight_core.vector import Vec3

COMMANDS = ("goto", "takeoff", "hold", "land", "kill", "follow", "track")
"""The events that replace a vehicle's mission."""
COMMAND_S = 0.1
"""The time after a command by which the slowest mission shows the new task."""


class Steer(NamedTuple):
    """A pilot's setpoint. Without `seconds` it lasts for CMD_TIMEOUT."""

    vehicle: str
    setpoint: Setpoint
    seconds: float | None = None
    along_heading: bool = False
    """Whether the velocity's x is forward rather than east."""
    in_body: bool = False
    """Whether the setpoint is in the body frame rather than the world's."""


class Trajectory(NamedTuple):
    """A pilot's setpoints, timed from `start_s`, or else from the gateway's next tick. No points end the steering."""

    vehicle: str
    points: tuple[Timed, ...]
    start_s: float = NAN
    in_body: bool = False


class Goal(NamedTuple):
    """Waypoints to fly through, each with whether it is in the body frame. An unset height keeps the one before."""

    vehicle: str
    id: str
    poses: tuple[tuple[Setpoint, bool], ...]


class Cancel(NamedTuple):
    vehicle: str
    id: str


Request = Event | Steer | Trajectory | Goal | Cancel | Frame | Move


def is_reset(request: Request) -> bool:
    return isinstance(request, Event) and request.name == "reset"


def set_event(values: Mapping[str, Any], vehicle: str = "") -> Event:
    """The values must have been checked."""
    spelled = {name: " ".join(map(repr, leaves(value))) for name, value in values.items()}
    return Event("set", tuple(spelled.items()), vehicle)


def go_event(goal: Vec3, vehicle: str = "") -> Event:
    """An unset height means the vehicle's present one."""
    return Event("goto", tuple(zip("xyz", map(repr, goal), strict=True)), vehicle)


def path_event(steps: Sequence[Step], vehicle: str) -> Event:
    """Return a `goto` to the last step's place, which also lists all the steps."""
    rows = "; ".join(" ".join(map(repr, (*each.target, each.heading_rad, *each.through))) for each in steps)
    event = go_event(steps[-1].target, vehicle)
    return event._replace(values=(*event.values, ("waypoints", rows)))


def path_steps(event: Event) -> list[Step]:
    """The inverse of `path_event`. Any other event has no steps."""
    rows = [[*map(float, row.split())] for row in dict(event.values).get("waypoints", "").split(";") if row]
    return [Step(ACTION.goto, Vec3(*row[:3]), heading_rad=row[3], through=Vec3(*row[4:])) for row in rows]


def set_values(event: Event) -> dict[str, Any]:
    """The inverse of `set_event`, before checking."""
    numbers = {name: [float(word) for word in spelled.split()] for name, spelled in event.values}
    return {name: value[0] if len(value) == 1 else value for name, value in numbers.items()}
