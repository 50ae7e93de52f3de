"""Puts the logged pose on the IMU's clock, and derives velocity from it. No vehicle model takes part."""

from typing import NamedTuple

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.interpolate import BSpline
from scipy.optimize import minimize_scalar
from scipy.signal import savgol_filter
from scipy.sparse import diags
from scipy.sparse.linalg import spsolve
from scipy.spatial.transform import Rotation

from flight_core.airframe import STANDARD_GRAVITY
from flight_core.errors import InputError
from quad_plant.analysis.fitting.series import (
    DT,
    Samples,
    later,
    low_pass,
    quaternions,
    resampled,
    rms,
    rotations,
    steps,
)

FAST_HZ = 45.0
"""A slower position is fused with the IMU, and a slower attitude gives way to the gyro for its changes."""
MOST_OFFSET_S = 0.25
_WINDOW_S = 0.11
_KNOT_S = 0.25
_MISMATCH = 0.7
_BROKEN_RAD_S = 3.0
_LEAST_TURNING = 0.1
"""The least RMS turning, in rad/s, that can show a clock's offset or a wrong axis."""


class Pose(NamedTuple):
    position: np.ndarray
    velocity: np.ndarray
    attitude: np.ndarray
    turned: np.ndarray
    """An attitude whose changes are the best known."""
    gyro_bias: np.ndarray
    broken: np.ndarray
    attitude_delay_s: float
    position_delay_s: float


def _unit(q: np.ndarray) -> np.ndarray:
    return np.asarray(q / np.linalg.norm(q, axis=1, keepdims=True))


def _best_delay(cost: "np.vectorize") -> float:
    grid = np.arange(-MOST_OFFSET_S, MOST_OFFSET_S + 1e-9, 0.025)
    nearest = grid[np.argmin(cost(grid))]
    return float(minimize_scalar(cost, bounds=(nearest - 0.025, nearest + 0.025), options={"xatol": 2e-4}).x)


