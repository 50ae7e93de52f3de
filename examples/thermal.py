"""A user's block: a column of rising air, w = THERMAL_SPEED · exp(-(r / R)²).

    flightgraph fly examples/python_block.yaml --set THERMAL_SPEED=4

It publishes `wind`, which the plant reads.
"""

import math
from typing import NamedTuple

from flight_core.block import Block, Setup
from flight_core.parameters import Parameter
from flight_core.signals import Odometry
from flight_core.vector import Vec3

CENTER_X_M, RADIUS_M = 5.0, 2.0
SPEED = Parameter("THERMAL_SPEED", 2.0, "m/s", -10.0, 10.0, "Updraught at the centre")


class Inputs(NamedTuple):
    truth: Odometry


class Outputs(NamedTuple):
    wind: Vec3


def step(setup: Setup, state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    here = inputs.truth.position
    radii = math.hypot(here.x - CENTER_X_M, here.y) / RADIUS_M
    return state, Outputs(Vec3(0.0, 0.0, setup.values["THERMAL_SPEED"] * math.exp(-radii * radii)))


BLOCK = Block("thermal", "position_hz", Inputs, Outputs, step, parameters=(SPEED,))
