"""Two ultrasonic sensors that ping together. Each looks along the body's down axis, in a thin beam."""

import math
from statistics import NormalDist
from typing import NamedTuple

from flight_core.block import Block, Setup, Variances
from flight_core.boat import Range, Water
from flight_core.filters import delayed, latency
from flight_core.parameters import Parameter, fixed
from flight_core.scalar import kernel, single, where
from flight_core.vector import ZERO, Vec3

PARAMETERS = (
    Parameter("SONAR_NOISE", 0.01, "m", 0.0, 1.0, "σ of a sonar's range noise (estimate)"),
    Parameter("SONAR_DROPOUT", 0.02, "", 0.0, 1.0, "Chance that a sonar ping has no echo (estimate)"),
    fixed("SONAR_DELAY", 0.125, "s", 0.0, 2.0, "Time from a sonar ping to its CAN frame; interpolated between pings"),
)
_BLIND_M, _REACH_M = 0.03, 4.5
_NO_ECHO = math.inf


class Params(NamedTuple):
    sigma_m: float
    lost_below: float
    """A standard normal draw under this loses the echo."""
    fraction: float


class Inputs(NamedTuple):
    water: Water
    noise: tuple[float, ...]


class Outputs(NamedTuple):
    left: Range
    right: Range


@kernel
def _reading(params: Params, true_m: float, error: float, luck: float) -> Range:
    heard = (luck >= params.lost_below) & (true_m > _BLIND_M) & (true_m < _REACH_M)
    return Range(where(heard, single(true_m + params.sigma_m * error), _NO_ECHO))


@kernel
def step(params: Params, line: tuple[Vec3, ...], inputs: Inputs) -> tuple[tuple[Vec3, ...], Outputs]:
    line, late = delayed(line, Vec3(inputs.water.left_range, inputs.water.right_range, 0.0), params.fraction)
    n = inputs.noise
    return line, Outputs(_reading(params, late.x, n[0], n[1]), _reading(params, late.y, n[2], n[3]))


def configure(setup: Setup) -> Params:
    values = setup.values
    lost_below = NormalDist().inv_cdf(min(max(values["SONAR_DROPOUT"], 1e-300), 1.0 - 1e-16))
    return Params(values["SONAR_NOISE"], lost_below, latency(values["SONAR_DELAY"], setup.dt).fraction)


def initial(setup: Setup) -> tuple[Vec3, ...]:
    return (ZERO,) * latency(setup.values["SONAR_DELAY"], setup.dt).length


def variances(setup: Setup, inputs: Variances) -> Variances:
    return dict.fromkeys(Outputs._fields, (setup.values["SONAR_NOISE"] ** 2,))


BLOCK = Block("sonar", "sonar_hz", Inputs, Outputs, step, PARAMETERS, configure, initial, noise=4, variances=variances)
