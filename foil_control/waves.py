"""Long-crested waves in deep water: η = Σ a cos(k d·x - ω t + φ), with k = ω²/g.

Each component carries an equal share of a JONSWAP spectrum's energy. The seed draws its phase, and
its frequency within that share. Water moves in circles of speed a ω e^(-k depth).
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from flight_core.scalar import kernel
from flight_core.table import sum_over
from flight_core.trig import sin_cos

COMPONENTS = 32
_PEAKEDNESS = 3.3
_STREAM = 0x5EA


class Sea(NamedTuple):
    wave_height: float = 0.0
    """The significant height: four standard deviations of the surface."""
    period: float = 1.5
    """The period at the spectrum's peak."""
    direction_deg: float = 180.0
    """The direction that the waves travel in, anticlockwise from east."""


class Components(NamedTuple):
    amplitude: np.ndarray
    omega: np.ndarray
    k: np.ndarray
    phase: np.ndarray


@cache
def _energy_below() -> tuple[np.ndarray, np.ndarray]:
    """Return the share of the energy below each frequency, in units of the peak's. The tail is cut at 3."""
    x = np.linspace(0.5, 3.0, 1001)
    width = np.where(x <= 1.0, 0.07, 0.09)
    density = x**-5 * np.exp(-1.25 * x**-4) * _PEAKEDNESS ** np.exp(-0.5 * ((x - 1.0) / width) ** 2)
    return np.cumsum(density) / density.sum(), x


def components(sea: Sea, seed: int, gravity: float) -> Components:
    count = COMPONENTS if sea.wave_height else 1
    within, turns = np.random.default_rng([seed, _STREAM]).random((2, count))
    omega = math.tau / sea.period * np.interp((np.arange(count) + within) / count, *_energy_below())
    amplitude = np.full(count, 0.25 * sea.wave_height * math.sqrt(2.0 / count))
    return Components(amplitude, omega, omega * omega / gravity, math.tau * turns)


def elevation(waves: Components, sea: Sea, x: np.ndarray, y: np.ndarray, time_s: float) -> np.ndarray:
    """Return the height of the surface at these places, for pictures."""
    direction_rad = math.radians(sea.direction_deg)
    along_m = x * math.cos(direction_rad) + y * math.sin(direction_rad)
    return np.asarray(np.cos(np.outer(along_m, waves.k) - waves.omega * time_s + waves.phase) @ waves.amplitude)


class Probe(NamedTuple):
    """One component at one place on the boat. A table of them samples all places in one pass."""

    amplitude: float
    omega: float
    k: float
    phase: float
    forward_m: float
    left_m: float
    spread: float
    """k² times the second moment of the length that it averages over; 0 at a point."""
    at: tuple[float, ...]
    """A selector that is 1 for the probe's place, and 0 for the others."""


class Surface(NamedTuple):
    """The water's height at each place, then its velocity at each foil: along the waves' travel, and up."""

    left: float
    right: float
    rear: float
    bow: float
    middle: float
    stern: float
    left_sonar: float
    right_sonar: float
    left_along: float
    left_up: float
    right_along: float
    right_up: float
    rear_along: float
    rear_up: float


class Station(NamedTuple):
    """Where the boat is along the waves' travel, and how much of its forward and left axes lie that way."""

    time_s: float
    along_m: float
    forward: float
    left: float
    foil_depth_m: float


def probes(waves: Components, places: Sequence[tuple[float, float, float]]) -> Probe:
    """Return the probes for places in Surface's order. Each is forward and left of the IMU, and a length."""
    count = len(waves.omega)
    forward_m, left_m, length_m = np.repeat(places, count, axis=0).T.copy()
    at = tuple(np.repeat(np.eye(len(places)), count, axis=1))
    amplitude, omega, k, phase = (np.tile(column, len(places)) for column in waves)
    return Probe._make([amplitude, omega, k, phase, forward_m, left_m, (k * length_m) ** 2 / 12.0, at])


@kernel
def _share(probe: Probe, station: Station) -> Surface:
    along_m = station.along_m + probe.forward_m * station.forward + probe.left_m * station.left
    sine, cosine = sin_cos(probe.k * along_m - probe.omega * station.time_s + probe.phase)
    x = 0.25 * probe.k * station.foil_depth_m
    root = 1.0 + x * (1.0 + x * (0.5 + x / 6.0))  # e^x, which is taken to the fourth power.
    speed = probe.amplitude * probe.omega / ((root * root) * (root * root))
    # The mean over a length is sinc(k l / 2) of the wave; this follows its main lobe, and has no side lobes.
    blur = probe.spread * (station.forward * station.forward)
    height = probe.amplitude * cosine / (1.0 + blur * (0.5 + 0.3 * blur))
    along, up, at = speed * cosine, speed * sine, probe.at
    return Surface(
        height * at[0], height * at[1], height * at[2], height * at[3],
        height * at[4], height * at[5], height * at[6], height * at[7],
        along * at[0], up * at[0], along * at[1], up * at[1], along * at[2], up * at[2],
    )  # fmt: skip


@kernel
def surface_at(table: Probe, station: Station) -> Surface:
    return sum_over(_share, table, station)
