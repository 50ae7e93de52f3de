"""Flights on one even clock, and the tests that tell free flight from contact and from gaps in a log."""

from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from flight_core.airframe import STANDARD_GRAVITY
from quad_plant.analysis.fitting.series import Samples, low_pass, widened

_CLEARANCE_M = 0.15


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
    signals: list[dict[str, Samples]]
    """Each log's samples, on its own clock."""
    notes: list[dict[str, Any]]
    commands_are_shares: bool
    """Whether a command is a share of full throttle, rather than a rotor speed."""
    rotors: tuple[str, ...]
    """The place of each rotor column in the logs."""
    reversed_spin: bool
    top_speed: float | None
    """A rotor's top speed, if the logs state it."""


def in_a_gap(samples: Samples, time: np.ndarray, least_s: float) -> np.ndarray:
    after = np.clip(np.searchsorted(samples.time, time), 1, len(samples.time) - 1)
    return np.asarray(np.diff(samples.time)[after - 1] > max(least_s, 4.0 / samples.rate_hz))


def in_contact(track: Track) -> np.ndarray:
    """Mark the rows near where something other than the rotors carries the vehicle, or near a blow over 2 g."""
    drive = track.rotor_speeds if track.rotor_speeds.size else track.commands
    effort, lift = low_pass(np.sum(drive * drive, axis=1)), low_pass(track.accel[:, 2])
    height, speed = track.position[:, 2], np.linalg.norm(track.velocity, axis=1)
    running = effort > 0.5 * np.percentile(effort, 90)
    if not running.any() or np.ptp(track.position, axis=0).max() < 1e-3:
        return np.ones(len(lift), bool)
    thrust = effort * np.median(lift[running] / effort[running])
    carried = (
        (thrust < 0.6 * lift)
        & (lift > 0.7 * STANDARD_GRAVITY)
        & (speed < 0.5)
        & (np.linalg.norm(track.gyro, axis=1) < 2.0)
    )
    rests, count = ndimage.label(~widened(~carried, 0.05))
    contact = widened(np.linalg.norm(low_pass(track.accel, 30.0), axis=1) > thrust + 2.0 * STANDARD_GRAVITY, 0.15)
    floors = np.round(ndimage.median(height, rests, np.arange(1, count + 1)), 2) if count else np.empty(0)
    for floor in np.unique(floors):
        lows = ndimage.label(height < floor + _CLEARANCE_M)[0]
        contact |= np.isin(lows, lows[np.isin(rests, 1 + np.flatnonzero(floors == floor))]) & (lows > 0)
    return np.asarray(contact | (np.abs(height - floors.min(initial=np.inf)) < _CLEARANCE_M))
