"""A scenario's `sea`."""

import math
from pathlib import Path

from flight_core.errors import InputError
from flightgraph.base.document import mapping, number
from foil_control.waves import Sea

_STEEPEST = 0.1
"""Significant height over the peak's wavelength. Real seas stay under about 0.07."""
_WAVELENGTH_PER_S2 = 9.81 / math.tau
_PERIOD_PER_ROOT_HEIGHT = 3.9
"""Of a young sea on a lake (estimate)."""


def read_sea(entry: object, folder: Path) -> Sea:
    entries = mapping(entry, Sea._fields)
    height = number("wave_height", entries.get("wave_height", 0.0), 0.0, 3.0, "m")
    usual = max(round(_PERIOD_PER_ROOT_HEIGHT * math.sqrt(height), 1), 0.5) if height else Sea().period
    period = number("period", entries.get("period", usual), 0.5, 20.0, "s")
    if height > _STEEPEST * _WAVELENGTH_PER_S2 * period**2:
        least = math.ceil(10.0 * math.sqrt(height / (_STEEPEST * _WAVELENGTH_PER_S2))) / 10.0
        raise InputError(f"waves this steep would break; lower wave_height, or raise period to {least:g} s")
    return Sea(height, period, number("direction_deg", entries.get("direction_deg", 180.0), -360.0, 360.0, "deg"))
