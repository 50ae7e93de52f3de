"""A barometer in the standard atmosphere, with white noise and an error of height that wanders from zero."""

from typing import NamedTuple

from flight_core import earth
from flight_core.block import Block, Setup
from flight_core.navigation import Pressure
from flight_core.parameters import Parameter, fixed
from flight_core.scalar import kernel
from quad_plant.sensors.common import Inputs, Wander, rate, wander, white

RATE = rate("SIM_BARO_RATE", 50, "barometer")
_NOISE = Parameter("SIM_BARO_NOISE", 1.0, "Pa", 0.0, 1e3, "σ of the barometer's white noise (estimate)")
PARAMETERS = (
    RATE,
    _NOISE,
    fixed("SIM_BARO_WANDER", 0.0, "m", 0.0, 100.0, "σ of the barometer's wandering error of height"),
    fixed("SIM_BARO_WANDER_TIME", 120.0, "s", 0.01, 1e5, "Correlation time of the barometer's error (estimate)"),
    *earth.ORIGIN,
)
OUTDOORS = {"SIM_BARO_WANDER": 0.3}
"""An estimate, for weather and warming."""


class Params(NamedTuple):
    air: earth.Air
    sigma: float
    wander: Wander


class Outputs(NamedTuple):
    pressure: Pressure


@kernel
def step(params: Params, error_m: float, inputs: Inputs) -> tuple[float, Outputs]:
    pascal = earth.pressure_pa(params.air, inputs.truth.position.z + error_m) + params.sigma * inputs.noise[0]
    return params.wander.kept * error_m + params.wander.fresh * inputs.noise[1], Outputs(Pressure(pascal))


def configure(setup: Setup) -> Params:
    values = setup.values
    drift = wander(values["SIM_BARO_WANDER"], values["SIM_BARO_WANDER_TIME"], setup.dt)
    return Params(earth.air_at(values["WORLD_ALTITUDE"]), values[_NOISE.name], drift)


BLOCK = Block(
    "barometer",
    RATE.name,
    Inputs,
    Outputs,
    step,
    PARAMETERS,
    configure,
    lambda setup: 0.0,
    noise=2,
    variances=white("pressure", _NOISE),
)
