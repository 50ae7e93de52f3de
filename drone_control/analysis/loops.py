"""Stability margins, Bode plots and step responses of the cascade at hover.

Each loop is broken at its own output, with the inner loops closed and the outer ones open.
`values` is a vehicle's resolved constants and parameters in one mapping.
"""

import cmath
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drone_control.analysis.cascade import Complex, Hardware, Loop, Plant, linearise, plant
from flight_core.parameters import Values

Real = NDArray[np.float64]

LEAST_GAIN_DB, LEAST_PHASE_DEG = 6.0, 45.0
LEAST_TEXT = f"{LEAST_GAIN_DB:g} dB and {LEAST_PHASE_DEG:g}°"

LOOPS = {
    **{name: name for kind in ("rate", "attitude") for name in (f"roll_{kind}", f"pitch_{kind}", f"yaw_{kind}")},
    **{name: name for name in ("velocity_x", "velocity_y", "velocity_z")},
    "position_xy": "position_x",
    "position_z": "position_z",
}
"""Each loop, and the one that its plots show. The margins of `position_xy` are the worse of x and y."""

_LOWEST_HZ = 1e-3
_POINTS_PER_DECADE = 70
_STEP_PERIODS = 3.0
"""A step response lasts this many periods of the loop's crossover frequency."""
_LONGEST_STEP_S = 30.0


class Margin(NamedTuple):
    """Both margins are negative for an unstable loop, and zero for one that has no gain.

    A loop round such a loop takes its margins.
    """

    gain_db: float
    """The least change of gain, up or down, that makes the loop unstable; or minus the least that makes it stable."""
    phase_deg: float
    """The least over all crossovers; or minus the furthest that the phase passes -180° while the gain is above 1."""
    crossover_hz: float
    """The crossover with the least phase margin; 0 if the gain never reaches 1."""

    @property
    def sufficient(self) -> bool:
        return self.gain_db >= LEAST_GAIN_DB and self.phase_deg >= LEAST_PHASE_DEG


class Bode(NamedTuple):
    frequency_hz: Real
    magnitude_db: Real
    phase_deg: Real


class StepResponse(NamedTuple):
    time_s: Real
    response: Real
    """The true rate, angle, velocity or position after a unit step of its setpoint."""


@lru_cache(maxsize=64)
def _swept(hardware: Hardware, growth_per_s: float) -> Plant:
    """Return the plant on a logarithmic grid that holds each loop's Nyquist frequency."""
    nyquists = [0.5 * min(route) for route in hardware.routes.values()]
    grid = 10.0 ** np.arange(math.log10(_LOWEST_HZ), math.log10(max(nyquists)) - 1e-6, 1.0 / _POINTS_PER_DECADE)
    return plant(hardware, growth_per_s + 1j * math.tau * np.union1d(grid, nyquists))


def _sweep(loop: Loop, body: Plant) -> tuple[Real, Complex, Complex, Real]:
    """Frequency, path, inner and the unwrapped phase of their ratio, up to the loop's Nyquist frequency."""
    hz = body.s.imag / math.tau
    n = int(hz.searchsorted(0.5 * loop.sample_hz * (1.0 + 1e-9)))
    path, inner = loop.path[:n], loop.inner[:n]
    turns = np.empty(n)
    turns[0] = cmath.phase(1j * path[0] / inner[0]) - 0.5 * math.pi  # A loop has at most two integrators.
    turns[1:] = np.angle(path[1:] * path[:-1].conj()) - np.angle(inner[1:] * inner[:-1].conj())
    return hz[:n], path, inner, turns.cumsum()


def _between(path: Complex, inner: Complex, measure: Real, i: int) -> tuple[float, complex]:
    """Return how far from point i to the next the measure is zero, and the loop gain there."""
    before, after = measure.item(i), measure.item(i + 1)
    t = before / (before - after) if before * after < 0.0 else float(abs(after) < abs(before))
    return t, ((1.0 - t) * path.item(i) + t * path.item(i + 1)) / ((1.0 - t) * inner.item(i) + t * inner.item(i + 1))


def _decibels(gain: complex) -> float:
    return 20.0 * math.log10(max(abs(gain), 1e-300))


def _phase_crossings(path: Complex, inner: Complex, phase: Real) -> list[tuple[float, int]]:
    """Return the gain in dB at each crossing of -180°, and the unstable poles that it adds above 0 dB (Nyquist)."""
    sheet = np.floor(phase / math.tau + 0.5)
    if math.cos(phase[-1]) < 0.0:  # The curve ends on the negative axis, where one real pole crosses and not a pair.
        sheet[-1] = round(phase[-1] / math.tau + 0.5) - 0.5
    imaginary = (path * inner.conj()).imag
    crossings = [
        (_decibels(_between(path, inner, imaginary, i)[1]), round(2.0 * (sheet[i] - sheet[i + 1])))
        for i in (sheet[1:] != sheet[:-1]).nonzero()[0].tolist()
    ]
    return [*crossings, (_decibels(path[0] / inner[0]), 2)] if sheet[0] else crossings


