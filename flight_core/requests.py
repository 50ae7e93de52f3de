"""What the outside, a scenario or a block may ask the gateway for."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from flight_core.signals import Event, Setpoint
from flight_core.table import leaves
from flight_core.transmitters import Frame, Move
from flight_core.vector import Vec3


class Steer(NamedTuple):
    """A pilot's setpoint. Without `seconds` it lasts for CMD_TIMEOUT."""

    vehicle: str
    setpoint: Setpoint
    seconds: float | None = None
    along_heading: bool = False
    """Whether the velocity's x is forward rather than east."""


Request = Event | Steer | Frame | Move


def set_event(values: Mapping[str, Any], vehicle: str = "") -> Event:
    """The values must have been checked."""
    spelled = {name: " ".join(map(repr, leaves(value))) for name, value in values.items()}
    return Event("set", tuple(spelled.items()), vehicle)


def go_event(goal: Vec3, vehicle: str = "") -> Event:
    """An unset height means the vehicle's present one."""
    return Event("goto", tuple(zip("xyz", map(repr, goal), strict=True)), vehicle)


def set_values(event: Event) -> dict[str, Any]:
    """The inverse of `set_event`, before checking."""
    numbers = {name: [float(word) for word in spelled.split()] for name, spelled in event.values}
    return {name: value[0] if len(value) == 1 else value for name, value in numbers.items()}
