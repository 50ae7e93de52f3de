"""A scenario's `sea`."""

import math
from pathlib import Path
from typing import Annotated

from flight_core.errors import InputError
from flightgraph.scenario.declare import Keys, about, within
from foil_control.waves import Sea

_STEEPEST = 0.1
"""Significant height over the peak's wavelength. Real seas stay under about 0.07."""
_WAVELENGTH_PER_S2 = 9.81 / math.tau
_PERIOD_PER_ROOT_HEIGHT = 3.9
"""Of a young sea on a lake (estimate)."""


class SeaKeys(Keys):
    wave_height: Annotated[float, within(0.0, 3.0, "m", "The significant wave height")] = Sea().wave_height
    period: Annotated[float, within(0.5, 20.0, "s", "The peak period; by default a young sea's")] | None = None
    direction_deg: Annotated[float, within(-360.0, 360.0, "deg", "Heading, anticlockwise from east")] = (
        Sea().direction_deg
    )

    def build(self, folder: Path) -> Sea:
        height = self.wave_height
        usual = max(round(_PERIOD_PER_ROOT_HEIGHT * math.sqrt(height), 1), 0.5) if height else Sea().period
        period = self.period or usual
        if height > _STEEPEST * _WAVELENGTH_PER_S2 * period**2:
            least = math.ceil(10.0 * math.sqrt(height / (_STEEPEST * _WAVELENGTH_PER_S2))) / 10.0
            raise InputError(f"waves this steep would break; lower wave_height, or raise period to {least:g} s")
        return Sea(height, period, self.direction_deg)


TYPE = Annotated[SeaKeys, about("A boat's waves; by default calm")]
