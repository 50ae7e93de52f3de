"""Signal processing on the common clock. Arrays have time as their first axis."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation

DT = 0.005
BAND_HZ = 10.0
"""Both sides of a residual pass this low-pass."""


class Samples(NamedTuple):
    """Finite, at rising times. A row of an attitude is a quaternion, w first."""

    time: np.ndarray
    values: np.ndarray

    @property
    def rate_hz(self) -> float:
        return float(1.0 / np.median(np.diff(self.time)))

    def at(self, time: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(time, self.time, column) for column in self.values.T])

    def held(self, time: np.ndarray) -> np.ndarray:
        return np.asarray(self.values[np.maximum(np.searchsorted(self.time, time + 1e-9, "right") - 1, 0)])

    def area(self) -> "Samples":
        """Return the running integral of the held values, stored by columns, which is how `at` reads them."""
        areas = np.cumsum(self.values[:-1] * np.diff(self.time)[:, None], axis=0)
        return Samples(self.time, np.asfortranarray(np.pad(areas, ((1, 0), (0, 0)))))


def rotations(quaternions: np.ndarray) -> Rotation:
    return Rotation.from_quat(quaternions[:, [1, 2, 3, 0]])


def quaternions(turns: Rotation) -> np.ndarray:
    """Return rotations as quaternions, without jumps of sign, so that they can be interpolated."""
    q = turns.as_quat()[:, [3, 0, 1, 2]]
    flips = np.cumprod(np.where(np.sum(q[1:] * q[:-1], axis=1) < 0.0, -1.0, 1.0))
    return np.asarray(q * np.append(1.0, flips)[:, None])


def steps(seconds: float) -> int:
    return round(seconds / DT)


@cache
def _butterworth(hertz: float) -> np.ndarray:
    return np.asarray(signal.butter(2, hertz, fs=1.0 / DT, output="sos"))


def low_pass(x: np.ndarray, hertz: float = BAND_HZ) -> np.ndarray:
    """Filter by a second-order Butterworth, forwards and backwards, so that nothing is delayed."""
    return np.asarray(signal.sosfiltfilt(_butterworth(hertz), x, axis=0))


def slope(x: np.ndarray) -> np.ndarray:
    """Differentiate to fourth order: a plain central difference is 1.6 % short at 10 Hz."""
    return np.asarray(ndimage.correlate1d(x, np.array([1, -8, 0, 8, -1]) / (12.0 * DT), axis=0, mode="nearest"))


def later(x: np.ndarray, seconds: float) -> np.ndarray:
    """Return what x will be after this time, by cubic interpolation."""
    whole, f = divmod(seconds / DT, 1.0)
    weights = -f * (1 - f) ** 2, 2 - 5 * f**2 + 3 * f**3, f + 4 * f**2 - 3 * f**3, -(f**2) * (1 - f)
    between = ndimage.correlate1d(x, 0.5 * np.array(weights), axis=0, mode="nearest", origin=-1)
    return np.asarray(between[np.clip(np.arange(len(x)) + int(whole), 0, len(x) - 1)])


def resampled(samples: Samples, time: np.ndarray, held: bool = False) -> np.ndarray:
    """The mean over each period, so that a fast signal does not alias. A `held` one is a staircase."""
    own = samples.time - time[0]
    edges = np.clip(np.append(time, time[-1] + DT) - time[0] - 0.5 * DT, own[0], own[-1])
    if held:
        area = Samples(own, samples.values).area().at(edges)
    else:
        area = PchipInterpolator(own, samples.values).antiderivative()(edges)
    widths = np.diff(edges)[:, None]
    return np.where(widths > 0.1 * DT, np.diff(area, axis=0) / np.maximum(widths, 1e-9), samples.at(time))


def widened(mask: np.ndarray, seconds: float) -> np.ndarray:
    """Return the mask widened by this time on both sides."""
    return np.asarray(ndimage.maximum_filter1d(mask, 2 * steps(seconds) + 1))


def rms(x: np.ndarray) -> float:
    """Return the root mean square of the rows' lengths."""
    return float(np.sqrt(np.sum(x * x) / len(x)))