def _gain_crossings(hz: Real, path: Complex, inner: Complex, phase: Real) -> list[tuple[float, float]]:
    """180° plus the unwrapped phase, and the frequency, wherever the gain passes 1 or ends above it."""
    excess = np.abs(path) - np.abs(inner)
    above = excess > 0.0
    crossings = [(180.0 + math.degrees(phase[-1]), hz.item(-1))] if above[-1] else []
    for i in (above[1:] != above[:-1]).nonzero()[0].tolist():
        t, gain = _between(path, inner, excess, i)
        angle = phase.item(i) + math.remainder(cmath.phase(gain) - phase.item(i), math.tau)
        crossings.append((180.0 + math.degrees(angle), (1.0 - t) * hz.item(i) + t * hz.item(i + 1)))
    return crossings


def _margin(loop: Loop, body: Plant) -> Margin:
    """Return one loop's margins, given that the loops inside it are stable."""
    if not loop.path[0]:
        return Margin(0.0, 0.0, 0.0)
    hz, path, inner, phase = _sweep(loop, body)
    critical, crossovers = _phase_crossings(path, inner, phase), _gain_crossings(hz, path, inner, phase)

    def stable(change_db: float) -> bool:
        return loop.unstable_poles + sum(poles for db, poles in critical if db + change_db > 0.0) == 0

    if stable(0.0):
        nearest = min(((abs(math.remainder(lead, 360.0)), at_hz) for lead, at_hz in crossovers), default=(180.0, 0.0))
        return Margin(min((abs(db) for db, _ in critical), default=math.inf), *nearest)
    cures = [abs(db) for db, _ in critical if stable(-db - math.copysign(1e-9, db))]
    lead, at_hz = min(crossovers, default=(180.0, 0.0))
    lead = float(np.min(180.0 + np.degrees(phase), where=np.abs(path) > np.abs(inner), initial=lead))
    return Margin(-min(cures, default=abs(_decibels(path[0] / inner[0]))), -abs(lead), at_hz)


def _margins(values: Values, growth_per_s: float = 0.0) -> dict[str, Margin]:
    """Return each axis's margins. With a growth rate, only a mode that grows faster counts as unstable."""
    body = _swept(Hardware.of(values), growth_per_s)
    found: dict[str, Margin] = {}
    for name, loop in linearise(values, body).items():
        inside = found.get(loop.encloses)
        found[name] = inside if inside and inside.gain_db <= 0.0 else _margin(loop, body)
    return found


def margins(values: Values) -> dict[str, Margin]:
    found = _margins(values)
    x, y = found["position_x"], found["position_y"]
    found["position_x"] = min(x, y, key=lambda each: each.phase_deg)._replace(gain_db=min(x.gain_db, y.gain_db))
    return {name: found[axis] for name, axis in LOOPS.items()}


def shortfall(values: Values) -> float:
    """Return how far the loops are from their least margins, summed; 0 if all keep them."""
    return sum(
        max(1.0 - margin.gain_db / LEAST_GAIN_DB, 0.0) + max(1.0 - margin.phase_deg / LEAST_PHASE_DEG, 0.0)
        for margin in margins(values).values()
    )


def bode(values: Values) -> dict[str, Bode]:
    """Each loop's gain, up to its Nyquist frequency."""
    body = _swept(Hardware.of(values), 0.0)
    loops, plots = linearise(values, body), {}
    for name, axis in LOOPS.items():
        hz, path, inner, phase = _sweep(loops[axis], body)
        plots[name] = Bode(hz, np.array([_decibels(gain) for gain in path / inner]), np.degrees(phase))
    return plots


def _step_response(values: Values, axis: str, sample_hz: int, crossover_hz: float) -> StepResponse:
    """The inverse z-transform, by an FFT on a circle outside all poles. A fast divergence is cut short."""
    samples = max(round(_STEP_PERIODS / max(crossover_hz, _STEP_PERIODS / _LONGEST_STEP_S) * sample_hz), 8)
    while samples > 1 and _margins(values, 2.5 * sample_hz / samples)[axis].gain_db < 0.0:
        samples //= 2
    growth_per_s, time_s = 5.0 * sample_hz / samples, np.arange(samples + 1) / sample_hz
    s = growth_per_s + 1j * math.tau * np.fft.rfftfreq(4 * samples, 1.0 / sample_hz)
    loop = linearise(values, plant(Hardware.of(values), s))[axis]
    damped = np.fft.irfft(loop.forward / (loop.inner + loop.path) / -np.expm1(-s / sample_hz))
    return StepResponse(time_s, damped[: samples + 1] * np.exp(growth_per_s * time_s))


def step_responses(values: Values) -> dict[str, StepResponse]:
    """Return the step response of each closed loop, at its own samples."""
    loops, found = linearise(values, _swept(Hardware.of(values), 0.0)), _margins(values)
    return {
        name: _step_response(values, axis, loops[axis].sample_hz, found[axis].crossover_hz)
        for name, axis in LOOPS.items()
    }
