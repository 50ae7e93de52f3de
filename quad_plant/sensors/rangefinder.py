"""A rangefinder at the vehicle's centre that looks along its -z axis, at the ground or at an obstacle."""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.navigation import LONGEST_RANGE_M, Distance
from flight_core.parameters import fixed
from flight_core.quaternion import z_axis
from flight_core.scalar import NAN, TINY, kernel, maximum, minimum, single, sqrt, where
from flight_core.scene import Sphere, obstacle_table
from flight_core.signals import is_valid
from flight_core.table import least_over
from flight_core.vector import Vec3, dot, sub
from quad_plant.sensors.common import Inputs, rate, white

RATE = rate("SIM_RNG_RATE", 50, "rangefinder")
_NOISE = fixed("SIM_RNG_NOISE", 0.02, "m", 0.0, 10.0, "σ of the rangefinder's white noise (estimate)")


class Params(NamedTuple):
    obstacles: Sphere
    sigma: float


class Outputs(NamedTuple):
    distance: Distance


def _to_surface(sphere: Sphere, ray: tuple[Vec3, Vec3]) -> float:
    start, up = ray
    r = sub(start, sphere.center)
    abeam = dot(r, up)
    half_chord_squared = sphere.radius * sphere.radius - dot(r, r) + abeam * abeam
    return where((half_chord_squared > 0.0) & (abeam > 0.0), abeam - sqrt(maximum(half_chord_squared, 0.0)), math.inf)


@kernel
def step(params: Params, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    here, up = inputs.truth.position, z_axis(inputs.truth.orientation)
    to_ground = where(up.z > 0.0, here.z / maximum(up.z, TINY), math.inf)
    metres = minimum(to_ground, least_over(_to_surface, params.obstacles, (here, up))) + params.sigma * inputs.noise[0]
    reading = where(metres > LONGEST_RANGE_M, math.inf, single(maximum(metres, 0.0)))
    return state, Outputs(Distance(where(is_valid(inputs.truth), reading, NAN)))


def configure(setup: Setup) -> Params:
    return Params(obstacle_table(setup.scene.obstacles), setup.values[_NOISE.name])


BLOCK = Block(
    "rangefinder",
    RATE.name,
    Inputs,
    Outputs,
    step,
    (RATE, _NOISE),
    configure,
    noise=1,
    variances=white("distance", _NOISE),
)
