"""A log on one even clock, with the samples marked at which the vehicle is in free flight."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from flight_core.errors import InputError
from flightgraph.base.document import at
from flightgraph.tools.logs.log import Log, Samples
from flightgraph.tools.logs.pose import pose
from flightgraph.tools.logs.series import DT, low_pass, resampled, steps, widened

LONGEST_S = 7200.0
"""Of all the logs together."""
LEAST_FLIGHT_S = 1.0
_SLOWEST_HZ = {"gyro": 40.0, "accel": 40.0, "rotor_speeds": 20.0, "commands": 20.0, "attitude": 10.0, "position": 4.0}
_G = 9.80665
_CLEARANCE_M = 0.15
_MARGIN_S = 0.1


class Track(NamedTuple):
    """Each array has a row for each DT. A signal that was not logged has no columns."""

    gyro: np.ndarray
    accel: np.ndarray
    position: np.ndarray
    velocity: np.ndarray
    attitude: np.ndarray
    turned: np.ndarray
    rotor_speeds: np.ndarray
    commands: np.ndarray
    voltage: np.ndarray
    flying: np.ndarray
    flight: np.ndarray
    """Which log the row is from."""


class Flights(NamedTuple):
    """Logs end to end. None is marked as flying at its ends, so nothing is carried over a join."""

    track: Track
    logs: Sequence[Log]
    notes: list[dict[str, Any]]

    @property
    def commands_are_shares(self) -> bool:
        source = self.logs[0].map.sources.get("commands")
        return bool(source and source.is_share)


def _in_a_gap(samples: Samples, time: np.ndarray, least_s: float) -> np.ndarray:
    after = np.clip(np.searchsorted(samples.time, time), 1, len(samples.time) - 1)
    return np.asarray(np.diff(samples.time)[after - 1] > max(least_s, 4.0 / samples.rate_hz))


def _in_contact(track: Track) -> np.ndarray:
    """Near where something other than the rotors carries it, or about a blow of more than 2 g."""
    drive = track.rotor_speeds if track.rotor_speeds.size else track.commands
    effort, lift = low_pass(np.sum(drive * drive, axis=1)), low_pass(track.accel[:, 2])
    height, speed = track.position[:, 2], np.linalg.norm(track.velocity, axis=1)
    running = effort > 0.5 * np.percentile(effort, 90)
    if not running.any() or np.ptp(track.position, axis=0).max() < 1e-3:
        return np.ones(len(lift), bool)
    thrust = effort * np.median(lift[running] / effort[running])
    carried = (thrust < 0.6 * lift) & (lift > 0.7 * _G) & (speed < 0.5) & (np.linalg.norm(track.gyro, axis=1) < 2.0)
    rests, count = ndimage.label(~widened(~carried, 0.05))
    contact = widened(np.linalg.norm(low_pass(track.accel, 30.0), axis=1) > thrust + 2.0 * _G, 0.15)
    floors = np.round(ndimage.median(height, rests, np.arange(1, count + 1)), 2) if count else np.empty(0)
    for floor in np.unique(floors):
        lows = ndimage.label(height < floor + _CLEARANCE_M)[0]
        contact |= np.isin(lows, lows[np.isin(rests, 1 + np.flatnonzero(floors == floor))]) & (lows > 0)
    return np.asarray(contact | (np.abs(height - floors.min(initial=np.inf)) < _CLEARANCE_M))


def _usable(log: Log) -> dict[str, Samples]:
    for signal in ("accel", "position", "attitude"):
        log.need(signal)
    log.need("rotor_speeds", "commands")
    signals = {name: each for name, each in log.signals.items() if name in _SLOWEST_HZ}
    slow = [name for name, each in signals.items() if each.rate_hz < 0.95 * _SLOWEST_HZ[name]]
    if {"rotor_speeds", "commands"} & signals.keys() - set(slow):  # Either will do.
        signals = {name: each for name, each in signals.items() if name not in slow or each.values.shape[1] == 3}
        slow = [name for name in slow if name not in ("rotor_speeds", "commands")]
    if slow:
        raise InputError(
            f"it has {slow[0]} at {log.signals[slow[0]].rate_hz:.3g} Hz; log it at {_SLOWEST_HZ[slow[0]]:g} Hz "
            "or more (in PX4, with the high-rate logging profile), or check the unit of time in the map"
        )
    return signals


def _track(log: Log, index: int, most_s: float) -> tuple[Track, dict[str, Any]]:
    signals = _usable(log)
    first, last = max(each.time[0] for each in signals.values()), min(each.time[-1] for each in signals.values())
    if last - first < LEAST_FLIGHT_S:
        raise InputError(
            f"its signals overlap for less than {LEAST_FLIGHT_S:g} s; check their clocks and units of time"
        )
    if last - first > most_s:
        raise InputError(f"the logs last more than {LONGEST_S:g} s in all; give fewer, or check the unit of time")
    time = first + DT * np.arange(steps(last - first))

    def even(name: str) -> np.ndarray:
        return resampled(signals[name], time, name == "commands") if name in signals else np.empty((len(time), 0))

    gyro, accel = even("gyro"), even("accel")
    if not 0.5 * _G < (lift := np.median(accel[:, 2])) < 3.0 * _G:
        raise InputError(f"its accel reads {lift:.3g} m/s² upwards, not about 9.8; check its axes and scale in the map")
    found = pose(log, time, gyro, accel)
    voltage = log.signals["voltage"].at(time) if "voltage" in log.signals else np.empty((len(time), 0))
    drive = even("rotor_speeds"), even("commands"), voltage
    track = Track(
        gyro - found.gyro_bias, accel, *found[:4], *drive, np.ones(len(time), bool), np.full(len(time), index)
    )
    lost = _in_contact(track) | found.broken
    for name, samples in signals.items():
        lost |= _in_a_gap(samples, time, 0.3 if name == "position" else 0.06)
    if "landed" in log.signals:
        lost |= log.signals["landed"].held(time)[:, 0] > 0.5
    lost[[0, -1]] = True
    flying = ~widened(lost, _MARGIN_S)
    if flying.sum() < steps(LEAST_FLIGHT_S):
        raise InputError(f"it has less than {LEAST_FLIGHT_S:g} s of free flight; leave it out")
    note = {"log": log.name, "map": log.map.name, "start_s": first, "logged_s": len(time) * DT}
    note |= {"attitude_delay_s": found.attitude_delay_s, "position_delay_s": found.position_delay_s}
    return track._replace(flying=flying), note


def flights(logs: Sequence[Log]) -> Flights:
    """A flight that is given twice counts once."""
    kept, tracks, notes = list[Log](), list[Track](), []
    for log in logs:
        with at(log.name):
            log.need("gyro")
            if any(np.array_equal(log.signals["gyro"].values, each.signals["gyro"].values) for each in kept):
                continue
            track, note = _track(log, len(kept), LONGEST_S - DT * sum(len(each.flying) for each in tracks))
            if tracks and [each.shape[1:] for each in track] != [each.shape[1:] for each in tracks[0]]:
                raise InputError(f"it has other signals than {logs[0].name}; give logs of one vehicle and kind")
            if log.known != logs[0].known:
                raise InputError(f"it is of another vehicle than {logs[0].name}; give logs of one")
        kept.append(log)
        tracks.append(track)
        notes.append(note)
    return Flights(Track(*map(np.concatenate, zip(*tracks, strict=True))), kept, notes)
