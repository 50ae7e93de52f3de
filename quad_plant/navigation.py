"""A GPS receiver, a barometer and a magnetometer, for an autopilot that estimates its own state.

Each is built for an origin: the place on Earth of the world's (0, 0, 0). An invalid truth gives an invalid sample.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from flight_core.block import Block, Setup, Variances
from flight_core.geodesy import Origin, to_geographic
from flight_core.navigation import MagneticField, Place, Pressure
from flight_core.parameters import Parameter
from flight_core.quaternion import unrotate
from flight_core.signals import Odometry, world_velocity
from flight_core.vector import ZERO, Vec3, add, add_scaled, scale

GPS_HZ, AIR_HZ = 10, 50
"""The barometer and the magnetometer share the second rate."""

GPS_DRIFT = Parameter("SIM_GPS_DRIFT", 0.2, "m", 0.0, 100.0, "σ of the GPS position's wandering error (estimate)")
_GPS = (
    GPS_DRIFT,
    Parameter("SIM_GPS_DRIFT_TIME", 60.0, "s", 0.01, 1e5, "Correlation time of the GPS position's error (estimate)"),
    Parameter("SIM_GPS_VEL_NOISE", 0.05, "m/s", 0.0, 10.0, "σ of the GPS velocity's white noise (estimate)"),
)
_BARO_NOISE = Parameter("SIM_BARO_NOISE", 1.0, "Pa", 0.0, 1e3, "σ of the barometer's white noise (estimate)")
_MAG_NOISE = Parameter("SIM_MAG_NOISE", 2e-7, "T", 0.0, 1e-4, "σ of the magnetometer's white noise (estimate)")

# The troposphere of the International Standard Atmosphere.
_SEA_LEVEL_PA, _SEA_LEVEL_K, _LAPSE_K_M, _PRESSURE_EXPONENT = 101325.0, 288.15, 0.0065, 5.25588
_MAGNETIC_EPOCH = 2025.0


class Inputs(NamedTuple):
    truth: Odometry
    noise: tuple[float, ...]


class GpsOutputs(NamedTuple):
    fix: Place
    velocity: Vec3


class BarometerOutputs(NamedTuple):
    pressure: Pressure


class MagnetometerOutputs(NamedTuple):
    field: MagneticField


def temperature_k(altitude_m: float) -> float:
    return max(_SEA_LEVEL_K - _LAPSE_K_M * altitude_m, 0.0)


@cache
def earth_field(origin: Place) -> Vec3:
    """East, north and up, in tesla, from the World Magnetic Model."""
    from pygeomag import GeoMag

    model = GeoMag(base_year=int(_MAGNETIC_EPOCH))
    found = model.calculate(origin.latitude, origin.longitude, origin.altitude / 1e3, _MAGNETIC_EPOCH)
    return scale(Vec3(found.y, found.x, -found.z), 1e-9)


def _variances(port: str, sigma: Parameter, axes: int) -> Callable[[Setup, Variances], Variances]:
    return lambda setup, inputs: {port: (setup.values[sigma.name] ** 2,) * axes}


def gps_block(origin: Place) -> Block:
    """The position's error is a Gauss-Markov process that starts at zero, so the first fix is the truth."""

    def step(setup: Setup, error: Vec3, inputs: Inputs) -> tuple[Vec3, GpsOutputs]:
        values = setup.values
        east, north, up = add(inputs.truth.position, error)
        latitude, longitude = to_geographic(Origin(origin.latitude, origin.longitude), east, north)
        velocity = add_scaled(world_velocity(inputs.truth), Vec3(*inputs.noise[:3]), values["SIM_GPS_VEL_NOISE"])
        kept = math.exp(-setup.dt / values["SIM_GPS_DRIFT_TIME"])
        fresh_m = values["SIM_GPS_DRIFT"] * math.sqrt(1.0 - kept * kept)
        fix = Place(float(latitude), float(longitude), origin.altitude + up)
        return add_scaled(scale(error, kept), Vec3(*inputs.noise[3:]), fresh_m), GpsOutputs(fix, velocity)

    return Block(
        "gps",
        GPS_HZ,
        Inputs,
        GpsOutputs,
        step,
        _GPS,
        initial=lambda setup: ZERO,
        noise=6,
        variances=_variances("fix", GPS_DRIFT, 3),
    )


def barometer_block(origin: Place) -> Block:
    def step(setup: Setup, state: Any, inputs: Inputs) -> tuple[Any, BarometerOutputs]:
        ratio = temperature_k(origin.altitude + inputs.truth.position.z) / _SEA_LEVEL_K
        pascal = _SEA_LEVEL_PA * math.pow(ratio, _PRESSURE_EXPONENT) + setup.values["SIM_BARO_NOISE"] * inputs.noise[0]
        return state, BarometerOutputs(Pressure(pascal))

    return Block(
        "barometer",
        AIR_HZ,
        Inputs,
        BarometerOutputs,
        step,
        (_BARO_NOISE,),
        noise=1,
        variances=_variances("pressure", _BARO_NOISE, 1),
    )


def magnetometer_block(origin: Place) -> Block:
    def configure(setup: Setup) -> tuple[Vec3, float]:
        return earth_field(origin), setup.values["SIM_MAG_NOISE"]

    def step(params: tuple[Vec3, float], state: Any, inputs: Inputs) -> tuple[Any, MagnetometerOutputs]:
        field_world, sigma = params
        field_body = add_scaled(unrotate(inputs.truth.orientation, field_world), Vec3(*inputs.noise), sigma)
        return state, MagnetometerOutputs(MagneticField(*field_body))

    return Block(
        "magnetometer",
        AIR_HZ,
        Inputs,
        MagnetometerOutputs,
        step,
        (_MAG_NOISE,),
        configure,
        noise=3,
        variances=_variances("field", _MAG_NOISE, 3),
    )
