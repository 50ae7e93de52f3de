"""Gives a boat's parameters, as releases up to 0.3.0 listed them, the meaning that they had then.

SCALING_SPEED was also the trim speed, and an integral limit was a share of the travel. A run's folder and a
`ros2 param dump` list every parameter of a block, so one of those releases is told by the lack of FOIL_TRIM_SPEED.
"""

from flight_core.airframe import GRAVITY
from flightgraph.params.resolver import Assignment
from foil_control import attitude, height

_UNLISTED = {GRAVITY.name, height.TRIM_SPEED.name, "FOIL_PTCH_TRIM"}
"""The names that an old list lacks: a constant of the vehicle, and the parameters that came later."""
_LISTS = tuple({"SCALING_SPEED", *(each.name for each in block.PARAMETERS)} - _UNLISTED for block in (attitude, height))
_LIMITS = ("PTCH_RATE_IMAX", "RLL_RATE_IMAX")


def upgraded(assignments: list[Assignment]) -> list[Assignment]:
    """Convert the assignments of one file, or of one scenario's `params`, if an old release listed them."""
    given = {each.name: each for each in assignments}
    if height.TRIM_SPEED.name in given or not any(names <= given.keys() for names in _LISTS):
        return assignments
    given |= {
        name: given[name]._replace(value=given[name].value * attitude.FULL_TRAVEL_RAD)
        for name in given.keys() & _LIMITS
    }
    speed = given["SCALING_SPEED"]
    return [*given.values(), speed._replace(name=height.TRIM_SPEED.name, value=height.TRIM_SPEED.check(speed.value))]
