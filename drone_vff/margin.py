"""The gap that a vehicle keeps from obstacles, from what the wind and its own sensing may do to it."""

from flight_core.parameters import Values
from flight_core.scene import Wind

_LEAST_SWAY_S = 0.07
"""Metres of margin for each m/s of turbulence (measured on the x500 in `forest`)."""
_SWAY_SHARE = 0.6
"""The filter pushes back harder than the position loop does, so it gives way by this share (measured likewise)."""


def margin_for(values: Values, wind: Wind, sway_s: float) -> float:
    """SAFE_MARGIN, widened by what gusts and position errors beyond the defaults add to the tracking error.

    `sway_s` is how many metres a hovering vehicle gives way to a change of wind of 1 m/s.
    """
    blur = values["STATE_NOISY"] * 3.0 * (values["STATE_POS_NOISE"] + values["STATE_POS_BIAS"])
    swept = max(_SWAY_SHARE * sway_s, _LEAST_SWAY_S) * (wind.turbulence + 0.3 * wind.strongest_gust)
    return float(0.04 + max(blur, 0.06) + swept)
