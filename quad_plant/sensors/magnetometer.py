"""A calibrated magnetometer: the Earth's field at the origin, with white noise."""

from typing import NamedTuple

from flight_core import earth
from flight_core.block import Block, Setup
from flight_core.navigation import MagneticField
from flight_core.parameters import Parameter
from flight_core.quaternion import unrotate
from flight_core.scalar import kernel
from flight_core.vector import Vec3, add_scaled
from quad_plant.sensors.common import Inputs, rate, white

RATE = rate("SIM_MAG_RATE", 50, "magnetometer")
_NOISE = Parameter("SIM_MAG_NOISE", 2e-7, "T", 0.0, 1e-4, "σ of the magnetometer's white noise (estimate)")


class Params(NamedTuple):
    field_world: Vec3
    sigma: float


class Outputs(NamedTuple):
    field: MagneticField


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    field_body = unrotate(inputs.truth.orientation, params.field_world)
    return state, Outputs(MagneticField(*add_scaled(field_body, Vec3(*inputs.noise), params.sigma)))


def configure(setup: Setup) -> Params:
    return Params(earth.earth_field(earth.origin_of(setup.values)), setup.values[_NOISE.name])


BLOCK = Block(
    "magnetometer",
    RATE.name,
    Inputs,
    Outputs,
    step,
    (RATE, _NOISE, *earth.ORIGIN),
    configure,
    noise=3,
    variances=white("field", _NOISE, _NOISE, _NOISE),
)
