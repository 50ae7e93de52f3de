"""Short predictions of the rotor speeds from the commands.

They run from one logged sample to the next, not on the even clock: between the samples of a slow log,
interpolation would round off the very lag that is sought.
"""

from typing import Any

import numpy as np

from quad_plant import detailed
from quad_plant.analysis.fitting.rig import Rig
from quad_plant.analysis.fitting.series import DT, Samples, widened
from quad_plant.analysis.fitting.track import Flights

_APART_S = 0.015
_AHEAD = 10
_SUBSTEPS = 6
_EVERY = 4
_MOST_STARTS = 2000


def _end_to_end(flights: Flights, signal: str, least_apart_s: float = 0.0) -> Samples:
    """The logged samples, on the time of the joined track."""
    parts, offset_s = [], 0.0
    for signals, note in zip(flights.signals, flights.notes, strict=True):
        samples = signals[signal]
        time, values = (each[:: max(round(least_apart_s * samples.rate_hz), 1)] for each in samples)
        inside = (time >= note["start_s"]) & (time < note["start_s"] + note["logged_s"])
        parts.append((time[inside] - note["start_s"] + offset_s, values[inside]))
        offset_s += note["logged_s"]
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


class MotorReplay:
    def __init__(self, flights: Flights, rig: Rig) -> None:
        track, (time, speeds) = flights.track, _end_to_end(flights, "rotor_speeds", _APART_S)
        self._time, self._speeds = time - rig.rotor_delay, speeds
        flying = ~widened(~track.flying, DT)[np.minimum((time / DT).astype(int), len(track.flying) - 1)]
        starts = np.flatnonzero(np.convolve(flying, np.ones(_AHEAD + 1), "valid") > _AHEAD)[::_EVERY]
        self._starts = starts[:: 1 + len(starts) // _MOST_STARTS]
        self.start_s = time[self._starts]
        time, commands = _end_to_end(flights, "commands")
        if rig.command_voltage and track.voltage.size:
            commands = (
                commands * Samples(DT * np.arange(len(track.flying)), track.voltage).at(time) / rig.command_voltage
            )
        self._area = Samples(time, commands).area()

    def errors(self, quad: detailed.Detailed, rig: Rig) -> np.ndarray:
        """A row for each start."""
        now, found = self._speeds[self._starts], []
        for rows in self._starts + np.arange(_AHEAD)[:, None]:
            edges = np.linspace(self._time[rows], self._time[rows + 1], _SUBSTEPS + 1) - rig.command_delay
            dt = (edges[1] - edges[0])[:, None]
            for asked in rig.curved(np.diff([self._area.at(edge) for edge in edges], axis=0) / dt):
                gap: Any = asked - now
                now = now - gap * np.expm1(-dt * detailed.motor_rate(quad, gap) / np.where(gap == 0.0, 1.0, gap))
            found.append(now - self._speeds[rows + 1])
        return np.hstack(found)
