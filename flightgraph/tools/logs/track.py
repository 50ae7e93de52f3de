"""Checks that logs are fit to use, puts them on one even clock, and marks their free flight."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from flight_core.airframe import STANDARD_GRAVITY
from flight_core.errors import InputError
from flightgraph.base.document import at
from flightgraph.tools.logs.log import Log
from quad_plant.analysis.fitting.pose import pose
from quad_plant.analysis.fitting.series import DT, Samples, resampled, steps, widened
from quad_plant.analysis.fitting.track import Flights, Track, in_a_gap, in_contact

LONGEST_S = 7200.0
"""The most that all the logs may last together."""
LEAST_FLIGHT_S = 1.0
_SLOWEST_HZ = {"gyro": 40.0, "accel": 40.0, "rotor_speeds": 20.0, "commands": 20.0, "attitude": 10.0, "position": 4.0}
_MARGIN_S = 0.1


def _usable(log: Log) -> dict[str, Samples]:
    if log.other_rotors:
        raise InputError(
            f"it is from a vehicle with {log.other_rotors}, and the model that is fitted has four, as a quad X"
        )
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
    if not 0.5 * STANDARD_GRAVITY < (lift := np.median(accel[:, 2])) < 3.0 * STANDARD_GRAVITY:
        raise InputError(f"its accel reads {lift:.3g} m/s² upwards, not about 9.8; check its axes and scale in the map")
    sources = log.map.sources
    velocity_in_body = "velocity" in sources and sources["velocity"].body is not None
    found = pose(log.signals, time, gyro, accel, sources["attitude"].estimate, velocity_in_body)
    voltage = log.signals["voltage"].at(time) if "voltage" in log.signals else np.empty((len(time), 0))
    drive = even("rotor_speeds"), even("commands"), voltage
    track = Track(
        gyro - found.gyro_bias, accel, *found[:4], *drive, np.ones(len(time), bool), np.full(len(time), index)
    )
    lost = in_contact(track) | found.broken
    for name, samples in signals.items():
        lost |= in_a_gap(samples, time, 0.3 if name == "position" else 0.06)
    if "landed" in log.signals:
        lost |= log.signals["landed"].held(time)[:, 0] > 0.5
    lost[[0, -1]] = True
    flying = ~widened(lost, _MARGIN_S)
    if flying.sum() < steps(LEAST_FLIGHT_S):
        raise InputError(f"it has less than {LEAST_FLIGHT_S:g} s of free flight; leave it out")
    note = {"log": log.name, "map": log.map.name, "start_s": first, "logged_s": len(time) * DT}
    note |= {"attitude_delay_s": found.attitude_delay_s, "position_delay_s": found.position_delay_s}
    return track._replace(flying=flying), note


def distinct(logs: Sequence[Log]) -> list[Log]:
    """Return the logs without any flight that is given a second time."""
    kept: list[Log] = []
    for log in logs:
        with at(log.name):
            log.need("gyro")
        if not any(np.array_equal(log.signals["gyro"].values, each.signals["gyro"].values) for each in kept):
            kept.append(log)
    return kept


def flights(logs: Sequence[Log]) -> Flights:
    """Join the logs of one vehicle. A flight that is given twice counts once."""
    logs, first, tracks, notes = distinct(logs), logs[0], list[Track](), []
    for index, log in enumerate(logs):
        with at(log.name):
            track, note = _track(log, index, LONGEST_S - DT * sum(len(each.flying) for each in tracks))
            if tracks and [each.shape[1:] for each in track] != [each.shape[1:] for each in tracks[0]]:
                raise InputError(f"it has other signals than {first.name}; give logs of one vehicle and kind")
            if log.known != first.known:
                raise InputError(f"it is of another vehicle than {first.name}; give logs of one")
        tracks.append(track)
        notes.append(note)
    joined, signals = Track(*map(np.concatenate, zip(*tracks, strict=True))), [log.signals for log in logs]
    shares = "commands" in first.map.sources and first.map.sources["commands"].is_share
    return Flights(joined, signals, notes, shares, first.map.rotors, first.map.reversed_spin, first.top_speed)
