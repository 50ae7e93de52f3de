"""Gives a boat's parameters, as releases up to 0.3.0 listed them, the meaning that they had then.

SCALING_SPEED was also the trim speed, and an integral limit was a share of the travel. A run's folder and a
`ros2 param dump` list every parameter of a block, so one of those releases is told by the lack of FOIL_TRIM_SPEED.
"""

from typing import Any

from flight_core.airframe import GRAVITY
from foil_control import attitude, height

_UNLISTED = {GRAVITY.name, height.TRIM_SPEED.name, "FOIL_PTCH_TRIM"}
"""A constant of the vehicle, and the parameters that came later."""
_LISTS = tuple({"SCALING_SPEED", *(each.name for each in block.PARAMETERS)} - _UNLISTED for block in (attitude, height))
_LIMITS = ("PTCH_RATE_IMAX", "RLL_RATE_IMAX")


def upgraded(values: dict[str, Any]) -> dict[str, Any]:
    """`values` are those of one file, or of one scenario's `params`."""
    if height.TRIM_SPEED.name in values or not any(names <= values.keys() for names in _LISTS):
        return values
    limits = {name: values[name] * attitude.FULL_TRAVEL_RAD for name in _LIMITS if name in values}
    return values | limits | {height.TRIM_SPEED.name: height.TRIM_SPEED.check(values["SCALING_SPEED"])}
