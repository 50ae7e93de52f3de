"""The attitude that an AHRS would report: the truth, turned by a constant bias and white noise.

The rest of its Odometry is unset, since the boat's controller knows no position or velocity.
"""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup, Variances
from flight_core.parameters import Parameter, fixed
from flight_core.quaternion import Quat, from_small_rotation, multiply
from flight_core.scalar import kernel
from flight_core.signals import Odometry
from flight_core.vector import NO_VECTOR, Vec3, add_scaled, scale, set_or
from foil_control.sheet import LOOP

PARAMETERS = (
    Parameter("AHRS_NOISE", 0.03, "deg", 0.0, 10.0, "σ of each attitude sample (estimate)"),
    fixed("AHRS_BIAS", 0.1, "deg", 0.0, 10.0, "σ of the attitude's bias, drawn at the start (estimate)"),
)
_UNMEASURED = 1e6
"""The variance of an unset field. It is finite, since a filter rotates the whole covariance."""


class Params(NamedTuple):
    noise_rad: float
    bias_rad: float


class Inputs(NamedTuple):
    truth: Odometry
    noise: tuple[float, ...]


class Outputs(NamedTuple):
    state: Odometry


@kernel
def attitude_only(q_world_body: Quat) -> Odometry:
    return Odometry(NO_VECTOR, q_world_body, NO_VECTOR, NO_VECTOR)


@kernel
def step(params: Params, bias_rad: Vec3, inputs: Inputs) -> tuple[Vec3, Outputs]:
    n = inputs.noise
    bias_rad = set_or(bias_rad, scale(Vec3(n[0], n[1], n[2]), params.bias_rad))
    error = from_small_rotation(add_scaled(bias_rad, Vec3(n[3], n[4], n[5]), params.noise_rad))
    return bias_rad, Outputs(attitude_only(multiply(inputs.truth.orientation, error)))


def configure(setup: Setup) -> Params:
    return Params(math.radians(setup.values["AHRS_NOISE"]), math.radians(setup.values["AHRS_BIAS"]))


def variances(setup: Setup, inputs: Variances) -> Variances:
    attitude = sum(sigma_rad**2 for sigma_rad in configure(setup))
    return {"state": (_UNMEASURED,) * 3 + (attitude,) * 3 + (_UNMEASURED,) * 6}


BLOCK = Block(
    "ahrs", LOOP, Inputs, Outputs, step, PARAMETERS, configure, lambda setup: NO_VECTOR, noise=6, variances=variances
)
