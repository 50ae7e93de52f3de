"""What the ESCs report back at each update: each rotor's speed, in whole turns a minute."""

import math
from typing import NamedTuple

from flight_core.block import Block
from flight_core.rotors import rotors
from flight_core.scalar import kernel, nearest_integer
from flight_core.signals import Rotors

_RPM_RAD_S = math.tau / 60.0


class Inputs(NamedTuple):
    truth: Rotors


class Outputs(NamedTuple):
    telemetry: Rotors


@kernel
def step(params: tuple[()], state: tuple[()], inputs: Inputs) -> tuple[tuple[()], Outputs]:
    return state, Outputs(rotors(nearest_integer(speed / _RPM_RAD_S) * _RPM_RAD_S for speed in inputs.truth))


BLOCK = Block("esc_telemetry", "esc_hz", Inputs, Outputs, step, configure=lambda setup: ())
