"""Tells a new sample from a held one. A block that is faster than its input reads the same sample several times.

In lockstep a topic has a sample at each multiple of its period, so the answer follows from the time alone.
"""

from typing import NamedTuple

from flight_core.scalar import NAN, floor

_ROUNDING_S = 1e-7
DELAYED_S = 1e-6
"""Less than any tick: a delayed port reads the newest sample from before the present one."""


class Clock(NamedTuple):
    """When one input port gets its samples. `Setup.clock(port)` gives it."""

    period_s: float
    delay_s: float
    dt: float
    """The reader's own period."""


NEVER = Clock(NAN, 0.0, NAN)
"""Of a port that has no producer."""


def age_s(clock: Clock, time_s: float) -> float:
    """Return how long ago the sample that the port now holds was stamped."""
    return time_s - clock.period_s * floor((time_s - clock.delay_s + _ROUNDING_S) / clock.period_s)


def is_new(clock: Clock, time_s: float) -> bool:
    """Return whether the port has got a sample since the block's last step."""
    return age_s(clock, time_s) < clock.dt + clock.delay_s - _ROUNDING_S
