"""Holds simulated time to the wall clock, and measures how well that went."""

import math
from time import perf_counter

_GIVE_UP_S = 0.25
"""Later than this, the schedule moves instead of the flight sprinting to catch up.

It also moves after any overrun of the first tick, in which the routes are planned.
"""


class Pacer:
    """Speed 1 is real time, and 0 is as fast as it goes."""

    def __init__(self, speed: float, period_s: float) -> None:
        self._speed = speed
        self.period_wall_s = period_s / speed if speed else 0.0
        self._origin: float | None = None
        self._last = self._wall_s = 0.0
        self._ticks = self._overruns = 0
        self._late_squares = self._latest_s = 0.0

    def wait_s(self, time_s: float) -> float:
        """How long until the tick at this simulated time is due."""
        if not self._speed or self._origin is None:
            return 0.0
        return max(self._origin + time_s / self._speed - perf_counter(), 0.0)

    def begin(self, time_s: float) -> None:
        """Note that the tick at this simulated time starts now."""
        now, offset = perf_counter(), time_s / self._speed if self._speed else 0.0
        if self._origin is None:
            self._origin, self._last = now - offset, now
        self._wall_s += now - self._last
        self._last = now
        if self._speed:
            late_s = max(now - self._origin - offset, 0.0)
            self._ticks += 1
            self._overruns += late_s > self.period_wall_s
            self._late_squares += late_s * late_s
            self._latest_s = max(self._latest_s, late_s)
            self._origin += late_s if late_s > (_GIVE_UP_S if self._ticks > 2 else self.period_wall_s) else 0.0

    def restart(self) -> None:
        """After a pause, which then counts neither as lateness nor as wall time."""
        self._origin = None

    def figures(self) -> dict[str, float]:
        if not self._ticks:
            return {"wall_time": self._wall_s}
        return {
            "wall_time": self._wall_s,
            "paced_ticks": self._ticks,
            "overruns": self._overruns,
            "jitter_rms_ms": 1e3 * math.sqrt(self._late_squares / self._ticks),
            "jitter_max_ms": 1e3 * self._latest_s,
        }
