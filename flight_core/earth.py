"""Where on Earth the world's origin is, and the air and the magnetic field there."""

from functools import cache
from typing import NamedTuple

from flight_core.navigation import Place
from flight_core.parameters import Values, fixed
from flight_core.scalar import clip
from flight_core.vector import Vec3, scale

ZURICH = Place(47.397742, 8.545594, 488.0)
"""PX4's customary home."""
ORIGIN = (
    fixed("WORLD_LATITUDE", ZURICH.latitude, "deg", -85.0, 85.0, "Latitude of the world's origin"),
    fixed("WORLD_LONGITUDE", ZURICH.longitude, "deg", -180.0, 180.0, "Longitude of the world's origin"),
    fixed("WORLD_ALTITUDE", ZURICH.altitude, "m", -500.0, 9000.0, "Height of the world's origin above sea level"),
)

# The troposphere of the International Standard Atmosphere.
_SEA_LEVEL_PA, _SEA_LEVEL_K, _LAPSE_K_M, _PRESSURE_EXPONENT = 101325.0, 288.15, 0.0065, 5.25588
_TERMS = 32
_MAGNETIC_EPOCH = 2025.0


class Air(NamedTuple):
    """The standard atmosphere at the origin."""

    pascal: float
    kelvin: float


def origin_of(values: Values) -> Place:
    return Place(*(values[each.name] for each in ORIGIN))


def temperature_k(altitude_m: float) -> float:
    return max(_SEA_LEVEL_K - _LAPSE_K_M * altitude_m, 0.0)


def air_at(altitude_m: float) -> Air:
    kelvin = temperature_k(altitude_m)
    return Air(_SEA_LEVEL_PA * (kelvin / _SEA_LEVEL_K) ** _PRESSURE_EXPONENT, kelvin)


def _power(base: float, exponent: float) -> float:
    """The binomial series, since a kernel has no `**`. Here it is good to 1 cm of height up to 9 km."""
    x, total = clip(base - 1.0, -1.0, 1.0), 1.0
    for k in range(_TERMS, 0, -1):
        total = 1.0 + total * (x * ((exponent - k + 1.0) / k))
    return total


def pressure_pa(air: Air, height_m: float) -> float:
    return air.pascal * _power(1.0 - _LAPSE_K_M * height_m / air.kelvin, _PRESSURE_EXPONENT)


def pressure_height_m(air: Air, pascal: float) -> float:
    """Return the height above the origin that has this pressure."""
    return (1.0 - _power(pascal / air.pascal, 1.0 / _PRESSURE_EXPONENT)) * air.kelvin / _LAPSE_K_M


@cache
def earth_field(origin: Place) -> Vec3:
    """East, north and up, in tesla, from the World Magnetic Model."""
    from pygeomag import GeoMag

    model = GeoMag(base_year=int(_MAGNETIC_EPOCH))
    found = model.calculate(origin.latitude, origin.longitude, origin.altitude / 1e3, _MAGNETIC_EPOCH)
    return scale(Vec3(found.y, found.x, -found.z), 1e-9)
