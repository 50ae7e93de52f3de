"""Between WGS 84 latitude and longitude, and metres east and north of an origin.

A place is taken on the ellipsoid and projected on the plane that touches it at the origin. Heights
are not touched, as the simulated ground is flat. Both functions take floats or arrays, and with IN_KERNELS are kernels.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from flight_core.scalar import NAN, floor, sqrt, where
from flight_core.trig import atan2, sin_cos

_EQUATORIAL_RADIUS_M = 6378137.0
_FLATTENING = 1.0 / 298.257223563
_ECCENTRICITY_SQUARED = _FLATTENING * (2.0 - _FLATTENING)
_RADIANS, _DEGREES = math.pi / 180.0, 180.0 / math.pi


class Origin(NamedTuple):
    latitude_deg: float
    longitude_deg: float


class Maths(NamedTuple):
    """The functions whose last bit differs between NumPy and a kernel."""

    sin_cos: Callable[[Any], tuple[Any, Any]]
    atan2: Callable[[Any, Any], Any]
    hypot: Callable[[Any, Any], Any]
    modulo: Callable[[Any, float], Any]


_IN_NUMPY = Maths(lambda x: (np.sin(x), np.cos(x)), np.arctan2, np.hypot, np.mod)
IN_KERNELS = Maths(sin_cos, atan2, lambda x, y: sqrt(x * x + y * y), lambda x, y: x - y * floor(x / y))


def _from_centre(latitude_rad: Any, longitude_rad: Any, maths: Maths) -> tuple[Any, Any, Any]:
    """Earth-centred coordinates: towards longitude 0, towards 90° east, towards the north pole."""
    (sine, cosine), (east, ahead) = maths.sin_cos(latitude_rad), maths.sin_cos(longitude_rad)
    normal_m = _EQUATORIAL_RADIUS_M / sqrt(1.0 - _ECCENTRICITY_SQUARED * sine * sine)
    from_axis_m = normal_m * cosine
    return from_axis_m * ahead, from_axis_m * east, normal_m * (1.0 - _ECCENTRICITY_SQUARED) * sine


def to_local(origin: Origin, latitude_deg: Any, longitude_deg: Any, maths: Maths = _IN_NUMPY) -> tuple[Any, Any]:
    """East and north, in m. The far half of the Earth, which would fold back on the near one, gives NaN."""
    tilt = origin.latitude_deg * _RADIANS
    (sine, cosine), (x0, _, z0) = maths.sin_cos(tilt), _from_centre(tilt, 0.0, maths)
    x, east, z = _from_centre(latitude_deg * _RADIANS, (longitude_deg - origin.longitude_deg) * _RADIANS, maths)
    near = where(x * cosine + z * sine > 0.0, 1.0, NAN)
    return near * east, near * ((z - z0) * cosine - (x - x0) * sine)


def to_geographic(origin: Origin, east_m: Any, north_m: Any, maths: Maths = _IN_NUMPY) -> tuple[Any, Any]:
    """Latitude and longitude, in degrees: the inverse of `to_local`, to 1 mm within 150 km."""
    tilt = origin.latitude_deg * _RADIANS
    (sine, cosine), (x0, _, z0) = maths.sin_cos(tilt), _from_centre(tilt, 0.0, maths)
    x, z = x0 - north_m * sine, z0 + north_m * cosine
    for _ in range(3):  # Down the origin's vertical, from the plane to the ellipsoid.
        above_m = sqrt(x * x + east_m * east_m + z * z / (1.0 - _ECCENTRICITY_SQUARED)) - _EQUATORIAL_RADIUS_M
        x, z = x - above_m * cosine, z - above_m * sine
    latitude_rad = maths.atan2(z, (1.0 - _ECCENTRICITY_SQUARED) * maths.hypot(x, east_m))
    longitude_deg = origin.longitude_deg + maths.atan2(east_m, x) * _DEGREES
    return latitude_rad * _DEGREES, maths.modulo(longitude_deg + 180.0, 360.0) - 180.0
