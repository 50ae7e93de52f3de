"""How rough the sea may be, for all that has been measured:  RMS × √(1 + (N / n)⁴)  after n readings.

The RMS is that of what the Kalman filter did not expect. A few seconds say little, since waves come in groups and the
boat can keep pace with a lull. So the roughness starts high, and the flatter the water, the sooner it is low.
"""

from typing import NamedTuple

from flight_core.scalar import kernel, maximum, minimum, sqrt

_READINGS_PER_S = 16.0
"""The rate of readings of two sensors."""
_DOUBTED = 8.5 * _READINGS_PER_S
"""The N of the formula above: with fewer readings, the roughness is much more than the RMS."""
_MOST_READINGS, _RECENCY = 45.0 * _READINGS_PER_S, 1.5
"""Later readings count for more, as the filter settles. In the end their weight fades in 45 / 1.5 = 30 s."""
_SLOW_SHARE, _SLOW_WEIGHT = 0.07, 1.5
"""Waves that outlast a second count for more: the filter absorbs part of them, and the boat follows them down."""
_MOST_M = 1.0


class Waves(NamedTuple):
    readings: float
    mean_square_m2: float
    slow_m: float
    """The surprise, smoothed."""


UNMEASURED = Waves(0.0, 0.0, 0.0)


@kernel
def measured(waves: Waves, surprise_m: float) -> Waves:
    readings = minimum(waves.readings + 1.0, _MOST_READINGS)
    slow_m = waves.slow_m + _SLOW_SHARE * (surprise_m - waves.slow_m)
    square_m2 = surprise_m * surprise_m + _SLOW_WEIGHT * slow_m * slow_m
    share = _RECENCY / (readings - 1.0 + _RECENCY)
    return Waves(readings, waves.mean_square_m2 + share * (square_m2 - waves.mean_square_m2), slow_m)


@kernel
def unwatched(waves: Waves, dt: float) -> Waves:
    """Take back one reading that was made for each that is missed."""
    return Waves(maximum(waves.readings - _READINGS_PER_S * dt, 0.0), waves.mean_square_m2, waves.slow_m)


@kernel
def at_most(waves: Waves) -> float:
    few = _DOUBTED / maximum(waves.readings, 1.0)
    return minimum(sqrt(waves.mean_square_m2 * (1.0 + (few * few) * (few * few))), _MOST_M)
