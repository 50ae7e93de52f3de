"""Asserts that a signal of a run is in a band by a deadline, and stays there."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from flight_core.errors import InputError, known
from flight_core.table import leaf_names, leaves

_INSTANT_S = 2e-9
"""The tolerance of a time, since stamps are whole nanoseconds, rounded down."""


@dataclass(frozen=True, repr=False)
class Finding:
    """True or false, with the reason as its repr, which pytest prints."""

    held: bool
    reason: str

    def __bool__(self) -> bool:
        return self.held

    def __repr__(self) -> str:
        return self.reason


def holds(
    run: Any,
    signal: str,
    *,
    band: tuple[float, float],
    by: float = 0.0,
    dwell: float | None = None,
    until: float | None = None,
) -> Finding:
    """Return whether `TOPIC:FIELD` enters the band by the deadline, and stays for `dwell` seconds or up to `until`.

    With neither it must stay to the end. A sample stands until the next one, NaN is outside every
    band, and time after the end of the run is in none.
    """
    topic, _, field = signal.partition(":")
    time, value = run[topic]
    fields = dict(zip(leaf_names(value), leaves(value), strict=True))
    values = fields[known(field, fields, f"field of {topic}") if field or len(fields) > 1 else next(iter(fields))]
    if dwell is not None and until is not None:
        raise InputError("give dwell or until, not both")
    if not (band[0] <= band[1] and by >= 0.0 and (dwell is None or dwell >= 0.0) and (until is None or until >= by)):
        raise InputError("band must be (low, high), by and dwell at least 0, and until no earlier than by")
    if run.lost:
        return Finding(False, f"{signal} cannot be judged, since the run has lost messages: {run.lost}")

    inside = (values >= band[0]) & (values <= band[1])
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False))
    stays = [(first, after) for first, after in edges.reshape(-1, 2) if time[first] <= by + _INSTANT_S]
    reason = f"{signal} is not in {band} by {by:g} s, when it is {values[time <= by + _INSTANT_S][-1]:.6g}"
    for first, after in stays:
        end = time[first] + dwell if dwell is not None else until if until is not None else max(run.sim_time, by)
        stay = f"{signal} is in {band} from {time[first]:g} s"
        if after < len(time) and time[after] <= end + _INSTANT_S:
            reason = f"{stay}, but is {values[after]:.6g} at {time[after]:g} s"
        elif end > run.sim_time + _INSTANT_S:
            reason = f"{stay}, but the run ends at {run.sim_time:g} s, before {end:g} s"
        else:
            return Finding(True, f"{stay} to {end:g} s")
    return Finding(False, reason)