def _against_gyro(attitude: np.ndarray, gyro: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the attitude's delay, the gyro's bias, and where either is broken. Refuse axes that disagree."""
    turns = rotations(attitude)
    rates = np.pad((turns[:-2].inv() * turns[2:]).as_rotvec() / (2.0 * DT), ((1, 1), (0, 0)), "edge")
    rates, gyro = low_pass(rates, 5.0), low_pass(gyro, 5.0)
    if max(np.percentile(np.linalg.norm(each, axis=1), 90) for each in (rates, gyro)) < _LEAST_TURNING:
        return 0.0, np.median(gyro - rates, axis=0), np.linalg.norm(gyro - rates, axis=1) > _BROKEN_RAD_S
    delay = _best_delay(np.vectorize(lambda delay: np.log1p(np.abs(later(rates, delay) - gyro)).mean()))
    error = gyro - later(rates, delay)
    # By the median while it turns, as a crash or a lost marker upsets only a few samples.
    sizes = np.maximum(np.linalg.norm(gyro, axis=1), np.linalg.norm(gyro - error, axis=1))
    turning = sizes >= np.percentile(sizes, 70)
    if np.median(np.linalg.norm(error[turning], axis=1) / sizes[turning]) > _MISMATCH:
        raise InputError(
            "its gyro does not match the turning of its attitude; check their axes and units in the map, "
            f"and give a `delay` if their clocks are more than {MOST_OFFSET_S} s apart"
        )
    return delay, np.median(error, axis=0), np.linalg.norm(error, axis=1) > _BROKEN_RAD_S + 0.5 * sizes


def _integrated(gyro: np.ndarray) -> np.ndarray:
    """A running product of the turns, by doubling."""
    turns = Rotation.from_rotvec(np.vstack([np.zeros(3), 0.5 * DT * (gyro[1:] + gyro[:-1])]))
    for shift in 2 ** np.arange(int(np.log2(len(gyro) - 1)) + 1):
        turns = Rotation.concatenate([turns[:shift], turns[:-shift] * turns[shift:]])
    return quaternions(turns)


def _fused(fixes: Samples, time: np.ndarray, acceleration: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Return position, velocity and delay: the acceleration integrated twice, plus a spline fitted to the fixes."""
    fresh = np.append(True, np.diff(fixes.values, axis=0).any(axis=1))  # A held value is logged again and again.
    fresh |= np.append(True, np.diff(np.floor(fixes.time / _KNOT_S)) > 0) & ~_changes_soon(fixes.time, fresh)
    own = time - time[0]
    inside = fresh & (fixes.time >= time[0]) & (fixes.time <= time[-1])
    at, seen = fixes.time[inside] - time[0], fixes.values[inside]
    if len(at) < 4:
        raise InputError("it has fewer than four positions; log them at 5 Hz or more")
    velocity = cumulative_trapezoid(acceleration, dx=DT, axis=0, initial=0.0)
    inertial = Samples(own, cumulative_trapezoid(velocity, dx=DT, axis=0, initial=0.0))
    knots = _KNOT_S * np.arange(-5.0, own[-1] / _KNOT_S + 7.0)
    count = len(knots) - 4
    bending = diags([-1.0, 3.0, -3.0, 1.0], range(4), (count - 3, count))

    def correction(delay: float) -> tuple[BSpline, float]:
        basis, gap = BSpline.design_matrix(at - delay, knots, 3), seen - inertial.at(at - delay)
        weights = spsolve((basis.T @ basis + 0.1 * bending.T @ bending).tocsc(), basis.T @ gap)
        return BSpline(knots, weights, 3), float(np.abs(basis @ weights - gap).mean())

    moves = rms(acceleration - acceleration.mean(axis=0)) > 1.0
    delay = _best_delay(np.vectorize(lambda delay: correction(delay)[1])) if moves else 0.0
    spline = correction(delay)[0]
    return inertial.values + spline(own), velocity + spline(own, 1), delay


def _changes_soon(time: np.ndarray, fresh: np.ndarray) -> np.ndarray:
    """Mark the times near a new value. At others the vehicle stands still, so the held value is a true fix."""
    new = time[fresh]
    return np.asarray(np.searchsorted(new, time + _KNOT_S) > np.searchsorted(new, time - _KNOT_S))


def _update_hz(samples: Samples) -> float:
    changed = samples.time[1:][np.diff(samples.values, axis=0).any(axis=1)]
    return float(1.0 / np.median(np.diff(changed))) if len(changed) > 2 else samples.rate_hz


def pose(
    signals: dict[str, Samples], time: np.ndarray, gyro: np.ndarray, accel: np.ndarray, estimated: bool, in_body: bool
) -> Pose:
    """`estimated` says that the attitude is a filter's, and `in_body` that the velocity is in body axes."""
    logged, fixes = signals["attitude"], signals["position"]
    delay, bias, broken = _against_gyro(_unit(resampled(logged, time)), gyro)
    attitude = _unit(resampled(logged, time + delay))
    trusted = _update_hz(logged) >= FAST_HZ and not estimated
    turned = attitude if trusted else _integrated(gyro - bias)
    if _update_hz(fixes) < FAST_HZ:
        acceleration = rotations(attitude).apply(accel) - np.array([0.0, 0.0, STANDARD_GRAVITY])
        position, velocity, position_delay = _fused(fixes, time, acceleration)
        return Pose(position, velocity, attitude, turned, bias, broken, delay, position_delay)
    seen, window = resampled(fixes, time + delay), steps(_WINDOW_S) + 1
    position = savgol_filter(seen, window, 3, axis=0)
    if "velocity" in signals:
        velocity = resampled(signals["velocity"], time + delay)
        velocity = low_pass(rotations(attitude).apply(velocity) if in_body else velocity)
    else:
        velocity = savgol_filter(seen, window, 3, deriv=1, delta=DT, axis=0)
    return Pose(position, velocity, attitude, turned, bias, broken, delay, delay)
