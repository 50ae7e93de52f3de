"""Discrete filters on three-vectors, and delay lines."""

import math
from typing import NamedTuple

from flight_core.scalar import kernel
from flight_core.vector import Vec3, add_scaled, scale, sub


def smoothing(time_constant_s: float, dt: float) -> float:
    """α of y ← y + α (x - y). The filter then delays slow signals by exactly the time constant."""
    return dt / (dt + time_constant_s)


def smoothing_at(cutoff_hz: float, dt: float) -> float:
    """α for a cutoff frequency; 0 Hz turns the filter off."""
    return smoothing(1.0 / (math.tau * cutoff_hz), dt) if cutoff_hz > 0.0 else 1.0


@kernel
def low_pass(y: Vec3, x: Vec3, alpha: float) -> Vec3:
    return add_scaled(y, sub(x, y), alpha)


class Biquad(NamedTuple):
    b0: float
    b1: float
    b2: float
    a1: float
    a2: float


class BiquadState(NamedTuple):
    first: Vec3
    second: Vec3


def butterworth(cutoff_hz: float, dt: float) -> Biquad:
    """Design a second-order low-pass. As in PX4, it is bypassed at 0 Hz and from the Nyquist frequency up."""
    if not 0.0 < cutoff_hz * dt < 0.5 - 1e-12:  # dt is rounded, so Nyquist itself may come out just under ½.
        return Biquad(1.0, 0.0, 0.0, 0.0, 0.0)
    k = math.tan(math.pi * max(cutoff_hz * dt, 0.001))
    c = 1.0 + math.sqrt(2.0) * k + k * k
    b0 = k * k / c
    return Biquad(b0, 2.0 * b0, b0, 2.0 * (k * k - 1.0) / c, (1.0 - math.sqrt(2.0) * k + k * k) / c)


@kernel
def biquad_step(f: Biquad, state: BiquadState, x: Vec3) -> tuple[BiquadState, Vec3]:
    """Filter one sample, in direct form II."""
    w = add_scaled(add_scaled(x, state.first, -f.a1), state.second, -f.a2)
    y = add_scaled(add_scaled(scale(w, f.b0), state.first, f.b1), state.second, f.b2)
    return BiquadState(w, state.first), y


class Latency(NamedTuple):
    """A delay of `length - 2 + fraction` samples, read between the two oldest of a line of `length`."""

    length: int
    fraction: float


def latency(seconds: float, dt: float) -> Latency:
    samples = round(seconds / dt, 9)
    return Latency(math.floor(samples) + 2, samples % 1.0)


@kernel
def delayed(line: tuple[Vec3, ...], newest: Vec3, fraction: float) -> tuple[tuple[Vec3, ...], Vec3]:
    line = (newest,) + line[:-1]
    return line, low_pass(line[-2], line[-1], fraction)
